//! An input with all that is chosen about it: its target, entry, launch and included files.

use std::collections::{BTreeMap, BTreeSet};

use super::code::Code;
use super::error::Error;
use super::profile::KernelCosts;
use super::{includes, launch_file, launch_text, triton};
use crate::document::{Document, Source, link, saved};
use crate::input::{Entry, Input, MAX_BYTES, Reading, decode_text};
use crate::isa::{Target, WaveSize};
use crate::machine::launch::{Launch, total_size};
use crate::object::Bytes;
use crate::syntax::is_name_byte;

pub const MAX_INPUT_BYTES: usize = MAX_BYTES;
const MAX_LAUNCH_MB: usize = 256;

pub fn is_link(text: &str) -> bool {
    link::is_link(text.as_bytes())
}

/// `NAME=NUMBER`, with the number written as in assembly.
pub fn parse_symbol(text: &str) -> Option<(String, i64)> {
    let (name, number) =
        text.split_once('=').map(|(name, number)| (name.trim(), number.trim().to_ascii_lowercase()))?;
    let digits = number.strip_prefix('-').unwrap_or(&number);
    let (radix, start) = match digits.as_bytes() {
        [b'0', b'x', ..] => (16, 2),
        [b'0', b'b', ..] => (2, 2),
        [b'0', ..] => (8, 0),
        _ => (10, 0),
    };
    let value = u64::from_str_radix(&digits[start..], radix).ok()? as i64;
    let is_name = name.bytes().all(is_name_byte) && name.starts_with(|first: char| !first.is_ascii_digit());
    is_name.then(|| (name.into(), if digits == number { value } else { value.wrapping_neg() }))
}

/// A launch file's text, in any encoding, and what it says.
pub(crate) fn parse_launch(name: &str, bytes: &[u8]) -> Result<(String, Launch), Error> {
    if bytes.len() > MAX_LAUNCH_MB << 20 {
        return Err(Error::new(format!(
            "a launch file can have at most {MAX_LAUNCH_MB} MB: put data in a buffer's `file`"
        )));
    }
    let text = triton::as_launch(decode_text(bytes)).map_err(Error::new)?;
    let launch = launch_file::parse(&text).map_err(|problem| Error::in_file(name, &text, vec![problem]))?;
    Ok((text, launch))
}

/// An input and the choices about it, before it is decoded.
#[derive(Clone, Debug)]
pub struct Setup {
    pub(super) document: Document,
    /// It came from a link or a saved file, whose author may have left the target to be guessed.
    pub(super) is_stored: bool,
    /// The caller has chosen a target, a wave size or an entry, which must then be taken as it is.
    pub(super) has_own_choice: bool,
    /// The caller's launch, which the document has as text.
    pub(super) own_launch: Option<Launch>,
}

impl Setup {
    /// From any input, a link and a saved file included. The name matters only for raw code, in `*.bin`.
    pub fn new(name: &str, bytes: Bytes) -> Result<Self, Error> {
        let stored = stored_document(&bytes).transpose()?;
        let is_stored = stored.is_some();
        let document = stored.unwrap_or_else(|| new_document(name, bytes));
        Ok(Self { document, is_stored, has_own_choice: false, own_launch: None })
    }

    /// What is given replaces what a link says. The link's recorded run is dropped if that changes it.
    pub fn choose(&mut self, target: Option<Target>, wave: Option<WaveSize>, entry: Option<String>) {
        self.has_own_choice |= target.is_some() || wave.is_some() || entry.is_some();
        let source = &mut self.document.source;
        let before = (source.target, source.wave, source.entry.clone());
        source.wave = wave.or(source.wave.filter(|&wave| target.is_none_or(|target| target.supports(wave))));
        source.target = target.or(source.target);
        source.entry = entry.or(source.entry.take());
        if before != (source.target, source.wave, source.entry.clone()) {
            self.document.run = Default::default();
        }
    }

    /// Replaces the reading that the content suggests.
    pub fn read_as(&mut self, reading: Reading) {
        if self.document.source.reading.replace(reading) != Some(reading) {
            self.document.run = Default::default();
        }
    }

    /// Takes a launch file, and through `read` the files that it names.
    pub fn set_launch_file(
        &mut self,
        name: &str,
        bytes: &[u8],
        read: &mut dyn FnMut(&str) -> Result<Bytes, Error>,
    ) -> Result<(), Error> {
        let (text, launch) = parse_launch(name, bytes)?;
        self.set_launch(launch, text, read)
    }

    /// `text` is the same launch as a file, for links to carry.
    pub(crate) fn set_launch(
        &mut self,
        mut launch: Launch,
        mut text: String,
        read: &mut dyn FnMut(&str) -> Result<Bytes, Error>,
    ) -> Result<(), Error> {
        for file in triton::files(&launch).map(String::from).collect::<BTreeSet<_>>() {
            triton::inline(&mut launch, &file, &read(&file)?).map_err(Error::new)?;
            text = launch_text::of(&launch);
        }
        let mut files = BTreeMap::<String, Bytes>::new();
        for file in launch_file::files(&launch) {
            // Before each, so that no file is read for a launch that is already past a limit.
            total_size(&launch.buffers, &|file| files.get(file).map_or(0, |it| it.len() as u64)).map_err(Error::new)?;
            if !files.contains_key(file) {
                files.insert(file.into(), read(file)?);
            }
        }
        self.document.files.retain(|key, _| includes::is_for_source(key));
        self.document.files.extend(files);
        (self.document.launch, self.document.has_raw_arrays) = (Some(text), false);
        self.document.run = Default::default();
        self.choose(None, None, launch.entry.clone());
        self.own_launch = Some(launch);
        Ok(())
    }

    /// Sets a symbol before the source's first line.
    pub fn define(&mut self, name: &str, value: i64) {
        includes::add_symbol(&mut self.document.files, name, value);
        self.document.run = Default::default();
    }

    /// Supplies a file that the source includes by this name.
    pub fn include(&mut self, name: &str, bytes: Bytes) {
        self.document.files.insert(includes::file_key(name), bytes);
    }

    pub(super) fn first_dispatched(&self) -> Option<String> {
        Some(self.own_launch.as_ref()?.dispatched_entries().next()?.into())
    }

    pub(super) fn open(&self) -> Result<Input, Error> {
        let mut input = Code::open(&self.document.source, MAX_BYTES)?;
        includes::supply(&mut input, &self.document.files);
        Ok(input)
    }

    /// With the entries of one target, or of all.
    pub fn contents(&self, target: Option<Target>) -> Result<Contents, Error> {
        let input = self.open()?;
        let other_targets = input.strangers().iter().map(|stranger| stranger.name().into()).collect();
        Ok(Contents {
            other_targets,
            description: input.description(),
            targets: input.targets(),
            entries: input.described_entries(target, &KernelCosts::of),
        })
    }

    pub(super) fn into_source(self) -> Source {
        self.document.source
    }
}

pub(crate) fn stored_document(bytes: &Bytes) -> Option<Result<Document, crate::document::OpenError>> {
    if saved::is_saved_file(bytes) {
        return Some(saved::read(bytes));
    }
    link::is_link(bytes).then(|| link::read(&String::from_utf8_lossy(bytes)))
}

pub(crate) fn new_document(name: &str, bytes: Bytes) -> Document {
    let reading = super::start::reading_of(name, &bytes);
    Document::new(Source { name: name.into(), bytes, reading, ..Source::default() })
}

/// What an input holds.
pub struct Contents {
    pub description: &'static str,
    pub targets: Vec<Target>,
    /// Those that can be read only as a relative.
    pub other_targets: Vec<String>,
    pub entries: Vec<(Entry, Option<KernelCosts>)>,
}
