//! Tells what kind of text this is, from its content alone.

use super::text::start_of;
use super::{Content, Found, InputError, Reading, arrays, hex, inline_asm, listing, source, sp3, unreadable};
use crate::syntax::instruction::is_mnemonic;
use crate::syntax::{Cursor, Statements};

pub const EMPTY: &str = "the input is empty";
const UNKNOWN: &str = "this is not machine code in any known form: give assembly, hex words or bytes, a listing, \
    source with arrays or asm(\"...\"), a code object, an offload bundle or a host program";
/// How many statements at the start may come before the first that shows the text to be assembly.
const OPENING: usize = 40;
/// How many bytes at the start are searched for the marks of [`LANGUAGES`].
const SOURCE_OPENING: usize = 64 << 10;
/// What marks a kernel in each language, the language, and what makes machine code of it.
const LANGUAGES: [(&str, &str, &str); 4] = [
    ("__global__", "HIP", "the output of `hipcc --genco --offload-arch=gfx942` or `hipcc -S`"),
    ("@triton.jit", "Triton", "the compiled kernel's `asm[\"hsaco\"]` or `asm[\"amdgcn\"]`"),
    ("amdgpu_kernel void", "LLVM IR", "the output of `llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx942`"),
    ("kernel void", "OpenCL", "the output of `clang -x cl -target amdgcn-amd-amdhsa -mcpu=gfx942 -S`"),
];

pub fn read(text: &str, forced: Option<Reading>, has_registers: bool) -> Result<Found, InputError> {
    let Some(reading) = forced else { return guess(text, has_registers) };
    let (found, what) = match reading {
        Reading::InlineAsm => (inline_asm::read(text), "asm(\"...\") statement"),
        Reading::Arrays => (arrays::read(text), "array of numbers"),
        Reading::HexWords | Reading::HexBytes => (hex::read(text, Some(reading)), "hex"),
        Reading::Listing | Reading::ListingText => (listing::read(text, Some(reading)), "listing"),
        _ => (Some(source::read(text)), "assembly"),
    };
    found.ok_or_else(|| unreadable(format!("there is no {what} in this text: choose another reading")))
}

fn guess(text: &str, has_registers: bool) -> Result<Found, InputError> {
    if text.trim_ascii_start().is_empty() {
        return Err(unreadable(EMPTY));
    }
    if let Some(found) = listing::read(text, None) {
        return Ok(found);
    }
    if sp3::is_source(text) {
        return inline_asm::read(text).or_else(|| arrays::read_if_hex(text)).ok_or_else(|| unreadable(sp3::REFUSAL));
    }
    let is_assembly_first = opens_as_assembly(text);
    if !is_assembly_first && !has_registers && hex::is_dump(text) {
        return hex::read(text, None).ok_or_else(|| unreadable(UNKNOWN));
    }
    if let Some((language, command)) = kernel_language(text) {
        let advice = format!("this is {language} source, not machine code: give {command}");
        return inline_asm::read(text).or_else(|| arrays::read_if_hex(text)).ok_or_else(|| unreadable(advice));
    }
    if is_assembly_first {
        return Ok(source::read(text));
    }
    if has_registers {
        let dump = || Found::new(Content::Nothing, Reading::Listing, "register dump");
        return Ok(inline_asm::read(text).or_else(|| arrays::read(text)).unwrap_or_else(dump));
    }
    let hex = hex::read(text, None).filter(|_| !hex::is_only_assignments(text));
    let has_code = || Statements::new(text).any(|statement| is_assembly(&statement.text));
    let found = match hex {
        // In source code, the lines that look like bare hex are the insides of its arrays.
        Some(hex) if !text.contains(['=', '"', '\'']) && hex.diagnostics.is_empty() => Some(hex),
        _ => inline_asm::read(text).or_else(|| arrays::read(text)).or_else(|| hex.filter(|_| !has_code())),
    };
    found.or_else(|| has_code().then(|| source::read(text))).ok_or_else(|| unreadable(UNKNOWN))
}

/// The language and how to compile it, if the text starts as the source of a kernel.
fn kernel_language(text: &str) -> Option<(&'static str, &'static str)> {
    let opening = start_of(text, SOURCE_OPENING);
    let is_code_with = |mark: &str| {
        let has_mark = |statement: &str| statement.contains(mark) && !statement.trim_start().starts_with(['.', '#']);
        opening.contains(mark) && Statements::new(opening).any(|statement| has_mark(&statement.text))
    };
    LANGUAGES.iter().find(|language| is_code_with(language.0)).map(|&(_, language, command)| (language, command))
}

fn opens_as_assembly(text: &str) -> bool {
    let statements = Statements::new(text).filter(|statement| !statement.text.trim_ascii().is_empty());
    // C++ can hold lines of assembly in a raw string.
    let mut opening = statements.take(OPENING).take_while(|statement| !statement.text.contains("R\""));
    opening.any(|statement| is_assembly(&statement.text))
}

/// Whether the word is a mnemonic, or a slip for one.
pub fn looks_like_mnemonic(word: &str) -> bool {
    let families = ["s", "v", "ds", "buffer", "tbuffer", "flat", "global", "scratch", "image"];
    let family = word.split_once('_').map(|(family, _)| family);
    family.is_some_and(|family| families.iter().any(|known| known.eq_ignore_ascii_case(family)))
        || (word.len() > 2 && word.len() < 40 && is_mnemonic(&word.to_ascii_lowercase()))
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
