//! The fast path of a hot operation: one function that goes from registers to registers, with all else worked out at
//! lowering.

use std::hint::black_box;

use multiversion::multiversion;

use super::kernel::{Batch, compute};
use super::operand::{Part, Place, Source, Vector, blend};
use super::operation::{Arithmetic, uses_floats};
use super::step::Step;
use crate::float::{Exceptions, Mode};
use crate::isa::{File, Isa, scalar};
use crate::registers::{ROW_LANES, RegisterFile, Row};

/// Runs a step from one row on. The last argument holds the flags of the rows before.
pub type DirectKernel = fn(&Step, &mut RegisterFile, usize, u64) -> Exceptions;

/// The places of a VGPR operand's two dwords among the rows of the file, for lanes 0 to 31.
type RowPlaces = [u16; 2];

/// With more variants, a `match` would become a jump table, which costs more than the arithmetic when mispredicted.
#[derive(Clone, Copy, Debug)]
#[repr(u8)]
enum Input {
    Rows(RowPlaces),
    /// A pair of scalar registers that need no privilege, unless there is a constant.
    Uniform {
        scalar: u8,
        constant: Option<u64>,
    },
    Other,
}

#[derive(Clone, Debug)]
pub struct Direct {
    kernel: DirectKernel,
    /// The bits of MODE that rule this path out if they differ from [`Mode::KEEP_DENORMALS`].
    mode_bits: u32,
    inputs: [Input; 3],
    /// `None` for AGPRs.
    output: Option<RowPlaces>,
    /// How many rows the VGPRs need, to have all of the operands.
    rows_needed: usize,
    /// The scalar register with the carries of row 0.
    carries: u8,
}

impl Direct {
    /// What stands in for a step that has no fast path.
    pub const NONE: Self = Self {
        kernel: |step, registers, _, _| step.run_on(registers, u64::MAX),
        mode_bits: 0,
        inputs: [Input::Other; 3],
        output: None,
        rows_needed: 0,
        carries: 0,
    };

    /// `None` if the step needs anything that this path leaves out.
    pub fn new(step: &Step, isa: Isa) -> Option<Self> {
        let operation = step.operation;
        let kernel = operation.kernels.direct.filter(|_| is_simple(step))?();
        let Place::Scalar(carries @ ..scalar::TTMP0) = step.carries else { return None };
        let (rows, mut rows_needed) = ((isa.wave().lanes() / ROW_LANES) as u16, 0);
        let mut places = |register: Vector| {
            (register.file == File::Vector).then(|| {
                rows_needed = rows_needed.max((register.index + 2) * rows);
                [register.index * rows, (register.index + 1) * rows]
            })
        };
        let inputs = step.sources.each_ref().map(|source| match (source.place, source.is_bare) {
            (Place::Vector(register), _) => places(register).map_or(Input::Other, Input::Rows),
            (Place::Scalar(index @ ..scalar::TTMP0), true) => Input::Uniform { scalar: index as u8, constant: None },
            (Place::Constant(value), true) => Input::Uniform { scalar: 0, constant: Some(value) },
            _ => Input::Other,
        });
        let output = places(step.destination.register);
        let formats = operation.sources.iter().chain([&operation.result]).filter_map(|kind| kind.float);
        let float_bits = formats.fold(0, |bits, format| bits | Mode::UNUSUAL_ROUNDING | Mode::denormal_bits(format));
        let mode_bits = Mode::new(isa.family(), 0).indexing_bits() | float_bits;
        Some(Self { kernel, mode_bits, inputs, output, rows_needed: rows_needed.into(), carries: carries as u8 })
    }

    #[inline(always)]
    pub fn run(&self, step: &Step, registers: &mut RegisterFile) -> Exceptions {
        (self.kernel)(step, registers, 0, 0)
    }
}

fn is_simple(step: &Step) -> bool {
    let source_fits = |(index, source): (usize, &Source)| match source.place {
        Place::Vector(register) => register.relative.is_none() && step.operation.kernels.uniform >> index & 1 == 0,
        _ => true,
    };
    let has_modifier = step.dpp.is_some() || step.output_power != 0 || step.clamps_float || step.controls.clamp;
    let writes_plainly = step.scalar_result.is_none()
        && step.destination.register.relative.is_none()
        && (step.destination.part == Part::WHOLE || step.operation.result.bits < 32);
    !has_modifier && writes_plainly && step.sources.iter().enumerate().all(source_fits)
}

#[multiversion(targets("x86_64+avx2+fma+bmi1+bmi2+lzcnt+popcnt"))]
pub fn kernel<A: Arithmetic>() -> DirectKernel {
    |step, registers, row, flags| {
        let (direct, row) = (&step.direct, row % 2);
        let uses_floats = const { uses_floats(A::SOURCES, A::RESULT) };
        let is_unusual = (registers.mode.bits ^ Mode::KEEP_DENORMALS) & direct.mode_bits != 0;
        if is_unusual || uses_floats && registers.tracks_exceptions {
            return step.run_on(registers, u64::MAX);
        }
        if registers.vgpr_rows().len() < direct.rows_needed {
            return allocate_and_run(step, registers);
        }
        let Some(new_flags) = run_row::<A>(step, registers, row) else {
            // No hot operation that can be in doubt has flags, so the row before stands.
            return step.run_on(registers, u64::MAX << (row * ROW_LANES));
        };
        let flags = if A::HAS_FLAG { flags | u64::from(new_flags) << (row * ROW_LANES) } else { 0 };
        if row + 1 < registers.rows_per_register() {
            // In a loop, the compiler would move the work of every rare case out in front of it.
            return (direct.kernel)(step, registers, 1, flags);
        }
        if A::HAS_FLAG {
            step.write_flags(registers, flags);
        }
        Exceptions::empty()
    }
}

#[cold]
fn allocate_and_run(step: &Step, registers: &mut RegisterFile) -> Exceptions {
    registers.rows_mut(File::Vector, 0, (step.direct.rows_needed / registers.rows_per_register()) as u16);
    step.direct.run(step, registers)
}

/// Returns the flags, or `None`, with nothing written, if a result is in doubt.
#[inline(always)]
fn run_row<A: Arithmetic>(step: &Step, registers: &mut RegisterFile, row: usize) -> Option<u32> {
    let (direct, vgprs) = (&step.direct, registers.vgpr_rows());
    // Binds `$rows` to a source's two dwords: in place if they are bare VGPRs, and otherwise made up on the stack.
    macro_rules! fetch {
        ($rows:ident, $index:literal) => {
            let (low, high);
            let source = &step.sources[$index];
            let is_wide = const { A::SOURCES.len() > $index && A::SOURCES[$index].is_wide() };
            let varies = const { A::UNIFORM >> $index & 1 == 0 };
            let vgpr = |place: u16| &vgprs[usize::from(place) + row];
            let $rows = match direct.inputs[$index] {
                _ if const { A::SOURCES.len() <= $index } => [&Row::ZERO; 2],
                Input::Rows(at) if varies && source.is_bare => [vgpr(at[0]), vgpr(at[usize::from(is_wide)])],
                Input::Rows(at) if varies => {
                    low = modified(source, 0, vgpr(at[0]));
                    high = if is_wide { modified(source, 1, vgpr(at[1])) } else { Row::ZERO };
                    [&low, &high]
                }
                Input::Other if varies => {
                    low = read(source, registers, 0, row);
                    high = if is_wide { read(source, registers, 1, row) } else { Row::ZERO };
                    [&low, &high]
                }
                input => {
                    let value = match input {
                        Input::Uniform { scalar, constant } => {
                            constant.unwrap_or(registers.scalar_pair(u16::from(scalar % 128)))
                        }
                        _ => read(source, registers, 0, 0).0[0].into(),
                    };
                    (low, high) = (Row([value as u32; ROW_LANES]), Row([(value >> 32) as u32; ROW_LANES]));
                    keep_in_memory(varies, &low);
                    keep_in_memory(is_wide, &high);
                    [&low, &high]
                }
            };
        };
    }
    fetch!(a, 0);
    fetch!(b, 1);
    fetch!(c, 2);
    let batch = Batch {
        sources: [a, b, c],
        carries: registers.scalar[usize::from(direct.carries % 128) + row],
        active: registers.scalar[usize::from(scalar::EXEC) + row],
        first_lane: (row * ROW_LANES) as u32,
        mode: registers.mode.with_denormals(true),
        controls: step.controls,
    };
    let (active, mut low, mut high) = (batch.active, Row::ZERO, Row::ZERO);
    let flags = if A::HAS_FLAG && A::RESULT.bits > 0 && step.flags.is_none() {
        // A second copy of the loop, from which the compiler drops the carry that goes to `null`.
        compute::<A>(&batch, A::UNIFORM, &mut low, &mut high).map(|_| 0)
    } else {
        compute::<A>(&batch, A::UNIFORM, &mut low, &mut high)
    };
    keep_in_memory(A::RESULT.bits > 0, &low);
    keep_in_memory(A::RESULT.is_wide(), &high);
    let flags = flags?;
    if A::RESULT.bits > 0 {
        store::<A>(step, registers, 0, row, &low, active);
    }
    if A::RESULT.is_wide() {
        store::<A>(step, registers, 1, row, &high, active);
    }
    Some(flags)
}

#[inline(always)]
fn store<A: Arithmetic>(step: &Step, registers: &mut RegisterFile, dword: u16, row: usize, new: &Row, active: u32) {
    match step.direct.output {
        Some(at) if A::RESULT.bits >= 32 => {
            blend(&mut registers.vgpr_rows_mut()[usize::from(at[usize::from(dword)]) + row], new, active);
        }
        _ => step.destination.write(registers, dword, row, new, active),
    }
}

/// Otherwise the compiler breaks the row into 32 scalars, and does not find its way back to SIMD.
#[inline(always)]
fn keep_in_memory(is_used: bool, row: &Row) {
    if is_used {
        black_box(row);
    }
}

#[multiversion(targets("x86_64+avx2+fma+bmi1+bmi2+lzcnt+popcnt"))]
#[inline(never)]
fn modified(source: &Source, dword: u16, row: &Row) -> Row {
    source.modified(dword, row)
}

#[inline(never)]
fn read(source: &Source, registers: &RegisterFile, dword: u16, row: usize) -> Row {
    let mut values = Row::ZERO;
    source.read(registers, dword, row, &mut values);
    values
}
