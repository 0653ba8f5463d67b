//! One instruction to and from text, in LLVM's dialect.

use super::{Cursor, Diagnostic};
use crate::isa::{Instruction, Isa};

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

/// Reads the rest of a statement, from its mnemonic on, and enforces the target's rules.
pub fn parse(_isa: Isa, cursor: Cursor<'_>, _evaluator: &mut dyn Evaluator) -> Result<Parsed, Diagnostic> {
    Err(cursor.error("unknown instruction"))
}

/// Reads a line that has no symbols, as tests and rewrite passes write them.
pub fn parse_plain(_isa: Isa, text: &str) -> Result<Instruction, Diagnostic> {
    Err(Cursor::new(text).error("unknown instruction"))
}

/// Whether any target has an instruction of this name, with or without its suffix.
pub fn is_mnemonic(_word: &str) -> bool {
    false
}

/// Text to use in place of numbers.
#[derive(Clone, Copy, Debug, Default)]
pub struct Substitutions<'a> {
    /// For a branch's distance.
    pub branch: Option<&'a str>,
    /// For the literal.
    pub literal: Option<&'a str>,
    /// The gfx1250 mode in force. A VGPR outside bank 0 gets a remark with its real number: `v1 /*v257*/`.
    pub vgpr_msb: u8,
}

/// Appends what `llvm-mc --disassemble` prints, or text that keeps the bits where LLVM's would lose them.
pub fn print(_instruction: &Instruction, _substitutions: &Substitutions<'_>, _out: &mut String) {}

pub fn text(instruction: &Instruction) -> String {
    let mut out = String::new();
    print(instruction, &Substitutions::default(), &mut out);
    out
}
