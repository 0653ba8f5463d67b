//! The workgroups that have started and not ended, each in a slot by which the checks keep their state.

use rustc_hash::FxHashMap;

use super::check::{Slots, WaveSlot};
use crate::analysis::waits::InFlight;
use crate::machine::Grid;

pub struct Groups {
    pub grid: Grid,
    pub slots: FxHashMap<u64, usize>,
    live: Slots<Group>,
    free_slots: Vec<usize>,
    /// The last wave that was looked up.
    latest: Option<(u64, WaveSlot)>,
}

struct Group {
    first_wave: u64,
    waves: Vec<Wave>,
    /// How many of them have not ended.
    live: usize,
}

#[derive(Default)]
pub struct Wave {
    pub in_flight: InFlight,
    pub is_in_handler: bool,
    /// Whether it has run an instruction since it started, or last waited at a barrier.
    pub is_under_way: bool,
}

impl Groups {
    pub fn new(grid: Grid) -> Self {
        Self { grid, slots: FxHashMap::default(), live: Slots::default(), free_slots: Vec::new(), latest: None }
    }

    #[inline(always)]
    pub fn wave(&mut self, workgroup: u64, id: u64) -> (WaveSlot, &mut Wave) {
        let slot = match self.latest {
            Some((latest, slot)) if latest == id => slot,
            _ => self.find(workgroup, id),
        };
        (slot, &mut self.live.get(slot.group).expect("a wave's workgroup is live").waves[slot.index])
    }

    fn find(&mut self, workgroup: u64, id: u64) -> WaveSlot {
        let count = self.slots.len();
        let slot = *self.slots.entry(workgroup).or_insert_with(|| self.free_slots.pop().unwrap_or(count));
        let group = self.live.at(slot, || {
            let ids = self.grid.waves_of(workgroup);
            let waves: Vec<_> = ids.clone().map(|_| Wave::default()).collect();
            Group { first_wave: ids.start, live: waves.len(), waves }
        });
        let slot = WaveSlot { group: slot, index: (id - group.first_wave) as usize, waves: group.waves.len() };
        self.latest = Some((id, slot));
        slot
    }

    /// Says whether that was the last wave of its workgroup.
    pub fn end_wave(&mut self, workgroup: u64, slot: WaveSlot) -> bool {
        let Some(group) = self.live.get(slot.group) else { return false };
        group.live -= 1;
        if group.live > 0 {
            return false;
        }
        self.live.free(slot.group);
        self.slots.remove(&workgroup);
        self.free_slots.push(slot.group);
        self.latest = None;
        true
    }
}
