//! The kinds of work that the instruction mix tells apart.

use serde::{Deserialize, Serialize};

use crate::isa::Instruction;
use crate::isa::info::{Class, Unit};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Work {
    VectorAlu,
    Matrix,
    VectorMemory,
    Lds,
    ScalarAlu,
    ScalarMemory,
    Branch,
    /// Waits, barriers, nops and delays.
    Wait,
    Other,
}

impl Work {
    pub const ALL: [Self; 9] = {
        use Work::*;
        [VectorAlu, Matrix, VectorMemory, Lds, ScalarAlu, ScalarMemory, Branch, Wait, Other]
    };

    pub fn of(instruction: &Instruction) -> Self {
        match (instruction.info().unit, instruction.class()) {
            (_, Class::Mfma | Class::Wmma) => Self::Matrix,
            (_, Class::Wait | Class::Barrier | Class::Nop | Class::ValuNop | Class::Delay) => Self::Wait,
            (_, Class::Branch) => Self::Branch,
            (_, Class::CacheControl) => Self::Other,
            (Unit::VectorAlu, _) => Self::VectorAlu,
            (Unit::VectorMemory, _) => Self::VectorMemory,
            (Unit::Ds, _) => Self::Lds,
            (Unit::ScalarMemory, _) => Self::ScalarMemory,
            (Unit::ScalarAlu, Class::Salu | Class::SaluFloat | Class::GetPc) => Self::ScalarAlu,
            (Unit::ScalarAlu | Unit::Graphics, _) => Self::Other,
        }
    }

    pub fn label(self) -> &'static str {
        match self {
            Self::VectorAlu => "vector ALU",
            Self::Matrix => "matrix",
            Self::VectorMemory => "vector memory",
            Self::Lds => "LDS",
            Self::ScalarAlu => "scalar ALU",
            Self::ScalarMemory => "scalar memory",
            Self::Branch => "branch",
            Self::Wait => "wait or nop",
            Self::Other => "other",
        }
    }
}
