//! The handlers of loads and stores: whole VGPRs, to or from LDS or a buffer, at addresses that have a pattern.
//!
//! If one declines, a load has changed nothing, and a store has written only bytes that the mover will write again.
//!
//! Loops here are written with `for`, since an iterator's method that is not inlined would be compiled without the
//! host's SIMD features.

use std::ops::Range;

use multiversion::multiversion;
use wavestep_code::isa::scalar;

use super::pattern::{Pattern, all_equal};
use crate::engine::micro_op::{Context, Handler, handler};
use crate::engine::operands::{Operands, WaveAccess};
use crate::engine::simd::{self, CHUNK_LANES, CHUNKS, Chunk, Host, host};
use crate::semantics::vmem::access::VectorOperand;
use crate::state::memory::{PREFETCH_DISTANCE, Region, RegionKind};
use crate::state::registers::{LaneRow, ROW_LANES, RegisterFile};

/// How many neighbouring lanes must have one pattern, and the bytes of their dwords.
const RUN: usize = 16;
const RUN_BYTES: usize = 4 * RUN;
const RUN_CHUNKS: usize = RUN / CHUNK_LANES;
const MOST_RUNS: usize = 64 / RUN;
/// How many of its own strides ahead a load of a tile asks for memory.
const STRIDES_AHEAD: u64 = 8;

#[multiversion(targets("x86_64+avx512dq+bmi1+bmi2+lzcnt+popcnt", "x86_64+avx2+fma+bmi1+bmi2+lzcnt+popcnt"))]
pub fn handler(is_wave64: bool, is_lds: bool, access: &WaveAccess) -> Handler {
    macro_rules! compiled {
        ($lanes:literal, $stores:literal) => {
            match (is_lds, access.moves.len()) {
                (true, _) => handler!(=> in_lds::<$lanes, $stores>),
                (false, 1) => handler!(=> global_dword::<$lanes, $stores>),
                (false, _) => global_runs::<$lanes, $stores>,
            }
        };
    }
    match (is_wave64, access.stores) {
        (false, false) => compiled!(32, false),
        (false, true) => compiled!(32, true),
        (true, false) => compiled!(64, false),
        (true, true) => compiled!(64, true),
    }
}

#[multiversion(targets("x86_64+avx512dq+bmi1+bmi2+lzcnt+popcnt", "x86_64+avx2+fma+bmi1+bmi2+lzcnt+popcnt"))]
#[inline(never)]
fn global_runs<const N: usize, const STORES: bool>(
    operands: &Operands,
    registers: &mut RegisterFile,
    context: &mut Context<'_>,
) -> bool {
    in_runs::<N, false, STORES>(operands, registers, context, host!()).is_some() || declined()
}

#[inline(always)]
fn in_lds<const N: usize, const STORES: bool>(
    operands: &Operands,
    registers: &mut RegisterFile,
    context: &mut Context<'_>,
    host: impl Host,
) -> bool {
    in_runs::<N, true, STORES>(operands, registers, context, host).is_some() || declined()
}

#[inline(always)]
fn global_dword<const N: usize, const STORES: bool>(
    operands: &Operands,
    registers: &mut RegisterFile,
    context: &mut Context<'_>,
    host: impl Host,
) -> bool {
    coalesced::<N, STORES>(operands, registers, context, host).is_some()
        || global_runs::<N, STORES>(operands, registers, context)
}

/// A real call, from which the compiler learns that each branch to it is rare.
#[cold]
#[inline(never)]
fn declined() -> bool {
    std::hint::black_box(false)
}

/// An instruction's lanes: which are active, and their offsets from one address.
struct Lanes<'a, const N: usize> {
    access: &'a WaveAccess,
    exec: [u32; 2],
    origin: u64,
    /// A run of lanes that starts beyond this offset may wrap around, or have a sign.
    last_start: u32,
}

impl<'a, const N: usize> Lanes<'a, N> {
    /// In global memory all lanes must be active, since the others may point anywhere.
    #[inline(always)]
    fn of<'r, const LDS: bool>(
        operands: &'a Operands,
        registers: &'r RegisterFile,
        host: impl Host,
    ) -> Option<(Self, &'r [u32; N])> {
        let Operands::Access(access @ WaveAccess { address: Some(address), .. }) = operands else { return None };
        let exec = [0, N / ROW_LANES - 1].map(|row| registers.scalar[usize::from(scalar::EXEC) + row]);
        if !LDS && exec[0] & exec[1] != u32::MAX || registers.mode.moves_vgprs() {
            return None;
        }
        let vgprs = bytemuck::must_cast_slice::<LaneRow, u32>(registers.vgpr_rows()).as_chunks::<N>().0;
        let offsets = vgprs.get(usize::from(address.first))?;
        let (base, last_offset) = if LDS {
            (0, u32::MAX)
        } else if address.count == 1 {
            (access.base.read(registers), i32::MAX as u32)
        } else {
            // No region lies in an aperture, so an address in one finds none.
            let highs = vgprs.get(usize::from(address.first) + 1)?;
            (all_equal(highs, host).then_some(u64::from(highs[0]) << 32)?, u32::MAX)
        };
        // An offset in LDS has 32 bits, which spares later sums a check.
        let origin = if LDS { u64::from(access.offset as u32) } else { base.wrapping_add_signed(access.offset) };
        Some((Self { access, exec, origin, last_start: last_offset - 4 * N as u32 }, offsets))
    }

    #[inline(always)]
    fn address<const LDS: bool>(&self, start: u32) -> Option<u64> {
        (LDS || start <= self.last_start).then_some(self.origin.wrapping_add(start.into()))
    }
}

/// The region that the instruction went to last, unless it has rules of its own.
#[inline(always)]
fn region<'a, const STORES: bool>(access: &WaveAccess, context: &'a mut Context<'_>) -> Option<&'a mut Region> {
    let region = context.memory.region_mut(access.region.get())?;
    (if STORES { region.kind == RegionKind::Buffer } else { region.kind != RegionKind::Scratch }).then_some(region)
}

#[inline(always)]
fn rows<const N: usize>(registers: &mut RegisterFile, vector: VectorOperand) -> Option<&mut [LaneRow]> {
    let first = usize::from(vector.first) * (N / ROW_LANES);
    registers.vgpr_rows_mut().get_mut(first..first + N / ROW_LANES)
}

/// Each lane moves one dword of global memory, which follows its neighbour's.
#[inline(always)]
fn coalesced<const N: usize, const STORES: bool>(
    operands: &Operands,
    registers: &mut RegisterFile,
    context: &mut Context<'_>,
    host: impl Host,
) -> Option<()> {
    let (lanes, offsets) = Lanes::<N>::of::<false>(operands, registers, host)?;
    Pattern::Consecutive.holds::<N>(offsets, host).then_some(())?;
    let (address, region) = (lanes.address::<false>(offsets[0])?, region::<STORES>(lanes.access, context)?);
    let data: &mut [u8] = bytemuck::must_cast_slice_mut(rows::<N>(registers, lanes.access.moves.first()?.0)?);
    if STORES {
        region.at_mut(address, 4 * N)?.copy_from_slice(data);
    } else {
        data.copy_from_slice(region.at(address, 4 * N)?);
        region.prefetch((address - region.address) as usize + PREFETCH_DISTANCE, 4 * N);
    }
    Some(())
}

enum Target<'a> {
    Lds(&'a mut [u8]),
    Global(&'a mut Region),
}

#[inline(always)]
fn range(address: u64, length: usize) -> Option<Range<usize>> {
    Some(address as usize..usize::try_from(address + length as u64).ok()?)
}

impl Target<'_> {
    #[inline(always)]
    fn at(&self, address: u64, length: usize) -> Option<&[u8]> {
        match self {
            Self::Lds(bytes) => bytes.get(range(address, length)?),
            Self::Global(region) => region.at(address, length),
        }
    }

    #[inline(always)]
    fn at_mut(&mut self, address: u64, length: usize) -> Option<&mut [u8]> {
        match self {
            Self::Lds(bytes) => bytes.get_mut(range(address, length)?),
            Self::Global(region) => region.at_mut(address, length),
        }
    }
}

/// Within each run of lanes the offsets are equal or consecutive. The runs themselves may start anywhere.
#[inline(always)]
fn in_runs<const N: usize, const LDS: bool, const STORES: bool>(
    operands: &Operands,
    registers: &mut RegisterFile,
    context: &mut Context<'_>,
    host: impl Host,
) -> Option<()> {
    let (lanes, offsets) = Lanes::<N>::of::<LDS>(operands, registers, host)?;
    let mut addresses = [0; MOST_RUNS];
    for run in 0..N / RUN {
        addresses[run] = lanes.address::<LDS>(offsets[run * RUN])?;
    }
    let target = if LDS { Target::Lds(context.lds) } else { Target::Global(region::<STORES>(lanes.access, context)?) };
    if let Target::Global(region) = &target
        && !STORES
    {
        let stride = addresses[0].wrapping_sub(lanes.access.last_address.replace(addresses[0]));
        let ahead = stride.wrapping_mul(STRIDES_AHEAD).wrapping_sub(region.address);
        for address in &addresses[..N / RUN] {
            region.prefetch(address.wrapping_add(ahead) as usize, RUN_BYTES);
            region.prefetch((address.wrapping_sub(region.address) as usize).wrapping_add(RUN_BYTES), RUN_BYTES);
        }
    }
    if !STORES && offsets[0] == offsets[1] {
        Pattern::Equal.holds::<RUN>(offsets, host).then_some(())?;
        return load::<N, LDS>(&lanes, Pattern::Equal, addresses, &target, registers, host);
    }
    Pattern::Consecutive.holds::<RUN>(offsets, host).then_some(())?;
    match STORES {
        true => store::<N, LDS>(&lanes, addresses, target, registers, host),
        false => load::<N, LDS>(&lanes, Pattern::Consecutive, addresses, &target, registers, host),
    }
}

#[inline(always)]
fn load<const N: usize, const LDS: bool>(
    lanes: &Lanes<'_, N>,
    pattern: Pattern,
    addresses: [u64; MOST_RUNS],
    target: &Target<'_>,
    registers: &mut RegisterFile,
    host: impl Host,
) -> Option<()> {
    let size = if pattern == Pattern::Equal { 4 } else { RUN_BYTES };
    // All runs are found before a register is written.
    let mut runs = [&[][..]; MOST_RUNS];
    for run in 0..N / RUN {
        runs[run] = target.at(addresses[run], lanes.access.extent as usize + (size - 4))?;
    }
    for &(vector, distance) in &lanes.access.moves {
        let (rows, distance) = (simd::shared(rows::<N>(registers, vector)?), distance as usize);
        for row in 0..N / ROW_LANES {
            let mut new = [simd::zero(); CHUNKS];
            simd::for_each_chunk!(|at| {
                let bytes = runs[(row * CHUNKS + at) / RUN_CHUNKS].get(distance..distance + size)?;
                new[at] = match pattern {
                    Pattern::Equal => simd::splat(bytemuck::pod_read_unaligned(bytes)),
                    Pattern::Consecutive => read_chunk(bytes, at * CHUNK_LANES % RUN / CHUNK_LANES),
                };
            });
            host.blend(&rows[row], &new, if LDS { lanes.exec[row] } else { u32::MAX });
        }
    }
    Some(())
}

#[inline(always)]
fn store<const N: usize, const LDS: bool>(
    lanes: &Lanes<'_, N>,
    addresses: [u64; MOST_RUNS],
    mut target: Target<'_>,
    registers: &mut RegisterFile,
    host: impl Host,
) -> Option<()> {
    // A store that faults or goes out of range must have written nothing.
    for &address in &addresses[..N / RUN] {
        target.at(address, lanes.access.extent as usize + (RUN_BYTES - 4))?;
    }
    let is_full = !LDS || lanes.exec[0] & lanes.exec[1] == u32::MAX;
    for &(vector, distance) in &lanes.access.moves {
        let chunks: &[Chunk] = bytemuck::must_cast_slice(rows::<N>(registers, vector)?);
        for run in 0..N / RUN {
            let bytes = target.at_mut(addresses[run] + u64::from(distance), RUN_BYTES)?;
            let new = &chunks[run * RUN_CHUNKS..][..RUN_CHUNKS];
            if is_full {
                bytes.copy_from_slice(bytemuck::must_cast_slice(new));
                continue;
            }
            let active = lanes.exec[run * RUN / ROW_LANES] >> (run * RUN % ROW_LANES);
            for (at, &new) in new.iter().enumerate() {
                let merged = host.select(active >> (at * CHUNK_LANES), new, read_chunk(bytes, at));
                bytes[at * size_of::<Chunk>()..][..size_of::<Chunk>()].copy_from_slice(bytemuck::bytes_of(&merged));
            }
        }
    }
    Some(())
}

#[inline(always)]
fn read_chunk(bytes: &[u8], at: usize) -> Chunk {
    bytemuck::pod_read_unaligned(&bytes[at * size_of::<Chunk>()..][..size_of::<Chunk>()])
}
