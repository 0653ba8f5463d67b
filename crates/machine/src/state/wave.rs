//! A wave: its program counter, its registers and how it stands.

use std::rc::Rc;

use wavestep_code::isa::{File, Isa, Registers, Special};

use super::address::{PRIVATE_BASE, SHARED_BASE};
use super::barrier::Membership;
use super::calls::CallStack;
use super::registers::RegisterFile;
use super::trap::TrapRecord;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum WaveState {
    /// Its workgroup has not been dispatched yet.
    Pending,
    Running,
    AtBarrier,
    InHandler,
    Halted,
    Faulted,
    Ended,
}

impl WaveState {
    pub fn can_run(self) -> bool {
        matches!(self, Self::Pending | Self::Running | Self::InHandler)
    }
}

#[derive(Clone, Debug)]
pub struct Wave {
    /// Its place in dispatch order.
    pub id: u64,
    /// Its workgroup's place in dispatch order.
    pub workgroup: u64,
    /// The next instruction. For a wave that has ended, its last one.
    pub pc: u64,
    pub registers: RegisterFile,
    /// Its latest trap.
    pub trap: Option<Rc<TrapRecord>>,
    pub calls: CallStack,
    pub(crate) hardware: Hardware,
    pub(crate) barriers: Membership,
    /// The address of its scratch memory.
    pub(crate) scratch: u64,
    pub(crate) started: bool,
    /// A guess at the place of `pc` in its block, which saves looking it up. It never affects a run.
    pub(crate) place_in_block: u16,
    /// Running, `Halted`, `Faulted` or `Ended`. The other states follow from other fields.
    pub(crate) life: WaveState,
}

impl Wave {
    pub(crate) fn new(isa: Isa) -> Self {
        let mut registers = RegisterFile::new(isa);
        for (special, value) in [
            (Special::SharedBase, SHARED_BASE),
            (Special::SharedLimit, SHARED_BASE | u64::from(u32::MAX)),
            (Special::PrivateBase, PRIVATE_BASE),
            (Special::PrivateLimit, PRIVATE_BASE | u64::from(u32::MAX)),
            (Special::FlatScratchBaseLo, PRIVATE_BASE),
            (Special::FlatScratchBaseHi, PRIVATE_BASE >> 32),
        ] {
            registers.set_special(special, value);
        }
        Self {
            id: 0,
            workgroup: 0,
            pc: 0,
            registers,
            trap: None,
            calls: CallStack::default(),
            hardware: Hardware::default(),
            barriers: Membership::default(),
            scratch: 0,
            started: false,
            place_in_block: 0,
            life: WaveState::Running,
        }
    }

    #[inline]
    pub fn state(&self) -> WaveState {
        match self.life {
            WaveState::Running if self.registers.privileged => WaveState::InHandler,
            WaveState::Running if self.barriers.is_waiting() => WaveState::AtBarrier,
            life => life,
        }
    }

    /// Whether its [`Self::state`] can run.
    #[inline(always)]
    pub(crate) fn can_run(&self) -> bool {
        self.life == WaveState::Running && (!self.barriers.is_waiting() || self.registers.privileged)
    }

    pub fn waits_for_cluster(&self) -> bool {
        self.barriers.waits_for_cluster()
    }

    /// One register's value in one lane, or 0 where there is none.
    pub fn dword(&self, register: Registers, lane: usize) -> u32 {
        let value = match register.file {
            File::Scalar => self.registers.scalar.get(usize::from(register.first)),
            file => self.registers.lanes(file, register.first).get(lane),
        };
        value.copied().unwrap_or(0)
    }

    /// The first two registers' value in one lane. A scalar register has the same in all.
    pub fn value(&self, registers: Registers, lane: usize) -> u64 {
        registers.each().zip([0, 32]).map(|(register, shift)| u64::from(self.dword(register, lane)) << shift).sum()
    }

    pub(crate) fn bytes(&self) -> usize {
        let vectors = self.registers.allocated(File::Vector) + self.registers.allocated(File::Accumulator);
        size_of::<Self>() + usize::from(vectors) * 4 * self.registers.lane_count()
    }
}

/// The bits of the hardware registers that are kept nowhere else.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Hardware {
    pub status: u32,
    pub state_priv: u32,
    /// TRAPSTS or EXCP_FLAG_PRIV, without the arithmetic flags.
    pub flags: u32,
    /// EXCP_FLAG_USER, likewise.
    pub user_flags: u32,
    pub trap_ctrl: u32,
    /// Registers that only hold what is written: SCHED_MODE, XNACK_STATE_PRIV and gfx1250's XNACK_MASK.
    pub inert: [u32; 3],
    /// Whether the program looks at the arithmetic exception flags.
    pub program_reads_flags: bool,
}
