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

pub use self::anchoring::Lost;
pub use self::format::OpenError;
use crate::debugger::{Recording, Spot};
use crate::input::Reading;
use crate::isa::{Target, WaveSize};
use crate::object::Bytes;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Document {
    pub source: Source,
    /// The text of a launch file, kept as the user wrote it, mistakes included. `None` follows the kernel's metadata.
    pub launch: Option<String>,
    /// The files that the launch names: buffers' contents and the trap handler.
    #[serde(skip)]
    pub files: BTreeMap<String, Bytes>,
    /// `None` means the target's erratum passes.
    pub passes: Option<Vec<String>>,
    /// A second program to compare with, in place of the passes' output.
    pub other: Option<Source>,
    pub breakpoints: Vec<Breakpoint>,
    pub watchpoints: Vec<Spot>,
    pub run: Recording,
    /// The page's panel, selection and formats.
    pub view: BTreeMap<String, String>,
    /// Breakpoints and assertions whose instructions are gone.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub lost: Vec<Lost>,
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
