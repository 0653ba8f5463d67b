//! Takes two fresh machines to just before a difference, by way of the states that Back then returns to.

use std::collections::VecDeque;

use rustc_hash::FxHashMap;

use super::lockstep::{STRIDE_COST, stride};
use super::{Difference, Pair};
use crate::machine::Machine;
use crate::rewrite::{AFTER, BEFORE, Comparison, FailedAssertion};

/// How many of its wave's steps can be taken back from a difference.
const STEPS_BACK: usize = 128;

/// When each live wave took its last few steps.
#[derive(Default)]
pub struct RecentSteps<T>(FxHashMap<u64, VecDeque<T>>);

impl<T: Copy> RecentSteps<T> {
    pub fn note(&mut self, wave: u64, moment: T) {
        let steps = self.0.entry(wave).or_default();
        steps.drain(..steps.len().saturating_sub(STEPS_BACK));
        steps.push_back(moment);
    }

    pub fn of(&self, wave: u64) -> VecDeque<T> {
        self.0.get(&wave).cloned().unwrap_or_default()
    }

    pub fn forget(&mut self, wave: u64) {
        self.0.remove(&wave);
    }
}

/// What a search found.
pub struct Found {
    pub difference: Difference,
    pub failed: Option<FailedAssertion>,
    pub waves: [u64; 2],
    /// How many instructions each side had run before each of the last steps. The very last makes the difference.
    pub stops: VecDeque<[u64; 2]>,
    /// The sides ran in step, and not each by its own schedule.
    pub is_in_step: bool,
}

pub struct Approach {
    pub found: Found,
    pub pair: Pair,
}

impl Approach {
    pub fn new(found: Found, machines: [Machine; 2]) -> Self {
        Self { pair: Pair::new(machines, found.waves), found }
    }

    /// Says whether there is further to go.
    pub fn advance(&mut self, comparison: &Comparison, mut budget: u64) -> bool {
        while let Some(&stop) = self.found.stops.front().filter(|_| budget > 0) {
            let (machines, done) =
                (&mut self.pair.machines, |machines: &[Machine; 2]| machines.each_ref().map(Machine::instructions));
            let before = done(machines);
            let left = [BEFORE, AFTER].map(|side| stop[side].saturating_sub(before[side]).min(budget));
            match machines[BEFORE].next_wave() {
                _ if left == [0; 2] => {}
                Some(wave) if self.found.is_in_step => drop(stride(comparison, machines, wave)),
                _ => machines.iter_mut().zip(left).for_each(|(machine, left)| _ = machine.run(left, &[], None)),
            }
            if done(machines) == before {
                self.found.stops.pop_front();
                if !self.found.stops.is_empty() {
                    self.pair.remember();
                }
            }
            budget =
                budget.saturating_sub(if self.found.is_in_step { STRIDE_COST } else { left[BEFORE] + left[AFTER] });
        }
        !self.found.stops.is_empty()
    }
}
