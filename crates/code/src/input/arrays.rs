//! Machine code in the arrays and byte strings of C, Python and Rust.

use rustc_hash::FxHashSet;

use super::blob::{Blob, BlobBuilder};
use super::found::Found;
use super::hex;
use super::slices::span_in;
use super::tokens::{Token, TokenKind, Tokens};
use super::types::Reading;
use crate::syntax::escapes::unescape;
use crate::syntax::{Diagnostic, quote};

/// Words of a type, and the size that they give to an element. The first that is there decides.
const SIZES: [(&str, usize); 4] = [
    ("char u8 i8 uint8_t int8_t uint8 byte BYTE bytes bytearray", 1),
    ("short u16 i16 uint16_t int16_t uint16", 2),
    ("u64 i64 uint64_t int64_t uint64 ulong", 8),
    ("u32 i32 uint32_t int32_t uint32 int uint unsigned DWORD UINT", 4),
];

fn size_of_type(word: &str) -> Option<usize> {
    SIZES.iter().find(|(words, _)| words.split(' ').any(|known| known == word)).map(|it| it.1)
}

/// What has been seen of the statement that an array is in.
#[derive(Default)]
struct Declaration<'a> {
    name: Option<&'a str>,
    size: Option<usize>,
    /// The name is known: an `=` or a type's `:` has come.
    is_named: bool,
    is_assigned: bool,
    in_brackets: bool,
    /// One `long` has 4 bytes on Windows and 8 elsewhere, so its values decide. `long long` always has 8.
    has_long: bool,
}

impl<'a> Declaration<'a> {
    fn size_for(&self, largest: u64) -> Option<usize> {
        if self.has_long && largest > u32::MAX.into() { Some(8) } else { self.size }
    }

    fn note(&mut self, token: Token<'a>) {
        match token.text {
            "[" | "]" if token.kind == TokenKind::Mark => self.in_brackets = token.text == "[",
            ";" | "{" | "}" if token.kind == TokenKind::Mark && !self.in_brackets => *self = Self::default(),
            "=" if token.kind == TokenKind::Mark => (self.is_named, self.is_assigned) = (true, true),
            ":" if token.kind == TokenKind::Mark => self.is_named = self.name.is_some() && !self.is_named,
            word if token.kind == TokenKind::Word => {
                let size = if word == "long" && self.has_long { Some(8) } else { size_of_type(word) };
                self.has_long |= word == "long";
                self.size = size.filter(|&size| size != 4 || self.size.is_none()).or(self.size);
                if !self.is_named && !self.in_brackets && !word.starts_with(|first: char| first.is_ascii_digit()) {
                    self.name = Some(word);
                }
            }
            _ => {}
        }
    }
}

pub fn read(text: &str) -> Option<Found<Vec<Blob>>> {
    let (mut tokens, mut declaration) = (Tokens::new(text), Declaration::default());
    let (mut blobs, mut previous) = (Vec::new(), None::<Token<'_>>);
    while let Some(token) = tokens.next() {
        // Python has no semicolons: a name and `=` at the start of a line begin a statement.
        let starts_line = previous.is_some_and(|previous| previous.line < token.line);
        if starts_line
            && token.kind == TokenKind::Word
            && tokens.peek().is_some_and(|next| next.is("=") || next.is(":"))
        {
            declaration = Declaration::default();
        }
        let follows_name = previous.is_some_and(|it| it.kind == TokenKind::Word && !it.is("return"));
        let may_open = match token.text {
            "{" => true,
            "[" => (declaration.is_assigned && !follows_name) || previous.is_none(),
            "(" => previous.is_some_and(|previous| previous.is("=")),
            _ => false,
        };
        let blob = match token.kind {
            TokenKind::Mark if may_open => list(text, &mut tokens, &declaration),
            TokenKind::Bytes => Some(string(text, token, &mut tokens, unescape)),
            TokenKind::Text if token.text.starts_with("\\x") => Some(string(text, token, &mut tokens, unescape)),
            TokenKind::Word if token.text == "fromhex" && tokens.next_if(|it| it.is("(")).is_some() => {
                tokens.next_if(Token::is_text).map(|first| string(text, first, &mut tokens, hex::pairs))
            }
            _ => None,
        };
        previous = Some(token);
        let Some(blob) = blob else {
            declaration.note(token);
            continue;
        };
        let name = std::mem::take(&mut declaration).name.unwrap_or("code");
        blobs.push(Blob { name: Some(name.into()), ..blob });
    }
    number_namesakes(&mut blobs);
    let description = if blobs.len() == 1 { "array" } else { "arrays" };
    (!blobs.is_empty()).then(|| Found::new(blobs, Reading::Arrays, description))
}

/// Adds its place to the name of an array that an earlier one has too, until no other array has that name.
fn number_namesakes(blobs: &mut [Blob]) {
    let declared: FxHashSet<_> = blobs.iter().filter_map(|blob| blob.name.clone()).collect();
    let mut given = FxHashSet::default();
    for (index, name) in blobs.iter_mut().filter_map(|blob| blob.name.as_mut()).enumerate() {
        if !given.insert(name.clone()) {
            while declared.contains(name) {
                *name = format!("{name}_{}", index + 1);
            }
        }
    }
}

/// For the source of a kernel, whose arrays are mostly tables of its own.
pub fn read_if_hex(text: &str) -> Option<Found<Vec<Blob>>> {
    let ends_in_hex = |blob: &Blob| ["0x", "\\x"].iter().any(|mark| text[blob.end.clone()].contains(mark));
    read(text).filter(|found| found.content.iter().any(ends_in_hex))
}

/// A string and those that follow it.
fn string<'a>(text: &'a str, first: Token<'a>, tokens: &mut Tokens<'a>, decode: fn(&[u8]) -> Vec<u8>) -> Blob {
    let mut builder = BlobBuilder::default();
    for token in std::iter::successors(Some(first), |_| tokens.next_if(|next| next.kind == first.kind)) {
        builder.push(&decode(token.text.as_bytes()), token.line, span_in(text, token.text));
    }
    builder.finish()
}

fn integer(word: &str) -> Option<u64> {
    let word = word.to_ascii_lowercase().replace('_', "");
    let word = &word[..word.find(['u', 'l', 'i']).unwrap_or(word.len())];
    let (digits, radix) = match word.as_bytes() {
        [b'0', b'x', ..] => (&word[2..], 16),
        [b'0', b'b', ..] => (&word[2..], 2),
        [b'0', b'o', ..] => (&word[2..], 8),
        [b'0', _, ..] => (word, 8),
        _ => (word, 10),
    };
    u64::from_str_radix(digits, radix).ok()
}

fn element<'a>(tokens: &mut Tokens<'a>) -> Option<(i64, Token<'a>)> {
    let is_negative = tokens.next_if(|token| token.is("-")).is_some();
    let token = tokens.next_if(|token| token.kind == TokenKind::Word && integer(token.text).is_some())?;
    integer(token.text).map(|value| (if is_negative { value.wrapping_neg() } else { value } as i64, token))
}

/// For numpy's `array([...], dtype=np.uint16)`, from its closing bracket on.
fn size_of_dtype(tokens: &Tokens<'_>) -> Option<usize> {
    let after: Vec<_> = tokens.clone().skip(1).take(6).take_while(|token| !token.is(")")).collect();
    let is_argument = after.first()?.is(",") && after.get(1).is_some_and(|it| it.is("dtype") || it.is("np"));
    after.iter().filter(|_| is_argument).find_map(|token| size_of_type(token.text))
}

/// The numbers after an opening bracket, if it starts with one.
fn list<'a>(text: &'a str, tokens: &mut Tokens<'a>, declaration: &Declaration<'_>) -> Option<Blob> {
    tokens.conditional = None;
    let mut elements = vec![element(tokens)?];
    let is_close = |token: &Token<'_>| token.is("}") || token.is("]") || token.is(")");
    if tokens.peek().is_some_and(|next| !next.is(",") && !is_close(&next)) {
        return None;
    }
    while tokens.next_if(|token| token.is(",")).is_some() {
        let Some(next) = element(tokens) else { break };
        elements.push(next);
    }
    let largest = elements.iter().map(|(value, _)| value.unsigned_abs()).max()?;
    let suffix = || elements.iter().find_map(|(_, token)| size_of_type(&token.text[token.text.find(['u', 'i'])?..]));
    let size =
        declaration.size_for(largest).or_else(suffix).or_else(|| size_of_dtype(tokens)).unwrap_or(match largest {
            0..=0xff => 1,
            0x100..=0xffff_ffff => 4,
            _ => 8,
        });
    let mut builder = BlobBuilder::default();
    for (value, token) in elements {
        builder.push(&value.to_le_bytes()[..size], token.line, span_in(text, token.text));
        if size < 8 && value.unsigned_abs() >> (8 * size) != 0 {
            let message = format!("{} does not fit an element of {size} bytes", quote(token.text));
            builder.blob.diagnostics.push(Diagnostic::error(span_in(text, token.text), message));
        }
    }
    let problem = match (tokens.next(), tokens.conditional) {
        (_, Some(line)) => {
            Some(Diagnostic::error(span_in(text, line), "the array depends on the preprocessor: keep one branch"))
        }
        (None, _) => Some(Diagnostic::warning(
            builder.blob.end.clone(),
            "the array never closes: is its end cut off, or in a comment?",
        )),
        (Some(token), _) if is_close(&token) => tokens.next_if(|next| next.is("*")).map(|times| {
            Diagnostic::error(span_in(text, times.text), "repeating a list is not supported: write its elements out")
        }),
        (Some(token), _) => {
            Some(Diagnostic::error(span_in(text, token.text), "expected plain numbers with commas between them"))
        }
    };
    builder.blob.diagnostics.extend(problem);
    Some(builder.finish())
}
