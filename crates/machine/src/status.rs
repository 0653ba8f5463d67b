//! How a run stands, and the events along its way.

use serde::Serialize;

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
    /// Nothing more can run: see [`super::Machine::status`]. For a step, the chosen wave cannot.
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
}

/// A run's first access past the LDS. Hardware drops it without a fault.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LdsOverrun {
    pub wave: u64,
    pub pc: u64,
    pub lane: u8,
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

/// What sends a wave to the trap handler.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, serde::Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Cause {
    /// `s_trap`.
    Trap {
        id: u8,
    },
    /// The lane is the lowest that faults, or `None` for a scalar access or an instruction fetch.
    MemoryViolation {
        address: u64,
        lane: Option<u8>,
    },
    IllegalInstruction,
    /// The enabled exceptions that were raised: invalid at bit 0, up to integer divide by zero at bit 6.
    Arithmetic {
        flags: u8,
    },
    /// The trap after each instruction that MODE.DEBUG_EN or TRAP_CTRL asks for.
    SingleStep,
    HostTrap,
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
