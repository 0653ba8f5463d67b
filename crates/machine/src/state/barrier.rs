//! The workgroup barrier, whole or split into signal and wait, gfx12's named barriers, and a cluster's barrier.

/// The ids of the workgroup's own barrier and of its cluster's. The other negative ones are for trap handlers, and do
/// nothing.
pub const WORKGROUP: i32 = -1;
pub const CLUSTER: i32 = -3;
const NAMED: usize = 16;

/// One wave's side of its barriers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Membership {
    /// It has signalled the workgroup barrier, which has not completed since.
    pub arrived: bool,
    /// The named barrier that it has joined, or 0.
    pub joined: u8,
    /// For the workgroup barrier, the joined one and the cluster's: it has completed, and no wait has used that up.
    pub complete: [bool; 3],
    /// A bit for each of those that the wave waits for.
    waiting: u8,
}

impl Membership {
    #[inline]
    pub fn is_waiting(&self) -> bool {
        self.waiting != 0
    }

    pub fn waits_for_cluster(self) -> bool {
        self.waiting & 1 << 2 != 0
    }

    #[inline]
    pub(super) fn notify(&mut self, which: usize) {
        self.complete[which] = self.waiting & 1 << which == 0;
        self.waiting &= !(1 << which);
    }

    #[inline]
    pub fn wait(&mut self, id: i32) {
        let which = match id {
            WORKGROUP => 0,
            0.. if self.joined != 0 => 1,
            CLUSTER => 2,
            _ => return,
        };
        let waits = !std::mem::take(&mut self.complete[which]);
        self.waiting = self.waiting & !(1 << which) | u8::from(waits) << which;
    }

    pub fn join(&mut self, id: i32) {
        if id >= 0 {
            (self.joined, self.complete[1]) = (named(id).map_or(0, |_| id as u8), false);
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Counts {
    pub members: u8,
    pub signals: u8,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Barriers {
    /// How many live waves have arrived at the workgroup barrier.
    pub(super) arrivals: usize,
    pub named: [Counts; NAMED],
}

/// The barrier of one resident cluster. It counts workgroups, with a bit for each rank.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ClusterBarrier {
    /// The cluster's place in dispatch order.
    pub cluster: u64,
    /// Those that have not ended.
    live: u16,
    arrived: u16,
    /// It completed in this turn, and the waves of the other workgroups have yet to be told.
    pub has_news: bool,
}

impl ClusterBarrier {
    pub fn new(cluster: u64, workgroups: usize) -> Self {
        Self { cluster, live: u16::MAX >> (16 - workgroups), arrived: 0, has_news: false }
    }

    pub fn counts(self) -> Counts {
        Counts { members: self.live.count_ones() as u8, signals: self.arrived.count_ones() as u8 }
    }

    /// The ranks that it still waits for.
    pub fn missing(self) -> u16 {
        self.live & !self.arrived
    }

    /// A second signal of one workgroup in one phase changes nothing. Returns whether the barrier completed.
    pub fn signal(&mut self, rank: usize) -> bool {
        self.arrived |= 1 << rank;
        self.release()
    }

    /// A workgroup that has ended is no longer waited for. Returns whether that completed the barrier.
    pub fn leave(&mut self, rank: usize) -> bool {
        (self.live, self.arrived) = (self.live & !(1 << rank), self.arrived & !(1 << rank));
        self.release()
    }

    fn release(&mut self) -> bool {
        let complete = self.arrived == self.live && self.live != 0;
        if complete {
            (self.arrived, self.has_news) = (0, true);
        }
        complete
    }
}

#[inline]
pub(super) fn named(id: i32) -> Option<usize> {
    usize::try_from(id - 1).ok().filter(|&index| index < NAMED)
}
