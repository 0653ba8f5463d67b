//! Cuts text into statements and drops the comments.

use std::borrow::Cow;

use memchr::{memchr, memchr_iter, memchr2, memchr3, memmem};

pub struct Statement<'a> {
    /// Block comments are blanked out, so that offsets still hold.
    pub text: Cow<'a, str>,
    pub offset: usize,
    /// How many line breaks come before it.
    pub line: u32,
}

#[derive(Clone)]
pub struct Statements<'a> {
    pub text: &'a str,
    /// Where the next statement starts.
    pub position: usize,
    pub line: u32,
    /// Where a block comment starts that never ends.
    pub open_comment: Option<usize>,
}

impl<'a> Statements<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { text, position: 0, line: 0, open_comment: None }
    }

    /// Reads a statement in which quotes or block comments may hide where it ends.
    #[cold]
    fn read_with_care(&mut self, rest: &'a str) -> (Cow<'a, str>, usize) {
        let bytes = rest.as_bytes();
        let mut blanked = String::new();
        let mut at = 0;
        loop {
            match &bytes[at..] {
                [] | [b'\n' | b';', ..] | [b'/', b'/', ..] => break,
                [b'/', b'*', after @ ..] => {
                    let close = memmem::find(after, b"*/");
                    self.open_comment = self.open_comment.or(close.is_none().then_some(self.position + at));
                    let end = close.map_or(bytes.len(), |close| at + close + 4);
                    self.line += memchr_iter(b'\n', &bytes[at..end]).count() as u32;
                    blanked.push_str(&rest[blanked.len()..at]);
                    blanked.extend(std::iter::repeat_n(' ', end - at));
                    at = end;
                }
                [b'"' | b'\'', ..] => match quoted_length(&bytes[at..]) {
                    Some(length) => at += length,
                    None => at += memchr2(b'\n', b';', &bytes[at..]).unwrap_or(bytes.len() - at),
                },
                _ => at += 1,
            }
        }
        if blanked.is_empty() {
            return (rest[..at].into(), at);
        }
        blanked.push_str(&rest[blanked.len()..at]);
        (blanked.into(), at)
    }
}

/// The length, with both quotes, of the quoted text at the start of `bytes`, if it ends on this line.
pub fn quoted_length(bytes: &[u8]) -> Option<usize> {
    let mut at = 1;
    loop {
        match *bytes.get(at)? {
            b'\n' => return None,
            b'\\' if bytes.get(at + 1) != Some(&b'\n') => at += 2,
            byte if byte == bytes[0] => return Some(at + 1),
            _ => at += 1,
        }
    }
}

impl<'a> Iterator for Statements<'a> {
    type Item = Statement<'a>;

    #[inline]
    fn next(&mut self) -> Option<Statement<'a>> {
        let rest = self.text.get(self.position..).filter(|rest| !rest.is_empty())?;
        let (bytes, offset, line) = (rest.as_bytes(), self.position, self.line);
        let stop = memchr3(b'\n', b';', b'/', bytes).unwrap_or(bytes.len());
        let (text, end) = match &bytes[stop..] {
            [] | [b'\n', ..] => (rest[..stop].into(), stop),
            _ if bytes.trim_ascii_start().starts_with(b"#") => (rest[..stop].into(), stop),
            [b';', ..] | [b'/', b'/', ..] if memchr2(b'"', b'\'', &bytes[..stop]).is_none() => {
                (rest[..stop].into(), stop)
            }
            _ => self.read_with_care(rest),
        };
        let comment = match bytes.get(end) {
            Some(b'\n') => 0,
            _ => memchr(b'\n', &bytes[end..]).unwrap_or(bytes.len() - end),
        };
        self.position = (offset + end + comment + 1).min(self.text.len());
        self.line += 1;
        Some(Statement { text, offset, line })
    }
}
