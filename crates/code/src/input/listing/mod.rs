//! A disassembler's output, turned back into a program: by its words where it has them, else by its text.

mod line;

use std::fmt::Write;
use std::ops::Range;

use line::{Code, Line, Style};
use rustc_hash::FxHashSet;

use super::detect::is_assembly;
use super::extract::Extract;
use super::text::{lines, offset_in, span_in, start_of};
use super::{Content, Entry, Found, Reading};
use crate::isa::{Instruction, Isa, Target, WaveSize};
use crate::syntax::instruction::{self, is_mnemonic, parse_plain};
use crate::syntax::{Assembly, Cursor, Diagnostic, named_target, quote};

/// How much of the start of a text decides whether it is a listing.
const OPENING: usize = 64 << 10;
/// The largest gap between two addresses that is filled, and the most for all gaps and repeats.
const MAX_GAP: u64 = 1 << 20;
const MAX_FILL: u64 = 64 << 20;
const MAX_DISAGREEMENTS: usize = 20;
/// How far ahead the next instruction is looked for, where line breaks were lost.
const LONGEST_RUN_ON: usize = 1024;

#[derive(Debug)]
enum Item {
    Code(Code),
    /// A label, and whether it starts a function.
    Label(Range<usize>, bool),
    /// Assembly to be read as it is.
    Verbatim(Range<usize>),
    /// `...`: zeros, up to the next address.
    Zeros,
    /// The instruction before comes this many times more.
    Repeat(u64, Range<usize>),
}

#[derive(Debug)]
pub struct Paste {
    items: Vec<Item>,
    pub target: Option<Target>,
    prefers_text: bool,
}

/// Unless it is forced, only if most of the instructions have an address or words.
pub fn read(text: &str, forced: Option<Reading>) -> Option<Found> {
    let opening = start_of(text, OPENING);
    let sample = lines(if forced.is_some() { text } else { opening }).filter_map(|(_, line)| line::parse(text, line));
    let codes = sample.filter_map(|line| if let Line::Code(code, _) = line { Some(code) } else { None });
    let (listed, plain): (Vec<_>, Vec<_>) =
        codes.filter(|code| !code.text.is_empty()).partition(|code| code.style != Style::Plain);
    let style = listed.first().filter(|_| forced.is_some() || 2 * listed.len() >= plain.len())?.style;
    let mut items = Vec::new();
    for (_, line) in lines(text) {
        // `llvm-mc` prints whole source, in which only the instructions need care.
        if style == Style::Encoding && !line.contains(line::ENCODING) {
            items.push(Item::Verbatim(span_in(text, line)));
            continue;
        }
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
                Line::Other(other) if is_assembly(other) => items.push(Item::Verbatim(span_in(text, other))),
                Line::Other(_) => {}
            }
        }
    }
    let paste = Paste { items, target: named_target(text), prefers_text: forced == Some(Reading::ListingText) };
    let reading = forced.unwrap_or(if paste.has_words() { Reading::Listing } else { Reading::ListingText });
    Some(Found::new(Content::Listing(paste), reading, style.description()))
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
    pub fn has_words(&self) -> bool {
        !self.prefers_text && self.items.iter().any(|item| matches!(item, Item::Code(code) if !code.words.is_empty()))
    }

    pub fn entries(&self, text: &str) -> Vec<Entry> {
        let functions =
            self.items.iter().filter_map(|item| if let Item::Label(name, true) = item { Some(name) } else { None });
        functions.map(|name| Entry { name: label_name(&text[name.clone()]), target: self.target, size: 0 }).collect()
    }

    /// Reads as many items as take about `limit` bytes of code.
    pub fn assemble(&self, text: &str, isa: Isa, wave: Option<WaveSize>, limit: usize) -> Assembly {
        let mut writer = Writer {
            text,
            isa,
            extract: Extract::default(),
            warnings: Vec::new(),
            disagreements: 0,
            next_address: None,
            gap_is_meant: false,
            filled: 0,
            last: String::new(),
        };
        let items = &self.items[..self.items.len().min(limit / 8)];
        let mut labels = FxHashSet::default();
        for (index, item) in items.iter().enumerate() {
            // A gap before a label is filled first.
            let next_address = |from: usize| {
                items
                    .iter()
                    .skip(from)
                    .take(4)
                    .find_map(|it| if let Item::Code(code) = it { Some(code.address) } else { None })?
            };
            match item {
                Item::Code(code) => writer.code(code, next_address(index + 1), self.prefers_text),
                Item::Label(name, _) if !labels.insert(&text[name.clone()]) => {}
                Item::Label(name, is_function) => writer.label(name, *is_function, next_address(index)),
                Item::Verbatim(span) => writer.extract.push_line(&text[span.clone()], span.clone()),
                Item::Zeros => writer.gap_is_meant = true,
                Item::Repeat(count, span) => {
                    writer.extract.push_line(&format!(".rept {count}\n{}\n.endr", writer.last), span.start..span.start)
                }
            }
        }
        let mut assembly = writer.extract.assemble(text, isa.target(), wave);
        assembly.diagnostics.extend(writer.warnings);
        assembly
    }
}

fn label_name(name: &str) -> String {
    name.replace(['"', '\\'], "_")
}

/// Writes the source that a listing stands for.
struct Writer<'a> {
    text: &'a str,
    isa: Isa,
    extract: Extract,
    warnings: Vec<Diagnostic>,
    disagreements: usize,
    next_address: Option<u64>,
    gap_is_meant: bool,
    filled: u64,
    /// The source of the last instruction.
    last: String,
}

impl Writer<'_> {
    fn label(&mut self, span: &Range<usize>, is_function: bool, address: Option<u64>) {
        self.gap_is_meant |= is_function;
        self.move_to(address, span);
        let name = label_name(&self.text[span.clone()]);
        let kind = if is_function { format!(".type \"{name}\",@function\n") } else { String::new() };
        self.extract.push_line(&format!("{kind}\"{name}\":"), span.clone());
    }

    /// Keeps instructions as far apart as their addresses say, since branches count on it.
    fn move_to(&mut self, address: Option<u64>, span: &Range<usize>) {
        let is_meant = std::mem::take(&mut self.gap_is_meant);
        let Some((address, expected)) = address.zip(self.next_address.take()).filter(|(a, b)| a != b) else { return };
        let gap = address.wrapping_sub(expected);
        let fills = gap <= MAX_GAP && gap % 4 == 0 && self.filled + gap <= MAX_FILL;
        if fills {
            self.filled += gap;
            self.extract.push_line(
                &format!(".fill {}, 4, {}", gap / 4, if is_meant { "0" } else { "0xbf800000" }),
                span.start..span.start,
            );
        }
        if !is_meant {
            let outcome =
                if fills { "the gap is filled with `s_nop 0`" } else { "branches across this place go astray" };
            self.warnings.push(Diagnostic::warning(
                span.clone(),
                format!("the instruction before ends at {expected:#x}, not at {address:#x}: {outcome}"),
            ));
        }
    }

    fn code(&mut self, code: &Code, next_address: Option<u64>, prefers_text: bool) {
        self.move_to(code.address, &code.text);
        let joined = code.operands.clone().map(|it| format!("{} {}", &self.text[code.text.clone()], &self.text[it]));
        let text = joined.as_deref().unwrap_or(&self.text[code.text.clone()]);
        self.last.clear();
        let size = if code.words.is_empty() || (prefers_text && !text.is_empty()) {
            self.choose_text(text, next_address.zip(code.address).map(|(next, own)| next.wrapping_sub(own)))
        } else {
            for (index, word) in code.words.iter().enumerate() {
                let _ = write!(self.last, "{}{word:#x}", if index == 0 { ".long " } else { "," });
            }
            self.compare(text, code);
            Some(4 * code.words.len() as u64)
        };
        self.extract.push_line(&self.last, code.text.clone());
        self.next_address = code.address.zip(size).map(|(address, size)| address.wrapping_add(size));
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

    /// Warns if the text says something else than the words: the user may have edited it, or chosen the wrong target.
    fn compare(&mut self, text: &str, code: &Code) {
        let bytes: Vec<u8> = code.words.iter().flat_map(|word| word.to_le_bytes()).collect();
        let decoded = self.isa.decode(&bytes).ok();
        let mnemonic = Cursor::new(text).peek_word();
        if self.disagreements > MAX_DISAGREEMENTS
            || !is_mnemonic(mnemonic)
            || decoded.is_some_and(|it| self.agrees(text, &it))
        {
            return;
        }
        self.disagreements += 1;
        let reading = decoded.map_or("no instruction".into(), |decoded| quote(&instruction::text(&decoded)));
        let more = if self.disagreements > MAX_DISAGREEMENTS { "; further such lines are not reported" } else { "" };
        let message = format!("the words, which are used, are {reading} on {}{more}", self.isa.target().name());
        self.warnings.push(
            Diagnostic::warning(code.text.clone(), message)
                .with_help("check the target, or read the listing by its text"),
        );
    }

    fn agrees(&self, text: &str, decoded: &Instruction) -> bool {
        // Other dialects leave out the encoding's suffix, and do not mark literals or halves.
        let plain = |instruction: &Instruction| {
            ["_e32", "_e64", "lit(", "lit64(", ")", ".l"]
                .iter()
                .fold(instruction::text(instruction), |text, mark| text.replace(mark, ""))
        };
        match parse_plain(self.isa, text) {
            Ok(parsed) => {
                parsed.words() == decoded.words() || plain(&parsed) == plain(decoded) || plain(decoded) == text
            }
            Err(_) => text.starts_with(decoded.name()),
        }
    }
}
