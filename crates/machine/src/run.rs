//! Runs one wave for a while: a block at a time, or an instruction at a time for observers and single steps.

use std::rc::Rc;

use super::access::{Accessor, Outcome};
use super::cache::Cache;
use super::code::Block;
use super::float::Exceptions;
use super::memory::Memory;
use super::observer::{Effects, Observer, Step};
use super::op::{self, Op};
use super::status::{Cause, Event, EventKind, LdsOverrun, Pause};
use super::stretch::{Exit, Stretch};
use super::wave::{Wave, Workgroup};
use super::{Journal, Plan};
use crate::isa::Format;

/// One wave, with all that its instructions can reach.
pub struct Core<'a> {
    pub plan: &'a Plan,
    pub memory: &'a mut Memory,
    pub journal: &'a mut Journal,
    pub group: &'a mut Workgroup,
    /// The wave's place in the workgroup.
    pub seat: usize,
    pub effects: &'a mut Effects,
    pub cache: &'a mut Cache,
    /// It has given up the rest of its turn.
    pub sleeps: bool,
}

impl Core<'_> {
    #[inline]
    pub fn wave(&mut self) -> &mut Wave {
        &mut self.group.waves[self.seat]
    }

    /// Runs until the machine's count of instructions is `until`, or the wave has to stop.
    #[inline(always)]
    pub fn run(
        &mut self,
        until: u64,
        breakpoints: &[u64],
        mut observer: Option<&mut (dyn Observer + '_)>,
    ) -> Option<Pause> {
        let id = self.wave().id;
        let is_watched = observer.as_ref().is_some_and(|observer| observer.watches_wave(id));
        while self.journal.instructions < until && self.wave().state().can_run() && !self.sleeps {
            let wave = &mut self.group.waves[self.seat];
            let (pc, careful) = (wave.pc, wave.traps_after_each_instruction() || wave.skips_vector_instructions());
            let pause = match self.cache.locate(&self.plan.code, pc) {
                Some((block, index)) if !is_watched && !careful => {
                    self.run_block(&block, index, until, breakpoints, observer.is_some())
                }
                _ if breakpoints.binary_search(&pc).is_ok() => Some(Pause::Breakpoint { wave: id }),
                Some((block, index)) => self.run_one(&block, index, observer.as_deref_mut()),
                None => {
                    self.trap(Cause::MemoryViolation { address: pc, lane: None }, pc);
                    self.journal.instructions += 1;
                    None
                }
            };
            if pause.is_some() {
                return pause;
            }
        }
        None
    }

    #[inline(never)]
    fn run_one(&mut self, block: &Block, index: usize, observer: Option<&mut (dyn Observer + '_)>) -> Option<Pause> {
        let (count, pc, wave) = (self.journal.instructions, block.addresses[index], &self.group.waves[self.seat]);
        let mut watcher =
            observer.zip(block.instructions[index].as_ref()).filter(|_| !matches!(block.ops[index], Op::Unsupported));
        if let Some((observer, instruction)) = &mut watcher {
            if !wave.started {
                observer.wave_started(wave);
            }
            observer.before(&Step { index: count, pc, instruction, wave });
        }
        self.effects.clear();
        let (steps, traces) =
            (wave.traps_after_each_instruction(), watcher.as_ref().is_some_and(|it| it.0.watches_memory()));
        let is_vector = |format| !op::is_scalar_alu(format) && format != Format::Smem;
        let mut pause = None;
        if wave.skips_vector_instructions() && block.instructions[index].is_some_and(|it| is_vector(it.format())) {
            self.journal.instructions += 1;
            self.go_on(block.addresses[index + 1]);
        } else if traces && matches!(block.ops[index], Op::Memory(_) | Op::LdsDirect(_)) {
            let Workgroup { waves, lds, .. } = &mut *self.group;
            let (settings, trace) = (&self.plan.dispatch.settings, Some(&mut *self.effects));
            let mut accessor = Accessor { wave: &mut waves[self.seat], lds, memory: self.memory, settings, trace };
            let stretch = block.trace(index, &mut accessor);
            pause = self.finish(stretch, block);
        } else {
            pause = self.run_block(block, index, count + 1, &[], false);
        }
        if steps && pause.is_none() && !self.effects.trapped && self.wave().life.can_run() {
            let next = self.wave().pc;
            self.journal.instructions = count;
            self.trap(Cause::SingleStep, next);
            self.journal.instructions += 1;
        }
        let wave = &self.group.waves[self.seat];
        let flow = watcher
            .map(|(observer, instruction)| observer.after(&Step { index: count, pc, instruction, wave }, self.effects));
        pause.or(flow.filter(|flow| flow.is_break()).map(|_| Pause::Observer { wave: wave.id }))
    }

    #[inline(always)]
    fn run_block(
        &mut self,
        block: &Block,
        index: usize,
        until: u64,
        breakpoints: &[u64],
        counts: bool,
    ) -> Option<Pause> {
        let (Workgroup { waves, lds, .. }, Cache { spare, passes, .. }) = (&mut *self.group, &mut *self.cache);
        let settings = &self.plan.dispatch.settings;
        let mut accessor = Accessor { wave: &mut waves[self.seat], lds, memory: self.memory, settings, trace: None };
        let passes = counts.then(|| &mut **passes.get_or_insert_default());
        let stretch = block.run(index, until - self.journal.instructions, breakpoints, &mut accessor, spare, passes);
        self.finish(stretch, block)
    }

    /// Completes the instruction that the dispatch loop stopped at.
    #[inline(always)]
    fn finish(&mut self, Stretch { index, count, exit }: Stretch, block: &Block) -> Option<Pause> {
        self.journal.instructions += count;
        let (wave, pc) = (self.wave(), block.addresses[index]);
        (wave.pc, wave.started) = (pc, wave.started || count > 0);
        let id = wave.id;
        let next = block.addresses.get(index + 1).copied().unwrap_or(pc);
        match exit {
            Exit::Quiet => {
                self.go_on(pc);
                return None;
            }
            Exit::Breakpoint => return Some(Pause::Breakpoint { wave: id }),
            Exit::Deferred => match &block.ops[index] {
                Op::System(op) => op.execute(self, next),
                Op::Unsupported => {
                    self.journal.unsupported = Some((id, pc));
                    return Some(Pause::Finished);
                }
                _ => self.trap(Cause::IllegalInstruction, pc),
            },
            Exit::Memory(Outcome::Fault { address, lane }) => self.trap(Cause::MemoryViolation { address, lane }, pc),
            Exit::Memory(outcome) => {
                match outcome {
                    Outcome::Signalled(value) => self.report(pc, EventKind::QueueSignal { value }),
                    Outcome::PastLds { lane, address, limit } => {
                        self.journal.lds_overrun.get_or_insert(LdsOverrun { wave: id, pc, lane, address, limit });
                    }
                    _ => {}
                }
                self.go_on(next);
            }
            Exit::Jump(target) => self.go_on(target),
            Exit::Arithmetic(raised) => self.raise(raised, next),
        }
        self.wave().started = true;
        self.journal.instructions += 1;
        None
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
        if self.plan.end_of_code == Some(pc) && self.wave().life.can_run() {
            self.end_wave();
        }
    }

    pub fn end_wave(&mut self) {
        self.effects.barrier_completed = self.group.end_wave(self.seat);
    }

    /// Traps at the wave's PC. `resume_pc` is where the wave goes on if the user resumes it.
    #[cold]
    pub fn trap(&mut self, cause: Cause, resume_pc: u64) {
        let (pc, handler, debugger) = (self.wave().pc, self.plan.handler, self.journal.debugger);
        self.report(pc, EventKind::Trap(cause));
        self.wave().enter_handler(cause, resume_pc, handler, debugger);
        self.effects.trapped = true;
    }

    #[cold]
    pub fn report(&mut self, pc: u64, kind: EventKind) {
        let wave = &mut self.group.waves[self.seat];
        match (&kind, wave.trap.as_mut().filter(|_| wave.registers.privileged)) {
            (&EventKind::Interrupt { m0 }, Some(record)) => Rc::make_mut(record).interrupt = Some(m0),
            (&EventKind::QueueSignal { value }, Some(record)) => Rc::make_mut(record).signal = Some(value),
            _ => {}
        }
        self.journal.add(Event { index: self.journal.instructions, wave: wave.id, pc, kind, is_injected: false });
    }
}
