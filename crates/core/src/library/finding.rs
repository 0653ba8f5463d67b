//! What the checks report.

use super::position::{Locator, Position};
use crate::analysis::checks;

/// What the checks say about a run.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Checks {
    /// In the order of their addresses.
    pub findings: Vec<Finding>,
    /// The rules that concern this run and that no check follows.
    pub unchecked: Vec<Unchecked>,
}

impl Checks {
    pub(super) fn new(locator: &Locator, findings: &[checks::Finding], unchecked: &[checks::Unchecked]) -> Self {
        let position = |pc| locator.position(pc);
        let finding = |it: &checks::Finding| Finding::new(it, it.message(&|pc| locator.job.whereabouts(pc)), &position);
        let rule = |it: &checks::Unchecked| Unchecked {
            rule: it.rule.into(),
            message: it.message.into(),
            position: position(it.pc),
            wave: it.wave,
            step: it.step,
        };
        Self { findings: findings.iter().map(finding).collect(), unchecked: unchecked.iter().map(rule).collect() }
    }
}

/// One kind of bug at one instruction. The emulator's results hide it, and hardware's may not.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Finding {
    /// Which check found it.
    pub kind: FindingKind,
    /// The instruction.
    pub position: Position,
    /// The other instruction that takes part, such as the load that was not waited for.
    pub other: Option<Position>,
    /// How often it happened.
    pub count: u64,
    /// The wave that it first happened to.
    pub wave: u64,
    /// The dispatch's place in the launch. Each dispatch has its own findings.
    pub dispatch: usize,
    /// Just before the first time, for [`Debugger::seek`](crate::Debugger::seek).
    pub step: u64,
    /// What is wrong and what to do, for people to read.
    pub message: String,
    /// The instructions to put before it, if any mend it.
    pub fix: Vec<String>,
    /// It looks meant, as when a kernel switches lanes off by an offset that is out of range.
    pub is_deliberate: bool,
}

impl Finding {
    pub(super) fn new(finding: &checks::Finding, message: String, position: &dyn Fn(u64) -> Position) -> Self {
        Self {
            kind: FindingKind::of(finding.kind),
            position: position(finding.pc),
            other: finding.other.map(position),
            count: finding.count,
            wave: finding.wave,
            dispatch: finding.dispatch,
            step: finding.step,
            message,
            fix: finding.fix_lines(),
            is_deliberate: finding.is_deliberate(),
        }
    }
}

macro_rules! finding_kinds {
    ($($(#[$doc:meta])* $kind:ident,)*) => {
        /// The check that made a [`Finding`].
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum FindingKind {
            $($(#[$doc])* $kind,)*
        }

        impl FindingKind {
            /// As in the command line's JSON, such as `missing_wait`.
            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$kind => checks::FindingKind::$kind.name(),)*
                }
            }

            fn of(kind: checks::FindingKind) -> Self {
                match kind {
                    $(checks::FindingKind::$kind => Self::$kind,)*
                }
            }
        }
    };
}

finding_kinds! {
    /// A register or LDS is used before the access that fills it has been waited for.
    MissingWait,
    /// Two instructions are closer than the hardware allows.
    WaitStates,
    /// Two waves use one LDS word with no barrier between them, and one writes it.
    LdsRace,
    /// A value from a register, LDS or scratch that nothing wrote is used.
    UninitializedRead,
    /// An access is dropped, because it lies outside a buffer descriptor or the LDS.
    OutOfRange,
    /// A register lies beyond what the kernel descriptor asks for.
    UnallocatedRegister,
    /// A matrix instruction's operands break one of its rules.
    MatrixOperand,
    /// Two waves use one byte of global memory, one of them changes it, and nothing orders them.
    GlobalRace,
}

/// A rule of the hardware that concerns a run, and that no check follows.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Unchecked {
    /// Its name, as in the command line's JSON.
    pub rule: String,
    /// What was not checked, for people to read.
    pub message: String,
    /// The first instruction that it concerns.
    pub position: Position,
    /// The wave that ran that.
    pub wave: u64,
    /// Just before it did.
    pub step: u64,
}
