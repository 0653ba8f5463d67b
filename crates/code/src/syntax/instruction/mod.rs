//! One instruction to and from text, in LLVM's dialect.
//!
//! Reading has two steps: `arguments` cuts the text into operands and modifiers, and `bind` tries them on each form of
//! the mnemonic. The files for one kind of operand or modifier hold both its reading and its printing.

mod advice;
mod arguments;
mod bind;
mod constants;
mod counters;
mod digits;
mod immediates;
mod modifiers;
mod policy;
mod print;
mod reading;
mod registers;
mod swizzle;
#[cfg(test)]
mod tests;

pub use bind::parse;
pub use counters::{count_in, dependency_counters, wait_counters};
pub use immediates::version_names;
pub use print::{Substitutions, print};
pub use reading::without_ignored_bits;

use super::{Cursor, Diagnostic};
use crate::isa::{self, Instruction, Isa};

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

/// Stands in where a line has no symbols.
struct NoSymbols;

impl Evaluator for NoSymbols {
    fn expression(&mut self, cursor: &mut Cursor<'_>, _: bool) -> Result<Evaluated, Diagnostic> {
        Err(cursor.error("expected a register or a number"))
    }

    fn is_symbol(&self, _: &str) -> bool {
        false
    }
}

/// Reads a line that has no symbols or expressions, as tests and rewrite passes write them.
pub fn parse_plain(isa: Isa, text: &str) -> Result<Instruction, Diagnostic> {
    parse(isa, Cursor::new(text), &mut NoSymbols).map(|parsed| parsed.instruction)
}

/// Whether any target has an instruction of this name, with or without its suffix.
pub fn is_mnemonic(word: &str) -> bool {
    let word = word.to_ascii_lowercase();
    let (name, _) = bind::split_suffix(&word);
    isa::all_mnemonics().binary_search(&name).is_ok() || isa::is_alias(name)
}

pub fn text(instruction: &Instruction) -> String {
    let mut out = String::new();
    print(instruction, &Substitutions::default(), &mut out);
    out
}
