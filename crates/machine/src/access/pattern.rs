//! Recognises the addresses that let neighbouring lanes be moved as one.

use crate::registers::ROW_LANES;
use crate::simd::{self, CHUNK_LANES, Host};

/// How the offsets lie within each run of lanes. The runs themselves may start anywhere.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Pattern {
    Equal,
    /// One dword after the other.
    Consecutive,
}

/// What the lanes of a run add to its first offset, for each pattern.
const STEPS: &[[u32; 16]; 2] = &[[0; 16], [0, 4, 8, 12, 16, 20, 24, 28, 32, 36, 40, 44, 48, 52, 56, 60]];

impl Pattern {
    /// Of a whole wave's offsets, in runs of 8 or 16 lanes. A run may wrap around past `u32::MAX`.
    #[inline(always)]
    pub fn find<const RUN: usize>(offsets: &[u32], host: impl Host) -> Option<Self> {
        let pattern = if offsets[0] == offsets[1] { Self::Equal } else { Self::Consecutive };
        for row in offsets.as_chunks().0 {
            pattern.holds::<RUN>(row, |run| row[run * RUN], host).then_some(())?;
        }
        Some(pattern)
    }

    /// Whether each run of `row` has this pattern, from the offset that `start` gives for its number.
    #[inline(always)]
    pub fn holds<const RUN: usize>(
        self,
        row: &[u32; ROW_LANES],
        start: impl Fn(usize) -> u32,
        host: impl Host,
    ) -> bool {
        let (steps, mut differences) = (STEPS[self as usize].as_chunks().0, simd::zero());
        simd::for_each_chunk!(|at| {
            let (lanes, steps) = (simd::chunk(row.as_chunks().0[at]), simd::chunk(steps[at % (RUN / CHUNK_LANES)]));
            differences = host.either(differences, host.differences(lanes, start(at * CHUNK_LANES / RUN), steps));
        });
        host.signs(differences) == 0
    }

    /// From a run's first offset to its last.
    #[inline(always)]
    pub fn width<const RUN: usize>(self) -> u32 {
        if self == Self::Consecutive { 4 * (RUN as u32 - 1) } else { 0 }
    }
}

/// The least and the most of every `EVERY`th offset.
#[inline(always)]
pub fn bounds_of_starts<const EVERY: usize>(offsets: &[u32]) -> (u32, u32) {
    let (mut least, mut most) = (u32::MAX, 0);
    for run in offsets.as_chunks::<EVERY>().0 {
        (least, most) = (least.min(run[0]), most.max(run[0]));
    }
    (least, most)
}
