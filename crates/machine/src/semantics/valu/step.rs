//! One operation applied to a wave: EXEC, DPP, the lane loop, output modifiers and the write.

use wavestep_code::isa::scalar;

use super::dpp::Dpp;
use super::operand::{Destination, Place, Source};
use super::operation::{Controls, Lane, Operation, uses_floats};
use super::row::{Batch, Results, RowLoop};
use crate::semantics::float::{Env, FloatFormat, Number};
use crate::state::mode::{Exceptions, Mode, Rounding};
use crate::state::registers::{LaneRow, ROW_LANES, RegisterFile, active_lanes};

#[derive(Clone, Debug)]
pub struct Step {
    /// A faster loop that the engine may attach. The plain one runs wherever that cannot vouch for its results.
    pub row_loop: Option<RowLoop>,
    pub uses_floats: bool,
    pub operation: &'static Operation,
    pub sources: [Source; 3],
    pub destination: Destination,
    /// For `v_s_rcp_f32` and its like, which work on one value whatever EXEC holds.
    pub scalar_result: Option<Place>,
    /// The mask that is read, the scalar register that gets the resulting mask, and whether EXEC does too.
    pub carries: Place,
    pub flags: Option<u16>,
    pub writes_exec: bool,
    pub controls: Controls,
    /// The power of two that `omod` multiplies a float result by, and whether that is then clamped.
    pub output_power: i32,
    pub clamps_float: bool,
    pub dpp: Option<Box<Dpp>>,
}

/// What a step is about to write.
struct Pending {
    rows: [Results; 2],
    active: u64,
}

impl Step {
    /// With no operands yet.
    pub fn new(operation: &'static Operation) -> Self {
        Self {
            row_loop: None,
            uses_floats: uses_floats(operation.sources, operation.result),
            operation,
            sources: [Source::bare(Place::Constant(0)); 3],
            destination: Destination::UNUSED,
            scalar_result: None,
            carries: Place::Constant(0),
            flags: None,
            writes_exec: false,
            controls: Controls::default(),
            output_power: 0,
            clamps_float: false,
            dpp: None,
        }
    }

    /// The general path, for the rows from `first_row` on.
    #[inline(never)]
    pub fn run_from(&self, first_row: usize, registers: &mut RegisterFile) -> Exceptions {
        let mut pending = Pending { rows: [Results::ZERO; 2], active: u64::MAX << (first_row * ROW_LANES) };
        let raised = compute(self, registers, &mut pending);
        write(self, registers, &pending, first_row);
        record(registers, raised)
    }

    /// The first scalar register of each mask that gets the flags.
    pub fn flag_registers(&self) -> impl Iterator<Item = u16> {
        self.flags.into_iter().chain(self.writes_exec.then_some(scalar::EXEC))
    }

    /// The row loop, if it can stand in for the plain loop.
    fn row_loop(&self, registers: &RegisterFile) -> Option<RowLoop> {
        let needs_exact = registers.tracks_exceptions || registers.mode.bits & Mode::UNUSUAL_ROUNDING != 0;
        self.row_loop.filter(|_| !(self.controls.clamp || self.uses_floats && needs_exact))
    }

    /// The plain loop: one call of the operation for each active lane.
    fn compute_plainly(&self, batch: &Batch<'_>, results: &mut Results) -> Exceptions {
        let mut lane = Lane { env: Env::new(batch.mode), index: 0, carry: false, controls: batch.controls };
        results.flags = 0;
        for index in active_lanes(batch.active.into()) {
            (lane.index, lane.carry) = (batch.first_lane + index as u32, batch.carries >> index & 1 == 1);
            let (value, flag) = (self.operation.apply)(&lane, [0, 1, 2].map(|source| batch.source(source, index)));
            results.set(index, value);
            results.flags |= u32::from(flag) << index;
        }
        lane.raised()
    }

    /// The power of two of `omod`, unless MODE turns that off.
    fn power_under(&self, mode: Mode) -> i32 {
        let Some(format) = self.operation.result.float.filter(|_| self.output_power != 0) else { return 0 };
        let flushes = mode.flushes_outputs(format) || mode.is_captured() && self.operation.names.starts_with("cube");
        if !mode.features().ieee_mode || !mode.ieee() && flushes { self.output_power } else { 0 }
    }

    /// MODE as the operation sees it. On captured chips, a result that `omod` will scale is flushed as it is rounded.
    fn mode_for_operation(&self, mode: Mode) -> Mode {
        match self.operation.result.float {
            Some(format) if mode.is_captured() && self.power_under(mode) != 0 => mode.flushing_outputs(format),
            _ => mode,
        }
    }

    /// `omod` and `clamp`, on each float of each result.
    fn modify_outputs(&self, format: FloatFormat, batch: &Batch<'_>, results: &mut Results) -> Exceptions {
        let (mode, power) = (batch.mode, self.power_under(batch.mode));
        let rounds_to_nearest = mode.is_captured() && self.operation.is_transcendental;
        let scaling = if rounds_to_nearest { mode.with_rounding(Rounding::NearestEven) } else { mode };
        let (env, width) = (Env::new(scaling.with_denormals(false)), format.width());
        if power == 0 && self.clamps_float && width == self.operation.result.bits && width <= 32 {
            // The usual case, in a form that compiles to SIMD.
            let mask = u32::MAX >> (32 - width);
            results.dwords[0].0.iter_mut().for_each(|bits| *bits = clamp(mode, format, (*bits & mask).into()) as u32);
            return Exceptions::empty();
        }
        for lane in active_lanes(batch.active.into()) {
            let value = u64::from(results.dwords[0].0[lane]) | u64::from(results.dwords[1].0[lane]) << 32;
            let modified = (0..self.operation.result.bits).step_by(width as usize).fold(0, |all, shift| {
                let bits = value >> shift & u64::MAX >> (64 - width);
                let bits = if power == 0 { bits } else { scale(&env, format, bits, power) };
                all | (if self.clamps_float { clamp(mode, format, bits) } else { bits }) << shift
            });
            results.set(lane, modified);
        }
        env.raised()
    }
}

/// `omod` flushes denormals, and turns -0 into +0.
fn scale(env: &Env, format: FloatFormat, bits: u64, power: i32) -> u64 {
    match env.decode(format, bits) {
        Number::Finite(value) if value.significand == 0 => 0,
        Number::Finite(value) if value.magnitude() + power < 1 - format.bias => {
            env.raise(Exceptions::UNDERFLOW | Exceptions::INEXACT);
            bits & format.sign_bit()
        }
        number => env.encode(format, number.scaled(power)),
    }
}

/// To the range from 0 to 1.
#[inline(always)]
fn clamp(mode: Mode, format: FloatFormat, bits: u64) -> u64 {
    if bits & format.magnitude_mask() > format.exponent_mask() {
        return if mode.clamps_nan_to_zero() { 0 } else { bits };
    }
    if bits & format.sign_bit() != 0 { 0 } else { bits.min(format.one()) }
}

/// Runs at most two steps, both of which read before either writes.
pub fn run_together(steps: &[Step], registers: &mut RegisterFile) -> Exceptions {
    let mut pending = [(); 2].map(|()| Pending { rows: [Results::ZERO; 2], active: u64::MAX });
    let mut raised = Exceptions::empty();
    for (step, pending) in steps.iter().zip(&mut pending) {
        raised |= compute(step, registers, pending);
    }
    for (step, pending) in steps.iter().zip(&pending) {
        write(step, registers, pending, 0);
    }
    record(registers, raised)
}

/// Adds exceptions to the sticky flags, if those are kept, and returns the ones that count.
pub fn record(registers: &mut RegisterFile, raised: Exceptions) -> Exceptions {
    let raised = if registers.tracks_exceptions { raised } else { Exceptions::empty() };
    registers.exceptions |= raised;
    raised
}

fn compute(step: &Step, registers: &RegisterFile, pending: &mut Pending) -> Exceptions {
    let (readers, writers) = step.dpp.as_ref().map_or((0, u64::MAX), |dpp| dpp.readers_and_writers(registers));
    pending.active &= if step.scalar_result.is_some() { 1 } else { registers.exec() & writers };
    let carries = step.carries.uniform(registers);
    let mut values = [[LaneRow::ZERO; 2]; 3];
    let mut raised = Exceptions::empty();
    for (row, results) in pending.rows.iter_mut().enumerate() {
        let first_lane = (row * ROW_LANES) as u32;
        let active = (pending.active >> first_lane) as u32;
        if active == 0 {
            continue;
        }
        for (index, (kind, source)) in step.operation.sources.iter().zip(&step.sources).enumerate() {
            for dword in 0..=u16::from(kind.is_wide()) {
                let values = &mut values[index][usize::from(dword)];
                match &step.dpp {
                    Some(dpp) if index == dpp.moved => {
                        dpp.read(&source.place.lanes(registers, dword), readers, row, values);
                        source.modify(dword, values);
                    }
                    _ => source.read(registers, dword, row, values),
                }
            }
        }
        let batch = Batch {
            sources: values.each_ref().map(<[LaneRow; 2]>::each_ref),
            carries: (carries >> first_lane) as u32,
            active,
            first_lane,
            mode: step.mode_for_operation(registers.mode),
            controls: step.controls,
        };
        if !step.row_loop(registers).is_some_and(|row_loop| row_loop(&batch, results)) {
            raised |= step.compute_plainly(&batch, results);
        }
        if let Some(format) = step.operation.result.float.filter(|_| step.clamps_float || step.output_power != 0) {
            raised |= step.modify_outputs(format, &batch, results);
        }
    }
    raised
}

fn write(step: &Step, registers: &mut RegisterFile, pending: &Pending, first_row: usize) {
    if let Some(place) = step.scalar_result {
        if let Place::Scalar(index) = place {
            registers.write_scalar(index, pending.rows[0].dwords[0].0[0]);
        }
        return;
    }
    for (row, results) in pending.rows.iter().enumerate().take(registers.rows_per_register()).skip(first_row) {
        for dword in 0..step.operation.result.dwords() {
            let active = (pending.active >> (row * ROW_LANES)) as u32;
            step.destination.write(registers, dword, row, &results.dwords[usize::from(dword)], active);
        }
        for first in step.flag_registers() {
            registers.write_scalar(first + row as u16, results.flags);
        }
    }
}
