//! The fast path of a vector step: one micro-op for each row, from registers to registers.

use std::cell::Cell;
use std::rc::Rc;

use wavestep_code::isa::{File, Isa, scalar};

use super::loops::Loops;
use super::rows::{by_row_loop, prepare};
use crate::engine::micro_op::{Handler, MicroOp};
use crate::engine::operands::{Input, NO_ROW, Operands, Preparation, RowOperands, Rows};
use crate::engine::simd;
use crate::semantics::valu::op::VectorOp;
use crate::semantics::valu::operand::{Part, Place, Source};
use crate::semantics::valu::operation::ValueType;
use crate::semantics::valu::step::Step;
use crate::state::mode::Mode;
use crate::state::registers::{LaneRow, ROW_LANES};

/// An instruction's micro-ops, and how many VGPRs must have memory for them. Each step is two parts: one for each row.
pub fn lower(op: &VectorOp, isa: Isa) -> (Vec<MicroOp>, u16) {
    let Some(steps) = op.steps_in_turn() else { return (vec![MicroOp::declining()], 0) };
    let mut all = Vec::new();
    for (first_part, step) in (0..).step_by(2).zip(steps) {
        let Some(micro_ops) = lower_step(step, isa, first_part) else {
            all.push(MicroOp::declining().at_part(first_part));
            break;
        };
        all.extend(micro_ops);
    }
    (all, steps.iter().map(|step| vgprs_needed(step)).max().unwrap_or(0))
}

/// The micro-ops for one step of an instruction, or `None` if it needs anything that they leave out.
fn lower_step(step: &Rc<Step>, isa: Isa, first_part: u8) -> Option<Vec<MicroOp>> {
    let (operation, row_count) = (step.operation, isa.wave().lanes() / ROW_LANES);
    let Place::Scalar(carries @ ..scalar::TTMP0) = step.carries else { return None };
    if !is_simple(step) || row_count > 1 && reads_own_flags(step) {
        return None;
    }
    let formats = operation.sources.iter().chain([&operation.result]).filter_map(|kind| kind.float);
    let float_bits = formats.fold(0, |bits, format| bits | Mode::UNUSUAL_ROUNDING | Mode::denormal_bits(format));
    let flags: Vec<_> = step.flag_registers().collect();
    let (loops, mut all) = (Loops::of(operation), Vec::new());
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
            all.push(MicroOp::new(prepare, Operands::Preparation(preparation)));
        }
        let is_uniform = |index: usize| loops.uniform >> index & 1 == 0 || inputs[index].is_uniform();
        let own_handler = loops.own.filter(|_| (0..3).all(is_uniform));
        let is_whole = step.destination.part == Part::WHOLE;
        let of_row = |first: &u16| *first as u8 + row as u8;
        let row_operands = RowOperands {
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
        let handler = own_handler.map_or(by_row_loop as Handler, |choose| choose(!flags.is_empty()));
        all.push(MicroOp::new(handler, Operands::Vector(row_operands)).at_part(first_part + row as u8));
    }
    Some(all)
}

/// How many VGPRs must have memory before a step's micro-ops run.
fn vgprs_needed(step: &Step) -> u16 {
    let sources = step.sources.iter().zip(step.operation.sources).map(|(source, kind)| (source.place, kind));
    let result = (Place::Vector(step.destination.register), &step.operation.result);
    let end = |(place, kind): (Place, &ValueType)| match place {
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
    step.row_loop.is_some() && !has_modifier && writes_plainly && !step.sources.iter().any(is_relative)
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
                let row = |dword: u16| source.modified(dword, &LaneRow([(value >> (32 * dword)) as u32; ROW_LANES]));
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
}
