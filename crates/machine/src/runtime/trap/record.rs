//! What a wave's latest trap was, what its handler did about it, and what it did to the kernel's state.

use wavestep_code::isa::layout::ttmp;

use super::damage::changes;
use crate::state::address::HANDLER_BASE;
use crate::state::registers::RegisterFile;
use crate::state::trap::{Cause, Change, TrapRecord};
use crate::state::wave::{Wave, WaveState};

/// What a handler adds to the saved PC to go on after an `s_trap`.
const S_TRAP_BYTES: u64 = 4;

impl TrapRecord {
    pub(super) fn new(cause: Cause, wave: &Wave, resume_pc: u64, handled: bool) -> Self {
        Self {
            cause,
            pc: wave.pc,
            is_injected: false,
            returned_to: None,
            interrupt: None,
            signal: None,
            resume_pc,
            resumed: false,
            kernel_state: handled.then(|| wave.registers.clone()),
            changes: Vec::new(),
        }
    }

    /// Where a handler's address for going on leads. An injected trap takes no room in the code, so to step over it
    /// is to come to the instruction that it came before.
    pub fn destination(&self, address: u64) -> u64 {
        if self.is_injected && address == self.pc.wrapping_add(S_TRAP_BYTES) { self.pc } else { address }
    }

    /// For a wave whose handler has just returned to `to`. Gives what the handler left changed.
    pub(crate) fn finish(&mut self, wave: &Wave, to: u64) -> &[Change] {
        self.returned_to = Some(wave.pc);
        self.changes = self.kernel_state.take().map_or_else(Vec::new, |before| changes(&before, &wave.registers));
        let astray = self.stray_pc(wave, to);
        let pc = astray.map(|after| Change { register: "pc".into(), lanes: None, before: self.resume_pc, after });
        self.changes.splice(0..0, pc);
        &self.changes
    }

    /// Where the handler sent the kernel, if that skips or repeats any of it.
    fn stray_pc(&self, wave: &Wave, to: u64) -> Option<u64> {
        let is_halted = wave.state() == WaveState::Halted;
        let is_right = |&address: &u64| {
            // A real host trap has no instruction to step over either, so a handler that tries is at fault.
            let address = if self.cause == Cause::HostTrap { address } else { self.destination(address) };
            address == self.resume_pc || address == self.pc && (is_halted || self.is_injected)
        };
        if !(is_halted && self.is_parked()) {
            return Some(to).filter(|to| !is_right(to));
        }
        let (family, ttmps) = (wave.registers.family(), wave.ttmps());
        let kept = |layout: ttmp::Layout| layout.stop(ttmps).parked_pc;
        let mut readings = [ttmp::Record::V1, ttmp::Record::V2].into_iter().map(|it| ttmp::Layout::new(family, it));
        kept(ttmp::Layout::suggest(family, ttmps)).filter(|_| !readings.any(|it| kept(it).iter().any(is_right)))
    }

    /// Whether this trap is why the wave has stopped.
    pub fn holds(&self, wave: &Wave) -> bool {
        !self.resumed && self.returned_to.is_none_or(|pc| pc == wave.pc)
    }

    /// What goes before the name of its place.
    fn heading(&self) -> String {
        match self.cause {
            cause if self.is_injected => format!("{} injected before", cause.name()),
            cause => format!("{} at", cause.summary()),
        }
    }

    /// Whether the handler returned into its own code, to halt there.
    pub fn is_parked(&self) -> bool {
        self.returned_to.is_some_and(|pc| pc >= HANDLER_BASE)
    }
}

impl Wave {
    /// The trap whose handler it runs, or that has stopped it.
    pub fn present_trap(&self) -> Option<&TrapRecord> {
        let is_stopped = matches!(self.life, WaveState::Halted | WaveState::Faulted);
        self.trap.as_deref().filter(|record| self.registers.privileged || is_stopped && record.holds(self))
    }

    /// Its next instruction or, in a trap, the one that trapped.
    pub fn kernel_pc(&self) -> u64 {
        self.present_trap().map_or(self.pc, |record| record.pc)
    }

    /// Its registers, without what a running handler has done to them.
    pub fn kernel_registers(&self) -> &RegisterFile {
        self.present_trap().and_then(|record| record.kernel_state.as_ref()).unwrap_or(&self.registers)
    }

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
        Some(format!("{} {}: {}", record.heading(), place(record.pc), deeds.join(", ")))
    }
}
