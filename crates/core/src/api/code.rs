//! A document's source, decoded.

use std::sync::Arc;

use super::address::{CodeAddress, CodePart};
use super::error::Error;
use super::includes::Files;
use super::source::{SourceCache, Sources};
use crate::document::Source;
use crate::input::{Candidate, Choice, Input, InputError, Loaded, locate};
use crate::isa::{File, scalar};
use crate::machine::Launch;
use crate::object::{Bytes, Program};
use crate::sliced::{at_once, pause_at};
use crate::syntax::Listing;

impl Source {
    pub fn choice(&self) -> Choice {
        Choice { target: self.target, wave: self.wave, entry: self.entry.clone() }
    }
}

#[derive(Clone, Debug)]
pub struct Code {
    pub input: Input,
    pub loaded: Loaded,
    /// What it was loaded with, guesses included.
    pub choice: Choice,
    source_cache: Arc<SourceCache>,
}

impl Code {
    pub fn open(source: &Source, max_bytes: usize) -> Result<Input, InputError> {
        Input::open(source.bytes.clone(), source.reading, max_bytes)
    }

    /// By the user's choices alone.
    pub fn load(input: Input, source: &Source) -> Result<Self, InputError> {
        at_once(Self::with_choice(input, source.choice()))
    }

    pub async fn with_choice(input: Input, choice: Choice) -> Result<Self, InputError> {
        Ok(Self { loaded: input.load_in_slices(&choice).await?, input, choice, source_cache: Arc::default() })
    }

    /// Where the user has not chosen, it takes the first entry and the likeliest target.
    pub async fn guess(input: Input, source: &Source) -> Result<Self, InputError> {
        let mut choice = source.choice();
        let mut result = input.load_in_slices(&choice).await;
        // One guess can bring the need for the other to light.
        for _ in 0..2 {
            match &result {
                Err(InputError::NeedsChoice(_)) => pick_first_entry(&input, &mut choice),
                Err(InputError::NeedsTarget(_)) => pick_likeliest_target(&input, &mut choice),
                _ => break,
            }
            result = input.load_in_slices(&choice).await;
        }
        Ok(Self { loaded: result?, input, choice, source_cache: Arc::default() })
    }

    /// As [`Self::guess`], for work that is being edited or was saved meanwhile. An entry that an edit has renamed is
    /// passed over, since the next keystroke may bring it back. So is a wave size that the kernel's descriptor does not
    /// have, since that is what a launch goes by.
    pub async fn load_leniently(input: &Input, source: &Source) -> Result<Self, InputError> {
        let load = async |source: &Source| match Self::guess(input.clone(), source).await {
            Err(InputError::NeedsChoice(_)) if source.entry.is_some() && input.text().is_some() => {
                Self::guess(input.clone(), &Source { entry: None, ..source.clone() }).await
            }
            code => code,
        };
        let code = load(source).await?;
        let (program, entry) = (code.program(), code.loaded.entry);
        match program.kernel_at(entry).map(|kernel| kernel.descriptor.wave(program.target)) {
            Some(wave) if wave != program.wave => load(&Source { wave: Some(wave), ..source.clone() }).await,
            _ => Ok(code),
        }
    }

    /// In the source, for an instruction of the program.
    pub fn line_of(&self, at: CodeAddress) -> Option<u32> {
        self.program().line_at(at.address).filter(|_| at.part == CodePart::Program)
    }

    /// "line 14", else the offset. The page names an offset as its listing shows it.
    pub fn whereabouts(&self, pc: u64) -> String {
        let at = CodeAddress::of_pc(pc);
        match (self.line_of(at), at.part) {
            (Some(line), _) => format!("line {line}"),
            (None, CodePart::Program) => format!("offset {:#x}", at.address),
            (None, CodePart::Handler) => format!("offset {:#x} of the trap handler", at.address),
        }
    }

    /// What it was compiled from. `files` are its document's.
    pub fn sources<'a>(&'a self, files: &'a Files) -> Sources<'a> {
        Sources { loaded: &self.loaded, files, cache: &self.source_cache }
    }

    pub fn program(&self) -> &Program {
        &self.loaded.program
    }

    /// The chosen code object, if the input holds more than that.
    pub fn embedded(&self) -> Option<Bytes> {
        self.input.embedded(&self.choice)
    }

    /// Lists every kernel that the launch dispatches, beside the chosen one. Says whether that is a change.
    pub fn cover(&mut self, launch: &Launch) -> bool {
        let names = [self.choice.entry.as_deref()].into_iter().chain(launch.dispatched_entries().map(Some));
        let ranges = names.filter_map(|name| Some(locate(self.program(), name).ok()?.1));
        let hull = ranges.reduce(|all, range| all.start.min(range.start)..all.end.max(range.end));
        let has_changed = hull.is_some_and(|hull| std::mem::replace(&mut self.loaded.range, hull.clone()) != hull);
        if has_changed {
            self.source_cache = Arc::default();
        }
        has_changed
    }

    /// Of the chosen function, else of everything.
    pub fn listing(&self) -> Listing {
        Listing::of_range(self.program(), self.loaded.range.clone())
    }

    /// The address of the listing's first row, from which offsets count.
    pub fn start(&self) -> u64 {
        let range = &self.loaded.range;
        let starts = self.program().code_sections().filter(|it| it.address + it.bytes.len() as u64 > range.start);
        starts.map(|section| section.address.max(range.start)).next().unwrap_or(0)
    }

    /// Whether the two differ at most in their text and its lines.
    pub fn runs_like(&self, other: &Self) -> bool {
        let (own, theirs) = (self.program(), other.program());
        !other.has_errors()
            && (self.loaded.entry, &self.loaded.range) == (other.loaded.entry, &other.loaded.range)
            && (own.target, own.wave, own.abi_version) == (theirs.target, theirs.wave, theirs.abi_version)
            && (&own.sections, &own.symbols, &own.relocations)
                == (&theirs.sections, &theirs.symbols, &theirs.relocations)
            && (&own.kernels, &own.metadata, &own.undefined) == (&theirs.kernels, &theirs.metadata, &theirs.undefined)
    }

    pub fn has_errors(&self) -> bool {
        self.loaded.errors().next().is_some()
    }

    pub fn problems(&self, file: &str) -> Option<Error> {
        let problems = &self.loaded.problems;
        (!problems.is_empty()).then(|| Error::in_file(file, self.input.text().unwrap_or_default(), problems.clone()))
    }

    pub fn check(&self, file: &str) -> Result<(), Error> {
        self.has_errors().then(|| self.problems(file)).flatten().map_or(Ok(()), Err)
    }
}

fn pick_first_entry(input: &Input, choice: &mut Choice) {
    let entries = input.entries(choice.target);
    let entry = entries.iter().find(|entry| choice.entry.as_ref().is_none_or(|name| *name == entry.name));
    choice.target = choice.target.or(entry.and_then(|entry| entry.target)).or(input.targets().first().copied());
    choice.entry = choice.entry.take().or(entry.map(|entry| entry.name.clone()));
}

fn pick_likeliest_target(input: &Input, choice: &mut Choice) {
    if choice.entry.is_none() && input.reading() == crate::input::Reading::Arrays {
        pick_first_entry(input, choice);
    }
    let fits = |candidate: &Candidate| choice.wave.is_none_or(|wave| candidate.target.supports(wave));
    if let Some(candidate) = input.candidates(choice.entry.as_deref()).into_iter().find(fits) {
        (choice.target, choice.wave) = (Some(candidate.target), choice.wave.or(Some(candidate.wave)));
    }
}

/// How many registers of each file the code names.
#[derive(Clone, Copy, Debug, Default)]
pub struct UsedRegisters {
    pub sgprs: u16,
    pub vgprs: u16,
    pub agprs: u16,
}

impl UsedRegisters {
    pub async fn of(listing: &Listing) -> Self {
        let mut used = Self::default();
        for (index, row) in listing.rows().enumerate() {
            pause_at(index).await;
            for access in row.decoded.iter().flat_map(|instruction| instruction.accesses(row.vgpr_msb)) {
                let end = access.registers.indices().end;
                let count = match access.registers.file {
                    File::Scalar if end > scalar::VCC => continue,
                    File::Scalar => &mut used.sgprs,
                    File::Vector => &mut used.vgprs,
                    File::Accumulator => &mut used.agprs,
                };
                *count = end.max(*count);
            }
        }
        used
    }

    pub fn max(self, other: Self) -> Self {
        Self {
            sgprs: self.sgprs.max(other.sgprs),
            vgprs: self.vgprs.max(other.vgprs),
            agprs: self.agprs.max(other.agprs),
        }
    }
}
