//! What a wave keeps of its latest trap.

use wavestep_code::isa::layout::hardware;

use super::registers::RegisterFile;

/// What sends a wave to the trap handler.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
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

impl Cause {
    /// As [`Self::summary`], without an address.
    pub fn name(self) -> String {
        if matches!(self, Self::MemoryViolation { .. }) { "memory violation".into() } else { self.summary() }
    }

    /// In a few words, such as "s_trap 2".
    pub fn summary(self) -> String {
        match self {
            Self::Trap { id } => format!("s_trap {id}"),
            Self::MemoryViolation { address, lane: Some(lane) } => format!("bad address {address:#x} in lane {lane}"),
            Self::MemoryViolation { address, lane: None } => format!("bad address {address:#x}"),
            Self::IllegalInstruction => "illegal instruction".into(),
            Self::Arithmetic { flags } => hardware::arithmetic_names(flags.into()).join(" and "),
            Self::SingleStep => "single step".into(),
            Self::HostTrap => "host trap".into(),
        }
    }
}

#[derive(Clone, Debug)]
pub struct TrapRecord {
    pub cause: Cause,
    /// The address that the trap saved.
    pub pc: u64,
    /// The user injected it before the instruction at `pc`.
    pub is_injected: bool,
    /// Where the handler's `s_rfe` went, once it has.
    pub returned_to: Option<u64>,
    /// The `m0` of the handler's latest interrupt.
    pub interrupt: Option<u32>,
    /// What it last wrote to the queue's error signal.
    pub signal: Option<u64>,
    pub(crate) resume_pc: u64,
    pub(crate) resumed: bool,
    /// The registers at the trap, until the handler returns.
    pub(crate) kernel_state: Option<RegisterFile>,
    pub(crate) changes: Vec<Change>,
}

/// A register of the kernel's that a handler changed. For `pc`, `before` is where the wave should go on.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Change {
    pub register: String,
    /// For a vector register, the lanes that differ. The values are those of the lowest.
    pub lanes: Option<u64>,
    pub before: u64,
    pub after: u64,
}
