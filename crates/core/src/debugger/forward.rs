//! Commands that go forward.

use std::ops::ControlFlow;

use super::breakpoints::{Arrival, Arrivals};
use super::finder::Finder;
use super::non_finite::NonFiniteFinder;
use super::step_kind::{CallMode, StepKind, StepUnit};
use super::stepping::Stepping;
use super::user_steps::Position;
use super::{Debugger, StopReason, Task};
use crate::machine::{Effects, Observer, Pause, Status, Step, WaveState};

#[derive(Default)]
pub struct Forward {
    stepping: Option<Stepping>,
    goal: Option<Goal>,
    has_moved: bool,
    /// Made when it is first needed, and again after a change of breakpoints.
    pub arrivals: Option<Arrivals>,
}

impl Forward {
    pub fn is_step(&self) -> bool {
        self.stepping.is_some()
    }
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
    /// Moves the present forward, and notes each wave's last instruction.
    pub(super) fn run_present(
        &mut self,
        limit: u64,
        breakpoints: &[u64],
        mut observer: Option<&mut (dyn Observer + '_)>,
    ) -> Pause {
        self.move_present(limit, |it, end| it.present.track(&it.recording, end, breakpoints, observer.as_deref_mut()))
    }

    /// Moves it at full speed, through steps that the user will not see.
    fn hurry(&mut self, limit: u64, breakpoints: &[u64]) -> Pause {
        self.move_present(limit, |it, end| match it.limits.watched_steps {
            watched if it.step() < watched => it.present.track(&it.recording, end.min(watched), breakpoints, None),
            _ => it.present.run_counting(&it.recording, end, breakpoints),
        })
    }

    /// Takes snapshots on the way. `run` is told the step at which to stop for the next.
    fn move_present(&mut self, limit: u64, mut run: impl FnMut(&mut Self, u64) -> Pause) -> Pause {
        loop {
            let pause = run(self, limit.min(self.history.due()));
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

    /// Takes snapshots about so many steps apart from now on. That changes no state, only how soon one is reached.
    pub fn space_snapshots(&mut self, steps: u64) {
        // A search back watches every step from a snapshot on, which takes ten times as long as running them.
        const MOST: u64 = 1 << 18;
        self.history.set_first_interval(steps.clamp(self.limits.nearby_steps, MOST));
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
        Task::Forward(Box::new(Forward { goal: goal.map(|pc| Goal { pc, wave }), ..Forward::default() }))
    }

    pub(super) fn may_go_on(&self, wave: u64) -> bool {
        match self.machine().wave_state(wave) {
            Some(WaveState::Halted | WaveState::Faulted) => self.later_edits() > 0,
            state => state.is_some_and(|state| state != WaveState::Ended),
        }
    }

    pub(super) fn begin_step(&mut self, kind: StepKind, here: Position) -> Option<Task> {
        let wave = self.followed();
        self.user_steps.begin(here, kind);
        if !kind.is_round && !self.may_go_on(wave) {
            let next = self.present.next_wave(&self.recording).unwrap_or(wave);
            self.arrive(next, Some(StopReason::Stuck(wave)));
            return None;
        }
        // An inlined call that begins here takes no instruction to enter.
        if (kind.unit, kind.calls) == (StepUnit::Line, CallMode::Into) && here.unentered > 0 {
            self.recording.unentered = here.unentered - 1;
            return None;
        }
        let Some(stepping) = self.stepping(kind, here.unentered) else {
            self.stop_reason = (kind.calls == CallMode::Out).then_some(StopReason::NoCaller);
            self.recording.unentered = here.unentered;
            return None;
        };
        Some(Task::Forward(Box::new(Forward { stepping: Some(stepping), ..Forward::default() })))
    }

    /// It replays the last steps, to learn which waves have already come to the breakpoints' lines.
    fn arrivals(&self) -> Arrivals {
        let mut cursor = self.history.before(self.step().saturating_sub(self.limits.nearby_steps)).clone();
        let mut arrivals = Arrivals::new(&self.debug, &self.stops.code, &cursor.machine);
        while arrivals.has_lines()
            && let Pause::Breakpoint { wave } = cursor.run(&self.recording, self.step(), arrivals.pcs(), None)
        {
            arrivals.pass(&cursor.machine, wave);
            cursor.run(&self.recording, cursor.step() + 1, &[], None);
        }
        arrivals
    }

    /// What is left of the command once the run has reached step `limit`.
    pub(super) fn go_forward(&mut self, mut forward: Box<Forward>, limit: u64) -> Option<Task> {
        let Forward { stepping, goal, has_moved, arrivals } = &mut *forward;
        let heeds_stops = stepping.as_ref().is_none_or(Stepping::is_long);
        let mut arrivals = heeds_stops.then(|| arrivals.get_or_insert_with(|| self.arrivals()));
        let own = arrivals.iter().flat_map(|arrivals| arrivals.pcs()).copied();
        let mut breakpoints: Vec<_> = own.chain(goal.map(|goal| goal.pc)).collect();
        breakpoints.sort_unstable();
        let is_watching = heeds_stops && !self.stops.watches.is_empty();
        let is_observed = stepping.is_some() || is_watching;
        let finder = is_watching.then(|| Finder::new(self.machine(), &self.stops.watches, None));
        let mut observer = StopObserver { stepping: stepping.as_mut(), finder };
        let (mut pause, mut arrival) = (Pause::Budget, None);
        while pause == Pause::Budget && !observer.is_done() && self.step() < limit {
            let (end, turn) = observer.stepping.as_deref_mut().map_or((u64::MAX, None), |it| self.plan_step(it));
            if observer.is_done() {
                break;
            }
            let start = self.step();
            pause = match is_observed {
                true => self.run_present(end.min(limit), &breakpoints, Some(&mut observer)),
                false => self.hurry(limit, &breakpoints),
            };
            if let Pause::Breakpoint { wave } = pause {
                // A wave may stand on the breakpoint that it stopped at.
                let is_leaving = match &observer.stepping {
                    Some(stepping) => stepping.is_waiting(wave) || stepping.ignores(wave),
                    None => !*has_moved && self.step() == start && wave == self.followed(),
                };
                let pc = self.pc_of(wave);
                let is_goal = goal.is_some_and(|it| Some(it.pc) == pc && it.wave.is_none_or(|own| own == wave));
                arrival = arrivals.as_mut().and_then(|it| it.arrive(self.machine(), wave)).filter(|_| !is_goal);
                if is_leaving || arrival.is_none() && !is_goal {
                    pause = self.run_present(self.step() + 1, &[], is_observed.then_some(&mut observer));
                }
            }
            if let Pause::Observer { .. } = pause {
                observer.finder.iter_mut().for_each(|finder| finder.judge(self.machine()));
                pause = Pause::Budget;
            }
            if let Some((stepping, wave)) = observer.stepping.as_mut().zip(turn).filter(|_| self.step() > start) {
                stepping.note_turn(self.machine(), wave);
            }
            *has_moved = true;
        }
        let is_done = observer.is_done();
        match (observer.finder.and_then(|finder| finder.hit), pause) {
            (Some(hit), _) => self.arrive(hit.wave, hit.location.map(StopReason::Watchpoint)),
            (_, Pause::Breakpoint { wave }) => self.arrive_at_breakpoint(wave, arrival),
            _ if is_done => return self.end_step(forward.stepping.as_ref()?),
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

    fn end_step(&mut self, stepping: &Stepping) -> Option<Task> {
        let wave = self.followed();
        self.recording.unentered = stepping.unentered(wave);
        // The wave is on no next line, and while others can run nothing else says why.
        if stepping.is_by_line() && !self.may_go_on(wave) && self.can_go_forward() {
            self.stop_reason = Some(StopReason::Stuck(wave));
        }
        self.user_steps.way_forward().filter(|&step| step > self.step()).map(|step| self.seek_task(step))
    }

    /// It passes breakpoints, and goes back by one step to stand before the instruction.
    pub(super) fn find_non_finite(&mut self, mut finder: Box<NonFiniteFinder>, limit: u64) -> Option<Task> {
        let pause = self.run_present(limit, &[], Some(&mut *finder));
        match finder.found {
            Some(found) => {
                self.arrive(found.wave, Some(StopReason::NonFinite(Some(found))));
                Some(self.seek_task(found.step))
            }
            None if pause == Pause::Budget => Some(Task::NonFinite(finder)),
            None => {
                self.arrive(self.culprit().unwrap_or(self.followed()), Some(StopReason::NonFinite(None)));
                None
            }
        }
    }

    pub(super) fn arrive(&mut self, wave: u64, stop_reason: Option<StopReason>) {
        self.follow(wave);
        self.stop_reason = stop_reason;
    }

    pub(super) fn arrive_at_breakpoint(&mut self, wave: u64, arrival: Option<Arrival>) {
        let frame = arrival.as_ref().map_or(0, |arrival| arrival.frame);
        self.arrive(wave, arrival.map(|arrival| StopReason::Breakpoint(arrival.verdict)));
        self.recording.unentered = frame;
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
        if self.step() < nearby && self.hurry(nearby.min(limit), &[]) == Pause::Budget && self.step() == nearby {
            self.history.set_nearby(self.present.clone());
        }
        self.run_present(to.min(limit), &[], None) == Pause::Budget && self.step() < to
    }
}
