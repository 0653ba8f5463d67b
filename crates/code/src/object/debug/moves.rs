//! Code that a rewrite has put at new addresses, and the instructions that it stands for.
//!
//! A rewrite leaves the compiler's debug information as it is, since all else keeps its address. A code object holds
//! the moves in a section of their own, as three 64-bit numbers each.

use std::ops::Range;

use crate::order::sort_by_number;

pub const SECTION: &str = ".debug_wavestep_moves";
/// Marks the unit that gives other tools the lines of moved code.
pub const PRODUCER: &str = "wavestep rewrite";

/// The code in `range` has the lines, frames and variables of the instruction at `origin`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Move {
    pub range: Range<u64>,
    pub origin: u64,
}

/// `moves` are in address order.
pub fn find(moves: &[Move], address: u64) -> Option<&Move> {
    moves[..moves.partition_point(|it| it.range.start <= address)].last().filter(|it| it.range.contains(&address))
}

pub fn decode(bytes: &[u8]) -> Vec<Move> {
    let read = |words: &[[u8; 8]; 3]| {
        let [start, end, origin] = words.map(u64::from_le_bytes);
        (start < end).then_some(Move { range: start..end, origin })
    };
    let mut moves: Vec<_> = bytes.as_chunks().0.as_chunks().0.iter().filter_map(read).collect();
    sort_by_number(&mut moves, |it| it.range.start);
    moves
}

pub fn encode(moves: &[Move]) -> Vec<u8> {
    moves.iter().flat_map(|it| [it.range.start, it.range.end, it.origin]).flat_map(u64::to_le_bytes).collect()
}
