//! Whether a line looks like assembly.

use crate::syntax::instruction::is_mnemonic;
use crate::syntax::{Cursor, is_name_byte};

pub fn is_name(word: &str) -> bool {
    word.bytes().all(is_name_byte) && word.starts_with(|first: char| !first.is_ascii_digit())
}

/// Whether the word is a mnemonic, or a slip for one.
pub fn looks_like_mnemonic(word: &str) -> bool {
    let families = ["s", "v", "ds", "buffer", "tbuffer", "flat", "global", "scratch", "image"];
    let family = word.split_once('_').map(|(family, _)| family);
    family.is_some_and(|family| families.iter().any(|known| known.eq_ignore_ascii_case(family)))
        || (word.len() > 2 && word.len() < 40 && is_mnemonic(word))
}

/// Whether the line is an instruction or a directive, after any labels.
pub fn is_assembly(line: &str) -> bool {
    let mut cursor = Cursor::new(line);
    loop {
        let word = cursor.word();
        if word.starts_with(|first: char| first.is_ascii_digit()) && word.len() > 3 {
            return false;
        }
        if word.is_empty() || !cursor.eat(b':') {
            let is_directive =
                word.strip_prefix('.').is_some_and(|it| it.starts_with(|first: char| first.is_ascii_alphabetic()));
            return (is_directive || looks_like_mnemonic(word)) && !matches!(cursor.peek(), Some(b'=' | b'('));
        }
    }
}
