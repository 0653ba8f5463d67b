//! The general path of a load or a store: the address stage, the mover, and the record if it is watched.

use multiversion::multiversion;
use wavestep_code::isa::layout::buffer::LaneCheck;

use super::address::{self, Base};
use super::mover::{self, Reachable};
use crate::engine::operands::WaveAccess;
use crate::engine::simd::{Host, host};
use crate::semantics::vmem::access::{Address, VectorAccess};
use crate::semantics::vmem::accessor::Accessor;
use crate::state::access::{AccessKind, MemoryRecord, Piece, Space};
use crate::state::registers::{RegisterFile, active_lanes};

/// Returns whether it did the instruction. If not, it changed nothing.
#[multiversion(targets("x86_64+avx2+fma+bmi1+bmi2+lzcnt+popcnt"))]
pub fn execute(accessor: &mut Accessor<'_>, op: &VectorAccess, access: &WaveAccess) -> bool {
    let (registers, host) = (&accessor.wave.registers, host!());
    match registers.lane_count() {
        _ if registers.exec() == 0 => true,
        32 => run::<32>(accessor, op, access, host).is_some(),
        _ => run::<64>(accessor, op, access, host).is_some(),
    }
}

#[inline(always)]
fn run<const N: usize>(
    accessor: &mut Accessor<'_>,
    op: &VectorAccess,
    access: &WaveAccess,
    host: impl Host,
) -> Option<()> {
    let (mut offsets, lds_limit) = ([0; N], accessor.lds_limit() as usize);
    let scratch = accessor.wave.scratch..accessor.wave.scratch + accessor.settings.wave_scratch_bytes();
    let registers = &mut accessor.wave.registers;
    let base = address::resolve(op, access, registers, &mut offsets, host)?;
    // A load may overwrite the registers that these come from.
    let checks = if accessor.trace.is_some() { range_checks(op, registers) } else { Vec::new() };
    let mut reachable = Reachable { lds: &mut accessor.lds[..lds_limit], memory: accessor.memory, scratch };
    if let Some(effects) = accessor.trace.as_mut().filter(|_| access.stores && base.space != Space::Scratch) {
        read_previous(&mut effects.memory.previous_rows, &reachable, access, (base, &offsets), registers.exec());
    }
    let space = mover::transfer(op, access, (base, &offsets), registers, &mut reachable, host)?;
    if let Some(effects) = &mut accessor.trace {
        effects.buffer_lanes = checks;
        record(&mut effects.memory, access, space, (base, &offsets), registers);
    }
    Some(())
}

/// Of each active lane, for a buffer instruction.
#[inline(never)]
fn range_checks(op: &VectorAccess, registers: &RegisterFile) -> Vec<LaneCheck> {
    let Address::Buffer { form, .. } = op.address else { return Vec::new() };
    let (addressing, pieces) = (op.addressing(registers, form), op.pieces());
    let check = |lane: usize| pieces.check(Some(lane as u8), addressing, op.position(registers, &addressing, lane));
    let mut checks = Vec::with_capacity(registers.lane_count());
    checks.extend(active_lanes(registers.exec()).map(check));
    checks
}

/// What memory holds where a store is about to go. The mover declines if any of that is not there.
#[inline(never)]
fn read_previous<const N: usize>(
    rows: &mut Vec<u32>,
    reachable: &Reachable<'_>,
    access: &WaveAccess,
    (base, offsets): (Base, &[u32; N]),
    exec: u64,
) {
    let address = |lane: usize| base.address.wrapping_add(offsets[lane].into());
    let region = reachable.memory.region_at(address(exec.trailing_zeros() as usize));
    let dword = |address: u64| {
        let mut bytes = [0; 4];
        let at_once = match base.space {
            Space::Lds => reachable.lds.get(address as usize..),
            _ => region.and_then(|region| region.in_one_page(address.wrapping_sub(region.address) as usize, 4)),
        };
        match at_once {
            Some(&[a, b, c, d, ..]) => bytes = [a, b, c, d],
            Some(last) => bytes[..last.len()].copy_from_slice(last),
            None => reachable.memory.read(address, &mut bytes),
        }
        u32::from_le_bytes(bytes)
    };
    rows.resize(N * access.moves.len(), 0);
    for (row, &(_, distance)) in rows.chunks_mut(N).zip(&access.moves) {
        active_lanes(exec).for_each(|lane| row[lane] = dword(address(lane).wrapping_add(distance.into())));
    }
}

/// Once the data has moved, the registers hold what memory does.
#[inline(never)]
fn record<const N: usize>(
    record: &mut MemoryRecord,
    access: &WaveAccess,
    space: Space,
    (base, offsets): (Base, &[u32; N]),
    registers: &RegisterFile,
) {
    let (kind, size) = (if access.stores { AccessKind::Write } else { AccessKind::Read }, access.element.bytes.min(4));
    record.begin(kind, false, access.moves.iter().map(|&(_, at)| Piece { at, size }));
    for (address, &offset) in record.addresses.iter_mut().zip(offsets) {
        *address = base.address.wrapping_add(offset.into());
    }
    record.add_lanes(space, registers.exec());
    for &(vector, distance) in &access.moves {
        let values = vector.lanes(registers, 0).iter().map(|&value| access.element.store(value));
        record.add_register(vector.register(registers, 0), u64::from(distance) * base.spread::<N>() as u64, values);
    }
}
