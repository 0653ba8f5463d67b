//! Commands that go back to the last instruction of some kind. They replay the stretches between snapshots, the latest
//! first, on a copy, so that the present stays as it is until the answer is known.

use super::breakpoints::{Arrival, Arrivals, BreakPlace};
use super::finder::Finder;
use super::line_search::LineSearch;
use super::lines::Lines;
use super::step_kind::{CallMode, StepKind, StepUnit};
use super::user_steps::Position;
use super::{Cursor, Debugger, Edit, Hit, Location, Recording, StopReason, Task, ValueSource};
use crate::isa::info::Flow;
use crate::isa::{Registers, scalar};
use crate::machine::{Cause, Event, EventKind, Observer, Pause};

#[derive(Clone, Copy)]
pub enum SearchGoal {
    Breakpoints,
    /// Any instruction of the followed wave that is in at most this many calls.
    Wave(usize),
    /// The start of its last line, from where it has not entered this many inlined calls.
    Line(CallMode, usize),
    Address(u64),
    Writer(Location),
}

pub struct Search {
    goal: SearchGoal,
    finder: Finder,
    arrivals: Arrivals,
    /// Why the finder's hit is one, if it is at a breakpoint.
    arrival: Option<Arrival>,
    lines: Option<LineSearch>,
    /// The stretch that is being replayed, and the state at its start.
    start: Cursor,
    end: u64,
    cursor: Cursor,
    /// Nothing before this step counts.
    floor: u64,
}

impl Search {
    /// All from this step on has been searched.
    pub fn position(&self) -> u64 {
        self.end
    }

    /// Replays the stretch as far as step `limit`, and says whether the run goes on there.
    fn replay(&mut self, recording: &Recording, limit: u64) -> bool {
        let Self { finder, arrivals, arrival, lines, cursor, .. } = self;
        let mut is_leaving = false;
        loop {
            let observer: &mut dyn Observer = match lines {
                Some(lines) => lines,
                None => &mut *finder,
            };
            let (end, pcs) = if is_leaving { (cursor.step() + 1, &[][..]) } else { (limit, arrivals.pcs()) };
            let pause = cursor.run(recording, end, pcs, Some(observer));
            is_leaving = matches!(pause, Pause::Breakpoint { .. });
            match pause {
                Pause::Breakpoint { wave } => {
                    if let found @ Some(_) = arrivals.arrive(&cursor.machine, wave) {
                        *arrival = found;
                        finder.hit = Some(Hit { step: cursor.step(), wave, location: None, lane: None });
                    }
                }
                Pause::Observer { .. } => finder.judge(&cursor.machine),
                Pause::Budget if cursor.step() < limit => {}
                pause => return pause == Pause::Budget,
            }
        }
    }
}

impl Debugger {
    pub(super) fn begin_step_back(&mut self, kind: StepKind, here: Position) -> Option<Task> {
        if let Some(Position { step, wave, unentered }) = self.user_steps.take_back(here, kind) {
            self.follow(wave);
            self.recording.unentered = unentered;
            return Some(self.seek_task(step));
        }
        let wave = self.machine().wave(self.followed());
        let position = wave.map(|wave| Lines::new(&self.debug).position(&wave, here.unentered)).unwrap_or_default();
        let last = self.last().and_then(|last| self.machine().instruction_at(last.pc));
        let goal = match (kind.unit, kind.calls, position.depth()) {
            // From the start of a dispatch, one instruction leads back into the one before.
            (StepUnit::Line, calls, _)
                if self.step() > self.dispatch_start() && (calls != CallMode::Out || position.has_caller()) =>
            {
                SearchGoal::Line(calls, here.unentered)
            }
            (_, CallMode::Out, 0) => {
                (self.stop_reason, self.recording.unentered) = (Some(StopReason::NoCaller), here.unentered);
                return None;
            }
            (_, CallMode::Out, depth) => SearchGoal::Wave(depth - 1),
            (_, CallMode::Over, depth) if !kind.is_round && last.is_some_and(|it| it.info().flow == Flow::JumpTo) => {
                SearchGoal::Wave(depth)
            }
            _ => {
                self.user_steps.begin(here, StepKind { calls: CallMode::Into, ..kind });
                return match kind.is_round {
                    true => Some(self.seek_task(self.present.run_counts.start_of_round(self.step()))),
                    false => self.back_to_last_instruction(),
                };
            }
        };
        self.begin_search(goal)
    }

    fn back_to_last_instruction(&mut self) -> Option<Task> {
        // Words that are no instruction take a step that no observer sees.
        let is_ours = |event: &&Event| event.wave == self.followed() && event.index < self.step();
        let trap = self
            .machine()
            .events()
            .iter()
            .rfind(is_ours)
            .filter(|it| it.kind == EventKind::Trap(Cause::IllegalInstruction));
        let trap = trap.map(|trap| trap.index).filter(|&step| self.last().is_some() || step + 1 == self.step());
        match self.last().map(|last| last.step).max(trap) {
            Some(step) => Some(self.seek_task(step)),
            None => self.begin_search(SearchGoal::Wave(usize::MAX)),
        }
    }

    pub(super) fn begin_search(&mut self, goal: SearchGoal) -> Option<Task> {
        let (machine, followed) = (self.machine(), self.followed());
        let (code, watches, wave, floor) = match goal {
            SearchGoal::Breakpoints => (self.stops.code.clone(), self.stops.watches.clone(), None, None),
            SearchGoal::Wave(_) | SearchGoal::Line(..) => (vec![], vec![], Some(followed), None),
            SearchGoal::Address(pc) => (vec![BreakPlace::Pc(pc).into()], vec![], None, None),
            SearchGoal::Writer(location) => (vec![], vec![location.into()], None, self.last_edit_of(location)),
        };
        let is_of_wave = matches!(goal, SearchGoal::Writer(location) if !matches!(location, Location::Global { .. }))
            || matches!(goal, SearchGoal::Line(..));
        let floor = floor.map_or(0, |(step, _)| step).max(if is_of_wave { self.dispatch_start() } else { 0 });
        let mut search = Search {
            goal,
            finder: Finder::new(machine, &watches, wave),
            arrivals: Arrivals::new(&self.debug, &code, machine),
            arrival: None,
            lines: None,
            start: self.present.clone(),
            end: self.step(),
            cursor: self.present.clone(),
            floor,
        };
        match goal {
            SearchGoal::Wave(depth) => search.finder.max_depth = depth,
            SearchGoal::Line(calls, unentered) => {
                search.lines = Some(LineSearch::new(machine, &self.debug, followed, unentered, calls));
            }
            _ => {}
        }
        Some(Task::Search(Box::new(search)))
    }

    fn last_edit_of(&self, wanted: Location) -> Option<(u64, ValueSource)> {
        let sets = |location: Location| location.overlaps(wanted, self.machine());
        let saved_pc = |wave| Location::Register { wave, registers: Registers::scalar(scalar::TTMP0, 2), lane: None };
        let start = if matches!(wanted, Location::Global { .. }) { 0 } else { self.dispatch_start() };
        self.edits().iter().rev().filter(|(step, _)| (start..=self.step()).contains(step)).find_map(|(step, edit)| {
            match *edit {
                Edit::Set { location, .. } if sets(location) => Some((*step, ValueSource::Edit)),
                Edit::InjectTrap { wave, .. } if sets(saved_pc(wave)) => Some((*step, ValueSource::InjectedTrap)),
                _ => None,
            }
        })
    }

    pub(super) fn search(&mut self, mut search: Box<Search>, mut budget: u64) -> Option<Task> {
        loop {
            let from = search.cursor.step();
            let limit = search.end.min(from.saturating_add(budget));
            let goes_on = search.replay(&self.recording, limit);
            budget = budget.saturating_sub(search.cursor.step() - from);
            if goes_on && limit < search.end {
                return Some(Task::Search(search));
            }
            let is_found = search.finder.hit.is_some() || search.lines.as_mut().is_some_and(LineSearch::end_stretch);
            if is_found || !self.next_stretch(&mut search) {
                return self.conclude(*search);
            }
        }
    }

    /// Moves back to the next stretch that is worth replaying, if there is one.
    fn next_stretch(&self, search: &mut Search) -> bool {
        let mut later = &search.start;
        while later.step() > search.floor {
            let earlier = self.history.before(later.step() - 1);
            if !search.arrivals.pcs().is_empty() || search.finder.may_hit_between(&earlier.machine, &later.machine) {
                search.arrivals.start_at(&earlier.machine);
                (search.end, search.start, search.cursor) = (later.step(), earlier.clone(), earlier.clone());
                return true;
            }
            later = earlier;
        }
        false
    }

    fn conclude(&mut self, search: Search) -> Option<Task> {
        let hit = search.finder.hit.filter(|hit| hit.step >= search.floor);
        if let Some((step, unentered)) = search.lines.and_then(|lines| lines.answer()) {
            self.recording.unentered = unentered;
            return Some(self.seek_task(step));
        }
        let (step, stop_reason) = match (search.goal, hit) {
            (SearchGoal::Breakpoints, Some(Hit { step, wave, location: None, .. })) => {
                self.arrive_at_breakpoint(wave, search.arrival);
                return Some(self.seek_task(step));
            }
            (SearchGoal::Breakpoints, Some(hit)) => (hit.step, hit.location.map(StopReason::Watchpoint)),
            (SearchGoal::Breakpoints, None) => (0, None),
            (SearchGoal::Address(_), None) => (self.step(), None),
            (SearchGoal::Wave(_) | SearchGoal::Address(_), Some(hit)) => (hit.step, None),
            (SearchGoal::Wave(_), None) | (SearchGoal::Line(..), _) => (self.step(), Some(StopReason::NoEarlierStep)),
            (SearchGoal::Writer(location), Some(Hit { step, lane, .. })) => {
                (step, Some(StopReason::Origin(location, ValueSource::Instruction { lane })))
            }
            (SearchGoal::Writer(location), None) => match self.last_edit_of(location) {
                Some((step, origin)) => (step, Some(StopReason::Origin(location, origin))),
                None => (self.step(), Some(StopReason::Origin(location, ValueSource::Launch))),
            },
        };
        self.arrive(hit.map_or(self.followed(), |hit| hit.wave), stop_reason);
        Some(self.seek_task(step))
    }
}
