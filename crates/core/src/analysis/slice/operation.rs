//! What a slice works out about each instruction, once: which operands are data, and how their bits reach the results.

use std::cell::{Cell, OnceCell};

use super::live::Lanes;
use crate::analysis::instruction_info::{InstructionInfo, LOW, Unit, Use, WHOLE, bits_of_halves};
use crate::analysis::lanes::Router;
use crate::isa::info::{Class, Flags};
use crate::isa::{Extension, Instruction, Registers, Role, Type, scalar};
use crate::machine::ShadowExecution;
use crate::machine::matrix::Sources;
use crate::machine::registers::RegisterFile;

pub struct Site {
    pub instruction: Instruction,
    /// Two for VOPD.
    pub operations: Vec<Operation>,
    shadow: OnceCell<Option<ShadowExecution>>,
}

pub struct Operation {
    pub inst: InstructionInfo,
    pub rule: Rule,
    pub router: Option<Router>,
    /// The operands that are data.
    pub inputs: Vec<Use>,
    /// SCC, or a mask with a bit for each lane: a carry, or what a select goes by.
    pub conditions: Vec<Use>,
}

pub enum Rule {
    /// The result has the bits of one source, perhaps from another lane.
    Copy,
    /// Every bit of a result depends on all of every input.
    Whole,
    /// Parts of the inputs go to parts of the result, as the encoding says: a packed operation, SDWA, most conversions.
    Parts(OnceCell<Vec<Vec<Path>>>),
    /// On integers. It may only move bits about, as the values of its other operands say: a shift, a mask, a select.
    /// The cell has a bit for each input that has been seen to go through arithmetic instead.
    Bits(Cell<u32>),
    Matrix(Box<Sources>),
    Memory,
}

/// The bits of a result that one byte of an input reaches, in each lane.
pub struct Path {
    pub from: Registers,
    pub byte: u32,
    pub to: Registers,
    pub bits: Lanes,
}

impl Site {
    /// For a wave that is about to run it.
    pub fn new(pc: u64, instruction: Instruction, registers: &RegisterFile) -> Self {
        let operations = instruction.operations().map(|it| Operation::new(InstructionInfo::in_wave(pc, it, registers)));
        Self { instruction, operations: operations.collect(), shadow: OnceCell::new() }
    }

    pub fn shadow(&self) -> Option<&ShadowExecution> {
        self.shadow.get_or_init(|| ShadowExecution::new(self.instruction.isa(), &self.instruction)).as_ref()
    }

    /// Whether undoing it takes the values that its registers had.
    pub fn needs_values(&self) -> bool {
        self.operations.iter().any(|it| match it.rule {
            Rule::Bits(_) => true,
            Rule::Matrix(_) => it.inst.info().matrix.is_some_and(|matrix| matrix.is_sparse),
            _ => it.router.is_some(),
        })
    }
}

impl Operation {
    fn new(inst: InstructionInfo) -> Self {
        let router = Router::new(&inst);
        let read = inst.uses.iter().copied().filter(|it| it.reads && !is_control(&inst, it));
        let (conditions, mut inputs): (Vec<_>, Vec<_>) = read.partition(|it| is_condition(&inst, it));
        let rule = rule(&inst, router.is_some(), !conditions.is_empty());
        // A probe finds what a result keeps of its register, if that is among the inputs.
        let may_keep = match rule {
            Rule::Parts(_) => router.is_none(),
            Rule::Bits(_) => inst.is(Flags::CONDITIONAL) || inst.instruction.extension() == Extension::Sdwa,
            _ => false,
        };
        inputs.extend(inst.get(Role::Dst).filter(|it| may_keep && !it.reads && !is_condition(&inst, it)));
        Self { inst, rule, router, inputs, conditions }
    }

    pub fn results(&self) -> impl Iterator<Item = &Use> {
        self.inst.uses.iter().filter(|it| it.writes)
    }

    /// Whether a result is SCC or a mask.
    pub fn is_flag(&self, result: &Use) -> bool {
        is_condition(&self.inst, result) || self.inst.unit == Unit::VectorAlu && result.is_exec()
    }

    /// The bits of each register of a result that it writes.
    pub fn written_bits(&self, result: &Use) -> u32 {
        let keeps_upper = result.is_vector() && result.halves == WHOLE && self.inst.instruction.keeps_half(result);
        bits_of_halves(if keeps_upper { LOW } else { result.halves })
    }
}

fn is_condition(inst: &InstructionInfo, it: &Use) -> bool {
    let is_mask = match it.role {
        Some(role) => inst.instruction.operand(role).is_some_and(|operand| operand.ty == Type::Mask),
        None => it.has_scalar(scalar::VCC),
    };
    it.has_scalar(scalar::SCC) || inst.unit == Unit::VectorAlu && !it.is_vector() && is_mask
}

/// Whether an operand says where the data comes from or goes to.
fn is_control(inst: &InstructionInfo, it: &Use) -> bool {
    match inst.class() {
        _ if it.role.is_none() => it.has_scalar(scalar::M0) || it.is_exec() && inst.unit != Unit::ScalarAlu,
        Class::ReadLane | Class::ReadFirstLane | Class::WriteLane => !it.is(Role::Src0),
        Class::Permlane => !it.is(Role::Src0) && !it.is(Role::Dst),
        Class::Permute | Class::BackwardPermute => !it.is(Role::Data),
        _ => false,
    }
}

fn rule(inst: &InstructionInfo, is_routed: bool, has_condition: bool) -> Rule {
    use Class::*;
    if let Some(sources) = Sources::new(&inst.instruction) {
        return Rule::Matrix(Box::new(sources));
    }
    let values = inst.instruction.operands().filter(|it| it.ty != Type::Mask && it.registers().is_some());
    let types: Vec<_> = values.map(|operand| operand.ty).collect();
    let are_all = |kinds: &[Type]| types.iter().all(|ty| kinds.contains(ty));
    let has_parts = inst.is(Flags::PACKED | Flags::MIXED_PRECISION) || inst.instruction.extension() == Extension::Sdwa;
    let bits = || if is_routed { Rule::Whole } else { Rule::Bits(Cell::new(0)) };
    match inst.class() {
        Swizzle | Permute | BackwardPermute | Permlane | ReadLane | ReadFirstLane | WriteLane => Rule::Copy,
        AccvgprRead | AccvgprWrite => Rule::Copy,
        _ if inst.is_memory() => Rule::Memory,
        Dot | DivFmas => Rule::Whole,
        _ if has_condition => bits(),
        _ if has_parts => Rule::Parts(OnceCell::new()),
        _ if inst.is(Flags::MOVE) => Rule::Copy,
        Valu | Salu if are_all(&[Type::B16, Type::B32, Type::B64]) => bits(),
        Valu if !are_all(&[Type::F16, Type::Bf16, Type::F32, Type::F64]) => Rule::Parts(OnceCell::new()),
        _ => Rule::Whole,
    }
}
