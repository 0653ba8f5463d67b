//! Loads and stores a whole wave at a time, when all its lanes fall in LDS or in one region. Anything else is left to
//! `transfer`, which gives the same results.

use std::cell::Cell;

use super::action::{Action, Element};
use super::batch::{Batch, bounds, is_full, none_set};
use super::place::{active_lanes, interleave};
use super::{Accessor, Address, Vector, VectorAccess};
use crate::RegionKind;
use crate::address::{PRIVATE_BASE, SHARED_BASE};
use crate::isa::Family;
use crate::isa::layout::buffer::{Form, Position};
use crate::memory::PAGE_SIZE;
use crate::registers::RegisterFile;
use crate::scalar::Source;
use crate::simd::{Host, host};

/// What an instruction moves, a register at a time.
#[derive(Clone, Debug)]
pub(super) struct Layout {
    pub element: Element,
    pub stores: bool,
    /// Each register, and how far its bytes lie from the lane's address.
    pub moves: Vec<(Vector, u32)>,
    /// From the lane's address to the end of its last byte.
    pub extent: u32,
    region: Cell<usize>,
}

impl Layout {
    pub(super) fn new(op: &VectorAccess) -> Option<Self> {
        let (element, stores) = match op.action {
            _ if op.reports_status || op.scale != 1 => return None,
            Action::Load(element) => (element, false),
            Action::Store(element) => (element, true),
            _ => return None,
        };
        let pieces = op.pieces().list;
        let moves = pieces.iter().enumerate().map(|(index, piece)| {
            let (vector, index) = if stores { op.data_of(index, element.dwords())? } else { (op.destination?, index) };
            Some((Vector { first: vector.first + index as u16, ..vector }, piece.at))
        });
        let extent = pieces.iter().map(|piece| piece.at + piece.size).max()?;
        Some(Self { element, stores, moves: moves.collect::<Option<_>>()?, extent, region: Cell::default() })
    }
}

/// What the lanes' offsets count from.
#[derive(Clone, Copy)]
enum Origin {
    Lds,
    Global(u64),
    /// A lane's registers lie a row of all lanes apart.
    Interleaved(u64),
}

/// Returns whether it did the instruction. If not, it changed nothing. Loops here are written with `for`, since an
/// iterator's method that is not inlined would be compiled without these features.
#[multiversion::multiversion(targets("x86_64+avx2+fma+bmi1+bmi2+lzcnt+popcnt"))]
pub fn execute(accessor: &mut Accessor<'_>, op: &VectorAccess) -> bool {
    let (exec, wave32) = (accessor.wave.registers.exec(), accessor.wave.registers.lane_count() == 32);
    let host = host!();
    exec == 0
        || if wave32 { run::<32>(accessor, op, exec, host) } else { run::<64>(accessor, op, exec, host) }.is_some()
}

#[inline(always)]
fn lanes<const N: usize>(vector: Vector, registers: &RegisterFile, index: usize) -> Option<&[u32; N]> {
    vector.lanes(registers, index).first_chunk()
}

/// Copies a register, with the first active lane's value in all that are inactive.
#[inline(always)]
fn copy_active<const N: usize>(from: &[u32; N], exec: u64, to: &mut [u32; N]) {
    if is_full::<N>(exec) {
        *to = *from;
        return;
    }
    let first = from[exec.trailing_zeros() as usize % N];
    for half in 0..N / 32 {
        let mask = (exec >> (32 * half)) as u32;
        for lane in 0..32 {
            let keep = (mask >> lane & 1).wrapping_neg();
            to[32 * half + lane] = from[32 * half + lane] & keep | first & !keep;
        }
    }
}

#[inline(always)]
fn add<const N: usize>(offsets: &mut [u32; N], constant: u64) {
    for offset in offsets {
        *offset = offset.wrapping_add(constant as u32);
    }
}

#[inline(always)]
fn any_negative<const N: usize>(offsets: &[u32; N]) -> bool {
    !none_set(offsets, |chunk, lane| chunk[lane] >> 31)
}

/// Fills in each lane's offset.
#[inline(always)]
fn reach<const N: usize>(
    accessor: &Accessor<'_>,
    op: &VectorAccess,
    layout: &Layout,
    exec: u64,
    offsets: &mut [u32; N],
) -> Option<Origin> {
    let registers = &accessor.wave.registers;
    match op.vector_address {
        Some(vector) => copy_active(lanes(vector, registers, 0)?, exec, offsets),
        None if op.address == Address::Global || matches!(op.address, Address::LdsByLane { .. }) => return None,
        None => {}
    }
    if matches!(op.address, Address::Lds) {
        add(offsets, op.offset as u64);
        return Some(Origin::Lds);
    }
    let constant = op.base.as_ref().unwrap_or(&Source::ZERO).read(registers).wrapping_add_signed(op.offset);
    match (op.address, op.vector_address.filter(|vector| vector.count > 1)) {
        (Address::Scratch, _) => interleaved(accessor, layout, constant, offsets),
        (Address::Buffer { form, .. }, _) => through_descriptor(accessor, op, form, layout, exec, offsets),
        (_, None) if registers.family() == Family::Gfx1250 && any_negative(offsets) => None,
        (_, None) => Some(Origin::Global(constant)),
        (address, Some(pair)) => {
            let mut highs = [0; N];
            copy_active(lanes(pair, registers, 1)?, exec, &mut highs);
            match u64::from(highs[0]) << 32 {
                _ if !none_set(&highs, |chunk, lane| chunk[lane] ^ highs[0]) => None,
                SHARED_BASE | PRIVATE_BASE if address != Address::Flat || op.offset < 0 || any_negative(offsets) => {
                    None
                }
                SHARED_BASE => {
                    add(offsets, constant);
                    Some(Origin::Lds)
                }
                PRIVATE_BASE if registers.family() != Family::Gfx1250 => {
                    interleaved(accessor, layout, constant, offsets)
                }
                high => Some(Origin::Global(high.wrapping_add(constant))),
            }
        }
    }
}

/// Turns offsets in each lane's private memory into offsets in the wave's scratch.
#[inline(always)]
fn interleaved<const N: usize>(
    accessor: &Accessor<'_>,
    layout: &Layout,
    constant: u64,
    offsets: &mut [u32; N],
) -> Option<Origin> {
    const FAR: u32 = !0 << 24;
    add(offsets, constant);
    let awkward = !none_set(offsets, |chunk, lane| chunk[lane] & (FAR | (layout.element.bytes.min(4) - 1)));
    for (lane, offset) in offsets.iter_mut().enumerate() {
        *offset = interleave(*offset, lane, N) as u32;
    }
    (!awkward).then_some(Origin::Interleaved(accessor.scratch_base()))
}

#[inline(always)]
fn through_descriptor<const N: usize>(
    accessor: &Accessor<'_>,
    op: &VectorAccess,
    form: Form,
    layout: &Layout,
    exec: u64,
    offsets: &mut [u32; N],
) -> Option<Origin> {
    let (addressing, size) = (accessor.addressing(op, form), layout.element.bytes.min(4));
    let admitted = |position| addressing.admits(position, layout.extent - size, size);
    let first = accessor.position(op, &addressing, exec.trailing_zeros() as usize);
    if addressing.is_linear() && !form.idxen && !form.addr64 && op.offset >= 0 {
        add(offsets, op.offset as u64);
        let (least, most) = bounds(offsets);
        let fits = i64::from(least) >= op.offset && admitted(Position { offset: most.into(), ..first });
        return fits.then_some(Origin::Global(addressing.address(Position { offset: 0, ..first }, 0)));
    }
    let origin = addressing.address(Position::default(), 0);
    offsets.fill(addressing.address(first, 0).wrapping_sub(origin).try_into().ok()?);
    for lane in active_lanes(exec) {
        let position = accessor.position(op, &addressing, lane);
        let whole =
            !addressing.is_swizzled() || (position.offset | position.soffset) % 4 + u64::from(layout.extent) <= 4;
        let offset = addressing.address(position, 0).wrapping_sub(origin).try_into().ok();
        offsets[lane % N] = offset.filter(|_| whole && admitted(position))?;
    }
    Some(Origin::Global(origin))
}

#[inline(always)]
fn run<const N: usize>(accessor: &mut Accessor<'_>, op: &VectorAccess, exec: u64, host: impl Host) -> Option<()> {
    let (layout, mut offsets) = (op.layout.as_ref()?, [0; N]);
    let origin = reach(accessor, op, layout, exec, &mut offsets)?;
    let (spread, size) = (if matches!(origin, Origin::Interleaved(_)) { N } else { 1 }, layout.element.bytes.min(4));
    let batch = Batch::new(op, layout, exec, spread, &offsets, host);
    let span = u64::from(batch.most - batch.least) + u64::from((layout.extent - size) * spread as u32 + size);
    let (Origin::Global(origin) | Origin::Interleaved(origin)) = origin else {
        (u64::from(batch.least) + span <= accessor.lds_limit()).then_some(())?;
        let (bytes, registers) = (&mut accessor.lds[batch.least as usize..], &mut accessor.wave.registers);
        return if layout.stores { batch.store(bytes, registers) } else { batch.load(bytes, registers) };
    };
    let start = origin.wrapping_add(batch.least.into());
    let (index, owned) = (accessor.memory.find(start, &layout.region)?, accessor.owns_scratch(start, span));
    let (region, registers) = (&mut accessor.memory.regions_mut()[index], &mut accessor.wave.registers);
    let allowed = match region.kind {
        RegionKind::Scratch => owned,
        kind => !layout.stores || (kind != RegionKind::Runtime && region.is_writable()),
    };
    let offset = (allowed && span <= region.end() - start).then_some((start - region.address) as usize)?;
    let (page, within) = (offset / PAGE_SIZE, offset % PAGE_SIZE);
    match (span <= (PAGE_SIZE - within) as u64, layout.stores) {
        (true, false) => batch.load(&region.page(page)[within..], registers),
        (true, true) => batch.store(&mut region.page_mut(page)[within..], registers),
        (false, false) => batch.load_across_pages(region, offset, registers),
        (false, true) => batch.store_across_pages(region, offset, registers),
    }
}
