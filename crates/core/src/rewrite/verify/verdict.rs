//! What a verification comes to.

use super::{Change, OutputDifference, Pair, Tolerance};
use crate::analysis::Finding;
use crate::analysis::costs::Profile;
use crate::isa::Registers;
use crate::machine::{Space, Status};
use crate::rewrite::FailedAssertion;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DifferenceIn {
    Register(Registers),
    /// By its address on the left side.
    Memory(Space, u64),
    /// The waves go on at different instructions.
    Pc,
}

/// What one side wrote there.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Write {
    pub wave: u64,
    /// None for a scalar instruction.
    pub lane: Option<u8>,
    pub pc: u64,
    pub value: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Difference {
    pub place: DifferenceIn,
    /// What to add to an address in `place` for the right side, where a variable may lie elsewhere.
    pub shift: u64,
    /// At most one side did not write there.
    pub writes: [Option<Write>; 2],
}

#[derive(Clone, Debug, Default, PartialEq)]
pub enum Conclusion {
    /// Or within the tolerance: see [`Verdict::outputs`].
    #[default]
    Equal,
    /// Why a side's machine could not be set up.
    CannotStart(usize, String),
    Failed(FailedAssertion),
    /// For each side that did not complete, how it ended.
    Incomplete([Option<(Status, Option<String>)>; 2]),
    /// The buffers and variables that differ. With none, it is the registers or LDS.
    Different(Vec<String>),
    NothingCompared,
    /// All that was compared is equal, but see [`Verdict::unreached`].
    Unreached,
}

/// What was found equal, in all kernels together.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Compared {
    pub buffers: usize,
    pub variables: usize,
    /// Of some kernel that stored to neither, the writes to registers and LDS.
    pub registers: bool,
}

#[derive(Default)]
pub struct Verdict {
    pub conclusion: Conclusion,
    /// The names of the kernels to run. Bare code has one without a name.
    pub kernels: Vec<Option<String>>,
    /// The one that ran last. The first that is not equal ends the verification.
    pub kernel: usize,
    pub compared: Compared,
    pub tolerance: Tolerance,
    /// The results whose bytes differ, within the tolerance or not, of the kernels that completed on both sides.
    pub outputs: Vec<OutputDifference>,
    /// Of the first kernel, if both sides completed it.
    pub profiles: Option<Box<[Profile; 2]>>,
    pub difference: Option<Difference>,
    /// Known only if all kernels ran and were equal.
    pub unreached: Vec<Change>,
    /// How many changes lie outside the chosen kernel.
    pub outside: usize,
    pub new_findings: Vec<Finding>,
    /// Just before the difference. Without one, see [`super::Verifier::prepare_pair`].
    pub pair: Option<Pair>,
}

impl Verdict {
    pub fn is_equal(&self) -> bool {
        self.conclusion == Conclusion::Equal
    }

    pub fn failed_assertion(&self) -> Option<FailedAssertion> {
        if let Conclusion::Failed(failed) = self.conclusion { Some(failed) } else { None }
    }
}
