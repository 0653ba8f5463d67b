//! The observer that shows a run to all the checks.

use std::ops::ControlFlow;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::check::{Check, Issued, Shared, WaveSlot};
use super::finding::{Finding, Report, Unchecked};
use super::site::{Site, Sites};
use super::{allocation, hazards, lds, matrix, range, unchecked, undefined, waits};
use crate::analysis::lanes::touched_lanes;
use crate::analysis::waits::InFlight;
use crate::isa::Registers;
use crate::machine::{Dispatch, Effects, Grid, Machine, Observer, Step, WaveState};

/// The first two look at the accesses in flight, which the third then brings up to date.
fn checks(dispatch: &Dispatch) -> Vec<Box<dyn Check>> {
    vec![
        Box::new(unchecked::UncheckedRules::default()),
        Box::new(lds::LdsRaces::default()),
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
    sites: Sites,
    pub(super) groups: Groups,
    report: Report,
    /// The instruction that is running, the lanes whose VGPRs it touches, and whether it enters a trap handler.
    running: Option<(Rc<Site>, u64, bool)>,
}

/// The workgroups that have started and not ended.
pub(super) struct Groups {
    grid: Grid,
    pub live: FxHashMap<u64, Group>,
    free_slots: Vec<usize>,
}

pub(super) struct Group {
    slot: usize,
    first_wave: u64,
    waves: Vec<Wave>,
    /// How many of them have not ended.
    live: usize,
}

#[derive(Default)]
struct Wave {
    in_flight: InFlight,
    is_in_handler: bool,
}

impl Groups {
    fn new(dispatch: &Dispatch) -> Self {
        Self { grid: *dispatch.grid(), live: FxHashMap::default(), free_slots: Vec::new() }
    }

    #[inline]
    fn wave(&mut self, workgroup: u64, id: u64) -> (WaveSlot, &mut Wave) {
        let count = self.live.len();
        let group = self.live.entry(workgroup).or_insert_with(|| {
            let ids = self.grid.waves_of(workgroup);
            let waves: Vec<_> = ids.clone().map(|_| Wave::default()).collect();
            Group { slot: self.free_slots.pop().unwrap_or(count), first_wave: ids.start, live: waves.len(), waves }
        });
        let index = (id - group.first_wave) as usize;
        (WaveSlot { group: group.slot, index, waves: group.waves.len() }, &mut group.waves[index])
    }

    /// Gives the workgroup's slot if that was its last wave.
    fn end_wave(&mut self, workgroup: u64) -> Option<usize> {
        let group = self.live.get_mut(&workgroup)?;
        group.live -= 1;
        let slot = (group.live == 0).then_some(group.slot)?;
        self.live.remove(&workgroup);
        self.free_slots.push(slot);
        Some(slot)
    }
}

impl Checker {
    pub fn new(machine: &Machine) -> Self {
        let dispatch = machine.dispatch();
        Self {
            dispatch: dispatch.index(),
            checks: checks(dispatch),
            sites: Sites::new(machine),
            groups: Groups::new(dispatch),
            report: Report::new(machine.isa().family()),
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

    /// The user has given these lanes of a wave's registers a value.
    pub fn define(&mut self, dispatch: &Dispatch, wave: u64, registers: Registers, lanes: u64) {
        if dispatch.index() != self.dispatch {
            self.start(dispatch);
        }
        let Some(workgroup) = self.groups.grid.workgroup_of(wave) else { return };
        let (slot, _) = self.groups.wave(workgroup, wave);
        self.checks.iter_mut().for_each(|check| check.edited(slot, registers, lanes));
    }

    #[cold]
    fn start(&mut self, dispatch: &Dispatch) {
        (self.dispatch, self.checks, self.groups) = (dispatch.index(), checks(dispatch), Groups::new(dispatch));
        self.sites.start(dispatch);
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
        let lanes = touched_lanes(&site.inst, step.wave);
        let issued = Issued { site: &site, step, wave: slot, lanes, enters_handler };
        let mut shared = Shared { in_flight: &mut wave.in_flight, report: &mut self.report };
        self.checks.iter_mut().for_each(|check| check.before(&issued, &mut shared));
        self.running = Some((site, lanes, enters_handler));
    }

    fn after(&mut self, step: &Step<'_>, effects: &Effects) -> ControlFlow<()> {
        let Some((site, lanes, enters_handler)) = self.running.take() else { return ControlFlow::Continue(()) };
        let (slot, wave) = self.groups.wave(step.wave.workgroup, step.wave.id);
        let issued = Issued { site: &site, step, wave: slot, lanes, enters_handler };
        let mut shared = Shared { in_flight: &mut wave.in_flight, report: &mut self.report };
        self.checks.iter_mut().for_each(|check| check.after(&issued, effects, &mut shared));
        if step.wave.state() == WaveState::Ended
            && let Some(slot) = self.groups.end_wave(step.wave.workgroup)
        {
            self.checks.iter_mut().for_each(|check| check.workgroup_ended(slot));
        }
        ControlFlow::Continue(())
    }
}
