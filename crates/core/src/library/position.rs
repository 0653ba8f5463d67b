//! Where an instruction is.

use std::fmt;

use crate::api::source::Place;
use crate::api::{CodeAddress, CodePart, Job};
use crate::machine::CallStack;
use crate::text::printable;

/// Where an instruction is.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Position {
    /// Its address in the run.
    pub pc: u64,
    /// As [`Instruction::offset`](crate::Instruction::offset). `None` in the trap handler, and before the chosen entry.
    pub offset: Option<u64>,
    /// From 1, if the input is text.
    pub line: Option<u32>,
    /// In the source that the program was compiled from, if its debug information says.
    pub source: Option<SourceLine>,
}

/// A line of the source that a program was compiled from. For code that was inlined from a header whose text is not
/// at hand, or from a library's, it is the line of the call.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct SourceLine {
    /// The whole path, as the compiler recorded it.
    pub file: String,
    /// From 1.
    pub line: u32,
    /// From 1, or 0 if it is not known.
    pub column: u32,
    /// Without namespace or parameters.
    pub function: Option<String>,
    /// The line without its indent, cut to 200 characters. `None` unless the file is embedded or was
    /// [supplied](crate::Options::source_file), and `None` if it does not match its checksum.
    pub text: Option<String>,
}

impl SourceLine {
    pub(super) fn new(Place { frame, quote }: Place) -> Self {
        let (file, function) = (frame.file.path.clone(), frame.function.as_deref().map(String::from));
        Self { file, line: frame.line, column: frame.column, function, text: quote }
    }
}

/// `file:line`.
impl fmt::Display for SourceLine {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}:{}", printable(&self.file), self.line)
    }
}

/// A launch's job, with the address from which its program's offsets count.
pub(super) struct Locator {
    pub job: Job,
    pub start: u64,
}

impl Locator {
    pub fn position(&self, pc: u64) -> Position {
        self.position_in(pc, &CallStack::default())
    }

    /// For a wave inside these calls.
    pub fn position_in(&self, pc: u64, calls: &CallStack) -> Position {
        let at = CodeAddress::of_pc(pc);
        let offset = at.address.checked_sub(self.start).filter(|_| at.part == CodePart::Program);
        let source = self.job.sources().place_in(pc, calls).map(SourceLine::new);
        Position { pc, offset, line: self.job.code.line_of(at), source }
    }
}
