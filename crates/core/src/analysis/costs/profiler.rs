//! The observer that counts. For a whole stretch it adds only a run and its lanes: all else follows from those.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::ops::ControlFlow;

use super::issue::{self, Flops};
use super::meter::{Meter, Workspace, add_unknown_banks, has_unknown_banks};
use super::sums::{Costs, Metric};
use super::tally::Tally;
use crate::analysis::pages::Pages;
use crate::isa::{Figure, Instruction};
use crate::machine::{Dispatch, Effects, Machine, Observer, Step, Stretch};
use crate::sliced::{at_once, discard, pause, pause_at};

/// Watches a run from its start.
pub struct Profiler {
    /// Of every dispatch in the queue.
    entries: Vec<u64>,
    /// The last is under way, and its totals are not filled in.
    started: Vec<Started>,
    /// Of the dispatches that have ended, by `pc`.
    earlier: BTreeMap<u64, Tally>,
    sites: Vec<Site>,
    /// For each dword of code, the place of its site plus 1.
    places: Pages<u32>,
    /// The site of the instruction that is being stepped.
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
    /// Those that were stepped.
    runs: Runs,
    /// Those of the stretches that start here, each with its length.
    stretches: Vec<(usize, Runs)>,
    meter: Option<Box<Meter>>,
    instruction: Instruction,
}

#[derive(Clone, Copy, Default)]
struct Runs {
    count: u64,
    active_lanes: u64,
    /// Whether one had no active lane among the first 32, or among the rest.
    had_idle_half: bool,
}

impl Runs {
    #[inline]
    fn of(step: &Step<'_>) -> Self {
        let exec = step.wave.registers.exec();
        Self { count: 1, active_lanes: exec.count_ones().into(), had_idle_half: exec as u32 == 0 || exec >> 32 == 0 }
    }

    #[inline]
    fn add(&mut self, other: Self) {
        self.count += other.count;
        self.active_lanes += other.active_lanes;
        self.had_idle_half |= other.had_idle_half;
    }
}

impl Drop for Profiler {
    fn drop(&mut self) {
        discard(std::mem::take(&mut self.sites).into_iter());
    }
}

impl Profiler {
    pub fn new(machine: &Machine) -> Self {
        let mut profiler = Self {
            entries: machine.dispatches().map(|(_, entry)| entry).collect(),
            started: Vec::new(),
            earlier: BTreeMap::new(),
            sites: Vec::new(),
            places: Pages::default(),
            current: 0,
            workspace: Workspace::default(),
        };
        profiler.start(machine.dispatch());
        profiler
    }

    #[cold]
    fn start(&mut self, dispatch: &Dispatch) {
        let mut tallies = std::mem::take(&mut self.earlier);
        let totals = at_once(self.add_sites(&mut tallies));
        self.started.last_mut().into_iter().for_each(|last| last.totals = totals);
        (self.earlier, self.sites, self.places) = (tallies, Vec::new(), Pages::default());
        self.started.push(Started {
            entry: self.entries[dispatch.index()],
            items: dispatch.grid().workgroup.iter().product(),
            lds_bytes: dispatch.asked_lds_bytes(),
            totals: Costs::default(),
        });
    }

    /// All that has been counted so far. The tallies are in the order of `pc`.
    pub(super) async fn counts(&self) -> (Vec<Started>, Vec<Tally>) {
        let (mut started, mut tallies) = (self.started.clone(), self.earlier.clone());
        let totals = self.add_sites(&mut tallies).await;
        started.last_mut().into_iter().for_each(|last| last.totals = totals);
        let mut in_order = Vec::with_capacity(tallies.len());
        for tally in tallies.into_values() {
            pause_at(in_order.len()).await;
            in_order.push(tally);
        }
        (started, in_order)
    }

    /// Gives the sum of the present dispatch's sites.
    async fn add_sites(&self, tallies: &mut BTreeMap<u64, Tally>) -> Costs {
        let mut runs: Vec<_> = self.sites.iter().map(|site| site.runs).collect();
        let stretches = self.sites.iter().flat_map(|site| site.stretches.iter().map(|stretch| (site.pc, stretch)));
        for (mut pc, &(length, of_stretch)) in stretches {
            for _ in 0..length {
                let index = self.places.get(pc / 4) as usize - 1;
                runs[index].add(of_stretch);
                pc += self.sites[index].instruction.size() as u64;
            }
        }
        let mut totals = Costs::default();
        pause().await;
        for (index, (site, runs)) in self.sites.iter().zip(runs).enumerate() {
            pause_at(index).await;
            let tally = site.tally(runs, self.started.len() - 1);
            totals.add(&tally.costs);
            match tallies.entry(tally.pc) {
                Entry::Vacant(place) => _ = place.insert(tally),
                Entry::Occupied(known) => known.into_mut().add(tally),
            }
        }
        totals
    }

    #[inline]
    fn follow(&mut self, dispatch: &Dispatch) {
        if dispatch.index() >= self.started.len() {
            self.start(dispatch);
        }
    }

    #[inline(always)]
    fn site(&mut self, step: &Step<'_>) -> usize {
        (*self.places.at(step.pc / 4) as usize).checked_sub(1).unwrap_or_else(|| self.add_site(step))
    }

    #[cold]
    fn add_site(&mut self, step: &Step<'_>) -> usize {
        let (instruction, meter) = (*step.instruction, Meter::new(step.instruction).map(Box::new));
        self.sites.push(Site { pc: step.pc, runs: Runs::default(), stretches: Vec::new(), meter, instruction });
        *self.places.at(step.pc / 4) = self.sites.len() as u32;
        self.sites.len() - 1
    }

    #[cold]
    fn add_stretch(&mut self, first: usize, stretch: &Stretch<'_>) {
        stretch.steps().for_each(|step| _ = self.site(&step));
        self.sites[first].stretches.push((stretch.length(), Runs::of(&stretch.first)));
    }
}

impl Site {
    fn tally(&self, runs: Runs, dispatch: usize) -> Tally {
        let meter = self.meter.as_deref();
        Tally {
            pc: self.pc,
            instruction: self.instruction,
            dispatch,
            costs: self.costs(runs),
            excess: meter.map_or(0, |meter| meter.excess),
            extent: meter.and_then(|meter| meter.extent.clone()),
            samples: meter.map(|meter| meter.samples.clone()).unwrap_or_default(),
        }
    }

    fn costs(&self, Runs { count: runs, active_lanes, had_idle_half }: Runs) -> Costs {
        let (instruction, isa) = (&self.instruction, self.instruction.isa());
        let mut costs = self.meter.as_deref().map(Meter::costs).unwrap_or_default();
        costs.add_figure(Metric::Runs, Figure::Known(runs));
        if !instruction.info().unit.is_scalar() {
            costs.add_figure(Metric::ActiveLanes, Figure::Known(active_lanes));
            costs.lanes = runs * isa.wave().lanes() as u64;
        }
        if let Some(cycles) = issue::cycles(instruction) {
            let may_skip_half = had_idle_half && isa.wave() != isa.target().default_wave();
            costs.add_figure(Metric::IssueCycles, cycles.map(|each| each * runs).inferred_if(may_skip_half));
        }
        match issue::flops(instruction) {
            Some(Flops::EachLane(each)) => costs.add_figure(Metric::Flops, Figure::Known(each * active_lanes)),
            Some(Flops::EachRun(each)) => costs.add_figure(Metric::Flops, Figure::Known(each * runs)),
            None => {}
        }
        if has_unknown_banks(instruction) {
            add_unknown_banks(&mut costs);
        }
        costs
    }
}

impl Observer for Profiler {
    fn admits(&mut self, stretch: &Stretch<'_>) -> usize {
        stretch.length()
    }

    fn before_stretch(&mut self, stretch: &Stretch<'_>) {
        self.follow(stretch.first.dispatch);
        let first = self.site(&stretch.first);
        match self.sites[first].stretches.iter_mut().find(|known| known.0 == stretch.length()) {
            Some((_, runs)) => runs.add(Runs::of(&stretch.first)),
            None => self.add_stretch(first, stretch),
        }
    }

    fn before(&mut self, step: &Step<'_>) {
        self.follow(step.dispatch);
        self.current = self.site(step);
        self.sites[self.current].runs.add(Runs::of(step));
    }

    fn after(&mut self, step: &Step<'_>, effects: &Effects) -> ControlFlow<()> {
        if let Some(meter) = &mut self.sites[self.current].meter {
            meter.add(effects, (step.index, step.wave.id), &mut self.workspace);
        }
        ControlFlow::Continue(())
    }
}
