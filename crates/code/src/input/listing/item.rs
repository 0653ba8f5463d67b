//! What a listing is made of, and how far its text counts.

use std::ops::Range;

use rustc_hash::FxHashSet;

use super::line::Code;
use crate::syntax::is_name_byte;

/// The largest gap between two addresses that is filled.
pub const MAX_GAP: u64 = 1 << 20;

#[derive(Debug)]
pub enum Item {
    Code(Code),
    /// A label, and whether it starts a function.
    Label(Range<usize>, bool),
    /// Assembly to be read as it is.
    Verbatim(Range<usize>),
    /// `...`: zeros, up to the next address.
    Zeros,
    /// The instruction before comes this many times more.
    Repeat(u64, Range<usize>),
}

impl Item {
    pub fn code(&self) -> Option<&Code> {
        if let Self::Code(code) = self { Some(code) } else { None }
    }

    /// Whether the next address may lie further on though no line is missing.
    pub fn leaves_gap(&self) -> bool {
        matches!(self, Self::Zeros | Self::Label(_, true))
    }
}

/// What counts where a line's text and words disagree.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Trust {
    /// The text, unless it is only another spelling or the target is wrong.
    Edits,
    Words,
    Text,
}

/// What is known about the text of a whole listing.
#[derive(Debug)]
pub struct Dialect {
    /// `wavestep disasm` printed it, so text that the assembler refuses is a mistake and no other spelling.
    pub is_ours: bool,
    /// What its lines of plain assembly define.
    pub symbols: FxHashSet<String>,
}

pub fn names_in(text: &str) -> impl Iterator<Item = &str> {
    text.split(|it: char| !it.is_ascii() || !is_name_byte(it as u8)).filter(|name| !name.is_empty())
}

pub fn label_name(name: &str) -> String {
    name.replace(['"', '\\'], "_")
}
