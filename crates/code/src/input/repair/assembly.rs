//! Finds the lines of assembly that has lost its line breaks. A statement shows its start by its first word. A comment
//! does not show its end: it is taken to go on until a whole, valid statement comes.

use rustc_hash::FxHashSet;

use super::edits::Repair;
use super::metadata;
use super::words::{end_of_unit, span_of, stands_apart, words};
use crate::input::statement::{is_name, looks_like_mnemonic};
use crate::isa::{Isa, Target, WaveSize};
use crate::object::target_of_triple;
use crate::syntax::instruction::{is_mnemonic, parse_plain};
use crate::syntax::{Diagnostic, Statements, is_name_byte};

const COMMENTED_OUT: &str = "the line breaks were lost, and this is taken to have been commented out";
const INDENT: usize = 4;
/// A comment after a lone statement may well quote this many.
const MOST_QUOTED: usize = 2;
const LONGEST_STATEMENT: usize = 64;
const FAMILIES: [&str; 8] = ["gfx950", "gfx1100", "gfx1250", "gfx1201", "gfx906", "gfx1030", "gfx803", "gfx700"];

/// The starts of the directives that can end a comment.
const DIRECTIVES: &str = ".amd .hsa .end .if .else .cfi_ .text .data .rodata .bss .section .glob .weak .hidden \
    .protected .type .size .p2align .align .balign .set .equ .macro .rept .irp .byte .short .long .quad .float .double \
    .asci .string .zero .space .fill .inc .org .error";
/// Their first operand is a name, which may look like a directive or a mnemonic.
const NAMING: &str = ".section .pushsection .macro .purgem .globl .global .weak .hidden .protected .type .size .set \
    .equ .ifdef .ifndef .amdhsa_kernel .amdgpu_hsa_kernel";
/// No comment ends in one of these, so what follows may be its example.
const LEADING_ON: &str =
    "a an the of to by as or and not is was be use with like than for after before e.g. i.e. = -> =>";
const FLAGS: &str = "glc slc dlc scc nt nv sc0 sc1 offen idxen addr64 off lds gds clamp tfe";

struct Splitter<'a> {
    text: &'a str,
    words: Vec<&'a str>,
    isas: Vec<Isa>,
    /// The labels and symbols that the text seems to define.
    defined: FxHashSet<&'a str>,
    /// Those that it seems to branch to or declare.
    used: FxHashSet<&'a str>,
    macros: FxHashSet<&'a str>,
    /// Tags that start a line of expected output, as FileCheck's `CHECK:` and `GFX9-NEXT:` do.
    file_checks: FxHashSet<&'a str>,
    repair: Repair,
    /// The statements outside and inside what would be comments, were the line left as it is.
    before_comments: usize,
    recovered: usize,
}

fn is_among(list: &str, word: &str) -> bool {
    list.split(' ').any(|known| known.eq_ignore_ascii_case(word))
}

fn label(word: &str) -> Option<&str> {
    // In a macro, it may hold `\@` or a parameter.
    let is_in_macro = |name: &str| name.contains('\\') && is_name(&name.replace(['\\', '@', '(', ')'], ""));
    word.strip_suffix(':').filter(|name| is_name(name) || is_in_macro(name) || name.parse::<u8>().is_ok())
}

fn is_comment(word: &str) -> bool {
    word.starts_with("//") || word.starts_with(';') || word == "#"
}

/// `line` is a slice of `text`.
pub fn split(text: &str, line: &str) -> Option<Repair> {
    line.contains(['_', '.']).then_some(())?;
    let mut splitter = Splitter::new(text, words(line, &["//", ";", "/*"]));
    splitter.run()?;
    let Splitter { mut repair, before_comments, recovered, .. } = splitter;
    match (before_comments, recovered) {
        (0 | 1, 0) => None,
        // As it stands, it is a statement and its comment.
        (1, ..=MOST_QUOTED) => {
            let message = "this comment holds code, which does not count: if line breaks were lost, put them back";
            let at = repair.edits.pop()?.0.end;
            Some(Repair { doubts: vec![Diagnostic::warning(at..at, message)], ..Repair::default() })
        }
        _ => Some(repair),
    }
}

impl<'a> Splitter<'a> {
    fn new(text: &'a str, words: Vec<&'a str>) -> Self {
        let after = |is_lead: &dyn Fn(&str) -> bool| -> FxHashSet<_> {
            words.windows(2).filter(|pair| is_lead(pair[0])).filter_map(|pair| pair[1].split(',').next()).collect()
        };
        let mut defined = after(&|word| is_among(".set .equ", word));
        defined.extend(words.iter().filter_map(|word| label(word)));
        defined.extend(words.windows(2).filter(|pair| pair[1] == "=" && is_name(pair[0])).map(|pair| pair[0]));
        let used = after(&|word| is_among(NAMING, word) || word.starts_with("s_cbranch") || word == "s_branch");
        let named =
            after(&|word| word == ".amdgcn_target").into_iter().find_map(|it| target_of_triple(it.trim_matches('"')));
        let targets: Vec<Target> =
            named.map_or_else(|| FAMILIES.iter().flat_map(|it| it.parse()).collect(), |it| vec![it]);
        let waves = |target| [WaveSize::Wave32, WaveSize::Wave64].map(|wave| Isa::new(target, wave));
        let (isas, macros) = (targets.into_iter().flat_map(waves).flatten().collect(), after(&|word| word == ".macro"));
        let mut seen = FxHashSet::default();
        let tags = words.windows(2).filter(|pair| is_comment(pair[0]) && pair[1].ends_with(':')).map(|pair| pair[1]);
        let file_checks = tags.filter(|&tag| !seen.insert(tag) || tag.contains('-') || tag == "CHECK:").collect();
        Self {
            text,
            words,
            isas,
            defined,
            used,
            macros,
            file_checks,
            repair: Repair::default(),
            before_comments: 0,
            recovered: 0,
        }
    }

    /// `None` if this is no assembly.
    fn run(&mut self) -> Option<()> {
        let (mut at, mut has_comments, mut is_fresh) = (0, false, true);
        while let Some(&word) = self.words.get(at) {
            let indent = if word.starts_with(['.', '#']) || label(word).is_some() { 0 } else { INDENT };
            if is_comment(word) || word.starts_with("/*") {
                if (is_fresh && stands_apart(self.text, word)) || word == "#" {
                    self.repair.break_before(self.text, word, 0);
                }
                let follows_comment = is_fresh && at > 0;
                (has_comments, is_fresh) = (has_comments || is_comment(word), true);
                at = if is_comment(word) {
                    self.end_of_comment(at, follows_comment)
                } else {
                    end_of_unit(&self.words, at)
                };
                continue;
            }
            let is_known = self.starts_statement(at) || self.is_named_start(at);
            if !is_known && self.before_comments + self.recovered == 0 {
                return None;
            }
            self.repair.break_before(self.text, word, indent);
            let count = if has_comments { &mut self.recovered } else { &mut self.before_comments };
            *count += usize::from(is_known && label(word).is_none());
            (at, is_fresh) = match word {
                ".amdgpu_metadata" => {
                    let rest = &self.words[at + 1..];
                    let length = rest.iter().position(|&it| it == ".end_amdgpu_metadata").unwrap_or(rest.len());
                    metadata::split(self.text, &rest[..length], &mut self.repair);
                    (at + 1 + length, true)
                }
                _ => (self.end_of_statement(at, usize::MAX), false),
            };
        }
        Some(())
    }

    /// Whether the word could start a statement, whatever comes before it.
    fn is_named_start(&self, at: usize) -> bool {
        let (word, next) = (self.words[at], self.words.get(at + 1).copied().unwrap_or_default());
        if let Some(name) = label(word) {
            // As in `offset: 16`.
            return !next.starts_with(|first: char| first.is_ascii_digit()) || self.used.contains(name);
        }
        let is_directive =
            word.strip_prefix('.').is_some_and(|it| it.starts_with(|first: char| first.is_ascii_lowercase()));
        let is_symbol = self.defined.contains(word) || word.starts_with(".amdgcn.") || word.starts_with(".option.");
        is_name(word)
            && (next == "="
                || self.macros.contains(word)
                || (!is_symbol && (is_directive || looks_like_mnemonic(word))))
    }

    fn starts_statement(&self, at: usize) -> bool {
        let before = at.checked_sub(1).map_or("", |before| self.words[before]);
        let wants_more = before.ends_with([',', '+', '-', '(', '[', '=', '&', '<']) || before == "::";
        !wants_more && !is_among(NAMING, before) && self.is_named_start(at)
    }

    /// It looks no further than `limit` words.
    fn end_of_statement(&self, start: usize, limit: usize) -> usize {
        let (mut at, end) = (start + 1, self.words.len().min(start.saturating_add(limit)));
        while at < end
            && label(self.words[start]).is_none()
            && !is_comment(self.words[at])
            && !self.starts_statement(at)
        {
            at = end_of_unit(&self.words[..end], at);
        }
        at
    }

    /// Where the next comment or the code starts. `follows_comment` is whether one comes right before this one.
    fn end_of_comment(&mut self, mark: usize, follows_comment: bool) -> usize {
        // What follows the mark, or a tag such as `CHECK:`, is the comment's own text, even if it is an instruction.
        // But a ruler has no text, and nor has a `;` that ends a statement as in C.
        let is_bare = self.words[mark].bytes().all(|byte| !byte.is_ascii_alphanumeric());
        let is_empty =
            self.words[mark].len() > 3 || (self.words[mark] == ";" && !stands_apart(self.text, self.words[mark]));
        let first = mark + usize::from(is_bare && !is_empty);
        let is_tag = |word: &&&str| word.ends_with(':') && !word.contains(|it: char| it.is_ascii_lowercase());
        let tag = self.words.get(first).filter(is_tag).copied();
        let own = first + usize::from(tag.is_some());
        for at in mark + 1..self.words.len() {
            let (word, before) = (self.words[at], self.words[at - 1]);
            if is_comment(word) || (word.starts_with("/*") && stands_apart(self.text, word)) {
                return at;
            }
            if at < own
                || !self.is_named_start(at)
                || (at == own && tag.is_some_and(|tag| self.file_checks.contains(tag)))
            {
                continue;
            }
            let statement = &self.words[at..self.end_of_statement(at, LONGEST_STATEMENT)];
            let span = span_of(self.text, statement);
            if at == own {
                // An empty comment often ends a block of them, and seldom stands alone.
                match self.is_valid(statement) {
                    true if follows_comment || tag.is_some() => self.repair.doubt(span),
                    true => self.repair.doubts.push(Diagnostic::warning(span, COMMENTED_OUT)),
                    false => {}
                }
                continue;
            }
            if self.is_valid(statement) {
                if is_among(LEADING_ON, before) || before == "::" || (before.ends_with(':') && at > own + 1) {
                    self.repair.doubt(span);
                }
                return at;
            }
            if before != "::" && is_mnemonic(word) && statement.get(1).is_some_and(|first| first.ends_with(',')) {
                self.repair.doubt(span);
            }
        }
        self.words.len()
    }

    fn is_valid(&self, statement: &[&str]) -> bool {
        let Some(source) = Statements::new(&self.text[span_of(self.text, statement)]).next().map(|it| it.text) else {
            return false;
        };
        let uncommented: Vec<_> = source.split_ascii_whitespace().collect();
        let [first, operands @ ..] = &uncommented[..] else { return false };
        if let Some(name) = label(first) {
            return name.starts_with(".L") || self.used.contains(name);
        }
        let is_bare =
            |word: &str| word.starts_with(|first: char| first.is_ascii_alphabetic()) && !word.contains([':', '(']);
        let is_prose = operands.windows(2).any(|pair| {
            pair[0].ends_with(|last: char| last.is_ascii_alphanumeric())
                && is_bare(pair[1])
                && !is_among(FLAGS, pair[1])
        });
        let names = |word: &&str| {
            word.split(|it: char| !it.is_ascii() || !is_name_byte(it as u8)).any(|name| self.defined.contains(name))
        };
        let has_symbol = operands.iter().any(|word| names(word) || word.contains(['\\', '@']));
        if first.starts_with('.') {
            let has_text = *first == ".macro" || operands.first().is_some_and(|it| it.starts_with('"'));
            return DIRECTIVES.split(' ').any(|start| first.starts_with(start)) && (has_text || !is_prose);
        }
        // Comments are full of `x = y`. A symbol that is lost with one is reported where it is used.
        if operands.first() == Some(&"=") {
            return false;
        }
        (!is_prose && (self.macros.contains(first) || (has_symbol && is_mnemonic(first))))
            || self.isas.iter().any(|&isa| parse_plain(isa, &source).is_ok())
    }
}
