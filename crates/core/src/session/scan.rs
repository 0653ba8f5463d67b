//! A second run of the user's launch, which the checks watch.

use std::cell::OnceCell;

use crate::analysis::checks::Unchecked;
use crate::analysis::{Checker, Finding};
use crate::debugger::{Cursor, Debugger, Recording};
use crate::machine::{Damage, Event, Machine, Pause, Status, Trouble};

/// How far the checks go unasked, unless the user's own run has gone further.
const UNASKED_STEPS: u64 = 1_000_000;

#[derive(Default)]
pub struct Scan {
    /// Set by the user.
    pub limit: Option<u64>,
    /// In the order of their addresses. After a new start they are the old ones, until the run has caught up.
    pub findings: Vec<Finding>,
    /// The run's last step and its events, if the checks got there. These too are the old ones until then.
    pub end: Option<(u64, Vec<Event>)>,
    /// These two are brought up to date with the findings.
    pub unchecked: Vec<Unchecked>,
    pub outcome: Outcome,
    /// It takes trial runs to tell, and a scan lasts as long as its launch.
    pub launch_is_guess: OnceCell<bool>,
    run: Option<Run>,
}

/// What has gone wrong in a run that takes no check to see.
#[derive(Default)]
pub struct Outcome {
    pub troubles: Vec<Trouble>,
    pub damage: Vec<Damage>,
}

impl Outcome {
    pub fn of(machine: &Machine) -> Self {
        Self { troubles: machine.troubles(), damage: machine.handler_damage().to_vec() }
    }

    pub fn is_clean(&self) -> bool {
        self.troubles.is_empty() && self.damage.is_empty()
    }
}

struct Run {
    /// The user's edits and choices of wave, which this run follows so that its steps are theirs.
    recording: Recording,
    cursor: Cursor,
    /// Dropped at the run's end.
    checker: Option<Checker>,
}

impl Scan {
    fn current(&self, debugger: &Debugger) -> Option<&Run> {
        let (run, now) = (self.run.as_ref()?, debugger.script());
        (run.recording.edits == now.edits && run.recording.turns == now.turns).then_some(run)
    }

    fn limit(&self, debugger: &Debugger) -> u64 {
        self.limit.unwrap_or(debugger.furthest().max(UNASKED_STEPS))
    }

    pub fn step(&self) -> u64 {
        self.run.as_ref().map_or(0, |run| run.cursor.step())
    }

    pub fn is_done(&self, debugger: &Debugger) -> bool {
        self.current(debugger).is_some_and(|run| run.checker.is_none())
    }

    pub fn is_busy(&self, debugger: &Debugger) -> bool {
        self.current(debugger).is_none_or(|run| run.checker.is_some() && self.step() < self.limit(debugger))
    }

    /// Says whether there are other findings than before, or the work is over.
    pub fn advance(&mut self, debugger: &Debugger, budget: u64) -> bool {
        if !self.is_busy(debugger) {
            return false;
        }
        if self.current(debugger).is_none() {
            let (cursor, recording) = (debugger.beginning(), debugger.script().clone());
            self.run = Some(Run { checker: Some(Checker::new(&cursor.machine)), recording, cursor });
        }
        let limit = self.limit(debugger);
        let Some(run) = &mut self.run else { return false };
        let Some(checker) = &mut run.checker else { return false };
        let until = limit.min(run.cursor.step().saturating_add(budget));
        let pause = run.cursor.check(&run.recording, until, checker);
        let has_ended = pause != Pause::Budget || run.cursor.machine.status() != Status::Running;
        let has_news = has_ended || until == limit || checker.finding_count() > self.findings.len();
        if has_news {
            self.unchecked = checker.unchecked().to_vec();
            (self.findings, self.outcome) = (checker.findings(), Outcome::of(&run.cursor.machine));
        }
        if has_ended || until == limit {
            self.end = has_ended.then(|| (run.cursor.step(), run.cursor.machine.events().to_vec()));
        }
        run.checker.take_if(|_| has_ended);
        has_news
    }
}
