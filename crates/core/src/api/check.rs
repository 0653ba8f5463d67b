//! A second run of the user's launch, which the checks and the profiler watch.

use super::code::Code;
use super::includes::Files;
use super::run::Run;
use crate::analysis::Finding;
use crate::analysis::checks::Unchecked;
use crate::analysis::costs::Profile;
use crate::debugger::{Debugger, Recording};
use crate::machine::{Damage, Event, Machine, Trouble};
use crate::sliced::Sliced;
use crate::text::counted;

/// How far the checks go unasked, unless the user's own run has gone further.
const UNASKED_STEPS: u64 = 1_000_000;

/// While the run goes on, a profile is made after so many steps, and then each time that it has gone four times as far.
const FIRST_PROFILE_STEPS: u64 = 50_000;

#[derive(Default)]
pub struct BackgroundCheck {
    /// Set by the user.
    pub limit: Option<u64>,
    /// In the order of their addresses. After a new start they are the old ones, until the run has caught up.
    pub findings: Vec<Finding>,
    /// The run's last step and its events, if the checks got there. These too are the old ones until then.
    pub end: Option<(u64, Vec<Event>)>,
    /// Where each later dispatch starts, as far as the checks have come.
    pub dispatch_starts: Vec<u64>,
    /// These two are brought up to date with the findings.
    pub unchecked: Vec<Unchecked>,
    pub outcome: Outcome,
    /// Of the run up to some step. After a new start this too is the old one, until the run has caught up.
    pub profile: Option<Profile>,
    /// That step, and how many files the document had. A source file that comes later changes instructions' lines.
    profiled: Option<(u64, usize)>,
    /// The run waits while its profile is being made.
    profiling: Option<Sliced<Profile>>,
    /// It follows the user's edits and choices of wave, so that its steps are theirs.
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

/// A compiled kernel may switch lanes off in every access. Gives the first that does, and one sentence for them all.
pub fn masked_lanes(findings: &[Finding]) -> Option<(u64, String)> {
    let mut pcs: Vec<_> = findings.iter().filter(|it| it.is_deliberate()).map(|it| it.pc).collect();
    pcs.dedup();
    let others = match pcs.len().checked_sub(1)? {
        0 => String::new(),
        others => format!(" and in {}", counted(others as u64, "more instruction")),
    };
    Some((
        pcs[0],
        format!("Lanes have offsets of 2 GiB or more here{others}, which is the usual way to switch them off."),
    ))
}

impl BackgroundCheck {
    fn current(&self, debugger: &Debugger) -> Option<&Run> {
        self.run.as_ref().filter(|run| run.follows(debugger.script()))
    }

    fn limit(&self, debugger: &Debugger) -> u64 {
        self.limit.unwrap_or(debugger.furthest().max(UNASKED_STEPS))
    }

    pub fn step(&self) -> u64 {
        self.run.as_ref().map_or(0, Run::instructions)
    }

    pub fn is_done(&self, debugger: &Debugger) -> bool {
        self.current(debugger).is_some_and(|run| !run.is_checked())
    }

    pub fn is_busy(&self, debugger: &Debugger) -> bool {
        let has_steps_left = |run: &Run| run.is_checked() && self.step() < self.limit(debugger);
        self.profiling.is_some() || self.current(debugger).is_none_or(has_steps_left)
    }

    /// Begins to make the profile anew, if that is due.
    pub fn renew_profile(&mut self, debugger: &Debugger, code: &Code, files: &Files) {
        let now = (self.step(), files.len());
        let has_gone_far = now.0 >= self.profiled.map_or(0, |(step, _)| 4 * step).max(FIRST_PROFILE_STEPS);
        let is_due = self.profiled != Some(now) && (has_gone_far || !self.is_busy(debugger));
        if let Some(run) = self.current(debugger).filter(|_| is_due && self.profiling.is_none()) {
            (self.profiling, self.profiled) = (run.begin_profile(code, files), Some(now));
        }
    }

    /// Lets `work` go on with a profile that has been begun, and says whether that has finished it.
    pub fn advance_profile(&mut self, work: impl FnOnce(&mut Sliced<Profile>) -> Option<Profile>) -> bool {
        let Some(profile) = self.profiling.as_mut().and_then(work) else { return false };
        (self.profile, self.profiling) = (Some(profile), None);
        true
    }

    /// Runs `budget` steps, and again while it `has_time`. Says whether there are other findings than before, or the
    /// work is over.
    pub fn advance(&mut self, debugger: &Debugger, budget: u64, has_time: &dyn Fn() -> bool) -> bool {
        if !self.is_busy(debugger) || self.profiling.is_some() {
            return false;
        }
        if self.current(debugger).is_none() {
            // The debugger compares a link's hash itself.
            let recording = Recording { hash: None, ..debugger.script().clone() };
            self.run = Some(Run::new(debugger.beginning().machine, recording, true).profiled());
            self.profiled = None;
        }
        let limit = self.limit(debugger);
        let Some(run) = &mut self.run else { return false };
        let has_ended = loop {
            let has_ended = !run.advance(budget.min(limit.saturating_sub(run.instructions())));
            if has_ended || run.instructions() >= limit || !has_time() {
                break has_ended;
            }
        };
        let is_over = has_ended || run.instructions() >= limit;
        let has_news = is_over || run.finding_count() > self.findings.len();
        if has_news {
            (self.findings, self.unchecked, self.outcome) =
                (run.findings(), run.unchecked(), Outcome::of(run.machine()));
        }
        if is_over {
            self.dispatch_starts = run.machine().dispatch_starts().to_vec();
            self.end = has_ended.then(|| (run.instructions(), run.machine().events().to_vec()));
        }
        if has_ended {
            run.drop_checks();
        }
        has_news
    }
}
