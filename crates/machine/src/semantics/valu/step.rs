//! One operation applied to a wave: EXEC, DPP, the lane loop, output modifiers and the write.

use multiversion::multiversion;
use wavestep_code::isa::scalar;

use super::dpp::Dpp;
use super::operand::{Destination, Place, Source};
use super::operation::{Controls, Lane, Operation, uses_floats};
use super::output::Floats;
use super::row::{Batch, Masks, Results, RowLoop};
use crate::semantics::float::Env;
use crate::state::mode::{Exceptions, Mode, Rounding};
use crate::state::registers::{LaneRow, ROW_LANES, RegisterFile, active_lanes};

#[derive(Clone, Debug)]
pub struct Step {
    /// A faster loop that the engine may attach. The plain one runs for the lanes that it cannot vouch for.
    pub row_loop: Option<RowLoop>,
    /// The bits of MODE that rule the row loop out. Only an operation on floats has any.
    pub unusual_rounding: u32,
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
    flags: [u32; 2],
    active: u64,
}

impl Pending {
    fn from_row(first: usize) -> Self {
        Self { rows: [[LaneRow::ZERO; 2]; 2], flags: [0; 2], active: u64::MAX << (first * ROW_LANES) }
    }
}

impl Step {
    /// With no operands yet.
    pub fn new(operation: &'static Operation) -> Self {
        let uses_floats = uses_floats(operation.sources, operation.result);
        Self {
            row_loop: None,
            unusual_rounding: if uses_floats { Mode::unusual_rounding(operation.result.float) } else { 0 },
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
        let mut pending = Pending::from_row(first_row);
        let raised = compute(self, registers, &mut pending);
        write(self, registers, &pending, first_row);
        record(registers, raised)
    }

    /// The first scalar register of each mask that gets the flags.
    pub fn flag_registers(&self) -> impl Iterator<Item = u16> {
        self.flags.into_iter().chain(self.writes_exec.then_some(scalar::EXEC))
    }

    /// The row loop, if it can stand in for the plain loop.
    #[inline(always)]
    pub fn row_loop(&self, registers: &RegisterFile) -> Option<RowLoop> {
        let exacting_bits = if registers.tracks_exceptions { u32::MAX } else { registers.mode.bits };
        self.row_loop.filter(|_| exacting_bits & self.unusual_rounding == 0 && !self.controls.clamp)
    }

    #[inline(always)]
    pub fn modifies_outputs(&self) -> bool {
        self.clamps_float || self.output_power != 0
    }

    /// One row's results, with their modifiers applied. Returns its flags.
    #[inline(always)]
    pub fn compute_row(
        &self,
        row_loop: Option<RowLoop>,
        batch: &mut Batch<'_>,
        results: &mut Results,
        raised: &mut Exceptions,
    ) -> u32 {
        if self.output_power != 0 {
            batch.mode = self.mode_for_operation(batch.mode);
        }
        let Masks { mut flags, doubts } = match row_loop {
            Some(row_loop) => row_loop(batch, results),
            None => Masks { flags: 0, doubts: batch.active },
        };
        if doubts != 0 {
            flags = flags & !doubts | self.compute_plainly(batch, doubts, results, raised);
        }
        if self.modifies_outputs() {
            *raised |= self.modify_outputs(batch, results);
        }
        flags
    }

    /// The plain loop: one call of the operation for each of these lanes. Returns their flags.
    #[inline(never)]
    fn compute_plainly(&self, batch: &Batch<'_>, lanes: u32, results: &mut Results, raised: &mut Exceptions) -> u32 {
        let mut lane = Lane { env: Env::new(batch.mode), index: 0, carry: false, controls: batch.controls };
        let mut flags = 0;
        for index in active_lanes(lanes.into()) {
            (lane.index, lane.carry) = (batch.first_lane + index as u32, batch.carries >> index & 1 == 1);
            let (value, flag) = (self.operation.apply)(&lane, [0, 1, 2].map(|source| batch.source(source, index)));
            (results[0].0[index], results[1].0[index]) = (value as u32, (value >> 32) as u32);
            flags |= u32::from(flag) << index;
        }
        *raised |= lane.raised();
        flags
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
    #[inline(never)]
    fn modify_outputs(&self, batch: &Batch<'_>, results: &mut Results) -> Exceptions {
        let Some(format) = self.operation.result.float else { return Exceptions::empty() };
        let (mode, power) = (batch.mode, self.power_under(batch.mode));
        let rounds_to_nearest = mode.is_captured() && self.operation.is_transcendental;
        let scaling = if rounds_to_nearest { mode.with_rounding(Rounding::NearestEven) } else { mode };
        let env = Env::new(scaling.with_denormals(false));
        for bit in [0, format.width()].into_iter().filter(|&bit| bit < self.operation.result.bits) {
            let mut floats = Floats::at(bit, format, results);
            if power != 0 {
                floats.scale(&env, power, batch.active);
            }
            if self.clamps_float {
                floats.clamp(mode);
            }
        }
        env.raised()
    }
}

/// Runs at most two steps, both of which read before either writes.
pub fn run_together(steps: &[Step], registers: &mut RegisterFile) -> Exceptions {
    let mut pending = [Pending::from_row(0), Pending::from_row(0)];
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

#[multiversion(targets("x86_64+avx2+fma+bmi1+bmi2+lzcnt+popcnt"))]
fn compute(step: &Step, registers: &RegisterFile, pending: &mut Pending) -> Exceptions {
    let (readers, writers) = step.dpp.as_ref().map_or((0, u64::MAX), |dpp| dpp.readers_and_writers(registers));
    pending.active &= if step.scalar_result.is_some() { 1 } else { registers.exec() & writers };
    let carries = step.carries.uniform(registers);
    let mut rooms = [[LaneRow::ZERO; 2]; 3];
    let mut raised = Exceptions::empty();
    for (row, results) in pending.rows.iter_mut().enumerate() {
        let first_lane = (row * ROW_LANES) as u32;
        let active = (pending.active >> first_lane) as u32;
        if active == 0 {
            continue;
        }
        let mut sources = [[&LaneRow::ZERO; 2]; 3];
        for (index, (kind, rooms)) in step.operation.sources.iter().zip(&mut rooms).enumerate() {
            let source = &step.sources[index];
            for (dword, room) in (0..kind.dwords()).zip(rooms) {
                sources[index][usize::from(dword)] = match &step.dpp {
                    Some(dpp) if index == dpp.moved => {
                        dpp.read(&source.place.lanes(registers, dword), readers, row, room);
                        source.modify(dword, room);
                        room
                    }
                    _ => source.row(registers, dword, row, room),
                };
            }
        }
        let batch = &mut Batch {
            sources,
            carries: (carries >> first_lane) as u32,
            active,
            first_lane,
            mode: registers.mode,
            controls: step.controls,
        };
        pending.flags[row] = step.compute_row(step.row_loop(registers), batch, results, &mut raised);
    }
    raised
}

fn write(step: &Step, registers: &mut RegisterFile, pending: &Pending, first_row: usize) {
    if let Some(place) = step.scalar_result {
        if let Place::Scalar(index) = place {
            registers.write_scalar(index, pending.rows[0][0].0[0]);
        }
        return;
    }
    for (row, results) in pending.rows.iter().enumerate().take(registers.rows_per_register()).skip(first_row) {
        for dword in 0..step.operation.result.dwords() {
            let active = (pending.active >> (row * ROW_LANES)) as u32;
            step.destination.write(registers, dword, row, &results[usize::from(dword)], active);
        }
        for first in step.flag_registers() {
            registers.write_scalar(first + row as u16, pending.flags[row]);
        }
    }
}
