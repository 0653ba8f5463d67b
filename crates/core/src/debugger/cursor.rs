//! A machine at some step of a recorded run.

use std::ops::ControlFlow;

use super::run_counts::{Counter, RunCounts, Tracker};
use super::{Edit, Location, Recording};
use crate::analysis::checks::{Checker, Edited};
use crate::machine::{Effects, Machine, Observer, Observers, Pause, Step};

#[derive(Clone)]
pub struct Cursor {
    pub machine: Machine,
    pub(super) run_counts: RunCounts,
    /// How many of the recording's edits it has had.
    edits: usize,
}

impl Cursor {
    pub fn new(machine: Machine) -> Self {
        Self { machine, run_counts: RunCounts::default(), edits: 0 }
    }

    pub fn step(&self) -> u64 {
        self.machine.instructions()
    }

    pub(super) fn next_wave(&self, recording: &Recording) -> Option<u64> {
        let turn = recording.turn_from(self.step()).filter(|turn| turn.step <= self.step());
        turn.map(|turn| turn.wave).or_else(|| self.machine.next_wave())
    }

    /// Follows the recording up to step `limit`, with the edits made there. It keeps no run counts.
    pub fn run(
        &mut self,
        recording: &Recording,
        limit: u64,
        breakpoints: &[u64],
        mut observer: Option<&mut (dyn Observer + '_)>,
    ) -> Pause {
        self.apply_edits(recording);
        while self.step() < limit {
            let observer = observer.as_mut().map(|observer| &mut **observer as &mut dyn Observer);
            let (before, edits) = (self.step(), self.edits);
            let pause = self.run_stretch(recording, limit, breakpoints, observer);
            self.apply_edits(recording);
            match pause {
                // An edit, such as resuming a wave, can bring a finished run back to life.
                Pause::Budget | Pause::Finished if self.step() > before || self.edits > edits => {}
                Pause::Budget | Pause::Finished => return Pause::Finished,
                pause => return pause,
            }
        }
        Pause::Budget
    }

    /// As [`Self::run`], for checks that must know what the user has set.
    pub fn check(
        &mut self,
        recording: &Recording,
        limit: u64,
        breakpoints: &[u64],
        checker: &mut Checker,
        mut other: Option<&mut (dyn Observer + '_)>,
    ) -> Pause {
        loop {
            let known = self.edits;
            let end = recording.edits.get(known).map_or(limit, |(step, _)| limit.min(*step));
            let pause = match other.as_deref_mut() {
                Some(other) => self.run(recording, end, breakpoints, Some(&mut Observers(vec![checker, other]))),
                None => self.run(recording, end, breakpoints, Some(checker)),
            };
            for (_, edit) in &recording.edits[known..self.edits] {
                if let Edit::Set { location, .. } = edit {
                    self.define(location, checker);
                }
            }
            if pause != Pause::Budget || self.step() >= limit && self.edits == known {
                return pause;
            }
        }
    }

    fn define(&self, location: &Location, checker: &mut Checker) {
        let mut define = |wave, what| checker.define(self.machine.dispatch(), wave, what);
        match *location {
            Location::Register { wave, registers, lane } => {
                define(wave, Edited::Registers(registers, lane.map_or(u64::MAX, |it| 1_u64.unbounded_shl(it.into()))));
            }
            Location::Lds { wave, offset, size } => {
                (0..size).for_each(|byte| define(wave, Edited::Byte(u64::from(offset) + u64::from(byte))));
            }
            Location::Scratch { wave, lane, offset, size } => {
                let address = |byte: u8| self.machine.scratch_address(wave, lane, offset.checked_add(byte.into())?);
                (0..size).filter_map(address).for_each(|address| define(wave, Edited::Byte(address)));
            }
            Location::Global { .. } => {}
        }
    }

    /// As [`Self::run`], keeping the run counts.
    pub(super) fn track(
        &mut self,
        recording: &Recording,
        limit: u64,
        breakpoints: &[u64],
        other: Option<&mut (dyn Observer + '_)>,
    ) -> Pause {
        let mut run_counts = std::mem::take(&mut self.run_counts);
        let pause = self.run(recording, limit, breakpoints, Some(&mut Tracker { run_counts: &mut run_counts, other }));
        self.run_counts = run_counts;
        pause
    }

    /// As [`Self::run`], keeping the counts but forgetting each wave's last instruction.
    pub(super) fn run_counting(&mut self, recording: &Recording, limit: u64, breakpoints: &[u64]) -> Pause {
        let mut run_counts = std::mem::take(&mut self.run_counts);
        run_counts.waves.clear();
        let pause = self.run(recording, limit, breakpoints, Some(&mut Counter(&mut run_counts)));
        self.run_counts = run_counts;
        pause
    }

    /// Up to the next thing that the user did.
    fn run_stretch(
        &mut self,
        recording: &Recording,
        limit: u64,
        breakpoints: &[u64],
        observer: Option<&mut dyn Observer>,
    ) -> Pause {
        let (now, turn) = (self.step(), recording.turn_from(self.step()));
        if let Some(wave) = turn.filter(|turn| turn.step <= now).map(|turn| turn.wave) {
            let is_at_breakpoint = self.machine.wave(wave).is_some_and(|it| breakpoints.binary_search(&it.pc).is_ok());
            return if is_at_breakpoint { Pause::Breakpoint { wave } } else { self.machine.step_wave(wave, observer) };
        }
        let next_edit = recording.edits.get(self.edits).map(|edit| edit.0);
        let end = next_edit.into_iter().chain(turn.map(|turn| turn.step)).fold(limit, u64::min);
        self.machine.run(end - now, breakpoints, observer)
    }

    fn apply_edits(&mut self, recording: &Recording) {
        while let Some((_, edit)) = recording.edits.get(self.edits).filter(|edit| edit.0 <= self.step()) {
            // An edit was tried before it was recorded. If a link's fails, the state's hash will tell.
            let _ = edit.apply(&mut self.machine);
            self.edits += 1;
        }
    }
}

/// What the last instruction that `run` runs does to memory.
pub(super) fn effects_of(run: impl FnOnce(&mut dyn Observer) -> Pause) -> Option<Effects> {
    struct Keeper(Option<Effects>);

    impl Observer for Keeper {
        fn watches_buffer_lanes(&self) -> bool {
            true
        }

        fn after(&mut self, _step: &Step<'_>, effects: &Effects) -> ControlFlow<()> {
            self.0 = Some(effects.clone());
            ControlFlow::Continue(())
        }
    }

    let mut keeper = Keeper(None);
    run(&mut keeper);
    keeper.0
}
