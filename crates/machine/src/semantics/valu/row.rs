//! The inputs and outputs of one row of lanes, and the hook for a loop that computes them faster.

use super::operation::Controls;
use crate::state::mode::Mode;
use crate::state::registers::LaneRow;

/// The inputs of one row of lanes.
pub struct Batch<'a> {
    /// The low and high dwords of each source.
    pub sources: [[&'a LaneRow; 2]; 3],
    pub carries: u32,
    pub active: u32,
    pub first_lane: u32,
    pub mode: Mode,
    pub controls: Controls,
}

impl Batch<'_> {
    #[inline(always)]
    pub fn source(&self, source: usize, lane: usize) -> u64 {
        let [low, high] = self.sources[source];
        u64::from(low.0[lane]) | u64::from(high.0[lane]) << 32
    }
}

/// The low and high dwords of one row's results.
pub type Results = [LaneRow; 2];

/// What a row loop has to say besides its results, with a bit for each active lane.
pub struct Masks {
    pub flags: u32,
    /// The lanes whose results and flags it cannot vouch for.
    pub doubts: u32,
}

pub type RowLoop = fn(&Batch<'_>, &mut Results) -> Masks;
