//! Takes two fresh machines to just before a difference, by way of the states that Back then returns to.

use super::found::Found;
use super::lockstep::{STRIDE_COST, stride};
use super::pair::Pair;
use crate::machine::Machine;
use crate::rewrite::{AFTER, BEFORE, Comparison};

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
