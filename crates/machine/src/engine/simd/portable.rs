//! For a processor whose SIMD we do not use. The tests hold the other hosts against it.

use std::array::from_fn;

use super::{CHUNK_LANES, Chunk, Host, WideLanes, chunk, lanes};

#[derive(Clone, Copy)]
pub struct Portable;

impl Host for Portable {
    fn signs(self, chunk: Chunk) -> u32 {
        lanes(chunk).iter().rfold(0, |signs, value| signs << 1 | value >> 31)
    }

    fn differences(self, values: Chunk, start: u32, steps: Chunk) -> Chunk {
        let differs = |at: usize| lanes(values)[at] != start.wrapping_add(lanes(steps)[at]);
        chunk(from_fn(|at| u32::from(differs(at)).wrapping_neg()))
    }

    fn either(self, a: Chunk, b: Chunk) -> Chunk {
        chunk(from_fn(|at| lanes(a)[at] | lanes(b)[at]))
    }

    fn join(self, [low, high]: [Chunk; 2]) -> [WideLanes; 2] {
        let value = |at: usize| u64::from(lanes(low)[at]) | u64::from(lanes(high)[at]) << 32;
        bytemuck::cast::<[u64; CHUNK_LANES], _>(from_fn(value))
    }

    fn split(self, values: [WideLanes; 2]) -> [Chunk; 2] {
        let values: [u64; CHUNK_LANES] = bytemuck::cast(values);
        [0, 32].map(|shift| chunk(values.map(|value| (value >> shift) as u32)))
    }

    fn select(self, bits: u32, new: Chunk, old: Chunk) -> Chunk {
        chunk(from_fn(|at| lanes(if bits >> at & 1 == 1 { new } else { old })[at]))
    }
}
