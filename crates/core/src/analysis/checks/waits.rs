//! Finds the uses of a register that no wait separates from the access that writes it, or has yet to read it.

use super::check::{Check, Issued, Shared};
use super::finding::{FindingKind, Fix, THERE};
use crate::analysis::instruction_info::Unit;
use crate::analysis::waits::{Counter, DEPENDENCY_MODE, Fault, Issue, REPLAY_MODE};
use crate::machine::{Effects, Space};

pub struct MissingWaits;

impl Check for MissingWaits {
    fn before(&mut self, issued: &Issued<'_>, shared: &mut Shared<'_>) {
        let (&Issued { site, lanes, .. }, at, Shared { in_flight, report }) = (issued, issued.moment(), shared);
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
        report.add(FindingKind::MissingWait, at, Some(clash.access.pc), Fix::Wait(clash.wait), &problem);
        in_flight.wait(clash.wait);
    }

    fn after(&mut self, issued: &Issued<'_>, effects: &Effects, shared: &mut Shared<'_>) {
        let (&Issued { site, step, lanes, .. }, reaches_lds) = (issued, issued.reaches_lds(effects));
        let leaves_lds = || effects.memory.reaches(Space::Global) || effects.memory.reaches(Space::Scratch);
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
    }
}
