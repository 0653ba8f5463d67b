//! Just enough of C, C++, Python and Rust to find arrays and `asm` statements.

use super::slices::count_lines;
use crate::syntax::quoted_length;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TokenKind {
    /// A name or a number.
    Word,
    Text,
    /// C++'s `R"(...)"`, which has no escapes.
    RawText,
    /// `b"..."`.
    Bytes,
    Mark,
}

#[derive(Clone, Copy, Debug)]
pub struct Token<'a> {
    pub kind: TokenKind,
    /// Without any quotes.
    pub text: &'a str,
    pub line: u32,
}

impl Token<'_> {
    pub fn is(&self, text: &str) -> bool {
        matches!(self.kind, TokenKind::Word | TokenKind::Mark) && self.text == text
    }

    pub fn is_text(&self) -> bool {
        matches!(self.kind, TokenKind::Text | TokenKind::RawText)
    }
}

#[derive(Clone)]
pub struct Tokens<'a> {
    rest: &'a str,
    line: u32,
    /// The last line that was passed over as a preprocessor's `#if` or `#else`.
    pub conditional: Option<&'a str>,
}

impl<'a> Tokens<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { rest: text, line: 1, conditional: None }
    }

    pub fn peek(&self) -> Option<Token<'a>> {
        self.clone().next()
    }

    pub fn next_if(&mut self, wanted: impl Fn(&Token<'a>) -> bool) -> Option<Token<'a>> {
        let mut ahead = self.clone();
        ahead.next().filter(wanted).inspect(|_| *self = ahead)
    }

    fn take(&mut self, length: usize) -> &'a str {
        let taken;
        (taken, self.rest) = self.rest.split_at(length);
        self.line += count_lines(taken.as_bytes());
        taken
    }

    fn skip_comments(&mut self) {
        loop {
            self.take(self.rest.len() - self.rest.trim_ascii_start().len());
            let through = |from: usize, end: &str| {
                self.rest[from..].find(end).map_or(self.rest.len(), |at| from + at + end.len())
            };
            match self.rest.as_bytes() {
                [b'/', b'*', ..] => drop(self.take(through(2, "*/"))),
                // A macro's definition may hold what is looked for.
                [b'#', ..] if self.rest.starts_with("#define") => drop(self.take("#define".len())),
                [b'\\', b'\r' | b'\n', ..] => drop(self.take(1)),
                // It opens no text, and looking for the end of one each time would take quadratic time.
                [b'\\', b'\'', ..] => drop(self.take(2)),
                [b'/', b'/', ..] | [b'#', ..] => {
                    let line = self.take(through(1, "\n"));
                    self.conditional =
                        Some(line).filter(|it| it.starts_with("#if") || it.starts_with("#el")).or(self.conditional);
                }
                _ => return,
            }
        }
    }

    /// The lengths of the opening, the inside and the closing of the text that starts here.
    fn text(&self) -> Option<(TokenKind, [usize; 3])> {
        let rest = self.rest;
        match rest.as_bytes() {
            [b'R', b'"', ..] => {
                let open = rest.bytes().take(20).position(|byte| byte == b'(')? + 1;
                let close = format!("){}\"", &rest[2..open - 1]);
                let inside = rest[open..].find(&close);
                Some((
                    TokenKind::RawText,
                    inside.map_or([open, rest.len() - open, 0], |inside| [open, inside, close.len()]),
                ))
            }
            [b'"', ..] => Some((TokenKind::Text, string_lengths(rest, 1))),
            [b'b', b'"' | b'\'', ..] => Some((TokenKind::Bytes, string_lengths(rest, 2))),
            // An apostrophe need not be a quote.
            [b'\'', ..] => Some((TokenKind::Text, [1, quoted_length(rest.as_bytes())? - 2, 1])),
            _ => None,
        }
    }
}

/// A string ends at its quote, or with its line unless a backslash continues it.
fn string_lengths(text: &str, opening: usize) -> [usize; 3] {
    let (bytes, mut at) = (text.as_bytes(), opening);
    loop {
        match &bytes[at..] {
            [] | [b'\n', ..] => return [opening, at - opening, 0],
            [b'\\', b'\r', b'\n', ..] => at += 3,
            [b'\\', _, ..] => at += 2,
            [byte, ..] if *byte == bytes[opening - 1] => return [opening, at - opening, 1],
            _ => at += 1,
        }
    }
}

impl<'a> Iterator for Tokens<'a> {
    type Item = Token<'a>;

    fn next(&mut self) -> Option<Token<'a>> {
        self.skip_comments();
        let (line, first) = (self.line, self.rest.chars().next()?);
        let word = self.rest.bytes().take_while(|byte| byte.is_ascii_alphanumeric() || *byte == b'_').count();
        let plain =
            if word > 0 { (TokenKind::Word, [0, word, 0]) } else { (TokenKind::Mark, [0, first.len_utf8(), 0]) };
        let (kind, lengths) = self.text().unwrap_or(plain);
        let [_, text, _] = lengths.map(|length| self.take(length));
        Some(Token { kind, text, line })
    }
}
