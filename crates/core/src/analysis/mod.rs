//! Control flow and liveness; checks that watch a run, and what it costs; backward slices; how far results differ.

pub mod checks;
pub mod costs;
pub mod differences;
pub mod flow;
mod hazards;
pub mod instruction_info;
pub mod lanes;
pub mod liveness;
mod pages;
pub mod paths;
pub mod slice;
mod waits;

pub use checks::{Checker, Finding, Unchecked, new_findings};

/// The numbers of a mask's set bits, from the lowest.
pub fn ones(mut mask: u64) -> impl Iterator<Item = usize> + Clone {
    std::iter::from_fn(move || {
        let bit = (mask != 0).then(|| mask.trailing_zeros() as usize)?;
        mask &= mask - 1;
        Some(bit)
    })
}

/// A bit for each byte that has any of these bits.
fn bytes_of(bits: u32) -> u8 {
    (0..4).map(|byte| u8::from(bits >> (8 * byte) & 0xff != 0) << byte).sum()
}

/// All bits of these bytes of a dword.
fn bits_of(bytes: u8) -> u32 {
    u32::from_le_bytes([0, 1, 2, 3].map(|byte| 0xff * (bytes >> byte & 1)))
}
