//! Finds the uses of a register that no wait separates from the access that writes it, or has yet to read it.

use super::check::{Check, Issued, Passage, Shared};
use super::finding::{FindingKind, Fix, Report, THERE};
use super::site::Site;
use crate::analysis::instruction_info::Unit;
use crate::analysis::waits::{Clash, Counter, DEPENDENCY_MODE, Fault, InFlight, Issue, LDS, REPLAY_MODE, Wait};
use crate::isa::info::Class;
use crate::machine::{AccessKind, Effects, Space, Wave};

pub struct MissingWaits;

fn may_be_expert(in_flight: &InFlight, wave: &Wave) -> bool {
    in_flight.is_in_expert_mode() || wave.sched_mode() & DEPENDENCY_MODE != 0
}

#[inline]
fn check(issued: &Issued<'_>, shared: &mut Shared<'_>) {
    if let Some(clash) = shared.in_flight.clash(&issued.site.inst, &issued.site.counting, issued.lanes) {
        report(&clash, issued, shared.report);
        shared.in_flight.wait(clash.wait);
    }
}

#[cold]
fn report(clash: &Clash, issued: &Issued<'_>, report: &mut Report) {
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
        let (user, registers, access) = (issued.site.inst.quoted(), clash.registers, clash.access.quoted());
        format!("{user} {verb} {registers} before {access} at {THERE} is waited for.{why}")
    };
    report.add(FindingKind::MissingWait, issued.moment(), Some(clash.access.pc), Fix::Wait(clash.wait), &problem);
}

/// Takes account of an instruction that has run.
#[inline]
fn issue(
    &Issued { site, step, lanes, .. }: &Issued<'_>,
    reaches_lds: bool,
    leaves_lds: bool,
    in_flight: &mut InFlight,
) {
    let issue = Issue {
        step: step.index,
        lanes,
        reaches_lds,
        reaches_memory: !reaches_lds || site.counting.is_flat && leaves_lds,
        is_in_replay_mode: step.wave.registers.mode.bits & REPLAY_MODE != 0,
        // The driver turns it off for a trap handler.
        is_in_expert_mode: step.wave.sched_mode() & DEPENDENCY_MODE != 0 && !step.wave.registers.privileged,
    };
    in_flight.issue(&site.inst, &site.counting, issue);
}

impl Check for MissingWaits {
    fn concerns(&mut self, _: &Site) -> bool {
        true
    }

    fn admits(&mut self, passage: &Passage<'_>, _: &InFlight) -> usize {
        passage.sites.len()
    }

    /// A passage starts no access, so there is nothing to do once none is left.
    #[inline]
    fn pass(&mut self, passage: &Passage<'_>, shared: &mut Shared<'_>) {
        let may_be_expert = may_be_expert(shared.in_flight, passage.first.wave);
        for (at, site) in passage.sites.iter().enumerate() {
            if shared.in_flight.is_empty() && !may_be_expert {
                return;
            }
            if may_be_expert || site.counting.wait != Wait::NONE || shared.in_flight.may_clash(&site.inst) {
                passage.issue(at, |issued| {
                    check(issued, shared);
                    issue(issued, false, false, shared.in_flight);
                });
            }
        }
    }

    #[inline]
    fn before(&mut self, issued: &Issued<'_>, shared: &mut Shared<'_>) {
        let &Issued { site, step, .. } = issued;
        let counts = site.counting.wait != Wait::NONE || site.counting.queue.is_some() || site.counting.hold.is_some();
        shared.follows |= counts || may_be_expert(shared.in_flight, step.wave) || site.inst.class() == Class::SetReg;
        check(issued, shared);
    }

    #[inline]
    fn after(&mut self, issued: &Issued<'_>, _: &Effects, shared: &mut Shared<'_>) {
        let (&Issued { site, step, .. }, footprint) = (issued, shared.footprint);
        let leaves_lds = footprint.reaches(Space::Global) || footprint.reaches(Space::Scratch);
        issue(issued, footprint.reaches(Space::Lds), leaves_lds, shared.in_flight);
        let arrives = || footprint.list(Space::Lds).iter().any(|span| span.kind == AccessKind::Atomic);
        if let Some(queue) = site.counting.queue.filter(|&queue| queue != LDS && !site.counting.is_flat && arrives()) {
            shared.in_flight.arrive(queue, step.index);
        }
    }
}
