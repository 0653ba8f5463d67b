//! What a check is: an observer of the instructions that a run issues, with state of its own.

use std::rc::Rc;

use super::finding::{Moment, Report};
use super::site::Site;
use crate::analysis::lanes::touched_lanes;
use crate::analysis::waits::InFlight;
use crate::isa::Registers;
use crate::machine::{Effects, Footprint, Step};
use crate::sliced::discard;

/// A check is made anew for each dispatch. It differs from an [`Observer`](crate::machine::Observer) only in being
/// handed what all checks need, which is looked up once for all of them, and in being spared most instructions.
pub trait Check {
    /// Whether an instruction's later runs are of interest. [`Self::before`] is called in any case for the first, for
    /// one that may lack registers, and when the wave enters a trap handler.
    fn concerns(&mut self, _site: &Site) -> bool {
        false
    }

    /// The wave is about to run its first instruction, or the first since it waited at a barrier.
    fn resume(&mut self, _step: &Step<'_>, _wave: WaveSlot) {}

    /// For a passage that concerns it: how many of its first instructions need not be stepped.
    fn admits(&mut self, passage: &Passage<'_>, _in_flight: &InFlight) -> usize {
        passage.sites.iter().take_while(|site| !self.concerns(site)).count()
    }

    /// In place of [`Self::before`] and [`Self::after`], for instructions that all checks have admitted.
    fn pass(&mut self, _passage: &Passage<'_>, _shared: &mut Shared<'_>) {}

    fn before(&mut self, _issued: &Issued<'_>, _shared: &mut Shared<'_>) {}

    /// For memory and barrier instructions, a wave's last, and any for which some check has set [`Shared::follows`].
    fn after(&mut self, _issued: &Issued<'_>, _effects: &Effects, _shared: &mut Shared<'_>) {}

    /// The user has given something a value.
    fn edited(&mut self, _wave: WaveSlot, _what: Edited) {}

    /// A later workgroup may get its slot.
    fn workgroup_ended(&mut self, _slot: usize) {}
}

#[derive(Clone, Copy)]
pub enum Edited {
    /// In these lanes.
    Registers(Registers, u64),
    /// Of LDS or scratch, by its address in a [`MemoryRecord`](crate::machine::MemoryRecord).
    Byte(u64),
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
    /// Whether it may name registers that the wave does not have.
    pub lacks_headroom: bool,
}

impl Issued<'_> {
    pub fn moment(&self) -> Moment {
        Moment::of(self.step)
    }
}

/// One run of a [`Stretch`](crate::machine::Stretch) whose instructions have all run before.
pub struct Passage<'a> {
    /// There is at least one.
    pub sites: &'a [Rc<Site>],
    pub first: &'a Step<'a>,
    pub wave: WaveSlot,
}

impl Passage<'_> {
    /// Shows one of its instructions to `visit`. Of the wave's registers, only EXEC is sure to be up to date.
    #[inline]
    pub fn issue<R>(&self, at: usize, visit: impl FnOnce(&Issued<'_>) -> R) -> R {
        let (site, &Self { first, wave, .. }) = (&*self.sites[at], self);
        let (index, lanes) = (first.index + at as u64, touched_lanes(&site.inst, first.wave));
        let step = &Step { index, pc: site.inst.pc, instruction: &site.inst.instruction, ..*first };
        visit(&Issued { site, step, wave, lanes, enters_handler: false, lacks_headroom: false })
    }
}

pub struct Shared<'a> {
    /// The wave's accesses that no wait has covered yet.
    pub in_flight: &'a mut InFlight,
    pub report: &'a mut Report,
    /// After an instruction: the bytes that it touched.
    pub footprint: &'a Footprint,
    /// Before one: set by a check that needs [`Check::after`] for it.
    pub follows: bool,
    /// For work that takes long, a check adds how many ordinary instructions it could have passed in that time.
    pub effort: &'a mut u64,
}

/// A check's state for each workgroup, or for each site, made when it is first needed.
pub struct Slots<T: 'static>(Vec<Option<T>>);

impl<T> Drop for Slots<T> {
    fn drop(&mut self) {
        discard(std::mem::take(&mut self.0).into_iter());
    }
}

impl<T> Default for Slots<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T> Slots<T> {
    #[inline(always)]
    pub fn at(&mut self, slot: usize, make: impl FnOnce() -> T) -> &mut T {
        if !matches!(self.0.get(slot), Some(Some(_))) {
            self.fill(slot, make);
        }
        self.0[slot].as_mut().expect("it has just been filled")
    }

    #[cold]
    fn fill(&mut self, slot: usize, make: impl FnOnce() -> T) {
        self.0.resize_with(self.0.len().max(slot + 1), || None);
        self.0[slot] = Some(make());
    }

    #[inline]
    pub fn of_site(&mut self, site: &Site, make: impl FnOnce() -> T) -> &mut T {
        if site.number == Site::NOT_KEPT {
            self.free(site.number);
        }
        self.at(site.number, make)
    }

    #[inline(always)]
    pub fn get(&mut self, slot: usize) -> Option<&mut T> {
        self.0.get_mut(slot)?.as_mut()
    }

    pub fn iter(&self) -> impl Iterator<Item = &T> {
        self.0.iter().flatten()
    }

    pub fn free(&mut self, slot: usize) -> Option<T> {
        self.0.get_mut(slot)?.take()
    }
}
