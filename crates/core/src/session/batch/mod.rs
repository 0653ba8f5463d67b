//! Whole jobs, as the command line and the library do them: read an input once, then list, write, run or link it.

mod contents;
mod descriptor;
mod error;
mod events;
mod listing;
mod rewrite;
mod run;
#[cfg(test)]
mod tests;
mod waves;
mod write;

use std::collections::{BTreeMap, BTreeSet};

pub use self::descriptor::describe_descriptor;
pub use self::error::Error;
pub(super) use self::listing::write_listing;
pub use self::rewrite::{Rewrite, check_pass, passes};
pub use self::run::{Extras, Run};
pub(super) use self::write::assembled;
pub use self::write::{Output, Style};
use super::code::Code;
use super::start::Plan;
pub use super::text::{clipped, grouped, printable};
use super::{includes, launch_file, packing};
use crate::document::{Document, Source, link, saved};
use crate::input::{Input, InputError, MAX_BYTES, decode_text};
pub use crate::input::{Problem, Reading};
pub use crate::isa::{Target, WaveSize};
use crate::machine::launch::{DEFAULT_MAX_INSTRUCTIONS, Integer, total_size};
pub use crate::object::Bytes;
pub use crate::syntax::Severity;
use crate::syntax::is_name_byte;

pub const MAX_INPUT_BYTES: usize = MAX_BYTES;
/// Of included files that are looked for.
const MAX_NAMES: usize = 20_000;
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

pub(crate) fn check_launch(text: &str) -> Result<(), Error> {
    let text = decode_text(text.as_bytes());
    launch_file::parse(&text).map(drop).map_err(|problem| Error::in_file("", &text, vec![problem]))
}

/// An input and the choices about it, before it is decoded.
#[derive(Clone, Debug)]
pub struct Setup {
    document: Document,
    /// It came from a link or a saved file, whose author may have left the target to be guessed.
    is_stored: bool,
    /// The launch is the caller's own, so its limit is not capped.
    has_own_launch: bool,
}

impl Setup {
    /// From any input, a link and a saved file included. The name matters only for raw code, in `*.bin`.
    pub fn new(name: &str, bytes: Bytes) -> Result<Self, Error> {
        let stored = stored_document(&bytes).transpose()?;
        let is_stored = stored.is_some();
        let document = stored.unwrap_or_else(|| new_document(name, bytes));
        Ok(Self { document, is_stored, has_own_launch: false })
    }

    /// What is given replaces what a link says. The link's recorded run is dropped if that changes it.
    pub fn choose(&mut self, target: Option<Target>, wave: Option<WaveSize>, entry: Option<String>) {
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
    pub fn set_launch(
        &mut self,
        name: &str,
        bytes: &[u8],
        read: &mut dyn FnMut(&str) -> Result<Bytes, Error>,
    ) -> Result<(), Error> {
        if bytes.len() > MAX_LAUNCH_MB << 20 {
            return Err(Error::new(format!(
                "a launch file can have at most {MAX_LAUNCH_MB} MB: put data in a buffer's `file`"
            )));
        }
        let text = decode_text(bytes);
        let launch = launch_file::parse(&text).map_err(|problem| Error::in_file(name, &text, vec![problem]))?;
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
        self.document.launch = Some(text);
        self.document.run = Default::default();
        self.has_own_launch = true;
        self.choose(None, None, launch.entry);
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

    fn open(&self) -> Result<Input, Error> {
        let mut input = Code::open(&self.document.source, MAX_BYTES)?;
        includes::supply(&mut input, &self.document.files);
        Ok(input)
    }

    /// Succeeds even if some lines are wrong: see [`Job::problems`].
    pub fn load(self) -> Result<Job, Error> {
        self.load_with(&mut |_| Ok(None))
    }

    /// `find` gives the file that the source includes by a name. A link or a saved file brings its own, and cannot ask
    /// for the files of whoever opens it.
    pub fn load_with(mut self, find: &mut dyn FnMut(&str) -> Result<Option<Bytes>, Error>) -> Result<Job, Error> {
        let (mut input, mut tried) = (self.open()?, BTreeSet::new());
        let mut fetch = |setup: &mut Self, input: &mut Input, names: &[String]| {
            for name in names.iter().filter(|&name| tried.len() < MAX_NAMES && tried.insert(name.clone())) {
                let found = if setup.is_stored { None } else { find(name)? };
                found.into_iter().for_each(|bytes| setup.include(name, bytes));
            }
            Ok::<_, Error>(includes::supply(input, &setup.document.files))
        };
        loop {
            let named = input.named_files();
            if fetch(&mut self, &mut input, &named)? {
                continue;
            }
            let load = if self.is_stored { Code::guess } else { Code::load };
            let code = load(input.clone(), &self.document.source).map_err(|error| Error {
                needs_choice: !matches!(error, InputError::Unreadable(_)),
                ..Error::new(error)
            })?;
            if !fetch(&mut self, &mut input, &code.loaded.included)? {
                return Ok(Job { setup: self, code });
            }
        }
    }
}

pub(super) fn stored_document(bytes: &Bytes) -> Option<Result<Document, crate::document::OpenError>> {
    if saved::is_saved_file(bytes) {
        return Some(saved::read(bytes));
    }
    link::is_link(bytes).then(|| link::read(&String::from_utf8_lossy(bytes)))
}

pub(super) fn new_document(name: &str, bytes: Bytes) -> Document {
    let reading = super::start::reading_of(name, &bytes);
    Document { source: Source { name: name.into(), bytes, reading, ..Source::default() }, ..Document::default() }
}

/// A decoded input.
#[derive(Clone, Debug)]
pub struct Job {
    setup: Setup,
    code: Code,
}

impl Job {
    pub fn target(&self) -> Target {
        self.code.program().target
    }

    pub fn wave(&self) -> WaveSize {
        self.code.program().wave
    }

    pub(crate) fn setup(&self) -> &Setup {
        &self.setup
    }

    /// The same input with another launch. It is decoded again only if that names another entry.
    pub(crate) fn with_setup(&self, setup: Setup) -> Result<Self, Error> {
        if setup.document.source.entry == self.setup.document.source.entry {
            return Ok(Self { setup, code: self.code.clone() });
        }
        setup.load()?.checked()
    }

    /// A link cannot raise the limit on instructions: only a launch file of the user's own can.
    fn plan(&self) -> Result<Plan, Error> {
        let mut plan = Plan::new(&self.setup.document, &self.code)?;
        if !self.setup.has_own_launch {
            plan.launch.max_instructions.take_if(|Integer(limit)| *limit > DEFAULT_MAX_INSTRUCTIONS);
        }
        Ok(plan)
    }

    /// The errors and warnings in the input, if there are any.
    pub fn problems(&self) -> Option<Error> {
        self.code.problems(&self.setup.document.source.name)
    }

    pub fn has_errors(&self) -> bool {
        self.code.has_errors()
    }

    /// Fails with the input's errors, if it has any.
    pub fn checked(self) -> Result<Self, Error> {
        self.code.check(&self.setup.document.source.name).map(|()| self)
    }

    /// Whether the input is one linked code object and nothing else.
    pub fn is_lone_code_object(&self) -> bool {
        self.code.program().image.as_ref() == Some(&self.setup.document.source.bytes)
    }

    pub fn pack(&self) -> Packed {
        Packed(packing::narrow(self.setup.document.clone(), Some(&self.code)))
    }
}

/// A job as it is handed to someone else.
pub struct Packed(Document);

impl Packed {
    /// `None` if it is too large for a link.
    pub fn link(&self, base: &str) -> Option<String> {
        link::write(&self.0, base)
    }

    pub fn saved_file(&self) -> Result<Vec<u8>, Error> {
        Ok(saved::write(&self.0)?)
    }

    /// What it holds, in short lines.
    pub fn contents(&self) -> Vec<String> {
        packing::contents(&self.0)
    }
}
