//! Motions that go forward.
//!
//! Stepping a wave before the furthest step follows the run as it was recorded, other waves and all, so that looking
//! around never changes it. Only at the furthest step does the user's choice of wave override the schedule.

use std::ops::ControlFlow;

use super::finder::Finder;
use super::{Arrival, Debugger, Stops, Task};
use crate::machine::{Effects, EventKind, Observer, Pause, Status, Step, WaveState};

/// A wave that is stepped over a call runs alone for this long. Then the others join in, since it may be waiting for
/// one.
const SOLO_STEPS: u64 = 1 << 16;
/// In a launch of at most this many waves, stepping all of them includes those that have not been dispatched.
const SMALL_LAUNCH: u64 = 64;
/// How far before the end of a long motion to leave a snapshot, and to note each wave's last instruction again.
const NEARBY: u64 = if cfg!(test) { 4 } else { 1 << 12 };
/// Up to this step a run is watched closely however it is run, so that a small one has a whole trail.
const WATCHED_STEPS: u64 = if cfg!(test) { 1 << 8 } else { 1 << 15 };

const CALLS: [&str; 4] = ["s_call_b64", "s_call_i64", "s_swappc_b64", "s_swap_pc_i64"];

#[derive(Clone, Copy, Default)]
pub struct Forward {
    stepping: Option<Stepping>,
    /// One more breakpoint.
    goal: Option<u64>,
    has_moved: bool,
}

#[derive(Clone, Copy, Default)]
struct Stepping {
    wave: u64,
    solo_until: u64,
    /// A call to step over: its address, the address after it, and how deep in it the wave is.
    call: Option<(u64, u64, u64)>,
    skips_handler: bool,
    is_done: bool,
}

impl Forward {
    pub fn run(goal: Option<u64>) -> Self {
        Self { goal, ..Self::default() }
    }
}

impl Stepping {
    fn note(&mut self, step: &Step<'_>) {
        if let Some((call, after, depth)) = &mut self.call {
            *depth = (*depth + u64::from(step.pc == *call)).saturating_sub((step.wave.pc == *after).into());
        }
        self.is_done = match step.wave.state() {
            WaveState::Halted | WaveState::Faulted | WaveState::Ended => true,
            WaveState::InHandler if self.skips_handler => false,
            _ => self.call.is_none_or(|(_, _, depth)| depth == 0),
        };
    }
}

/// Pauses the run when a step is done or a watched value is written.
struct Lookout<'a> {
    stepping: Option<&'a mut Stepping>,
    finder: Option<Finder>,
}

impl Observer for Lookout<'_> {
    fn watches_memory(&self) -> bool {
        self.finder.as_ref().is_some_and(Finder::watches_memory)
    }

    fn before(&mut self, step: &Step<'_>) {
        self.finder.iter_mut().for_each(|finder| finder.before(step));
    }

    fn after(&mut self, step: &Step<'_>, effects: &Effects) -> ControlFlow<()> {
        if let Some(stepping) = self.stepping.as_mut().filter(|stepping| stepping.wave == step.wave.id) {
            stepping.note(step);
        }
        if let Some(finder) = &mut self.finder {
            finder.after(step, effects)?;
        }
        if self.is_done() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    }
}

impl Lookout<'_> {
    fn is_done(&self) -> bool {
        self.stepping.as_ref().is_some_and(|it| it.is_done) || self.finder.as_ref().is_some_and(|it| it.hit.is_some())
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
            let hurries =
                observer.is_none() && self.step() >= WATCHED_STEPS && limit.saturating_sub(self.step()) > NEARBY;
            let pause = match hurries {
                true => self.present.hurry(&self.recording, end, breakpoints),
                false => self.present.track(&self.recording, end, breakpoints, observer.as_deref_mut()),
            };
            if self.step() >= self.history.due() {
                self.history.add(self.present.clone());
            }
            if self.step() >= self.furthest {
                self.is_end_known = !self.can_go_forward() || self.is_end_known && self.step() == self.furthest;
                self.furthest = self.step();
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
        if self.step() <= WATCHED_STEPS {
            return;
        }
        let start = self.step() - NEARBY;
        let mut cursor = self.history.before(start).clone();
        cursor.hurry(&self.recording, start, &[]);
        self.history.set_nearby(cursor.clone());
        cursor.track(&self.recording, self.step(), &[], None);
        self.present.trail.waves = cursor.trail.waves;
    }

    /// The step from which nothing is recorded or known.
    fn frontier(&self) -> u64 {
        self.furthest.max(self.recording.end())
    }

    /// Makes `wave` run next, forgetting the future if it would not have. Says whether it can.
    fn give_turn(&mut self, wave: u64) -> bool {
        if self.present.next_wave(&self.recording) == Some(wave) {
            return true;
        }
        let can_run = self.can_go_forward() && self.machine().wave_state(wave).is_some_and(WaveState::can_run);
        if can_run {
            self.forget_future();
            self.recording.add_turn(self.present.step(), wave);
        }
        can_run
    }

    pub(super) fn begin_step(&mut self, is_over: bool) -> Option<Task> {
        let (wave, machine) = (self.followed(), self.machine());
        let state = machine.wave_state(wave)?;
        let may_be_resumed = state == WaveState::Halted && self.recording.end() > self.step();
        if !(state.can_run() || state == WaveState::AtBarrier || may_be_resumed) {
            self.follow(self.present.next_wave(&self.recording).unwrap_or(wave));
            self.arrival = Some(Arrival::Stuck(wave));
            return None;
        }
        let pc = machine.wave(wave)?.pc;
        let call = machine.instruction_at(pc).filter(|instruction| is_over && CALLS.contains(&instruction.name()));
        let stepping = Stepping {
            wave,
            solo_until: self.step().saturating_add(SOLO_STEPS),
            call: call.map(|call| (pc, pc + call.size() as u64, 0)),
            skips_handler: is_over && state != WaveState::InHandler,
            is_done: false,
        };
        Some(Task::Forward(Forward { stepping: Some(stepping), ..Forward::default() }))
    }

    pub(super) fn step_all(&mut self) {
        let machine = self.machine();
        let waves: Vec<_> = match machine.wave_count() {
            count @ ..=SMALL_LAUNCH => (0..count).collect(),
            _ => machine.resident_waves().map(|wave| wave.id).collect(),
        };
        for wave in waves {
            if self.give_turn(wave) {
                self.run_present(self.step() + 1, &[], None);
            }
        }
    }

    /// What is left of the motion once the run has reached step `limit`.
    pub(super) fn go_forward(&mut self, mut forward: Forward, limit: u64) -> Option<Forward> {
        let heeds_stops = forward.stepping.is_none_or(|stepping| stepping.call.is_some());
        let Stops { mut breakpoints, watches } = if heeds_stops { self.stops.clone() } else { Stops::default() };
        breakpoints.extend(forward.goal);
        breakpoints.sort_unstable();
        let has_lookout = forward.stepping.is_some() || !watches.is_empty();
        let finder =
            (!watches.is_empty()).then(|| Finder::new(self.machine(), &Stops { watches, breakpoints: vec![] }, None));
        let mut lookout = Lookout { stepping: forward.stepping.as_mut(), finder };
        let mut pause = Pause::Budget;
        while pause == Pause::Budget && !lookout.is_done() && self.step() < limit {
            let end = self.prepare_stretch(lookout.stepping.as_deref_mut()).min(limit);
            // The followed wave may stand on the breakpoint that it stopped at.
            let is_leaving = !forward.has_moved && self.present.next_wave(&self.recording) == Some(self.followed());
            let (end, breakpoints) = if is_leaving { (self.step() + 1, &[][..]) } else { (end, &breakpoints[..]) };
            pause = self.run_present(end, breakpoints, has_lookout.then_some(&mut lookout as &mut dyn Observer));
            forward.has_moved = true;
        }
        let is_done = lookout.is_done();
        match (lookout.finder.and_then(|finder| finder.hit), pause) {
            (Some(hit), _) => self.arrive(hit.wave, hit.spot.map(Arrival::Watchpoint)),
            (_, Pause::Breakpoint { wave }) => {
                let is_goal = self.machine().wave(wave).map(|wave| wave.pc) == forward.goal;
                self.arrive(wave, (!is_goal).then_some(Arrival::Breakpoint));
            }
            _ if is_done => {}
            (_, Pause::Budget) => return Some(forward),
            _ => self.follow(self.culprit().unwrap_or(self.followed())),
        }
        if !has_lookout {
            self.retrace();
        }
        None
    }

    /// Gives a stepped wave the turn if it may have it, and says how far the run can go before that must be asked
    /// again.
    fn prepare_stretch(&mut self, stepping: Option<&mut Stepping>) -> u64 {
        let Some(stepping) = stepping.filter(|stepping| self.step() < stepping.solo_until) else { return u64::MAX };
        let is_next = self.present.next_wave(&self.recording) == Some(stepping.wave);
        if self.step() < self.frontier() && !is_next {
            return self.frontier();
        }
        // The step is known to be the last even if it is no instruction, which no observer sees.
        stepping.is_done = self.give_turn(stepping.wave) && stepping.call.is_none() && !stepping.skips_handler;
        self.step() + 1
    }

    pub(super) fn arrive(&mut self, wave: u64, arrival: Option<Arrival>) {
        self.follow(wave);
        self.arrival = arrival;
    }

    /// The wave to look at when the run has ended badly, unless the followed one will do.
    fn culprit(&self) -> Option<u64> {
        let machine = self.machine();
        let is_stopped = |&wave: &u64| matches!(machine.wave_state(wave), Some(WaveState::Halted | WaveState::Faulted));
        let traps = machine.events().iter().filter(|event| matches!(event.kind, EventKind::Trap(_)));
        let mut waves = machine.resident_waves().map(|wave| wave.id);
        match machine.status() {
            Status::Halted | Status::Faulted => traps.map(|event| event.wave).chain(waves).find(is_stopped),
            Status::Deadlock => waves.find(|&wave| machine.wave_state(wave) == Some(WaveState::AtBarrier)),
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
        let nearby = to.saturating_sub(NEARBY);
        if (self.step() + 1..=limit).contains(&nearby) && self.run_present(nearby, &[], None) == Pause::Budget {
            self.history.set_nearby(self.present.clone());
        }
        self.run_present(to.min(limit), &[], None) == Pause::Budget && self.step() < to
    }
}
