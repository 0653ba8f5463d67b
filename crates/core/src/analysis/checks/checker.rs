//! The observer that shows a run to all the checks.

use std::ops::ControlFlow;
use std::rc::Rc;

use super::check::{Check, Edited, Issued, Shared};
use super::finding::{Finding, Report, Unchecked};
use super::groups::Groups;
use super::races::Regions;
use super::site::{Decoder, Site, Sites};
use super::{allocation, hazards, matrix, races, range, unchecked, undefined, waits};
use crate::analysis::lanes::touched_lanes;
use crate::analysis::ones;
use crate::analysis::waits::InFlight;
use crate::machine::{Dispatch, Effects, Footprint, Machine, Observer, Step, WaveState};

/// The first two look at the accesses in flight, which the third then brings up to date.
fn checks(dispatch: &Dispatch, decode: &Decoder, regions: &Rc<Regions>) -> Vec<Box<dyn Check>> {
    vec![
        Box::new(unchecked::UncheckedRules::default()),
        Box::new(races::Races::new(dispatch.isa(), decode.clone(), regions.clone())),
        Box::new(waits::MissingWaits),
        Box::new(hazards::Hazards::new(dispatch.isa())),
        Box::new(allocation::UnallocatedRegisters::default()),
        Box::new(matrix::RepeatedOperands::default()),
        Box::new(undefined::UndefinedValues::new(dispatch)),
        Box::new(range::OutOfRange),
    ]
}

/// Watches a run from its start for all the faults that `--check` reports.
pub struct Checker {
    dispatch: usize,
    checks: Vec<Box<dyn Check>>,
    decode: Decoder,
    regions: Rc<Regions>,
    sites: Sites,
    pub(super) groups: Groups,
    report: Report,
    footprint: Footprint,
    running: Option<Running>,
}

/// What [`Observer::before`] has found out for [`Observer::after`].
struct Running {
    site: Rc<Site>,
    lanes: u64,
    enters_handler: bool,
    lacks_headroom: bool,
    is_followed: bool,
}

impl Checker {
    pub fn new(machine: &Machine) -> Self {
        let (dispatch, decode, regions) =
            (machine.dispatch(), machine.decoder().into(), Rc::new(Regions::new(machine)));
        Self {
            dispatch: dispatch.index(),
            checks: checks(dispatch, &decode, &regions),
            decode,
            regions,
            sites: Sites::new(machine),
            groups: Groups::new(*dispatch.grid()),
            report: Report::new(machine.isa().family(), dispatch.index()),
            footprint: Footprint::default(),
            running: None,
        }
    }

    /// In the order of their addresses.
    pub fn findings(&self) -> Vec<Finding> {
        self.report.findings().cloned().collect()
    }

    pub fn finding_count(&self) -> usize {
        self.report.findings().len()
    }

    /// The rules that concern the run so far and that no check follows, in the order in which it met them.
    pub fn unchecked(&self) -> &[Unchecked] {
        self.report.unchecked()
    }

    /// The user has given something of a wave's, or of its workgroup's, a value.
    pub fn define(&mut self, dispatch: &Dispatch, wave: u64, what: Edited) {
        if dispatch.index() != self.dispatch {
            self.start(dispatch);
        }
        let Some(workgroup) = self.groups.grid.workgroup_of(wave) else { return };
        let (slot, _) = self.groups.wave(workgroup, wave);
        self.checks.iter_mut().for_each(|check| check.edited(slot, what));
    }

    /// The end of a dispatch orders all that it did before the next, so nothing is kept.
    #[cold]
    fn start(&mut self, dispatch: &Dispatch) {
        (self.dispatch, self.groups) = (dispatch.index(), Groups::new(*dispatch.grid()));
        self.checks = checks(dispatch, &self.decode, &self.regions);
        self.sites.start(dispatch);
        self.report.start(dispatch.index());
    }
}

impl Observer for Checker {
    fn before(&mut self, step: &Step<'_>) {
        if step.dispatch.index() != self.dispatch {
            self.start(step.dispatch);
        }
        let (site, (slot, wave)) = (self.sites.at(step), self.groups.wave(step.wave.workgroup, step.wave.id));
        let enters_handler =
            !std::mem::replace(&mut wave.is_in_handler, step.wave.registers.privileged) && wave.is_in_handler;
        if enters_handler {
            wave.in_flight = InFlight::default();
        }
        let resumes = std::mem::replace(&mut wave.is_at_barrier, site.counting.waits_at_barrier);
        let (lanes, lacks_headroom) =
            (touched_lanes(&site.inst, step.wave), !site.headroom.suffices(&step.wave.registers));
        let issued = Issued { site: &site, step, wave: slot, lanes, enters_handler, lacks_headroom };
        let (in_flight, report, footprint) = (&mut wave.in_flight, &mut self.report, &self.footprint);
        let mut shared = Shared { in_flight, report, footprint, follows: false };
        match site.concerned.get() {
            Some(concerned) if !(enters_handler || resumes || lacks_headroom) => {
                for index in ones(concerned.into()) {
                    self.checks[index].before(&issued, &mut shared);
                }
            }
            known => {
                self.checks.iter_mut().for_each(|check| check.before(&issued, &mut shared));
                let concerned = self.checks.iter_mut().rev().map(|check| u16::from(check.concerns(&site)));
                site.concerned.set(known.or_else(|| concerned.reduce(|higher, bit| higher << 1 | bit)));
            }
        }
        let is_followed = shared.follows || site.inst.is_memory() || site.inst.info().barrier.is_some();
        self.running = Some(Running { site, lanes, enters_handler, lacks_headroom, is_followed });
    }

    fn after(&mut self, step: &Step<'_>, effects: &Effects) -> ControlFlow<()> {
        let has_ended = step.wave.state() == WaveState::Ended;
        let running = self.running.take().filter(|it| it.is_followed || has_ended || !effects.memory.is_empty());
        let Some(Running { site, lanes, enters_handler, lacks_headroom, .. }) = running else {
            return ControlFlow::Continue(());
        };
        self.footprint.set(&effects.memory);
        let (slot, wave) = self.groups.wave(step.wave.workgroup, step.wave.id);
        let issued = Issued { site: &site, step, wave: slot, lanes, enters_handler, lacks_headroom };
        let (in_flight, report, footprint) = (&mut wave.in_flight, &mut self.report, &self.footprint);
        let mut shared = Shared { in_flight, report, footprint, follows: true };
        self.checks.iter_mut().for_each(|check| check.after(&issued, effects, &mut shared));
        if has_ended && self.groups.end_wave(step.wave.workgroup, slot) {
            self.checks.iter_mut().for_each(|check| check.workgroup_ended(slot.group));
        }
        ControlFlow::Continue(())
    }
}
