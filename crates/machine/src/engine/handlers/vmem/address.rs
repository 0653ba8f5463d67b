//! The address stage: from an instruction's registers to where all of a wave's lanes go. It gives `None` unless they
//! go to one space, at 32-bit offsets from one base.

use std::cell::Cell;

use wavestep_code::isa::layout::buffer::{Addressing, Form, Position};
use wavestep_code::isa::layout::descriptor::Field::BaseAddress;

use super::pattern::{all_equal, any_negative, bounds, fold, is_full};
use crate::engine::operands::WaveAccess;
use crate::engine::simd::{self, CHUNKS, Host};
use crate::semantics::vmem::access::{Address, VectorAccess};
use crate::semantics::vmem::address::{descriptor, scratch_base};
use crate::state::access::Space;
use crate::state::address::{PRIVATE_BASE, SHARED_BASE, interleave};
use crate::state::registers::{ROW_LANES, RegisterFile, active_lanes};

/// What the lanes' offsets count from. [`Space::Scratch`] means that a lane's dwords are interleaved with the others'.
#[derive(Clone, Copy)]
pub struct Base {
    pub space: Space,
    pub address: u64,
    /// The active lanes that are wholly out of a descriptor's range. They have another lane's offset.
    pub dropped: u64,
}

impl Base {
    #[inline(always)]
    fn new(space: Space, address: u64) -> Self {
        Self { space, address, dropped: 0 }
    }

    #[inline(always)]
    fn global(address: u64) -> Self {
        Self::new(Space::Global, address)
    }

    /// What the distances between a lane's registers are multiplied by.
    #[inline(always)]
    pub fn spread<const N: usize>(self) -> usize {
        if self.space == Space::Scratch { N } else { 1 }
    }
}

/// For a global or flat instruction, given the low and high dwords of its address VGPRs. In an aperture, the base is
/// what is still to be added to each offset there.
#[inline(always)]
fn global_base<const N: usize>(
    access: &WaveAccess,
    registers: &RegisterFile,
    lows: &[u32; N],
    highs: Option<&[u32; N]>,
    host: impl Host,
) -> Option<Base> {
    let constant = access.base.read(registers).wrapping_add_signed(access.offset);
    let Some(highs) = highs else {
        return if access.has_signed_offsets && any_negative(lows, host) { None } else { Some(Base::global(constant)) };
    };
    let space = match u64::from(highs[0]) << 32 {
        _ if !all_equal(highs, host) => return None,
        SHARED_BASE => Space::Lds,
        PRIVATE_BASE if !registers.features().lane_in_private_address => Space::Scratch,
        high => return Some(Base::global(high.wrapping_add(constant))),
    };
    let stays_in_aperture = access.kind == Address::Flat && access.offset >= 0 && !any_negative(lows, host);
    stays_in_aperture.then_some(Base::new(space, constant))
}

/// For any load or store. Fills in each lane's offset. An inactive lane gets one that widens their bounds no further.
#[inline(always)]
pub fn resolve<const N: usize>(
    op: &VectorAccess,
    access: &WaveAccess,
    registers: &RegisterFile,
    offsets: &mut [u32; N],
    host: impl Host,
) -> Option<Base> {
    let exec = registers.exec();
    if let Some(vector) = access.address {
        copy_active(vector.lanes(registers, 0).first_chunk()?, exec, offsets, host);
    }
    let base = match (access.kind, access.address) {
        (Address::Lds, _) => Base::new(Space::Lds, access.offset as u64),
        (Address::Scratch, _) => {
            Base::new(Space::Scratch, access.base.read(registers).wrapping_add_signed(access.offset))
        }
        (Address::Buffer { form, .. }, _) => through_descriptor(op, access, form, registers, offsets)?,
        (Address::Global | Address::Flat, Some(pair)) if pair.count > 1 => {
            let mut highs = [0; N];
            copy_active(pair.lanes(registers, 1).first_chunk()?, exec, &mut highs, host);
            global_base(access, registers, offsets, Some(&highs), host)?
        }
        (Address::Global | Address::Flat, Some(_)) => global_base(access, registers, offsets, None, host)?,
        _ => return None,
    };
    if base.space == Space::Global {
        return Some(base);
    }
    // Sums in LDS and scratch wrap at 32 bits.
    add(offsets, base.address);
    if base.space == Space::Lds { Some(Base { address: 0, ..base }) } else { interleaved(access, registers, offsets) }
}

/// Copies a register, with the first active lane's value in all that are inactive.
#[inline(always)]
fn copy_active<const N: usize>(from: &[u32; N], exec: u64, to: &mut [u32; N], host: impl Host) {
    if is_full::<N>(exec) {
        *to = *from;
        return;
    }
    let first = from[exec.trailing_zeros() as usize % N];
    for row in 0..N / ROW_LANES {
        let filled = [simd::splat(first); CHUNKS].map(Cell::new);
        let values: [u32; ROW_LANES] = from.as_chunks().0[row];
        host.blend(&filled, &bytemuck::cast(values), (exec >> (row * ROW_LANES)) as u32);
        to.as_chunks_mut::<ROW_LANES>().0[row] = bytemuck::cast(filled.map(Cell::into_inner));
    }
}

#[inline(always)]
fn add<const N: usize>(offsets: &mut [u32; N], constant: u64) {
    for offset in offsets {
        *offset = offset.wrapping_add(constant as u32);
    }
}

/// Turns offsets in each lane's private memory into offsets in the wave's scratch.
#[inline(always)]
fn interleaved<const N: usize>(access: &WaveAccess, registers: &RegisterFile, offsets: &mut [u32; N]) -> Option<Base> {
    const FAR: u32 = !0 << 24;
    let is_awkward = fold(offsets, 0, |all, offset| all | offset) & (FAR | (access.element.bytes.min(4) - 1)) != 0;
    for (lane, offset) in offsets.iter_mut().enumerate() {
        *offset = interleave(*offset, lane, N) as u32;
    }
    (!is_awkward).then_some(Base::new(Space::Scratch, scratch_base(registers)))
}

/// The instruction's descriptor with a base address of 0, and that address. A loop mostly changes nothing else in it.
#[inline(always)]
fn addressing(
    op: &VectorAccess,
    access: &WaveAccess,
    form: Form,
    registers: &RegisterFile,
) -> Option<(Addressing, u64)> {
    let descriptor = descriptor(registers, op.base);
    let rest = descriptor.with(BaseAddress, 0).ok()?;
    if access.addressing.get().is_none_or(|known| known.descriptor != rest) {
        access.addressing.set(Some(Addressing::new(rest, form)));
    }
    Some((access.addressing.get()?, descriptor.get(BaseAddress)))
}

/// `None` also if a part of a lane is out of the descriptor's range, or any of it where addresses are not linear.
#[inline(always)]
fn through_descriptor<const N: usize>(
    op: &VectorAccess,
    access: &WaveAccess,
    form: Form,
    registers: &RegisterFile,
    offsets: &mut [u32; N],
) -> Option<Base> {
    let (addressing, base) = addressing(op, access, form, registers)?;
    let (size, exec) = (access.element.bytes.min(4), registers.exec());
    if !addressing.is_linear() || form.idxen || form.addr64 || op.offset < 0 {
        return by_position(op, access, &addressing, registers, offsets).map(|()| Base::global(base));
    }
    let start = addressing.position(0, 0, 0, op.scalar_offset.read(registers) as u32);
    let admits = |offset: u32, piece| addressing.admits(Position { offset: offset.into(), ..start }, piece, size);
    add(offsets, op.offset as u64);
    let (least, most) = bounds(offsets);
    if i64::from(least) < op.offset || addressing.skips() {
        return None;
    }
    let last_piece = access.extent - size;
    let dropped = if admits(most, last_piece) { 0 } else { drop_lanes(offsets, last_piece, &admits)? & exec };
    Some(Base { dropped, ..Base::global(base + addressing.address(start, 0)) })
}

/// Finds the lanes that are wholly out of range, which is how Triton masks them, and gives them another's offset.
/// `admits` takes an offset and a piece, and refuses all offsets beyond one that it refuses.
#[inline(never)]
fn drop_lanes(offsets: &mut [u32], last_piece: u32, admits: &dyn Fn(u32, u32) -> bool) -> Option<u64> {
    let (mut highest_kept, mut lowest_dropped, mut dropped) = (None, None, 0);
    for (lane, &offset) in offsets.iter().enumerate().rev() {
        if Some(offset) <= highest_kept {
            continue;
        }
        if lowest_dropped.is_some_and(|lowest| offset >= lowest) {
            dropped |= 1 << lane;
        } else if admits(offset, last_piece) {
            highest_kept = Some(offset);
        } else if admits(offset, 0) {
            return None;
        } else {
            (lowest_dropped, dropped) = (Some(offset), dropped | 1 << lane);
        }
    }
    offsets.iter_mut().for_each(|offset| *offset = highest_kept.unwrap_or(0).min(*offset));
    Some(dropped)
}

/// For indexed and swizzled buffers: works out each lane's offset by itself.
#[inline(never)]
fn by_position(
    op: &VectorAccess,
    access: &WaveAccess,
    addressing: &Addressing,
    registers: &RegisterFile,
    offsets: &mut [u32],
) -> Option<()> {
    let (size, exec) = (access.element.bytes.min(4), registers.exec());
    for (count, lane) in active_lanes(exec).enumerate() {
        let position = op.position(registers, addressing, lane);
        let whole =
            !addressing.is_swizzled() || (position.offset | position.soffset) % 4 + u64::from(access.extent) <= 4;
        let offset = addressing.address(position, 0).try_into().ok();
        let offset = offset.filter(|_| whole && addressing.admits(position, access.extent - size, size))?;
        if count == 0 { offsets.fill(offset) } else { offsets[lane] = offset }
    }
    Some(())
}
