//! The workgroup barrier, whole or split into signal and wait, and gfx12's named barriers.

use super::wave::{WaveState, Workgroup};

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

    fn notify(&mut self, which: usize) {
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
    arrivals: usize,
    pub named: [Counts; NAMED],
}

fn named(id: i32) -> Option<usize> {
    usize::try_from(id - 1).ok().filter(|&index| index < NAMED)
}

impl Workgroup {
    pub fn barrier_counts(&self, id: i32) -> Option<Counts> {
        let own = Counts { members: self.live as u8, signals: self.barriers.arrivals as u8 };
        named(id).map(|index| self.barriers.named[index]).or((id == WORKGROUP).then_some(own))
    }

    pub fn init_barrier(&mut self, id: i32, members: u8) {
        if let Some(index) = named(id) {
            self.barriers.named[index] = Counts { members, signals: 0 };
        }
    }

    /// A named barrier takes `members` as its new size unless that is 0. Returns whether the barrier completed.
    pub fn signal_barrier(&mut self, wave: usize, id: i32, members: u8) -> bool {
        if id == WORKGROUP {
            self.barriers.arrivals += usize::from(!std::mem::replace(&mut self.waves[wave].barriers.arrived, true));
            return self.release_workgroup();
        }
        let Some(index) = named(id) else { return false };
        let counts = &mut self.barriers.named[index];
        counts.signals = counts.signals.saturating_add(1);
        if members != 0 {
            counts.members = members;
        }
        self.release_named(index)
    }

    /// Takes the wave out of its named barrier. Returns whether it was the last member.
    pub fn leave_barrier(&mut self, wave: usize) -> bool {
        let Some(index) = named(std::mem::take(&mut self.waves[wave].barriers.joined).into()) else { return false };
        let counts = &mut self.barriers.named[index];
        counts.members = counts.members.saturating_sub(1);
        self.release_named(index);
        self.barriers.named[index].members == 0
    }

    /// A wave that has ended is no longer waited for. Returns whether that completed the workgroup barrier.
    pub fn end_wave(&mut self, wave: usize) -> bool {
        self.waves[wave].life = WaveState::Ended;
        self.live -= 1;
        self.barriers.arrivals -= usize::from(std::mem::take(&mut self.waves[wave].barriers.arrived));
        self.leave_barrier(wave);
        self.release_workgroup()
    }

    fn release_workgroup(&mut self) -> bool {
        let complete = self.barriers.arrivals == self.live && self.live > 0;
        if complete {
            self.barriers.arrivals = 0;
            for wave in &mut self.waves {
                wave.barriers.arrived = false;
                wave.barriers.notify(0);
            }
        }
        complete
    }

    fn release_named(&mut self, index: usize) -> bool {
        let counts = &mut self.barriers.named[index];
        let complete = counts.members > 0 && counts.signals >= counts.members;
        if complete {
            counts.signals = 0;
            let members = self.waves.iter_mut().filter(|wave| usize::from(wave.barriers.joined) == index + 1);
            members.for_each(|wave| wave.barriers.notify(1));
        }
        complete
    }
}
