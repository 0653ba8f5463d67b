//! Commands that go back to the last instruction of some kind. They replay the stretches between snapshots, the latest
//! first, on a copy, so that the present stays as it is until the answer is known.

use super::finder::Finder;
use super::{Breakpoints, Cursor, Debugger, Edit, Hit, Location, StopReason, Task, ValueSource};
use crate::isa::{Registers, scalar};
use crate::machine::{Cause, Event, EventKind, Pause};

#[derive(Clone, Copy)]
pub enum SearchGoal {
    Breakpoints,
    /// Any instruction of the followed wave.
    Wave,
    Address(u64),
    Writer(Location),
}

pub struct Search {
    goal: SearchGoal,
    finder: Finder,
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
}

impl Debugger {
    pub(super) fn begin_step_back(&mut self) -> Option<Task> {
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
            None => self.begin_search(SearchGoal::Wave),
        }
    }

    pub(super) fn begin_search(&mut self, goal: SearchGoal) -> Option<Task> {
        let (stops, wave, floor) = match goal {
            SearchGoal::Breakpoints => (self.stops.clone(), None, None),
            SearchGoal::Wave => (Breakpoints::default(), Some(self.followed()), None),
            SearchGoal::Address(pc) => (Breakpoints { addresses: vec![pc], ..Breakpoints::default() }, None, None),
            SearchGoal::Writer(location) => {
                (Breakpoints { watches: vec![location], ..Breakpoints::default() }, None, self.last_edit_of(location))
            }
        };
        let is_of_wave = matches!(goal, SearchGoal::Writer(location) if !matches!(location, Location::Global { .. }));
        let floor = floor.map_or(0, |(step, _)| step).max(if is_of_wave { self.dispatch_start() } else { 0 });
        let finder = Finder::new(self.machine(), &stops, wave);
        let (start, cursor) = (self.present.clone(), self.present.clone());
        let search = Search { goal, finder, start, end: self.step(), cursor, floor };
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
            let pause = search.cursor.run(&self.recording, limit, &[], Some(&mut search.finder));
            budget = budget.saturating_sub(search.cursor.step() - from);
            if pause == Pause::Budget && limit < search.end {
                return Some(Task::Search(search));
            }
            if search.finder.hit.is_some() || !self.next_stretch(&mut search) {
                return self.conclude(search.goal, search.finder.hit.filter(|hit| hit.step >= search.floor));
            }
        }
    }

    /// Moves back to the next stretch that is worth replaying, if there is one.
    fn next_stretch(&self, search: &mut Search) -> bool {
        let mut later = &search.start;
        while later.step() > search.floor {
            let earlier = self.history.before(later.step() - 1);
            if search.finder.may_hit_between(&earlier.machine, &later.machine) {
                (search.end, search.start, search.cursor) = (later.step(), earlier.clone(), earlier.clone());
                return true;
            }
            later = earlier;
        }
        false
    }

    fn conclude(&mut self, goal: SearchGoal, hit: Option<Hit>) -> Option<Task> {
        let (step, stop_reason) = match (goal, hit) {
            (SearchGoal::Breakpoints, Some(hit)) => {
                (hit.step, Some(hit.location.map_or(StopReason::Breakpoint, StopReason::Watchpoint)))
            }
            (SearchGoal::Breakpoints, None) => (0, None),
            (SearchGoal::Address(_), None) => (self.step(), None),
            (SearchGoal::Wave | SearchGoal::Address(_), Some(hit)) => (hit.step, None),
            (SearchGoal::Wave, None) => (self.step(), Some(StopReason::NoEarlierStep)),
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
