//! The two ordinary runs of one kernel, and what is noted along them.

use std::ops::{ControlFlow, Range};

use super::outputs::{Output, outputs};
use super::spans::Spans;
use crate::analysis::Checker;
use crate::machine::{AccessKind, Effects, Machine, Observer, Pause, Space, Step, Wave};
use crate::rewrite::{AFTER, BEFORE, Comparison, FailedAssertion};

pub struct Runs {
    pub machines: [Machine; 2],
    pub checkers: [Checker; 2],
    outputs: Vec<Output>,
    stores: Spans,
    /// The first.
    pub failed: Option<FailedAssertion>,
}

struct Watcher<'a> {
    comparison: &'a Comparison,
    side: usize,
    checker: &'a mut Checker,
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
        self.checker.before(step);
    }

    fn after(&mut self, step: &Step<'_>, effects: &Effects) -> ControlFlow<()> {
        for access in effects.memory.accesses().iter().filter(|access| access.space == Space::Global) {
            self.changes.touch(self.side, access.address, access.size.into());
            if access.kind != AccessKind::Read {
                self.stores.touch(self.side, access.address, access.size.into());
            }
        }
        self.checker.after(step, effects)
    }
}

impl Runs {
    pub fn new(comparison: &Comparison, machines: [Machine; 2]) -> Self {
        let (outputs, stores) = outputs(comparison, &machines);
        Self { checkers: machines.each_ref().map(Checker::new), machines, outputs, stores, failed: None }
    }

    /// Says whether either side has more to run.
    pub fn advance(&mut self, comparison: &Comparison, changes: &mut Spans, budget: u64) -> bool {
        [BEFORE, AFTER].into_iter().any(|side| {
            let (checker, stores, failed) = (&mut self.checkers[side], &mut self.stores, &mut self.failed);
            let mut watcher = Watcher { comparison, side, checker, changes, stores, failed };
            self.machines[side].run(budget, &[], Some(&mut watcher)) != Pause::Finished
        })
    }

    /// Every buffer and the variables that were stored to, or nothing if there was no such store at all.
    pub fn results(&self) -> Vec<&Output> {
        let has_stores = self.stores.is_touched.contains(&true);
        let outputs = self.outputs.iter().zip(&self.stores.is_touched);
        outputs.filter(|&(it, &is_stored)| is_stored || (has_stores && it.is_buffer)).map(|it| it.0).collect()
    }
}
