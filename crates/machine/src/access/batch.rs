//! Moves the data of a whole wave's load or store, once it is known to be in bounds.

use std::hint::black_box;

use super::VectorAccess;
use super::bulk::Layout;
use super::pattern::{Pattern, bounds_of_starts};
use super::place::active_lanes;
use crate::memory::Region;
use crate::registers::RegisterFile;
use crate::simd::Host;

/// Lanes that are handled as one when their addresses are equal or consecutive.
const CHUNK: usize = 8;

#[inline(always)]
pub fn is_full<const N: usize>(exec: u64) -> bool {
    exec == u64::MAX >> (64 - N)
}

/// Folds the chunks into one, lane by lane. `step` takes the value so far, the chunk and the lane in it. Having to
/// store the result is what makes the optimiser use SIMD here.
#[inline(always)]
fn fold_chunks<const N: usize>(
    values: &[u32; N],
    start: u32,
    step: impl Fn(u32, &[u32; CHUNK], usize) -> u32,
) -> [u32; CHUNK] {
    let mut folded = [start; CHUNK];
    for chunk in black_box(values).as_chunks().0 {
        for (lane, value) in folded.iter_mut().enumerate() {
            *value = step(*value, chunk, lane);
        }
    }
    black_box(folded)
}

/// Whether `bits` gives 0 for every lane of every chunk.
#[inline(always)]
pub fn none_set<const N: usize>(values: &[u32; N], bits: impl Fn(&[u32; CHUNK], usize) -> u32) -> bool {
    let [a, b, c, d]: [u64; 4] = bytemuck::cast(fold_chunks(values, 0, |all, chunk, lane| all | bits(chunk, lane)));
    a | b | c | d == 0
}

#[inline(always)]
pub fn bounds<const N: usize>(offsets: &[u32; N]) -> (u32, u32) {
    let lows = fold_chunks(offsets, u32::MAX, |least, chunk, lane| least.min(chunk[lane]));
    let highs = fold_chunks(offsets, 0, |most, chunk, lane| most.max(chunk[lane]));
    let (mut least, mut most) = (u32::MAX, 0);
    for lane in 0..CHUNK {
        (least, most) = (least.min(lows[lane]), most.max(highs[lane]));
    }
    (least, most)
}

pub(super) struct Batch<'a, const N: usize> {
    op: &'a VectorAccess,
    layout: &'a Layout,
    exec: u64,
    /// What the distances between a lane's registers are multiplied by.
    spread: usize,
    offsets: &'a [u32; N],
    /// The bounds of the offsets. The memory that the methods take starts at the lower.
    pub least: u32,
    pub most: u32,
    /// Whether every lane moves whole dwords.
    is_dense: bool,
    /// Within each chunk of lanes. Only a dense batch has one.
    pattern: Option<Pattern>,
}

/// The pattern of a full wave's offsets, and their bounds.
#[inline(always)]
fn regular<const N: usize>(offsets: &[u32; N], host: impl Host) -> Option<(Pattern, (u32, u32))> {
    let pattern = Pattern::find::<CHUNK>(offsets, host)?;
    let (least, most) = bounds_of_starts::<CHUNK>(offsets);
    Some((pattern, (least, most.checked_add(pattern.width::<CHUNK>())?)))
}

impl<'a, const N: usize> Batch<'a, N> {
    #[inline(always)]
    pub fn new(
        op: &'a VectorAccess,
        layout: &'a Layout,
        exec: u64,
        spread: usize,
        offsets: &'a [u32; N],
        host: impl Host,
    ) -> Self {
        let is_dense = is_full::<N>(exec) && layout.element.is_whole_dwords();
        let (pattern, (least, most)) = match if is_dense { regular(offsets, host) } else { None } {
            Some((pattern, bounds)) => (Some(pattern), bounds),
            None => (None, bounds(offsets)),
        };
        Self { op, layout, exec, spread, offsets, least, most, is_dense, pattern }
    }

    #[inline(always)]
    fn offset(&self, lane: usize) -> usize {
        (self.offsets[lane % N] - self.least) as usize
    }

    /// Loads one register with what `fetch` puts in the bytes that it is given, for an offset.
    #[inline(always)]
    fn load_register(&self, lanes: &mut [u32; N], fetch: impl Fn(usize, &mut [u8])) {
        let (element, mut bytes) = (self.layout.element, [0; 4]);
        match self.pattern {
            Some(Pattern::Consecutive) => {
                for (index, chunk) in lanes.as_chunks_mut::<CHUNK>().0.iter_mut().enumerate() {
                    fetch(self.offset(index * CHUNK), bytemuck::bytes_of_mut(chunk));
                }
            }
            Some(Pattern::Equal) => {
                for (index, chunk) in lanes.as_chunks_mut::<CHUNK>().0.iter_mut().enumerate() {
                    fetch(self.offset(index * CHUNK), &mut bytes);
                    *chunk = [u32::from_le_bytes(bytes); CHUNK];
                }
            }
            None if self.is_dense => {
                for (lane, value) in lanes.iter_mut().enumerate() {
                    fetch(self.offset(lane), bytemuck::bytes_of_mut(value));
                }
            }
            None => {
                for lane in active_lanes(self.exec) {
                    match element.bytes {
                        1 => fetch(self.offset(lane), &mut bytes[..1]),
                        2 => fetch(self.offset(lane), &mut bytes[..2]),
                        _ => fetch(self.offset(lane), &mut bytes),
                    }
                    lanes[lane % N] = element.load(self.op.kept(lanes[lane % N]), u32::from_le_bytes(bytes));
                }
            }
        }
    }

    #[inline(always)]
    fn store_register(&self, lanes: &[u32; N], mut put: impl FnMut(usize, &[u8])) {
        if self.pattern == Some(Pattern::Consecutive) {
            for (index, chunk) in lanes.as_chunks::<CHUNK>().0.iter().enumerate() {
                put(self.offset(index * CHUNK), bytemuck::bytes_of(chunk));
            }
            return;
        }
        for lane in active_lanes(self.exec) {
            let bytes = self.layout.element.store(lanes[lane % N]).to_le_bytes();
            match self.layout.element.bytes {
                1 => put(self.offset(lane), &bytes[..1]),
                2 => put(self.offset(lane), &bytes[..2]),
                _ => put(self.offset(lane), &bytes),
            }
        }
    }

    #[inline(always)]
    pub fn load(&self, memory: &[u8], registers: &mut RegisterFile) -> Option<()> {
        for &(vector, distance) in &self.layout.moves {
            let (memory, lanes) = (&memory[distance as usize * self.spread..], vector.lanes_mut(registers, 0));
            self.load_register(
                lanes.first_chunk_mut()?,
                #[inline(always)]
                |offset, out| out.copy_from_slice(&memory[offset..offset + out.len()]),
            );
        }
        Some(())
    }

    #[inline(always)]
    pub fn store(&self, memory: &mut [u8], registers: &RegisterFile) -> Option<()> {
        for &(vector, distance) in &self.layout.moves {
            let (memory, lanes) = (&mut memory[distance as usize * self.spread..], vector.lanes(registers, 0));
            self.store_register(
                lanes.first_chunk()?,
                #[inline(always)]
                |offset, bytes| memory[offset..offset + bytes.len()].copy_from_slice(bytes),
            );
        }
        Some(())
    }

    #[inline(always)]
    pub fn load_across_pages(&self, region: &Region, start: usize, registers: &mut RegisterFile) -> Option<()> {
        for &(vector, distance) in &self.layout.moves {
            let (start, lanes) = (start + distance as usize * self.spread, vector.lanes_mut(registers, 0));
            self.load_register(
                lanes.first_chunk_mut()?,
                #[inline(always)]
                |offset, out| region.read(start + offset, out),
            );
        }
        Some(())
    }

    #[inline(always)]
    pub fn store_across_pages(&self, region: &mut Region, start: usize, registers: &RegisterFile) -> Option<()> {
        for &(vector, distance) in &self.layout.moves {
            let (start, lanes) = (start + distance as usize * self.spread, vector.lanes(registers, 0));
            self.store_register(
                lanes.first_chunk()?,
                #[inline(always)]
                |offset, bytes| region.write(start + offset, bytes),
            );
        }
        Some(())
    }
}
