//! What has been counted of one instruction.

use std::ops::Range;

use super::access::Access;
use super::sums::Costs;
use crate::isa::Instruction;

#[derive(Clone)]
pub struct Tally {
    pub pc: u64,
    pub instruction: Instruction,
    /// The first that ran it.
    pub dispatch: usize,
    pub costs: Costs,
    /// The sum of [`Access::excess`] over all its runs.
    pub excess: u64,
    /// The bytes that it has touched lie within these.
    pub extent: Option<Range<u64>>,
    /// Some of its accesses. The worst is first.
    pub samples: Vec<Access>,
}

impl Tally {
    /// Takes in the same instruction's runs in a later dispatch.
    pub fn add(&mut self, later: Self) {
        self.costs.add(&later.costs);
        self.excess += later.excess;
        let extents = [self.extent.take(), later.extent].into_iter().flatten();
        self.extent = extents.reduce(|one, other| one.start.min(other.start)..one.end.max(other.end));
        let worst = |samples: &[Access]| samples.first().map(|access| access.excess);
        if worst(&later.samples) > worst(&self.samples) {
            self.samples = later.samples;
        }
    }
}
