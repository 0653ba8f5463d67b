//! AVX2 and AVX-512. A value of either type can only be made by code that has those instructions, so it proves that the
//! processor has them. That is what makes each `unsafe` here sound.

use std::arch::x86_64::*;

use bytemuck::cast;

use super::{Any, Chunk, Host, WideLanes};

/// The shuffles that take the even and the odd dwords of two registers.
const EVEN: i32 = 0b10_00_10_00;
const ODD: i32 = 0b11_01_11_01;

#[derive(Clone, Copy)]
pub struct Avx512(());

impl Avx512 {
    #[inline]
    #[target_feature(enable = "avx512f,avx512dq")]
    pub fn new() -> Self {
        Self(())
    }
}

impl Host for Avx512 {
    #[inline(always)]
    fn signs(self, chunk: Chunk) -> u32 {
        unsafe { _mm512_movepi32_mask(cast(chunk)).into() }
    }

    #[inline(always)]
    fn differences(self, chunk: Chunk, start: u32, steps: Chunk) -> Chunk {
        unsafe {
            let expected = _mm512_add_epi32(_mm512_set1_epi32(start as i32), cast(steps));
            self.mask(_mm512_cmpneq_epi32_mask(cast(chunk), expected).into())
        }
    }

    #[inline(always)]
    fn either(self, a: Chunk, b: Chunk) -> Chunk {
        unsafe { _mm512_or_ps(a, b) }
    }

    #[inline(always)]
    fn join(self, [low, high]: [Chunk; 2]) -> [WideLanes; 2] {
        unsafe { [cast(_mm512_unpacklo_ps(low, high)), cast(_mm512_unpackhi_ps(low, high))] }
    }

    #[inline(always)]
    fn split(self, [first, second]: [WideLanes; 2]) -> [Chunk; 2] {
        let (a, b) = (cast(first), cast(second));
        unsafe { [_mm512_shuffle_ps::<EVEN>(a, b), _mm512_shuffle_ps::<ODD>(a, b)] }
    }

    #[inline(always)]
    fn select(self, bits: u32, new: Chunk, old: Chunk) -> Chunk {
        unsafe { _mm512_mask_blend_ps(bits as u16, old, new) }
    }

    #[inline(always)]
    fn mask(self, bits: u32) -> Chunk {
        unsafe { cast(_mm512_movm_epi32(bits as u16)) }
    }

    #[inline(always)]
    fn note(self, any: &mut Any, mask: Chunk) {
        any.bits |= self.signs(mask);
    }

    #[inline(always)]
    fn note_wide(self, any: &mut Any, mask: WideLanes) {
        any.bits |= u32::from(unsafe { _mm512_movepi64_mask(cast(mask)) });
    }
}

#[derive(Clone, Copy)]
pub struct Avx2(());

impl Avx2 {
    #[inline]
    #[target_feature(enable = "avx2")]
    pub fn new() -> Self {
        Self(())
    }
}

/// Works on the halves of some chunks, which the expression sees under the same names, and gives a chunk.
macro_rules! by_halves {
    (|$($chunk:ident),*| $half:expr) => {{
        $(let $chunk: [__m256; 2] = cast($chunk);)*
        cast([{ $(let $chunk = $chunk[0];)* $half }, { $(let $chunk = $chunk[1];)* $half }])
    }};
}

impl Host for Avx2 {
    #[inline(always)]
    fn signs(self, chunk: Chunk) -> u32 {
        let [low, high]: [__m256; 2] = cast(chunk);
        unsafe { (_mm256_movemask_ps(low) | _mm256_movemask_ps(high) << 8) as u32 }
    }

    #[inline(always)]
    fn differences(self, chunk: Chunk, start: u32, steps: Chunk) -> Chunk {
        by_halves!(|chunk, steps| unsafe {
            let expected = _mm256_add_epi32(_mm256_set1_epi32(start as i32), cast(steps));
            _mm256_xor_si256(_mm256_cmpeq_epi32(cast(chunk), expected), _mm256_set1_epi32(-1))
        })
    }

    #[inline(always)]
    fn either(self, a: Chunk, b: Chunk) -> Chunk {
        by_halves!(|a, b| unsafe { _mm256_or_ps(a, b) })
    }

    #[inline(always)]
    fn join(self, [low, high]: [Chunk; 2]) -> [WideLanes; 2] {
        let first = by_halves!(|low, high| unsafe { _mm256_unpacklo_ps(low, high) });
        [first, by_halves!(|low, high| unsafe { _mm256_unpackhi_ps(low, high) })]
    }

    #[inline(always)]
    fn split(self, [first, second]: [WideLanes; 2]) -> [Chunk; 2] {
        let low = by_halves!(|first, second| unsafe { _mm256_shuffle_ps::<EVEN>(first, second) });
        [low, by_halves!(|first, second| unsafe { _mm256_shuffle_ps::<ODD>(first, second) })]
    }

    #[inline(always)]
    fn select(self, bits: u32, new: Chunk, old: Chunk) -> Chunk {
        let mask = self.mask(bits);
        by_halves!(|mask, new, old| unsafe { _mm256_blendv_ps(old, new, mask) })
    }
}
