//! An operation on one chunk of lanes, as its own handler has it compiled in.

use crate::engine::simd::{self, Any, CHUNK_LANES, Chunk, Host, Lanes, SharedRow};
use crate::semantics::float::Env;
use crate::semantics::valu::operation::{Arithmetic, Controls, Lane};
use crate::state::mode::Mode;

#[derive(Clone, Copy)]
pub enum Operand<'a> {
    Rows([&'a SharedRow; 2]),
    Uniform(u32),
}

pub struct Sources<'a> {
    pub sources: [Operand<'a>; 3],
    pub carries: u32,
    pub first_lane: u32,
    pub mode: Mode,
    pub controls: Controls,
}

/// One chunk's two dwords of results, and its masks.
pub struct Computed {
    pub result: [Chunk; 2],
    pub is_set: Chunk,
    pub is_doubtful: Chunk,
}

/// How the lanes of a chunk are handed to an operation.
pub trait Way {
    /// The doubtful lanes are noted in `doubts` too, which is quicker to test.
    fn compute<A: Arithmetic>(sources: &Sources<'_>, at: usize, doubts: &mut Any, host: impl Host) -> Computed;
}

/// As registers hold them.
pub struct InDwords;

impl Way for InDwords {
    #[inline(always)]
    fn compute<A: Arithmetic>(sources: &Sources<'_>, at: usize, doubts: &mut Any, host: impl Host) -> Computed {
        let computed =
            Self::with_carries::<A>(sources, at, &simd::lanes(host.mask(sources.carries >> (at * CHUNK_LANES))));
        host.note(doubts, computed.is_doubtful);
        computed
    }
}

impl InDwords {
    /// `carries` has all ones in the lanes that have one.
    #[inline(always)]
    pub fn with_carries<A: Arithmetic>(sources: &Sources<'_>, at: usize, carries: &Lanes) -> Computed {
        let dwords = [sources.dwords(0, at), sources.dwords(1, at), sources.dwords(2, at)];
        let [mut low, mut high, mut is_set, mut is_doubtful] = [[0; CHUNK_LANES]; 4];
        for place in 0..CHUNK_LANES {
            let lane = sources.lane(at * CHUNK_LANES + place, carries[place] >> 31 == 1);
            let (value, flag) =
                A::apply(&lane, [join(&dwords[0], place), join(&dwords[1], place), join(&dwords[2], place)]);
            (low[place], high[place]) = (value as u32, (value >> 32) as u32);
            is_set[place] = u32::from(flag).wrapping_neg();
            is_doubtful[place] = u32::from(lane.is_doubtful()).wrapping_neg();
        }
        let result = [simd::chunk(low), simd::chunk(high)];
        Computed { result, is_set: simd::chunk(is_set), is_doubtful: simd::chunk(is_doubtful) }
    }
}

#[inline(always)]
fn join([low, high]: &[Lanes; 2], place: usize) -> u64 {
    u64::from(low[place]) | u64::from(high[place]) << 32
}

/// As [`InDwords`], for a compare that is true under these relations. Only they are then worked out.
pub struct Comparing<const RELATIONS: u8>;

impl<const RELATIONS: u8> Way for Comparing<RELATIONS> {
    #[inline(always)]
    fn compute<A: Arithmetic>(sources: &Sources<'_>, at: usize, doubts: &mut Any, host: impl Host) -> Computed {
        let controls = Controls { table: RELATIONS, ..sources.controls };
        InDwords::compute::<A>(&Sources { controls, ..*sources }, at, doubts, host)
    }
}

/// In lanes of 64 bits. Their order is the host's choice, so the operation must not ask for a lane's index.
pub struct Joined;

impl Way for Joined {
    #[inline(always)]
    fn compute<A: Arithmetic>(sources: &Sources<'_>, at: usize, doubts: &mut Any, host: impl Host) -> Computed {
        let join = |source: usize| host.join([sources.fetch(source, 0, at), sources.fetch(source, 1, at)]);
        let (a, b, c) = (join(0), join(1), join(2));
        let carries = host.join([host.mask(sources.carries >> (at * CHUNK_LANES)); 2]);
        let [mut values, mut flags, mut doubtful] = [[[0; CHUNK_LANES / 2]; 2]; 3];
        simd::unrolled!(CHUNK_LANES, |index| {
            let (half, place) = (index / (CHUNK_LANES / 2), index % (CHUNK_LANES / 2));
            let lane = sources.lane(0, carries[half][place] >> 63 == 1);
            let (value, flag) = A::apply(&lane, [a[half][place], b[half][place], c[half][place]]);
            (values[half][place], flags[half][place]) = (value, u64::from(flag).wrapping_neg());
            doubtful[half][place] = u64::from(lane.is_doubtful()).wrapping_neg();
        });
        host.note_wide(doubts, doubtful[0]);
        host.note_wide(doubts, doubtful[1]);
        Computed { result: host.split(values), is_set: host.split(flags)[0], is_doubtful: host.split(doubtful)[0] }
    }
}

#[cfg(not(target_arch = "wasm32"))]
pub type Fused = InDwords;

/// WebAssembly has no fused multiply-add, and the way round that is written by hand for whole chunks.
#[cfg(target_arch = "wasm32")]
pub struct Fused;

#[cfg(target_arch = "wasm32")]
impl Way for Fused {
    #[inline(always)]
    fn compute<A: Arithmetic>(sources: &Sources<'_>, at: usize, doubts: &mut Any, host: impl Host) -> Computed {
        use crate::semantics::float::{F32, unfused};
        let env = Env::quickest(sources.mode);
        let input =
            |source: usize| simd::chunk(simd::lanes(sources.fetch(source, 0, at)).map(|it| env.input(F32(it)).0));
        let (result, is_doubtful) = unfused::fma_of_chunks([input(0), input(1), input(2)]);
        host.note(doubts, is_doubtful);
        Computed { result: [result; 2], is_set: simd::zero(), is_doubtful }
    }
}

impl Sources<'_> {
    #[inline(always)]
    fn fetch(&self, source: usize, dword: usize, at: usize) -> Chunk {
        match self.sources[source] {
            Operand::Rows(rows) => rows[dword][at].get(),
            Operand::Uniform(value) => simd::splat(if dword == 0 { value } else { 0 }),
        }
    }

    #[inline(always)]
    fn dwords(&self, source: usize, at: usize) -> [Lanes; 2] {
        [simd::lanes(self.fetch(source, 0, at)), simd::lanes(self.fetch(source, 1, at))]
    }

    #[inline(always)]
    fn lane(&self, index: usize, carry: bool) -> Lane {
        Lane { env: Env::quickest(self.mode), index: self.first_lane + index as u32, carry, controls: self.controls }
    }
}
