//! The address stage: from an instruction's registers to where all of a wave's lanes go. It gives `None` unless they
//! go to one space, at 32-bit offsets from one base.

use wavestep_code::isa::layout::buffer::{Form, Position};

use super::pattern::{all_equal, any_negative, bounds, fold, is_full};
use crate::engine::operands::WaveAccess;
use crate::engine::simd::Host;
use crate::semantics::vmem::access::{Address, VectorAccess};
use crate::semantics::vmem::address::scratch_base;
use crate::state::access::Space;
use crate::state::address::{PRIVATE_BASE, SHARED_BASE, interleave};
use crate::state::registers::{RegisterFile, active_lanes};

/// What the lanes' offsets count from. [`Space::Scratch`] means that a lane's dwords are interleaved with the others'.
#[derive(Clone, Copy)]
pub struct Base {
    pub space: Space,
    pub address: u64,
}

impl Base {
    #[inline(always)]
    fn global(address: u64) -> Self {
        Self { space: Space::Global, address }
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
pub fn global_base<const N: usize>(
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
    stays_in_aperture.then_some(Base { space, address: constant })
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
        copy_active(vector.lanes(registers, 0).first_chunk()?, exec, offsets);
    }
    let base = match (access.kind, access.address) {
        (Address::Lds, _) => Base { space: Space::Lds, address: access.offset as u64 },
        (Address::Scratch, _) => {
            Base { space: Space::Scratch, address: access.base.read(registers).wrapping_add_signed(access.offset) }
        }
        (Address::Buffer { form, .. }, _) => through_descriptor(op, access, form, registers, offsets)?,
        (Address::Global | Address::Flat, Some(pair)) if pair.count > 1 => {
            let mut highs = [0; N];
            copy_active(pair.lanes(registers, 1).first_chunk()?, exec, &mut highs);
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

/// Turns offsets in each lane's private memory into offsets in the wave's scratch.
#[inline(always)]
fn interleaved<const N: usize>(access: &WaveAccess, registers: &RegisterFile, offsets: &mut [u32; N]) -> Option<Base> {
    const FAR: u32 = !0 << 24;
    let is_awkward = fold(offsets, 0, |all, offset| all | offset) & (FAR | (access.element.bytes.min(4) - 1)) != 0;
    for (lane, offset) in offsets.iter_mut().enumerate() {
        *offset = interleave(*offset, lane, N) as u32;
    }
    (!is_awkward).then_some(Base { space: Space::Scratch, address: scratch_base(registers) })
}

/// `None` also if any active lane is out of the descriptor's range.
#[inline(always)]
fn through_descriptor<const N: usize>(
    op: &VectorAccess,
    access: &WaveAccess,
    form: Form,
    registers: &RegisterFile,
    offsets: &mut [u32; N],
) -> Option<Base> {
    let (addressing, size, exec) = (op.addressing(registers, form), access.element.bytes.min(4), registers.exec());
    let admitted = |position| addressing.admits(position, access.extent - size, size);
    let first = op.position(registers, &addressing, exec.trailing_zeros() as usize);
    if addressing.is_linear() && !form.idxen && !form.addr64 && op.offset >= 0 {
        add(offsets, op.offset as u64);
        let (least, most) = bounds(offsets);
        let fits = i64::from(least) >= op.offset && admitted(Position { offset: most.into(), ..first });
        return fits.then_some(Base::global(addressing.address(Position { offset: 0, ..first }, 0)));
    }
    let origin = addressing.address(Position::default(), 0);
    offsets.fill(addressing.address(first, 0).wrapping_sub(origin).try_into().ok()?);
    for lane in active_lanes(exec) {
        let position = op.position(registers, &addressing, lane);
        let whole =
            !addressing.is_swizzled() || (position.offset | position.soffset) % 4 + u64::from(access.extent) <= 4;
        let offset = addressing.address(position, 0).wrapping_sub(origin).try_into().ok();
        offsets[lane % N] = offset.filter(|_| whole && admitted(position))?;
    }
    Some(Base::global(origin))
}
