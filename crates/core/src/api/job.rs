//! An input with all that is chosen about it: read once, and then listed, run or packed into a link.

use std::collections::{BTreeMap, BTreeSet};

use super::address::CodeAddress;
use super::bookmark::Bookmark;
use super::code::Code;
use super::error::Error;
use super::output::{Output, assembled};
use super::profile::KernelCosts;
use super::run::{Run, RunOptions};
use super::source::{Place, Sources};
use super::source_text::{self, has_source_extension, is_library};
use super::start::PreparedLaunch;
use super::{includes, launch_file, launch_text, packing, triton, variables};
use crate::analysis::costs::Profile;
use crate::debugger::{Debugger, MAX_REPLAY};
use crate::document::{Document, Source, link, saved};
use crate::input::{Entry, Input, InputError, MAX_BYTES, Reading, decode_text};
use crate::isa::{Target, WaveSize};
use crate::machine::Location;
use crate::machine::launch::{DEFAULT_MAX_INSTRUCTIONS, Integer, Launch, total_size};
use crate::object::debug::Checksum;
use crate::object::{Bytes, Kernel, demangle};
use crate::syntax::{Listing, is_name_byte};
use crate::text::printable;

pub const MAX_INPUT_BYTES: usize = MAX_BYTES;
/// Of included files that are looked for.
const MAX_NAMES: usize = 20_000;
/// Of source files that are looked for.
const MAX_SOURCES: usize = 2000;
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
    document: Document,
    /// It came from a link or a saved file, whose author may have left the target to be guessed.
    is_stored: bool,
    /// The caller has chosen a target, a wave size or an entry, which must then be taken as it is.
    has_own_choice: bool,
    /// The caller's launch, which the document has as text.
    own_launch: Option<Launch>,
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

    fn first_dispatched(&self) -> Option<String> {
        Some(self.own_launch.as_ref()?.dispatched_entries().next()?.into())
    }

    fn open(&self) -> Result<Input, Error> {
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
            let code = match (self.is_stored, self.has_own_choice) {
                (true, false) => Code::load_leniently(&input, &self.document.source),
                (true, true) => Code::guess(input.clone(), &self.document.source),
                (false, _) => Code::load(input.clone(), &self.document.source),
            };
            // Of several code objects, the one with the first dispatch's kernel is meant.
            if let (Err(InputError::NeedsChoice(_)), None, Some(first)) =
                (&code, &self.document.source.entry, self.first_dispatched())
            {
                self.document.source.entry = Some(first);
                continue;
            }
            let mut code = code.map_err(|error| Error {
                needs_choice: !matches!(error, InputError::Unreadable(_)),
                ..Error::new(error)
            })?;
            if !fetch(&mut self, &mut input, &code.loaded.included)? {
                self.own_launch.iter().for_each(|launch| _ = code.cover(launch));
                return Ok(Job { setup: self, code });
            }
        }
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

/// A decoded input.
#[derive(Clone, Debug)]
pub struct Job {
    setup: Setup,
    pub(crate) code: Code,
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

    /// The same input with a launch file, and through `read` the files that it names.
    pub fn with_launch_file(
        &self,
        bytes: &[u8],
        read: &mut dyn FnMut(&str) -> Result<Bytes, Error>,
    ) -> Result<Self, Error> {
        let mut setup = self.setup.clone();
        setup.set_launch_file("", bytes, read)?;
        self.with_setup(setup)
    }

    pub(crate) fn document(&self) -> &Document {
        &self.setup.document
    }

    pub(crate) fn sources(&self) -> Sources<'_> {
        self.code.sources(&self.setup.document.files)
    }

    /// The line of the user's source that the instruction at `pc` stands for.
    pub(crate) fn place(&self, pc: u64) -> Option<Place> {
        self.sources().place(CodeAddress::of_pc(pc))
    }

    /// "a.hip:7 (offset 0x1c)", since a line has many instructions. Without debug information, as [`Code::whereabouts`].
    pub(crate) fn whereabouts(&self, pc: u64) -> String {
        self.whereabouts_in(pc, self.place(pc).as_ref())
    }

    /// Likewise, with a place that takes the wave's calls into account.
    pub(crate) fn whereabouts_in(&self, pc: u64, place: Option<&Place>) -> String {
        let own = self.code.whereabouts(pc);
        match (place, self.code.line_of(CodeAddress::of_pc(pc))) {
            (Some(place), Some(_)) => format!("{} (assembly {own})", place.label()),
            (Some(place), None) => format!("{} ({own})", place.label()),
            (None, _) => own,
        }
    }

    /// Supplies the text of the source files whose paths end in `name`.
    pub(crate) fn add_source(&mut self, name: &str, bytes: &Bytes) {
        let meant = self.sources().named().iter().filter(|file| file.is_called(name));
        let mut keys: Vec<_> = meant.map(|file| source_text::key(&file.path)).collect();
        // A launch may choose a kernel of another compilation unit.
        if keys.is_empty() {
            keys.push(source_text::key_by_name(name));
        }
        self.setup.document.files.extend(keys.into_iter().map(|key| (key, bytes.clone())));
    }

    /// Takes the source files that are not embedded. `find` gives the files that a path may mean, the likeliest first.
    ///
    /// A link or a saved file cannot ask for the files of whoever opens it. Nor can a code object draw a file that is
    /// no source into a link by naming it, unless it knows its checksum.
    pub fn find_sources(&mut self, find: &mut dyn FnMut(&str) -> Vec<Bytes>) {
        let named = if self.setup.is_stored { Vec::new() } else { self.sources().named().to_vec() };
        for file in named.iter().filter(|file| file.text.is_none() && !is_library(file)).take(MAX_SOURCES) {
            let is_source = has_source_extension(file.name());
            let found = if is_source || file.md5.is_some() { find(&file.path) } else { Vec::new() };
            let right = found.iter().find(|bytes| source_text::check(file, bytes) == Checksum::Matches);
            let chosen = right.or(found.first().filter(|_| is_source));
            self.setup.document.files.extend(chosen.map(|bytes| (source_text::key(&file.path), bytes.clone())));
        }
    }

    /// One for each file with code whose text at hand is not the one that was compiled.
    pub fn source_warnings(&self) -> Vec<String> {
        let sources = self.sources();
        let supplied = sources.named().iter().filter(|file| file.text.is_none());
        let differing = supplied.filter(|file| sources.text(file).is_some_and(|text| !text.is_trusted()));
        let paths = differing.filter(|file| sources.has_code(file)).map(|file| printable(&file.path));
        paths.map(|path| format!("{path} has changed since it was compiled, so its lines are not quoted")).collect()
    }

    pub(crate) fn listing(&self) -> Listing {
        self.code.listing()
    }

    pub fn assembled(&self, output: Output) -> Result<Vec<u8>, Error> {
        assembled(self.code.program(), output)
    }

    pub(crate) fn kernel(&self) -> Option<&Kernel> {
        self.code.program().kernel_at(self.code.loaded.entry)
    }

    /// The kernel that runs and how many there are, if there are several and nobody chose.
    pub fn default_kernel(&self) -> Option<(String, usize)> {
        let is_listed = || self.prepare().is_ok_and(|plan| plan.launch.dispatches.is_some());
        let count = self.code.program().kernels.len();
        let is_chosen = self.code.choice.entry.is_some() || count > 1 && self.has_launch() && is_listed();
        Some((demangle(&self.kernel().filter(|_| count > 1 && !is_chosen)?.name), count))
    }

    pub fn has_launch(&self) -> bool {
        self.setup.document.launch.is_some()
    }

    /// The caller's launch, else a link's, else one that is made up. A link cannot raise the limit on instructions.
    pub fn prepare(&self) -> Result<PreparedLaunch, Error> {
        if let Some(launch) = &self.setup.own_launch {
            return PreparedLaunch::of(launch.clone(), self.document(), &self.code);
        }
        let mut plan = PreparedLaunch::new(self.document(), &self.code)?;
        plan.launch.max_instructions.take_if(|Integer(limit)| *limit > DEFAULT_MAX_INSTRUCTIONS);
        Ok(plan)
    }

    /// The launch that a run would use, as the text of a launch file.
    pub fn launch_text(&self) -> Result<String, Error> {
        let serde_json::Value::Object(mut keys) = serde_json::json!(self.prepare()?.launch) else {
            return Ok(String::new());
        };
        let own = self.kernel().filter(|_| !keys.contains_key("dispatches"));
        keys.extend(own.map(|kernel| ("entry".into(), kernel.name.clone().into())));
        Ok(launch_text::pretty(&keys))
    }

    /// Starts a run, which repeats what a link's author did to theirs.
    pub fn start(&self, plan: &PreparedLaunch, options: RunOptions) -> Result<Run, Error> {
        let machine = plan.start(self.document(), &self.code, options.bytes_to_keep())?;
        let run = Run::new(machine, self.document().run.clone().in_order(), options.checks);
        let run = run.expecting(plan.expectations().to_vec());
        Ok(if options.profiles { run.profiled() } else { run })
    }

    /// Of one of its runs so far, if that is profiled.
    pub(crate) fn profile(&self, run: &Run) -> Option<Profile> {
        run.profile(self.sources())
    }

    /// Starts a run that can be stepped both ways. That of a link begins to replay.
    pub(crate) fn debug(&self, plan: &PreparedLaunch) -> Result<Debugger, Error> {
        let mut debugger = plan.debug(self.document(), &self.code)?;
        debugger.replay(self.document().run.clone(), MAX_REPLAY);
        Ok(debugger)
    }

    /// The names of the program's writable variables.
    pub fn variable_names(&self) -> Vec<String> {
        variables::of(self.code.program()).map(|(name, ..)| name).collect()
    }

    /// The bytes that each has in a run, in the same order.
    pub fn variables<'a>(&'a self, run: &'a Run) -> impl Iterator<Item = Vec<u8>> {
        let read = |(_, address, size)| run.machine().read(Location::Global(address), size as usize);
        variables::of(self.code.program()).map(read).map(Option::unwrap_or_default)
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
    /// `view` has the page's settings, such as its open panel.
    #[must_use]
    pub fn opening_at(self, bookmark: &Bookmark, view: BTreeMap<String, String>) -> Self {
        Self(Document { run: bookmark.0.clone(), view, ..self.0 })
    }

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

/// What an input holds.
pub struct Contents {
    pub description: &'static str,
    pub targets: Vec<Target>,
    /// Those that can be read only as a relative.
    pub other_targets: Vec<String>,
    pub entries: Vec<(Entry, Option<KernelCosts>)>,
}
