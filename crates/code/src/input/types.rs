//! What callers give to an input and get from it.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::isa::{Target, WaveSize};
use crate::object::Program;
use crate::syntax::Severity;

/// A way to read the input. The user can force any of [`super::Input::other_readings`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Reading {
    /// Assembly source.
    Assembly,
    /// The `asm("...")` statements of C or C++ source.
    InlineAsm,
    /// Arrays or byte strings in C, Python or Rust.
    Arrays,
    /// Hex, bare or in a dump, where each group of digits is one little-endian number.
    HexWords,
    /// Hex, bare or in a dump, where the bytes stand in file order.
    HexBytes,
    /// A disassembler's output, by its words where it has them. Unless this is forced, edits to the text count.
    Listing,
    /// A disassembler's output, by its text.
    ListingText,
    /// An ELF code object, an offload bundle, or a host program, library or archive.
    Binary,
    /// Machine code and nothing else, as in a `.bin` file. It is never guessed.
    Raw,
}

impl Reading {
    pub const ALL: [Self; 9] = {
        use Reading::*;
        [Assembly, HexWords, HexBytes, Arrays, InlineAsm, Listing, ListingText, Binary, Raw]
    };

    pub fn is_binary(self) -> bool {
        matches!(self, Self::Binary | Self::Raw)
    }
}

/// The user's choices. Each may be left open.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Choice {
    pub target: Option<Target>,
    pub wave: Option<WaveSize>,
    /// A kernel, symbol, label or array.
    pub entry: Option<String>,
}

/// A kernel, function or array in the input.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Entry {
    /// For [`Choice::entry`]. [`crate::object::demangle`] gives the name to show.
    pub name: String,
    pub target: Option<Target>,
    /// In bytes, or 0 where that is not known before loading.
    pub size: u64,
}

/// A target that bare code may be for.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Candidate {
    pub target: Target,
    pub wave: WaveSize,
}

/// A diagnostic, placed in the text as the user gave it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Problem {
    pub severity: Severity,
    /// From 1, or 0 if it is about no line.
    pub line: u32,
    /// In characters, from 1.
    pub column: u32,
    /// Byte offsets into [`super::Input::text`].
    pub span: Range<usize>,
    pub message: String,
    pub help: Option<String>,
}

/// A register of a crash dump.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DumpedRegister {
    /// In lower case: `s4`, `ttmp6`, `exec`, `pc`, `status`, `v0`.
    pub name: String,
    /// One value, or one for each lane.
    pub values: Vec<u64>,
}

/// What a crash dump has besides its first wave's registers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct DumpExtent {
    pub waves: usize,
    /// The first line that `=>` marks, from 1.
    pub stop_line: Option<u32>,
}

#[derive(Clone, Debug)]
pub struct Loaded {
    /// With errors among the problems, this holds the good lines.
    pub program: Program,
    /// Where to start: at the chosen entry, else at the first kernel, else at the first code.
    pub entry: u64,
    /// The addresses to list: the chosen function's, else all.
    pub range: Range<u64>,
    /// In order.
    pub problems: Vec<Problem>,
    /// The processor that the code object is for, if the program's target is only a relative of that.
    pub built_for: Option<String>,
    /// The names of the files that the source asked for, whether or not they were there.
    pub included: Vec<String>,
}

impl Loaded {
    pub fn errors(&self) -> impl Iterator<Item = &Problem> {
        self.problems.iter().filter(|problem| problem.severity == Severity::Error)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum InputError {
    /// The input names no target and none was chosen. The message lists the likely ones.
    #[error("{0}")]
    NeedsTarget(String),
    /// The choice leaves several things open, or matches none. The message lists what is inside.
    #[error("{0}")]
    NeedsChoice(String),
    #[error("{0}")]
    Unreadable(String),
}

pub fn unreadable(message: impl ToString) -> InputError {
    InputError::Unreadable(message.to_string())
}
