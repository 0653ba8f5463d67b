//! Checks that watch a run.

use std::collections::BTreeMap;
use std::ops::ControlFlow;

use crate::machine::{Effects, Observer, Step, out_of_range_message};

/// One kind of fault at one instruction.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Finding {
    /// As in the run report.
    pub kind: &'static str,
    pub pc: u64,
    /// How often it happened. The message is about the first time.
    pub count: u64,
    pub message: String,
}

/// Watches a run for all the faults that `--check` reports.
#[derive(Clone, Debug, Default)]
pub struct Checker {
    out_of_range: BTreeMap<u64, Finding>,
}

impl Checker {
    pub fn findings(&self) -> Vec<Finding> {
        self.out_of_range.values().cloned().collect()
    }
}

impl Observer for Checker {
    fn after(&mut self, step: &Step<'_>, effects: &Effects) -> ControlFlow<()> {
        if effects.buffer_lanes.iter().any(|lane| lane.is_dropped()) {
            let first = || {
                let message = out_of_range_message(&effects.buffer_lanes).unwrap_or_default();
                Finding { kind: "out_of_range", pc: step.pc, count: 0, message }
            };
            self.out_of_range.entry(step.pc).or_insert_with(first).count += 1;
        }
        ControlFlow::Continue(())
    }
}
