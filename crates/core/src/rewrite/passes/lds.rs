//! The LDS instructions that A0 gets wrong.

use crate::isa::info::{MemoryInfo, Pattern};
use crate::isa::{Field, Registers, Role};
use crate::rewrite::{Body, Outcome, Pass, Rule, Scope, Site};

pub static ADDTID: Pass = Pass {
    name: "addtid",
    reason: "A0 reads only 16 bits of M0 in ADDTID instructions, so they miss the LDS above 64 KiB.",
    scope: Scope::Erratum,
    rule: Rule::Replace(compute_address),
};

pub static TWO_ADDRESSES: Pass = Pass {
    name: "ds-2addr",
    reason: "A0 corrupts LDS when the two addresses of one instruction are not aligned to its payload.",
    scope: Scope::Erratum,
    rule: Rule::Replace(split_addresses),
};

fn compute_address(site: &Site<'_>, body: &mut Body<'_>) -> Outcome {
    let (verb, data, address) = match site.name() {
        "ds_load_addtid_b32" => ("load", site.registers(Role::Dst)?, site.registers(Role::Dst)?),
        "ds_store_addtid_b32" => ("store", site.registers(Role::Data)?, body.vgprs(1)?),
        _ => return Ok(()),
    };
    body.emit(format_args!(
        "v_mbcnt_lo_u32_b32 {address}, -1, 0
         v_mbcnt_hi_u32_b32 {address}, -1, {address}
         v_lshlrev_b32 {address}, 2, {address}
         v_add_nc_u32 {address}, m0, {address}
         v_and_b32 {address}, 0xfffff, {address}
         ds_{verb}_b32 {address}, {data} offset:{}",
        site.instruction.offset()
    ))
}

/// One address's share of a two-address instruction.
struct Half {
    result: Option<Registers>,
    address: Registers,
    data: Option<Registers>,
    offset: u32,
}

impl Half {
    fn spoils(&self, other: &Self) -> bool {
        let mut inputs = [other.address].into_iter().chain(other.data);
        self.result.is_some_and(|result| inputs.any(|input| input.overlaps(result)))
    }
}

fn split_addresses(site: &Site<'_>, body: &mut Body<'_>) -> Outcome {
    let Some(MemoryInfo { pattern: Pattern::TwoAddresses { stride }, element, .. }) = site.instruction.info().memory
    else {
        return Ok(());
    };
    let (dwords, unit) = (element.bytes as u16 / 4, element.bytes * stride);
    let optional = |role| site.instruction.operand(role).map(|_| site.registers(role)).transpose();
    let half = |number: u16, data, offset| -> Outcome<Half> {
        Ok(Half {
            result: optional(Role::Dst)?.map(|both| Registers::vector(both.first + number * dwords, dwords)),
            address: site.registers(Role::Address)?,
            data: optional(data)?,
            offset: unit * site.instruction.modifier(offset),
        })
    };
    let mut halves = [half(0, Role::Data, Field::Offset0)?, half(1, Role::Data1, Field::Offset1)?];
    if let Some(half) = halves.iter().find(|half| half.offset > u16::MAX.into()) {
        return Err(format!("a byte offset of {} does not fit the 16 bits of a one-address instruction", half.offset));
    }
    // With equal offsets the hardware writes once, and only the first data. Both halves of the result are then the same.
    let is_single = halves[0].data.is_some() && halves[0].offset == halves[1].offset;
    if !is_single && halves[0].spoils(&halves[1]) {
        halves.reverse();
        if halves[0].spoils(&halves[1]) {
            return Err("each half's result would overwrite the other's address or data".into());
        }
    }
    let name = site.name().replace("_2addr", "").replace("_stride64", "");
    for &Half { result, address, data, offset } in &halves[..if is_single { 1 } else { 2 }] {
        let operands: Vec<_> = [result, Some(address), data].iter().flatten().map(Registers::to_string).collect();
        body.emit(format_args!("{name} {} offset:{offset}", operands.join(", ")))?;
    }
    // There is now one more access in flight than later waits count on.
    body.emit("s_wait_dscnt 0")?;
    let copies = halves[1].result.zip(halves[0].result).filter(|_| is_single);
    let mut copies = copies.into_iter().flat_map(|(second, first)| second.each().zip(first.each()));
    copies.try_for_each(|(to, from)| body.emit(format_args!("v_mov_b32 {to}, {from}")))
}
