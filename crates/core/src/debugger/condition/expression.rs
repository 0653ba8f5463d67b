//! A condition, parsed.

use crate::debugger::Location;
use crate::isa::Registers;
use crate::machine::float::FloatFormat;

#[derive(Debug)]
pub enum Expression {
    Number(Number),
    Wave,
    Lane,
    /// Its number in dispatch order, or its id on one axis.
    Workgroup(Option<usize>),
    Bits(Bits, Reading),
    Variable(Path),
    Unary(Unary, Box<Expression>),
    Binary(Binary, Box<[Expression; 2]>),
}

/// Every integer of the source fits, so that no sum wraps and signed compares rightly with unsigned.
#[derive(Clone, Copy, Debug)]
pub enum Number {
    Integer(i128),
    Float(f64),
}

#[derive(Clone, Copy, Debug)]
pub enum Bits {
    Registers(Registers),
    Watched(Location),
}

/// How to read the low bits.
#[derive(Clone, Copy, Debug)]
pub enum Reading {
    /// All of them, unsigned, since the user named no type.
    Plain,
    Integer {
        width: u32,
        is_signed: bool,
    },
    Float(FloatFormat),
}

#[derive(Debug)]
pub enum Path {
    Name(String),
    Member(Box<Path>, String),
    /// Of an array, or of what a pointer points into.
    Element(Box<Path>, Box<Expression>),
}

#[derive(Clone, Copy, Debug)]
pub enum Unary {
    Negate,
    Not,
    Invert,
    IsNan,
    IsInfinite,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Binary {
    Or,
    And,
    BitOr,
    BitXor,
    BitAnd,
    Equal,
    Unequal,
    Less,
    AtMost,
    Greater,
    AtLeast,
    ShiftLeft,
    ShiftRight,
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
}

impl Expression {
    pub fn integer(value: i128) -> Self {
        Self::Number(Number::Integer(value))
    }

    pub fn binary(operator: Binary, left: Self, right: Self) -> Self {
        Self::Binary(operator, Box::new([left, right]))
    }
}

impl Number {
    pub fn float(self) -> f64 {
        match self {
            Self::Integer(value) => value as f64,
            Self::Float(value) => value,
        }
    }

    pub fn is_true(self) -> bool {
        self.float() != 0.0
    }
}

impl From<bool> for Number {
    fn from(holds: bool) -> Self {
        Self::Integer(holds.into())
    }
}
