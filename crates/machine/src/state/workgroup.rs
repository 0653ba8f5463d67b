//! A workgroup: its waves, and the LDS and the barriers that they share.

use super::barrier::{Barriers, Counts, WORKGROUP, named};
use super::wave::{Wave, WaveState};

#[derive(Clone, Debug, Default)]
pub struct Workgroup {
    /// Its place in dispatch order.
    pub index: u64,
    /// Which part of scratch memory it has, among the resident workgroups.
    pub scratch_slot: u32,
    pub waves: Vec<Wave>,
    pub lds: Vec<u8>,
    pub barriers: Barriers,
    /// How many of its waves have not ended.
    pub live: usize,
}

impl Workgroup {
    pub fn wave_index(&self, id: u64) -> Option<usize> {
        id.checked_sub(self.waves[0].id).filter(|&index| index < self.waves.len() as u64).map(|index| index as usize)
    }

    /// The first wave from this one on that can run.
    #[inline(always)]
    pub fn first_runnable(&self, from: usize) -> Option<usize> {
        (from..self.waves.len()).find(|&wave| self.waves[wave].can_run())
    }

    pub fn bytes(&self) -> usize {
        size_of::<Self>() + self.lds.len() + self.waves.iter().map(Wave::bytes).sum::<usize>()
    }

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
    #[inline(always)]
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
    #[inline(always)]
    pub fn end_wave(&mut self, wave: usize) -> bool {
        let Wave { life, barriers, .. } = &mut self.waves[wave];
        *life = WaveState::Ended;
        self.live -= 1;
        self.barriers.arrivals -= usize::from(std::mem::take(&mut barriers.arrived));
        if barriers.joined != 0 {
            self.leave_barrier(wave);
        }
        self.release_workgroup()
    }

    /// Its cluster's barrier has completed.
    pub fn pass_cluster_barrier(&mut self) {
        self.waves.iter_mut().for_each(|wave| wave.barriers.notify(2));
    }

    #[inline(always)]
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

    #[inline(never)]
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
