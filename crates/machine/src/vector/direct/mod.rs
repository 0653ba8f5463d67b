//! The fast path of a vector step: one kernel for each row, from registers to registers.

mod own;

use std::cell::Cell;
use std::rc::Rc;

use multiversion::multiversion;
pub use own::kernel;

use super::kernel::{Batch, Results};
use super::operand::{Part, Place, Source, blend};
use super::operation::{Controls, Kind};
use super::step::Step;
use crate::float::Mode;
use crate::isa::{File, Isa, scalar};
use crate::quick::{Kernel, Quick, Reach, Work};
use crate::registers::{ROW_LANES, RegisterFile, Row};
use crate::simd::{self, SharedRow};

/// A place among the rows of the VGPRs that none has.
const NO_ROW: u32 = u32::MAX;

/// The places of an operand's two dwords among the rows of the VGPRs.
type Rows = [u32; 2];

/// Where a kernel finds a source. If it is none of these, a [`Preparation`] has put it in the spare rows.
#[derive(Debug)]
struct Input {
    rows: Rows,
    constant: Option<Box<[SharedRow; 2]>>,
    scalar: Option<u8>,
}

#[derive(Debug)]
pub struct Direct {
    inputs: [Input; 3],
    output: Rows,
    dwords: u16,
    /// The bits of MODE that rule this path out if they differ from [`Mode::KEEP_DENORMALS`].
    mode_bits: u32,
    row: u8,
    /// The scalar registers with this row's part of EXEC and of the carries.
    exec: u8,
    carries: u8,
    has_flags: bool,
    /// The two scalar registers, which may be the same, that get its flags if it has any.
    flags: [u8; 2],
    controls: Controls,
    step: Rc<Step>,
}

/// Reads a source that has modifiers, or lies in an unusual place, into the spare rows.
#[derive(Debug)]
pub struct Preparation {
    source: Source,
    index: usize,
    row: usize,
    dwords: u16,
}

/// The kernels for one step of an instruction, or `None` if it needs anything that they leave out.
pub fn lower(step: &Rc<Step>, isa: Isa, first_part: u8) -> Option<Vec<Quick>> {
    let (operation, row_count) = (step.operation, isa.wave().lanes() / ROW_LANES);
    let Place::Scalar(carries @ ..scalar::TTMP0) = step.carries else { return None };
    if !is_simple(step) || row_count > 1 && reads_own_flags(step) {
        return None;
    }
    let formats = operation.sources.iter().chain([&operation.result]).filter_map(|kind| kind.float);
    let float_bits = formats.fold(0, |bits, format| bits | Mode::UNUSUAL_ROUNDING | Mode::denormal_bits(format));
    let flags: Vec<_> = step.flag_registers().collect();
    let mut all = Vec::new();
    for row in 0..row_count {
        let rows = |place: Place| match place {
            Place::Vector(at) if at.file == File::Vector => {
                [0, 1].map(|dword| (usize::from(at.index + dword) * row_count + row) as u32)
            }
            _ => [NO_ROW; 2],
        };
        let inputs = step.sources.each_ref().map(|source| Input::new(source, rows(source.place)));
        for (index, kind) in operation.sources.iter().enumerate().filter(|&(index, _)| inputs[index].is_prepared()) {
            let preparation = Preparation { source: step.sources[index], index, row, dwords: kind.dwords() };
            all.push(Quick::new(prepare, Work::Preparation(preparation)));
        }
        let is_uniform = |index: usize| operation.kernels.uniform >> index & 1 == 0 || inputs[index].is_uniform();
        let own_kernel = operation.kernels.direct.filter(|_| (0..3).all(is_uniform));
        let is_whole = step.destination.part == Part::WHOLE;
        let of_row = |first: &u16| *first as u8 + row as u8;
        let direct = Direct {
            output: if is_whole { rows(Place::Vector(step.destination.register)) } else { [NO_ROW; 2] },
            dwords: operation.result.dwords(),
            inputs,
            mode_bits: Mode::new(isa.family(), 0).indexing_bits() | float_bits,
            row: row as u8,
            carries: of_row(&carries),
            exec: of_row(&scalar::EXEC),
            has_flags: !flags.is_empty(),
            flags: [flags.first(), flags.last()].map(|first| first.map_or(0, of_row)),
            controls: step.controls,
            step: step.clone(),
        };
        let kernel = own_kernel.map_or(by_row_kernel as Kernel, |choose| choose(!flags.is_empty()));
        all.push(Quick::new(kernel, Work::Vector(direct)).at_part(first_part + row as u8));
    }
    Some(all)
}

/// How many VGPRs must have memory before a step's kernels run.
pub fn vgprs_needed(step: &Step) -> u16 {
    let sources = step.sources.iter().zip(step.operation.sources).map(|(source, kind)| (source.place, kind));
    let result = (Place::Vector(step.destination.register), &step.operation.result);
    let end = |(place, kind): (Place, &Kind)| match place {
        Place::Vector(at) if at.file == File::Vector => at.index + kind.dwords(),
        _ => 0,
    };
    sources.chain([result]).map(end).max().unwrap_or(0)
}

fn is_simple(step: &Step) -> bool {
    let is_relative = |source: &Source| matches!(source.place, Place::Vector(at) if at.relative.is_some());
    let has_modifier = step.dpp.is_some() || step.output_power != 0 || step.clamps_float || step.controls.clamp;
    let writes_plainly = step.scalar_result.is_none()
        && step.destination.register.relative.is_none()
        && step.flags.is_none_or(|first| first < scalar::TTMP0 || first == scalar::EXEC);
    step.row_kernel.is_some() && !has_modifier && writes_plainly && !step.sources.iter().any(is_relative)
}

/// Whether the second row might read, as a source, the flags that the first has written.
fn reads_own_flags(step: &Step) -> bool {
    step.flag_registers().any(|first| {
        step.sources.iter().any(|source| match source.place {
            Place::Scalar(index) => (index..index + 2).contains(&first),
            place => matches!(place, Place::Special(_)),
        })
    })
}

impl Input {
    fn new(source: &Source, rows: Rows) -> Self {
        let mut input = Self { rows: [NO_ROW; 2], constant: None, scalar: None };
        match source.place {
            Place::Constant(value) => {
                let row = |dword: u16| source.modified(dword, &Row([(value >> (32 * dword)) as u32; ROW_LANES]));
                input.constant = Some(Box::new([row(0), row(1)].map(|row| simd::chunks(&row).map(Cell::new))));
            }
            Place::Scalar(index @ ..scalar::TTMP0) if source.is_bare => input.scalar = Some(index as u8),
            _ if source.is_bare => input.rows = rows,
            _ => {}
        }
        input
    }

    fn is_uniform(&self) -> bool {
        self.constant.is_some() || self.scalar.is_some()
    }

    fn is_prepared(&self) -> bool {
        self.rows[0] == NO_ROW && !self.is_uniform()
    }

    /// The two dwords of a source, for a row kernel.
    fn plain_rows<'a>(&self, kind: Kind, registers: &'a RegisterFile, spare: &'a mut [Row; 2]) -> [&'a Row; 2] {
        let row = |dword: usize| registers.vgpr_rows().get(self.rows[dword] as usize);
        if let Some(rows) = row(0).zip(row(usize::from(kind.is_wide()))) {
            return rows.into();
        }
        for (dword, row) in spare.iter_mut().enumerate().take(kind.dwords().into()) {
            let constant = self.constant.as_ref().map(|rows| simd::lanes(rows[dword][0].get())[0]);
            if let Some(value) = constant.or(self.scalar.map(|index| registers.scalar[usize::from(index) + dword])) {
                *row = Row([value; ROW_LANES]);
            }
        }
        spare.each_ref()
    }
}

fn prepare(work: &Work, registers: &mut RegisterFile, reach: &mut Reach<'_>) -> bool {
    if let Work::Preparation(Preparation { source, index, row, dwords }) = work {
        for (dword, values) in (0..*dwords).zip(&mut reach.spare.sources[*index]) {
            source.read(registers, dword, *row, values);
        }
    }
    true
}

impl Direct {
    #[inline(always)]
    fn is_ruled_out(&self, registers: &RegisterFile, uses_floats: bool) -> bool {
        (registers.mode.bits ^ Mode::KEEP_DENORMALS) & self.mode_bits != 0 || uses_floats && registers.tracks_exceptions
    }

    #[inline(always)]
    fn active(&self, registers: &RegisterFile) -> u32 {
        registers.scalar[usize::from(self.exec)]
    }

    #[inline(always)]
    fn write_flags(&self, registers: &mut RegisterFile, flags: u32) {
        registers.scalar[usize::from(self.flags[0])] = flags;
        registers.scalar[usize::from(self.flags[1])] = flags;
    }
}

/// For an operation that has no kernel of its own, or whose own has met a result that it cannot vouch for.
#[inline(never)]
fn by_row_kernel(work: &Work, registers: &mut RegisterFile, reach: &mut Reach<'_>) -> bool {
    let Work::Vector(direct) = work else { return false };
    let (step, mut results) = (&*direct.step, Results::ZERO);
    let Some(kernel) = step.row_kernel.filter(|_| !direct.is_ruled_out(registers, step.uses_floats)) else {
        return false;
    };
    let mut sources = [[&Row::ZERO; 2]; 3];
    for (index, (kind, spare)) in step.operation.sources.iter().zip(&mut reach.spare.sources).enumerate() {
        sources[index] = direct.inputs[index].plain_rows(*kind, registers, spare);
    }
    let batch = Batch {
        sources,
        carries: registers.scalar[usize::from(direct.carries)],
        active: direct.active(registers),
        first_lane: u32::from(direct.row) * ROW_LANES as u32,
        mode: registers.mode,
        controls: direct.controls,
    };
    if !kernel(&batch, &mut results) {
        return false;
    }
    write_rows(direct, registers, &results.dwords, direct.active(registers));
    if direct.has_flags {
        direct.write_flags(registers, results.flags);
    }
    true
}

/// Always gives `true`, so that a kernel can end with a jump to it.
#[multiversion(targets("x86_64+avx2+fma+bmi1+bmi2+lzcnt+popcnt"))]
#[inline(never)]
fn write_rows(direct: &Direct, registers: &mut RegisterFile, rows: &[Row; 2], active: u32) -> bool {
    for (dword, values) in (0..direct.dwords).zip(rows) {
        match simd::shared(registers.vgpr_rows_mut()).get(direct.output[usize::from(dword % 2)] as usize) {
            Some(old) => blend(old, simd::chunks(values), active),
            None => direct.step.destination.write(registers, dword, direct.row.into(), values, active),
        }
    }
    true
}
