//! Questions about a whole wave's offsets, such as whether neighbouring lanes can be moved as one.

use std::hint::black_box;

use crate::engine::simd::{self, CHUNK_LANES, Host};
use crate::state::registers::ROW_LANES;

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

#[inline(always)]
pub fn is_full<const N: usize>(exec: u64) -> bool {
    exec == u64::MAX >> (64 - N)
}

#[inline(always)]
pub fn all_equal(values: &[u32], host: impl Host) -> bool {
    let mut are_equal = true;
    for row in values.as_chunks().0 {
        are_equal &= Pattern::Equal.holds::<16>(row, |_| values[0], host);
    }
    are_equal
}

#[inline(always)]
pub fn any_negative(values: &[u32], host: impl Host) -> bool {
    let mut all = simd::zero();
    for &lanes in values.as_chunks().0 {
        all = host.either(all, simd::chunk(lanes));
    }
    host.signs(all) != 0
}

const FOLDED: usize = 8;

/// Folds the values into a few, lane by lane. Having to store the result is what makes the optimiser use SIMD here.
#[inline(always)]
pub fn fold<const N: usize>(values: &[u32; N], start: u32, step: impl Fn(u32, u32) -> u32) -> u32 {
    let mut folded = [start; FOLDED];
    for chunk in black_box(values).as_chunks::<FOLDED>().0 {
        for lane in 0..FOLDED {
            folded[lane] = step(folded[lane], chunk[lane]);
        }
    }
    let mut all = start;
    for value in black_box(folded) {
        all = step(all, value);
    }
    all
}

/// The least and the most.
#[inline(always)]
pub fn bounds<const N: usize>(offsets: &[u32; N]) -> (u32, u32) {
    (fold(offsets, u32::MAX, u32::min), fold(offsets, 0, u32::max))
}
