//! A disassembler's output, turned back into a program: by its words, but for the lines whose text was edited.

mod agreement;
mod item;
mod line;
mod mistakes;
mod references;
mod trace;
mod writer;

use agreement::Sample;
use item::{Dialect, Item, Trust, label_name, names_in};
use line::{Code, Line, Style};
use rustc_hash::FxHashSet;

use super::found::Found;
use super::slices::{lines, offset_in, span_in, start_of};
use super::sp3;
use super::statement::is_assembly;
use super::types::{Entry, Reading};
use crate::isa::{Isa, Registers, Target, WaveSize};
use crate::syntax::{Assembly, Cursor, Statements, is_name_byte, lines_with, named_target};

/// How much of the start of a text decides whether it is a listing.
const OPENING: usize = 64 << 10;
/// How far ahead the next instruction is looked for, where line breaks were lost.
const LONGEST_RUN_ON: usize = 1024;

#[derive(Debug)]
pub struct Paste {
    items: Vec<Item>,
    pub target: Option<Target>,
    pub wave: Option<WaveSize>,
    trust: Trust,
    dialect: Dialect,
}

/// Each line but those that start inside a block comment.
fn uncommented_lines(text: &str) -> impl Iterator<Item = &str> {
    let mut statements = Statements::new(text);
    let mut is_commented = move |offset: usize| {
        while statements.position < offset && statements.next().is_some() {}
        statements.position > offset && statements.open_comment.is_none()
    };
    let has_comments = memchr::memmem::find(text.as_bytes(), b"/*").is_some();
    lines(text).filter(move |&(offset, _)| !has_comments || !is_commented(offset)).map(|(_, line)| line)
}

/// Unless it is forced, only if most of the instructions have an address or words.
fn style_of(text: &str, is_forced: bool) -> Option<Style> {
    let opening = if is_forced { text } else { start_of(text, OPENING) };
    let parsed = uncommented_lines(opening).filter_map(|line| line::parse(text, line));
    let codes = parsed.filter_map(|line| if let Line::Code(code, _) = line { Some(code) } else { None });
    let (listed, plain): (Vec<_>, Vec<_>) =
        codes.filter(|code| !code.text.is_empty()).partition(|code| code.style != Style::Plain);
    let style = listed.first()?.style;
    // Such labels as `b100:` and `face:` are hex too.
    let is_labelled = |code: &Code| {
        let before = text[..code.text.start].rsplit('\n').next().unwrap_or_default().trim_ascii();
        code.words.is_empty() && before.ends_with(':') && before.starts_with(|first: char| first.is_ascii_alphabetic())
    };
    if !is_forced && listed.iter().all(|code| code.style == Style::Debugger && is_labelled(code)) {
        return None;
    }
    // Assembly may have any number in a comment. Several that follow addresses are encodings, if for no known target.
    let has_encodings =
        || (style != Style::Aco && listed.len() > 1) || Sample::new(text, listed.iter()).has_encodings();
    (is_forced || (2 * listed.len() >= plain.len() && has_encodings())).then_some(style)
}

pub fn read(text: &str, forced: Option<Reading>) -> Option<Found<Paste>> {
    let traced = trace::items(text);
    let style = if traced.is_some() { Style::Trace } else { style_of(text, forced.is_some())? };
    let has = |directive| lines_with(text, directive).next().is_some();
    // `llvm-mc` prints whole source, and people note encodings in theirs. There, only the instructions need care.
    let is_source = style == Style::Encoding || has(".macro") || has(".amdhsa_kernel");
    let is_ours = is_source || has(".amdgcn_target");
    let items =
        traced.unwrap_or_else(|| if is_source { source_items(text) } else { listing_items(text, style, is_ours) });
    let stated = sp3::stated_targets(text).into_iter().flat_map(|target| Isa::new(target, target.default_wave()));
    let disagreements = |isa: &Isa| Sample::new(text, items.iter().filter_map(Item::code)).disagreements(*isa);
    let target = named_target(text).or_else(|| stated.min_by_key(disagreements).map(|isa| isa.target()));
    let defining = items.iter().filter_map(|item| if let Item::Verbatim(span) = item { Some(span) } else { None });
    let symbols = defining.filter_map(|span| defined_name(&text[span.clone()])).map(String::from).collect();
    let paste = Paste {
        items,
        target,
        wave: sp3::stated_wave(text),
        trust: match forced {
            Some(Reading::ListingText) => Trust::Text,
            Some(_) => Trust::Words,
            None => Trust::Edits,
        },
        dialect: Dialect { is_ours, symbols },
    };
    let reading = forced.unwrap_or(if paste.has_words() { Reading::Listing } else { Reading::ListingText });
    Some(Found::new(paste, reading, style.description()))
}

fn source_items(text: &str) -> Vec<Item> {
    let mut uncommented = uncommented_lines(text).peekable();
    let item = |(_, line): (usize, &str)| {
        let parsed = uncommented.next_if(|&next| std::ptr::eq(next, line)).and_then(|line| line::parse(text, line));
        match parsed {
            Some(Line::Code(code, _)) if !code.words.is_empty() && !code.text.is_empty() => Item::Code(code),
            _ => Item::Verbatim(span_in(text, line)),
        }
    };
    lines(text).map(item).collect()
}

fn listing_items(text: &str, style: Style, is_ours: bool) -> Vec<Item> {
    let (mut items, mut assignments) = (Vec::new(), FxHashSet::default());
    // Mail may have put other text around it.
    let is_listed =
        |line: &&str| matches!(line::parse(text, line), Some(Line::Code(code, _)) if code.address.is_some());
    let offset = |line: Option<&str>| line.map_or(0, |line| offset_in(text, line));
    let body = if is_ours { offset(text.lines().find(is_listed))..offset(text.lines().rfind(is_listed)) } else { 0..0 };
    for line in uncommented_lines(text) {
        let mut rest = line;
        while let Some(parsed) = line::parse(text, std::mem::take(&mut rest)) {
            match parsed {
                Line::Code(code, more) => {
                    if !more.is_empty() {
                        rest = start_of(&line[offset_in(line, more)..], LONGEST_RUN_ON);
                    }
                    add_code(&mut items, code);
                }
                Line::Label(name, is_function) => items.push(Item::Label(span_in(text, name), is_function)),
                Line::Zeros => items.push(Item::Zeros),
                Line::Repeat(count, said) => items.push(Item::Repeat(count, span_in(text, said))),
                Line::Other(other) => {
                    // The lines of a block comment that starts here are passed over, its end among them.
                    let other = other.split_once("/*").filter(|it| !it.1.contains("*/")).map_or(other, |it| it.0);
                    let assigned = defined_name(other).filter(|_| !is_assembly(other));
                    assignments.extend(assigned);
                    // With no words or addresses to show it, a row that was passed over would go unnoticed.
                    let is_row = matches!(style, Style::Trace | Style::Rgp)
                        && other.contains(|it: char| it.is_ascii_digit())
                        && other.matches([',', ';', '\t']).count() > 2;
                    if style == Style::Rgp && other.bytes().all(is_name_byte) {
                        items.push(Item::Label(span_in(text, other), false));
                    } else if is_row
                        || assigned.is_some()
                        || is_assembly(other)
                        || (is_ours && body.contains(&offset_in(text, other)))
                    {
                        items.push(Item::Verbatim(span_in(text, other)));
                    }
                }
            }
        }
    }
    if !assignments.is_empty() {
        // Banners and register dumps have lines like `vgpr_count = 4` too, which no instruction names.
        for name in items.iter().filter_map(Item::code).flat_map(|code| names_in(&text[code.text.clone()])) {
            assignments.remove(name);
        }
        let is_unused =
            |line: &str| !is_assembly(line) && defined_name(line).is_some_and(|it| assignments.contains(it));
        items.retain(|item| !matches!(item, Item::Verbatim(span) if is_unused(&text[span.clone()])));
    }
    items
}

/// The label, symbol or macro that a line of assembly starts by defining.
fn defined_name(line: &str) -> Option<&str> {
    let mut cursor = Cursor::new(line);
    let word = cursor.word();
    let name = if [".set", ".equ", ".equiv", ".macro"].contains(&word) {
        cursor.word()
    } else {
        Some(word).filter(|_| cursor.eat(b'=') || (cursor.eat(b':') && (cursor.at_end() || is_assembly(line))))?
    };
    (!name.is_empty() && name.parse::<Registers>().is_err()).then_some(name)
}

/// Mends lines that mail has wrapped, and joins the words of umr's rows.
fn add_code(items: &mut Vec<Item>, code: Code) {
    match items.last_mut() {
        Some(Item::Code(last)) if code.text.is_empty() && last.words.is_empty() && last.address.is_none() => {
            *last = Code { text: last.text.clone(), ..code };
        }
        Some(Item::Code(last)) if code.text.is_empty() && !last.words.is_empty() && code.follows(last) => {
            last.words.extend(code.words);
        }
        _ if code.text.is_empty() && code.address.is_none() => {}
        _ => items.push(Item::Code(code)),
    }
}

impl Paste {
    fn codes(&self) -> impl Iterator<Item = &Code> + Clone {
        self.items.iter().filter_map(Item::code)
    }

    pub fn has_words(&self) -> bool {
        self.trust != Trust::Text && self.codes().any(|code| !code.words.is_empty())
    }

    pub fn entries(&self, text: &str) -> Vec<Entry> {
        let functions =
            self.items.iter().filter_map(|item| if let Item::Label(name, true) = item { Some(name) } else { None });
        functions.map(|name| Entry { name: label_name(&text[name.clone()]), target: self.target, size: 0 }).collect()
    }

    /// With a `limit`, it reads as many items as take about so many bytes of code, as a trial of the target.
    pub fn assemble(&self, text: &str, isa: Isa, wave: Option<WaveSize>, limit: usize) -> Assembly {
        if limit < usize::MAX {
            let trust = if self.trust == Trust::Text { Trust::Text } else { Trust::Words };
            return writer::assemble(
                &self.dialect,
                &self.items[..self.items.len().min(limit / 8)],
                text,
                isa,
                wave,
                trust,
            );
        }
        let sample = Sample::new(text, self.codes());
        let wave = wave.or(self.wave.filter(|&wave| isa.target().supports(wave))).or_else(|| sample.other_wave(isa));
        let isa = wave.and_then(|wave| Isa::new(isa.target(), wave).ok()).unwrap_or(isa);
        let is_named = self.target.is_some_and(|named| named.processor == isa.target().processor);
        match (self.trust == Trust::Edits).then(|| sample.check_target(isa, is_named)).flatten() {
            None => writer::assemble(&self.dialect, &self.items, text, isa, wave, self.trust),
            Some(error) => Assembly {
                diagnostics: vec![error],
                ..writer::assemble(&self.dialect, &self.items, text, isa, wave, Trust::Words)
            },
        }
    }
}
