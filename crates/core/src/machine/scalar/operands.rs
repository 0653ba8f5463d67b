//! Scalar operands, resolved when an instruction is lowered.

use crate::isa::{File, Instruction, Operand, Role, Special, Type, Value, scalar};
use crate::machine::registers::RegisterFile;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Source {
    Constant(u64),
    Word(u8),
    Pair(u8),
    /// Registers whose value depends on privilege.
    Ttmp {
        first: u8,
        wide: bool,
    },
    Special {
        special: Special,
        wide: bool,
    },
}

fn is_ttmp(first: u16) -> bool {
    (scalar::TTMP0..scalar::M0).contains(&first)
}

impl Source {
    pub const ZERO: Self = Self::Constant(0);

    /// Of an operand wider than two registers, the first two.
    pub fn new(operand: Operand) -> Self {
        let wide = operand.dwords > 1;
        match operand.value {
            Value::Registers(it) if is_ttmp(it.first) => Self::Ttmp { first: it.first as u8, wide },
            Value::Registers(it) if wide => Self::Pair(it.first as u8),
            Value::Registers(it) => Self::Word(it.first as u8),
            Value::Special(Special::Null) => Self::ZERO,
            Value::Special(special) => Self::Special { special, wide },
            _ => Self::Constant(operand.constant().unwrap_or(0)),
        }
    }

    pub fn first_register(&self) -> Option<u8> {
        match *self {
            Self::Word(first) | Self::Pair(first) | Self::Ttmp { first, .. } => Some(first),
            Self::Constant(_) | Self::Special { .. } => None,
        }
    }

    #[inline(always)]
    pub fn read(&self, registers: &RegisterFile) -> u64 {
        match *self {
            Self::Constant(value) => value,
            Self::Word(index) => registers.scalar[usize::from(index)].into(),
            Self::Pair(first) => registers.scalar_pair(first.into()),
            _ => self.read_unusual(registers),
        }
    }

    fn read_unusual(&self, registers: &RegisterFile) -> u64 {
        let (value, wide) = match *self {
            Self::Ttmp { first, wide } => (registers.read_scalar_pair(first.into()), wide),
            Self::Special { special, wide } => (registers.special(special), wide),
            _ => (self.read(registers), true),
        };
        if wide { value } else { value & u64::from(u32::MAX) }
    }
}

/// An instruction's destination, and its other operands in the order of the text.
#[derive(Clone, Copy, Debug)]
pub struct Operands {
    pub sources: [Source; 3],
    /// The first register that is written, and how many: 0 for none or `null`.
    pub destination: (u8, u8),
}

impl Operands {
    pub fn new(instruction: &Instruction) -> Self {
        let name = instruction.name();
        let is_result = |operand: &Operand| operand.role == Role::Dst && operand.writes;
        let source = |operand: Operand| match operand.value {
            Value::Immediate(bits) if name.ends_with("_i32") => Source::Constant((bits as i16 as u32).into()),
            Value::Literal(bits) if operand.dwords > 1 && name.ends_with("_i64") => {
                Source::Constant(bits as i32 as u64)
            }
            Value::Inline(_) if name.ends_with("_f16") => Source::new(Operand { ty: Type::F16, ..operand }),
            _ => Source::new(operand),
        };
        let mut sources = instruction.operands().filter(|operand| !is_result(operand)).map(source);
        let result = instruction.operands().find(is_result).and_then(|operand| operand.registers());
        Self {
            sources: std::array::from_fn(|_| sources.next().unwrap_or(Source::ZERO)),
            destination: result
                .filter(|it| it.file == File::Scalar)
                .map_or((0, 0), |it| (it.first as u8, it.count as u8)),
        }
    }

    /// What the destination holds before the instruction.
    pub fn old(&self, registers: &RegisterFile) -> u64 {
        let (first, count) = self.destination;
        registers.read_scalar_pair(first.into()) & !u64::MAX.unbounded_shl(32 * u32::from(count))
    }

    #[inline(always)]
    pub fn write(&self, registers: &mut RegisterFile, value: u64) {
        let (first, count) = self.destination;
        if count > 0 {
            registers.write_scalar(first.into(), value as u32);
        }
        if count > 1 {
            registers.write_scalar(u16::from(first) + 1, (value >> 32) as u32);
        }
    }
}
