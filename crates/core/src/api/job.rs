//! A decoded input, to list, run or pack into a link.

use std::collections::BTreeSet;

use super::address::CodeAddress;
use super::code::Code;
use super::error::Error;
use super::output::{Output, assembled};
use super::packed::Packed;
use super::run::{Run, RunOptions};
use super::setup::Setup;
use super::source::{Place, Sources};
use super::source_text::{has_source_extension, is_library};
use super::start::PreparedLaunch;
use super::{includes, launch_text, packing, source_text, variables};
use crate::analysis::costs::Profile;
use crate::debugger::{Debugger, MAX_REPLAY};
use crate::document::Document;
use crate::input::{Input, InputError};
use crate::isa::{Target, WaveSize};
use crate::machine::Location;
use crate::machine::launch::{DEFAULT_MAX_INSTRUCTIONS, Integer};
use crate::object::debug::Checksum;
use crate::object::{Bytes, Kernel, demangle};
use crate::sliced::at_once;
use crate::syntax::Listing;
use crate::text::printable;

/// Of included files that are looked for.
const MAX_NAMES: usize = 20_000;
/// Of source files that are looked for.
const MAX_SOURCES: usize = 2000;

impl Setup {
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
                (true, false) => at_once(Code::load_leniently(&input, &self.document.source)),
                (true, true) => at_once(Code::guess(input.clone(), &self.document.source)),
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
            let mut code = self.code.clone();
            setup.own_launch.iter().for_each(|launch| _ = code.cover(launch));
            return Ok(Self { setup, code });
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
        Packed(at_once(packing::narrow(self.setup.document.clone(), Some(&self.code))))
    }
}
