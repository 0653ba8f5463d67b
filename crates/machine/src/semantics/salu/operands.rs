//! Scalar operands, resolved when an instruction is lowered.

use wavestep_code::isa::info::Flags;
use wavestep_code::isa::{File, Instruction, Operand, Role, Special, Type, Value, scalar};

use crate::state::registers::{ALWAYS_ZERO, RegisterFile, Scalars};

/// A constant, a register or a pair, in a form that is read without a branch.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Plain {
    /// Two loads, since one of 64 bits would stall after two stores of 32.
    halves: [u8; 2],
    constant: u64,
}

impl Plain {
    pub const ZERO: Self = Self { halves: [ALWAYS_ZERO; 2], constant: 0 };

    pub const fn constant(constant: u64) -> Self {
        Self { constant, ..Self::ZERO }
    }

    pub fn registers(first: u8, wide: bool) -> Self {
        Self { halves: [first, if wide { first + 1 } else { ALWAYS_ZERO }], constant: 0 }
    }

    /// The bits that its registers fill.
    fn mask(&self) -> u64 {
        if self.halves[1] == ALWAYS_ZERO { u32::MAX.into() } else { u64::MAX }
    }

    /// For a source that is no pair.
    #[inline(always)]
    pub fn read_narrow(&self, scalars: &Scalars) -> u64 {
        u64::from(scalars[usize::from(self.halves[0])] | self.constant as u32)
    }

    #[inline(always)]
    pub fn read(&self, registers: &RegisterFile) -> u64 {
        let half = |which: usize| u64::from(registers.scalar[usize::from(self.halves[which])]);
        half(0) | half(1) << 32 | self.constant
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum SourceKind {
    Plain,
    /// Registers whose value depends on privilege.
    Ttmp,
    Special(Special),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Source {
    /// Of an unusual source, only the width and a ttmp's number count.
    pub plain: Plain,
    kind: SourceKind,
}

fn is_ttmp(first: u16) -> bool {
    (scalar::TTMP0..scalar::M0).contains(&first)
}

impl Source {
    pub const ZERO: Self = Self::constant(0);

    const fn constant(constant: u64) -> Self {
        Self { plain: Plain::constant(constant), kind: SourceKind::Plain }
    }

    /// Of an operand wider than two registers, the first two.
    pub fn new(operand: Operand) -> Self {
        let (first, kind) = match operand.value {
            Value::Registers(it) => (it.first, if is_ttmp(it.first) { SourceKind::Ttmp } else { SourceKind::Plain }),
            Value::Special(Special::Null) => return Self::ZERO,
            Value::Special(special) => (0, SourceKind::Special(special)),
            _ => return Self::constant(operand.constant().unwrap_or(0)),
        };
        Self { plain: Plain::registers(first as u8, operand.dwords > 1), kind }
    }

    pub fn as_plain(&self) -> Option<Plain> {
        (self.kind == SourceKind::Plain).then_some(self.plain)
    }

    pub fn as_constant(&self) -> Option<u64> {
        (self.plain.halves[0] == ALWAYS_ZERO).then_some(self.plain.constant)
    }

    #[inline]
    pub fn first_register(&self) -> Option<u8> {
        Some(self.plain.halves[0]).filter(|&it| it != ALWAYS_ZERO && !matches!(self.kind, SourceKind::Special(_)))
    }

    #[inline(always)]
    pub fn read(&self, registers: &RegisterFile) -> u64 {
        match self.kind {
            SourceKind::Plain => self.plain.read(registers),
            SourceKind::Ttmp => registers.read_scalar_pair(self.plain.halves[0].into()) & self.plain.mask(),
            SourceKind::Special(special) => registers.special(special) & self.plain.mask(),
        }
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
        let is_signed = instruction.is(Flags::SIGN_EXTENDS);
        let is_result = |operand: &Operand| operand.role == Role::Dst && operand.writes;
        let source = |operand: Operand| match operand.value {
            Value::Immediate(bits) if is_signed => Source::constant((bits as i16 as u32).into()),
            Value::Literal(bits) if operand.dwords > 1 && is_signed => Source::constant(bits as i32 as u64),
            Value::Inline(_) if instruction.is(Flags::F16_SOURCES) => Source::new(Operand { ty: Type::F16, ..operand }),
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

    /// Whether privilege has no bearing on them, and all sources are [`Plain`].
    pub fn are_plain(&self) -> bool {
        self.sources.iter().all(|source| source.kind == SourceKind::Plain) && !is_ttmp(self.destination.0.into())
    }

    /// What the destination holds before the instruction.
    #[inline(always)]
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
