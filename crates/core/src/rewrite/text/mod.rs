//! Puts instructions into assembly source, as its author would: each on a line of its own.
//!
//! `lines` finds the lines to write above and writes there. The new text is then assembled, and `check` refuses it unless
//! it is the old program with only those instructions added.

mod check;
mod lines;

use std::collections::BTreeMap;

use self::lines::Lines;
use super::Outcome;
use crate::analysis::checks::Fix;
use crate::analysis::flow::Flow;
use crate::object::{Program, SourceLine};

/// Source, and what it assembles to.
#[derive(Clone, Copy)]
pub struct SourceText<'a> {
    pub text: &'a str,
    pub program: &'a Program,
    /// Assembles another text in the same way. `None` if it has errors.
    pub assemble: &'a dyn Fn(&str) -> Option<Program>,
}

pub struct EditedText {
    pub text: String,
    pub program: Program,
    old: Vec<SourceLine>,
    /// For each of the old statements, how many instructions were added before it in all.
    added: Vec<usize>,
}

/// The index among [`Program::lines`] of the statement that holds an address.
fn statement_at(lines: &[SourceLine], address: u64) -> Option<usize> {
    let index = lines.partition_point(|line| line.address <= address).checked_sub(1)?;
    (address - lines[index].address < lines[index].size.into()).then_some(index)
}

impl SourceText<'_> {
    /// What an expression comes to at an instruction, since `.set` can give a name one value after another.
    pub fn value_at(self, address: u64, expression: &str) -> Option<i64> {
        let is_plain = |it: char| it.is_ascii_alphanumeric() || " _.$+-*/%()<>&|^~".contains(it);
        let index = statement_at(&self.program.lines, address).filter(|_| expression.chars().all(is_plain))?;
        let asked = (self.program.lines[index].line, format!("({expression})"));
        let values = Lines::new(self.text).values(self, [asked].into_iter())?;
        values.into_iter().rfind(|&(statement, _)| statement <= index).map(|(_, value)| value)
    }

    /// Puts each fix before the instruction at its address. In a macro or a repeat, every expansion gets it.
    pub fn with_fixes(self, fixes: &BTreeMap<u64, Vec<Fix>>) -> Outcome<EditedText> {
        let (old, flow, lines) = (&self.program.lines, Flow::new(self.program), Lines::new(self.text));
        let own_lines = fixes.keys().filter_map(|&address| self.program.line_at(address)).collect();
        let above = lines.above_statements(self, &own_lines).ok_or("its statements cannot be told apart")?;
        let mut by_line: BTreeMap<u32, Vec<Fix>> = BTreeMap::new();
        for (&address, fixes) in fixes {
            let index = statement_at(old, address).ok_or("the instruction has no line")?;
            let (own, candidates) = (old[index].line, above.get(&index).map_or(&[][..], Vec::as_slice));
            // Above a macro's call it leaves the macro's other uses alone, but a label in the macro could lead past it.
            let is_target = flow.index_at(address).is_some_and(|node| flow.nodes[node].is_target);
            let line = candidates.iter().find(|&&line| line == own && !is_target).or(candidates.last());
            let line = line.filter(|_| old[index].address == address);
            let line = line.ok_or_else(|| format!("the instruction is in the midst of what line {own} writes"))?;
            fixes.iter().for_each(|fix| merge(by_line.entry(*line).or_default(), fix.clone()));
        }
        let family = self.program.target.family();
        let spelled = |fixes: Vec<Fix>| fixes.iter().flat_map(|fix| fix.lines(family)).collect();
        let code: BTreeMap<u32, Vec<String>> = by_line.into_iter().map(|(line, it)| (line, spelled(it))).collect();
        let count = |index| above.get(&index).into_iter().flatten().filter_map(|line| code.get(line)).map(Vec::len);
        let running_sum = |sum: &mut usize, index| {
            *sum += count(index).sum::<usize>();
            Some(*sum)
        };
        let (text, added) = (lines.with(&code), (0..old.len()).scan(0, running_sum).collect());
        let program = (self.assemble)(&text).ok_or("with the new lines, it would no longer assemble")?;
        let edited = EditedText { text, program, old: old.clone(), added };
        check::check(&edited, self.program, &flow, &|address| fixes.contains_key(&address))?;
        Ok(edited)
    }
}

/// Keeps one fix of each kind, which does the work of all.
fn merge(fixes: &mut Vec<Fix>, fix: Fix) {
    match fixes.iter_mut().find(|other| std::mem::discriminant(&**other) == std::mem::discriminant(&fix)) {
        Some(other) => *other = other.clone().and(fix),
        None => fixes.push(fix),
    }
}

impl EditedText {
    /// Where what was at an address of the old code now is: from the first instruction added before it, to itself.
    pub fn addresses(&self, old: u64) -> Option<[u64; 2]> {
        let index = statement_at(&self.old, old)?;
        let new = |added: usize| Some(self.program.lines.get(index + added)?.address);
        let own = new(self.added[index])? + old - self.old[index].address;
        let added_earlier = index.checked_sub(1).map_or(0, |above| self.added[above]);
        Some([if old == self.old[index].address { new(added_earlier)? } else { own }, own])
    }
}
