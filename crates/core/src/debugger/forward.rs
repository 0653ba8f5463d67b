//! Commands that go forward.

use std::ops::ControlFlow;

use super::finder::Finder;
use super::stepping::Stepping;
use super::{Breakpoints, Debugger, StopReason, Task};
use crate::machine::{Effects, Observer, Pause, Status, Step, WaveState};

#[derive(Default)]
pub struct Forward {
    stepping: Option<Stepping>,
    goal: Option<Goal>,
    has_moved: bool,
}

/// One more breakpoint, for one wave or for any.
#[derive(Clone, Copy)]
struct Goal {
    pc: u64,
    wave: Option<u64>,
}

/// Pauses the run when a step is done or a watched value is written.
struct StopObserver<'a> {
    stepping: Option<&'a mut Stepping>,
    finder: Option<Finder>,
}

impl Observer for StopObserver<'_> {
    fn watches_memory(&self) -> bool {
        self.finder.as_ref().is_some_and(Finder::watches_memory)
    }

    fn before(&mut self, step: &Step<'_>) {
        self.finder.iter_mut().for_each(|finder| finder.before(step));
    }

    fn after(&mut self, step: &Step<'_>, effects: &Effects) -> ControlFlow<()> {
        if let Some(stepping) = &mut self.stepping {
            stepping.note(step);
        }
        if let Some(finder) = &mut self.finder {
            finder.after(step, effects)?;
        }
        if self.is_done() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    }
}

impl StopObserver<'_> {
    fn is_done(&self) -> bool {
        self.stepping.as_ref().is_some_and(|it| it.is_done()) || self.finder.as_ref().is_some_and(|it| it.hit.is_some())
    }
}

impl Debugger {
    /// Moves the present forward, taking snapshots on the way.
    pub(super) fn run_present(
        &mut self,
        limit: u64,
        breakpoints: &[u64],
        mut observer: Option<&mut (dyn Observer + '_)>,
    ) -> Pause {
        loop {
            let end = limit.min(self.history.due());
            let only_counts = observer.is_none()
                && self.step() >= self.limits.watched_steps
                && limit.saturating_sub(self.step()) > self.limits.nearby_steps;
            let pause = match only_counts {
                true => self.present.run_counting(&self.recording, end, breakpoints),
                false => self.present.track(&self.recording, end, breakpoints, observer.as_deref_mut()),
            };
            if self.step() >= self.history.due() {
                self.history.add(self.present.clone());
            }
            if self.step() >= self.furthest {
                self.is_end_known = !self.can_go_forward() || self.is_end_known && self.step() == self.furthest;
                self.furthest = self.step();
                self.remember_furthest();
                let new_events = self.present.machine.events().get(self.events.len()..);
                self.events.extend_from_slice(new_events.unwrap_or_default());
            }
            if pause != Pause::Budget || self.step() >= limit {
                return pause;
            }
        }
    }

    /// Replays the last few thousand steps closely, after a run whose end was not known in advance.
    pub(super) fn retrace(&mut self) {
        if self.step() <= self.limits.watched_steps {
            return;
        }
        let start = self.step() - self.limits.nearby_steps;
        let mut cursor = self.history.before(start).clone();
        cursor.run_counting(&self.recording, start, &[]);
        self.history.set_nearby(cursor.clone());
        cursor.track(&self.recording, self.step(), &[], None);
        self.present.run_counts.waves = cursor.run_counts.waves;
    }

    /// The goal is the followed wave's, unless that can come to no more instructions.
    pub(super) fn begin_run(&self, goal: Option<u64>) -> Task {
        let wave = Some(self.followed()).filter(|&wave| self.may_go_on(wave));
        Task::Forward(Forward { goal: goal.map(|pc| Goal { pc, wave }), ..Forward::default() })
    }

    pub(super) fn may_go_on(&self, wave: u64) -> bool {
        match self.machine().wave_state(wave) {
            Some(WaveState::Halted | WaveState::Faulted) => self.later_edits() > 0,
            state => state.is_some_and(|state| state != WaveState::Ended),
        }
    }

    pub(super) fn begin_step(&mut self, is_round: bool, is_over: bool) -> Option<Task> {
        let wave = self.followed();
        self.user_steps.begin(self.position(), is_round);
        if !is_round && !self.may_go_on(wave) {
            let next = self.present.next_wave(&self.recording).unwrap_or(wave);
            self.arrive(next, Some(StopReason::Stuck(wave)));
            return None;
        }
        let stepping = match is_round {
            true => Stepping::of_all(self.machine(), is_over, self.user_steps.way_forward()),
            false => Stepping::of_wave(self.machine(), wave, is_over)?,
        };
        Some(Task::Forward(Forward { stepping: Some(stepping), ..Forward::default() }))
    }

    /// What is left of the command once the run has reached step `limit`.
    pub(super) fn go_forward(&mut self, mut forward: Forward, limit: u64) -> Option<Task> {
        let heeds_stops = forward.stepping.as_ref().is_none_or(Stepping::passes_a_call);
        let Breakpoints { addresses: own, watches } =
            if heeds_stops { self.stops.clone() } else { Breakpoints::default() };
        let mut breakpoints: Vec<_> = own.iter().copied().chain(forward.goal.map(|goal| goal.pc)).collect();
        breakpoints.sort_unstable();
        let is_observed = forward.stepping.is_some() || !watches.is_empty();
        let finder = (!watches.is_empty())
            .then(|| Finder::new(self.machine(), &Breakpoints { watches, addresses: vec![] }, None));
        let mut observer = StopObserver { stepping: forward.stepping.as_mut(), finder };
        let mut pause = Pause::Budget;
        while pause == Pause::Budget && !observer.is_done() && self.step() < limit {
            let (end, turn) = observer.stepping.as_deref_mut().map_or((u64::MAX, None), |it| self.plan_step(it));
            if observer.is_done() {
                break;
            }
            let start = self.step();
            pause = self.run_present(end.min(limit), &breakpoints, is_observed.then_some(&mut observer));
            if let Pause::Breakpoint { wave } = pause {
                // A wave may stand on the breakpoint that it stopped at.
                let is_leaving = match &observer.stepping {
                    Some(stepping) => stepping.is_waiting(wave),
                    None => !forward.has_moved && self.step() == start && wave == self.followed(),
                };
                let is_passing = forward.goal.is_some_and(|goal| goal.wave.is_some_and(|own| own != wave))
                    && self.machine().wave(wave).is_some_and(|wave| !own.contains(&wave.pc));
                if is_leaving || is_passing {
                    pause = self.run_present(self.step() + 1, &[], is_observed.then_some(&mut observer));
                }
            }
            if let Some((stepping, wave)) = observer.stepping.as_mut().zip(turn).filter(|_| self.step() > start) {
                stepping.note_turn(self.machine(), wave);
            }
            forward.has_moved = true;
        }
        let is_done = observer.is_done();
        match (observer.finder.and_then(|finder| finder.hit), pause) {
            (Some(hit), _) => self.arrive(hit.wave, hit.location.map(StopReason::Watchpoint)),
            (_, Pause::Breakpoint { wave }) => {
                let pc = self.machine().wave(wave).map(|wave| wave.pc);
                let is_goal = forward.goal.is_some_and(|it| Some(it.pc) == pc && it.wave.is_none_or(|own| own == wave));
                self.arrive(wave, (!is_goal).then_some(StopReason::Breakpoint));
            }
            _ if is_done => {
                return self.user_steps.way_forward().filter(|&step| step > self.step()).map(|it| self.seek_task(it));
            }
            (_, Pause::Budget) => return Some(Task::Forward(forward)),
            _ => match (self.culprit(), forward.goal.and_then(|goal| goal.wave)) {
                (None, Some(wave)) => self.arrive(wave, Some(StopReason::Missed)),
                (culprit, _) => self.follow(culprit.unwrap_or(self.followed())),
            },
        }
        if !is_observed {
            self.retrace();
        }
        None
    }

    pub(super) fn arrive(&mut self, wave: u64, stop_reason: Option<StopReason>) {
        self.follow(wave);
        self.stop_reason = stop_reason;
    }

    /// The wave that [`Machine::message`](crate::machine::Machine::message) speaks of, when the run has ended badly.
    pub fn culprit(&self) -> Option<u64> {
        let machine = self.machine();
        let first = |state| machine.resident_waves().find(|wave| wave.state() == state).map(|wave| wave.id);
        match machine.status() {
            Status::Halted => first(WaveState::Halted),
            Status::Faulted => first(WaveState::Faulted),
            Status::Deadlock => first(WaveState::AtBarrier),
            Status::Limit | Status::Unsupported => machine.next_wave(),
            _ => None,
        }
    }

    /// Jumps to the nearest known state before `step`, and returns the task that covers the rest.
    pub(super) fn seek_task(&mut self, step: u64) -> Task {
        let snapshot = self.history.before(step);
        if !(snapshot.step()..=step).contains(&self.step()) {
            self.present = snapshot.clone();
            // The snapshot may be from before the edits at its step.
            self.run_present(self.step(), &[], None);
        }
        Task::Seek { from: self.step(), to: step }
    }

    /// Runs towards step `to` as far as step `limit`, and says whether there is more to do.
    pub(super) fn approach(&mut self, to: u64, limit: u64) -> bool {
        let nearby = to.saturating_sub(self.limits.nearby_steps);
        if (self.step() + 1..=limit).contains(&nearby) && self.run_present(nearby, &[], None) == Pause::Budget {
            self.history.set_nearby(self.present.clone());
        }
        self.run_present(to.min(limit), &[], None) == Pause::Budget && self.step() < to
    }
}
