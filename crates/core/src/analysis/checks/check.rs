//! What a check is: an observer of the instructions that a run issues, with state of its own.

use super::finding::{Moment, Report};
use super::site::Site;
use crate::analysis::waits::InFlight;
use crate::isa::Registers;
use crate::machine::{Effects, Space, Step};

/// A check is made anew for each dispatch. It differs from an [`Observer`](crate::machine::Observer) only in being
/// handed what all checks need, which is looked up once for all of them.
pub trait Check {
    fn before(&mut self, _issued: &Issued<'_>, _shared: &mut Shared<'_>) {}

    fn after(&mut self, _issued: &Issued<'_>, _effects: &Effects, _shared: &mut Shared<'_>) {}

    /// The user has given these lanes of a wave's registers a value.
    fn edited(&mut self, _wave: WaveSlot, _registers: Registers, _lanes: u64) {}

    /// A later workgroup may get its slot.
    fn workgroup_ended(&mut self, _slot: usize) {}
}

/// Where a wave's state is kept.
#[derive(Clone, Copy)]
pub struct WaveSlot {
    /// Its workgroup's slot, which is small and no other live workgroup has.
    pub group: usize,
    /// Its place in the workgroup, and how many waves that has.
    pub index: usize,
    pub waves: usize,
}

/// One run of one instruction.
pub struct Issued<'a> {
    pub site: &'a Site,
    pub step: &'a Step<'a>,
    pub wave: WaveSlot,
    /// The lanes whose VGPRs it touches.
    pub lanes: u64,
    /// Whether it is the first of a trap handler. The hardware drains the wave before that.
    pub enters_handler: bool,
}

impl Issued<'_> {
    pub fn moment(&self) -> Moment {
        Moment::of(self.step)
    }

    pub fn reaches_lds(&self, effects: &Effects) -> bool {
        let Site { counting, inst, .. } = self.site;
        (counting.touches_lds || counting.is_flat || !inst.is_memory()) && effects.memory.reaches(Space::Lds)
    }
}

pub struct Shared<'a> {
    /// The wave's accesses that no wait has covered yet.
    pub in_flight: &'a mut InFlight,
    pub report: &'a mut Report,
}

/// A check's state for each workgroup, or for each site, made when it is first needed.
pub struct Slots<T>(Vec<Option<T>>);

impl<T> Default for Slots<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T> Slots<T> {
    #[inline]
    pub fn at(&mut self, slot: usize, make: impl FnOnce() -> T) -> &mut T {
        if self.0.len() <= slot {
            self.0.resize_with(slot + 1, || None);
        }
        self.0[slot].get_or_insert_with(make)
    }

    #[inline]
    pub fn of_site(&mut self, site: &Site, make: impl FnOnce() -> T) -> &mut T {
        if site.number == Site::NOT_KEPT {
            self.free(site.number);
        }
        self.at(site.number, make)
    }

    pub fn free(&mut self, slot: usize) {
        if let Some(state) = self.0.get_mut(slot) {
            *state = None;
        }
    }
}
