//! The checks that watch a run for the bugs that an emulator would hide. `docs/checks.md` states their rules.
//!
//! They keep state for the waves that have started and not ended, and for their workgroups. After reporting a missing
//! wait or hazard they go on as if it had been cured, so that one mistake is one finding.

mod allocation;
mod finding;
mod lds;
mod matrix;
mod range;
mod site;
#[cfg(test)]
pub mod tests;
mod unchecked;
mod undefined;

use std::ops::ControlFlow;
use std::rc::Rc;

use rustc_hash::FxHashMap;

pub use self::finding::{Cure, Finding, Kind, new_findings};
use self::finding::{Moment, Report, THERE};
use self::site::{Site, Sites};
pub use self::unchecked::Unchecked;
use self::unchecked::{GapLog, Situation};
use self::undefined::Running;
use super::facts::{Unit, WHOLE};
use super::hazards::{Recent, Rules, Spacer};
use super::lanes::touched_lanes;
use super::waits::{Counter, DEPENDENCY_MODE, Fault, InFlight, Issue, REPLAY_MODE};
use crate::isa::Registers;
use crate::machine::{Effects, Grid, Machine, Observer, Space, Step, WaveState};

/// Watches a run from its start for all the faults that `--check` reports.
pub struct Checker {
    sites: Sites,
    grid: Grid,
    lds_bytes: u32,
    groups: FxHashMap<u64, Group>,
    tracer: undefined::Tracer,
    report: Report,
    gaps: GapLog,
    shared_file: allocation::SharedFile,
    /// The instruction that is running, and the lanes whose VGPRs it touches.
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
    is_in_handler: bool,
}

impl Checker {
    pub fn new(machine: &Machine) -> Self {
        Self {
            sites: Sites::new(machine),
            grid: *machine.grid(),
            lds_bytes: machine.lds_bytes(),
            groups: FxHashMap::default(),
            tracer: undefined::Tracer::new(machine),
            report: Report::new(machine.isa().family()),
            gaps: GapLog::default(),
            shared_file: allocation::SharedFile::default(),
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
        self.gaps.noted()
    }

    /// The user has given these lanes of a wave's registers a value.
    pub fn define(&mut self, wave: u64, registers: Registers, lanes: u64) {
        let Some(workgroup) = self.grid.workgroup_of(wave) else { return };
        let group = self.groups.entry(workgroup).or_insert_with(|| Group::new(&self.grid, workgroup, &self.tracer));
        group.waves[(wave - group.first_wave) as usize].undefined.define(registers, WHOLE, lanes);
    }
}

impl Group {
    fn new(grid: &Grid, workgroup: u64, tracer: &undefined::Tracer) -> Self {
        let wave = |_| Wave {
            in_flight: InFlight::default(),
            recent: Recent::default(),
            undefined: tracer.at_launch.clone(),
            is_in_handler: false,
        };
        let ids = grid.waves_of(workgroup);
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
        let (site, workgroup, report) = (self.sites.at(step), step.wave.workgroup, &mut self.report);
        let group = self.groups.entry(workgroup).or_insert_with(|| Group::new(&self.grid, workgroup, &self.tracer));
        let (wave, lanes) =
            (&mut group.waves[(step.wave.id - group.first_wave) as usize], touched_lanes(&site.facts, step.wave));
        group.lds.order.resume(step.wave.id);
        if !std::mem::replace(&mut wave.is_in_handler, step.wave.registers.privileged) && wave.is_in_handler {
            // The hardware drains the wave before it enters the handler.
            (wave.in_flight, wave.recent) = Default::default();
        }
        let (in_flight, allocation) = (&wave.in_flight, self.sites.allocation);
        self.gaps.note(site.gaps, &Situation { facts: &site.facts, step, in_flight, allocation, grid: &self.grid });
        wave.check_waits(&site, lanes, moment(step), report);
        wave.check_hazards(&site, &self.sites.rules, moment(step), report);
        if let Some(allocation) = allocation {
            allocation::check(&site, step, allocation, &mut wave.undefined, report);
            if !site.has_run.replace(true) {
                self.shared_file.check(&site.facts, step, allocation, report);
            }
        }
        matrix::check(&site, step, report);
        self.tracer.before(&wave.undefined, &Running::new(&site, step, lanes), report);
        if site.facts.unit == Unit::Ds && site.counting.touches_lds {
            range::check_lds(&site.facts, step, self.lds_bytes, report);
        }
        self.running = Some((site, lanes));
    }

    fn after(&mut self, step: &Step<'_>, effects: &Effects) -> ControlFlow<()> {
        let (Some((site, lanes)), Some(group)) = (self.running.take(), self.groups.get_mut(&step.wave.workgroup))
        else {
            return ControlFlow::Continue(());
        };
        let (wave, report) = (&mut group.waves[(step.wave.id - group.first_wave) as usize], &mut self.report);
        let reaches = |is_lds| effects.memory.accesses().iter().any(|access| (access.space == Space::Lds) == is_lds);
        let reaches_lds =
            (site.counting.touches_lds || site.counting.is_flat || !site.facts.is_memory()) && reaches(true);
        if reaches_lds && !site.polls {
            group.lds.access(&site.facts, moment(step), effects.memory.accesses(), &mut wave.in_flight, report);
        }
        group.lds.order.follow(&site, step, effects, &wave.in_flight);
        let issue = Issue {
            step: step.index,
            lanes,
            reaches_lds,
            reaches_memory: !reaches_lds || site.counting.is_flat && reaches(false),
            is_in_replay_mode: step.wave.registers.mode.bits & REPLAY_MODE != 0,
            // The driver turns it off for a trap handler.
            is_in_expert_mode: step.wave.sched_mode() & DEPENDENCY_MODE != 0 && !step.wave.registers.privileged,
        };
        wave.in_flight.issue(&site.facts, &site.counting, issue);
        wave.recent.issue(&self.sites.rules, &site.facts, &site.spacing);
        self.tracer.after(
            &mut wave.undefined,
            &mut group.undefined,
            &Running::new(&site, step, lanes),
            effects,
            report,
        );
        range::check_buffer(&effects.buffer_lanes, moment(step), report);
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
    fn check_waits(&mut self, site: &Site, lanes: u64, at: Moment, report: &mut Report) {
        let Some(clash) = self.in_flight.clash(&site.facts, &site.counting, lanes) else { return };
        let problem = || {
            let verb = if clash.fault == Fault::ReadsResult { "reads" } else { "overwrites" };
            let why = match clash.fault {
                _ if clash.is_of_expert_mode => " In expert scheduling mode the hardware does not wait by itself.",
                Fault::OverwritesSource if clash.wait.count(Counter::Translation) != u8::MAX => {
                    " That reads it again if it meets a page fault."
                }
                Fault::OverwritesSource => " That may not have read it yet.",
                _ if clash.access.unit == Unit::ScalarMemory => " Scalar loads return in any order.",
                _ => "",
            };
            let (user, registers, access) = (site.facts.quoted(), clash.registers, clash.access.quoted());
            format!("{user} {verb} {registers} before {access} at {THERE} is waited for.{why}")
        };
        report.add(Kind::MissingWait, at, Some(clash.access.pc), Cure::Wait(clash.wait), &problem);
        self.in_flight.wait(clash.wait);
    }

    fn check_hazards(&mut self, site: &Site, rules: &Rules, at: Moment, report: &mut Report) {
        let Some(hazard) = self.recent.meet(rules, &site.facts, &site.spacing) else { return };
        let problem = || {
            let (second, first, what) = (site.facts.quoted(), hazard.first.quoted(), hazard.what);
            let uses = hazard.registers.map_or("comes".into(), |registers| format!("uses {registers}"));
            let rule =
                hazard.spacers.map_or(format!("LLVM works around an erratum here: {what}"), |(spacer, needs, has)| {
                    let unit = if spacer == Spacer::WaitState { "wait state" } else { "VALU instruction" };
                    let plural = if needs == 1 { "" } else { "s" };
                    format!("The hardware needs {needs} {unit}{plural} between {what}, and gets {has}")
                });
            format!("{second} {uses} too soon after {first} at {THERE}. {rule}.")
        };
        report.add(Kind::WaitStates, at, Some(hazard.first.pc), Cure::Padding(hazard.cure), &problem);
    }
}
