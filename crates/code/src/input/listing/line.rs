//! One line of a listing, in each disassembler's form.

use std::ops::Range;

use crate::input::slices::span_in;
use crate::input::statement::{is_name, looks_like_mnemonic};
use crate::syntax::{Cursor, is_name_byte};

pub const ENCODING: &str = "encoding: [";
const SEPARATORS: [char; 3] = [',', ';', '\t'];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Style {
    /// No address and no words.
    Plain,
    Objdump,
    Encoding,
    Debugger,
    Csv,
    Aco,
    Umr,
    Trace,
    Rgp,
}

impl Style {
    pub fn description(self) -> &'static str {
        match self {
            Self::Plain => "assembly",
            Self::Objdump => "llvm-objdump or RGA listing",
            Self::Encoding => "llvm-mc listing",
            Self::Debugger => "listing with addresses",
            Self::Csv => "RGA table",
            Self::Aco => "Mesa listing",
            Self::Umr => "umr listing",
            Self::Trace => "rocprofv3 thread trace",
            Self::Rgp => "RGP table",
        }
    }
}

#[derive(Debug)]
pub struct Code {
    pub style: Style,
    pub address: Option<u64>,
    pub words: Vec<u32>,
    /// In the whole text.
    pub text: Range<usize>,
    /// A table has the operands apart from the mnemonic.
    pub operands: Option<Range<usize>>,
}

impl Code {
    /// Whether these words may be more of the instruction before.
    pub fn follows(&self, before: &Self) -> bool {
        let end = before.address.map(|address| address.wrapping_add(4 * before.words.len() as u64));
        self.address.is_none() || (self.style == Style::Umr && self.address == end)
    }
}

pub enum Line<'a> {
    /// With what follows on the same line, where line breaks were lost.
    Code(Code, &'a str),
    Label(&'a str, bool),
    Zeros,
    Repeat(u64, &'a str),
    Other(&'a str),
}

/// The parts of an instruction's line, as slices of it.
struct Parts<'a> {
    style: Style,
    address: Option<u64>,
    words: Vec<u32>,
    text: &'a str,
    operands: Option<&'a str>,
    rest: &'a str,
}

fn parts(style: Style, address: Option<u64>, words: Vec<u32>, text: &str) -> Parts<'_> {
    Parts { style, address, words, text: text.trim_ascii(), operands: None, rest: "" }
}

/// `line` is a slice of `text`. `None` if it is blank.
pub fn parse<'a>(text: &'a str, line: &'a str) -> Option<Line<'a>> {
    let line = Some(line.trim_ascii()).filter(|line| !line.is_empty())?;
    if let Some(mark) = mark(line) {
        return Some(mark);
    }
    let forms = [umr, csv, trace, rgp, encoding, commented, addressed, plain];
    let Some(Parts { style, address, words, text: own, operands, rest }) = forms.iter().find_map(|form| form(line))
    else {
        return Some(Line::Other(line));
    };
    let operands = operands.map(|operands| span_in(text, operands));
    Some(Line::Code(Code { style, address, words, text: span_in(text, own), operands }, rest))
}

fn hex(word: &str) -> Option<u64> {
    u64::from_str_radix(word.strip_prefix("0x").unwrap_or(word), 16).ok()
}

pub fn is_instruction(text: &str) -> bool {
    let mut cursor = Cursor::new(text);
    let word = cursor.word();
    (looks_like_mnemonic(word) || word == ".long") && !matches!(cursor.peek(), Some(b':' | b'=' | b'('))
}

/// The words at the start of `text`, whether in groups of eight digits or as bytes, and what follows them.
fn leading_words(text: &str) -> (Vec<u32>, &str) {
    let groups = |width: usize| {
        let is_group = move |word: &&str| word.len() == width && word.bytes().all(|byte| byte.is_ascii_hexdigit());
        text.split_ascii_whitespace()
            .map(|word| word.strip_prefix("0x").unwrap_or(word))
            .take_while(is_group)
            .collect::<Vec<_>>()
    };
    let mut found = groups(8);
    let mut words: Vec<_> = found.iter().filter_map(|word| Some(hex(word)? as u32)).collect();
    if found.is_empty() {
        found = groups(2);
        found.truncate(found.len() & !3);
        let word = |bytes: &[&str]| bytes.iter().rev().fold(0, |high, byte| high << 8 | hex(byte).unwrap_or(0) as u32);
        words = found.chunks(4).map(word).collect();
    }
    (words, text[found.last().map_or(0, |last| span_in(text, last).end)..].trim_ascii_start())
}

/// Labels, and the lines that stand for left-out code.
fn mark(line: &str) -> Option<Line<'_>> {
    if line == "..." {
        return Some(Line::Zeros);
    }
    if let Some(count) = line.strip_prefix("(then repeated ") {
        return Some(Line::Repeat(count.split(' ').next()?.parse().ok()?, line));
    }
    if let Some(function) = trace_cells(line).and_then(|(_, text)| text.strip_prefix("; ")) {
        return Some(Line::Label(function, true));
    }
    let name = line.trim_matches([',', ';', '"']).strip_suffix(':')?;
    let titles = ["Dump of assembler code for function ", "Disassembly for function "];
    if let Some(function) = titles.iter().find_map(|title| name.strip_prefix(title)) {
        return Some(Line::Label(function, true));
    }
    if let Some((address, symbol)) = name.strip_suffix('>').and_then(|name| name.split_once('<')) {
        let is_local = [".L", "BB", "label_"].iter().any(|start| symbol.starts_with(start))
            || symbol.strip_prefix('L').is_some_and(|number| number.parse::<u32>().is_ok());
        let is_label = !symbol.is_empty() && (address.is_empty() || hex(address.trim_end()).is_some());
        return is_label.then_some(Line::Label(symbol, !is_local));
    }
    let is_title = name == "PGM_MEM" || name.parse::<crate::isa::Registers>().is_ok();
    (is_name(name) && !is_title).then_some(Line::Label(name, false))
}

/// `pgm[3@0x7f0000001000 + 0x8   ] = 0xbf8cc07f  s_waitcnt lgkmcnt(0)`
fn umr(line: &str) -> Option<Parts<'_>> {
    let (place, after) = line.trim_start_matches(['*', ' ']).strip_prefix("pgm[")?.split_once("] =")?;
    let (base, offset) = place.split_once('@')?.1.split_once('+')?;
    let (words, text) = leading_words(after);
    let address = hex(base.trim())?.wrapping_add(hex(offset.trim())?);
    Some(parts(Style::Umr, Some(address), words, text.split(';').next()?))
}

/// `0x00000C,v_add_u32_e32,"v1, s4, v0",Vector ALU,4,68020004,` with perhaps a line number second. A spreadsheet may
/// have changed the separator and the quotes.
fn csv(line: &str) -> Option<Parts<'_>> {
    let after_prefix = line.trim_start_matches('"').strip_prefix("0x")?;
    let separator = after_prefix.chars().find(|&it| !it.is_ascii_hexdigit() && it != '"');
    let cells = cells(line, separator.filter(|it| SEPARATORS.contains(it))?);
    let is_mnemonic = |cell: &&str| is_instruction(cell) && cell.bytes().all(is_name_byte);
    let column = cells.iter().take(3).position(is_mnemonic)?;
    let [mnemonic, operands, ref others @ ..] = cells[column..] else { return None };
    let (words, _) = leading_words(others.iter().rfind(|cell| !cell.is_empty()).unwrap_or(&""));
    Some(Parts { operands: Some(operands), ..parts(Style::Csv, Some(hex(cells[0])?), words, mnemonic) })
}

/// `3,5632,"v_mov_b32_e32 v1, 3",8,32,0,0,"k.hip:4"`: a code object, an address in decimal, the text, and counts.
fn trace(line: &str) -> Option<Parts<'_>> {
    let (address, text) = trace_cells(line)?;
    is_instruction(text).then(|| parts(Style::Trace, Some(address), Vec::new(), text))
}

fn trace_cells(line: &str) -> Option<(u64, &str)> {
    let after_number = line.trim_start_matches('"').strip_prefix(|it: char| it.is_ascii_digit())?;
    let separator = after_number.chars().find(|&it| !it.is_ascii_digit() && it != '"');
    let [_, address, text, _, ..] = cells(line, separator.filter(|it| SEPARATORS.contains(it))?)[..] else {
        return None;
    };
    Some((address.parse().ok()?, text))
}

/// `v_mov_b32_e32  v1, 3  90  0.10  4 clk` with tabs between the cells, and perhaps a line number first.
fn rgp(line: &str) -> Option<Parts<'_>> {
    line.ends_with(|last: char| last.is_ascii_digit() || matches!(last, 'k' | '%')).then_some(())?;
    let mut cells =
        line.trim_start_matches(|it: char| it.is_ascii_digit()).trim_ascii_start().split('\t').map(str::trim_ascii);
    let mnemonic = cells.next().filter(|it| it.bytes().all(is_name_byte) && is_instruction(it))?;
    let operands = cells.next().filter(|it| without_remark(it) == *it && !it.ends_with(','))?;
    let is_figure =
        |cell: &str| cell.trim_end_matches(['c', 'l', 'k', '%', ' ']).replace(',', "").parse::<f64>().is_ok();
    let figures =
        cells.filter(|cell| !cell.is_empty()).try_fold(0, |count, cell| is_figure(cell).then_some(count + 1))?;
    (figures >= 2).then(|| Parts { operands: Some(operands), ..parts(Style::Rgp, None, Vec::new(), mnemonic) })
}

fn cells(row: &str, separator: char) -> Vec<&str> {
    let mut is_quoted = false;
    let ends_cell = |character| {
        is_quoted ^= character == '"';
        character == separator && !is_quoted
    };
    row.split(ends_cell).map(|cell| cell.trim_ascii().trim_matches('"')).collect()
}

/// `v_add_u32_e32 v1, s4, v0 ; encoding: [0x04,0x00,0x02,0x68]`. Letters stand for bytes that only the text gives.
fn encoding(line: &str) -> Option<Parts<'_>> {
    let (text, after) = line.split_once(ENCODING)?;
    let (list, rest) = after.split_once(']').unwrap_or((after, ""));
    let bytes: Option<Vec<u8>> =
        list.split(',').map(|byte| hex(byte.trim().strip_prefix("0x")?)?.try_into().ok()).collect();
    let bytes = bytes.filter(|bytes| bytes.len() % 4 == 0).unwrap_or_default();
    let words = bytes.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)).collect();
    let text = text.trim_end_matches([' ', '\t', ';', '/', '#']);
    // The encoding may be part of a longer comment.
    (is_instruction(text) && without_remark(text) == text)
        .then(|| Parts { rest, ..parts(Style::Encoding, None, words, text) })
}

/// `v_nop // 000000000004: 7E000000 <k+0xc>` or `v_nop ; 7e000000`, or the end of such a line that mail has wrapped.
fn commented(line: &str) -> Option<Parts<'_>> {
    let is_mark = |&at: &usize| line[at..].starts_with(';') || line[at..].starts_with("//");
    let start = memchr::memchr2_iter(b';', b'/', line.as_bytes()).find(is_mark);
    let (text, comment) =
        start.map_or((&line[..0], line), |at| (&line[..at], line[at..].trim_start_matches([';', '/', ' '])));
    let digits = comment.bytes().take_while(u8::is_ascii_hexdigit).count();
    let addressed = comment[digits..].strip_prefix(':').filter(|_| digits >= 4);
    let (words, rest) = leading_words(addressed.unwrap_or(comment));
    let rest = rest.strip_prefix('<').map_or(rest, |symbol| symbol.split_once("> ").map_or("", |(_, rest)| rest));
    let rest = if rest.starts_with(';') { "" } else { rest };
    // With no address, only bare words that fill the comment are taken for an encoding.
    let is_sure = addressed.is_some()
        || (!comment.starts_with("0x")
            && comment.as_bytes().get(2) != Some(&b' ')
            && (rest.is_empty() || is_instruction(rest)));
    // Where line breaks were lost, the banner and the label run into the first instruction.
    let text = text.rsplit_once(">:").map_or(text, |(_, after)| after).trim_ascii();
    let has_text = is_instruction(text) || (text.is_empty() && (start.is_some() || rest.is_empty()));
    let (style, address) =
        if addressed.is_some() { (Style::Objdump, hex(&comment[..digits])) } else { (Style::Aco, None) };
    (is_sure && has_text && !words.is_empty()).then(|| Parts { rest, ..parts(style, address, words, text) })
}

/// `=> 0x00007f000000100c <+12>: v_nop`, with perhaps the bytes or words before the text.
fn addressed(line: &str) -> Option<Parts<'_>> {
    let line = line.trim_start_matches(['=', '>', '*', ' ', '\t']);
    let first = line.split([' ', '\t', ':']).next().filter(|first| first.len() >= 4)?;
    let after = line[first.len()..].trim_ascii_start();
    let after =
        if after.starts_with('<') { after.split_once(">:")?.1 } else { after.strip_prefix(':').unwrap_or(after) };
    let (words, text) = leading_words(after);
    let text = without_remark(text);
    is_instruction(text).then_some(parts(Style::Debugger, Some(hex(first)?), words, text))
}

fn plain(line: &str) -> Option<Parts<'_>> {
    is_instruction(line).then(|| parts(Style::Plain, None, Vec::new(), without_remark(line)))
}

fn without_remark(text: &str) -> &str {
    let remarks = ["#", ";", "//"].iter().filter_map(|mark| text.split_once(mark));
    let symbol = text.split_once(" <").filter(|_| text.ends_with('>'));
    let end = remarks.chain(symbol).map(|(before, _)| before.len()).min();
    &text[..end.unwrap_or(text.len())]
}
