//! The fast path of a vector step: one micro-op for each row, from registers to registers.

use std::array::from_fn;
use std::cell::Cell;
use std::rc::Rc;

use wavestep_code::isa::{File, Isa, scalar};

use super::loops::Loops;
use super::prepare;
use super::rows::by_row_loop;
use crate::engine::micro_op::{Context, Handler, MicroOp, PairHandler};
use crate::engine::operands::{Input, NO_ROW, Operands, Preparation, RowOperands, Rows};
use crate::engine::simd;
use crate::semantics::salu::operands::Plain;
use crate::semantics::valu::op::VectorOp;
use crate::semantics::valu::operand::{Part, Place, Source};
use crate::semantics::valu::operation::ValueType;
use crate::semantics::valu::step::Step;
use crate::state::mode::Mode;
use crate::state::registers::{ROW_LANES, RegisterFile};

/// An instruction's micro-ops, and how many VGPRs must have memory for them. Each step is two parts: one for each row.
pub fn lower(op: &VectorOp, isa: Isa) -> (Vec<MicroOp>, u16) {
    if let Some(wave_wide) = op.as_wave_wide() {
        return (vec![MicroOp::new(run_wave_wide, Operands::WaveWide(Box::new(wave_wide.clone())))], 0);
    }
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

fn run_wave_wide(operands: &Operands, registers: &mut RegisterFile, _: &mut Context<'_>) -> bool {
    match operands {
        Operands::WaveWide(wave_wide) if !registers.mode.moves_vgprs() => wave_wide.run(registers),
        _ => return false,
    }
    true
}

/// The micro-ops for one step of an instruction, or `None` if it needs anything that they leave out.
fn lower_step(step: &Rc<Step>, isa: Isa, first_part: u8) -> Option<Vec<MicroOp>> {
    let (operation, row_count) = (step.operation, isa.wave().lanes() / ROW_LANES);
    let Place::Scalar(carries @ ..scalar::TTMP0) = step.carries else { return None };
    if !is_simple(step) || row_count > 1 && reads_own_flags(step) || !has_simple_dpp(step, row_count) {
        return None;
    }
    let formats = operation.sources.iter().chain([&operation.result]).filter_map(|kind| kind.float);
    let float_bits = formats.fold(step.unusual_rounding, |bits, format| bits | Mode::denormal_bits(format));
    let flags: Vec<_> = step.flag_registers().collect();
    let (loops, mut all) = (Loops::of(operation), Vec::new());
    for row in 0..row_count {
        let rows = |place: Place| match place {
            Place::Vector(at) if at.file == File::Vector => {
                [0, 1].map(|dword| (usize::from(at.index + dword) * row_count + row) as u32)
            }
            _ => [NO_ROW; 2],
        };
        let part = first_part + row as u8;
        let mut inputs = step.sources.each_ref().map(|source| Input::new(source, rows(source.place)));
        for (index, (kind, input)) in operation.sources.iter().zip(&mut inputs).enumerate() {
            let dpp = step.dpp.as_ref().filter(|dpp| dpp.moved == index);
            if dpp.is_some() {
                input.rows = [NO_ROW; 2];
            }
            let handler = prepare::handler(dpp.is_some());
            for dword in (0..kind.dwords()).filter(|&dword| input.is_prepared(dword)) {
                let preparation = Preparation { source: step.sources[index], index, row, dword, dpp: dpp.cloned() };
                all.push(MicroOp::new(handler, Operands::Preparation(preparation)).at_part(part));
            }
        }
        let is_uniform = |index: usize| loops.uniform >> index & 1 == 0 || inputs[index].is_uniform();
        let own_handler = loops.own.filter(|_| (0..3).all(is_uniform) && !step.modifies_outputs());
        let is_whole = step.destination.part == Part::WHOLE;
        let of_row = |first: &u16| *first as u8 + row as u8;
        let row_operands = RowOperands {
            output: if is_whole { rows(Place::Vector(step.destination.register)) } else { [NO_ROW; 2] },
            dwords: operation.result.dwords(),
            inputs,
            mode_bits: Mode::new(isa.family(), 0).indexing_bits() | float_bits,
            enabled: step.dpp.as_ref().map_or(u32::MAX, |dpp| (dpp.usual_writers() >> (row * ROW_LANES)) as u32),
            row: row as u8,
            carries: of_row(&carries),
            exec: of_row(&scalar::EXEC),
            has_flags: !flags.is_empty(),
            flags: [flags.first(), flags.last()].map(|first| first.map_or(0, of_row)),
            controls: step.controls,
            step: step.clone(),
        };
        let comparing = loops.comparing.filter(|_| !flags.is_empty()).and_then(|choose| choose(step.controls.table));
        let handler =
            own_handler.map_or(by_row_loop as Handler, |choose| comparing.unwrap_or_else(|| choose(!flags.is_empty())));
        all.push(MicroOp::new(handler, Operands::Vector(row_operands)).at_part(part));
    }
    Some(all)
}

/// For two neighbouring micro-ops, if the second adds the first one's carries and depends on them no other way.
pub fn pair(first: &Operands, second: &Operands) -> Option<PairHandler> {
    let (Operands::Vector(low), Operands::Vector(high)) = (first, second) else { return None };
    let choose = Loops::of(high.step.operation).ends_sum.filter(|_| Loops::of(low.step.operation).starts_sum)?;
    let passes_carries = low.has_flags && low.flags == [high.carries; 2] && high.carries != high.exec;
    let reads_them = high.inputs.iter().any(|input| input.scalar == Some(high.carries));
    let adds_uniform = low.inputs[0].is_uniform() && high.inputs[0].is_uniform();
    (passes_carries && !reads_them && low.row == high.row).then(|| choose(high.has_flags, adds_uniform))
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
    let writes_plainly = step.scalar_result.is_none()
        && step.destination.register.relative.is_none()
        && step.flags.is_none_or(|first| first < scalar::TTMP0 || first == scalar::EXEC);
    step.row_loop.is_some() && !step.controls.clamp && writes_plainly && !step.sources.iter().any(is_relative)
}

/// False if one row might change what DPP reads for the other: EXEC, or the moved source.
fn has_simple_dpp(step: &Step, row_count: usize) -> bool {
    let Some(dpp) = &step.dpp else { return true };
    let Place::Vector(moved) = step.sources[dpp.moved].place else { return false };
    let overwrites_source = moved.index.abs_diff(step.destination.register.index) < 2;
    step.flag_registers().next().is_none() && dpp.can_go_row_by_row(row_count * ROW_LANES, overwrites_source)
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
        let mut input = Self { rows: [NO_ROW; 2], constant: None, scalar: None, uniform: Plain::ZERO };
        match source.place {
            Place::Constant(value) => {
                let dwords = [0, 1].map(|dword| source.modified(dword, (value >> (32 * dword)) as u32));
                input.uniform = Plain::constant(dwords[0].into());
                input.constant = Some(Box::new(dwords.map(|it| from_fn(|_| Cell::new(simd::splat(it))))));
            }
            Place::Scalar(index @ ..scalar::TTMP0) if source.is_bare => {
                (input.scalar, input.uniform) = (Some(index as u8), Plain::registers(index as u8, false))
            }
            _ => input.rows = from_fn(|dword| if source.changes(dword as u16) { NO_ROW } else { rows[dword] }),
        }
        input
    }

    fn is_uniform(&self) -> bool {
        self.constant.is_some() || self.scalar.is_some()
    }

    fn is_prepared(&self, dword: u16) -> bool {
        self.rows[usize::from(dword)] == NO_ROW && !self.is_uniform()
    }
}
