//! Waves, memory, dispatch, traps, and what each instruction does.
//!
//! A [`Machine`] is a value. Its clone is a snapshot that shares all memory with it until either writes, and a run is
//! the same however its caller slices it, so that going back in time is a matter of replay.
//!
//! This crate is a part of `wavestep-core`, and has no stable API. Depend on that crate, not on this one.
#![doc(hidden)]

mod access;
mod address;
mod allocation;
mod barrier;
mod cache;
mod cluster;
mod code;
mod dispatch;
mod explain;
mod fidelity;
pub mod float;
mod grid;
mod hardware;
mod hash;
pub mod indexing;
mod inspect;
pub mod launch;
pub mod matrix;
mod memory;
mod observer;
mod op;
mod passes;
mod quick;
pub mod registers;
mod rehearsal;
mod run;
mod scalar;
mod schedule;
mod setup;
mod simd;
mod status;
mod stretch;
#[cfg(test)]
mod tests;
mod trap;
pub mod vector;
mod wave;

use std::rc::Rc;

pub use access::{MOST_LDS, Transpose, has_sram_ecc};
pub use address::{CODE_BASE, HANDLER_BASE};
pub use allocation::{Allocation, Headroom, Unallocated};
use cache::Cache;
pub use explain::Trouble;
pub use fidelity::describe_fidelity;
pub use grid::Grid;
pub use inspect::{EditError, Location};
use isa::Isa;
pub use launch::Launch;
pub use memory::{Region, RegionKind};
use object::Program;
pub use observer::{AccessKind, Effects, MemoryAccess, Observer, Space, Step, out_of_range_message};
pub use op::{Support, describe, support};
pub use rehearsal::Rehearsal;
use run::Core;
use schedule::{Schedule, Seat, TURN};
pub use setup::{Inputs, LaunchError, argument_labels, suggest_launch};
pub use status::{Cause, Event, EventKind, LdsOverrun, Pause, Status};
pub use trap::{BUILTIN_HANDLER_SOURCE, Change, Damage, TrapRecord, builtin_handler};
pub use wave::{Wave, WaveState};
use wavestep_code::{isa, object, order, syntax};

/// The version of the schedule, the address layout, the `random` generator and the state hash. A recorded run replays
/// only under the version that made it.
pub const RUN_VERSION: u32 = 1;

/// Later events are only counted.
const MAX_EVENTS: usize = 16 << 10;

/// All that stays the same during a run.
#[derive(Debug)]
struct Plan {
    dispatch: dispatch::Dispatch,
    code: code::Code,
    handler: Option<u64>,
    /// Where code without a descriptor ends.
    end_of_code: Option<u64>,
    doorbell: u32,
    max_instructions: u64,
    keep_ended_bytes: usize,
}

/// What a run has come to, outside its waves and memory.
#[derive(Clone, Debug, Default)]
struct Journal {
    instructions: u64,
    events: Rc<Vec<Event>>,
    events_left_out: u64,
    damage: Rc<Vec<Damage>>,
    lds_overrun: Option<LdsOverrun>,
    /// The wave and the address of the instruction that stopped the run.
    unsupported: Option<(u64, u64)>,
    debugger: bool,
}

impl Journal {
    fn add(&mut self, event: Event) {
        if self.events.len() < MAX_EVENTS {
            Rc::make_mut(&mut self.events).push(event)
        } else {
            self.events_left_out += 1
        }
    }
}

/// One launch of one kernel on an emulated GPU.
#[derive(Clone, Debug)]
pub struct Machine {
    plan: Rc<Plan>,
    memory: memory::Memory,
    schedule: Schedule,
    journal: Journal,
}

impl Machine {
    pub fn new(program: &Program, launch: &Launch, inputs: Inputs<'_>) -> Result<Self, LaunchError> {
        let (plan, memory) = setup::prepare(program, launch, inputs).map_err(LaunchError)?;
        let journal = Journal { debugger: launch.trap.debugger, ..Journal::default() };
        let mut machine = Self { plan: Rc::new(plan), memory, schedule: Schedule::default(), journal };
        machine.schedule.settle(&machine.plan.dispatch, &mut machine.memory);
        Ok(machine)
    }

    /// Runs the schedule for at most `budget` wave instructions. It stops before any instruction whose address is in
    /// the sorted `breakpoints`, even the first: step off one with a run of 1 without them.
    pub fn run(&mut self, budget: u64, breakpoints: &[u64], mut observer: Option<&mut (dyn Observer + '_)>) -> Pause {
        let until = self.journal.instructions.saturating_add(budget).min(self.plan.max_instructions);
        let (mut effects, mut cache) = (Effects::default(), Cache::default());
        let pause = loop {
            let Some(seat) = self.schedule.current.filter(|_| !self.is_stopped()) else { break Pause::Finished };
            if self.journal.instructions == until {
                break Pause::Budget;
            }
            let end_of_turn = until.min(self.journal.instructions + self.schedule.turn);
            let turn = {
                #[inline(always)]
                |core: &mut Core<'_>| core.run(end_of_turn, breakpoints, observer.as_deref_mut())
            };
            if let Some(pause) = self.with_core(seat, &mut effects, &mut cache, turn) {
                break pause;
            }
        };
        cache.report(observer);
        pause
    }

    /// Runs one instruction of one wave, dispatching its workgroup out of turn if need be. For the wave whose turn it
    /// is, that is the same as a run of 1. Gives `Finished` if the wave could not run, and otherwise `Budget` unless
    /// the observer asked for a pause.
    pub fn step_wave(&mut self, id: u64, mut observer: Option<&mut (dyn Observer + '_)>) -> Pause {
        let can_run = !self.is_stopped() && self.wave_state(id).is_some_and(WaveState::can_run);
        let Some(seat) = can_run.then(|| self.make_resident(id).ok()).flatten() else { return Pause::Finished };
        let until = self.journal.instructions + 1;
        let step = |core: &mut Core<'_>| core.run(until, &[], observer.as_deref_mut());
        let mut cache = Cache::default();
        let pause = self.with_core(seat, &mut Effects::default(), &mut cache, step);
        cache.report(observer);
        pause.unwrap_or(Pause::Budget)
    }

    /// Lets `work` act on a wave, and then brings the schedule up to date.
    #[inline(always)]
    fn with_core<R>(
        &mut self,
        seat: Seat,
        effects: &mut Effects,
        cache: &mut Cache,
        work: impl FnOnce(&mut Core<'_>) -> R,
    ) -> R {
        let Self { plan, memory, schedule, journal } = self;
        let (before, group) = (journal.instructions, Rc::make_mut(&mut schedule.resident[seat.group]));
        let mut core = Core { plan, memory, journal, group, seat: seat.wave, effects, cache, sleeps: false };
        let result = work(&mut core);
        let used = if core.sleeps { TURN } else { 0 } + (journal.instructions - before);
        if schedule.current == Some(seat) {
            schedule.turn = schedule.turn.saturating_sub(used);
            schedule.waited += used;
        }
        schedule.retire_if_ended(seat.group, plan.keep_ended_bytes);
        schedule.settle(&plan.dispatch, memory);
        result
    }

    fn is_stopped(&self) -> bool {
        self.journal.unsupported.is_some() || self.journal.instructions >= self.plan.max_instructions
    }

    pub fn status(&self) -> Status {
        let any = |state| self.resident_waves().any(|wave| wave.state() == state);
        match self.schedule.current {
            _ if self.journal.unsupported.is_some() => Status::Unsupported,
            Some(_) if self.is_stopped() => Status::Limit,
            Some(_) => Status::Running,
            None if self.schedule.resident.is_empty() => Status::Completed,
            None if any(WaveState::Faulted) => Status::Faulted,
            None if any(WaveState::Halted) => Status::Halted,
            None => Status::Deadlock,
        }
    }

    /// The wave that a run would go on with.
    pub fn next_wave(&self) -> Option<u64> {
        let seat = self.schedule.current.filter(|_| !self.is_stopped())?;
        Some(self.schedule.resident[seat.group].waves[seat.wave].id)
    }

    /// How many wave instructions have run.
    pub fn instructions(&self) -> u64 {
        self.journal.instructions
    }

    /// The first 16,384, in order.
    pub fn events(&self) -> &[Event] {
        &self.journal.events
    }

    /// How many more there were.
    pub fn events_left_out(&self) -> u64 {
        self.journal.events_left_out
    }

    pub fn lds_overrun(&self) -> Option<LdsOverrun> {
        self.journal.lds_overrun
    }

    pub fn isa(&self) -> Isa {
        self.plan.dispatch.settings.isa
    }

    pub fn grid(&self) -> &Grid {
        &self.plan.dispatch.settings.grid
    }

    /// `None` if the kernel has no descriptor, or takes its VGPRs as it goes.
    pub fn allocation(&self) -> Option<Allocation> {
        self.plan.code.allocation
    }

    pub fn entry_address(&self) -> u64 {
        self.plan.dispatch.settings.entry
    }

    /// If so, nothing wrote to this address between the two states of one run.
    pub fn shares_page(&self, other: &Self, address: u64) -> bool {
        self.memory.shares_page(&other.memory, address)
    }

    /// About how much memory this machine holds that `other`, an earlier or later state of the same run, does not.
    pub fn bytes_not_shared_with(&self, other: &Self) -> usize {
        let shares_events = Rc::ptr_eq(&self.journal.events, &other.journal.events);
        size_of::<Self>()
            + if shares_events { 0 } else { size_of_val(self.events()) }
            + self.memory.bytes_not_shared_with(&other.memory)
            + self.schedule.bytes_not_shared_with(&other.schedule)
    }
}
