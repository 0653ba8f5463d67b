//! Which instructions one wave has run. The run itself counts only for all waves together, so this is a replay.

use std::cmp::Ordering;

use rustc_hash::FxHashMap;

use super::{Cursor, Debugger};
use crate::machine::{Machine, Observer, Pause, Step, WaveState};

pub struct Coverage {
    cursor: Cursor,
    first_runs: FirstRuns,
}

struct FirstRuns {
    dispatch: usize,
    wave: u64,
    /// By address, the step at which the wave first ran the instruction with a lane active.
    steps: FxHashMap<u64, u64>,
}

impl FirstRuns {
    /// Each dispatch numbers its waves from 0.
    fn is_wave_in(&self, machine: &Machine, state: WaveState) -> bool {
        match machine.dispatch().index().cmp(&self.dispatch) {
            Ordering::Less => state == WaveState::Pending,
            Ordering::Equal => machine.wave_state(self.wave) == Some(state),
            Ordering::Greater => state == WaveState::Ended,
        }
    }
}

impl Observer for FirstRuns {
    fn watches_wave(&self, id: u64) -> bool {
        id == self.wave
    }

    fn watches_memory(&self) -> bool {
        false
    }

    fn before(&mut self, step: &Step<'_>) {
        if (step.dispatch.index(), step.wave.id) == (self.dispatch, self.wave) && step.wave.registers.exec() != 0 {
            self.steps.entry(step.pc).or_insert(step.index);
        }
    }
}

impl Coverage {
    pub fn step(&self) -> u64 {
        self.cursor.step()
    }
}

impl Debugger {
    /// The addresses that the followed wave has run with a lane active, up to the present step. A call replays at most
    /// `budget` steps. If that was too few, it also gives the step that it came to, and the next call goes on from there.
    pub fn covered(&mut self, budget: u64) -> (Vec<u64>, Option<u64>) {
        let (dispatch, wave, now) = (self.machine().dispatch().index(), self.followed(), self.step());
        let fresh = FirstRuns { dispatch, wave, steps: FxHashMap::default() };
        if fresh.is_wave_in(self.machine(), WaveState::Pending) {
            return (Vec::new(), None);
        }
        let known = self.coverage.take().filter(|it| (it.first_runs.dispatch, it.first_runs.wave) == (dispatch, wave));
        let coverage =
            known.unwrap_or_else(|| Coverage { cursor: self.before_start(&fresh).clone(), first_runs: fresh });
        let Coverage { cursor, first_runs } = self.coverage.insert(coverage);
        let has_more = |cursor: &Cursor, runs: &FirstRuns| {
            cursor.step() < now && !runs.is_wave_in(&cursor.machine, WaveState::Ended)
        };
        let limit = cursor.step().saturating_add(budget).min(now);
        let goes_on = has_more(cursor, first_runs)
            && cursor.run(&self.recording, limit, &[], Some(first_runs)) == Pause::Budget
            && has_more(cursor, first_runs);
        let addresses = first_runs.steps.iter().filter(|(_, step)| **step < now).map(|(pc, _)| *pc);
        (addresses.collect(), goes_on.then(|| cursor.step()))
    }

    /// The latest snapshot in which the wave has yet to start, else the first.
    fn before_start(&self, runs: &FirstRuns) -> &Cursor {
        let (mut pending, mut started) = (0, self.step());
        while started - pending > 1 {
            let middle = pending.midpoint(started);
            match runs.is_wave_in(&self.history.before(middle).machine, WaveState::Pending) {
                true => pending = middle,
                false => started = middle,
            }
        }
        self.history.before(pending)
    }
}
