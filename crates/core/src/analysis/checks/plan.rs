//! The sites of each stretch, looked up once.

use std::rc::Rc;

use super::check::Slots;
use super::site::{Site, Sites};
use crate::analysis::lanes::selected_lane;
use crate::machine::{Step, Stretch};

pub struct Plan {
    /// Up to the first that must be stepped.
    pub sites: Box<[Rc<Site>]>,
    /// With a bit for each check that any of them concerns.
    pub concerned: u16,
    /// The length of the stretch that it was made for, which the end of a slice may have cut short.
    offered: usize,
}

/// Whether the checks need to know no more of it than EXEC, and nothing of what it did.
fn can_pass(site: &Site, step: &Step<'_>) -> bool {
    site.counting.queue.is_none()
        && site.counting.hold.is_none()
        && site.inst.info().barrier.is_none()
        && site.headroom.suffices(&step.wave.registers)
        && selected_lane(step.instruction, step.wave).is_none()
}

/// By the site that each starts at.
#[derive(Default)]
pub struct Plans {
    plans: Slots<Plan>,
    latest: usize,
}

impl Plans {
    /// `None` until each of its instructions has been stepped once.
    #[inline(always)]
    pub fn find(&mut self, stretch: &Stretch<'_>, sites: &mut Sites) -> Option<&Plan> {
        self.latest = sites.known(stretch.first.pc, stretch.first.wave.registers.mode.vgpr_msb())?.number;
        if self.plans.get(self.latest).is_none_or(|plan| plan.offered < stretch.length()) {
            self.make(stretch, sites)?;
        }
        self.latest()
    }

    /// The one that was found last.
    #[inline(always)]
    pub fn latest(&mut self) -> Option<&Plan> {
        self.plans.get(self.latest).map(|plan| &*plan)
    }

    #[cold]
    fn make(&mut self, stretch: &Stretch<'_>, sites: &mut Sites) -> Option<()> {
        let (mut own, mut concerned) = (Vec::new(), 0);
        for step in stretch.steps() {
            let site = sites.known(step.pc, step.wave.registers.mode.vgpr_msb())?;
            if !can_pass(site, &step) {
                break;
            }
            concerned |= site.concerned.get()?;
            own.push(site.clone());
        }
        self.plans.free(self.latest);
        self.plans.at(self.latest, || Plan { sites: own.into(), concerned, offered: stretch.length() });
        Some(())
    }
}
