//! Finds the uses of a register that no wait separates from the access that writes it, or has yet to read it.

use super::check::{Check, Issued, Shared};
use super::finding::{FindingKind, Fix, THERE};
use super::site::Site;
use crate::analysis::instruction_info::Unit;
use crate::analysis::waits::{Counter, DEPENDENCY_MODE, Fault, Issue, LDS, REPLAY_MODE, Wait};
use crate::isa::info::Class;
use crate::machine::{AccessKind, Effects, Space};

pub struct MissingWaits;

impl Check for MissingWaits {
    fn concerns(&mut self, _: &Site) -> bool {
        true
    }

    fn before(&mut self, issued: &Issued<'_>, shared: &mut Shared<'_>) {
        let (&Issued { site, step, lanes, .. }, Shared { in_flight, report, follows, .. }) = (issued, shared);
        let counts = site.counting.wait != Wait::NONE || site.counting.queue.is_some() || site.counting.hold.is_some();
        let may_be_expert = in_flight.is_in_expert_mode()
            || step.wave.sched_mode() & DEPENDENCY_MODE != 0
            || site.inst.class() == Class::SetReg;
        *follows |= counts || may_be_expert;
        let Some(clash) = in_flight.clash(&site.inst, &site.counting, lanes) else { return };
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
            let (user, registers, access) = (site.inst.quoted(), clash.registers, clash.access.quoted());
            format!("{user} {verb} {registers} before {access} at {THERE} is waited for.{why}")
        };
        report.add(FindingKind::MissingWait, issued.moment(), Some(clash.access.pc), Fix::Wait(clash.wait), &problem);
        in_flight.wait(clash.wait);
    }

    fn after(&mut self, issued: &Issued<'_>, _: &Effects, shared: &mut Shared<'_>) {
        let (&Issued { site, step, lanes, .. }, footprint) = (issued, shared.footprint);
        let reaches_lds = footprint.reaches(Space::Lds);
        let leaves_lds = || footprint.reaches(Space::Global) || footprint.reaches(Space::Scratch);
        let issue = Issue {
            step: step.index,
            lanes,
            reaches_lds,
            reaches_memory: !reaches_lds || site.counting.is_flat && leaves_lds(),
            is_in_replay_mode: step.wave.registers.mode.bits & REPLAY_MODE != 0,
            // The driver turns it off for a trap handler.
            is_in_expert_mode: step.wave.sched_mode() & DEPENDENCY_MODE != 0 && !step.wave.registers.privileged,
        };
        shared.in_flight.issue(&site.inst, &site.counting, issue);
        let arrives = || footprint.spans(Space::Lds).any(|(span, _)| span.kind == AccessKind::Atomic);
        if let Some(queue) = site.counting.queue.filter(|&queue| queue != LDS && !site.counting.is_flat && arrives()) {
            shared.in_flight.arrive(queue, step.index);
        }
    }
}
