//! What a wave's latest trap was, what its handler did about it, and what it did to the kernel's state.

use crate::address::HANDLER_BASE;
use crate::isa::layout::{hardware, ttmp};
use crate::isa::{File, Registers, scalar};
use crate::registers::RegisterFile;
use crate::{Cause, Wave, WaveState};

#[derive(Clone, Debug)]
pub struct TrapRecord {
    pub cause: Cause,
    /// The address that the trap saved.
    pub pc: u64,
    /// Where the handler's `s_rfe` went, once it has.
    pub returned_to: Option<u64>,
    /// The `m0` of the handler's latest interrupt.
    pub interrupt: Option<u32>,
    /// What it last wrote to the queue's error signal.
    pub signal: Option<u64>,
    pub(super) resume_pc: u64,
    pub(super) resumed: bool,
    /// The registers at the trap, until the handler returns.
    kernel_state: Option<RegisterFile>,
    changes: Vec<Change>,
}

/// A register of the kernel's that a handler changed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Change {
    pub register: String,
    /// For a vector register, the lanes that differ. The values are those of the lowest.
    pub lanes: Option<u64>,
    pub before: u64,
    pub after: u64,
}

fn changes(before: &RegisterFile, after: &RegisterFile) -> Vec<Change> {
    let singles = (0..scalar::VCC).chain([scalar::M0, scalar::SCC]).map(|index| Registers::scalar(index, 1));
    let pairs = [scalar::VCC, scalar::EXEC, scalar::FLAT_SCRATCH].map(|index| Registers::scalar(index, 2));
    let value = |file: &RegisterFile, registers: Registers| match registers.count {
        1 => file.scalar[usize::from(registers.first)].into(),
        _ => file.scalar_pair(registers.first),
    };
    let change =
        |register: String, lanes, before, after| (before != after).then_some(Change { register, lanes, before, after });
    let scalars = singles.chain(pairs).map(|it| change(it.to_string(), None, value(before, it), value(after, it)));
    let mode = change("mode".into(), None, before.mode.bits.into(), after.mode.bits.into());
    let vectors =
        [File::Vector, File::Accumulator].map(|file| Registers { file, first: 0, count: after.allocated(file) });
    let vectors = vectors.into_iter().flat_map(Registers::each).map(|register| {
        let [old, new] = [before, after].map(|file| file.lanes(register.file, register.first));
        let lanes: u64 = (0..old.len()).map(|lane| u64::from(old[lane] != new[lane]) << lane).sum();
        let lowest = lanes.trailing_zeros() as usize % old.len();
        change(register.to_string(), Some(lanes), old[lowest].into(), new[lowest].into())
    });
    scalars.chain([mode]).chain(vectors).flatten().collect()
}

impl TrapRecord {
    pub(super) fn new(cause: Cause, wave: &Wave, resume_pc: u64, handled: bool) -> Self {
        Self {
            cause,
            pc: wave.pc,
            returned_to: None,
            interrupt: None,
            signal: None,
            resume_pc,
            resumed: false,
            kernel_state: handled.then(|| wave.registers.clone()),
            changes: Vec::new(),
        }
    }

    pub(super) fn finish(&mut self, registers: &RegisterFile, returned_to: u64) {
        self.changes = self.kernel_state.take().map_or_else(Vec::new, |before| changes(&before, registers));
        self.returned_to = Some(returned_to);
    }

    /// Whether this trap is why the wave has stopped.
    pub fn holds(&self, wave: &Wave) -> bool {
        !self.resumed && self.returned_to.is_none_or(|pc| pc == wave.pc)
    }

    /// Whether the handler returned into its own code, to halt there.
    pub fn is_parked(&self) -> bool {
        self.returned_to.is_some_and(|pc| pc >= HANDLER_BASE)
    }
}

impl Cause {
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

impl Wave {
    /// The kernel's registers that its latest handler left changed or, while that runs, has changed so far.
    pub fn handler_changes(&self) -> Vec<Change> {
        self.trap.as_ref().map_or_else(Vec::new, |record| match &record.kernel_state {
            Some(before) => changes(before, &self.registers),
            None => record.changes.clone(),
        })
    }

    /// The latest trap in a sentence, such as "s_trap 2 at line 14: abort, interrupt to doorbell 5, wave parked".
    /// `place` names the address of the cause.
    pub fn trap_story(&self, place: &dyn Fn(u64) -> String) -> Option<String> {
        let record = self.trap.as_ref()?;
        let ending = match self.state() {
            _ if record.resumed => "wave resumed",
            WaveState::Faulted if self.registers.privileged => "this happened in the handler, so the wave faulted",
            WaveState::Faulted => "no handler, so the wave faulted",
            WaveState::InHandler => "the handler is running",
            WaveState::Ended if record.returned_to.is_none() => "the handler ended the wave",
            WaveState::Halted if record.is_parked() => "wave parked",
            WaveState::Halted if record.holds(self) => "wave halted",
            _ => "the handler let the wave go on",
        };
        let deeds =
            [record.signal.map(ttmp::signal_text), record.interrupt.map(ttmp::interrupt_text), Some(ending.into())];
        let deeds: Vec<_> = deeds.into_iter().flatten().collect();
        Some(format!("{} at {}: {}", record.cause.summary(), place(record.pc), deeds.join(", ")))
    }
}
