//! The few things that cost most, each as a sentence and what to try.

mod conflicts;
mod evidence;
mod layout;
mod scatter;
mod scratch;
mod vector;

pub use self::evidence::{Counted, Evidence};
use super::profile::Advice;
use crate::order::sort_by_number;

const MOST: usize = 5;

/// The costliest is first.
pub fn of(evidence: &Evidence<'_>) -> Vec<Advice> {
    let mut all = conflicts::advice(evidence);
    all.extend(scatter::advice(evidence));
    let single = [scratch::spills, scratch::private_memory, vector::idle_lanes, vector::slow_doubles];
    all.extend(single.iter().filter_map(|advise| advise(evidence)));
    sort_by_number(&mut all, |(load, _)| !load);
    all.into_iter().take(MOST).map(|(_, advice)| advice).collect()
}
