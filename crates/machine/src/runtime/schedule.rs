//! Which wave runs next. Changing any of it changes [`crate::RUN_VERSION`].
//!
//! Resident waves take turns in dispatch order. Few workgroups are resident, which keeps a run in the host's cache and
//! its snapshots small: at first only one. Their number doubles whenever the oldest is slow to finish, since it may be
//! spinning on a flag that a later one sets.
//!
//! The unit that is admitted is a cluster, whose workgroups start together. Most kernels have clusters of one.

use std::collections::VecDeque;
use std::rc::Rc;

use super::cluster::Cluster;
use super::dispatch::{Dispatch, Settings};
use crate::state::barrier::ClusterBarrier;
use crate::state::memory::Memory;
use crate::state::wave::Wave;
use crate::state::workgroup::Workgroup;

/// The most instructions in a turn. A barrier, `s_sleep` or the wave's end cuts it short.
pub const TURN: u64 = 4096;
/// How many full turns each resident wave gets before more workgroups are let in.
const PATIENCE: u64 = 8;

/// A resident wave: its workgroup's place in the list, and its own in the workgroup.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct WaveSlot {
    pub group: usize,
    pub wave: usize,
}

#[derive(Clone, Debug, Default)]
pub struct Schedule {
    /// In the order of their dispatch.
    pub resident: Vec<Rc<Workgroup>>,
    /// The wave whose turn it is. After [`Self::settle`] it can run, and is `None` only if none can.
    pub current: Option<WaveSlot>,
    /// What is left of its turn.
    pub turn: u64,
    /// The instructions, and the turns slept away, since the oldest workgroup changed or more were let in.
    pub waited: u64,
    /// How often the number of resident workgroups has doubled.
    pub doublings: u32,
    /// The first cluster that has not been admitted.
    pub next_cluster: u64,
    /// Later ones that the user had admitted out of turn.
    early: Vec<u64>,
    /// One for each resident cluster. There are none if workgroups are on their own.
    pub cluster_barriers: Vec<ClusterBarrier>,
    free_scratch_slots: Vec<u32>,
    /// The latest workgroups to end, oldest first, and their size.
    pub ended: VecDeque<Rc<Workgroup>>,
    ended_bytes: usize,
    /// An ended workgroup whose memory the next one reuses.
    spare: Option<Rc<Workgroup>>,
}

impl Schedule {
    pub fn is_pending(&self, cluster: u64) -> bool {
        cluster >= self.next_cluster && !self.early.contains(&cluster)
    }

    pub fn slot_of(&self, id: u64) -> Option<WaveSlot> {
        let slot =
            |(group, workgroup): (usize, &Rc<Workgroup>)| Some(WaveSlot { group, wave: workgroup.wave_index(id)? });
        self.resident.iter().enumerate().find_map(slot)
    }

    /// The part of scratch memory that the workgroup of this rank in the next cluster will get.
    pub fn next_scratch_slot(&self, rank: usize) -> u32 {
        self.free_scratch_slots.iter().nth_back(rank).copied().unwrap_or((self.resident.len() + rank) as u32)
    }

    pub fn admit(&mut self, cluster: u64, dispatch: &Dispatch, memory: &mut Memory) {
        let settings = &dispatch.settings;
        for rank in 0..settings.cluster.size() {
            let mut group = self.spare.take().filter(|spare| Rc::strong_count(spare) == 1).unwrap_or_default();
            let (workgroup, scratch_slot) =
                (settings.cluster.member(&settings.grid, cluster, rank), self.next_scratch_slot(0));
            self.free_scratch_slots.pop();
            dispatch.start(Rc::make_mut(&mut group), workgroup, scratch_slot);
            dispatch.map_scratch(scratch_slot, memory);
            self.resident.push(group);
        }
        if settings.cluster != Cluster::NONE {
            self.cluster_barriers.push(ClusterBarrier::new(cluster, settings.cluster.size()));
        }
        self.early.push(cluster);
        while let Some(index) = self.early.iter().position(|&early| early == self.next_cluster) {
            self.early.swap_remove(index);
            self.next_cluster += 1;
        }
    }

    /// Where in `cluster_barriers` that of this workgroup's cluster is.
    #[inline]
    pub fn cluster_barrier_of(&self, workgroup: u64, settings: &Settings) -> Option<usize> {
        if self.cluster_barriers.is_empty() {
            return None;
        }
        let cluster = settings.cluster.index_of(&settings.grid, workgroup);
        self.cluster_barriers.iter().position(|barrier| barrier.cluster == cluster)
    }

    /// After a turn in the workgroup `group`, which has told its own waves: tells the rest of its cluster if their barrier
    /// completed, and drops the barrier with the last workgroup.
    #[cold]
    pub fn settle_cluster(&mut self, index: usize, group: usize, settings: &Settings) {
        let barrier = &mut self.cluster_barriers[index];
        if std::mem::take(&mut barrier.has_news) {
            let others = self.resident.iter_mut().enumerate().filter(|other| other.0 != group).map(|other| other.1);
            let members = others.filter(|it| settings.cluster.index_of(&settings.grid, it.index) == barrier.cluster);
            members.for_each(|member| Rc::make_mut(member).pass_cluster_barrier());
        }
        if barrier.counts().members == 0 {
            self.cluster_barriers.remove(index);
        }
    }

    /// Takes out the workgroup if all its waves have ended.
    #[inline]
    pub fn retire_if_ended(&mut self, group: usize, keep_bytes: usize) {
        if self.resident[group].live == 0 {
            self.retire(group, keep_bytes);
        }
    }

    fn retire(&mut self, group: usize, keep_bytes: usize) {
        let workgroup = self.resident.remove(group);
        self.free_scratch_slots.push(workgroup.scratch_slot);
        if group == 0 {
            self.waited = 0;
        }
        match &mut self.current {
            Some(slot) if slot.group > group => slot.group -= 1,
            // The turn passes to the first wave of the workgroup that moves up.
            Some(slot) if slot.group == group => (slot.wave, self.turn) = (0, TURN),
            _ => {}
        }
        if keep_bytes == 0 {
            self.spare = Some(workgroup);
            return;
        }
        self.ended_bytes += workgroup.bytes();
        self.ended.push_back(workgroup);
        while self.ended_bytes > keep_bytes && self.ended.len() > 1 {
            self.spare = self.ended.pop_front();
            self.ended_bytes -= self.spare.as_ref().map_or(0, |oldest| oldest.bytes());
        }
    }

    #[inline]
    fn can_run(&self, slot: WaveSlot) -> bool {
        let wave = self.resident.get(slot.group).and_then(|group| group.waves.get(slot.wave));
        wave.is_some_and(Wave::can_run)
    }

    /// Passes the turn on if it is over, dispatching workgroups as needed.
    #[inline(always)]
    pub fn settle(&mut self, dispatch: &Dispatch, memory: &mut Memory) {
        let mut from = WaveSlot::default();
        if let Some(slot) = self.current {
            if self.turn > 0 && self.can_run(slot) {
                return;
            }
            from = WaveSlot { wave: slot.wave + 1, ..slot };
            if self.can_run(from) {
                (self.current, self.turn) = (Some(from), TURN);
                return;
            }
        }
        self.pass_turn(from, dispatch, memory);
    }

    fn pass_turn(&mut self, from: WaveSlot, dispatch: &Dispatch, memory: &mut Memory) {
        self.turn = TURN;
        self.current = self.first_runnable(from).or_else(|| self.next_round(dispatch, memory));
    }

    fn first_runnable(&self, from: WaveSlot) -> Option<WaveSlot> {
        (from.group..self.resident.len()).find_map(|group| {
            let first = if group == from.group { from.wave } else { 0 };
            Some(WaveSlot { group, wave: self.resident[group].first_runnable(first)? })
        })
    }

    /// How long the resident waves may take before more are let in.
    fn patience(&self, dispatch: &Dispatch) -> u64 {
        PATIENCE * TURN * self.resident.len() as u64 * dispatch.waves_per_workgroup
    }

    /// For how many more instructions one workgroup is sure to have all turns, as long as one of its waves can run.
    pub fn time_alone(&self, dispatch: &Dispatch) -> u64 {
        let is_alone = self.resident.len() == 1 && self.doublings == 0;
        if is_alone { self.patience(dispatch).saturating_sub(self.waited) } else { 0 }
    }

    fn next_round(&mut self, dispatch: &Dispatch, memory: &mut Memory) -> Option<WaveSlot> {
        let size = dispatch.settings.cluster.size();
        if self.waited > self.patience(dispatch) && size << self.doublings < dispatch.max_resident {
            (self.doublings, self.waited) = (self.doublings + 1, 0);
        }
        let mut first = self.first_runnable(WaveSlot::default());
        while self.next_cluster < dispatch.cluster_count
            && self.resident.len() + size <= dispatch.max_resident
            && (first.is_none() || self.resident.len() + size <= size << self.doublings)
        {
            first = first.or(Some(WaveSlot { group: self.resident.len(), wave: 0 }));
            self.admit(self.next_cluster, dispatch, memory);
        }
        first
    }

    pub fn bytes_not_shared_with(&self, other: &Self) -> usize {
        let groups = |schedule: &'_ Self| schedule.resident.iter().chain(&schedule.ended).map(Rc::as_ptr).collect();
        let theirs: rustc_hash::FxHashSet<_> = groups(other);
        let size = |group: &Rc<Workgroup>| if theirs.contains(&Rc::as_ptr(group)) { 0 } else { group.bytes() };
        self.resident.iter().chain(&self.ended).chain(&self.spare).map(|group| size(group) + size_of_val(group)).sum()
    }
}
