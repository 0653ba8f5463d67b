//! The host's SIMD register as a value. Arithmetic is written for one lane; gathering its results into these is what
//! makes the compiler vectorise it reliably.

use std::cell::Cell;

use crate::state::registers::{LaneRow, ROW_LANES};

#[cfg(target_arch = "x86_64")]
pub type Chunk = std::arch::x86_64::__m256;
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

/// For each mask of a chunk's lanes, all ones in the lanes whose bits are set.
const CHUNK_MASKS: &[Lanes; 1 << CHUNK_LANES] = &{
    let (mut masks, mut at) = ([[0; CHUNK_LANES]; 1 << CHUNK_LANES], 0);
    while at < masks.len() * CHUNK_LANES {
        let (mask, lane) = (at / CHUNK_LANES, at % CHUNK_LANES);
        masks[mask][lane] = u32::MAX * (mask as u32 >> lane & 1);
        at += 1;
    }
    masks
};

/// All ones in those lanes of a row's chunk whose bits are set.
#[inline(always)]
pub fn mask(bits: u32, chunk: usize) -> &'static Lanes {
    &CHUNK_MASKS[(bits >> (chunk * CHUNK_LANES)) as usize % CHUNK_MASKS.len()]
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
}

/// The methods in their order, as closures, since one that is written in a function for AVX2 may use its instructions,
/// safely, wherever it is inlined.
impl<S, D, E, J, P> Host for (S, D, E, J, P)
where
    S: Fn(Chunk) -> u32 + Copy,
    D: Fn(Chunk, u32, Chunk) -> Chunk + Copy,
    E: Fn(Chunk, Chunk) -> Chunk + Copy,
    J: Fn(Chunk, Chunk) -> [WideLanes; 2] + Copy,
    P: Fn(WideLanes, WideLanes) -> [Chunk; 2] + Copy,
{
    #[inline(always)]
    fn signs(self, chunk: Chunk) -> u32 {
        self.0(chunk)
    }

    #[inline(always)]
    fn differences(self, chunk: Chunk, start: u32, steps: Chunk) -> Chunk {
        self.1(chunk, start, steps)
    }

    #[inline(always)]
    fn either(self, a: Chunk, b: Chunk) -> Chunk {
        self.2(a, b)
    }

    #[inline(always)]
    fn join(self, [low, high]: [Chunk; 2]) -> [WideLanes; 2] {
        self.3(low, high)
    }

    #[inline(always)]
    fn split(self, [first, second]: [WideLanes; 2]) -> [Chunk; 2] {
        self.4(first, second)
    }
}

/// The [`Host`] for the version of the `#[multiversion]` function that this is in.
macro_rules! host {
    () => {
        multiversion::target::match_target! {
            "x86_64+avx2" => {
                use std::arch::x86_64::*;
                let differences = |chunk, start: u32, steps| {
                    let expected = _mm256_add_epi32(_mm256_set1_epi32(start as i32), _mm256_castps_si256(steps));
                    let equal = _mm256_cmpeq_epi32(_mm256_castps_si256(chunk), expected);
                    _mm256_castsi256_ps(_mm256_xor_si256(equal, _mm256_set1_epi32(-1)))
                };
                let join = |a, b| {
                    let wide = |half| bytemuck::cast::<__m256i, [u64; 4]>(_mm256_castps_si256(half));
                    [wide(_mm256_unpacklo_ps(a, b)), wide(_mm256_unpackhi_ps(a, b))]
                };
                let split = |a, b| {
                    let narrow = |half: [u64; 4]| _mm256_castsi256_ps(bytemuck::cast(half));
                    let (a, b) = (narrow(a), narrow(b));
                    [_mm256_shuffle_ps::<0b10_00_10_00>(a, b), _mm256_shuffle_ps::<0b11_01_11_01>(a, b)]
                };
                (|chunk| _mm256_movemask_ps(chunk) as u32, differences, |a, b| _mm256_or_ps(a, b), join, split)
            }
            _ => $crate::engine::simd::plain_host(),
        }
    };
}

#[cfg(target_arch = "wasm32")]
#[inline(always)]
pub fn plain_host() -> impl Host {
    use std::arch::wasm32::*;
    let differences = |chunk, start, steps| u32x4_ne(chunk, u32x4_add(u32x4_splat(start), steps));
    let wide = |half| [u64x2_extract_lane::<0>(half), u64x2_extract_lane::<1>(half)];
    let join = move |a, b| [wide(u32x4_shuffle::<0, 4, 1, 5>(a, b)), wide(u32x4_shuffle::<2, 6, 3, 7>(a, b))];
    let split = |a: WideLanes, b: WideLanes| {
        let (a, b) = (u64x2(a[0], a[1]), u64x2(b[0], b[1]));
        [u32x4_shuffle::<0, 2, 4, 6>(a, b), u32x4_shuffle::<1, 3, 5, 7>(a, b)]
    };
    (|chunk| u32x4_bitmask(chunk).into(), differences, |a, b| v128_or(a, b), join, split)
}

#[cfg(target_arch = "aarch64")]
#[inline(always)]
pub fn plain_host() -> impl Host {
    use std::arch::aarch64::*;

    #[inline]
    #[target_feature(enable = "neon")]
    fn neon() -> impl Host {
        let signs = |values| vaddvq_u32(vandq_u32(vcltzq_s32(vreinterpretq_s32_u32(values)), chunk([1, 2, 4, 8])));
        let differences = |values, start, steps| vmvnq_u32(vceqq_u32(values, vaddq_u32(vdupq_n_u32(start), steps)));
        let wide = |half| bytemuck::cast::<_, WideLanes>(vreinterpretq_u64_u32(half));
        let narrow = |half: WideLanes| vreinterpretq_u32_u64(bytemuck::cast(half));
        let join = move |a, b| [wide(vzip1q_u32(a, b)), wide(vzip2q_u32(a, b))];
        let split = move |a, b| [vuzp1q_u32(narrow(a), narrow(b)), vuzp2q_u32(narrow(a), narrow(b))];
        (signs, differences, |a, b| vorrq_u32(a, b), join, split)
    }

    const { assert!(cfg!(target_feature = "neon")) };
    // SAFETY: the whole program is compiled for NEON, as asserted above.
    unsafe { neon() }
}

#[cfg(not(any(target_arch = "wasm32", target_arch = "aarch64")))]
#[inline(always)]
pub fn plain_host() -> impl Host {
    use std::array::from_fn;
    let signs = |chunk| lanes(chunk).iter().rfold(0, |signs, value| signs << 1 | value >> 31);
    let differences = |values, start: u32, steps| {
        let differs = |at: usize| lanes(values)[at] != start.wrapping_add(lanes(steps)[at]);
        chunk(from_fn(|at| u32::from(differs(at)).wrapping_neg()))
    };
    let join = |low, high| {
        bytemuck::cast::<[u64; CHUNK_LANES], _>(from_fn(|at| {
            u64::from(lanes(low)[at]) | u64::from(lanes(high)[at]) << 32
        }))
    };
    let split = |first: WideLanes, second| {
        let values: [u64; CHUNK_LANES] = bytemuck::cast([first, second]);
        [chunk(values.map(|value| value as u32)), chunk(values.map(|value| (value >> 32) as u32))]
    };
    (signs, differences, |a, b| chunk(from_fn(|at| lanes(a)[at] | lanes(b)[at])), join, split)
}

/// Repeats a block up to eight times. The compiler would keep some loops this long, and their chunks in memory, and
/// unroll others too late to vectorise them well.
macro_rules! unrolled {
    ($count:expr, |$at:ident| $body:block) => {
        $crate::engine::simd::unrolled!($count, $at $body 0 1 2 3 4 5 6 7)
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

pub(crate) use {for_each_chunk, host, unrolled};

/// Copies the active lanes.
#[inline(always)]
pub fn blend(old: &SharedRow, new: &Chunks, active: u32) {
    if active == u32::MAX {
        for_each_chunk!(|at| { old[at].set(new[at]) });
        return;
    }
    for_each_chunk!(|at| {
        let (mut lanes, new, mask) = (lanes(old[at].get()), lanes(new[at]), mask(active, at));
        for place in 0..CHUNK_LANES {
            lanes[place] ^= (lanes[place] ^ new[place]) & mask[place];
        }
        old[at].set(chunk(lanes));
    });
}
