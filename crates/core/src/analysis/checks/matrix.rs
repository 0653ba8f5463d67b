//! Finds a WMMA of gfx11 whose A or B is not repeated in every 16 lanes, as the RDNA3 manual requires.

use super::check::{Check, Issued, Shared, Slots};
use super::finding::{FindingKind, Fix, Moment, Report};
use super::site::Site;
use crate::analysis::hazards::kinds::wmma;
use crate::analysis::instruction_info::{InstructionInfo, Use};
use crate::isa::{MatrixCore, Role};
use crate::machine::Step;

const COPY_LANES: usize = 16;

fn repeated_operands(inst: &InstructionInfo) -> Vec<Use> {
    let is_concerned = inst.features().matrix_core == Some(MatrixCore::Wmma1) && wmma(inst);
    inst.uses.iter().filter(|it| is_concerned && (it.is(Role::Src0) || it.is(Role::Src1))).copied().collect()
}

#[derive(Default)]
pub struct RepeatedOperands {
    /// Each site's operands that must be the same in every 16 lanes.
    sites: Slots<Vec<Use>>,
}

impl Check for RepeatedOperands {
    fn concerns(&mut self, site: &Site) -> bool {
        self.sites.get(site.number).is_some_and(|operands| !operands.is_empty())
    }

    fn before(&mut self, issued: &Issued<'_>, shared: &mut Shared<'_>) {
        let inst = &issued.site.inst;
        check(inst, self.sites.of_site(issued.site, || repeated_operands(inst)), issued.step, shared.report);
    }
}

fn check(inst: &InstructionInfo, operands: &[Use], step: &Step<'_>, report: &mut Report) {
    for operand in operands {
        let difference = operand.registers.each().find_map(|register| {
            let lanes = step.wave.registers.lanes(register.file, register.first);
            let lane = (COPY_LANES..lanes.len()).find(|&lane| lanes[lane] != lanes[lane % COPY_LANES])?;
            Some((register, lanes, lane))
        });
        let Some((register, lanes, lane)) = difference else { continue };
        let problem = || {
            let (matrix, twin) = (if operand.is(Role::Src0) { "A" } else { "B" }, lane % COPY_LANES);
            format!(
                "{} needs the same {matrix} in every 16 lanes, but {register} holds {:#x} in lane {twin} and {:#x} in \
                 lane {lane}. The manual defines no result for that.",
                inst.quoted(),
                lanes[twin],
                lanes[lane]
            )
        };
        let advice = "Load A and B by the lane's number modulo 16.";
        report.add(FindingKind::MatrixOperand, Moment::of(step), None, Fix::Advice(advice.into()), &problem);
    }
}
