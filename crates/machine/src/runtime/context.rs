//! The execution context: one wave, with all that its instructions can reach.

use std::rc::Rc;

use super::device::Device;
use super::dispatch::Dispatch;
use super::event_log::EventLog;
use super::events::{Damage, Event, EventKind};
use super::host::output::Caller;
use crate::state::address;
use crate::state::barrier::ClusterBarrier;
use crate::state::effects::Effects;
use crate::state::mode::Exceptions;
use crate::state::trap::Cause;
use crate::state::wave::{Wave, WaveState};
use crate::state::workgroup::Workgroup;

pub struct ExecutionContext<'a> {
    pub device: &'a mut Device,
    pub dispatch: &'a Dispatch,
    pub log: &'a mut EventLog,
    pub group: &'a mut Workgroup,
    /// The barrier of the workgroup's cluster, if it is in one.
    pub cluster: Option<&'a mut ClusterBarrier>,
    /// The wave's place in the workgroup.
    pub slot: usize,
    pub effects: &'a mut Effects,
    /// It has given up the rest of its turn.
    pub sleeps: bool,
    /// If the turn has passed to another wave, which `slot` now names: the step at which it last did.
    pub turn_passed_at: Option<u64>,
}

impl ExecutionContext<'_> {
    #[inline]
    pub fn wave(&mut self) -> &mut Wave {
        &mut self.group.waves[self.slot]
    }

    /// Traps if any of these exceptions is enabled, and else goes on at `next`.
    pub fn raise(&mut self, raised: Exceptions, next: u64) {
        let enabled = raised & self.wave().enabled_exceptions();
        if enabled.is_empty() { self.go_on(next) } else { self.trap(Cause::Arithmetic { flags: enabled.bits() }, next) }
    }

    /// Code without a descriptor ends when it runs off its last instruction.
    #[inline]
    pub fn go_on(&mut self, pc: u64) {
        self.wave().pc = pc;
        if self.dispatch.settings.end_of_code == Some(pc) && self.wave().life.can_run() {
            self.end_wave();
        }
    }

    /// Has the host answer the stores of the instruction at `pc`, and says whether it could.
    #[cold]
    pub fn call_host(&mut self, pc: u64) -> bool {
        let caller = Caller { dispatch: self.dispatch.index(), wave: self.wave().id, step: self.log.instructions, pc };
        self.device.host.serve(&mut self.device.memory, caller);
        self.log.unsupported = self.device.host.refusal.is_some().then_some((caller.wave, pc));
        self.log.unsupported.is_none()
    }

    #[inline(always)]
    pub fn end_wave(&mut self) {
        self.device.host.flush(self.group.waves[self.slot].id, &mut self.device.memory);
        self.effects.barrier_completed = self.group.end_wave(self.slot);
        if self.cluster.is_some() && self.group.live == 0 {
            self.tell_cluster(ClusterBarrier::leave);
        }
    }

    /// Signals or leaves the cluster's barrier. Outside a cluster there is none, and nothing happens.
    #[cold]
    pub fn tell_cluster(&mut self, tell: fn(&mut ClusterBarrier, usize) -> bool) {
        let settings = &self.dispatch.settings;
        let rank = settings.cluster.rank(settings.grid.position(self.group.index));
        if self.cluster.as_mut().is_some_and(|barrier| tell(barrier, rank)) {
            self.effects.cluster_completed = true;
            self.group.pass_cluster_barrier();
        }
    }

    /// Traps at the wave's PC. `resume_pc` is where the wave goes on if the user resumes it.
    #[cold]
    pub fn trap(&mut self, cause: Cause, resume_pc: u64) {
        let (pc, handler, debugger) = (self.wave().pc, self.device.code.trap_handler, self.device.host.has_debugger);
        self.device.host.flush(self.group.waves[self.slot].id, &mut self.device.memory);
        self.report(pc, EventKind::Trap(cause));
        self.wave().enter_handler(cause, resume_pc, handler, debugger);
        self.effects.trapped = true;
    }

    #[cold]
    pub fn report(&mut self, pc: u64, kind: EventKind) {
        let wave = &mut self.group.waves[self.slot];
        match (&kind, wave.trap.as_mut().filter(|_| wave.registers.privileged)) {
            (&EventKind::Interrupt { m0 }, Some(record)) => Rc::make_mut(record).interrupt = Some(m0),
            (&EventKind::QueueSignal { value }, Some(record)) => Rc::make_mut(record).signal = Some(value),
            _ => {}
        }
        let calls = wave.calls.clone();
        self.log.add(Event { index: self.log.instructions, wave: wave.id, pc, kind, is_injected: false, calls });
    }

    /// Traps before the wave's next instruction, and leaves the wave able to go on from there.
    pub fn inject_trap(&mut self, cause: Cause) {
        let wave = self.wave();
        let stop = wave.trap.clone().filter(|record| wave.state() == WaveState::Halted && record.holds(wave));
        // A wave that an earlier trap stopped goes on where that one would have. If it is parked, its PC is the
        // handler's own, which must not be saved in place of the kernel's.
        let stop = stop.filter(|record| record.is_parked() || wave.pc == record.pc);
        let resume_pc = stop.as_ref().map_or(wave.pc, |record| record.resume_pc);
        if stop.is_some_and(|record| record.is_parked()) {
            wave.pc = resume_pc;
        }
        let index = self.log.events.len();
        self.trap(cause, resume_pc);
        Rc::make_mut(&mut self.log.events).iter_mut().skip(index).for_each(|event| event.is_injected = true);
        self.wave().trap.iter_mut().for_each(|record| Rc::make_mut(record).is_injected = true);
    }

    /// `s_rfe`.
    #[cold]
    pub fn leave_handler(&mut self, to: u64) {
        let wave = &mut self.group.waves[self.slot];
        let (from, to) = (wave.pc, to & address::mask(wave.registers.family()));
        let was_in_handler = std::mem::take(&mut wave.registers.privileged);
        let record = wave.trap.take_if(|_| was_in_handler);
        wave.pc = record.as_ref().map_or(to, |record| record.destination(to));
        wave.calls.leave_handler();
        wave.apply_halt();
        let Some(mut record) = record else { return };
        let changes = Rc::make_mut(&mut record).finish(wave, to).to_vec();
        if !changes.is_empty() {
            let (step, cause, trap_pc) = (self.log.instructions, record.cause, record.pc);
            self.log.add_damage(Damage { wave: wave.id, step, pc: from, cause, trap_pc, changes, count: 1 });
        }
        wave.trap = Some(record);
    }
}
