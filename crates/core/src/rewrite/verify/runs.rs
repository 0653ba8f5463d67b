//! The two ordinary runs of one kernel, and what is noted along them.

use std::ops::ControlFlow;

use super::measure::Measuring;
use super::outputs::{Output, outputs};
use super::spans::Spans;
use super::tolerance::Tolerance;
use crate::analysis::costs::{Profile, Profiler};
use crate::analysis::{Checker, Finding};
use crate::machine::{AccessKind, Effects, Machine, Observer, Pause, Space, Status, Step, Stretch};
use crate::rewrite::{AFTER, BEFORE, Comparison, FailedAssertion};
use crate::sliced::Sliced;

/// Comparing a chunk of results takes about as long as this many instructions.
const CHUNK_COST: u64 = 1 << 10;

pub struct Runs {
    pub machines: [Machine; 2],
    /// Of each side that has ended. They run one after the other, so only one checker holds memory at a time.
    pub findings: Vec<Vec<Finding>>,
    checker: Option<Checker>,
    /// One for each side, until they are taken for their profiles.
    profilers: Vec<Profiler>,
    outputs: Vec<Output>,
    stores: Spans,
    /// The first.
    pub failed: Option<FailedAssertion>,
    pub measuring: Measuring,
}

struct Watcher<'a> {
    comparison: &'a Comparison,
    side: usize,
    checker: &'a mut Checker,
    profiler: &'a mut Profiler,
    changes: &'a mut Spans,
    stores: &'a mut Spans,
    failed: &'a mut Option<FailedAssertion>,
}

impl Watcher<'_> {
    #[inline]
    fn note_assertion(&mut self, step: &Step<'_>) {
        if self.side == AFTER && self.failed.is_none() {
            *self.failed = self.comparison.failed_assertion(step.wave, step.pc);
        }
    }

    /// With no active lane, a vector instruction shows nothing of what it does.
    #[inline]
    fn note_reached(&mut self, step: &Step<'_>) {
        if step.wave.registers.exec() != 0 || step.instruction.info().unit.is_scalar() {
            self.changes.touch(self.side, step.pc, 1);
        }
    }
}

impl Observer for Watcher<'_> {
    fn admits(&mut self, stretch: &Stretch<'_>) -> usize {
        self.checker.admits(stretch).min(self.profiler.admits(stretch))
    }

    fn before_stretch(&mut self, stretch: &Stretch<'_>) {
        match stretch.first.wave.registers.exec() {
            0 => stretch.steps().for_each(|step| self.note_reached(&step)),
            _ => self.changes.touch(self.side, stretch.code().start, stretch.code().end - stretch.code().start),
        }
        // A guard's crash comes right after its branch, and so is never further into a stretch.
        self.note_assertion(&stretch.first);
        self.profiler.before_stretch(stretch);
        self.checker.before_stretch(stretch);
    }

    fn before(&mut self, step: &Step<'_>) {
        self.note_reached(step);
        self.note_assertion(step);
        self.profiler.before(step);
        self.checker.before(step);
    }

    fn after(&mut self, step: &Step<'_>, effects: &Effects) -> ControlFlow<()> {
        _ = self.profiler.after(step, effects);
        let flow = self.checker.after(step, effects);
        for (span, _) in self.checker.footprint().spans(Space::Global).take_while(|_| !effects.memory.is_empty()) {
            for bytes in span.ranges() {
                self.changes.touch(self.side, bytes.start, bytes.end - bytes.start);
                if span.kind != AccessKind::Read {
                    self.stores.touch(self.side, bytes.start, bytes.end - bytes.start);
                }
            }
        }
        flow
    }
}

impl Runs {
    pub fn new(comparison: &Comparison, [before, mut after]: [Machine; 2]) -> Self {
        after.share_pages_with(&before);
        let machines = [before, after];
        let (outputs, stores) = outputs(comparison, &machines);
        let (findings, profilers) = (Vec::new(), machines.each_ref().map(Profiler::new).into());
        Self {
            findings,
            checker: None,
            profilers,
            machines,
            outputs,
            stores,
            failed: None,
            measuring: Measuring::default(),
        }
    }

    /// Says whether either side has more to run.
    pub fn advance(&mut self, comparison: &Comparison, changes: &mut Spans, budget: u64) -> bool {
        let side = self.findings.len();
        let Some(machine) = self.machines.get_mut(side) else { return false };
        let checker = self.checker.get_or_insert_with(|| Checker::new(machine));
        checker.begin_slice(budget);
        let (profiler, stores, failed) = (&mut self.profilers[side], &mut self.stores, &mut self.failed);
        let mut watcher = Watcher { comparison, side, checker, profiler, changes, stores, failed };
        if machine.run(budget, &[], Some(&mut watcher)) == Pause::Finished {
            self.findings.extend(self.checker.take().map(|checker| checker.findings()));
        }
        self.findings.len() <= AFTER
    }

    /// Once both have ended. `None` unless both completed.
    pub fn begin_profiles(&mut self, comparison: &Comparison) -> Option<Sliced<[Profile; 2]>> {
        if self.failed.is_some() || self.machines.iter().any(|end| end.status() != Status::Completed) {
            return None;
        }
        let (profilers, programs) =
            (std::mem::take(&mut self.profilers), comparison.sides.each_ref().map(|it| it.program.clone()));
        Some(Sliced::new(async move {
            let profile = async |side: usize| profilers[side].profile(&programs[side], &|_| None).await;
            [profile(BEFORE).await, profile(AFTER).await]
        }))
    }

    /// Once both have ended, goes on comparing their results. Says whether there are more.
    pub fn measure(&mut self, tolerance: Tolerance, budget: u64) -> bool {
        let (mut measuring, results) = (std::mem::take(&mut self.measuring), self.results());
        let has_more = (0..budget.div_ceil(CHUNK_COST)).all(|_| measuring.advance(&results, &self.machines, tolerance));
        self.measuring = measuring;
        has_more
    }

    /// Every buffer and the variables that were stored to, or nothing if there was no such store at all.
    pub fn results(&self) -> Vec<&Output> {
        let has_stores = self.stores.is_touched.contains(&true);
        let outputs = self.outputs.iter().zip(&self.stores.is_touched);
        outputs.filter(|&(it, &is_stored)| is_stored || (has_stores && it.is_buffer)).map(|it| it.0).collect()
    }
}
