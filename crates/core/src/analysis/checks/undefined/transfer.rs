//! Follows undefined values into and out of LDS and scratch, and reports those that reach global memory.

use super::running::Running;
use super::taints::{Memory, Taint, Taints};
use crate::analysis::checks::finding::Report;
use crate::analysis::instruction_info::{HIGH, InstructionInfo, Unit, WHOLE};
use crate::analysis::lanes::Transposed;
use crate::isa::Role;
use crate::isa::info::AtomicOp::{Add, ClampedSub, FloatAdd, PackedAddBf16, PackedAddF16, Sub, Xor};
use crate::isa::info::Pattern;
use crate::machine::{AccessKind, MemoryAccess, MemoryRecord, Space};

fn halves_of(inst: &InstructionInfo, role: Role) -> u8 {
    inst.get(role).map_or(WHOLE, |it| it.halves)
}

/// How far data in these halves lies from the bottom of its register.
fn shift_of(halves: u8) -> u32 {
    if halves == HIGH { 16 } else { 0 }
}

/// The undefined part of what a write or an atomic takes from registers.
fn sent(taints: &Taints, running: &Running<'_>, access: &MemoryAccess) -> Option<Taint> {
    let (lane, shift) = (usize::from(access.lane.unwrap_or(0)), shift_of(halves_of(&running.site.inst, Role::Data)));
    let bits = u32::MAX >> (32 - 8 * access.size.min(4));
    // Of a formatted store's registers, the format may leave out all but the first.
    let count = if access.kind == AccessKind::Atomic { usize::MAX } else { 1 };
    access.registers?.each().take(count).find_map(|data| {
        let difference = taints.difference(data, lane).map(|it| it >> shift & bits);
        (difference != [0; 2]).then(|| (difference, running.origin(taints, data, lane)))
    })
}

pub fn store(taints: &Taints, memory: &mut Memory, running: &Running<'_>, record: &MemoryRecord, report: &mut Report) {
    let inst = &running.site.inst;
    let mut data = inst.uses.iter().filter(|it| it.is(Role::Data) || it.is(Role::Data1));
    if memory.is_empty() && data.all(|it| taints.lanes(it.registers, it.halves) & running.lanes_of(it) == 0) {
        return;
    }
    let accesses = record.accesses();
    let accumulates = inst.unit == Unit::Ds
        && matches!(
            inst.info().memory.and_then(|it| it.atomic),
            Some(Add | Sub | ClampedSub | Xor | FloatAdd | PackedAddF16 | PackedAddBf16)
        );
    for (index, access) in accesses.iter().enumerate().filter(|(_, access)| access.kind != AccessKind::Read) {
        let stored = match inst.copies_lds {
            true => accesses[..index].last().and_then(|read| memory.load(read)),
            false => sent(taints, running, access),
        };
        match (access.space, access.kind, stored) {
            (Space::Global, _, Some((_, origin))) => return running.report(&origin, "reaches global memory", report),
            (Space::Global, _, None) => {}
            (_, AccessKind::Write, stored) => memory.store(access, stored),
            // A sum with junk is junk. Other atomics may hide it.
            (.., stored) => memory.store(access, stored.or_else(|| memory.load(access)).filter(|_| accumulates)),
        }
    }
}

pub fn load(taints: &mut Taints, memory: &Memory, running: &Running<'_>, accesses: &[MemoryAccess]) {
    let inst = &running.site.inst;
    let Some(result) =
        inst.get(Role::Dst).filter(|it| it.writes && !matches!(inst.info().pattern(), Pattern::Formatted { .. }))
    else {
        return;
    };
    let mut reads = accesses.iter().filter(|access| access.kind == AccessKind::Read && access.space != Space::Global);
    if !inst.crosses_lanes {
        for (access, (difference, origin)) in reads.filter_map(|access| Some((access, memory.load(access)?))) {
            let taint = (difference.map(|it| it << shift_of(result.halves)), origin);
            let lane = access.lane.unwrap_or(0).into();
            taints.set(access.registers.unwrap_or(result.registers), result.halves, lane, taint);
        }
        return;
    }
    let Some((_, origin)) = reads.find_map(|access| memory.load(access)) else { return };
    let transposed = |run: usize| Transposed::new(inst, accesses, &|it| memory.load(it).map_or(0, |it| it.0[run]));
    let [Some(first), Some(second)] = [0, 1].map(transposed) else { return };
    for (register, index) in result.registers.each().zip(0..) {
        for lane in 0..running.step.wave.registers.lane_count() {
            taints.set(register, WHOLE, lane, ([first.dword(index, lane), second.dword(index, lane)], origin.clone()));
        }
    }
}
