//! Loads that A0 must not multicast to other workgroups. The mask of those is the low half of a scalar register.

use crate::isa::info::Flags;
use crate::isa::{Registers, Role, scalar};
use crate::rewrite::body::assemble;
use crate::rewrite::{Body, Outcome, Pass, Rule, Scope, Site};
use crate::syntax::instruction::text;

pub static CLUSTER_LOAD: Pass = Pass {
    name: "cluster-load",
    reason: "A0 must not multicast a cluster load by the workgroup mask in bits 15:0 of M0.",
    scope: Scope::Erratum,
    rule: Rule::Replace(cluster_load),
};

pub static TENSOR_MASK: Pass = Pass {
    name: "tensor-mask",
    reason: "A0 must not multicast a tensor load by the workgroup mask in its descriptor.",
    scope: Scope::Erratum,
    rule: Rule::Replace(tensor_load),
};

fn cluster_load(site: &Site<'_>, body: &mut Body<'_>) -> Outcome {
    if !site.instruction.is(Flags::MULTICAST) {
        Ok(())
    } else if site.instruction.operand(Role::Base).is_some() {
        load_without_mask(site, body, Registers::scalar(scalar::M0, 1), true)
    } else {
        body.push(assemble(site.instruction.isa(), &text(&site.instruction).replacen("cluster", "global", 1))?)
    }
}

fn tensor_load(site: &Site<'_>, body: &mut Body<'_>) -> Outcome {
    if site.name() != "tensor_load_to_lds" {
        return Ok(());
    }
    let group = site.instruction.operands().nth(1).and_then(|operand| operand.registers());
    let mask = Registers { count: 1, ..group.ok_or("its second operand is not in SGPRs")? };
    load_without_mask(site, body, mask, site.is_live_after(mask))
}

fn load_without_mask(site: &Site<'_>, body: &mut Body<'_>, mask: Registers, keeps_mask: bool) -> Outcome {
    let clear = assemble(site.instruction.isa(), &format!("s_pack_hh_b32_b16 {mask}, 0, {mask}"))?;
    if site.previous().is_some_and(|previous| previous.instruction == clear) {
        return Ok(());
    }
    let saved = keeps_mask.then(|| body.sgprs(1)).transpose()?;
    saved.map_or(Ok(()), |saved| body.emit(format_args!("s_mov_b32 {saved}, {mask}")))?;
    body.push(clear)?;
    body.push(site.instruction)?;
    saved.map_or(Ok(()), |saved| body.emit(format_args!("s_mov_b32 {mask}, {saved}")))
}
