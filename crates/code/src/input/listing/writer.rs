//! Writes the source that a listing stands for.

use std::fmt::Write;
use std::ops::Range;

use super::agreement::Agreement;
use super::item::{Dialect, Item, MAX_GAP, Trust, label_name, names_in};
use super::line::Code;
use super::mistakes::Unreadables;
use super::references::{ANCHOR_PREFIX, Anchor, Reference, References};
use crate::input::extract::Extract;
use crate::isa::{Isa, WaveSize};
use crate::syntax::instruction::{self, Substitutions, parse_plain};
use crate::syntax::{Assembly, Diagnostic, Half, quote};

/// The most that all gaps are filled with.
const MAX_FILL: u64 = 64 << 20;
const MAX_DISAGREEMENTS: usize = 20;

struct Writer<'a> {
    dialect: &'a Dialect,
    text: &'a str,
    isa: Isa,
    trust: Trust,
    references: References<'a>,
    extract: Extract,
    problems: Vec<Diagnostic>,
    disagreements: usize,
    unreadables: Unreadables,
    next_address: Option<u64>,
    gap_is_meant: bool,
    filled: u64,
    /// The source of the last instruction.
    last: String,
}

pub fn assemble(
    dialect: &Dialect,
    items: &[Item],
    text: &str,
    isa: Isa,
    wave: Option<WaveSize>,
    trust: Trust,
) -> Assembly {
    let mut writer = Writer {
        dialect,
        text,
        isa,
        trust,
        references: References::new(text, items, isa, trust == Trust::Words),
        extract: Extract::default(),
        problems: Vec::new(),
        disagreements: 0,
        unreadables: Unreadables::default(),
        next_address: None,
        gap_is_meant: false,
        filled: 0,
        last: String::new(),
    };
    for (index, item) in items.iter().enumerate() {
        // A gap before a label is filled first.
        let next_address = |from: usize| items.iter().skip(from).take(4).find_map(Item::code)?.address;
        match item {
            Item::Code(code) => writer.code(index, code, next_address(index + 1)),
            Item::Label(name, is_function) => writer.label(index, name, *is_function, next_address(index)),
            Item::Verbatim(span) => writer.extract.push_line(&text[span.clone()], span.clone()),
            Item::Zeros => writer.gap_is_meant = true,
            Item::Repeat(count, span) => {
                writer.extract.push_line(&format!(".rept {count}\n{}\n.endr", writer.last), span.start..span.start)
            }
        }
    }
    let mut assembly = writer.extract.assemble(text, isa.target(), wave);
    assembly.program.symbols.retain(|symbol| !symbol.name.starts_with(ANCHOR_PREFIX));
    let lines = items.iter().filter_map(Item::code).count();
    assembly.diagnostics.extend(writer.unreadables.judge(lines, writer.problems));
    assembly
}

impl Writer<'_> {
    fn label(&mut self, index: usize, span: &Range<usize>, is_function: bool, address: Option<u64>) {
        self.gap_is_meant |= is_function;
        self.move_to(address, span);
        let (is_first, has_namesakes) = self.references.definition(&self.text[span.clone()], index);
        if has_namesakes {
            self.extract.push_line(&format!("{}:", Anchor { item: index, is_end: false }), span.start..span.start);
        }
        if is_first {
            let name = label_name(&self.text[span.clone()]);
            let kind = if is_function { format!(".type \"{name}\",@function\n") } else { String::new() };
            self.extract.push_line(&format!("{kind}\"{name}\":"), span.clone());
        }
    }

    /// Fills the gaps that the listing itself shows. Any other is of lines that were deleted, unless only words count.
    fn move_to(&mut self, address: Option<u64>, span: &Range<usize>) {
        let is_meant = std::mem::take(&mut self.gap_is_meant);
        let Some((address, expected)) = address.zip(self.next_address.take()).filter(|(a, b)| a > b) else { return };
        let gap = address - expected;
        if self.references.has_line_at(expected) {
            return;
        }
        let can_fill = gap <= MAX_GAP && gap % 4 == 0 && self.filled + gap <= MAX_FILL;
        let fills = can_fill && (is_meant || self.trust == Trust::Words);
        if fills {
            self.filled += gap;
            let filling = format!(".fill {}, 4, {}", gap / 4, if is_meant { "0" } else { "0xbf800000" });
            self.extract.push_line(&filling, span.start..span.start);
        }
        if !is_meant {
            let outcome = if fills { "the gap is filled with `s_nop 0`" } else { "the lines between are left out" };
            let message = format!("the instruction before ends at {expected:#x}, not at {address:#x}: {outcome}");
            self.problems.push(Diagnostic::warning(span.clone(), message));
        }
    }

    fn code(&mut self, index: usize, code: &Code, next_address: Option<u64>) {
        self.move_to(code.address, &code.text);
        let source = code.source(self.text);
        self.last.clear();
        let size = if code.words.is_empty() {
            let size =
                self.choose_text(&source, next_address.zip(code.address).map(|(next, own)| next.wrapping_sub(own)));
            self.follow_reference(index, code);
            self.tell_namesakes_apart(index);
            size
        } else {
            self.choose(index, code, &source);
            Some(4 * code.words.len() as u64)
        };
        self.mark(Anchor { item: index, is_end: false }, code);
        self.extract.push_line(&self.last, code.text.clone());
        self.mark(Anchor { item: index, is_end: true }, code);
        self.next_address = code.address.zip(size).map(|(address, size)| address.wrapping_add(size));
    }

    fn mark(&mut self, anchor: Anchor, code: &Code) {
        if self.references.anchors.contains(&anchor) {
            self.extract.push_line(&format!("{anchor}:"), code.text.start..code.text.start);
        }
    }

    /// Writes a line that has words: by them, or by its text if that was edited.
    fn choose(&mut self, index: usize, code: &Code, source: &str) {
        let agreement = if self.is_unedited_branch(index, code, source) {
            Agreement::Same
        } else {
            code.agreement(self.isa, source)
        };
        let is_by_text = match (&agreement, self.trust) {
            (Agreement::Same, _) | (_, Trust::Words) => false,
            (Agreement::Differs, _) | (_, Trust::Text) => true,
            (Agreement::Unreadable(_), Trust::Edits) => self.is_edit(index, code, source),
        };
        if is_by_text {
            self.last.push_str(source);
            self.tell_namesakes_apart(index);
        } else {
            for (index, word) in code.words.iter().enumerate() {
                let _ = write!(self.last, "{}{word:#x}", if index == 0 { ".long " } else { "," });
            }
            self.follow_reference(index, code);
        }
        if let (Agreement::Unreadable(problem), Trust::Edits, false) = (&agreement, self.trust, is_by_text)
            && let Some(decoded) = code.decode(self.isa)
            && !(decoded.branch_distance().is_some() && code.names_its_words(self.isa, source))
        {
            self.unreadables.add(code, problem, self.is_other_spelling(code, source));
        }
        let reading = || code.decode(self.isa).map_or("no instruction".into(), |it| quote(&instruction::text(&it)));
        let target = self.isa.target().name();
        let message = match agreement {
            Agreement::Same => return,
            _ if self.trust == Trust::Text || self.disagreements > MAX_DISAGREEMENTS => return,
            Agreement::Differs if is_by_text => {
                format!("this line counts as edited: its words, which are not used, are {} on {target}", reading())
            }
            Agreement::Differs => format!("the words, which are used, are {} on {target}", reading()),
            Agreement::Unreadable(_) if is_by_text || self.is_other_spelling(code, source) => return,
            Agreement::Unreadable(Diagnostic { message, .. }) => {
                format!("this text cannot be read ({message}), so its words are used: {} on {target}", reading())
            }
        };
        self.disagreements += 1;
        let more = if self.disagreements > MAX_DISAGREEMENTS { "; further such lines are not reported" } else { "" };
        self.problems.push(Diagnostic::warning(code.text.clone(), message + more));
    }

    /// Whether the text is the branch of the words, with the label that they lead to.
    fn is_unedited_branch(&self, index: usize, code: &Code, source: &str) -> bool {
        let name = source.rsplit([' ', '\t']).next().unwrap_or_default();
        self.references.label_reached(name, index).and_then(|_| code.decode(self.isa)).is_some_and(|decoded| {
            let mut text = String::new();
            instruction::print(&decoded, &Substitutions { branch: Some(name), ..Default::default() }, &mut text);
            text == source
        })
    }

    /// For text that is no instruction by itself. Other disassemblers spell some things in ways of their own.
    fn is_edit(&self, index: usize, code: &Code, source: &str) -> bool {
        let is_defined = |name: &str| self.references.is_label(name) || self.dialect.symbols.contains(name);
        if names_in(source).any(is_defined) {
            return true;
        }
        // The label may be in a part of the listing that was not pasted.
        if code.names_its_words(self.isa, source)
            && code.decode(self.isa).is_some_and(|it| it.branch_distance().is_some())
        {
            return self.references.leads_to_label(index);
        }
        self.dialect.is_ours
    }

    /// Whether the text has the mnemonic and the registers of the words.
    fn is_other_spelling(&self, code: &Code, source: &str) -> bool {
        let registers = |text: &str| {
            let operands = text.split([' ', '\t', ',', '|', '-', '(', ')', '.']).skip(1);
            operands
                .filter_map(|word| word.parse::<crate::isa::Registers>().ok())
                .filter(|it| it.name().is_none())
                .collect::<Vec<_>>()
        };
        let Some(decoded) = code.decode(self.isa) else {
            return !instruction::is_mnemonic(names_in(source).next().unwrap_or_default());
        };
        code.names_its_words(self.isa, source) && registers(source) == registers(&instruction::text(&decoded))
    }

    /// Writes an unedited branch or PC-relative literal anew, to lead where it did.
    fn follow_reference(&mut self, index: usize, code: &Code) {
        let Some(&reference) = self.references.made.get(&index) else { return };
        let Some(instruction) = self.references.instruction(code) else { return };
        let opcode = instruction.words()[0];
        match reference {
            Reference::Branch(anchor, offset) if instruction.flaw().is_some() => {
                self.last = format!(".short ({anchor}+{offset}-.-4)/4, {:#x}", opcode >> 16);
            }
            Reference::Branch(anchor, offset) => {
                self.last.clear();
                let branch = format!("{anchor}+{offset}");
                instruction::print(
                    &instruction,
                    &Substitutions { branch: Some(&branch), ..Default::default() },
                    &mut self.last,
                );
            }
            Reference::Lost => {
                let error =
                    Diagnostic::error(code.text.clone(), "the line that this branch went to has lost its address");
                self.problems.push(error.with_help("put a label before that line, and name it here"));
            }
            Reference::Distance { from, to, half } => {
                let distance = format!("({to}-{from})");
                self.last = match half {
                    Half::Low => format!(".long {opcode:#x}, {distance}&0xffffffff"),
                    Half::High => format!(".long {opcode:#x}, ({distance}>>32)&0xffffffff"),
                    Half::Both => format!(".long {opcode:#x}, {distance}&0xffffffff, ({distance}>>32)&0xffffffff"),
                };
            }
        }
    }

    /// Each function of a listing may have its own `BB1` or `L0`.
    fn tell_namesakes_apart(&mut self, index: usize) {
        let start = self.last.rfind([' ', '\t', ',']).map_or(0, |blank| blank + 1);
        if let Some(anchor) = self.references.among_namesakes(&self.last[start..], index) {
            self.last.replace_range(start.., &anchor.to_string());
        }
    }

    /// Text does not show that a small constant was a literal, or that a long form was used; the next address does.
    fn choose_text(&mut self, text: &str, room: Option<u64>) -> Option<u64> {
        let size_of = |text: &str| parse_plain(self.isa, text).ok().map(|instruction| instruction.size() as u64);
        let size = size_of(text);
        self.last.push_str(text);
        if size.zip(room).is_some_and(|(size, room)| room == size + 4) {
            let as_literal = text.rsplit_once(", ").map(|(before, last)| format!("{before}, lit({last})"));
            let as_long = text.split_once(' ').map(|(mnemonic, operands)| format!("{mnemonic}_e64 {operands}"));
            if let Some(longer) = [as_literal, as_long].into_iter().flatten().find(|text| size_of(text) == room) {
                self.last = longer;
                return room;
            }
        }
        size
    }
}
