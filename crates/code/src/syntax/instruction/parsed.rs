//! What reading an instruction needs from the assembler, and what it gives back.

use crate::isa::Instruction;
use crate::syntax::{Cursor, Diagnostic};

/// What an expression came to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Evaluated {
    Known(i64),
    /// It depends on an address or on a later definition. The number is the evaluator's handle for it.
    Deferred(usize),
}

/// Reads the integer expressions inside an instruction. Lone numbers and floats never get here.
pub trait Evaluator {
    /// Reads one expression and leaves the cursor after it. With `inside_bars`, a `|` outside parentheses ends it.
    fn expression(&mut self, cursor: &mut Cursor<'_>, inside_bars: bool) -> Result<Evaluated, Diagnostic>;

    fn is_symbol(&self, name: &str) -> bool;
}

/// Where a deferred expression's value belongs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FixupKind {
    /// The expression is an address. The low 16 bits of the first word count dwords to it from the next instruction.
    Branch,
    /// The instruction's last word.
    Literal32,
    /// The instruction's last two words.
    Literal64,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fixup {
    pub kind: FixupKind,
    pub handle: usize,
    pub span: std::ops::Range<usize>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Parsed {
    /// With zeros where the fixup goes.
    pub instruction: Instruction,
    pub fixup: Option<Fixup>,
}
