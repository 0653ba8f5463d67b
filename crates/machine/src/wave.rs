//! A wave, and the workgroup that it shares LDS and barriers with.

use std::rc::Rc;

use super::address::{PRIVATE_BASE, SHARED_BASE};
use super::barrier::{Barriers, Membership};
use super::hardware::Hardware;
use super::registers::RegisterFile;
use super::trap::TrapRecord;
use crate::isa::{File, Isa, Registers, Special};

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
    pub(super) hardware: Hardware,
    pub(super) barriers: Membership,
    /// The address of its scratch memory.
    pub(super) scratch: u64,
    pub(super) started: bool,
    /// Running, `Halted`, `Faulted` or `Ended`. The other states follow from other fields.
    pub(super) life: WaveState,
}

impl Wave {
    pub(super) fn new(isa: Isa) -> Self {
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
            hardware: Hardware::default(),
            barriers: Membership::default(),
            scratch: 0,
            started: false,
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

    pub(super) fn bytes(&self) -> usize {
        let vectors = self.registers.allocated(File::Vector) + self.registers.allocated(File::Accumulator);
        size_of::<Self>() + usize::from(vectors) * 4 * self.registers.lane_count()
    }
}

#[derive(Clone, Debug, Default)]
pub struct Workgroup {
    /// Its place in dispatch order.
    pub index: u64,
    /// Which part of scratch memory it has, among the resident workgroups.
    pub slot: u32,
    pub waves: Vec<Wave>,
    pub lds: Vec<u8>,
    pub barriers: Barriers,
    /// How many of its waves have not ended.
    pub live: usize,
}

impl Workgroup {
    pub fn wave_index(&self, id: u64) -> Option<usize> {
        id.checked_sub(self.waves[0].id).filter(|&index| index < self.waves.len() as u64).map(|index| index as usize)
    }

    pub fn bytes(&self) -> usize {
        size_of::<Self>() + self.lds.len() + self.waves.iter().map(Wave::bytes).sum::<usize>()
    }
}
