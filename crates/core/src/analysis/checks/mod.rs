//! The checks that watch a run for the bugs that an emulator would hide. `docs/checks.md` states their rules.
//!
//! They keep state for the waves that have started and not ended, and for their workgroups. After reporting a missing
//! wait or hazard they go on as if it had been cured, so that one mistake is one finding.

mod finding;
mod lds;
mod site;
#[cfg(test)]
pub mod tests;
mod undefined;

use std::ops::ControlFlow;
use std::rc::Rc;

use rustc_hash::FxHashMap;

pub use self::finding::{Cure, Finding, Kind, new_findings};
use self::finding::{Moment, Report, THERE};
use self::site::{Site, Sites};
use super::hazards::{Recent, Spacer};
use super::waits::{InFlight, Issue};
use crate::machine::{Effects, Grid, Machine, Observer, Space, Step, WaveState, out_of_range_message};

/// Watches a run from its start for all the faults that `--check` reports.
pub struct Checker {
    sites: Sites,
    grid: Grid,
    groups: FxHashMap<u64, Group>,
    tracer: undefined::Tracer,
    report: Report,
    /// The instruction that is running, and the EXEC that it started with.
    running: Option<(Rc<Site>, u64)>,
}

struct Group {
    first_wave: u64,
    waves: Vec<Wave>,
    /// How many of them have not ended.
    live: usize,
    lds: lds::Shadow,
    undefined: undefined::Memory,
}

struct Wave {
    in_flight: InFlight,
    recent: Recent,
    undefined: undefined::Taints,
}

impl Checker {
    pub fn new(machine: &Machine) -> Self {
        Self {
            sites: Sites::new(machine),
            grid: *machine.grid(),
            groups: FxHashMap::default(),
            tracer: undefined::Tracer::new(machine),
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
}

impl Group {
    fn new(ids: std::ops::Range<u64>, tracer: &undefined::Tracer) -> Self {
        let wave =
            |_| Wave { in_flight: InFlight::default(), recent: Recent::default(), undefined: tracer.at_launch.clone() };
        let waves: Vec<_> = ids.clone().map(wave).collect();
        let lds = lds::Shadow::new(ids.start, waves.len());
        Self { first_wave: ids.start, live: waves.len(), waves, lds, undefined: undefined::Memory::default() }
    }
}

fn moment(step: &Step<'_>) -> Moment {
    Moment { pc: step.pc, step: step.index, wave: step.wave.id }
}

impl Observer for Checker {
    fn before(&mut self, step: &Step<'_>) {
        let (site, exec, workgroup) = (self.sites.at(step), step.wave.registers.exec(), step.wave.workgroup);
        let group =
            (self.groups.entry(workgroup)).or_insert_with(|| Group::new(self.grid.waves_of(workgroup), &self.tracer));
        let wave = &mut group.waves[(step.wave.id - group.first_wave) as usize];
        group.lds.resume(step.wave.id);
        wave.check_waits(&site, exec, moment(step), &mut self.report);
        wave.check_hazards(&site, &self.sites, moment(step), &mut self.report);
        self.tracer.before(&wave.undefined, &site, step, &mut self.report);
        self.running = Some((site, exec));
    }

    fn after(&mut self, step: &Step<'_>, effects: &Effects) -> ControlFlow<()> {
        let (Some((site, exec)), Some(group)) = (self.running.take(), self.groups.get_mut(&step.wave.workgroup)) else {
            return ControlFlow::Continue(());
        };
        let (wave, report) = (&mut group.waves[(step.wave.id - group.first_wave) as usize], &mut self.report);
        let reaches = |is_lds| effects.accesses.iter().any(|access| (access.space == Space::Lds) == is_lds);
        let (reaches_lds, reaches_memory) = (reaches(true), reaches(false));
        if reaches_lds {
            group.lds.access(&site, moment(step), &effects.accesses, &mut wave.in_flight, report);
        }
        let issue = Issue { step: step.index, lanes: exec, reaches_lds, reaches_memory };
        wave.in_flight.issue(&site.facts, &site.counting, issue);
        wave.recent.issue(&site.facts, &site.spacing);
        if effects.trapped {
            // The hardware drains the wave before it enters the handler.
            (wave.in_flight, wave.recent) = Default::default();
        }
        self.tracer.after(&mut wave.undefined, &mut group.undefined, &site, (step, exec), effects, report);
        group.lds.synchronize(&site, step, effects, &wave.in_flight);
        if effects.buffer_lanes.iter().any(|lane| lane.is_dropped()) {
            let problem = || out_of_range_message(&effects.buffer_lanes).unwrap_or_default();
            let advice = "If that is not meant, mend the offset or the descriptor's `num_records`.";
            report.add(Kind::OutOfRange, moment(step), None, Cure::Advice(advice.into()), &problem);
        }
        if step.wave.state() == WaveState::Ended {
            group.live -= 1;
            if group.live == 0 {
                self.groups.remove(&step.wave.workgroup);
            }
        }
        ControlFlow::Continue(())
    }
}

impl Wave {
    fn check_waits(&mut self, site: &Site, exec: u64, at: Moment, report: &mut Report) {
        let Some(clash) = self.in_flight.clash(&site.facts, &site.counting, exec) else { return };
        let problem = || {
            let verb = if clash.reads { "reads" } else { "overwrites" };
            let why = if clash.is_unordered { " Scalar loads return in any order." } else { "" };
            let (user, registers, load) = (site.facts.quoted(), clash.registers, clash.load.quoted());
            format!("{user} {verb} {registers} before {load} at {THERE} is waited for.{why}")
        };
        report.add(Kind::MissingWait, at, Some(clash.load.pc), Cure::Wait(clash.wait), &problem);
        self.in_flight.wait(clash.wait);
    }

    fn check_hazards(&mut self, site: &Site, sites: &Sites, at: Moment, report: &mut Report) {
        let Some(hazard) = self.recent.hazard(&sites.rules, &site.facts, &site.spacing) else { return };
        let problem = || {
            let (second, first, what) = (site.facts.quoted(), hazard.first.quoted(), hazard.what);
            let uses = hazard.registers.map_or("comes".into(), |registers| format!("uses {registers}"));
            let unit = match Spacer::of(site.facts.family()) {
                Spacer::WaitState => "wait state",
                Spacer::Valu => "VALU instruction",
            };
            let (needs, has, plural) = (hazard.needs, hazard.has, if hazard.needs == 1 { "" } else { "s" });
            format!(
                "{second} {uses} too soon after {first} at {THERE}. \
                 The hardware needs {needs} {unit}{plural} between {what}, and gets {has}."
            )
        };
        report.add(Kind::WaitStates, at, Some(hazard.first.pc), Cure::spacing(&site.facts, hazard.missing()), &problem);
        self.recent.pad(hazard.missing());
    }
}
