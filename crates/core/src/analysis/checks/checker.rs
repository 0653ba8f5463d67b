//! The observer that shows a run to all the checks.

use std::ops::ControlFlow;
use std::rc::Rc;

use super::check::{Check, Edited, Issued, Passage, Shared};
use super::finding::{Finding, Report, Unchecked};
use super::groups::Groups;
use super::plan::Plans;
use super::races::Regions;
use super::site::{Decoder, Site, Sites};
use super::{allocation, hazards, matrix, races, range, unchecked, undefined, waits};
use crate::analysis::lanes::touched_lanes;
use crate::analysis::waits::InFlight;
use crate::machine::{Dispatch, Effects, Footprint, Machine, Observer, Step, Stretch, WaveState};

/// The [`Shared::effort`] of an instruction's first run, and of each span of memory that one touches.
const FIRST_RUN_EFFORT: u64 = 500;
const SPAN_EFFORT: u64 = 10;
/// No slice is cut short for less, which takes a few milliseconds.
const LEAST_ALLOWANCE: u64 = 1 << 18;

/// The first two look at the accesses in flight, which the third then brings up to date.
struct Checks(
    unchecked::UncheckedRules,
    races::Races,
    waits::MissingWaits,
    hazards::Hazards,
    allocation::UnallocatedRegisters,
    matrix::RepeatedOperands,
    undefined::UndefinedValues,
    range::OutOfRange,
);

impl Checks {
    fn new(dispatch: &Dispatch, decode: &Decoder, regions: &Rc<Regions>) -> Self {
        Self(
            Default::default(),
            races::Races::new(dispatch.isa(), decode.clone(), regions.clone()),
            waits::MissingWaits,
            hazards::Hazards::new(dispatch.isa()),
            Default::default(),
            Default::default(),
            undefined::UndefinedValues::new(dispatch),
            range::OutOfRange,
        )
    }
}

/// Does something for each check in turn, which has a bit of its own. Unlike a loop over trait objects, this costs
/// nothing for the methods that a check lacks.
macro_rules! each {
    ($checks:expr, |$check:ident, $bit:pat_param| $body:expr) => {
        each!($checks, $check, $bit, $body, 0 1 2 3 4 5 6 7)
    };
    ($checks:expr, $check:ident, $bit:pat_param, $body:expr, $($index:tt)*) => {{$({
        let ($check, $bit) = (&mut $checks.$index, 1_u16 << $index);
        $body;
    })*}};
}

/// Watches a run from its start for all the faults that `--check` reports.
pub struct Checker {
    dispatch: usize,
    checks: Checks,
    decode: Decoder,
    regions: Rc<Regions>,
    sites: Sites,
    plans: Plans,
    pub(super) groups: Groups,
    report: Report,
    footprint: Footprint,
    running: Option<Running>,
    /// That of the present slice, and how much would end it.
    effort: u64,
    allowance: u64,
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
            checks: Checks::new(dispatch, &decode, &regions),
            decode,
            regions,
            sites: Sites::new(machine),
            plans: Plans::default(),
            groups: Groups::new(*dispatch.grid()),
            report: Report::new(machine.isa().family(), dispatch.index()),
            footprint: Footprint::default(),
            running: None,
            effort: 0,
            allowance: u64::MAX,
        }
    }

    /// From now on it pauses the run once it has taken about as long as this many ordinary instructions do. Some take
    /// thousands of times as long as those, so a count alone does not bound a slice.
    pub fn begin_slice(&mut self, budget: u64) {
        (self.effort, self.allowance) = (0, budget.max(LEAST_ALLOWANCE));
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

    /// That of the last instruction that accessed memory, right after it.
    pub fn footprint(&self) -> &Footprint {
        &self.footprint
    }

    /// The user has given something of a wave's, or of its workgroup's, a value.
    pub fn define(&mut self, dispatch: &Dispatch, wave: u64, what: Edited) {
        self.follow(dispatch);
        let Some(workgroup) = self.groups.grid.workgroup_of(wave) else { return };
        let (slot, _) = self.groups.wave(workgroup, wave);
        each!(self.checks, |check, _| check.edited(slot, what));
    }

    #[inline]
    fn follow(&mut self, dispatch: &Dispatch) {
        if dispatch.index() != self.dispatch {
            self.start(dispatch);
        }
    }

    /// The end of a dispatch orders all that it did before the next, so nothing is kept.
    #[cold]
    fn start(&mut self, dispatch: &Dispatch) {
        (self.dispatch, self.groups, self.plans) = (dispatch.index(), Groups::new(*dispatch.grid()), Plans::default());
        self.checks = Checks::new(dispatch, &self.decode, &self.regions);
        self.sites.start(dispatch);
        self.report.start(dispatch.index());
    }
}

impl Observer for Checker {
    fn admits(&mut self, stretch: &Stretch<'_>) -> usize {
        let first = &stretch.first;
        self.follow(first.dispatch);
        let Some(plan) = self.plans.find(stretch, &mut self.sites) else { return 0 };
        let (slot, wave) = self.groups.wave(first.wave.workgroup, first.wave.id);
        if wave.is_in_handler != first.wave.registers.privileged {
            return 0;
        }
        let mut length = plan.sites.len().min(stretch.length());
        each!(self.checks, |check, bit| if plan.concerned & bit != 0 && length > 0 {
            length = check.admits(&Passage { sites: &plan.sites[..length], first, wave: slot }, &wave.in_flight);
        });
        length
    }

    fn before_stretch(&mut self, stretch: &Stretch<'_>) {
        let (first, plan) = (&stretch.first, self.plans.latest().expect("it has admitted the stretch"));
        let (slot, wave) = self.groups.wave(first.wave.workgroup, first.wave.id);
        if !std::mem::replace(&mut wave.is_under_way, true) {
            each!(self.checks, |check, _| check.resume(first, slot));
        }
        let passage = Passage { sites: &plan.sites[..stretch.length()], first, wave: slot };
        let Self { report, footprint, effort, .. } = self;
        let mut shared = Shared { in_flight: &mut wave.in_flight, report, footprint, follows: false, effort };
        each!(self.checks, |check, bit| if plan.concerned & bit != 0 {
            check.pass(&passage, &mut shared);
        });
    }

    fn before(&mut self, step: &Step<'_>) {
        self.follow(step.dispatch);
        let (site, (slot, wave)) = (self.sites.at(step), self.groups.wave(step.wave.workgroup, step.wave.id));
        let enters_handler =
            !std::mem::replace(&mut wave.is_in_handler, step.wave.registers.privileged) && wave.is_in_handler;
        if enters_handler {
            wave.in_flight = InFlight::default();
        }
        if !std::mem::replace(&mut wave.is_under_way, !site.counting.waits_at_barrier) {
            each!(self.checks, |check, _| check.resume(step, slot));
        }
        let (lanes, lacks_headroom) =
            (touched_lanes(&site.inst, step.wave), !site.headroom.suffices(&step.wave.registers));
        let issued = Issued { site: &site, step, wave: slot, lanes, enters_handler, lacks_headroom };
        let Self { report, footprint, effort, .. } = self;
        let mut shared = Shared { in_flight: &mut wave.in_flight, report, footprint, follows: false, effort };
        let called = site.concerned.get().filter(|_| !(enters_handler || lacks_headroom)).unwrap_or(u16::MAX);
        each!(self.checks, |check, bit| if called & bit != 0 {
            check.before(&issued, &mut shared);
        });
        if site.concerned.get().is_none() {
            let mut concerned = 0;
            each!(self.checks, |check, bit| concerned |= if check.concerns(&site) { bit } else { 0 });
            site.concerned.set(Some(concerned));
            *shared.effort += FIRST_RUN_EFFORT;
        }
        let is_followed = shared.follows || site.inst.is_memory() || site.inst.info().barrier.is_some();
        self.running = Some(Running { site, lanes, enters_handler, lacks_headroom, is_followed });
    }

    fn after(&mut self, step: &Step<'_>, effects: &Effects) -> ControlFlow<()> {
        let has_ended = step.wave.state() == WaveState::Ended;
        let running = self.running.take().filter(|it| it.is_followed || has_ended || !effects.memory.is_empty());
        if let Some(Running { site, lanes, enters_handler, lacks_headroom, .. }) = running {
            self.footprint.set(&effects.memory);
            self.effort += SPAN_EFFORT * self.footprint.span_count() as u64;
            let (slot, wave) = self.groups.wave(step.wave.workgroup, step.wave.id);
            let issued = Issued { site: &site, step, wave: slot, lanes, enters_handler, lacks_headroom };
            let Self { report, footprint, effort, .. } = self;
            let mut shared = Shared { in_flight: &mut wave.in_flight, report, footprint, follows: true, effort };
            each!(self.checks, |check, _| check.after(&issued, effects, &mut shared));
            if has_ended && self.groups.end_wave(step.wave.workgroup, slot) {
                each!(self.checks, |check, _| check.workgroup_ended(slot.group));
            }
        }
        if self.effort < self.allowance { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    }
}
