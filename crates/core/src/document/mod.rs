//! All that a user has set up, and its two stored forms: the permalink and the saved file (`docs/links.md`).
//!
//! Stored documents must open for ever. Earlier releases pass over a field that they do not know, so one that is safe
//! to ignore needs only a default. Any other change needs a step in [`format::UPGRADES`], which raises the version.

mod anchoring;
mod format;
mod lines;
pub mod link;
pub mod saved;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

pub use self::anchoring::{Anchored, Lines, Lost};
pub use self::format::OpenError;
pub use self::lines::LineMap;
use crate::debugger::{Location, Recording};
use crate::input::Reading;
use crate::isa::{Target, WaveSize};
use crate::machine::launch::HandlerFile;
use crate::object::Bytes;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Document {
    pub source: Source,
    /// The text of a launch file, kept as the user wrote it, mistakes included. `None` follows the kernel's metadata.
    pub launch: Option<String>,
    /// Whether a made-up launch takes names and types from the debug information. Work from before that was possible
    /// must get the launch that it had, or its run would be another.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub guess_reads_debug_info: bool,
    /// The files that the launch names, which are buffers' contents and the trap handler, those that the source
    /// includes, and those that it was compiled from.
    #[serde(skip)]
    pub files: BTreeMap<String, Bytes>,
    /// It was stored when a buffer took a `.npy` file as plain bytes, header and all, and its run depends on that.
    #[serde(skip)]
    pub has_raw_arrays: bool,
    /// `None` means the target's erratum passes.
    pub passes: Option<Vec<String>>,
    /// A second program to compare with.
    pub other: Option<Source>,
    /// The source as it was before its first edit. Without a second program, it is the one to compare with.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub opened: Option<Source>,
    #[serde(skip_serializing_if = "CompareSettings::is_default")]
    pub compare: CompareSettings,
    pub breakpoints: Vec<Conditional<Breakpoint>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub line_breakpoints: Vec<Conditional<LineBreakpoint>>,
    pub watchpoints: Vec<Conditional<Location>>,
    pub run: Recording,
    /// The page's panel, selection and formats.
    pub view: BTreeMap<String, String>,
    /// Breakpoints and assertions whose instructions are gone.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub lost: Vec<Lost>,
    /// What was set up for the input's other kernels, by their names and targets.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub kernels: BTreeMap<String, KernelSetup>,
    /// The user's own trap handlers among `files`, whether or not the launch names them at present.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub handlers: Vec<HandlerFile>,
    /// The runs of other versions of the code or the launch, the latest last.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub suspended: Vec<SuspendedRun>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct CompareSettings {
    /// [`Document::other`] is Before, and the source After.
    pub other_is_before: bool,
    /// Renamed registers and moved addresses count as changes.
    pub is_exact: bool,
    /// For the results of a comparison or a rewrite, as the user wrote it. Empty means exact.
    pub tolerance: String,
}

impl CompareSettings {
    fn is_default(&self) -> bool {
        *self == Self::default()
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct KernelSetup {
    pub target: Option<Target>,
    pub wave: Option<WaveSize>,
    pub launch: Option<String>,
    pub passes: Option<Vec<String>>,
    pub breakpoints: Vec<Conditional<Breakpoint>>,
    pub watchpoints: Vec<Conditional<Location>>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct SuspendedRun {
    /// A hash of the code and the launch that it ran.
    pub subject: String,
    pub run: Recording,
}

/// An input as the user gave it, with their choices on how to read it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Source {
    pub name: String,
    #[serde(skip)]
    pub bytes: Bytes,
    pub reading: Option<Reading>,
    pub entry: Option<String>,
    pub target: Option<Target>,
    pub wave: Option<WaveSize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Breakpoint {
    /// In assembly it moves with its line as the text is edited. A macro's line has many instructions, counted from 0.
    Line { line: u32, instruction: u32 },
    /// An address in the program, before loading.
    Program(u64),
    /// An address in the trap handler, before loading.
    Handler(u64),
}

/// On a line of the source that the program was compiled from.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct LineBreakpoint {
    /// The whole path that the debug information has.
    pub file: String,
    pub line: u32,
}

/// A breakpoint or a watchpoint with its condition. Without one, it is stored as `at` alone would be.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Conditional<T> {
    #[serde(flatten)]
    pub at: T,
    /// As the user wrote it, mistakes included.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub condition: String,
}

impl<T> From<T> for Conditional<T> {
    fn from(at: T) -> Self {
        Self { at, condition: String::new() }
    }
}

impl<T> Conditional<T> {
    #[must_use]
    pub fn moved_to(&self, at: T) -> Self {
        Self { at, condition: self.condition.clone() }
    }
}

impl Document {
    /// New work, as opposed to stored work.
    pub fn new(source: Source) -> Self {
        Self { source, guess_reads_debug_info: true, ..Self::default() }
    }

    /// Whether the page shows this mode: `rewrite` or `compare`.
    pub fn is_in_mode(&self, mode: &str) -> bool {
        self.view.get("mode").is_some_and(|shown| shown == mode)
    }

    /// The program to compare with, and whether that is Before.
    pub fn second_program(&self) -> Option<(&Source, bool)> {
        let chosen = self.other.as_ref().map(|other| (other, self.compare.other_is_before));
        chosen.or(self.opened.as_ref().map(|opened| (opened, true)))
    }

    /// Makes a choice of what [`Self::second_program`] gives.
    pub fn settle_second_program(&mut self) {
        if let Some((other, is_before)) = self.second_program() {
            (self.other, self.compare.other_is_before) = (Some(other.clone()), is_before);
        }
    }

    /// The contents of its sources and files.
    pub fn inputs(&self) -> impl Iterator<Item = &Bytes> {
        let sources = [Some(&self.source), self.other.as_ref(), self.opened.as_ref()].into_iter().flatten();
        sources.map(|source| &source.bytes).chain(self.files.values())
    }

    /// The bytes of all its inputs.
    pub fn bulk(&self) -> u64 {
        self.inputs().map(|bytes| bytes.len() as u64).sum()
    }

    pub fn has_files_of(&self, other: &Self) -> bool {
        self.files.keys().eq(other.files.keys())
            && self.files.values().zip(other.files.values()).all(|(own, theirs)| is_same(own, theirs))
    }

    pub fn has_inputs_of(&self, other: &Self) -> bool {
        self.files.keys().eq(other.files.keys())
            && self.other.is_some() == other.other.is_some()
            && self.opened.is_some() == other.opened.is_some()
            && self.inputs().zip(other.inputs()).all(|(own, theirs)| is_same(own, theirs))
    }

    /// Whether it is a trap handler, or any launch names it. That goes by the text, which may have errors.
    pub fn uses_file(&self, name: &str) -> bool {
        let quoted = serde_json::json!(name).to_string();
        let mut launches = self.kernels.values().map(|kernel| &kernel.launch).chain([&self.launch]).flatten();
        self.handlers.iter().any(|handler| handler.file == name) || launches.any(|text| text.contains(&quoted))
    }
}

/// Equality, which is quick for two holders of one input however large.
pub fn is_same(one: &Bytes, other: &Bytes) -> bool {
    std::ptr::eq(&one[..], &other[..]) || one == other
}
