//! Finds the registers that an instruction names and the kernel's descriptor does not give it.

use super::finding::{Cure, Kind, Report};
use super::moment;
use super::site::Site;
use super::undefined::Taints;
use crate::analysis::facts::{Facts, WHOLE};
use crate::isa::{Family, File, Registers, scalar};
use crate::machine::{Allocation, Step};

pub fn unallocated_sgprs(facts: &Facts, allocation: Allocation) -> Option<Registers> {
    let is_past = |it: &Registers| it.first < scalar::VCC && it.indices().end > allocation.sgprs;
    facts.uses.iter().filter(|it| !it.is_vector()).map(|it| it.registers).find(is_past)
}

/// For an instruction that is about to run.
#[inline]
pub fn check(site: &Site, step: &Step<'_>, allocation: Allocation, undefined: &mut Taints, report: &mut Report) {
    if site.unallocated_sgprs.is_some() || !site.headroom.suffices(step.wave.registers.mode) {
        check_closely(site, step, allocation, undefined, report);
    }
}

fn check_closely(site: &Site, step: &Step<'_>, allocation: Allocation, undefined: &mut Taints, report: &mut Report) {
    let facts = &site.facts;
    let vectors = allocation.unallocated(&facts.instruction, &step.wave.registers);
    // One mistake is one finding: such a source is not uninitialized as well.
    for it in facts.uses.iter().filter(|it| it.reads && vectors.iter().any(|past| past.registers == it.registers)) {
        undefined.define(it.registers, WHOLE, u64::MAX);
    }
    let (registers, verb, consequence) = match (vectors.iter().min_by_key(|it| !it.is_result), site.unallocated_sgprs) {
        (Some(it), _) if it.is_result => (it.registers, "writes", "The instruction does nothing."),
        (Some(it), _) => (it.registers, "reads", "It gets the first VGPRs in their place."),
        (None, Some(sgprs)) => {
            (sgprs, "uses", "A GPU reads s0 there and drops a write, but this run goes on as if the wave had them.")
        }
        (None, None) => return,
    };
    let splits_one_file = facts.family().has_agprs() && facts.family() != Family::Gfx908;
    let (kind, directive) = match registers.file {
        File::Scalar => ("SGPRs", "`.amdhsa_next_free_sgpr`"),
        File::Vector if splits_one_file => ("VGPRs", "`.amdhsa_accum_offset`, and `.amdhsa_next_free_vgpr` with it"),
        File::Vector => ("VGPRs", "`.amdhsa_next_free_vgpr`"),
        File::Accumulator => ("AGPRs", "`.amdhsa_next_free_vgpr`"),
    };
    let problem = || {
        let (user, size) = (facts.quoted(), allocation.size(registers.file));
        format!("{user} {verb} {registers}, and the kernel's descriptor gives each wave {size} {kind}. {consequence}")
    };
    let is_indexed = facts.index(facts.is_relative(), &step.wave.registers).is_some();
    let advice = format!("{} {directive}.", if is_indexed { "Mend the index in M0, or raise" } else { "Raise" });
    report.add(Kind::UnallocatedRegister, moment(step), None, Cure::Advice(advice), &problem);
}
