//! Questions about a whole wave's offsets, such as whether neighbouring lanes can be moved as one.

use std::hint::black_box;

use crate::engine::simd::{self, Any, CHUNK_LANES, CHUNKS, Host};
use crate::state::registers::ROW_LANES;

/// How the offsets lie within each run of lanes. The runs themselves may start anywhere.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Pattern {
    Equal,
    /// One dword after the other.
    Consecutive,
}

/// What each lane adds to the first offset of a run of consecutive dwords.
const STEPS: &[u32; 64] = &{
    let (mut steps, mut lane) = ([0; 64], 0);
    while lane < steps.len() {
        steps[lane] = 4 * lane as u32;
        lane += 1;
    }
    steps
};

impl Pattern {
    /// Whether each run of a wave's offsets has this pattern. A run may wrap around past `u32::MAX`.
    #[inline(always)]
    pub fn holds<const RUN: usize>(self, offsets: &[u32], host: impl Host) -> bool {
        let (chunks, mut differences) = (offsets.as_chunks().0, Any::none());
        for row in 0..offsets.len() / ROW_LANES {
            simd::for_each_chunk!(|at| {
                let at = row * CHUNKS + at;
                let (start, place) = (offsets[at * CHUNK_LANES / RUN * RUN], at * CHUNK_LANES % RUN / CHUNK_LANES);
                let steps = if self == Self::Equal { simd::zero() } else { simd::chunk(STEPS.as_chunks().0[place]) };
                host.note(&mut differences, host.differences(simd::chunk(chunks[at]), start, steps));
            });
        }
        !host.is_set(differences)
    }
}

#[inline(always)]
pub fn is_full<const N: usize>(exec: u64) -> bool {
    exec == u64::MAX >> (64 - N)
}

#[inline(always)]
pub fn all_equal<const N: usize>(values: &[u32; N], host: impl Host) -> bool {
    Pattern::Equal.holds::<N>(values, host)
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
