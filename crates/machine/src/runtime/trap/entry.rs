//! Entering a trap handler, and resuming a wave that a trap has stopped.

use std::rc::Rc;

use wavestep_code::isa::layout::hardware as layout;
use wavestep_code::isa::layout::ttmp::{Layout, Record, Role};
use wavestep_code::isa::{Family, scalar};

use crate::state::address::{self, DOORBELL_MAP};
use crate::state::hwreg::at;
use crate::state::mode::Exceptions;
use crate::state::trap::{Cause, TrapRecord};
use crate::state::wave::{Wave, WaveState};

/// The exception flags that a cause sets in TRAPSTS or EXCP_FLAG_PRIV.
fn flags(family: Family, cause: Cause) -> u32 {
    let flag = |field: layout::Moved| at(field.on(family), true);
    match cause {
        Cause::MemoryViolation { address, .. } if address > address::mask(family) => flag(layout::MEM_VIOL),
        Cause::MemoryViolation { .. } => flag(layout::MEM_VIOL) | flag(layout::XNACK_ERROR),
        Cause::IllegalInstruction => flag(layout::ILLEGAL_INST),
        Cause::HostTrap if family >= Family::Gfx11 => flag(layout::HOST_TRAP),
        Cause::SingleStep if family >= Family::Gfx11 => flag(layout::STEPPED),
        _ => 0,
    }
}

impl Wave {
    pub fn ttmps(&self) -> &[u32] {
        &self.registers.scalar[usize::from(scalar::TTMP0)..usize::from(scalar::M0)]
    }

    fn set_ttmp_field(&mut self, record: Record, role: Role, value: u64) {
        let layout = Layout::new(self.registers.family(), record);
        layout.set(role, &mut self.registers.scalar[usize::from(scalar::TTMP0)..], value);
    }

    /// Takes a trap at the wave's PC. Without a handler, or inside one, the wave faults. `resume_pc` is where it goes
    /// on if the user resumes it.
    pub(crate) fn enter_handler(&mut self, cause: Cause, resume_pc: u64, handler: Option<u64>, debugger: bool) {
        let family = self.registers.family();
        if let Cause::MemoryViolation { address, lane } = cause
            && family >= Family::Gfx12
            && layout::MEM_VIOL.on(family).get(self.hardware.flags) == 0
        {
            let source = if lane.is_some() { 3 } else { u8::from(address != self.pc) };
            self.hardware.flags |= at(layout::VIOLATION_SOURCE, source);
        }
        self.hardware.flags |= flags(family, cause);
        if let Cause::Arithmetic { flags } = cause {
            self.registers.exceptions |= Exceptions::from_bits_truncate(flags);
        }
        let handler = handler.filter(|_| !self.registers.privileged);
        self.trap = Some(Rc::new(TrapRecord::new(cause, self, resume_pc, handler.is_some())));
        let Some(handler) = handler else {
            self.life = WaveState::Faulted;
            return;
        };
        self.registers.privileged = true;
        self.registers.scalar[usize::from(scalar::TTMP0) + 1] = 0;
        // From `Status` on, these are the work of the driver's first-level handler.
        for (role, value) in [
            (Role::PcLow, self.pc),
            (Role::PcHigh, self.pc >> 32),
            (Role::TrapId, if let Cause::Trap { id } = cause { id.into() } else { 0 }),
            (Role::HostTrap, (cause == Cause::HostTrap).into()),
            (Role::Status, self.hardware_register(self.state_register()).into()),
            (Role::TmaLow, DOORBELL_MAP),
            (Role::TmaHigh, DOORBELL_MAP >> 32),
            (Role::Debugger, debugger.into()),
        ] {
            self.set_ttmp_field(Record::V2, role, value);
        }
        self.pc = handler;
        self.apply_halt();
    }

    /// Lets a halted or faulted wave go on, as a debugger would: past an `s_trap`, or to try a faulting access again.
    pub(crate) fn resume(&mut self) {
        let holds = self.trap.as_ref().is_some_and(|record| record.holds(self));
        if let Some(record) = self.trap.as_mut().filter(|_| holds).map(Rc::make_mut) {
            if self.pc == record.pc || record.is_parked() {
                self.pc = record.resume_pc;
            }
            record.resumed = true;
            let stopped_in = Layout::suggest(self.registers.family(), self.ttmps()).record;
            self.set_ttmp_field(stopped_in, Role::Stopped, 0);
        }
        self.registers.exceptions &= !self.enabled_exceptions();
        self.hardware.status &= !at(layout::FATAL_HALT, true);
        (self.hardware.flags, self.life) = (0, WaveState::Running);
        self.set_state(layout::HALT, 0);
        self.track_exceptions();
    }
}
