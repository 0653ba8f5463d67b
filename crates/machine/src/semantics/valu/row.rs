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

/// The outputs of one row of lanes.
#[derive(Clone, Copy)]
pub struct Results {
    pub dwords: [LaneRow; 2],
    pub flags: u32,
}

impl Results {
    pub const ZERO: Self = Self { dwords: [LaneRow::ZERO; 2], flags: 0 };

    #[inline(always)]
    pub fn set(&mut self, lane: usize, value: u64) {
        self.dwords[0].0[lane] = value as u32;
        self.dwords[1].0[lane] = (value >> 32) as u32;
    }
}

/// Computes one row, and returns whether the results can be trusted.
pub type RowLoop = fn(&Batch<'_>, &mut Results) -> bool;
