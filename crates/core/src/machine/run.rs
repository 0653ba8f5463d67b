//! Runs one wave for a while: the dispatch loop, and the slower path around it that observers and single steps take.

use std::rc::Rc;

use super::access::{Accessor, Outcome};
use super::code::Block;
use super::float::Exceptions;
use super::memory::Memory;
use super::observer::{Effects, Observer, Step};
use super::op::{self, Op};
use super::status::{Cause, Event, EventKind, Pause};
use super::wave::{Wave, Workgroup};
use super::{Journal, Plan};
use crate::isa::Format;

/// Sorted addresses, with a filter that rules out most others at once.
#[derive(Clone, Copy)]
pub struct Breakpoints<'a> {
    addresses: &'a [u64],
    filter: u64,
}

impl<'a> Breakpoints<'a> {
    pub fn new(addresses: &'a [u64]) -> Self {
        Self { addresses, filter: addresses.iter().fold(0, |filter, address| filter | 1 << (address / 4 % 64)) }
    }

    #[inline]
    fn has(&self, pc: u64) -> bool {
        self.filter >> (pc / 4 % 64) & 1 != 0 && self.addresses.binary_search(&pc).is_ok()
    }
}

/// Why the dispatch loop stopped at an instruction.
enum Exit {
    /// Nothing is left to do for it: the budget or the block ran out.
    Quiet,
    Jump(u64),
    Breakpoint,
    /// It needs more than the loop has at hand, and has not run yet.
    Deferred,
    Memory(Outcome),
    Arithmetic(Exceptions),
}

/// One wave, with all that its instructions can reach.
pub struct Core<'a> {
    pub plan: &'a Plan,
    pub memory: &'a mut Memory,
    pub journal: &'a mut Journal,
    pub group: &'a mut Workgroup,
    /// The wave's place in the workgroup.
    pub seat: usize,
    pub effects: &'a mut Effects,
    /// It has given up the rest of its turn.
    pub sleeps: bool,
}

impl Core<'_> {
    #[inline]
    pub fn wave(&mut self) -> &mut Wave {
        &mut self.group.waves[self.seat]
    }

    /// Runs until the machine's count of instructions is `until`, or the wave has to stop.
    #[inline]
    pub fn run(
        &mut self,
        until: u64,
        breakpoints: Breakpoints<'_>,
        observer: Option<&mut (dyn Observer + '_)>,
    ) -> Option<Pause> {
        let id = self.wave().id;
        let mut observer = observer.filter(|observer| observer.watches_wave(id));
        while self.journal.instructions < until && self.wave().state().can_run() && !self.sleeps {
            let wave = &mut self.group.waves[self.seat];
            let (pc, careful) = (wave.pc, wave.traps_after_each_instruction() || wave.skips_vector_instructions());
            let pause = match self.plan.code.locate(pc) {
                Some((block, index)) if observer.is_none() && !careful => {
                    self.run_block(&block, index, until, breakpoints, false)
                }
                _ if breakpoints.has(pc) => Some(Pause::Breakpoint { wave: id }),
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
        } else {
            pause = self.run_block(block, index, count + 1, Breakpoints::new(&[]), traces);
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

    /// With `traces`, memory instructions list their accesses.
    #[inline(never)]
    fn run_block(
        &mut self,
        block: &Block,
        mut index: usize,
        until: u64,
        breakpoints: Breakpoints<'_>,
        traces: bool,
    ) -> Option<Pause> {
        let Workgroup { waves, lds, .. } = &mut *self.group;
        let settings = &self.plan.dispatch.settings;
        let trace = traces.then_some(&mut *self.effects);
        let mut accessor = Accessor { wave: &mut waves[self.seat], lds, memory: self.memory, settings, trace };
        let mut left = until - self.journal.instructions;
        let exit = loop {
            let Some(op) = block.ops.get(index).filter(|_| left > 0) else { break Exit::Quiet };
            if breakpoints.filter != 0 && breakpoints.has(block.addresses[index]) {
                break Exit::Breakpoint;
            }
            let registers = &mut accessor.wave.registers;
            match op {
                Op::Nothing => {}
                Op::Scalar(op) => op.execute(registers),
                Op::Vector(op) => {
                    let raised = op.execute(registers);
                    if !raised.is_empty() {
                        break Exit::Arithmetic(raised);
                    }
                }
                Op::Branch(branch) if branch.is_taken(registers) => {
                    let Some(target) = branch.index else { break Exit::Jump(branch.target) };
                    (index, left) = (target, left - 1);
                    continue;
                }
                Op::Branch(_) => {}
                Op::Memory(op) => match accessor.execute(op) {
                    Outcome::Done => {}
                    outcome => break Exit::Memory(outcome),
                },
                Op::LdsDirect(op) => {
                    accessor.fetch_lds_direct();
                    break Exit::Arithmetic(op.execute(&mut accessor.wave.registers));
                }
                Op::System(_) | Op::Illegal | Op::Unsupported => break Exit::Deferred,
            }
            (index, left) = (index + 1, left - 1);
        };
        accessor.wave.pc = block.addresses[index];
        accessor.wave.started |= until - left > self.journal.instructions;
        self.journal.instructions = until - left;
        self.finish(exit, block, index)
    }

    /// Completes the instruction that the dispatch loop stopped at.
    #[inline]
    fn finish(&mut self, exit: Exit, block: &Block, index: usize) -> Option<Pause> {
        let (id, pc) = (self.wave().id, block.addresses[index]);
        let next = block.addresses.get(index + 1).copied().unwrap_or(pc);
        match exit {
            Exit::Quiet => {
                self.go_on(pc);
                return None;
            }
            Exit::Breakpoint => return Some(Pause::Breakpoint { wave: id }),
            Exit::Jump(target) => self.go_on(target),
            Exit::Deferred => match &block.ops[index] {
                Op::System(op) => op.execute(self, next),
                Op::Illegal => self.trap(Cause::IllegalInstruction, pc),
                _ => {
                    self.journal.unsupported = Some((id, pc));
                    return Some(Pause::Finished);
                }
            },
            Exit::Memory(Outcome::Fault { address, lane }) => self.trap(Cause::MemoryViolation { address, lane }, pc),
            Exit::Memory(outcome) => {
                if let Outcome::Signalled(value) = outcome {
                    self.report(pc, EventKind::QueueSignal { value });
                }
                self.go_on(next);
            }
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
        self.journal.add(Event { index: self.journal.instructions, wave: wave.id, pc, kind });
    }
}
