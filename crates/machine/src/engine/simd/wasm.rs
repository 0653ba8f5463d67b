//! WebAssembly's 128-bit SIMD.

use std::arch::wasm32::*;

use super::{Chunk, Host, WideLanes};

#[derive(Clone, Copy)]
pub struct Simd128;

impl Host for Simd128 {
    #[inline(always)]
    fn signs(self, chunk: Chunk) -> u32 {
        u32x4_bitmask(chunk).into()
    }

    #[inline(always)]
    fn differences(self, chunk: Chunk, start: u32, steps: Chunk) -> Chunk {
        u32x4_ne(chunk, u32x4_add(u32x4_splat(start), steps))
    }

    #[inline(always)]
    fn either(self, a: Chunk, b: Chunk) -> Chunk {
        v128_or(a, b)
    }

    #[inline(always)]
    fn join(self, [low, high]: [Chunk; 2]) -> [WideLanes; 2] {
        let wide = |half| [u64x2_extract_lane::<0>(half), u64x2_extract_lane::<1>(half)];
        [wide(u32x4_shuffle::<0, 4, 1, 5>(low, high)), wide(u32x4_shuffle::<2, 6, 3, 7>(low, high))]
    }

    #[inline(always)]
    fn split(self, [first, second]: [WideLanes; 2]) -> [Chunk; 2] {
        let (a, b) = (u64x2(first[0], first[1]), u64x2(second[0], second[1]));
        [u32x4_shuffle::<0, 2, 4, 6>(a, b), u32x4_shuffle::<1, 3, 5, 7>(a, b)]
    }

    #[inline(always)]
    fn select(self, bits: u32, new: Chunk, old: Chunk) -> Chunk {
        v128_bitselect(new, old, self.mask(bits))
    }
}
