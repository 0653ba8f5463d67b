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
mod parsed;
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
pub use parsed::{Evaluated, Evaluator, Fixup, FixupKind, Parsed};
pub use print::{Substitutions, print, text};
pub use reading::without_ignored_bits;

use super::{Cursor, Diagnostic};
use crate::isa::{self, Instruction, Isa};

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
