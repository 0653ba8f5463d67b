//! From an instruction to its steps: which operation it is, and what its operands and modifiers come to.

use std::rc::Rc;

use wavestep_code::isa::info::{Class, Flags, Indexing};
use wavestep_code::isa::{
    Capture, Extension, Features, Field, Format, Instruction, Isa, Operand, Role, Type, Value, scalar,
};

use super::dpp::Dpp;
use super::operand::{Destination, Part, Place, Source, Vector};
use super::operation::{Controls, Operation, ValueType};
use super::operations::{self, sentence};
use super::step::Step;
use crate::semantics::float;

#[derive(Clone, Debug)]
pub enum Steps {
    /// One step, or two of which the second reads nothing that the first writes.
    InTurn(Vec<Rc<Step>>),
    /// Both steps must read before either writes.
    Together(Box<[Step; 2]>),
}

/// `None` unless the instruction is made of operations.
pub fn lower(isa: Isa, instruction: &Instruction) -> Option<Steps> {
    let form = |instruction| Form::new(isa, instruction);
    let steps = match &instruction.halves() {
        Some([x, y]) => vec![form(x)?.step()?, form(y)?.step()?],
        None => form(instruction)?.steps()?,
    };
    Some(match <[Step; 2]>::try_from(steps) {
        Ok([first, second]) if !feeds(&first, &second) => Steps::InTurn(vec![first.into(), second.into()]),
        Ok([first, second]) if !feeds(&second, &first) => Steps::InTurn(vec![second.into(), first.into()]),
        Ok(both) => Steps::Together(Box::new(both)),
        Err(steps) => Steps::InTurn(steps.into_iter().map(Into::into).collect()),
    })
}

pub fn describe(instruction: &Instruction) -> Option<String> {
    let has_scalar_result =
        || instruction.operand(Role::Dst).is_some_and(|dst| !matches!(Place::of(&dst), Place::Vector(_)));
    Some(match &instruction.halves() {
        Some([x, y]) => format!("Two instructions at once. X: {} Y: {}", sentence(x)?, sentence(y)?),
        None if instruction.is(Flags::PACKED) && instruction.is(Flags::MOVE) => {
            "Copies a dword of each source, as op_sel picks them, to a pair.".into()
        }
        None if instruction.is(Flags::PACKED) => {
            format!("{} It does so for each of two halves.", sentence(instruction)?)
        }
        None if instruction.class() == Class::Transcendental && has_scalar_result() => {
            format!("{} It works on one scalar.", sentence(instruction)?)
        }
        None if instruction.class() == Class::CompareExec => {
            format!("{} The mask goes to EXEC.", sentence(instruction)?)
        }
        None => sentence(instruction)?,
    })
}

/// Whether `reader` may read what `writer` writes, whichever banks the VGPR-MSB mode puts them in.
fn feeds(writer: &Step, reader: &Step) -> bool {
    let (written, written_dwords) = (writer.destination.register, writer.operation.result.dwords());
    reader.operation.sources.iter().zip(&reader.sources).any(|(kind, source)| {
        let Place::Vector(read) = source.place else { return false };
        let distance = |from: Vector, to: Vector| u16::from((to.index as u8).wrapping_sub(from.index as u8));
        let overlaps = distance(written, read) < written_dwords || distance(read, written) < kind.dwords();
        overlaps && writer.destination.overlaps(source, *kind) || read.relative.is_some()
    })
}

/// An instruction, or one half of a VOPD instruction, with its operation.
struct Form<'a> {
    features: &'static Features,
    instruction: &'a Instruction,
    operation: &'static Operation,
    controls: Controls,
    /// The operands that the operation's parameters stand for.
    inputs: Vec<Operand>,
}

impl<'a> Form<'a> {
    fn new(isa: Isa, instruction: &'a Instruction) -> Option<Self> {
        let (operation, table) = operations::find(instruction)?;
        let is_source = |operand: &Operand| matches!(operand.role, Role::Src0 | Role::Src1 | Role::Src2);
        let sources = instruction.operands().filter(|operand| is_source(operand) && operand.ty != Type::Mask);
        let inputs = sources.chain(instruction.operand(Role::Dst)).take(operation.sources.len()).collect();
        let bits = |field| instruction.modifier(field) as u8;
        // On these three, gfx1250 gave `clamp` another meaning.
        let picks_format = isa.features().fp8_e5m3 && instruction.is(Flags::CLAMP_PICKS_FORMAT);
        let controls = Controls {
            clamp: bits(Field::Clamp) != 0 && !picks_format,
            ue5m3: bits(Field::Clamp) != 0 && picks_format && !isa.target().is_a0(),
            table,
            op_sel: if instruction.format() == Format::Vop3p { bits(Field::OpSel) } else { 0 },
            op_sel_hi: if instruction.takes(Field::OpSelHi) { bits(Field::OpSelHi) } else { 0b111 },
            neg_lo: bits(Field::NegLo),
            neg_hi: bits(Field::NegHi),
        };
        Some(Self { features: isa.features(), instruction, operation, controls, inputs })
    }

    fn is_captured(&self) -> bool {
        self.features.capture.is_some()
    }

    fn steps(&self) -> Option<Vec<Step>> {
        let mut step = self.step()?;
        let m0_bits = |shift| Some(Part { shift, bits: 10, signed: false });
        let (from, to) = match self.instruction.info().indexing {
            Some(Indexing::Source) => (Some(Part::WHOLE), None),
            Some(Indexing::Destination) => (None, Some(Part::WHOLE)),
            Some(Indexing::Both) => (Some(Part::WHOLE), Some(Part::WHOLE)),
            Some(Indexing::Each) => (m0_bits(0), m0_bits(16)),
            None => (None, None),
        };
        if let Place::Vector(register) = &mut step.sources[0].place {
            register.relative = from;
        }
        step.destination.register.relative = to;
        Some(match () {
            _ if self.instruction.is(Flags::PACKED) => {
                vec![self.packed_half(step.clone(), 0), self.packed_half(step, 1)]
            }
            _ if self.instruction.is(Flags::SWAPS) => vec![self.swapped_back(step.clone())?, step],
            _ => vec![step],
        })
    }

    fn step(&self) -> Option<Step> {
        let (instruction, result) = (self.instruction, self.operation.result);
        let mut step = Step::new(self.operation);
        for (index, (operand, kind)) in self.inputs.iter().zip(self.operation.sources).enumerate() {
            step.sources[index] = self.source(index, operand, *kind);
        }
        match instruction.operand(Role::Dst).filter(|_| result.bits > 0).map(|dst| (Place::of(&dst), dst)) {
            Some((Place::Vector(register), operand)) => step.destination = self.destination(register, &operand),
            Some((place, _)) => step.scalar_result = Some(place),
            None => {}
        }
        let mask_source = instruction.operand(Role::Src2).filter(|operand| operand.ty == Type::Mask);
        step.carries = mask_source.map_or(Place::Scalar(scalar::VCC), |operand| Place::of(&operand));
        let mask = instruction.operand(if result.bits == 0 { Role::Dst } else { Role::CarryOut });
        step.flags = mask.and_then(|mask| mask.registers()).map(|registers| registers.first);
        step.writes_exec = instruction.class() == Class::CompareExec;
        step.clamps_float = self.controls.clamp && result.float.is_some();
        let signals = instruction.is(Flags::SIGNALS);
        step.controls = Controls { clamp: self.controls.clamp && !step.clamps_float || signals, ..self.controls };
        step.output_power = [0, 1, 2, -1][instruction.modifier(Field::Omod) as usize & 3];
        if self.features.capture == Some(Capture::Gfx1201) && instruction.is(Flags::DROPS_OUTPUT_MODIFIERS) {
            (step.clamps_float, step.output_power) = (false, 0);
        }
        if matches!(instruction.extension(), Extension::Dpp16 | Extension::Dpp8) {
            step.dpp = Some(Box::new(Dpp::new(instruction)?));
        }
        Some(step)
    }

    fn source(&self, index: usize, operand: &Operand, kind: ValueType) -> Source {
        if self.instruction.is(Flags::MIXED_PRECISION) {
            return self.mixed_source(index, operand);
        }
        let place = match operand.value {
            Value::Literal(bits) if kind.is_wide() && kind.signed => Place::Constant(i64::from(bits as i32) as u64),
            // As captured on gfx11 and gfx12, a constant is both of a bf16 dot product's factors.
            Value::Inline(_)
                if kind.bits == 32 && kind.float == Some(float::FloatFormat::BF16) && self.is_captured() =>
            {
                let half = Operand { ty: Type::Bf16, ..*operand }.constant().unwrap_or(0) & 0xffff;
                Place::Constant(half << 16 | half)
            }
            _ => Place::of(operand),
        };
        let field = |field| self.instruction.modifier(field);
        let part = match (self.instruction.extension(), operand.role, kind.bits) {
            (Extension::Sdwa, Role::Src0, _) => Part::from_sdwa(field(Field::Src0Sel), operand.sext),
            (Extension::Sdwa, Role::Src1, _) => Part::from_sdwa(field(Field::Src1Sel), operand.sext),
            (_, _, 8) => Part::nth(8, field(Field::ByteSel)),
            (_, _, 16) if operand.high => Part::nth(16, 1),
            _ => Part::WHOLE,
        };
        Source::bare(place).with_part(part).with_signs(
            kind.is_wide().into(),
            kind.sign_bits(),
            operand.abs,
            operand.neg,
        )
    }

    /// A source of `v_fma_mix`: a 16-bit float if its `op_sel_hi` bit is set, and otherwise an f32.
    fn mixed_source(&self, index: usize, operand: &Operand) -> Source {
        if self.controls.op_sel_hi >> index & 1 == 0 {
            let place = Place::of(&Operand { ty: Type::F32, ..*operand });
            return Source::bare(place).with_signs(0, 1 << 31, operand.abs, operand.neg);
        }
        let ty = if self.instruction.is(Flags::BF16_SOURCES) { Type::Bf16 } else { Type::F16 };
        let half = Part::nth(16, u32::from(self.controls.op_sel) >> index & 1);
        Source::bare(Place::of(&Operand { ty, ..*operand })).with_part(half).with_signs(
            0,
            1 << 15,
            operand.abs,
            operand.neg,
        )
    }

    fn destination(&self, register: Vector, operand: &Operand) -> Destination {
        const SIGN_EXTEND: u32 = 1;
        const PRESERVE: u32 = 2;
        let (instruction, field) = (self.instruction, |field| self.instruction.modifier(field));
        let (part, preserves) = match self.operation.result.bits {
            _ if instruction.extension() == Extension::Sdwa && instruction.takes(Field::DstSel) => {
                let unused = field(Field::DstUnused);
                (Part::from_sdwa(field(Field::DstSel), unused == SIGN_EXTEND), unused == PRESERVE)
            }
            8 if instruction.takes(Field::ByteSel) => (Part::nth(8, field(Field::ByteSel)), true),
            8 => (Part::nth(8, field(Field::OpSel) >> 2), true),
            16 if operand.high || instruction.is(Flags::HIGH_RESULT) => (Part::nth(16, 1), true),
            16 => (Part::nth(16, 0), instruction.keeps_upper_half()),
            _ => (Part::WHOLE, false),
        };
        Destination { register, part, preserves }
    }

    /// Turns a step into the one for the lower or the upper half of a packed instruction.
    fn packed_half(&self, mut step: Step, half: u32) -> Step {
        let Controls { op_sel, op_sel_hi, neg_lo, neg_hi, .. } = self.controls;
        let (selectors, negations) = if half == 0 { (op_sel, neg_lo) } else { (op_sel_hi, neg_hi) };
        if self.instruction.is(Flags::MOVE) {
            let operand = self.instruction.operand(if half == 0 { Role::Src0 } else { Role::Src1 });
            step.sources[0] = operand.map_or(step.sources[0], |it| self.packed_source(&it, op_sel >> half & 1 == 1));
        } else {
            for (index, (operand, kind)) in self.inputs.iter().zip(self.operation.sources).enumerate() {
                let source = self.packed_source(operand, selectors >> index & 1 == 1);
                step.sources[index] = source.with_signs(0, kind.sign_bits(), false, negations >> index & 1 == 1);
            }
        }
        let mut register = step.destination.register;
        step.destination = if self.operation.result.bits == 16 {
            Destination { register, part: Part::nth(16, half), preserves: true }
        } else {
            register.index += half as u16;
            Destination::whole(register)
        };
        step
    }

    fn packed_source(&self, operand: &Operand, upper: bool) -> Source {
        let place = Place::of(operand);
        if self.operation.result.bits == 16 {
            // From gfx11 on, the inline constant of `v_pk_fmac_f16` fills both halves.
            let repeats = self.features.pk_fmac_repeats_constant
                && self.instruction.format() != Format::Vop3p
                && matches!(operand.value, Value::Inline(_));
            return Source::bare(place).with_part(if upper && !repeats { Part::nth(16, 1) } else { Part::WHOLE });
        }
        // gfx1250 reads only one dword of a scalar source.
        let repeats = self.features.packed_f32_reads_one_sgpr && !matches!(place, Place::Vector(_));
        Source::bare(if upper && !repeats { place.upper() } else { place })
    }

    /// The second move of a swap.
    fn swapped_back(&self, mut step: Step) -> Option<Step> {
        let Place::Vector(register) = step.sources[0].place else { return None };
        let destination = self.instruction.operand(Role::Dst)?;
        step.sources[0] = self.source(0, &destination, self.operation.result);
        step.sources[0].place = Place::Vector(step.destination.register);
        step.destination = self.destination(register, self.inputs.first()?);
        Some(step)
    }
}
