//! Finds the registers that an instruction names and the kernel's descriptor does not give it, or gives it twice.

use rustc_hash::FxHashMap;

use super::check::{Check, Issued, Shared, Slots};
use super::finding::{FindingKind, Fix, Moment, Report, THERE};
use super::site::Site;
use crate::analysis::instruction_info::InstructionInfo;
use crate::isa::{File, Registers, scalar};
use crate::machine::{Allocation, Step};

fn unallocated_sgprs(inst: &InstructionInfo, allocation: Allocation) -> Option<Registers> {
    let is_past = |it: &Registers| it.first < scalar::VCC && it.indices().end > allocation.sgprs;
    inst.uses.iter().filter(|it| !it.is_vector()).map(|it| it.registers).find(is_past)
}

#[derive(Default)]
pub struct UnallocatedRegisters {
    /// The SGPRs that each site names past the wave's.
    sites: Slots<Option<Registers>>,
    shared_file: SharedFile,
}

impl Check for UnallocatedRegisters {
    fn concerns(&mut self, site: &Site) -> bool {
        self.sites.get(site.number).is_some_and(|sgprs| sgprs.is_some())
    }

    fn before(&mut self, issued: &Issued<'_>, shared: &mut Shared<'_>) {
        let &Issued { site, step, .. } = issued;
        let Some(allocation) = step.dispatch.allocation() else { return };
        let mut is_first_run = false;
        let sgprs = *self.sites.of_site(site, || {
            is_first_run = true;
            unallocated_sgprs(&site.inst, allocation)
        });
        if sgprs.is_some() || issued.lacks_headroom {
            check_closely(&site.inst, step, allocation, sgprs, shared.report);
        }
        if is_first_run {
            self.shared_file.check(&site.inst, step, allocation, shared.report);
        }
    }
}

fn check_closely(
    inst: &InstructionInfo,
    step: &Step<'_>,
    allocation: Allocation,
    sgprs: Option<Registers>,
    report: &mut Report,
) {
    let vectors = allocation.unallocated(&inst.instruction, &step.wave.registers);
    let (registers, verb, consequence) = match (vectors.iter().min_by_key(|it| !it.is_result), sgprs) {
        (Some(it), _) if it.is_result => (it.registers, "writes", "The instruction does nothing."),
        (Some(it), _) => (it.registers, "reads", "It gets the first VGPRs in their place."),
        (None, Some(sgprs)) => {
            (sgprs, "uses", "A GPU reads s0 there and drops a write, but this run goes on as if the wave had them.")
        }
        (None, None) => return,
    };
    let (kind, directive) = match registers.file {
        File::Scalar => ("SGPRs", "`.amdhsa_next_free_sgpr`"),
        File::Vector if allocation.accum_offset.is_some() => {
            ("VGPRs", "`.amdhsa_accum_offset`, and `.amdhsa_next_free_vgpr` with it")
        }
        File::Vector => ("VGPRs", "`.amdhsa_next_free_vgpr`"),
        File::Accumulator => ("AGPRs", "`.amdhsa_next_free_vgpr`"),
    };
    let problem = || {
        let (user, size) = (inst.quoted(), allocation.size(registers.file));
        format!("{user} {verb} {registers}, and the kernel's descriptor gives each wave {size} {kind}. {consequence}")
    };
    let is_indexed = inst.index(inst.is_relative(), &step.wave.registers).is_some();
    let advice = format!("{} {directive}.", if is_indexed { "Mend the index in M0, or raise" } else { "Raise" });
    report.add(FindingKind::UnallocatedRegister, Moment::of(step), None, Fix::Advice(advice), &problem);
}

/// The AGPRs that a run has named, and the VGPRs from `accum_offset` on, each with the first instruction that did.
#[derive(Default)]
struct SharedFile(FxHashMap<Registers, u64>);

impl SharedFile {
    /// For an instruction's first run. Finds a register that is used under both of its names.
    fn check(&mut self, inst: &InstructionInfo, step: &Step<'_>, allocation: Allocation, report: &mut Report) {
        let Some(offset) = allocation.accum_offset else { return };
        let named = inst.uses.iter().flat_map(|it| it.registers.each());
        for register in named.filter(|it| it.first < allocation.size(it.file)) {
            let twin = match register.file {
                File::Accumulator => Registers::vector(register.first + offset, 1),
                File::Vector if register.first >= offset => {
                    Registers { file: File::Accumulator, first: register.first - offset, count: 1 }
                }
                _ => continue,
            };
            let is_new = *self.0.entry(register).or_insert(inst.pc) == inst.pc;
            let Some(&other) = self.0.get(&twin).filter(|_| is_new) else { continue };
            let problem = || {
                format!(
                    "{} uses {register}, and the instruction at {THERE} uses {twin}. The AGPRs start at v{offset}, so \
                     on a GPU the two are one register, but this run keeps them apart.",
                    inst.quoted()
                )
            };
            let advice = "Raise `.amdhsa_accum_offset`, and `.amdhsa_next_free_vgpr` with it.";
            report.add(
                FindingKind::UnallocatedRegister,
                Moment::of(step),
                Some(other),
                Fix::Advice(advice.into()),
                &problem,
            );
        }
    }
}
