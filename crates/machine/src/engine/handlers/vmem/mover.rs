//! The mover: checks the bounds of a whole wave's load or store at once, and moves its data.
//!
//! Loops here are written with `for`, since an iterator's method that is not inlined would be compiled without the
//! host's SIMD features.

use std::ops::Range;

use super::address::Base;
use super::pattern::{Pattern, bounds, is_full};
use crate::engine::operands::WaveAccess;
use crate::engine::simd::{self, CHUNK_LANES, Chunk, Host};
use crate::semantics::vmem::access::{VectorAccess, VectorOperand};
use crate::semantics::vmem::element::Element;
use crate::state::access::Space;
use crate::state::memory::{Memory, Region, RegionKind};
use crate::state::registers::{ROW_LANES, RegisterFile, active_lanes};

/// The memory that a wave may touch.
pub struct Reachable<'a> {
    pub lds: &'a mut [u8],
    pub memory: &'a mut Memory,
    /// Its own share of scratch memory.
    pub scratch: Range<u64>,
}

/// Memory from a wave's lowest address on, in which all of its bytes are known to lie.
enum Window<'a> {
    /// LDS, or a part of one page.
    Flat(&'a mut [u8], Space),
    /// With the lowest address's offset in it.
    Region(&'a mut Region, usize),
}

impl Reachable<'_> {
    /// `None` unless the `span` bytes from the offset `least` on are all in LDS or in one region, and may be accessed.
    /// With `PLAIN` that must be the buffer that the instruction went to last, which keeps calls out of a handler.
    #[inline(always)]
    fn window<const PLAIN: bool>(
        &mut self,
        access: &WaveAccess,
        stores: bool,
        base: Base,
        least: u32,
        span: u64,
    ) -> Option<Window<'_>> {
        let start = base.address.wrapping_add(least.into());
        if base.space == Space::Lds {
            return if start + span <= self.lds.len() as u64 {
                Some(Window::Flat(self.lds.get_mut(start as usize..)?, Space::Lds))
            } else {
                None
            };
        }
        let region =
            if PLAIN { self.memory.region_mut(access.region.get()) } else { self.memory.find(start, &access.region) }?;
        let is_allowed = match region.kind {
            RegionKind::Buffer => true,
            _ if PLAIN => false,
            RegionKind::Scratch => self.scratch.start <= start && start.saturating_add(span) <= self.scratch.end,
            // A store to the queue's signal is an event, which the reference reports.
            kind => !stores || kind != RegionKind::Runtime && region.is_writable(),
        };
        let offset = start.wrapping_sub(region.address);
        (is_allowed && offset < region.size && span <= region.size - offset)
            .then_some(Window::Region(region, offset as usize))
    }
}

impl Window<'_> {
    #[inline(always)]
    fn space(&self) -> Space {
        match self {
            Self::Flat(_, space) => *space,
            Self::Region(region, _) if region.kind == RegionKind::Scratch => Space::Scratch,
            Self::Region(..) => Space::Global,
        }
    }

    /// `None` if the bytes cross into another page.
    #[inline(always)]
    fn get(&self, offset: usize, length: usize) -> Option<&[u8]> {
        match self {
            Self::Flat(bytes, _) => bytes.get(offset..offset.checked_add(length)?),
            Self::Region(region, start) => region.in_one_page(start + offset, length),
        }
    }

    /// `None` also if a snapshot shares their page.
    #[inline(always)]
    fn get_mut(&mut self, offset: usize, length: usize) -> Option<&mut [u8]> {
        match self {
            Self::Flat(bytes, _) => bytes.get_mut(offset..offset + length),
            Self::Region(region, start) => region.in_own_page(*start + offset, length),
        }
    }
}

/// From a lane's address to the end of its last byte.
#[inline(always)]
fn extent<const N: usize>(access: &WaveAccess, base: Base, size: u32) -> usize {
    (access.extent - size) as usize * base.spread::<N>() + size as usize
}

/// A register's lanes. `PLAIN` promises a VGPR that has memory, and a mode in which it means itself.
#[inline(always)]
fn chunks<const N: usize, const PLAIN: bool>(
    registers: &mut RegisterFile,
    vector: VectorOperand,
) -> Option<&mut [Chunk]> {
    let (first, count) = (usize::from(vector.first) * (N / ROW_LANES), N / ROW_LANES);
    let rows = match PLAIN {
        true => registers.vgpr_rows_mut().get_mut(first..first + count)?,
        false => registers.rows_mut(vector.file, vector.number(registers, 0), 1).get_mut(..count)?,
    };
    Some(bytemuck::must_cast_slice_mut(rows))
}

/// The most runs that a wave has: 64 lanes in runs of 8.
const MOST_RUNS: usize = 8;

/// The contiguous case: all `N` lanes move whole dwords, and the offsets have a pattern within each `RUN` lanes.
pub struct Runs<const N: usize, const RUN: usize> {
    starts: [u32; MOST_RUNS],
    pattern: Pattern,
}

impl<const N: usize, const RUN: usize> Runs<N, RUN> {
    #[inline(always)]
    pub fn find(offsets: &[u32; N], host: impl Host) -> Option<Self> {
        let (pattern, mut starts) = (Pattern::find::<RUN>(offsets, host)?, [0; MOST_RUNS]);
        for run in 0..N / RUN {
            starts[run] = offsets[run * RUN];
        }
        Some(Self { starts, pattern })
    }

    /// The least offset and the bytes from there on, given those of one run. `None` if a run may wrap around.
    #[inline(always)]
    fn bounds(&self, run_bytes: u64) -> Option<(u32, u64)> {
        let (mut least, mut most) = (u32::MAX, 0);
        for &start in &self.starts[..N / RUN] {
            (least, most) = (least.min(start), most.max(start));
        }
        (most <= u32::MAX - 4 * RUN as u32).then(|| (least, u64::from(most - least) + run_bytes))
    }

    /// Gives the space that it went to. If it declines, a load has changed nothing, and a store has written only bytes
    /// that it is meant to.
    #[inline(always)]
    pub fn transfer<const PLAIN: bool>(
        &self,
        access: &WaveAccess,
        stores: bool,
        base: Base,
        registers: &mut RegisterFile,
        reachable: &mut Reachable<'_>,
    ) -> Option<Space> {
        let (extent, spread, width) = (extent::<N>(access, base, 4), base.spread::<N>(), self.pattern.width::<RUN>());
        // A load from LDS needs no bounds of its own, since it takes each run's bytes before it writes a register.
        let (least, span) =
            if base.space == Space::Lds && !stores { (0, 0) } else { self.bounds(extent as u64 + u64::from(width))? };
        let mut window = reachable.window::<PLAIN>(access, stores, base, least, span)?;
        if stores {
            (self.pattern == Pattern::Consecutive).then_some(())?;
            // A handler looks up one page for all runs, and leaves a store to several to the general path.
            let space = window.space();
            let mut window = if PLAIN { Window::Flat(window.get_mut(0, span as usize)?, space) } else { window };
            for &(vector, distance) in &access.moves {
                let lanes: &[u8] = bytemuck::must_cast_slice(chunks::<N, PLAIN>(registers, vector)?);
                for run in 0..N / RUN {
                    let offset = (self.starts[run] - least) as usize + distance as usize * spread;
                    window.get_mut(offset, 4 * RUN)?.copy_from_slice(&lanes[4 * RUN * run..][..4 * RUN]);
                }
            }
            return Some(window.space());
        }
        let mut memory = [&[][..]; MOST_RUNS];
        for (bytes, start) in memory[..N / RUN].iter_mut().zip(&self.starts) {
            *bytes = window.get((start - least) as usize, extent + width as usize)?;
        }
        for &(vector, distance) in &access.moves {
            let (chunks, distance) = (chunks::<N, PLAIN>(registers, vector)?, distance as usize * spread);
            for run in 0..N / RUN {
                self.load_run(memory[run], distance, &mut chunks[run * RUN / CHUNK_LANES..][..RUN / CHUNK_LANES])?;
            }
        }
        Some(window.space())
    }

    #[inline(always)]
    fn load_run(&self, memory: &[u8], at: usize, chunks: &mut [Chunk]) -> Option<()> {
        match self.pattern {
            Pattern::Consecutive => {
                bytemuck::must_cast_slice_mut(chunks).copy_from_slice(memory.get(at..at + 4 * RUN)?)
            }
            Pattern::Equal => {
                chunks.fill(simd::chunk([bytemuck::pod_read_unaligned(memory.get(at..at + 4)?); CHUNK_LANES]))
            }
        }
        Some(())
    }
}

/// Moves the data of any load or store, and gives the space that it went to. If it declines, it has changed nothing.
#[inline(always)]
pub fn transfer<const N: usize>(
    op: &VectorAccess,
    access: &WaveAccess,
    (base, offsets): (Base, &[u32; N]),
    registers: &mut RegisterFile,
    reachable: &mut Reachable<'_>,
    host: impl Host,
) -> Option<Space> {
    let exec = registers.exec();
    let is_dense = is_full::<N>(exec) && access.element.is_whole_dwords();
    if is_dense
        && let Some(runs) = Runs::<N, 8>::find(offsets, host)
        && let Some(space) = runs.transfer::<false>(access, access.stores, base, registers, reachable)
    {
        return Some(space);
    }
    let (least, most) = bounds(offsets);
    let span = u64::from(most - least) + extent::<N>(access, base, access.element.bytes.min(4)) as u64;
    let mut window = reachable.window::<false>(access, access.stores, base, least, span)?;
    let lanes = Scattered { op, element: access.element, exec, is_dense, offsets, least };
    for &(vector, distance) in &access.moves {
        let distance = distance as usize * base.spread::<N>();
        if access.stores {
            lanes.store(&mut window, distance, span as usize, vector.lanes(registers, 0).first_chunk()?);
        } else {
            lanes.load(&window, distance, span as usize, vector.lanes_mut(registers, 0).first_chunk_mut()?);
        }
    }
    Some(window.space())
}

/// Lanes that are moved one by one, a register at a time.
struct Scattered<'a, const N: usize> {
    op: &'a VectorAccess,
    element: Element,
    exec: u64,
    /// Whether every lane moves whole dwords.
    is_dense: bool,
    offsets: &'a [u32; N],
    least: u32,
}

impl<const N: usize> Scattered<'_, N> {
    #[inline(always)]
    fn offset(&self, lane: usize) -> usize {
        (self.offsets[lane % N] - self.least) as usize
    }

    #[inline(always)]
    fn load(&self, window: &Window<'_>, distance: usize, span: usize, lanes: &mut [u32; N]) {
        if let Some(memory) = window.get(distance, span - distance) {
            self.load_with(
                lanes,
                #[inline(always)]
                |offset, out| out.copy_from_slice(&memory[offset..offset + out.len()]),
            );
        } else if let Window::Region(region, start) = window {
            self.load_with(
                lanes,
                #[inline(always)]
                |offset, out| region.read(start + distance + offset, out),
            );
        }
    }

    #[inline(always)]
    fn store(&self, window: &mut Window<'_>, distance: usize, span: usize, lanes: &[u32; N]) {
        if let Some(memory) = window.get_mut(distance, span - distance) {
            self.store_with(
                lanes,
                #[inline(always)]
                |offset, bytes| memory[offset..offset + bytes.len()].copy_from_slice(bytes),
            );
        } else if let Window::Region(region, start) = window {
            self.store_with(
                lanes,
                #[inline(always)]
                |offset, bytes| region.write(*start + distance + offset, bytes),
            );
        }
    }

    /// `fetch` fills the bytes that it is given, from an offset.
    #[inline(always)]
    fn load_with(&self, lanes: &mut [u32; N], fetch: impl Fn(usize, &mut [u8])) {
        if self.is_dense {
            for (lane, value) in lanes.iter_mut().enumerate() {
                fetch(self.offset(lane), bytemuck::bytes_of_mut(value));
            }
            return;
        }
        let mut bytes = [0; 4];
        for lane in active_lanes(self.exec) {
            match self.element.bytes {
                1 => fetch(self.offset(lane), &mut bytes[..1]),
                2 => fetch(self.offset(lane), &mut bytes[..2]),
                _ => fetch(self.offset(lane), &mut bytes),
            }
            lanes[lane % N] = self.element.load(self.op.kept(lanes[lane % N]), u32::from_le_bytes(bytes));
        }
    }

    #[inline(always)]
    fn store_with(&self, lanes: &[u32; N], mut put: impl FnMut(usize, &[u8])) {
        for lane in active_lanes(self.exec) {
            let bytes = self.element.store(lanes[lane % N]).to_le_bytes();
            match self.element.bytes {
                1 => put(self.offset(lane), &bytes[..1]),
                2 => put(self.offset(lane), &bytes[..2]),
                _ => put(self.offset(lane), &bytes),
            }
        }
    }
}
