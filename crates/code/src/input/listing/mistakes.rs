//! Tells a mistyped edit in another disassembler's listing from that disassembler's own spellings.
//!
//! A dialect shows in many lines. Where all but a few lines can be read, the few are mistakes, and to run their old
//! words would hide that the edit did nothing.

use super::line::Code;
use crate::syntax::Diagnostic;

/// So many lines that cannot be read are mistakes even in a short listing, unless they are half of it.
const FEW: usize = 3;
/// More are mistakes if they are at most one in this many, and do not even have their words' mnemonic and registers.
const RARE: usize = 20;

/// The lines whose words are an instruction and whose text the assembler refuses.
#[derive(Default)]
pub struct Unreadables {
    /// Each as an error, and whether it has the mnemonic and the registers of its words.
    lines: Vec<(Diagnostic, bool)>,
}

impl Unreadables {
    pub fn add(&mut self, code: &Code, problem: &Diagnostic, resembles_words: bool) {
        let advice = problem.help.as_deref().unwrap_or("correct the line");
        let help = format!("{advice} (to ignore all text and use the words, choose the reading `listing`)");
        self.lines.push((Diagnostic::error(code.text.clone(), &problem.message).with_help(help), resembles_words));
    }

    /// `problems`, with an error in place of the warning for each mistake. The listing has `all` instructions.
    pub fn judge(mut self, all: usize, mut problems: Vec<Diagnostic>) -> Vec<Diagnostic> {
        let count = self.lines.len();
        let are_few = count <= FEW && 2 * count < all;
        self.lines.retain(|(_, resembles_words)| are_few || (RARE * count <= all && !resembles_words));
        let is_mistake = |start| self.lines.binary_search_by_key(&start, |line| line.0.span.start).is_ok();
        problems.retain(|problem| !is_mistake(problem.span.start));
        problems.extend(self.lines.into_iter().map(|line| line.0));
        problems
    }
}
