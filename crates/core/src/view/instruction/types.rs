//! Values in their own type: what an instruction takes each of its registers to hold.
//!
//! The tables give an operand's type only as far as constants and modifiers depend on it, which leaves out every
//! result. So the type is that of the operation's own source or result, and the mnemonic says what that cannot.

use crate::analysis::instruction_info::{InstructionInfo, Use};
use crate::isa::info::{Class, Flags};
use crate::isa::{Field, Instruction, Registers, Role, Type};
use crate::machine::matrix::{Matrix, Shape};
use crate::machine::vector::{self, ValueType};
use crate::machine::{Machine, Wave, float};
use crate::view::NumberFormat;
use crate::view::common::locations;
use crate::view::common::numbers::Numbers;

struct Typed {
    registers: Registers,
    reads: bool,
    writes: bool,
    format: NumberFormat,
}

/// The types of one instruction's registers. Those that it only moves have none.
#[derive(Default)]
pub struct Types {
    operands: Vec<Typed>,
    in_memory: Option<NumberFormat>,
}

impl Types {
    pub fn new(instruction: &Instruction, vgpr_msb: u8) -> Self {
        Self::of_halves(instruction.operations().map(|half| InstructionInfo::new(0, half, vgpr_msb)))
    }

    /// With the registers that it names in a wave that is about to run it.
    pub fn in_wave(instruction: &Instruction, wave: &Wave) -> Self {
        Self::of_halves(instruction.operations().map(|half| InstructionInfo::in_wave(wave.pc, half, &wave.registers)))
    }

    fn of_halves(halves: impl Iterator<Item = InstructionInfo>) -> Self {
        let mut types = Self::default();
        for inst in halves {
            types.in_memory = inst.is_memory().then(|| format_of(&inst, Role::Data)).flatten();
            types.operands.extend(inst.uses.iter().filter_map(|it| {
                let &Use { registers, reads, writes, role, .. } = it;
                Some(Typed { registers, reads, writes, format: format_of(&inst, role?)? })
            }));
        }
        types
    }

    /// Of registers before the instruction or, if they are `is_written`, after it. A source that is also the result may
    /// change its type.
    pub fn of(&self, registers: Registers, is_written: bool) -> Option<NumberFormat> {
        self.read(registers).filter(|_| !is_written).or_else(|| self.find(registers, |it| it.writes))
    }

    pub fn read(&self, registers: Registers) -> Option<NumberFormat> {
        self.find(registers, |it| it.reads)
    }

    /// The registers must be an operand, or whole values in one.
    fn find(&self, registers: Registers, is_wanted: fn(&Typed) -> bool) -> Option<NumberFormat> {
        let holds = |it: &&Typed| {
            let is_inside = registers.each().all(|register| it.registers.overlaps(register));
            is_wanted(it) && is_inside && it.format.bytes() <= 4 * u32::from(registers.count)
        };
        self.operands.iter().find(holds).map(|it| it.format)
    }

    /// Of the operand that one register is part of, with the register's place in it.
    pub fn around(&self, register: Registers, is_written: bool) -> Option<(NumberFormat, u16)> {
        let holds = |it: &&Typed| it.registers.overlaps(register) && if is_written { it.writes } else { it.reads };
        self.operands.iter().find(holds).map(|it| (it.format, register.first - it.registers.first))
    }

    /// Of the word that an atomic works on.
    pub fn in_memory(&self) -> Option<NumberFormat> {
        self.in_memory
    }
}

/// The types in a mnemonic, the result's first. `None` stands for bits, or a type that has no format.
fn named_types(name: &str) -> Vec<Option<NumberFormat>> {
    let is_type = |word: &&str| {
        let size = ["bf", "fp", "iu", "b", "f", "i", "u"].iter().find_map(|letters| word.strip_prefix(letters));
        size.is_some_and(|size| size.parse::<u16>().is_ok())
    };
    name.split('_').filter(is_type).map(NumberFormat::from_label).collect()
}

pub fn float_format_of(inst: &InstructionInfo, role: Role) -> Option<float::FloatFormat> {
    Numbers::new(format_of(inst, role)?, inst.instruction.isa().family()).float_format()
}

fn format_of(inst: &InstructionInfo, role: Role) -> Option<NumberFormat> {
    let (instruction, name) = (&inst.instruction, inst.instruction.name());
    let operand = instruction.operand(role)?;
    let named = named_types(name);
    let (first, last) = (named.first().copied().flatten(), named.last().copied().flatten());
    let has_bf16 = named.contains(&Some(NumberFormat::Bf16));
    let source = [Role::Src0, Role::Src1, Role::Src2].iter().position(|it| *it == role);
    if operand.ty == Type::Mask {
        return Some(if operand.dwords == 2 { NumberFormat::Hex64 } else { NumberFormat::Hex });
    } else if inst.is_memory() {
        // A load's type is that of the bytes in memory, and not of its register.
        let is_atomic = instruction.class() == Class::Atomic;
        return match role {
            Role::Dst | Role::Data | Role::Data1 => last.filter(|_| is_atomic),
            Role::Address if operand.dwords == 1 => Some(NumberFormat::U32),
            Role::Address | Role::Base if operand.dwords == 2 && !instruction.takes(Field::Offen) => {
                Some(NumberFormat::U64)
            }
            Role::ScalarOffset => Some(NumberFormat::U32),
            _ => None,
        };
    } else if let Some(shape) = Shape::of(instruction.isa(), instruction) {
        let is_it = |matrix: &Matrix| shape.operand(instruction, *matrix).is_some_and(|it| it.role == role);
        let matrix = [Matrix::D, Matrix::A, Matrix::B, Matrix::C].into_iter().find(is_it)?;
        return NumberFormat::from_label(shape.element_names[matrix as usize].trim_start_matches('x'));
    }
    let named = match source {
        None | Some(2) => first,
        Some(index) if named.len() == 3 => named[1 + index],
        Some(_) => last,
    };
    let Some((sources, result)) = vector::signature(instruction) else {
        // A scalar shift's count is narrower than the type in its name, and a conversion's scale has a type of its own.
        let is_count =
            source.is_some_and(|index| index > 0) && named.is_some_and(|it| it.bytes() > 4 * u32::from(operand.dwords));
        return match source {
            Some(1..) if instruction.info().conversion.is_some() => {
                (operand.ty == Type::F32).then_some(NumberFormat::F32)
            }
            _ => named.filter(|_| !is_count),
        };
    };
    match source {
        Some(index)
            if instruction.info().is(Flags::MIXED_PRECISION)
                && instruction.modifier(Field::OpSelHi) >> index & 1 == 1 =>
        {
            Some(if has_bf16 { NumberFormat::Bf16 } else { NumberFormat::F16 })
        }
        Some(index) => format_of_kind(*sources.get(index)?, named, name),
        None => format_of_kind(result, named, name),
    }
}

/// To an operation, a bit pattern, an fp8 and four bytes are all just unsigned.
fn format_of_kind(kind: ValueType, named: Option<NumberFormat>, name: &str) -> Option<NumberFormat> {
    use NumberFormat::*;
    Some(match (kind.float, named) {
        (Some(float::FloatFormat::F64), _) => F64,
        (Some(float::FloatFormat::F32), _) => F32,
        (Some(float::FloatFormat::F16), _) => F16,
        (Some(_), _) => Bf16,
        (None, Some(small @ (Fp8 | Bf8 | I8 | U8 | I16 | U16))) => small,
        (None, Some(integer @ (I32 | U32 | I64 | U64))) if 8 * integer.bytes() == kind.bits => integer,
        _ if ["_b16", "_b32", "_b64"].iter().any(|bits| name.ends_with(bits)) => return None,
        _ => NumberFormat::from_label(&format!("{}{}", if kind.signed { 'i' } else { 'u' }, kind.bits))?,
    })
}

/// A value of `bytes` bytes in hex, and as the numbers that it holds, lowest first. Without a format, that is a guess.
pub fn show(machine: &Machine, bits: u64, bytes: u32, format: Option<NumberFormat>) -> String {
    let (bytes, numbers) = (bytes.min(8), |format| Numbers::new(format, machine.isa().family()));
    let pointer = || locations::pointer(machine, bits).filter(|_| bytes == 8);
    // The same instructions add signed and unsigned numbers.
    let integer = |unsigned, signed| match [unsigned, signed].map(|format| numbers(format).show(bits)) {
        [unsigned, signed] if unsigned == signed => unsigned,
        [unsigned, signed] => format!("{unsigned} or {signed}"),
    };
    let reading = match format.filter(|format| format.bytes() <= bytes) {
        Some(NumberFormat::Hex | NumberFormat::Hex64) => return format!("{bits:#x}"),
        Some(NumberFormat::U64) => pointer().unwrap_or_else(|| integer(NumberFormat::U64, NumberFormat::I64)),
        Some(NumberFormat::I64) => pointer().unwrap_or_else(|| numbers(NumberFormat::I64).show(bits)),
        Some(NumberFormat::U32) if bytes == 4 => integer(NumberFormat::U32, NumberFormat::I32),
        Some(format) => numbers(format).show_packed(bits, bytes).replace(' ', ", "),
        None => pointer().unwrap_or_else(|| guess(&numbers, bits, bytes)),
    };
    format!("{bits:#x} ({reading})")
}

/// The readings that are likely to be the meant one.
fn guess(numbers: &dyn Fn(NumberFormat) -> Numbers, bits: u64, bytes: u32) -> String {
    let is_usual = |format, bits| (1e-12..1e12).contains(&numbers(format).value(bits).abs());
    let (integer, float) =
        if bytes > 4 { (NumberFormat::I64, NumberFormat::F64) } else { (NumberFormat::I32, NumberFormat::F32) };
    let (show, value) = (|format| numbers(format).show(bits), numbers(float).value(bits));
    // Infinities and the default NaN. Most other NaNs are small negative integers.
    let is_special = !value.is_finite() && bits.trailing_zeros() >= 22;
    let is_float = is_special || is_usual(float, bits);
    if bytes > 4 && is_usual(NumberFormat::F32, bits) && is_usual(NumberFormat::F32, bits >> 32) {
        let pair = numbers(NumberFormat::F32).show_packed(bits, 8).replace(' ', ", ");
        return if is_float { format!("{pair} as two f32, or {}", show(float)) } else { pair };
    }
    match is_float {
        true => show(float),
        false if value == 0.0 && bits != 0 => format!("{} or {}", show(float), show(integer)),
        false => show(integer),
    }
}
