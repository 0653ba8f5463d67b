//! Arm's NEON. The whole program is compiled for it, which makes each `unsafe` here sound.

use std::arch::aarch64::*;

use bytemuck::cast;

use super::{Chunk, Host, WideLanes, chunk};

const _: () = assert!(cfg!(target_feature = "neon"));

#[derive(Clone, Copy)]
pub struct Neon;

impl Host for Neon {
    #[inline(always)]
    fn signs(self, values: Chunk) -> u32 {
        unsafe { vaddvq_u32(vandq_u32(vcltzq_s32(vreinterpretq_s32_u32(values)), chunk([1, 2, 4, 8]))) }
    }

    #[inline(always)]
    fn differences(self, chunk: Chunk, start: u32, steps: Chunk) -> Chunk {
        unsafe { vmvnq_u32(vceqq_u32(chunk, vaddq_u32(vdupq_n_u32(start), steps))) }
    }

    #[inline(always)]
    fn either(self, a: Chunk, b: Chunk) -> Chunk {
        unsafe { vorrq_u32(a, b) }
    }

    #[inline(always)]
    fn join(self, [low, high]: [Chunk; 2]) -> [WideLanes; 2] {
        unsafe {
            [cast(vreinterpretq_u64_u32(vzip1q_u32(low, high))), cast(vreinterpretq_u64_u32(vzip2q_u32(low, high)))]
        }
    }

    #[inline(always)]
    fn split(self, [first, second]: [WideLanes; 2]) -> [Chunk; 2] {
        unsafe {
            let (a, b) = (vreinterpretq_u32_u64(cast(first)), vreinterpretq_u32_u64(cast(second)));
            [vuzp1q_u32(a, b), vuzp2q_u32(a, b)]
        }
    }

    #[inline(always)]
    fn select(self, bits: u32, new: Chunk, old: Chunk) -> Chunk {
        unsafe { vbslq_u32(self.mask(bits), new, old) }
    }
}
