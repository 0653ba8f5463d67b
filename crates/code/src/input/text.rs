//! The user's text, and a copy without what mail, chat and terminals added. Offsets are the same in both.

use memchr::{memchr, memmem};

use super::numbering::without_line_numbers;
use super::repair;
use super::slices::{count_lines, offset_in, start_of};
use super::types::Problem;
use crate::order::sort_by_number;
use crate::syntax::{Diagnostic, Statements};

#[derive(Debug)]
pub struct Text {
    original: String,
    clean: Option<String>,
    /// Says that it was repaired. `original` is then the repaired text.
    pub note: Option<&'static str>,
    /// Where the repair had to guess.
    pub doubts: Vec<Diagnostic>,
}

impl Text {
    /// `None` if the bytes are not text.
    pub fn decode(bytes: &[u8]) -> Option<Self> {
        let text = Self::unrepaired(bytes)?;
        let Some(repair) = repair::find(text.clean()) else { return Some(text) };
        let (repaired, note, doubts) = repair.apply(&text.original);
        Some(Self { note, doubts, ..Self::new(repaired) })
    }

    /// As it is, but for what editors and mail add.
    pub fn unrepaired(bytes: &[u8]) -> Option<Self> {
        // Text may have a stray zero or two. Binaries have many.
        let start = &bytes[..bytes.len().min(4096)];
        let is_dense = start.iter().filter(|&&byte| byte < b'\t').count() > 1 + start.len() / 100;
        (matches!(bytes, [0xff, 0xfe, ..] | [0xfe, 0xff, ..]) || !is_dense).then(|| Self::new(decode_text(bytes)))
    }

    fn new(original: String) -> Self {
        let mut clean = None;
        for step in [plain_characters, without_colours, without_quoting, inside_fences, without_line_numbers] {
            clean = step(clean.as_deref().unwrap_or(&original)).or(clean);
        }
        Self { original, clean, note: None, doubts: Vec::new() }
    }

    pub fn original(&self) -> &str {
        &self.original
    }

    pub fn clean(&self) -> &str {
        self.clean.as_deref().unwrap_or(&self.original)
    }

    /// Gives each diagnostic its line and column.
    pub fn place(&self, mut diagnostics: Vec<Diagnostic>) -> Vec<Problem> {
        sort_by_number(&mut diagnostics, |problem| problem.span.start as u64);
        let boundary = |at: usize| start_of(&self.original, at).len();
        let (mut at, mut line, mut column) = (0, 1, 1);
        let place = |Diagnostic { severity, span, message, help }| {
            let span = boundary(span.start)..boundary(span.end.max(span.start));
            let passed = &self.clean().as_bytes()[at..span.start];
            if let Some(last) = memchr::memrchr(b'\n', passed) {
                (at, line, column) = (at + last + 1, line + count_lines(passed), 1);
            }
            column += self.original[at..span.start].chars().count() as u32;
            at = span.start;
            Problem { severity, line, column, span, message, help }
        };
        diagnostics.into_iter().map(place).collect()
    }
}

/// UTF-8, or UTF-16 with a byte order mark. A general decoder would add 140 KB of tables to the download.
pub fn decode_text(bytes: &[u8]) -> String {
    let wide = |bytes: &[u8], unit: fn([u8; 2]) -> u16| {
        String::from_utf16_lossy(&bytes.as_chunks().0.iter().map(|&pair| unit(pair)).collect::<Vec<_>>())
    };
    match bytes {
        [0xff, 0xfe, rest @ ..] => wide(rest, u16::from_le_bytes),
        [0xfe, 0xff, rest @ ..] => wide(rest, u16::from_be_bytes),
        // The strict check is several times faster than the lossy one.
        [0xef, 0xbb, 0xbf, rest @ ..] | rest => {
            str::from_utf8(rest).map_or_else(|_| String::from_utf8_lossy(rest).into_owned(), String::from)
        }
    }
}

fn blanks(count: usize) -> impl Iterator<Item = char> {
    std::iter::repeat_n(' ', count)
}

/// This and the other steps return `None` if there is nothing to change.
fn plain_characters(text: &str) -> Option<String> {
    let has_old_line_ends = memchr(b'\n', text.as_bytes()).is_none() && text.contains('\r');
    if text.is_ascii() && !has_old_line_ends && memchr::memchr3(0, 0x1a, 0x0c, text.as_bytes()).is_none() {
        return None;
    }
    let mut out = String::with_capacity(text.len());
    for character in text.chars() {
        let plain = match character {
            '\r' if has_old_line_ends => '\n',
            '\u{2212}' | '\u{2010}'..='\u{2013}' => '-',
            '“' | '”' => '"',
            '‘' | '’' => '\'',
            '\0' | '\x1a' | '\x0c' | '\u{200b}'..='\u{200f}' | '\u{2060}' | '\u{feff}' => ' ',
            _ if character.is_whitespace() && !character.is_ascii() => ' ',
            _ => character,
        };
        // The blanks go outside quotes, and before a sign.
        let padding = blanks(character.len_utf8() - plain.len_utf8());
        if matches!(character, '”' | '’') {
            out.extend([plain].into_iter().chain(padding))
        } else {
            out.extend(padding.chain([plain]))
        }
    }
    Some(out)
}

fn without_colours(text: &str) -> Option<String> {
    memchr(0x1b, text.as_bytes())?;
    let mut pieces = text.split('\x1b');
    let mut out = pieces.next()?.to_owned();
    for piece in pieces {
        let parameters = piece.bytes().take_while(|byte| byte.is_ascii_digit() || b"[;".contains(byte)).count();
        let length = parameters + usize::from(piece[parameters..].starts_with(|it: char| it.is_ascii_alphabetic()));
        out.extend(blanks(1 + length).chain(piece[length..].chars()));
    }
    Some(out)
}

/// Mail's `> `, and the shell command above a tool's output.
fn without_quoting(text: &str) -> Option<String> {
    let has = |start: &str| text.starts_with(&start[1..]) || memmem::find(text.as_bytes(), start.as_bytes()).is_some();
    if !has("\n>") && !text.trim_start().starts_with("$ ") {
        return None;
    }
    let mut out = String::with_capacity(text.len());
    for line in text.split_inclusive('\n') {
        let rest = if line.starts_with('>') { line.trim_start_matches(['>', ' ']) } else { line };
        let rest = if rest.starts_with("$ ") { &rest[rest.trim_end().len()..] } else { rest };
        out.extend(blanks(line.len() - rest.len()).chain(rest.chars()));
    }
    Some(out)
}

/// Of Markdown, only what is between fences counts.
fn inside_fences(text: &str) -> Option<String> {
    memmem::find(text.as_bytes(), b"```")?;
    // A comment may quote Markdown. But if one never ends, its `/*` is more likely a path's, in prose.
    let mut statements = Statements::new(text);
    let uncommented: Vec<_> = statements.by_ref().filter(|it| it.text.contains("```")).map(|it| it.offset).collect();
    let is_fence = |line: &str| {
        line.trim_start().starts_with("```")
            && line.matches("```").count() == 1
            && (statements.open_comment.is_some() || uncommented.binary_search(&offset_in(text, line)).is_ok())
    };
    let fences = text.lines().filter(|line| is_fence(line)).count();
    let mut inside = false;
    let mut out = String::with_capacity(text.len());
    for line in text.split_inclusive('\n') {
        inside ^= is_fence(line);
        // With one fence, it is not known on which side the code is.
        let kept =
            if (inside || fences < 2) && !is_fence(line) { line } else { &line[line.trim_end_matches('\n').len()..] };
        out.extend(blanks(line.len() - kept.len()).chain(kept.chars()));
    }
    Some(out)
}
