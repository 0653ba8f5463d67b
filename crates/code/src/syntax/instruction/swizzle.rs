//! The lane pattern in the offset of `ds_swizzle_b32`.

use std::fmt::Write;

use super::arguments::{Reader, Result};
use crate::isa::Isa;

const MODES: [&str; 7] = ["QUAD_PERM", "BITMASK_PERM", "SWAP", "REVERSE", "BROADCAST", "ROTATE", "FFT"];
const QUAD: u32 = 0x8000;
const ROTATE: u32 = 0xc000;
const FFT: u32 = 0xe000;

/// For one bit of the lane number: its letter, and its bits of the and, or and xor masks.
const BIT_RULES: [(char, u32); 4] = [('0', 0), ('1', 1 << 5), ('p', 1), ('i', 1 | 1 << 10)];
const ONE_BIT: u32 = 1 | 1 << 5 | 1 << 10;

fn has_rotate_and_fft(isa: Isa) -> bool {
    isa.features().swizzle_rotate_and_fft
}

/// The same movement of lanes, without the bits that make no difference to it.
pub fn simplest(isa: Isa, pattern: u32) -> u32 {
    match pattern {
        FFT.. if has_rotate_and_fft(isa) => pattern & (FFT | 31),
        ROTATE.. if has_rotate_and_fft(isa) => pattern & (ROTATE | 0x7ff),
        QUAD.. => pattern,
        _ => {
            let (and, or, xor) = (pattern & 31, pattern >> 5 & 31, pattern >> 10 & 31);
            let kept = and & !or;
            kept | ((or ^ xor) & !kept) << 5 | (xor & kept) << 10
        }
    }
}

/// A pattern that no mode spells exactly is printed as a number.
pub fn print(isa: Isa, pattern: u32, out: &mut String) {
    let (and, or, xor) = (pattern & 31, pattern >> 5 & 31, pattern >> 10 & 31);
    let letter = |bit: u32| BIT_RULES.iter().find(|rule| rule.1 == pattern >> bit & ONE_BIT).map(|rule| rule.0);
    let _ = match pattern {
        _ if pattern & !31 == FFT && has_rotate_and_fft(isa) => write!(out, "swizzle(FFT,{and})"),
        _ if pattern & !0x7e0 == ROTATE && has_rotate_and_fft(isa) => write!(out, "swizzle(ROTATE,{},{or})", xor & 1),
        _ if pattern & !0xff == QUAD => write!(
            out,
            "swizzle(QUAD_PERM,{},{},{},{})",
            pattern & 3,
            pattern >> 2 & 3,
            pattern >> 4 & 3,
            pattern >> 6 & 3
        ),
        QUAD.. => write!(out, "{pattern}"),
        _ if (and, or) == (31, 0) && xor.is_power_of_two() => write!(out, "swizzle(SWAP,{xor})"),
        _ if (and, or) == (31, 0) && xor > 0 && (xor + 1).is_power_of_two() => {
            write!(out, "swizzle(REVERSE,{})", xor + 1)
        }
        _ if and < 31 && (32 - and).is_power_of_two() && or < 32 - and && xor == 0 => {
            write!(out, "swizzle(BROADCAST,{},{or})", 32 - and)
        }
        _ => match (0..5).rev().map(letter).collect::<Option<String>>() {
            Some(letters) => write!(out, "swizzle(BITMASK_PERM,\"{letters}\")"),
            None => write!(out, "{pattern}"),
        },
    };
}

impl Reader<'_, '_> {
    /// After `swizzle(`.
    pub fn swizzle(&mut self) -> Result<u32> {
        let start = self.cursor.position();
        let mode = MODES[self.choice(&MODES)? as usize];
        let pattern = match mode {
            "QUAD_PERM" => (0..4).try_fold(QUAD, |pattern, lane| Ok(pattern | self.next_in(0, 3)? << (2 * lane)))?,
            "BITMASK_PERM" => self.bit_rules()?,
            "SWAP" => 31 | self.group_size(1, 16)? << 10,
            "REVERSE" => 31 | (self.group_size(2, 32)? - 1) << 10,
            "BROADCAST" => {
                let size = self.group_size(2, 32)?;
                (32 - size) | self.next_in(0, size - 1)? << 5
            }
            _ if !has_rotate_and_fft(self.isa) => {
                return Err(self.error_from(start, format!("the {mode} mode came with gfx9")));
            }
            "ROTATE" => ROTATE | self.next_in(0, 1)? << 10 | self.next_in(0, 31)? << 5,
            _ => FFT | self.next_in(0, 31)?,
        };
        self.cursor.expect(b')')?;
        Ok(pattern)
    }

    fn next_in(&mut self, least: u32, most: u32) -> Result<u32> {
        self.cursor.expect(b',')?;
        self.integer_in(least..=most)
    }

    fn group_size(&mut self, least: u32, most: u32) -> Result<u32> {
        let start = self.cursor.position();
        Some(self.next_in(least, most)?)
            .filter(|size| size.is_power_of_two())
            .ok_or_else(|| self.error_from(start, "a group's size is a power of two"))
    }

    fn bit_rules(&mut self) -> Result<u32> {
        self.cursor.expect(b',')?;
        self.cursor.expect(b'"')?;
        let letters = self.cursor.peek_word();
        let add = |pattern: u32, letter: char| {
            Some(pattern << 1 | BIT_RULES.iter().find(|rule| rule.0 == letter.to_ascii_lowercase())?.1)
        };
        let pattern = (letters.len() == 5).then(|| letters.chars().try_fold(0, add)).flatten();
        let pattern = pattern.ok_or_else(|| self.cursor.error("expected five of 0, 1, p and i"))?;
        self.cursor.word();
        self.cursor.expect(b'"')?;
        Ok(pattern)
    }
}
