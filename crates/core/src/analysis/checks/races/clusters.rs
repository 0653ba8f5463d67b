//! What the barriers of clusters pass on from one workgroup to another.

use rustc_hash::FxHashMap;

use super::clock::Acquired;
use crate::machine::Step;

/// A cluster's place in dispatch order, and how many workgroups it has.
#[derive(Clone, Copy)]
pub struct ClusterId {
    index: u64,
    size: usize,
}

impl ClusterId {
    /// `None` if the wave's workgroup is on its own.
    pub fn of(step: &Step<'_>) -> Option<Self> {
        let cluster = step.dispatch.cluster();
        let id = || Self { index: cluster.index_of(step.dispatch.grid(), step.wave.workgroup), size: cluster.size() };
        (cluster.size() > 1).then(id)
    }
}

#[derive(Default)]
pub struct Meetings {
    /// The signals to its barrier: all so far, and those up to when it last completed.
    pub gathering: Acquired,
    pub completed: Acquired,
    ended: usize,
}

#[derive(Default)]
pub struct Clusters(FxHashMap<u64, Meetings>);

impl Clusters {
    pub fn at(&mut self, cluster: ClusterId) -> &mut Meetings {
        self.0.entry(cluster.index).or_default()
    }

    pub fn workgroup_ended(&mut self, cluster: ClusterId) {
        let meetings = self.at(cluster);
        meetings.ended += 1;
        if meetings.ended == cluster.size {
            self.0.remove(&cluster.index);
        }
    }
}
