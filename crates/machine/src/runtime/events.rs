//! How a run stands, and the events along its way.

use serde::Serialize;

use crate::state::calls::CallStack;
use crate::state::trap::{Cause, Change};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    /// Some wave can go on.
    Running,
    /// Every wave has ended.
    Completed,
    /// A wave was left halted, by a trap handler or `s_sethalt`.
    Halted,
    /// A wave met a trap or an exception with no handler.
    Faulted,
    /// The remaining waves wait for one another.
    Deadlock,
    /// The launch's `max_instructions` is used up.
    Limit,
    /// An instruction decodes, but Wavestep does not execute it.
    Unsupported,
}

/// Why a call that runs the machine returned.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pause {
    /// Nothing more can run: see [`crate::Machine::status`]. For a step, the chosen wave cannot.
    Finished,
    /// The budget is used up.
    Budget,
    /// This wave is about to run an instruction that has a breakpoint.
    Breakpoint { wave: u64 },
    /// The observer asked for it, after an instruction of this wave.
    Observer { wave: u64 },
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Event {
    /// How many instructions the machine had run before the one that caused it.
    pub index: u64,
    pub wave: u64,
    pub pc: u64,
    pub kind: EventKind,
    /// The user injected this trap before the instruction at `pc`, which had no part in it.
    pub is_injected: bool,
    pub calls: CallStack,
}

/// A run's first access past the LDS. Hardware drops it without a fault.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LdsOverrun {
    pub wave: u64,
    pub pc: u64,
    /// `None` for a tensor copy.
    pub lane: Option<u8>,
    pub address: u32,
    /// How many bytes the wave could reach.
    pub limit: u32,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum EventKind {
    Trap(Cause),
    /// `s_sendmsg sendmsg(MSG_INTERRUPT)`.
    Interrupt {
        m0: u32,
    },
    /// A write to the queue's error signal.
    QueueSignal {
        value: u64,
    },
}

impl EventKind {
    /// As in the run report.
    pub fn name(&self) -> &'static str {
        match self {
            Self::Trap(Cause::Trap { .. }) => "trap",
            Self::Trap(Cause::MemoryViolation { .. }) => "memory_violation",
            Self::Trap(Cause::IllegalInstruction) => "illegal_instruction",
            Self::Trap(Cause::Arithmetic { .. }) => "arithmetic_exception",
            Self::Trap(Cause::SingleStep) => "single_step",
            Self::Trap(Cause::HostTrap) => "host_trap",
            Self::Interrupt { .. } => "interrupt",
            Self::QueueSignal { .. } => "queue_signal",
        }
    }
}

/// The returns from the handler that left one set of registers changed. All but `count` is about the first.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Damage {
    pub wave: u64,
    /// The step and the address of the `s_rfe`.
    pub step: u64,
    pub pc: u64,
    pub cause: Cause,
    /// The address that the trap saved.
    pub trap_pc: u64,
    pub changes: Vec<Change>,
    pub count: u64,
}
