//! A load or a store that is watched: its handler or the mover runs it, and the address stage gives its record.

use multiversion::multiversion;
use wavestep_code::isa::info::Part;
use wavestep_code::isa::layout::buffer::{Form, LaneCheck};

use super::address::{self, Base};
use super::mover;
use super::pattern::bounds;
use super::window::Reachable;
use crate::engine::micro_op::{self, Context, MicroOp, Temporaries};
use crate::engine::operands::{Operands, WaveAccess};
use crate::engine::simd::{Host, host};
use crate::semantics::vmem::access::{Address, VectorAccess};
use crate::semantics::vmem::accessor::Accessor;
use crate::state::access::{AccessKind, GROUP_LANES, MemoryRecord, Piece, Space};
use crate::state::registers::{RegisterFile, active_lanes};

/// Returns whether it did the instruction. If not, it changed nothing.
#[multiversion(targets("x86_64+avx512dq+bmi1+bmi2+lzcnt+popcnt", "x86_64+avx2+fma+bmi1+bmi2+lzcnt+popcnt"))]
pub fn execute(
    accessor: &mut Accessor<'_>,
    op: &VectorAccess,
    micro_op: &MicroOp,
    temporaries: &mut Temporaries,
) -> bool {
    let (registers, host) = (&accessor.wave.registers, host!());
    match registers.lane_count() {
        _ if registers.exec() == 0 => matches!(micro_op.operands, Operands::Access(_)),
        32 => run::<32>(accessor, op, micro_op, temporaries, host).is_some(),
        _ => run::<64>(accessor, op, micro_op, temporaries, host).is_some(),
    }
}

#[inline(always)]
fn run<const N: usize>(
    accessor: &mut Accessor<'_>,
    op: &VectorAccess,
    micro_op: &MicroOp,
    temporaries: &mut Temporaries,
    host: impl Host,
) -> Option<()> {
    let Operands::Access(access) = &micro_op.operands else { return None };
    let (mut offsets, lds_limit) = ([0; N], accessor.lds_limit() as usize);
    let scratch = accessor.wave.scratch..accessor.wave.scratch + accessor.settings.wave_scratch_bytes();
    let (registers, effects) = (&mut accessor.wave.registers, accessor.trace.as_deref_mut()?);
    // Only the reference records lanes that are dropped.
    let base = address::resolve(op, access, registers, &mut offsets, host).filter(|base| base.dropped == 0)?;
    // A load may overwrite the registers that these come from.
    let checks = match op.address {
        Address::Buffer { form, .. } => range_checks(op, form, registers, effects.lists_buffer_lanes),
        _ => None,
    };
    let mut reachable = Reachable { lds: &mut accessor.lds[..lds_limit], memory: accessor.memory, scratch };
    if access.stores && base.space != Space::Scratch {
        read_previous(&mut effects.memory.previous_rows, &reachable, access, (base, &offsets), registers.exec());
    }
    let mut context = Context { lds: reachable.lds, memory: reachable.memory, temporaries };
    let space = match has_handled(micro_op, registers, &mut context) {
        true => base.space,
        false => mover::transfer(op, access, (base, &offsets), registers, &mut reachable)?,
    };
    checks.into_iter().for_each(|checks| effects.buffer_lanes = checks);
    record(&mut effects.memory, access, space, (base, &offsets), registers);
    Some(())
}

#[inline(never)]
fn has_handled(micro_op: &MicroOp, registers: &mut RegisterFile, context: &mut Context<'_>) -> bool {
    micro_op::run(std::slice::from_ref(micro_op), registers, context).is_none()
}

/// Of each active lane, for a buffer instruction, if they are wanted or the buffer is swizzled.
#[inline(never)]
fn range_checks(op: &VectorAccess, form: Form, registers: &RegisterFile, is_wanted: bool) -> Option<Vec<LaneCheck>> {
    let addressing = Some(op.addressing(registers, form)).filter(|it| is_wanted || it.is_swizzled())?;
    let pieces = op.pieces();
    let check = |lane: usize| pieces.check(Some(lane as u8), addressing, op.position(registers, &addressing, lane));
    Some(active_lanes(registers.exec()).map(check).collect())
}

/// What memory holds where a store is about to go. The mover declines if any of that is not there.
#[inline(always)]
fn read_previous<const N: usize>(
    rows: &mut Vec<u32>,
    reachable: &Reachable<'_>,
    access: &WaveAccess,
    (base, offsets): (Base, &[u32; N]),
    exec: u64,
) {
    let address = |lane: usize| base.address.wrapping_add(offsets[lane].into());
    let region = reachable.memory.region_at(address(exec.trailing_zeros() as usize));
    let at_once = |address: u64, length: usize| match base.space {
        Space::Lds => reachable.lds.get(address as usize..),
        _ => region.and_then(|region| region.in_one_page(address.wrapping_sub(region.address) as usize, length)),
    };
    let dword = |address: u64| {
        let mut bytes = [0; 4];
        match at_once(address, 4) {
            Some(&[a, b, c, d, ..]) => bytes = [a, b, c, d],
            Some(last) => bytes[..last.len()].copy_from_slice(last),
            None => reachable.memory.read(address, &mut bytes),
        }
        u32::from_le_bytes(bytes)
    };
    rows.resize(N * access.moves.len(), 0);
    let mut gaps = 0;
    for (lane, offset) in offsets.iter().enumerate() {
        gaps |= offset ^ offsets[0].wrapping_add(4 * lane as u32);
    }
    let is_consecutive = gaps == 0 && offsets[0] < offsets[N - 1];
    let (least, most) = if is_consecutive { (offsets[0], offsets[N - 1]) } else { bounds(offsets) };
    let length = ((most - least) as usize).saturating_add(4);
    for (row, &(_, distance)) in rows.as_chunks_mut::<N>().0.iter_mut().zip(&access.moves) {
        let start = base.address.wrapping_add(u64::from(least) + u64::from(distance));
        let Some(window) = at_once(start, length).and_then(|window| window.get(..length)) else {
            active_lanes(exec).for_each(|lane| row[lane] = dword(address(lane).wrapping_add(distance.into())));
            continue;
        };
        if is_consecutive {
            bytemuck::must_cast_slice_mut(row).copy_from_slice(window);
            continue;
        }
        for (value, offset) in row.iter_mut().zip(offsets) {
            *value = window[(offset - least) as usize..].first_chunk().map_or(0, |&bytes| u32::from_le_bytes(bytes));
        }
    }
}

/// Once the data has moved, the registers hold what memory does.
#[inline(always)]
fn record<const N: usize>(
    record: &mut MemoryRecord,
    access: &WaveAccess,
    space: Space,
    (base, offsets): (Base, &[u32; N]),
    registers: &RegisterFile,
) {
    let (kind, size) = (if access.stores { AccessKind::Write } else { AccessKind::Read }, access.element.bytes.min(4));
    record.begin(kind, false, access.moves.iter().map(|&(_, at)| Piece { at, size }));
    for (address, &offset) in record.addresses[..N].iter_mut().zip(offsets) {
        *address = base.address.wrapping_add(offset.into());
    }
    for (to, group) in record.strides.iter_mut().zip(offsets.as_chunks().0) {
        *to = stride(group);
    }
    record.add_lanes(space, registers.exec());
    for &(vector, distance) in &access.moves {
        let distance = u64::from(distance) * base.spread::<N>() as u64;
        let values = record.add_register(vector.register(registers, 0), distance, &vector.lanes(registers, 0)[..N]);
        if access.element.part == Part::High {
            values.iter_mut().for_each(|value| *value = access.element.store(*value));
        }
    }
}

/// How far apart all neighbours are, or more than any access is long if they differ.
#[inline(always)]
fn stride(offsets: &[u32; GROUP_LANES]) -> u32 {
    let (first, stride, mut errors) = (offsets[0], offsets[1].wrapping_sub(offsets[0]), 0);
    for (lane, offset) in offsets.iter().enumerate() {
        errors |= offset ^ first.wrapping_add(stride.wrapping_mul(lane as u32));
    }
    if errors == 0 && first <= offsets[GROUP_LANES - 1] { stride } else { u32::MAX }
}
