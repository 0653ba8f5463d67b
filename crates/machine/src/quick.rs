//! The fast paths. An instruction becomes any number of [`Quick`]s: small functions, called kernels, with all that they
//! need worked out at lowering. Each handles only the usual case, and otherwise declines, which leaves the rest to the
//! general path.

use super::access::{ScalarLoad, WaveAccess};
use super::memory::Memory;
use super::registers::{RegisterFile, Row};
use super::scalar::{Branch, ScalarOp};
use super::vector::{Direct, Preparation};

/// Returns whether it did its work. If not, it changed nothing.
pub type Kernel = fn(&Work, &mut RegisterFile, &mut Reach<'_>) -> bool;

/// The operands of a [`Kernel`], which takes only its own kind.
#[derive(Debug)]
#[repr(u8)]
pub enum Work {
    Vector(Direct),
    Preparation(Preparation),
    ScalarLoad(ScalarLoad),
    Access(WaveAccess),
    Scalar(ScalarOp),
    Branch(Branch),
    Nothing,
}

#[derive(Debug)]
pub struct Quick {
    kernel: Kernel,
    pub work: Work,
    /// Its instruction's place in the block.
    pub index: u16,
    /// How far into that instruction it is, for the general path to go on from.
    pub part: u8,
}

impl Quick {
    pub fn new(kernel: Kernel, work: Work) -> Self {
        Self { kernel, work, index: 0, part: 0 }
    }

    /// For work that is too small to be worth a call, and that [`run`] does itself. A branch declines when it is taken.
    pub fn inline(work: Work) -> Self {
        Self::new(|_, _, _| false, work)
    }

    /// For what has no fast path.
    pub fn declining() -> Self {
        Self::inline(Work::Nothing)
    }

    pub fn at_part(self, part: u8) -> Self {
        Self { part, ..self }
    }
}

/// What a kernel can reach besides the registers.
pub struct Reach<'a> {
    pub lds: &'a mut [u8],
    pub memory: &'a mut Memory,
    pub spare: &'a mut Spare,
}

/// Room for the two dwords of each operand that is no plain VGPR. It holds nothing from one instruction to the next.
pub struct Spare {
    pub sources: [[Row; 2]; 3],
    pub result: [Row; 2],
}

impl Spare {
    pub const ZERO: Self = Self { sources: [[Row::ZERO; 2]; 3], result: [Row::ZERO; 2] };
}

/// Runs them until one declines, and returns that one.
#[inline(always)]
pub fn run<'a>(all: &'a [Quick], registers: &mut RegisterFile, reach: &mut Reach<'_>) -> Option<&'a Quick> {
    for quick in all {
        match &quick.work {
            Work::Scalar(op) => op.execute_inline(registers),
            Work::Branch(branch) if !branch.is_taken(registers) => {}
            Work::Branch(_) | Work::Nothing => return Some(quick),
            work if (quick.kernel)(work, registers, reach) => {}
            _ => return Some(quick),
        }
    }
    None
}
