//! Values that are filled in once all of the source has been read.

use std::ops::Range;

use super::symbols::{Place, Term};

/// What takes a deferred value. The sizes are in bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Slot {
    Branch,
    Literal(u8),
    Data(u8),
    /// In a debug section, a LEB128 number that is padded to this size.
    Leb128(u8),
}

pub struct Fixup {
    pub place: Place,
    pub slot: Slot,
    pub term: Term,
    /// In the source.
    pub span: Range<usize>,
}

/// Whether a number can be stored in `size` bytes, as signed or as unsigned.
pub fn fits(number: i64, size: u8) -> bool {
    size == 8 || (-(1 << (8 * size - 1))..1 << (8 * size)).contains(&number)
}
