//! Where an instruction is.

use crate::api::{CodeAddress, CodePart, Job};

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
}

/// A launch's job, with the address from which its program's offsets count.
pub(super) struct Locator {
    pub job: Job,
    pub start: u64,
}

impl Locator {
    pub fn position(&self, pc: u64) -> Position {
        let at = CodeAddress::of_pc(pc);
        let offset = at.address.checked_sub(self.start).filter(|_| at.part == CodePart::Program);
        Position { pc, offset, line: self.job.code.line_of(at) }
    }
}
