//! The host's SIMD register as a value. Arithmetic is written for one lane; gathering its results into these is what
//! makes the compiler vectorise it reliably.

#[cfg(target_arch = "aarch64")]
mod neon;
#[cfg(any(test, not(any(target_arch = "wasm32", target_arch = "aarch64"))))]
mod portable;
#[cfg(test)]
mod tests;
#[cfg(target_arch = "wasm32")]
mod wasm;
#[cfg(target_arch = "x86_64")]
pub mod x86;

use std::cell::Cell;

/// What every processor of the architecture has.
#[cfg(target_arch = "aarch64")]
pub use neon::Neon as Baseline;
#[cfg(not(any(target_arch = "wasm32", target_arch = "aarch64")))]
pub use portable::Portable as Baseline;
#[cfg(target_arch = "wasm32")]
pub use wasm::Simd128 as Baseline;

use crate::state::registers::{LaneRow, ROW_LANES};

/// With AVX2 it takes two registers.
#[cfg(target_arch = "x86_64")]
pub type Chunk = std::arch::x86_64::__m512;
#[cfg(target_arch = "wasm32")]
pub type Chunk = std::arch::wasm32::v128;
#[cfg(target_arch = "aarch64")]
pub type Chunk = std::arch::aarch64::uint32x4_t;
#[cfg(not(any(target_arch = "x86_64", target_arch = "wasm32", target_arch = "aarch64")))]
pub type Chunk = [u32; 4];

pub const CHUNK_LANES: usize = size_of::<Chunk>() / 4;
pub const CHUNKS: usize = ROW_LANES / CHUNK_LANES;

pub type Lanes = [u32; CHUNK_LANES];
/// Half of a chunk's lanes, with 64 bits each.
pub type WideLanes = [u64; CHUNK_LANES / 2];
pub type Chunks = [Chunk; CHUNKS];

#[inline(always)]
pub fn chunks(row: &LaneRow) -> &Chunks {
    bytemuck::cast_ref(row)
}

#[inline(always)]
pub fn chunks_mut(row: &mut LaneRow) -> &mut Chunks {
    bytemuck::cast_mut(row)
}

/// A row that may be both a source and the destination.
pub type SharedRow = [Cell<Chunk>; CHUNKS];

#[inline(always)]
pub fn shared(rows: &mut [LaneRow]) -> &[SharedRow] {
    Cell::from_mut(bytemuck::must_cast_slice_mut::<LaneRow, Chunk>(rows)).as_slice_of_cells().as_chunks().0
}

#[inline(always)]
pub fn zero() -> Chunk {
    bytemuck::Zeroable::zeroed()
}

#[inline(always)]
pub fn lanes(chunk: Chunk) -> Lanes {
    bytemuck::cast(chunk)
}

#[inline(always)]
pub fn chunk(lanes: Lanes) -> Chunk {
    bytemuck::cast(lanes)
}

#[inline(always)]
pub fn splat(value: u32) -> Chunk {
    chunk([value; CHUNK_LANES])
}

const TABLED_LANES: usize = if CHUNK_LANES < 8 { CHUNK_LANES } else { 8 };

/// For each mask of a few lanes, all ones in the lanes whose bits are set.
const MASKS: &[[u32; TABLED_LANES]; 1 << TABLED_LANES] = &{
    let (mut masks, mut at) = ([[0; TABLED_LANES]; 1 << TABLED_LANES], 0);
    while at < masks.len() * TABLED_LANES {
        let (mask, lane) = (at / TABLED_LANES, at % TABLED_LANES);
        masks[mask][lane] = u32::MAX * (mask as u32 >> lane & 1);
        at += 1;
    }
    masks
};

/// Gathers whether any lane of some masks is set. A host uses whichever half suits it, and the other stays 0.
#[derive(Clone, Copy)]
pub struct Any {
    lanes: Chunk,
    bits: u32,
}

impl Any {
    #[inline(always)]
    pub fn none() -> Self {
        Self { lanes: zero(), bits: 0 }
    }
}

/// What the compiler does not vectorise well by itself.
pub trait Host: Copy {
    /// The top bit of each lane.
    fn signs(self, chunk: Chunk) -> u32;
    /// All ones in the lanes that differ from `start` plus their step.
    fn differences(self, chunk: Chunk, start: u32, steps: Chunk) -> Chunk;
    fn either(self, a: Chunk, b: Chunk) -> Chunk;
    /// From the lanes' low and high dwords to their 64-bit values, in some order.
    fn join(self, dwords: [Chunk; 2]) -> [WideLanes; 2];
    /// Undoes [`Self::join`].
    fn split(self, values: [WideLanes; 2]) -> [Chunk; 2];
    /// `new` in the lanes whose bits are set, and `old` in the others.
    fn select(self, bits: u32, new: Chunk, old: Chunk) -> Chunk;

    /// All ones in the lanes whose bits are set.
    #[inline(always)]
    fn mask(self, bits: u32) -> Chunk {
        let mut parts = [[0; TABLED_LANES]; CHUNK_LANES / TABLED_LANES];
        for (at, part) in parts.iter_mut().enumerate() {
            *part = MASKS[(bits >> (at * TABLED_LANES)) as usize % MASKS.len()];
        }
        bytemuck::cast(parts)
    }

    #[inline(always)]
    fn note(self, any: &mut Any, mask: Chunk) {
        any.lanes = self.either(any.lanes, mask);
    }

    #[inline(always)]
    fn note_wide(self, any: &mut Any, mask: WideLanes) {
        self.note(any, bytemuck::cast(mask));
    }

    #[inline(always)]
    fn is_set(self, any: Any) -> bool {
        any.bits | self.signs(any.lanes) != 0
    }

    /// Copies the active lanes.
    #[inline(always)]
    fn blend(self, old: &SharedRow, new: &Chunks, active: u32) {
        if active == u32::MAX {
            for_each_chunk!(|at| { old[at].set(new[at]) });
            return;
        }
        for_each_chunk!(|at| { old[at].set(self.select(active >> (at * CHUNK_LANES), new[at], old[at].get())) });
    }
}

/// The [`Host`] for the version of the `#[multiversion]` function that this is in.
macro_rules! host {
    () => {
        multiversion::target::match_target! {
            "x86_64+avx512dq" => $crate::engine::simd::x86::Avx512::new(),
            "x86_64+avx2" => $crate::engine::simd::x86::Avx2::new(),
            _ => $crate::engine::simd::Baseline,
        }
    };
}

/// Whether this version is worth code for each operation. Hardly any x86-64 in use lacks AVX2.
macro_rules! is_usual_host {
    () => {
        multiversion::target::target_cfg_f!(any(
            not(target_arch = "x86_64"),
            target_feature = "avx2",
            target_feature = "avx512dq"
        ))
    };
}

/// Repeats a block up to sixteen times. The compiler would keep some loops this long, and their chunks in memory, and
/// unroll others too late to vectorise them well.
macro_rules! unrolled {
    ($count:expr, |$at:ident| $body:block) => {
        $crate::engine::simd::unrolled!($count, $at $body 0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15)
    };
    ($count:expr, $at:ident $body:block $($index:literal)*) => {$(
        if const { $index < $count } {
            let $at: usize = $index % $count;
            $body
        }
    )*};
}

/// Repeats a block for each chunk of a row.
macro_rules! for_each_chunk {
    (|$at:ident| $body:block) => {
        $crate::engine::simd::unrolled!($crate::engine::simd::CHUNKS, |$at| $body)
    };
    (as a loop if $is_loop:expr, |$at:ident| $body:block) => {
        if const { $is_loop } {
            for $at in 0..$crate::engine::simd::CHUNKS $body
        } else {
            $crate::engine::simd::for_each_chunk!(|$at| $body);
        }
    };
}

pub(crate) use {for_each_chunk, host, is_usual_host, unrolled};
