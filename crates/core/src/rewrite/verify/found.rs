//! What a search for the first difference gives, and the steps that it remembers on the way.

use std::collections::VecDeque;

use rustc_hash::FxHashMap;

use super::verdict::Difference;
use crate::rewrite::FailedAssertion;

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
