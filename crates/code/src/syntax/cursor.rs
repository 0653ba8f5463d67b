//! A position in the text of one statement.

use super::Diagnostic;

/// Walks one statement, whose comments are already gone. It always rests on a token, never on blanks.
#[derive(Clone, Copy, Debug)]
pub struct Cursor<'a> {
    text: &'a str,
    position: usize,
    previous_end: usize,
}

pub fn is_name_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'.' | b'$')
}

impl<'a> Cursor<'a> {
    pub fn new(text: &'a str) -> Self {
        let mut cursor = Self { text, position: 0, previous_end: 0 };
        cursor.advance(0);
        cursor
    }

    pub fn position(&self) -> usize {
        self.position
    }

    pub fn rest(&self) -> &'a str {
        &self.text[self.position..]
    }

    pub fn peek(&self) -> Option<u8> {
        self.text.as_bytes().get(self.position).copied()
    }

    pub fn at_end(&self) -> bool {
        self.position == self.text.len()
    }

    /// Moves over `bytes` bytes and the blanks after them.
    pub fn advance(&mut self, bytes: usize) {
        self.position += bytes;
        self.previous_end = self.position;
        while matches!(self.peek(), Some(b' ' | b'\t' | b'\r')) {
            self.position += 1;
        }
    }

    pub fn skip_rest(&mut self) {
        self.advance(self.rest().len());
    }

    pub fn eat(&mut self, punctuation: u8) -> bool {
        let found = self.peek() == Some(punctuation);
        if found {
            self.advance(1);
        }
        found
    }

    pub fn expect(&mut self, punctuation: u8) -> Result<(), Diagnostic> {
        if self.eat(punctuation) { Ok(()) } else { Err(self.error(format!("expected `{}`", char::from(punctuation)))) }
    }

    /// The run of letters, digits, `_`, `.` and `$` here, which may be empty.
    pub fn peek_word(&self) -> &'a str {
        let rest = self.rest();
        &rest[..rest.bytes().position(|byte| !is_name_byte(byte)).unwrap_or(rest.len())]
    }

    pub fn word(&mut self) -> &'a str {
        let word = self.peek_word();
        self.advance(word.len());
        word
    }

    /// From `start` to the end of the last token read.
    pub fn span_from(&self, start: usize) -> std::ops::Range<usize> {
        start..self.previous_end.max(start)
    }

    /// An error about the token here.
    pub fn error(&self, message: impl Into<String>) -> Diagnostic {
        let length = self.peek_word().len().max(self.rest().chars().next().map_or(0, char::len_utf8));
        Diagnostic::error(self.position..self.position + length, message)
    }
}
