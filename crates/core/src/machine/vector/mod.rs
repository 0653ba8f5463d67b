//! What the vector ALU instructions do.

use super::{float::Exceptions, registers::RegisterFile};
use crate::isa::{Instruction, Isa};

/// A vector ALU instruction with its meaning and operands resolved.
#[derive(Clone, Debug)]
pub struct VectorOp {
    reads_lds_direct: bool,
}

/// For VOP1, VOP2, VOPC, VOP3, VOP3P and VOPD, matrix instructions included. `None` means that it has no semantics.
/// `a0` asks for the errata of gfx1250's first stepping.
pub fn lower(_isa: Isa, _instruction: &Instruction, _a0: bool) -> Option<VectorOp> {
    None
}

/// The sentence that says what a vector instruction does.
pub fn describe(_isa: Isa, _instruction: &Instruction) -> Option<String> {
    None
}

impl VectorOp {
    /// Runs it on one wave. Returns the exceptions that it raised, which it has also added to the sticky flags.
    #[inline]
    pub fn execute(&self, _registers: &mut RegisterFile) -> Exceptions {
        Exceptions::empty()
    }

    /// If so, give [`RegisterFile::set_special`] the value from LDS first.
    pub fn reads_lds_direct(&self) -> bool {
        self.reads_lds_direct
    }
}
