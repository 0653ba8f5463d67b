//! The two ordinary runs of one kernel, and what is noted along them.

use std::ops::{ControlFlow, Range};

use super::measure::Measuring;
use super::outputs::{Output, outputs};
use super::spans::Spans;
use super::tolerance::Tolerance;
use crate::analysis::Checker;
use crate::analysis::costs::{Profile, Profiler};
use crate::machine::{AccessKind, Effects, Machine, Observer, Pause, Space, Step, Wave};
use crate::rewrite::{AFTER, BEFORE, Comparison, FailedAssertion};

/// Comparing a chunk of results takes about as long as this many instructions.
const CHUNK_COST: u64 = 1 << 10;

pub struct Runs {
    pub machines: [Machine; 2],
    pub checkers: [Checker; 2],
    profilers: [Profiler; 2],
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

impl Observer for Watcher<'_> {
    fn passed(&mut self, code: Range<u64>, times: u64) {
        self.checker.passed(code, times);
    }

    fn wave_started(&mut self, wave: &Wave) {
        self.checker.wave_started(wave);
    }

    fn before(&mut self, step: &Step<'_>) {
        // With no active lane, a vector instruction shows nothing of what it does.
        if step.wave.registers.exec() != 0 || step.instruction.info().unit.is_scalar() {
            self.changes.touch(self.side, step.pc, 1);
        }
        if self.side == AFTER && self.failed.is_none() {
            *self.failed = self.comparison.failed_assertion(step.wave, step.pc);
        }
        self.profiler.before(step);
        self.checker.before(step);
    }

    fn after(&mut self, step: &Step<'_>, effects: &Effects) -> ControlFlow<()> {
        for access in effects.memory.accesses().iter().filter(|access| access.space == Space::Global) {
            self.changes.touch(self.side, access.address, access.size.into());
            if access.kind != AccessKind::Read {
                self.stores.touch(self.side, access.address, access.size.into());
            }
        }
        _ = self.profiler.after(step, effects);
        self.checker.after(step, effects)
    }
}

impl Runs {
    pub fn new(comparison: &Comparison, machines: [Machine; 2]) -> Self {
        let (outputs, stores) = outputs(comparison, &machines);
        let (checkers, profilers) = (machines.each_ref().map(Checker::new), machines.each_ref().map(Profiler::new));
        Self { checkers, profilers, machines, outputs, stores, failed: None, measuring: Measuring::default() }
    }

    /// Says whether either side has more to run.
    pub fn advance(&mut self, comparison: &Comparison, changes: &mut Spans, budget: u64) -> bool {
        [BEFORE, AFTER].into_iter().any(|side| {
            let (checker, stores, failed) = (&mut self.checkers[side], &mut self.stores, &mut self.failed);
            let profiler = &mut self.profilers[side];
            let mut watcher = Watcher { comparison, side, checker, profiler, changes, stores, failed };
            self.machines[side].run(budget, &[], Some(&mut watcher)) != Pause::Finished
        })
    }

    pub fn profiles(&self, comparison: &Comparison) -> [Profile; 2] {
        [BEFORE, AFTER].map(|side| self.profilers[side].profile(&comparison.sides[side].program, &|_| None))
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
