//! Hex, bare or as `xxd`, `hexdump`, `od`, `objdump -s`, `readelf -x` and GDB's `x` print it.

use super::blob::{Blob, BlobBuilder};
use super::found::Found;
use super::slices::{lines, offset_in, span_in, start_of};
use super::types::Reading;
use crate::syntax::{Diagnostic, Statements, quote};

/// The most that a `*` may stand for, in all.
const MAX_REPEATED: u64 = 64 << 20;
/// How many rows decide the format of all.
const OPENING_ROWS: usize = 64;
const OPENING_BYTES: usize = 16 << 10;
/// Longer rows are not searched for a column of text, which would take quadratic time.
const MAX_GROUPS_BEFORE_GUTTER: usize = 64;

/// A run of hex digits.
#[derive(Clone, Copy)]
struct Group<'a> {
    /// With its `0x` and suffix.
    text: &'a str,
    digits: &'a str,
}

impl<'a> Group<'a> {
    fn parse(text: &'a str) -> Option<Self> {
        let digits = text.strip_prefix("0x").or_else(|| text.strip_prefix("0X"));
        let digits = digits
            .map_or(text.strip_suffix(['h', 'H']).unwrap_or(text), |it| it.trim_end_matches(['u', 'U', 'l', 'L']));
        let digits = digits.strip_prefix('x').unwrap_or(digits);
        let is_hex = digits.bytes().all(|byte| byte.is_ascii_hexdigit() || byte == b'_');
        (is_hex && digits.starts_with(|first| first != '_')).then_some(Self { text, digits })
    }

    fn width(&self) -> usize {
        self.digits.bytes().filter(|&byte| byte != b'_').count()
    }

    fn has_prefix(&self) -> bool {
        self.text.len() > self.digits.len() + 1
    }

    fn value(&self, radix: u32) -> Option<u64> {
        let mut digits = self.digits.chars().filter(|&it| it != '_');
        digits
            .try_fold(0u64, |value, digit| value.checked_mul(radix.into())?.checked_add(digit.to_digit(radix)?.into()))
    }
}

/// The bytes of hex digits in pairs, whatever is between them.
pub fn pairs(text: &[u8]) -> Vec<u8> {
    let digits: Vec<_> = text.iter().filter_map(|&digit| char::from(digit).to_digit(16)).collect();
    digits.as_chunks().0.iter().map(|[high, low]| (high << 4 | low) as u8).collect()
}

fn words(line: &str) -> impl Iterator<Item = &str> {
    line.split([' ', '\t', '\r', ',', ';', '[', ']', '{', '}', '(', ')', '"', '\'', '\\', '`'])
        .filter(|word| !word.is_empty())
}

/// How a row of a dump shows its bytes as text.
fn is_gutter(rest: &str, bytes: &[u8]) -> bool {
    let shown = |&byte: &u8| if byte.is_ascii_graphic() || byte == b' ' { byte } else { b'.' };
    rest.len() <= bytes.len() && bytes.iter().map(shown).collect::<Vec<_>>().trim_ascii() == rest.as_bytes()
}

struct DumpRow<'a> {
    address: Option<Group<'a>>,
    groups: Vec<Group<'a>>,
    /// What follows the groups.
    rest: &'a str,
}

impl<'a> DumpRow<'a> {
    fn parse(line: &'a str, has_addresses: bool) -> Self {
        let mut line = line.trim_ascii();
        let mut address = None;
        if let Some(first) = line.split([' ', '\t', ':']).next().and_then(Group::parse).filter(|_| has_addresses) {
            address = Some(first);
            line = line[first.text.len()..].trim_ascii_start();
            line = line.strip_prefix('<').and_then(|symbol| Some(symbol.rsplit_once(">:")?.1)).unwrap_or(line);
            line = line.strip_prefix(':').unwrap_or(line);
        } else if let Some((_, after)) = line
            .split_once([':', '='])
            .filter(|(name, _)| words(name).all(|it| Group::parse(it).is_none_or(|it| it.width() == 1)))
        {
            line = after;
        }
        let mut row = Self { address, groups: Vec::new(), rest: "" };
        for word in words(line) {
            let rest = line[row.groups.last().map_or(0, |last| span_in(line, last.text).end)..].trim_ascii();
            let may_end = has_addresses && row.groups.len() <= MAX_GROUPS_BEFORE_GUTTER;
            let ends = may_end && (row.shows(rest, false) || row.shows(rest, true));
            match Group::parse(word).filter(|_| !ends) {
                Some(group) => row.groups.push(group),
                None => return Self { rest, ..row },
            }
        }
        row
    }

    /// Whether `text` is the row's gutter, taking each group as a number or as bytes in order.
    fn shows(&self, text: &str, as_numbers: bool) -> bool {
        let bytes = |group: &Group<'_>| {
            let mut bytes = pairs(group.digits.as_bytes());
            if as_numbers {
                bytes.reverse();
            }
            bytes
        };
        !text.is_empty()
            && text.len() <= self.size()
            && is_gutter(text, &self.groups.iter().flat_map(bytes).collect::<Vec<_>>())
    }

    fn size(&self) -> usize {
        self.groups.iter().map(|group| group.width() / 2).sum()
    }
}

/// What the first rows say about all of them.
struct DumpFormat {
    has_addresses: bool,
    /// Of the addresses. With 8, the data is octal too if its groups are.
    radix: u32,
    is_octal: bool,
    /// The digits in a group.
    width: usize,
    as_numbers: bool,
    description: &'static str,
}

/// Whether a line starts as data does, rather than as a title or prose.
fn is_data(line: &str) -> bool {
    let first_word = line.split([' ', '\t']).find(|word| !word.is_empty()).unwrap_or_default();
    let row = DumpRow::parse(line, first_word.ends_with(':') || line.contains(">:"));
    let is_sure = |group: &Group<'_>| group.has_prefix() || group.width() >= 6;
    !row.groups.is_empty()
        && (row.rest.is_empty() || row.groups.len() > 2 || row.groups.iter().chain(&row.address).any(is_sure))
}

/// Whether all that looks like hex is a small number that is assigned, as in `count = 0;`.
pub fn is_only_assignments(text: &str) -> bool {
    lines(text).map(|(_, line)| line).filter(|line| is_data(line)).all(|line| {
        line.contains('=') && matches!(DumpRow::parse(line, false).groups[..], [group] if group.width() < 8)
    })
}

impl DumpFormat {
    fn of(text: &str, forced: Option<Reading>) -> Option<Self> {
        let data: Vec<_> = lines(text).map(|(_, line)| line).filter(|line| is_data(line)).take(OPENING_ROWS).collect();
        let (first, second) = (DumpRow::parse(data.first()?, true), data.get(1).map(|line| DumpRow::parse(line, true)));
        let start = &text[..offset_in(text, data[0])];
        let is_section = start.contains("Contents of section") || start.contains("Hex dump of section");
        let group_width = first.groups.first().map_or(0, Group::width);
        let is_octal = matches!(group_width, 3 | 6) && first.address.is_some_and(|it| it.width() == 7);
        let size = if is_octal { first.groups.len() * group_width / 3 } else { first.size() };
        let steps = |radix| {
            let (from, to) = (first.address?.value(radix)?, second.as_ref()?.address?.value(radix)?);
            (size >= 4 && to.checked_sub(from)? == size as u64).then_some(radix)
        };
        let after_address =
            first.address.map_or("", |address| data[0][span_in(data[0], address.text).end..].trim_ascii_start());
        let has_colon = after_address.starts_with([':', '<']);
        let stands_out =
            first.address.is_some_and(|it| it.width() >= 6 && it.width() != group_width && !it.has_prefix());
        let radix = steps(16).or_else(|| steps(8));
        let has_gutter = first.shows(first.rest, false) || first.shows(first.rest, true) || first.rest.starts_with('|');
        let has_addresses = group_width > 0
            && (has_colon
                || is_section
                || radix.is_some()
                || has_gutter
                || (stands_out && first.groups.iter().all(|it| it.width() == group_width) && first.groups.len() > 1));
        let row = if has_addresses { first } else { DumpRow::parse(data[0], false) };
        let has_prefix = row.groups.first()?.has_prefix();
        let widest =
            || data.iter().flat_map(|line| DumpRow::parse(line, has_addresses).groups).map(|it| it.width()).max();
        let width = if has_prefix { widest()?.next_power_of_two().max(2) } else { row.groups[0].width() };
        let as_numbers = match forced {
            Some(reading) => reading == Reading::HexWords,
            None if row.shows(row.rest, false) != row.shows(row.rest, true) => row.shows(row.rest, true),
            None => has_prefix || (!is_section && (width == 8 || (has_addresses && !has_colon))),
        };
        let description = match (has_addresses, as_numbers && width > 2) {
            (true, true) => "dump of little-endian words",
            (true, false) => "dump of bytes",
            (false, true) => "hex words",
            (false, false) => "hex bytes",
        };
        let is_od = row.address.is_some_and(|address| address.width() == 7);
        let radix = radix.unwrap_or(if is_od { 8 } else { 16 });
        Some(Self { has_addresses, radix, is_octal: is_octal && has_addresses, width, as_numbers, description })
    }

    fn bytes(&self, group: Group<'_>) -> Option<Vec<u8>> {
        let width = group.width();
        let number = |radix, size: usize| Some(group.value(radix)?.to_le_bytes().get(..size)?.to_vec());
        match self.as_numbers {
            _ if self.is_octal => number(8, width / 3),
            // Small numbers lose their leading zeros, and 64-bit literals stand among words.
            true if group.has_prefix() && width <= self.width => {
                number(16, if self.width == 16 && width <= 8 { 4 } else { self.width / 2 })
            }
            true if width == self.width && width <= 16 && width.is_multiple_of(2) => number(16, width / 2),
            true if width.is_multiple_of(8) => {
                Some(pairs(group.digits.as_bytes()).chunks(4).flat_map(|word| word.iter().rev().copied()).collect())
            }
            false if width == 1 && self.width <= 2 => number(16, 1),
            false if width.is_multiple_of(2) && (width <= self.width || self.width > 16) => {
                Some(pairs(group.digits.as_bytes()))
            }
            _ => None,
        }
    }
}

/// Turns rows into bytes, and checks them against the addresses.
struct Reader<'a> {
    text: &'a str,
    format: DumpFormat,
    builder: BlobBuilder,
    diagnostics: Vec<Diagnostic>,
    /// The address that the next row should have.
    next_address: Option<u64>,
    last_row: usize,
    repeats: bool,
}

impl Reader<'_> {
    fn row(&mut self, line: &str, number: u32) {
        let row = DumpRow::parse(line, self.format.has_addresses);
        if let Some(address) = row.address {
            self.move_to(address, row.groups.is_empty(), number);
        }
        let start = self.builder.bytes.len();
        for group in row.groups {
            let span = span_in(self.text, group.text);
            match self.format.bytes(group) {
                Some(bytes) => self.builder.push(&bytes, number, span),
                None => {
                    let (width, expected) = (group.width(), self.format.width.next_multiple_of(2));
                    let message = format!("{} has {width} digits, where {expected} are expected", quote(group.text));
                    let help = "was it cut off, or broken across lines?";
                    self.diagnostics.push(Diagnostic::error(span, message).with_help(help));
                }
            }
        }
        self.last_row = self.builder.bytes.len() - start;
        self.next_address = self.next_address.map(|address| address.wrapping_add(self.last_row as u64));
        if let Some(word) =
            words(row.rest).next().filter(|_| !self.format.has_addresses && !row.rest.starts_with(['#', ';', '.']))
        {
            self.diagnostics.push(Diagnostic::error(span_in(self.text, word), format!("{} is not hex", quote(word))));
        }
    }

    fn move_to(&mut self, address: Group<'_>, is_length: bool, number: u32) {
        let (span, value) = (span_in(self.text, address.text), address.value(self.format.radix));
        let gap = value.zip(self.next_address).map_or(0, |(value, next)| value.wrapping_sub(next) as i64);
        let length = self.builder.bytes.len();
        if std::mem::take(&mut self.repeats)
            && self.last_row > 0
            && gap > 0
            && gap as u64 + length as u64 <= MAX_REPEATED
        {
            let repeated: Vec<_> =
                self.builder.bytes[length - self.last_row..].iter().copied().cycle().take(gap as usize).collect();
            self.builder.push(&repeated, number - 1, span);
        } else if is_length && gap < 0 && gap.unsigned_abs() < self.last_row as u64 {
            // The last group was padded.
            self.builder.bytes.truncate(length - gap.unsigned_abs() as usize);
        } else if gap != 0 {
            let message =
                format!("the address is {gap} bytes off the end of the row before: rows are missing or damaged");
            self.diagnostics.push(Diagnostic::error(span, message));
        }
        self.next_address = value;
    }
}

/// Whether the text is mostly rows with addresses. Their column of text can look like source of any kind.
pub fn is_dump(text: &str) -> bool {
    let opening = start_of(text, OPENING_BYTES);
    let filled: Vec<_> = lines(opening).filter(|(_, line)| !line.is_empty()).take(OPENING_ROWS).collect();
    let is_row = |line: &str| is_data(line) && DumpRow::parse(line, true).address.is_some();
    2 * filled.iter().filter(|(_, line)| is_row(line)).count() >= filled.len()
        && DumpFormat::of(opening, None).is_some_and(|format| format.has_addresses)
}

pub fn read(text: &str, forced: Option<Reading>) -> Option<Found<Vec<Blob>>> {
    let has_comments = text.contains("/*") || text.contains("//");
    let format = DumpFormat::of(text, forced)?;
    let comments = if has_comments && !format.has_addresses { comment_free(text) } else { None };
    let (text, format) = match &comments {
        Some(stripped) => (stripped.as_str(), DumpFormat::of(stripped, forced)?),
        None => (text, format),
    };
    let builder = BlobBuilder::default();
    let mut reader =
        Reader { text, format, builder, diagnostics: Vec::new(), next_address: None, last_row: 0, repeats: false };
    let mut stray = None;
    for (number, (_, line)) in (1..).zip(lines(text)) {
        if line.trim_ascii() == "*" {
            reader.repeats = true;
        } else if is_data(line) {
            let error =
                |line: &str| Diagnostic::error(span_in(text, line), "this line, between lines of hex, is not hex");
            reader.diagnostics.extend(stray.take().map(error));
            reader.row(line, number);
        } else if words(line).next().is_some() && !line.trim_ascii_start().starts_with(['#', ';']) {
            // A title or a signature is harmless, unless it may hold code.
            let has_word = words(line).filter_map(Group::parse).any(|group| group.width() == 8);
            reader
                .diagnostics
                .extend(has_word.then(|| Diagnostic::warning(span_in(text, line), "this line was left out")));
            stray = stray.or((!reader.builder.bytes.is_empty() && !reader.format.has_addresses).then_some(line));
        }
    }
    let Reader { format, builder, diagnostics, .. } = reader;
    let reading = forced.unwrap_or(if format.as_numbers { Reading::HexWords } else { Reading::HexBytes });
    Some(Found { diagnostics, ..Found::new(vec![builder.finish()], reading, format.description) })
}

/// The text with blanks for its `//` and `/* */` comments.
fn comment_free(text: &str) -> Option<String> {
    let mut out: Vec<u8> = text.bytes().map(|byte| if byte == b'\n' { byte } else { b' ' }).collect();
    for statement in Statements::new(&text.replace(';', ",")) {
        let kept = statement.text.bytes().enumerate().filter(|&(_, byte)| byte != b' ');
        kept.for_each(|(at, _)| out[statement.offset + at] = text.as_bytes()[statement.offset + at]);
    }
    String::from_utf8(out).ok()
}
