//! Runs a machine: each wave's turn goes a block at a time, or in shorter steps if it is watched.

use crate::engine::block::Block;
use crate::engine::machine::Machine;
use crate::engine::round::Watches;
use crate::engine::run_context::RunContext;
use crate::observe::observer::Observer;
use crate::runtime::context::ExecutionContext;
use crate::runtime::events::Pause;
use crate::state::effects::Effects;
use crate::state::trap::Cause;
use crate::state::wave::WaveState;

impl Machine {
    /// Runs the schedule for at most `budget` wave instructions. It stops before any instruction whose address is in
    /// the sorted `breakpoints`, even the first: step off one with a run of 1 without them.
    pub fn run(&mut self, budget: u64, breakpoints: &[u64], mut observer: Option<&mut (dyn Observer + '_)>) -> Pause {
        let until = self.log.instructions.saturating_add(budget).min(self.max_instructions);
        loop {
            if let Some(pause) = self.run_dispatch(until, breakpoints, observer.as_deref_mut()) {
                return pause;
            }
        }
    }

    /// `None` if the queue has gone on to its next dispatch.
    fn run_dispatch(
        &mut self,
        until: u64,
        breakpoints: &[u64],
        mut observer: Option<&mut (dyn Observer + '_)>,
    ) -> Option<Pause> {
        let (mut effects, mut run, dispatch) = (Effects::default(), self.run_context(), self.dispatch().index());
        let pause = loop {
            let Some(slot) = self.next_slot() else { break Some(Pause::Finished) };
            if self.log.instructions == until {
                break Some(Pause::Budget);
            }
            let end_of_turn = until.min(self.log.instructions + self.queue.schedule.turn);
            run.passes_until = until;
            run.wraps_until = self.log.instructions + self.queue.schedule.time_alone(self.dispatch());
            let turn = {
                #[inline(always)]
                |context: &mut ExecutionContext<'_>| {
                    context.take_turn(&mut run, end_of_turn, breakpoints, observer.as_deref_mut())
                }
            };
            let pause = self.with_context(slot, &mut effects, turn);
            if pause.is_some() || self.dispatch().index() != dispatch {
                break pause;
            }
        };
        report_counts(run, observer);
        pause
    }

    /// Runs one instruction of one wave, admitting its cluster out of turn if need be. For the wave whose turn it
    /// is, that is the same as a run of 1. Gives `Finished` if the wave could not run, and otherwise `Budget` unless
    /// the observer asked for a pause.
    pub fn step_wave(&mut self, id: u64, mut observer: Option<&mut (dyn Observer + '_)>) -> Pause {
        let can_run = !self.is_stopped() && self.wave_state(id).is_some_and(WaveState::can_run);
        let Some(slot) = can_run.then(|| self.make_resident(id).ok()).flatten() else { return Pause::Finished };
        let (until, mut run) = (self.log.instructions + 1, self.run_context());
        let step =
            |context: &mut ExecutionContext<'_>| context.take_turn(&mut run, until, &[], observer.as_deref_mut());
        let pause = self.with_context(slot, &mut Effects::default(), step);
        report_counts(run, observer);
        pause.unwrap_or(Pause::Budget)
    }
}

fn report_counts(run: RunContext, observer: Option<&mut (dyn Observer + '_)>) {
    if let Some((counts, observer)) = run.counts.zip(observer) {
        counts.into_ranges().for_each(|(code, times)| observer.passed(code, times));
    }
}

impl ExecutionContext<'_> {
    /// Runs until the machine's count of instructions is `until`, or the wave has to stop.
    #[inline(always)]
    fn take_turn(
        &mut self,
        run: &mut RunContext,
        until: u64,
        breakpoints: &[u64],
        mut observer: Option<&mut (dyn Observer + '_)>,
    ) -> Option<Pause> {
        let id = self.wave().id;
        let is_watched = observer.as_ref().is_some_and(|observer| observer.watches_wave(id));
        while self.log.instructions < until && self.wave().can_run() && !self.sleeps {
            let wave = &mut self.group.waves[self.slot];
            let (pc, careful) = (wave.pc, wave.needs_stepping());
            let pause = match run.locate(pc) {
                Some((block, index)) if !is_watched && !careful => {
                    self.run_unwatched(run, (&block, index), until, breakpoints, observer.as_deref())
                }
                _ if breakpoints.binary_search(&pc).is_ok() => Some(Pause::Breakpoint { wave: id }),
                Some((block, index)) => match observer.as_deref_mut() {
                    Some(observer) if !careful => self.run_watched(run, (&block, index), until, breakpoints, observer),
                    observer => self.run_carefully(run, &block, index, observer),
                },
                None => {
                    self.trap(Cause::MemoryViolation { address: pc, lane: None }, pc);
                    self.log.instructions += 1;
                    None
                }
            };
            if pause.is_some() || self.turn_passed_at.is_some() {
                return pause;
            }
        }
        None
    }

    #[inline(always)]
    fn run_unwatched(
        &mut self,
        run: &mut RunContext,
        (block, index): (&Block, usize),
        until: u64,
        breakpoints: &[u64],
        observer: Option<&(dyn Observer + '_)>,
    ) -> Option<Pause> {
        if !breakpoints.is_empty() && block.next_breakpoint(0, breakpoints).is_some() {
            return self.run_block(run, (block, index), until, breakpoints, observer.is_some());
        }
        let watches = observer.map(|observer| move |id| observer.watches_wave(id));
        self.run_round(run, (block, index), until, watches.as_ref().map(|watches| watches as Watches<'_>))
    }
}
