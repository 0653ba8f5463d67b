//! Finds a WMMA of gfx11 whose A or B is not repeated in every 16 lanes, as the RDNA3 manual requires.

use super::finding::{Cure, Kind, Report};
use super::moment;
use super::site::Site;
use crate::analysis::facts::{Facts, Use};
use crate::analysis::hazards::kinds::wmma;
use crate::isa::Role;
use crate::machine::Step;

const COPY_LANES: usize = 16;

pub fn repeated_operands(facts: &Facts) -> Vec<Use> {
    let is_concerned = facts.family().generation() == 11 && wmma(facts);
    facts.uses.iter().filter(|it| is_concerned && (it.is(Role::Src0) || it.is(Role::Src1))).copied().collect()
}

/// For an instruction that is about to run.
#[inline]
pub fn check(site: &Site, step: &Step<'_>, report: &mut Report) {
    for operand in &site.repeated {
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
                site.facts.quoted(),
                lanes[twin],
                lanes[lane]
            )
        };
        let advice = "Load A and B by the lane's number modulo 16.";
        report.add(Kind::MatrixOperand, moment(step), None, Cure::Advice(advice.into()), &problem);
    }
}
