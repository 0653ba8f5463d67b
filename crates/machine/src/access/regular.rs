//! The kernels of the commonest vector accesses: whole dwords in all lanes, at regular addresses.

use std::cell::Cell;

use multiversion::multiversion;

use super::pattern::{Pattern, bounds_of_starts};
use super::{Address, VectorAccess};
use crate::RegionKind;
use crate::float::Mode;
use crate::isa::{Family, File, Isa, scalar};
use crate::memory::PAGE_SIZE;
use crate::quick::{Kernel, Quick, Reach, Work};
use crate::registers::{ROW_LANES, RegisterFile, Row};
use crate::scalar::Plain;
use crate::simd::{self, CHUNK_LANES, Chunk, Host, host};

/// Lanes that are moved as one.
const RUN: usize = 16;
const RUNS: usize = ROW_LANES / RUN;
const RUN_BYTES: usize = 4 * RUN;

/// A load or store of whole VGPRs. Registers are given by their first row.
#[derive(Debug)]
pub struct WaveAccess {
    address: u32,
    /// The scalar base of a global access whose VGPR holds only an offset.
    base: Plain,
    has_pair: bool,
    offset: i64,
    /// Each register, and how far its bytes lie from the lane's address.
    moves: Box<[(u32, u32)]>,
    /// From the lane's address to the end of its last byte.
    extent: u32,
    /// The bits of MODE that may change which VGPR is meant.
    indexing_bits: u32,
    region: Cell<usize>,
}

/// The kernel of an access, if it has one, and how many VGPRs must have memory for it.
pub(super) fn lower(op: &VectorAccess, isa: Isa) -> Option<(Quick, u16)> {
    let (layout, address) = (op.layout.as_ref()?, op.vector_address?);
    let is_lds = match op.address {
        // Before gfx9, M0 limits LDS.
        Address::Lds if isa.family() >= Family::Gfx9 => true,
        Address::Global | Address::Flat => false,
        _ => return None,
    };
    let registers = || layout.moves.iter().map(|(vector, _)| vector);
    if !layout.element.is_whole_dwords() || registers().any(|vector| vector.file != File::Vector) {
        return None;
    }
    let rows = (isa.wave().lanes() / ROW_LANES) as u32;
    let access = WaveAccess {
        address: u32::from(address.first) * rows,
        base: op.base.map_or(Some(Plain::default()), |base| base.as_plain())?,
        has_pair: address.count > 1,
        offset: op.offset,
        moves: layout.moves.iter().map(|(vector, distance)| (u32::from(vector.first) * rows, *distance)).collect(),
        extent: layout.extent,
        indexing_bits: Mode::new(isa.family(), 0).indexing_bits(),
        region: Cell::default(),
    };
    let vgprs = registers().map(|vector| vector.first + 1).fold(address.first + address.count, u16::max);
    Some((Quick::new(kernel(rows == 2, is_lds, layout.stores), Work::Access(access)), vgprs))
}

#[multiversion(targets("x86_64+avx2+fma+bmi1+bmi2+lzcnt+popcnt"))]
fn kernel(is_wave64: bool, is_lds: bool, stores: bool) -> Kernel {
    macro_rules! of_size {
        ($rows:literal) => {
            match (is_lds, stores) {
                (false, false) => |work, file, reach| global::<$rows, false>(work, file, reach, host!()).is_some(),
                (false, true) => |work, file, reach| global::<$rows, true>(work, file, reach, host!()).is_some(),
                (true, false) => |work, file, reach| lds::<$rows, false>(work, file, reach, host!()).is_some(),
                (true, true) => |work, file, reach| lds::<$rows, true>(work, file, reach, host!()).is_some(),
            }
        };
    }
    if is_wave64 { of_size!(2) } else { of_size!(1) }
}

/// A wave's offsets, if they have a pattern.
struct Runs<const ROWS: usize> {
    starts: [[u32; RUNS]; ROWS],
    pattern: Pattern,
}

#[inline(always)]
fn rows<const ROWS: usize>(registers: &RegisterFile, first: u32) -> Option<&[Row; ROWS]> {
    registers.vgpr_rows().get(first as usize..first as usize + ROWS)?.try_into().ok()
}

#[inline(always)]
fn runs_mut<const ROWS: usize>(registers: &mut RegisterFile, first: u32) -> Option<&mut [[Chunk; RUN / CHUNK_LANES]]> {
    Some(bytemuck::cast_slice_mut(registers.vgpr_rows_mut().get_mut(first as usize..first as usize + ROWS)?))
}

impl<const ROWS: usize> Runs<ROWS> {
    /// Of the address register, if all lanes are active.
    #[inline(always)]
    fn find(access: &WaveAccess, registers: &RegisterFile, host: impl Host) -> Option<Self> {
        let exec = &registers.scalar[usize::from(scalar::EXEC)..];
        if exec[0] & exec[ROWS - 1] != u32::MAX || registers.mode.bits & access.indexing_bits != 0 {
            return None;
        }
        let offsets = rows::<ROWS>(registers, access.address)?;
        let pattern = Pattern::find::<RUN>(bytemuck::must_cast_slice(offsets), host)?;
        let mut starts = [[0; RUNS]; ROWS];
        for (row, starts) in offsets.iter().zip(&mut starts) {
            *starts = [row.0[0], row.0[RUN]];
        }
        Some(Self { starts, pattern })
    }

    #[inline(always)]
    fn starts(&self) -> &[u32] {
        self.starts.as_flattened()
    }

    #[inline(always)]
    fn bounds(&self) -> (u32, u32) {
        bounds_of_starts::<1>(self.starts())
    }

    /// From a run's first byte to the end of its last.
    #[inline(always)]
    fn length(&self, access: &WaveAccess) -> usize {
        access.extent as usize + self.pattern.width::<RUN>() as usize
    }

    /// `memory` holds, for each run, the [`Self::length`] bytes at its start.
    #[inline(always)]
    fn load(&self, access: &WaveAccess, memory: [[&[u8]; RUNS]; ROWS], registers: &mut RegisterFile) -> Option<()> {
        for &(first, distance) in &access.moves {
            let distance = distance as usize;
            for (chunks, bytes) in runs_mut::<ROWS>(registers, first)?.iter_mut().zip(memory.as_flattened()) {
                *chunks = match self.pattern {
                    Pattern::Consecutive => bytemuck::pod_read_unaligned(bytes.get(distance..distance + RUN_BYTES)?),
                    Pattern::Equal => {
                        let value = bytemuck::pod_read_unaligned(bytes.get(distance..distance + 4)?);
                        [simd::chunk([value; CHUNK_LANES]); RUN / CHUNK_LANES]
                    }
                };
            }
        }
        Some(())
    }

    /// For consecutive offsets, with `memory` starting at the offset `origin`.
    #[inline(always)]
    fn store(&self, access: &WaveAccess, memory: &mut [u8], origin: u32, registers: &RegisterFile) -> Option<()> {
        for &(first, distance) in &access.moves {
            let runs: &[[u8; RUN_BYTES]] = bytemuck::cast_slice(rows::<ROWS>(registers, first)?);
            for (lanes, start) in runs.iter().zip(self.starts()) {
                let offset = (start - origin) as usize + distance as usize;
                memory.get_mut(offset..offset + RUN_BYTES)?.copy_from_slice(lanes);
            }
        }
        Some(())
    }
}

#[inline(always)]
fn lds<const ROWS: usize, const STORES: bool>(
    work: &Work,
    registers: &mut RegisterFile,
    reach: &mut Reach<'_>,
    host: impl Host,
) -> Option<()> {
    let Work::Access(access) = work else { return None };
    let runs = Runs::<ROWS>::find(access, registers, host)?;
    let (memory, length) = (reach.lds.get_mut(access.offset as usize..)?, runs.length(access));
    (u64::from(runs.bounds().1) + length as u64 <= memory.len() as u64).then_some(())?;
    if STORES {
        return if runs.pattern == Pattern::Consecutive { runs.store(access, memory, 0, registers) } else { None };
    }
    let mut slices = [[&[][..]; RUNS]; ROWS];
    for (bytes, &start) in slices.as_flattened_mut().iter_mut().zip(runs.starts()) {
        *bytes = memory.get(start as usize..start as usize + length)?;
    }
    runs.load(access, slices, registers)
}

#[inline(always)]
fn global<const ROWS: usize, const STORES: bool>(
    work: &Work,
    registers: &mut RegisterFile,
    reach: &mut Reach<'_>,
    host: impl Host,
) -> Option<()> {
    let Work::Access(access) = work else { return None };
    let runs = Runs::<ROWS>::find(access, registers, host)?;
    let ((least, most), length) = (runs.bounds(), runs.length(access));
    let origin = if access.has_pair {
        let highs = rows::<ROWS>(registers, access.address + ROWS as u32)?;
        let high = highs[0].0[0];
        let mut is_one_half = most <= u32::MAX - RUN_BYTES as u32;
        for row in highs {
            is_one_half &= Pattern::Equal.holds::<RUN>(&row.0, |_| high, host);
        }
        is_one_half.then_some(u64::from(high) << 32)?
    } else {
        // Beyond this, targets differ in whether an offset is signed.
        (most <= i32::MAX as u32 - RUN_BYTES as u32).then(|| access.base.read(registers))?
    };
    // No region lies in an aperture, so a flat address that is found in one is a global address.
    let address = |start: u32| origin.wrapping_add_signed(access.offset).wrapping_add(start.into());
    let span = ((most - least) as usize).checked_add(length)?;
    let region = reach.memory.regions_mut().get_mut(access.region.get()).filter(|it| it.kind == RegionKind::Buffer);
    let Some((offset, region)) = region.and_then(|region| Some((region.offset_of(address(least), span)?, region)))
    else {
        reach.memory.remember(address(least), &access.region);
        return None;
    };
    if STORES {
        let page = region.own_page(offset / PAGE_SIZE).filter(|_| runs.pattern == Pattern::Consecutive)?;
        return runs.store(access, page[offset % PAGE_SIZE..].get_mut(..span)?, least, registers);
    }
    let mut slices = [[&[][..]; RUNS]; ROWS];
    for (bytes, &start) in slices.as_flattened_mut().iter_mut().zip(runs.starts()) {
        *bytes = region.in_one_page(offset + (start - least) as usize, length)?;
    }
    runs.load(access, slices, registers)
}
