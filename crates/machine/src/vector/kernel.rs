//! Loops that are compiled around one operation, and so become SIMD. They answer to the plain path of [`super::step`].

use multiversion::multiversion;

use super::direct;
use super::operand::LANE_BITS;
use super::operation::{Arithmetic, Controls, Kind, Lane};
use crate::float::{Env, Mode};
use crate::quick::Kernel;
use crate::registers::Row;

/// The inputs of one row of lanes.
pub struct Batch<'a> {
    /// The low and high dwords of each source.
    pub sources: [[&'a Row; 2]; 3],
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
    pub dwords: [Row; 2],
    pub flags: u32,
}

impl Results {
    pub const ZERO: Self = Self { dwords: [Row::ZERO; 2], flags: 0 };

    #[inline(always)]
    pub fn set(&mut self, lane: usize, value: u64) {
        self.dwords[0].0[lane] = value as u32;
        self.dwords[1].0[lane] = (value >> 32) as u32;
    }
}

/// Computes one row, and returns whether the results can be trusted.
pub type RowKernel = fn(&Batch<'_>, &mut Results) -> bool;

/// The loops that an operation has besides the plain one, which all operations share. Each costs download size. These
/// functions return the version for the host's processor, so that it is chosen once, at lowering.
#[derive(Clone, Copy, Debug)]
pub struct Kernels {
    pub row: Option<fn() -> RowKernel>,
    pub direct: Option<fn(bool) -> Kernel>,
    /// The sources that the direct kernel needs to be the same in all lanes.
    pub uniform: u8,
}

impl Kernels {
    pub const PLAIN: Self = Self { row: None, direct: None, uniform: 0 };

    pub const fn quick<A: Arithmetic>() -> Self {
        Self { row: Some(row_kernel::<A>), ..Self::PLAIN }
    }

    /// For the operations that inner loops are made of.
    pub const fn hot<A: Arithmetic>() -> Self {
        Self { direct: Some(direct::kernel::<A>), uniform: A::UNIFORM, ..Self::quick::<A>() }
    }

    /// For the fused multiply-add of f32s, which is hotter still.
    pub const fn fused<A: Arithmetic>() -> Self {
        Self { direct: Some(direct::kernel::<Fused<A>>), ..Self::quick::<A>() }
    }
}

struct Fused<A>(A);

impl<A: Arithmetic> Arithmetic for Fused<A> {
    const SOURCES: &'static [Kind] = A::SOURCES;
    const RESULT: Kind = A::RESULT;
    const HAS_FLAG: bool = false;
    const UNIFORM: u8 = 0;

    #[inline(always)]
    fn apply(lane: &Lane, sources: [u64; 3]) -> (u64, bool) {
        A::apply(lane, sources)
    }

    #[cfg(target_arch = "wasm32")]
    #[inline(always)]
    fn apply_to_chunks(sources: [crate::simd::Chunk; 3]) -> Option<(crate::simd::Chunk, crate::simd::Chunk)> {
        Some(crate::float::unfused::fma_of_chunks(sources))
    }
}

/// A closure is compiled with the features of the function around it.
#[multiversion(targets("x86_64+avx2+fma+bmi1+bmi2+lzcnt+popcnt"))]
fn row_kernel<A: Arithmetic>() -> RowKernel {
    |batch, results| {
        let [low, high] = &mut results.dwords;
        compute::<A>(batch, low, high).map(|flags| results.flags = flags).is_some()
    }
}

/// Returns the flags, unless an active lane's result is in doubt.
#[inline(always)]
fn compute<A: Arithmetic>(batch: &Batch<'_>, low: &mut Row, high: &mut Row) -> Option<u32> {
    let controls = Controls { clamp: false, ..batch.controls };
    let (mut flags, mut doubts) = (0, 0);
    for (index, &bit) in LANE_BITS.iter().enumerate() {
        let source = |source: usize| batch.source(source, index);
        let lane = Lane {
            env: Env::quick(batch.mode),
            index: batch.first_lane + index as u32,
            carry: batch.carries & bit != 0,
            controls,
        };
        let (value, flag) = A::apply(&lane, [source(0), source(1), source(2)]);
        low.0[index] = value as u32;
        if A::RESULT.is_wide() {
            high.0[index] = (value >> 32) as u32;
        }
        flags |= if flag { bit } else { 0 };
        doubts |= if lane.is_doubtful() { bit } else { 0 };
    }
    (doubts & batch.active == 0).then_some(flags & batch.active)
}
