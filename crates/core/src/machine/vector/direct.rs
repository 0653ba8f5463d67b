//! The fast path of a hot operation: one function that goes from registers to registers, with all else worked out at
//! lowering.

use std::hint::black_box;

use multiversion::multiversion;

use super::{
    kernel::{Batch, compute},
    operand::{Part, Place, Source, blend},
    operation::Arithmetic,
    step::Step,
};
use crate::{
    isa::{File, Isa, scalar},
    machine::{
        float::Mode,
        registers::{ROW_LANES, RegisterFile, Row},
    },
};

/// Runs one row of a step, and returns its flags.
pub type DirectKernel = fn(&Step, &mut RegisterFile, usize) -> u32;

#[derive(Clone, Copy, Debug)]
enum Input {
    /// The places of the low and the high dword among the VGPRs' rows.
    Rows([u16; 2]),
    /// A scalar register that needs no privilege.
    Scalar(u8),
    Constant(u64),
    /// Anything else, and any source with a selector or a modifier.
    Other,
}

impl Input {
    fn new(source: &Source, rows: u16) -> Self {
        match source.place {
            _ if !source.is_bare => Self::Other,
            Place::Vector(at) if at.file == File::Vector => Self::Rows([at.index * rows, (at.index + 1) * rows]),
            Place::Scalar(index) if index < scalar::TTMP0 => Self::Scalar(index as u8),
            Place::Constant(value) => Self::Constant(value),
            _ => Self::Other,
        }
    }
}

#[derive(Clone, Debug)]
pub struct Direct {
    pub kernel: DirectKernel,
    /// The bits of MODE that rule this path out if they differ from [`Mode::KEEP_DENORMALS`].
    mode_bits: u32,
    inputs: [Input; 3],
    /// The scalar register with the carries of row 0.
    carries: u8,
}

impl Direct {
    /// `None` if the step needs anything that this path leaves out.
    pub fn new(step: &Step, isa: Isa) -> Option<Self> {
        let operation = step.operation;
        let source_fits = |(index, source): (usize, &Source)| match source.place {
            Place::Vector(register) => register.relative.is_none() && operation.kernels.uniform >> index & 1 == 0,
            _ => true,
        };
        let has_modifier = step.dpp.is_some() || step.output_power != 0 || step.clamps_float || step.controls.clamp;
        let writes_plainly = step.scalar_result.is_none()
            && step.destination.register.relative.is_none()
            && (step.destination.part == Part::WHOLE || operation.result.bits < 32);
        let Place::Scalar(carries @ ..scalar::TTMP0) = step.carries else { return None };
        if has_modifier || !writes_plainly || !step.sources.iter().enumerate().all(source_fits) {
            return None;
        }
        let formats = operation.sources.iter().chain([&operation.result]).filter_map(|kind| kind.float);
        let float_bits = formats.fold(0, |bits, format| bits | Mode::UNUSUAL_ROUNDING | Mode::denormal_bits(format));
        Some(Self {
            kernel: operation.kernels.direct?(),
            mode_bits: Mode::indexing_bits(isa.family()) | float_bits,
            inputs: step.sources.each_ref().map(|source| Input::new(source, (isa.wave().lanes() / ROW_LANES) as u16)),
            carries: carries as u8,
        })
    }

    #[inline(always)]
    pub fn suits(&self, mode: Mode) -> bool {
        (mode.bits ^ Mode::KEEP_DENORMALS) & self.mode_bits == 0
    }
}

#[multiversion(targets("x86_64+avx2+fma+bmi1+bmi2+lzcnt+popcnt"))]
pub fn kernel<A: Arithmetic>() -> DirectKernel {
    |step, registers, row| run::<A>(step, registers, row % 2)
}

#[inline(always)]
fn run<A: Arithmetic>(step: &Step, registers: &mut RegisterFile, row: usize) -> u32 {
    let Some(direct) = &step.direct else { return 0 };
    let active = registers.scalar[usize::from(scalar::EXEC) + row];
    // Binds `$rows` to a source's two dwords: in place if they are bare VGPRs, and otherwise made up on the stack.
    macro_rules! fetch {
        ($rows:ident, $index:literal) => {
            let (low, high, both);
            let is_wide = const { A::SOURCES.len() > $index && A::SOURCES[$index].is_wide() };
            let $rows = match direct.inputs[$index] {
                _ if const { A::SOURCES.len() <= $index } => [&Row::ZERO; 2],
                Input::Rows(at) if const { A::UNIFORM >> $index & 1 == 0 } => {
                    [registers.vgpr_row(usize::from(at[0]) + row), registers.vgpr_row(usize::from(at[1]) + row)]
                }
                Input::Other if const { A::UNIFORM >> $index & 1 == 0 } => {
                    both = read(&step.sources[$index], registers, is_wide, row);
                    both.each_ref()
                }
                input => {
                    let value = uniform(input, &step.sources[$index], registers);
                    (low, high) = (Row([value as u32; ROW_LANES]), Row([(value >> 32) as u32; ROW_LANES]));
                    keep_in_memory(A::UNIFORM >> $index & 1 == 0, &low);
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
        carries: registers.scalar.get(usize::from(direct.carries) + row).copied().unwrap_or(0),
        active,
        first_lane: (row * ROW_LANES) as u32,
        mode: registers.mode.with_denormals(true),
        controls: step.controls,
    };
    let (mut low, mut high) = (Row::ZERO, Row::ZERO);
    let flags = compute::<A>(&batch, A::UNIFORM, &mut low, &mut high);
    keep_in_memory(A::RESULT.bits > 0, &low);
    keep_in_memory(A::RESULT.is_wide(), &high);
    let Some(flags) = flags else {
        // No hot operation that can be in doubt has flags.
        step.run_on(registers, u64::from(u32::MAX) << (row * ROW_LANES));
        return 0;
    };
    let target = step.destination.register;
    match A::RESULT.bits {
        0 => {}
        1..32 => step.destination.merge(registers.row_mut(target.file, target.index, row), &low, active),
        _ => blend(registers.row_mut(target.file, target.index, row), &low, active),
    }
    if A::RESULT.is_wide() {
        blend(registers.row_mut(target.file, target.index + 1, row), &high, active);
    }
    flags
}

/// Otherwise the compiler breaks the row into 32 scalars, and does not find its way back to SIMD.
#[inline(always)]
fn keep_in_memory(is_used: bool, row: &Row) {
    if is_used {
        black_box(row);
    }
}

#[inline(always)]
fn uniform(input: Input, source: &Source, registers: &RegisterFile) -> u64 {
    match input {
        Input::Scalar(index) => registers.scalar_pair(u16::from(index % 128)),
        Input::Constant(value) => value,
        _ => unusual_uniform(source, registers),
    }
}

#[cold]
fn unusual_uniform(source: &Source, registers: &RegisterFile) -> u64 {
    read(source, registers, false, 0)[0].0[0].into()
}

#[multiversion(targets("x86_64+avx2+fma+bmi1+bmi2+lzcnt+popcnt"))]
#[inline(never)]
fn read(source: &Source, registers: &RegisterFile, is_wide: bool, row: usize) -> [Row; 2] {
    let mut rows = [Row::ZERO; 2];
    for (dword, values) in (0..=u16::from(is_wide)).zip(&mut rows) {
        source.read(registers, dword, row, values);
    }
    rows
}
