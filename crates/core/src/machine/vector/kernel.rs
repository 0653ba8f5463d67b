//! Loops that are compiled around one operation, and so become SIMD. They answer to the plain path of [`super::step`].

use multiversion::multiversion;

use super::{
    operand::{LANE_BITS, Place, Source},
    operation::{Arithmetic, Controls, Lane},
    step::{self, Step},
};
use crate::{
    isa::scalar,
    machine::{
        float::{Env, Exceptions, Mode},
        registers::{ROW_LANES, RegisterFile, Row},
    },
};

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

/// The loops that an operation has besides the plain one, which all operations share. Each costs download size.
#[derive(Clone, Copy, Debug)]
pub struct Kernels {
    /// Computes one row, and returns whether the results can be trusted.
    pub row: Option<fn(&Batch<'_>, &mut Results) -> bool>,
    /// Runs a whole step, from register to register.
    pub direct: Option<step::Runner>,
    /// The sources that `direct` needs to be the same in all lanes.
    pub uniform: u8,
}

impl Kernels {
    pub const PLAIN: Self = Self { row: None, direct: None, uniform: 0 };

    pub const fn quick<A: Arithmetic>() -> Self {
        Self { row: Some(row::<A>), ..Self::PLAIN }
    }

    /// For the operations that inner loops are made of.
    pub const fn hot<A: Arithmetic>() -> Self {
        Self { direct: Some(direct::<A>), uniform: A::UNIFORM, ..Self::quick::<A>() }
    }
}

#[inline(always)]
fn compute<A: Arithmetic>(batch: &Batch<'_>, uniform: u8, results: &mut Results) -> bool {
    let controls = Controls { clamp: false, ..batch.controls };
    let (mut flags, mut doubts) = (0, 0);
    for (index, bit) in LANE_BITS.into_iter().enumerate() {
        let source = |source: usize| batch.source(source, if uniform >> source & 1 == 1 { 0 } else { index });
        let lane = Lane {
            env: Env::quick(batch.mode),
            index: batch.first_lane + index as u32,
            carry: batch.carries & bit != 0,
            controls,
        };
        let (value, flag) = A::apply(&lane, [source(0), source(1), source(2)]);
        results.dwords[0].0[index] = value as u32;
        if A::RESULT.is_wide() {
            results.dwords[1].0[index] = (value >> 32) as u32;
        }
        flags |= if flag { bit } else { 0 };
        doubts |= if lane.is_doubtful() { bit } else { 0 };
    }
    results.flags = flags & batch.active;
    doubts & batch.active == 0
}

#[multiversion(targets("x86_64+avx2+fma+bmi1+bmi2+lzcnt+popcnt"))]
fn row<A: Arithmetic>(batch: &Batch<'_>, results: &mut Results) -> bool {
    compute::<A>(batch, 0, results)
}

/// For a step that [`Step::is_direct`], while MODE is as it usually is.
#[multiversion(targets("x86_64+avx2+fma+bmi1+bmi2+lzcnt+popcnt"))]
fn direct<A: Arithmetic>(step: &Step, registers: &mut RegisterFile) -> Exceptions {
    if !step.suits_direct(registers) {
        return step.run_on(registers, u64::MAX);
    }
    let exec = registers.exec();
    let carries = step.carries.uniform(registers);
    let mut flags = 0;
    for row in 0..registers.rows_per_register() {
        let first_lane = (row * ROW_LANES) as u32;
        let active = (exec >> first_lane) as u32;
        let [mut a, mut b, mut c] = [[None; 2]; 3];
        let batch = Batch {
            sources: [
                fetch::<A>(step, 0, registers, row, &mut a),
                fetch::<A>(step, 1, registers, row, &mut b),
                fetch::<A>(step, 2, registers, row, &mut c),
            ],
            carries: (carries >> first_lane) as u32,
            active,
            first_lane,
            mode: registers.mode.with_denormals(true),
            controls: step.controls,
        };
        let mut results = Results::ZERO;
        if !compute::<A>(&batch, A::UNIFORM, &mut results) {
            // No hot operation that can doubt has a flag, so the rows already written stand.
            return step.run_on(registers, u64::MAX << first_lane);
        }
        flags |= u64::from(results.flags) << first_lane;
        for dword in 0..A::RESULT.bits.div_ceil(32) as usize {
            let target = step.destination.register;
            let old = registers.row_mut(target.file, target.index + dword as u16, row);
            if A::RESULT.bits < 32 {
                step.destination.merge(old, &results.dwords[0], active);
            } else {
                blend(old, &results.dwords[dword], active);
            }
        }
    }
    if A::HAS_FLAG {
        write_flags(step, registers, flags);
    }
    Exceptions::empty()
}

/// The rows of a source: in place if it is a bare register, and otherwise made up in `spare`.
#[inline(always)]
fn fetch<'a, A: Arithmetic>(
    step: &Step,
    index: usize,
    registers: &'a RegisterFile,
    row: usize,
    [low, high]: &'a mut [Option<Row>; 2],
) -> [&'a Row; 2] {
    let Some(kind) = A::SOURCES.get(index) else { return [&Row::ZERO; 2] };
    let source: &Source = &step.sources[index];
    match source.place {
        Place::Vector(register) if source.is_bare && A::UNIFORM >> index & 1 == 0 => {
            let dword = |dword: u16| registers.row(register.file, register.index + dword, row);
            [dword(0), if kind.is_wide() { dword(1) } else { &Row::ZERO }]
        }
        place if source.is_bare => {
            let value = if kind.is_wide() { place.uniform(registers) } else { place.uniform_dword(registers).into() };
            let high = if kind.is_wide() { high.insert(Row([(value >> 32) as u32; ROW_LANES])) } else { &Row::ZERO };
            [low.insert(Row([value as u32; ROW_LANES])), high]
        }
        _ => {
            let high = if kind.is_wide() { high.insert(read(source, registers, 1, row)) } else { &Row::ZERO };
            [low.insert(read(source, registers, 0, row)), high]
        }
    }
}

#[multiversion(targets("x86_64+avx2+fma+bmi1+bmi2+lzcnt+popcnt"))]
#[inline(never)]
fn read(source: &Source, registers: &RegisterFile, dword: u16, row: usize) -> Row {
    source.read(registers, dword, row)
}

#[inline(always)]
pub fn blend(old: &mut Row, new: &Row, active: u32) {
    if active == u32::MAX {
        *old = *new;
        return;
    }
    for ((old, new), bit) in old.0.iter_mut().zip(new.0).zip(LANE_BITS) {
        *old ^= (*old ^ new) & if active & bit == bit { u32::MAX } else { 0 };
    }
}

#[inline(always)]
pub fn write_flags(step: &Step, registers: &mut RegisterFile, flags: u64) {
    if let Some(first) = step.flags {
        registers.write_mask(first, flags);
    }
    if step.writes_exec {
        registers.write_mask(scalar::EXEC, flags);
    }
}
