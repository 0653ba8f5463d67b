//! Motions that go back to the last instruction of some kind. They replay the stretches between snapshots, the latest
//! first, on a copy, so that the present stays as it is until the answer is known.

use super::finder::Finder;
use super::{Arrival, Cursor, Debugger, Edit, Hit, Origin, Spot, Stops, Task};
use crate::isa::{Registers, scalar};
use crate::machine::{Cause, Event, EventKind, Pause};

#[derive(Clone, Copy)]
pub enum Quarry {
    Stops,
    /// Any instruction of the followed wave.
    Wave,
    Address(u64),
    Writer(Spot),
}

pub struct Search {
    quarry: Quarry,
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
        // Words that are no instruction take a step that leaves no trail.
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
            None => self.begin_search(Quarry::Wave),
        }
    }

    pub(super) fn begin_search(&mut self, quarry: Quarry) -> Option<Task> {
        let (stops, wave, floor) = match quarry {
            Quarry::Stops => (self.stops.clone(), None, None),
            Quarry::Wave => (Stops::default(), Some(self.followed()), None),
            Quarry::Address(pc) => (Stops { breakpoints: vec![pc], ..Stops::default() }, None, None),
            Quarry::Writer(spot) => (Stops { watches: vec![spot], ..Stops::default() }, None, self.last_edit_of(spot)),
        };
        let finder = Finder::new(self.machine(), &stops, wave);
        let (start, cursor) = (self.present.clone(), self.present.clone());
        let search =
            Search { quarry, finder, start, end: self.step(), cursor, floor: floor.map_or(0, |(step, _)| step) };
        Some(Task::Search(Box::new(search)))
    }

    fn last_edit_of(&self, wanted: Spot) -> Option<(u64, Origin)> {
        let sets = |spot: Spot| spot.overlaps(wanted, self.machine());
        let saved_pc = |wave| Spot::Register { wave, registers: Registers::scalar(scalar::TTMP0, 2), lane: None };
        self.edits().iter().rev().filter(|(step, _)| *step <= self.step()).find_map(|(step, edit)| match *edit {
            Edit::Set { spot, .. } if sets(spot) => Some((*step, Origin::Edit)),
            Edit::InjectTrap { wave, .. } if sets(saved_pc(wave)) => Some((*step, Origin::InjectedTrap)),
            _ => None,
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
                return self.conclude(search.quarry, search.finder.hit.filter(|hit| hit.step >= search.floor));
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

    fn conclude(&mut self, quarry: Quarry, hit: Option<Hit>) -> Option<Task> {
        let (step, arrival) = match (quarry, hit) {
            (Quarry::Stops, Some(hit)) => (hit.step, Some(hit.spot.map_or(Arrival::Breakpoint, Arrival::Watchpoint))),
            (Quarry::Stops, None) => (0, None),
            (Quarry::Address(_), None) => (self.step(), None),
            (Quarry::Wave | Quarry::Address(_), Some(hit)) => (hit.step, None),
            (Quarry::Wave, None) => (self.step(), Some(Arrival::NoEarlierStep)),
            (Quarry::Writer(spot), Some(Hit { step, lane, .. })) => {
                (step, Some(Arrival::Origin(spot, Origin::Instruction { lane })))
            }
            (Quarry::Writer(spot), None) => match self.last_edit_of(spot) {
                Some((step, origin)) => (step, Some(Arrival::Origin(spot, origin))),
                None => (self.step(), Some(Arrival::Origin(spot, Origin::Launch))),
            },
        };
        self.arrive(hit.map_or(self.followed(), |hit| hit.wave), arrival);
        Some(self.seek_task(step))
    }
}
