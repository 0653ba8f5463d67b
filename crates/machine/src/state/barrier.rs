//! The workgroup barrier, whole or split into signal and wait, and gfx12's named barriers.

/// The id of the workgroup's own barrier. Lower ids are for trap handlers and clusters, and do nothing outside them.
pub const WORKGROUP: i32 = -1;
const NAMED: usize = 16;

/// One wave's side of its barriers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Membership {
    /// It has signalled the workgroup barrier, which has not completed since.
    pub arrived: bool,
    /// The named barrier that it has joined, or 0.
    pub joined: u8,
    /// For the workgroup barrier and the joined one: it has completed, and no wait has used that up.
    pub complete: [bool; 2],
    /// Likewise: the wave waits for it.
    pub waiting: [bool; 2],
}

impl Membership {
    #[inline]
    pub fn is_waiting(self) -> bool {
        self.waiting != [false; 2]
    }

    pub(super) fn notify(&mut self, which: usize) {
        self.complete[which] = !std::mem::take(&mut self.waiting[which]);
    }

    pub fn wait(&mut self, id: i32) {
        if id == WORKGROUP || (id >= 0 && self.joined != 0) {
            let which = usize::from(id >= 0);
            self.waiting[which] = !std::mem::take(&mut self.complete[which]);
        }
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

pub(super) fn named(id: i32) -> Option<usize> {
    usize::try_from(id - 1).ok().filter(|&index| index < NAMED)
}
