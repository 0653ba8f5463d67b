//! Finds the first instruction that produces a NaN or an infinity. `docs/stepping.md` says what counts.

use std::ops::ControlFlow;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::analysis::instruction_info::InstructionInfo;
use crate::analysis::lanes::Router;
use crate::isa::info::Class;
use crate::isa::{File, Registers, Role};
use crate::machine::float::FloatFormat;
use crate::machine::registers::active_lanes;
use crate::machine::{Effects, Observer, Step, Wave, WaveState};

/// The float type in which an instruction takes or gives an operand, if it does.
pub type FloatTypes = fn(&InstructionInfo, Role) -> Option<FloatFormat>;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct NonFinite {
    pub step: u64,
    pub wave: u64,
    /// One register, or the pair of an f64.
    pub registers: Registers,
    /// `None` for a scalar register.
    pub lane: Option<u8>,
    pub kind: NonFiniteKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NonFiniteKind {
    Nan,
    Infinity { is_negative: bool },
}

/// One register of an operand, or the pair of an f64.
#[derive(Clone, Copy)]
struct FloatRegisters {
    registers: Registers,
    format: FloatFormat,
}

/// An instruction, or one half of a VOPD pair.
struct Operation {
    sources: Vec<FloatRegisters>,
    results: Vec<FloatRegisters>,
    /// Floats or not.
    written: Vec<Registers>,
    has_infinite_constant: bool,
    /// A lane's result may come from any lane's sources.
    mixes_lanes: bool,
    /// `v_div_scale` gives a NaN for any division of zero or by zero. `v_div_fmas` is the last to work on that.
    begins_division: bool,
    ends_division: bool,
}

/// An operation's sources before it ran.
struct Inputs {
    lanes_with_infinity: u64,
    is_in_division: bool,
    /// Each result's lanes, if it may write only a part of them.
    old_results: Vec<Vec<u64>>,
}

pub struct NonFiniteFinder {
    types: FloatTypes,
    /// Nothing before this step counts.
    floor: u64,
    known: FxHashMap<(u64, u8), Rc<[Operation]>>,
    running: Option<(Rc<[Operation]>, u64)>,
    inputs: Vec<Inputs>,
    /// By wave, the registers that hold such a division's intermediate NaN.
    in_division: FxHashSet<(u64, Registers)>,
    pub found: Option<NonFinite>,
}

impl FloatRegisters {
    fn elements(self, bits: u64) -> impl Iterator<Item = u64> {
        let width = self.format.width();
        (0..(32 / width).max(1)).map(move |index| bits >> (index * width) & u64::MAX >> (64 - width))
    }

    fn kind(self, element: u64) -> Option<NonFiniteKind> {
        // Nearly every value is ruled out by its exponent, but the FNUZ types spell NaN as -0.
        let exponent = self.format.exponent_mask();
        if element & exponent != exponent && element != self.format.sign_bit() {
            return None;
        }
        let value = self.format.to_f64(element);
        let infinity = value.is_infinite().then_some(NonFiniteKind::Infinity { is_negative: value < 0.0 });
        if value.is_nan() { Some(NonFiniteKind::Nan) } else { infinity }
    }

    fn holds_infinity(self, bits: u64) -> bool {
        self.elements(bits).any(|element| matches!(self.kind(element), Some(NonFiniteKind::Infinity { .. })))
    }
}

impl Operation {
    fn new(inst: &InstructionInfo, types: FloatTypes) -> Self {
        let format = |role: Option<Role>| types(inst, role?).filter(|_| !inst.is_memory());
        let floats = |is_result: bool| {
            let mut floats = Vec::new();
            for operand in inst.uses.iter().filter(|it| if is_result { it.writes } else { it.reads }) {
                let Some(format) = format(operand.role) else { continue };
                let each = operand.registers.each().step_by(if format.width() == 64 { 2 } else { 1 });
                let whole = |it: Registers| if format.width() == 64 { Registers { count: 2, ..it } } else { it };
                floats.extend(each.map(|it| FloatRegisters { registers: whole(it), format }));
            }
            floats
        };
        let (sources, results, info) = (floats(false), floats(true), inst.instruction.info());
        let has_infinite_constant = inst.instruction.operands().any(|operand| {
            let float = results
                .first()
                .map(|it| FloatRegisters { format: format(Some(operand.role)).unwrap_or(it.format), ..*it });
            float.zip(operand.constant()).is_some_and(|(float, bits)| float.holds_infinity(bits))
        });
        let written: Vec<_> = inst.uses.iter().filter(|it| it.writes).map(|it| it.registers).collect();
        let has_vector_result = results.iter().any(|it| it.registers.file != File::Scalar);
        Self {
            has_infinite_constant,
            mixes_lanes: has_vector_result && (info.matrix.is_some() || Router::new(inst).is_some()),
            // No other float operation gives a lane mask besides its result.
            begins_division: has_vector_result && written.iter().any(|it| it.file == File::Scalar),
            ends_division: info.class == Class::DivFmas,
            sources,
            results,
            written,
        }
    }

    fn lanes_with_infinity(&self, wave: &Wave) -> u64 {
        let has_infinity =
            |&lane: &usize| self.sources.iter().any(|it| it.holds_infinity(wave.value(it.registers, lane)));
        let lanes = (0..wave.registers.lane_count()).filter(has_infinity).fold(0, |lanes, lane| lanes | 1 << lane);
        if self.has_infinite_constant || self.mixes_lanes && lanes != 0 { u64::MAX } else { lanes }
    }
}

impl NonFiniteFinder {
    pub fn new(types: FloatTypes, floor: u64) -> Self {
        let (known, in_division) = Default::default();
        Self { types, floor, known, running: None, inputs: Vec::new(), in_division, found: None }
    }

    fn operations(&mut self, step: &Step<'_>) -> Rc<[Operation]> {
        let (types, registers) = (self.types, &step.wave.registers);
        let make = || {
            let halves = step.instruction.operations();
            halves.map(|half| Operation::new(&InstructionInfo::in_wave(step.pc, half, registers), types)).collect()
        };
        if registers.mode.indexes_gprs() {
            return make();
        }
        self.known.entry((step.pc, registers.mode.vgpr_msb())).or_insert_with(make).clone()
    }
}

/// The first result that counts, in the lowest of `lanes`.
fn first_result(operation: &Operation, inputs: &Inputs, step: &Step<'_>, lanes: u64) -> Option<NonFinite> {
    active_lanes(lanes).find_map(|lane| {
        operation.results.iter().zip(&inputs.old_results).find_map(|(&result, old)| {
            let registers = result.registers;
            let mut old = old.get(lane).into_iter().flat_map(|&bits| result.elements(bits));
            let changed = result.elements(step.wave.value(registers, lane)).filter(|&it| old.next() != Some(it));
            let is_new =
                |kind: &NonFiniteKind| *kind == NonFiniteKind::Nan || inputs.lanes_with_infinity >> lane & 1 == 0;
            let kind = changed.filter_map(|element| result.kind(element)).find(is_new)?;
            let lane = (registers.file != File::Scalar).then_some(lane as u8);
            Some(NonFinite { step: step.index, wave: step.wave.id, registers, lane, kind })
        })
    })
}

impl Observer for NonFiniteFinder {
    fn watches_memory(&self) -> bool {
        false
    }

    fn before(&mut self, step: &Step<'_>) {
        let (operations, wave) = (self.operations(step), step.wave);
        let old = |result: &FloatRegisters| match result.format.width() {
            32.. => Vec::new(),
            _ => (0..wave.registers.lane_count()).map(|lane| wave.value(result.registers, lane)).collect(),
        };
        let is_in_division = |source: &FloatRegisters| self.in_division.contains(&(wave.id, source.registers));
        self.inputs.clear();
        self.inputs.extend(operations.iter().map(|operation| Inputs {
            lanes_with_infinity: if operation.results.is_empty() { 0 } else { operation.lanes_with_infinity(wave) },
            is_in_division: operation.begins_division || operation.sources.iter().any(is_in_division),
            old_results: operation.results.iter().map(old).collect(),
        }));
        self.running = Some((operations, wave.registers.exec()));
    }

    fn after(&mut self, step: &Step<'_>, _effects: &Effects) -> ControlFlow<()> {
        let Some((operations, exec)) = self.running.take() else { return ControlFlow::Continue(()) };
        let wave = step.wave.id;
        for (operation, inputs) in operations.iter().zip(&self.inputs) {
            self.in_division.retain(|it| it.0 != wave || !operation.written.iter().any(|own| own.overlaps(it.1)));
            match first_result(operation, inputs, step, exec) {
                Some(_) if operation.ends_division => {}
                Some(_) if inputs.is_in_division => {
                    self.in_division.extend(operation.results.iter().map(|result| (wave, result.registers)));
                }
                found @ Some(_) if step.index >= self.floor => {
                    self.found = found;
                    return ControlFlow::Break(());
                }
                _ => {}
            }
        }
        if step.wave.state() == WaveState::Ended {
            self.in_division.retain(|it| it.0 != wave);
        }
        ControlFlow::Continue(())
    }
}
