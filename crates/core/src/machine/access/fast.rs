//! Loads and stores a whole wave at a time, when all its lanes fall in LDS or in one region. Anything else is left to
//! `transfer`, which gives the same results.

use super::action::{Action, Element, Part};
use super::place::{active_lanes, interleave};
use super::{Accessor, Address, Vector, VectorAccess};
use crate::isa::Family;
use crate::isa::layout::buffer::{Form, Position};
use crate::machine::RegionKind;
use crate::machine::address::{PRIVATE_BASE, SHARED_BASE};
use crate::machine::memory::{PAGE_SIZE, Region};
use crate::machine::registers::RegisterFile;

/// Lanes that are handled as one when their addresses are equal or consecutive.
const CHUNK: usize = 8;

/// What an instruction moves, a register at a time.
#[derive(Clone, Debug)]
pub struct Layout {
    element: Element,
    stores: bool,
    /// Each register, and how far its bytes lie from the lane's address.
    moves: Vec<(Vector, u32)>,
    /// From the lane's address to the end of its last byte.
    extent: u32,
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
        Some(Self { element, stores, moves: moves.collect::<Option<_>>()?, extent })
    }
}

/// Each lane's address is `origin` plus its offset.
struct Reach<const N: usize> {
    origin: u64,
    offsets: [u32; N],
    in_lds: bool,
    /// What the distances between a lane's registers are multiplied by: 1 unless lanes are interleaved.
    spread: u32,
}

impl<const N: usize> Reach<N> {
    #[inline(always)]
    fn new(origin: u64, offsets: [u32; N]) -> Self {
        Self { origin, offsets, in_lds: false, spread: 1 }
    }
}

/// Returns whether it did the instruction. If not, it changed nothing.
#[multiversion::multiversion(targets("x86_64+avx2+fma+bmi1+bmi2"))]
pub fn execute(accessor: &mut Accessor<'_>, op: &VectorAccess) -> bool {
    let (exec, wave32) = (accessor.wave.registers.exec(), accessor.wave.registers.lane_count() == 32);
    exec == 0 || if wave32 { run::<32>(accessor, op, exec) } else { run::<64>(accessor, op, exec) }.is_some()
}

#[inline(always)]
fn is_full<const N: usize>(exec: u64) -> bool {
    exec == u64::MAX >> (64 - N)
}

#[inline(always)]
fn each<const N: usize>(value: impl Fn(usize) -> u32) -> [u32; N] {
    let mut values = [0; N];
    values.iter_mut().enumerate().for_each(|(lane, slot)| *slot = value(lane));
    values
}

/// A register's lanes, with the first active one's value in all that are inactive.
#[inline(always)]
fn active_values<const N: usize>(
    vector: Vector,
    registers: &RegisterFile,
    index: usize,
    exec: u64,
) -> Option<[u32; N]> {
    let lanes: &[u32; N] = vector.lanes(registers, index).try_into().ok()?;
    if is_full::<N>(exec) {
        return Some(*lanes);
    }
    let (first, halves) = (lanes[exec.trailing_zeros() as usize % N], [exec as u32, (exec >> 32) as u32]);
    Some(each(|lane| if halves[lane / 32] & 1 << (lane % 32) != 0 { lanes[lane] } else { first }))
}

#[inline(always)]
fn any_bits<const N: usize>(bits: impl Fn(usize) -> u32) -> u32 {
    (0..N).fold(0, |all, lane| all | bits(lane))
}

#[inline(always)]
fn reach<const N: usize>(accessor: &Accessor<'_>, op: &VectorAccess, layout: &Layout, exec: u64) -> Option<Reach<N>> {
    let registers = &accessor.wave.registers;
    let vgprs = match op.vector_address {
        Some(vector) => active_values::<N>(vector, registers, 0, exec)?,
        None if op.address == Address::Global || matches!(op.address, Address::LdsByLane { .. }) => return None,
        None => [0; N],
    };
    let lds = |offsets| Reach { in_lds: true, ..Reach::new(0, offsets) };
    let plus = |constant: u64| each::<N>(|lane| vgprs[lane].wrapping_add(constant as u32));
    let constant = op.base.map_or(0, |base| base.read(registers)).wrapping_add_signed(op.offset);
    match (op.address, op.vector_address.filter(|vector| vector.count > 1)) {
        (Address::Lds, _) => Some(lds(plus(constant))),
        (Address::Scratch, _) => interleaved(accessor, layout, plus(constant)),
        (Address::Buffer { form, .. }, _) => {
            through_descriptor(accessor, op, form, layout, plus(op.offset as u64), exec)
        }
        (_, None) => {
            let signed = registers.family() == Family::Gfx1250 && any_bits::<N>(|lane| vgprs[lane]) >> 31 != 0;
            (!signed).then_some(Reach::new(constant, vgprs))
        }
        (address, Some(pair)) => {
            let highs = active_values::<N>(pair, registers, 1, exec)?;
            match u64::from(highs[0]) << 32 {
                _ if any_bits::<N>(|lane| highs[lane] ^ highs[0]) != 0 => None,
                SHARED_BASE | PRIVATE_BASE
                    if address != Address::Flat || op.offset < 0 || any_bits::<N>(|lane| vgprs[lane]) >> 31 != 0 =>
                {
                    None
                }
                SHARED_BASE => Some(lds(plus(constant))),
                PRIVATE_BASE if registers.family() != Family::Gfx1250 => interleaved(accessor, layout, plus(constant)),
                high => Some(Reach::new(high.wrapping_add(constant), vgprs)),
            }
        }
    }
}

#[inline(always)]
fn interleaved<const N: usize>(accessor: &Accessor<'_>, layout: &Layout, private: [u32; N]) -> Option<Reach<N>> {
    const FAR: u32 = !0 << 24;
    let awkward = any_bits::<N>(|lane| private[lane]) & (FAR | (layout.element.bytes.min(4) - 1)) != 0;
    let offsets = each(|lane| interleave(private[lane], lane, N) as u32);
    (!awkward).then_some(Reach { spread: N as u32, ..Reach::new(accessor.scratch_base(), offsets) })
}

/// `offsets` are right if the instruction has no index.
#[inline(always)]
fn through_descriptor<const N: usize>(
    accessor: &Accessor<'_>,
    op: &VectorAccess,
    form: Form,
    layout: &Layout,
    offsets: [u32; N],
    exec: u64,
) -> Option<Reach<N>> {
    let (addressing, size) = (accessor.addressing(op, form), layout.element.bytes.min(4));
    let admitted = |position| addressing.admits(position, layout.extent - size, size);
    let first = accessor.position(op, &addressing, exec.trailing_zeros() as usize);
    if addressing.is_linear() && !form.idxen && !form.addr64 && op.offset >= 0 {
        let (least, most) = bounds(&offsets);
        let fits = i64::from(least) >= op.offset && admitted(Position { offset: most.into(), ..first });
        return fits.then_some(Reach::new(addressing.address(Position { offset: 0, ..first }, 0), offsets));
    }
    let origin = addressing.address(Position::default(), 0);
    let mut offsets = [u32::try_from(addressing.address(first, 0).wrapping_sub(origin)).ok()?; N];
    for lane in active_lanes(exec) {
        let position = accessor.position(op, &addressing, lane);
        let whole =
            !addressing.is_swizzled() || (position.offset | position.soffset) % 4 + u64::from(layout.extent) <= 4;
        offsets[lane % N] = addressing
            .address(position, 0)
            .wrapping_sub(origin)
            .try_into()
            .ok()
            .filter(|_| whole && admitted(position))?;
    }
    Some(Reach::new(origin, offsets))
}

#[inline(always)]
fn bounds<const N: usize>(offsets: &[u32; N]) -> (u32, u32) {
    offsets.iter().fold((u32::MAX, 0), |(least, most), &offset| (least.min(offset), most.max(offset)))
}

#[inline(always)]
fn run<const N: usize>(accessor: &mut Accessor<'_>, op: &VectorAccess, exec: u64) -> Option<()> {
    let layout = op.quick.as_ref()?;
    let reach = reach::<N>(accessor, op, layout, exec)?;
    let (least, most) = bounds(&reach.offsets);
    let size = layout.element.bytes.min(4);
    let span = u64::from(most - least) + u64::from((layout.extent - size) * reach.spread + size);
    let start = reach.origin.wrapping_add(least.into());
    let batch = Batch {
        op,
        layout,
        exec,
        spread: reach.spread as usize,
        offsets: each::<N>(|lane| reach.offsets[lane] - least),
    };
    if reach.in_lds {
        (start + span <= accessor.lds_limit()).then_some(())?;
        let (bytes, registers) = (&mut accessor.lds[start as usize..], &mut accessor.wave.registers);
        return if layout.stores { batch.store(bytes, registers) } else { batch.load(bytes, registers) };
    }
    let region = accessor.memory.region_at(start).filter(|region| span <= region.end() - start)?;
    let allowed = match region.kind {
        RegionKind::Scratch => accessor.owns_scratch(start, span),
        RegionKind::Runtime => !layout.stores,
        _ => !layout.stores || region.is_writable(),
    };
    let (offset, registers) = ((start - allowed.then_some(region.address)?) as usize, &mut accessor.wave.registers);
    let (page, within) = (offset / PAGE_SIZE, offset % PAGE_SIZE);
    match (span <= (PAGE_SIZE - within) as u64, layout.stores) {
        (true, false) => batch.load(&region.page(page)[within..], registers),
        (true, true) => batch.store(&mut accessor.memory.region_from(start).page_mut(page)[within..], registers),
        (false, false) => batch.load_across_pages(region, offset, registers),
        (false, true) => batch.store_across_pages(accessor.memory.region_from(start), offset, registers),
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Pattern {
    /// Within each chunk of lanes, all are active and have the same address.
    Equal,
    /// Likewise, but one dword after the other.
    Consecutive,
    Other,
}

/// An access that is known to be in bounds, with offsets from its lowest byte.
struct Batch<'a, const N: usize> {
    op: &'a VectorAccess,
    layout: &'a Layout,
    exec: u64,
    spread: usize,
    offsets: [u32; N],
}

impl<const N: usize> Batch<'_, N> {
    #[inline(always)]
    fn moves_dwords(&self) -> bool {
        self.layout.element.bytes >= 4 && self.layout.element.part == Part::Whole
    }

    #[inline(always)]
    fn pattern(&self) -> Pattern {
        let distances = each::<N>(|lane| self.offsets[lane].wrapping_sub(self.offsets[lane / CHUNK * CHUNK]));
        match () {
            _ if !is_full::<N>(self.exec) || !self.moves_dwords() => Pattern::Other,
            _ if any_bits::<N>(|lane| distances[lane] ^ (4 * (lane % CHUNK) as u32)) == 0 => Pattern::Consecutive,
            _ if any_bits::<N>(|lane| distances[lane]) == 0 => Pattern::Equal,
            _ => Pattern::Other,
        }
    }

    /// Loads the active lanes with what `fetch` gives for an offset and a size.
    #[inline(always)]
    fn load_lanes(&self, lanes: &mut [u32; N], fetch: impl Fn(usize, &mut [u8])) {
        let element = self.layout.element;
        for lane in active_lanes(self.exec) {
            let (mut bytes, offset, value) = ([0; 4], self.offsets[lane % N] as usize, &mut lanes[lane % N]);
            match element.bytes {
                1 => fetch(offset, &mut bytes[..1]),
                2 => fetch(offset, &mut bytes[..2]),
                _ => fetch(offset, &mut bytes),
            }
            *value = element.load(self.op.kept(*value), u32::from_le_bytes(bytes));
        }
    }

    #[inline(always)]
    fn store_lanes(&self, lanes: &[u32; N], mut put: impl FnMut(usize, &[u8])) {
        let element = self.layout.element;
        for lane in active_lanes(self.exec) {
            let (bytes, offset) = (element.store(lanes[lane % N]).to_le_bytes(), self.offsets[lane % N] as usize);
            match element.bytes {
                1 => put(offset, &bytes[..1]),
                2 => put(offset, &bytes[..2]),
                _ => put(offset, &bytes),
            }
        }
    }

    #[inline(always)]
    fn load(&self, memory: &[u8], registers: &mut RegisterFile) -> Option<()> {
        let pattern = self.pattern();
        for &(vector, distance) in &self.layout.moves {
            let memory = &memory[distance as usize * self.spread..];
            let dword = |offset: u32| {
                memory.get(offset as usize..).and_then(<[u8]>::first_chunk).map_or(0, |it| u32::from_le_bytes(*it))
            };
            let lanes: &mut [u32; N] = vector.lanes_mut(registers, 0).try_into().ok()?;
            let chunks = lanes.as_chunks_mut::<CHUNK>().0.iter_mut().zip(self.offsets.iter().step_by(CHUNK));
            match pattern {
                Pattern::Equal => chunks.for_each(|(chunk, &offset)| *chunk = [dword(offset); CHUNK]),
                Pattern::Consecutive => {
                    chunks.for_each(|(chunk, &offset)| {
                        *chunk = bytemuck::pod_read_unaligned(&memory[offset as usize..][..4 * CHUNK])
                    });
                }
                Pattern::Other if self.moves_dwords() && is_full::<N>(self.exec) => {
                    *lanes = each(|lane| dword(self.offsets[lane]))
                }
                Pattern::Other => {
                    self.load_lanes(lanes, |offset, out| out.copy_from_slice(&memory[offset..][..out.len()]))
                }
            }
        }
        Some(())
    }

    #[inline(always)]
    fn store(&self, memory: &mut [u8], registers: &RegisterFile) -> Option<()> {
        let consecutive = self.pattern() == Pattern::Consecutive;
        for &(vector, distance) in &self.layout.moves {
            let memory = &mut memory[distance as usize * self.spread..];
            let lanes: &[u32; N] = vector.lanes(registers, 0).try_into().ok()?;
            if consecutive {
                for (chunk, &offset) in lanes.as_chunks::<CHUNK>().0.iter().zip(self.offsets.iter().step_by(CHUNK)) {
                    memory[offset as usize..][..4 * CHUNK].copy_from_slice(bytemuck::bytes_of(chunk));
                }
            } else {
                self.store_lanes(lanes, |offset, bytes| memory[offset..][..bytes.len()].copy_from_slice(bytes));
            }
        }
        Some(())
    }

    #[inline(always)]
    fn load_across_pages(&self, region: &Region, start: usize, registers: &mut RegisterFile) -> Option<()> {
        let consecutive = self.pattern() == Pattern::Consecutive;
        for &(vector, distance) in &self.layout.moves {
            let start = start + distance as usize * self.spread;
            let lanes: &mut [u32; N] = vector.lanes_mut(registers, 0).try_into().ok()?;
            if consecutive {
                for (chunk, &offset) in
                    lanes.as_chunks_mut::<CHUNK>().0.iter_mut().zip(self.offsets.iter().step_by(CHUNK))
                {
                    region.read(start + offset as usize, bytemuck::bytes_of_mut(chunk));
                }
            } else {
                self.load_lanes(lanes, |offset, out| region.read(start + offset, out));
            }
        }
        Some(())
    }

    #[inline(always)]
    fn store_across_pages(&self, region: &mut Region, start: usize, registers: &RegisterFile) -> Option<()> {
        for &(vector, distance) in &self.layout.moves {
            let start = start + distance as usize * self.spread;
            self.store_lanes(vector.lanes(registers, 0).try_into().ok()?, |offset, bytes| {
                region.write(start + offset, bytes)
            });
        }
        Some(())
    }
}
