//! Memory modifiers with names of their own: gfx12's cache policy, and the formats of typed buffers.

use super::arguments::{Hint, Reader, Result};
use super::digits::{push_decimal, push_hex};
use crate::isa::{Isa, Style};

pub const SCOPES: [&str; 4] = ["SCOPE_CU", "SCOPE_SE", "SCOPE_DEV", "SCOPE_SYS"];
pub const SYSTEM_SCOPE: u32 = 3;
/// The hint that means "bypass" at system scope, and something else at the others.
pub const BYPASS: u32 = 3;

/// Temporal hints by their code. An empty name has no spelling.
const HINTS: [(Style, &str, [&str; 8]); 3] = [
    (Style::Load, "TH_LOAD_", ["RT", "NT", "HT", "LU", "NT_RT", "RT_NT", "NT_HT", ""]),
    (Style::Store, "TH_STORE_", ["RT", "NT", "HT", "WB", "NT_RT", "RT_NT", "NT_HT", "NT_WB"]),
    (Style::Atomic, "TH_ATOMIC_", ["RT", "RETURN", "NT", "NT_RETURN", "CASCADE_RT", "", "CASCADE_NT", ""]),
];

pub fn print_hint(style: Style, hint: u32, scope: u32, out: &mut String) {
    let (_, prefix, names) = HINTS.iter().find(|hints| hints.0 == style).unwrap_or(&HINTS[0]);
    match names[hint as usize] {
        _ if hint == BYPASS && scope == SYSTEM_SCOPE && style != Style::Atomic => out.extend([prefix, "BYPASS"]),
        "" => push_hex(out, hint.into()),
        name => out.extend([prefix, name]),
    }
}

/// Before gfx10 a format is a data format in the low four bits and a number format above them.
const DATA_FORMAT: u32 = 0x0f;
const NUMBER_FORMAT: u32 = 0x70;
/// 8 bits, unsigned and normalised, on every target.
const DEFAULT_FORMAT: u32 = 1;

fn has_unified_formats(isa: Isa) -> bool {
    isa.family().generation() >= 10
}

pub fn print_format(isa: Isa, format: u32, out: &mut String) {
    let parts = match has_unified_formats(isa) {
        true => [format, DEFAULT_FORMAT],
        false => [format & DATA_FORMAT, format & NUMBER_FORMAT | DEFAULT_FORMAT],
    };
    let names = parts.into_iter().filter(|&part| part != DEFAULT_FORMAT).map(|part| isa.name_of("format", part));
    match names.collect::<Option<Vec<_>>>() {
        Some(names) => out.extend(["[", &names.join(","), "]"]),
        None => push_decimal(out, format.into()),
    }
}

impl Reader<'_, '_> {
    pub fn hint(&mut self) -> Result<(u32, Hint)> {
        let word = self.cursor.peek_word().to_ascii_uppercase();
        let named = HINTS.iter().find_map(|(style, prefix, names)| {
            let name = word.strip_prefix(prefix).filter(|name| !name.is_empty())?;
            let says_bypass = name == "BYPASS" && *style != Style::Atomic;
            let name = if name == "RT_RETURN" { "RETURN" } else { name };
            let hint = if says_bypass { BYPASS } else { names.iter().position(|known| *known == name)? as u32 };
            Some((hint, Hint { style: Some(*style), says_bypass }))
        });
        match named.or((word == "TH_DEFAULT").then(Default::default)) {
            Some(hint) => {
                self.cursor.word();
                Ok(hint)
            }
            None => Ok((self.integer_in(0..=7)?, Hint::default())),
        }
    }

    pub fn format(&mut self) -> Result<u32> {
        let start = self.cursor.position();
        if !self.cursor.eat(b'[') {
            return self.integer_in(0..=127);
        }
        let first = self.cursor.word().to_ascii_uppercase();
        let second = if self.cursor.eat(b',') { self.cursor.word().to_ascii_uppercase() } else { String::new() };
        self.cursor.expect(b']')?;
        let problem = || self.error_from(start, format!("{} has no such buffer format", self.isa.target().name()));
        format_named(self.isa, &first, &second).ok_or_else(problem)
    }
}

/// From one unified name, or from a data format, a number format or both.
fn format_named(isa: Isa, first: &str, second: &str) -> Option<u32> {
    let defaults = ["BUF_FMT_8_UNORM", "BUF_DATA_FORMAT_8", "BUF_NUM_FORMAT_UNORM"];
    let value_of = |name: &str| {
        isa.names("format")
            .find(|entry| entry.0 == name)
            .map(|entry| entry.1)
            .or(defaults.contains(&name).then_some(DEFAULT_FORMAT))
    };
    if first.starts_with("BUF_FMT_") {
        return value_of(first).filter(|_| second.is_empty() && has_unified_formats(isa));
    }
    let part = |prefix| [first, second].into_iter().find_map(|name| name.strip_prefix(prefix));
    let (data, number) = (part("BUF_DATA_FORMAT_"), part("BUF_NUM_FORMAT_"));
    if data.iter().chain(&number).count() != 1 + usize::from(!second.is_empty()) {
        return None;
    }
    let (data, number) = (data.unwrap_or("8"), number.unwrap_or("UNORM"));
    match has_unified_formats(isa) {
        true => value_of(&format!("BUF_FMT_{data}_{number}").replace("INVALID_UNORM", "INVALID")),
        false => Some(
            value_of(&format!("BUF_DATA_FORMAT_{data}"))?
                | value_of(&format!("BUF_NUM_FORMAT_{number}"))? & NUMBER_FORMAT,
        ),
    }
}
