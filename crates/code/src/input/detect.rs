//! Tells what kind of text this is, from its content alone.

use super::content::Content;
use super::found::Found;
use super::slices::start_of;
use super::statement::is_assembly;
use super::types::{InputError, Reading, unreadable};
use super::{arrays, hex, inline_asm, listing, source, sp3};
use crate::syntax::Statements;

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

pub fn read(text: &str, forced: Option<Reading>, has_registers: bool) -> Result<Found<Content>, InputError> {
    let Some(reading) = forced else { return guess(text, has_registers) };
    let (found, what) = match reading {
        Reading::InlineAsm => (read_inline_asm(text), "asm(\"...\") statement"),
        Reading::Arrays => (read_arrays(text), "array of numbers"),
        Reading::HexWords | Reading::HexBytes => (read_hex(text, Some(reading)), "hex"),
        Reading::Listing | Reading::ListingText => (read_listing(text, Some(reading)), "listing"),
        _ => (Some(read_source(text)), "assembly"),
    };
    found.ok_or_else(|| unreadable(format!("there is no {what} in this text: choose another reading")))
}

fn guess(text: &str, has_registers: bool) -> Result<Found<Content>, InputError> {
    if text.trim_ascii_start().is_empty() {
        return Err(unreadable(EMPTY));
    }
    if let Some(found) = read_listing(text, None) {
        return Ok(found);
    }
    if sp3::is_source(text) {
        return read_inline_asm(text).or_else(|| read_hex_arrays(text)).ok_or_else(|| unreadable(sp3::REFUSAL));
    }
    let is_assembly_first = opens_as_assembly(text);
    if !is_assembly_first && !has_registers && hex::is_dump(text) {
        return read_hex(text, None).ok_or_else(|| unreadable(UNKNOWN));
    }
    if let Some((language, command)) = kernel_language(text) {
        let advice = format!("this is {language} source, not machine code: give {command}");
        return read_inline_asm(text).or_else(|| read_hex_arrays(text)).ok_or_else(|| unreadable(advice));
    }
    if is_assembly_first {
        return Ok(read_source(text));
    }
    if has_registers {
        let dump = || Found::new(Content::Nothing, Reading::Listing, "register dump");
        return Ok(read_inline_asm(text).or_else(|| read_arrays(text)).unwrap_or_else(dump));
    }
    let hex = read_hex(text, None).filter(|_| !hex::is_only_assignments(text));
    let has_code = || Statements::new(text).any(|statement| is_assembly(&statement.text));
    let found = match hex {
        // In source code, the lines that look like bare hex are the insides of its arrays.
        Some(hex) if !text.contains(['=', '"', '\'']) && hex.diagnostics.is_empty() => Some(hex),
        _ => read_inline_asm(text).or_else(|| read_arrays(text)).or_else(|| hex.filter(|_| !has_code())),
    };
    found.or_else(|| has_code().then(|| read_source(text))).ok_or_else(|| unreadable(UNKNOWN))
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

fn read_source(text: &str) -> Found<Content> {
    source::read(text).map(Content::Sources)
}

fn read_inline_asm(text: &str) -> Option<Found<Content>> {
    Some(inline_asm::read(text)?.map(Content::InlineAsm))
}

fn read_arrays(text: &str) -> Option<Found<Content>> {
    Some(arrays::read(text)?.map(Content::Code))
}

fn read_hex_arrays(text: &str) -> Option<Found<Content>> {
    Some(arrays::read_if_hex(text)?.map(Content::Code))
}

fn read_hex(text: &str, forced: Option<Reading>) -> Option<Found<Content>> {
    Some(hex::read(text, forced)?.map(Content::Code))
}

fn read_listing(text: &str, forced: Option<Reading>) -> Option<Found<Content>> {
    Some(listing::read(text, forced)?.map(Content::Listing))
}
