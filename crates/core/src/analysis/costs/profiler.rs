//! The observer that counts. For most instructions it adds only a run and its lanes: all else follows from those.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::ops::ControlFlow;

use rustc_hash::FxHashMap;

use super::issue::{self, Flops};
use super::meter::{Meter, Workspace, add_unknown_banks, has_unknown_banks};
use super::sums::{Costs, Metric};
use super::tally::Tally;
use crate::isa::{Figure, Instruction};
use crate::machine::{Dispatch, Effects, Machine, Observer, Step};

/// Watches a run from its start.
pub struct Profiler {
    /// Of every dispatch in the queue.
    entries: Vec<u64>,
    /// The last is under way, and its totals are not filled in.
    started: Vec<Started>,
    /// Of the dispatches that have ended, by `pc`.
    earlier: BTreeMap<u64, Tally>,
    sites: Vec<Site>,
    index_of: FxHashMap<u64, usize>,
    /// The site of the instruction that is running, or that ran last.
    current: usize,
    workspace: Workspace,
}

/// A dispatch that has started.
#[derive(Clone)]
pub(super) struct Started {
    pub entry: u64,
    /// Of a workgroup.
    pub items: u32,
    pub lds_bytes: u32,
    pub totals: Costs,
}

/// One instruction in the present dispatch.
struct Site {
    pc: u64,
    /// The site that ran after it last time, which saves looking that up.
    next: usize,
    runs: u64,
    active_lanes: u64,
    /// Whether it ran with no active lane among the first 32, or among the rest.
    had_idle_half: bool,
    meter: Option<Box<Meter>>,
    instruction: Instruction,
}

impl Profiler {
    pub fn new(machine: &Machine) -> Self {
        let mut profiler = Self {
            entries: machine.dispatches().map(|(_, entry)| entry).collect(),
            started: Vec::new(),
            earlier: BTreeMap::new(),
            sites: Vec::new(),
            index_of: FxHashMap::default(),
            current: 0,
            workspace: Workspace::default(),
        };
        profiler.start(machine.dispatch());
        profiler
    }

    #[cold]
    fn start(&mut self, dispatch: &Dispatch) {
        let totals = add_sites(&std::mem::take(&mut self.sites), self.started.len(), &mut self.earlier);
        self.started.last_mut().into_iter().for_each(|last| last.totals = totals);
        self.index_of.clear();
        self.started.push(Started {
            entry: self.entries[dispatch.index()],
            items: dispatch.grid().workgroup.iter().product(),
            lds_bytes: dispatch.asked_lds_bytes(),
            totals: Costs::default(),
        });
    }

    /// All that has been counted so far. The tallies are in the order of `pc`.
    pub(super) fn counts(&self) -> (Vec<Started>, Vec<Tally>) {
        let (mut started, mut tallies) = (self.started.clone(), self.earlier.clone());
        let totals = add_sites(&self.sites, started.len(), &mut tallies);
        started.last_mut().into_iter().for_each(|last| last.totals = totals);
        (started, tallies.into_values().collect())
    }

    #[inline(never)]
    fn look_up(&mut self, step: &Step<'_>) -> usize {
        let index = *self.index_of.entry(step.pc).or_insert(self.sites.len());
        if index == self.sites.len() {
            let (instruction, meter) = (*step.instruction, Meter::new(step.instruction).map(Box::new));
            let next = index + 1;
            self.sites.push(Site {
                pc: step.pc,
                next,
                runs: 0,
                active_lanes: 0,
                had_idle_half: false,
                meter,
                instruction,
            });
        }
        self.sites.get_mut(self.current).into_iter().for_each(|last| last.next = index);
        index
    }
}

/// Gives their sum. They are of the last of `started` dispatches.
fn add_sites(sites: &[Site], started: usize, tallies: &mut BTreeMap<u64, Tally>) -> Costs {
    let mut totals = Costs::default();
    for tally in sites.iter().map(|site| site.tally(started - 1)) {
        totals.add(&tally.costs);
        match tallies.entry(tally.pc) {
            Entry::Vacant(place) => _ = place.insert(tally),
            Entry::Occupied(known) => known.into_mut().add(tally),
        }
    }
    totals
}

impl Site {
    fn tally(&self, dispatch: usize) -> Tally {
        let meter = self.meter.as_deref();
        Tally {
            pc: self.pc,
            instruction: self.instruction,
            dispatch,
            costs: self.costs(),
            excess: meter.map_or(0, |meter| meter.excess),
            extent: meter.and_then(|meter| meter.extent.clone()),
            samples: meter.map(|meter| meter.samples.clone()).unwrap_or_default(),
        }
    }

    fn costs(&self) -> Costs {
        let (instruction, isa) = (&self.instruction, self.instruction.isa());
        let mut costs = self.meter.as_deref().map(Meter::costs).unwrap_or_default();
        costs.add_figure(Metric::Runs, Figure::Known(self.runs));
        if !instruction.info().unit.is_scalar() {
            costs.add_figure(Metric::ActiveLanes, Figure::Known(self.active_lanes));
            costs.lanes = self.runs * isa.wave().lanes() as u64;
        }
        if let Some(cycles) = issue::cycles(instruction) {
            let may_skip_half = self.had_idle_half && isa.wave() != isa.target().default_wave();
            costs.add_figure(Metric::IssueCycles, cycles.map(|each| each * self.runs).inferred_if(may_skip_half));
        }
        match issue::flops(instruction) {
            Some(Flops::EachLane(each)) => costs.add_figure(Metric::Flops, Figure::Known(each * self.active_lanes)),
            Some(Flops::EachRun(each)) => costs.add_figure(Metric::Flops, Figure::Known(each * self.runs)),
            None => {}
        }
        if has_unknown_banks(instruction) {
            add_unknown_banks(&mut costs);
        }
        costs
    }
}

impl Observer for Profiler {
    fn before(&mut self, step: &Step<'_>) {
        if step.dispatch.index() >= self.started.len() {
            self.start(step.dispatch);
        }
        let likely = self.sites.get(self.current).map_or(0, |last| last.next);
        self.current =
            if self.sites.get(likely).is_some_and(|it| it.pc == step.pc) { likely } else { self.look_up(step) };
        let (site, exec) = (&mut self.sites[self.current], step.wave.registers.exec());
        site.runs += 1;
        site.active_lanes += u64::from(exec.count_ones());
        site.had_idle_half |= exec as u32 == 0 || exec >> 32 == 0;
    }

    fn after(&mut self, step: &Step<'_>, effects: &Effects) -> ControlFlow<()> {
        if let Some(meter) = &mut self.sites[self.current].meter {
            meter.add(effects, (step.index, step.wave.id), &mut self.workspace);
        }
        ControlFlow::Continue(())
    }
}
