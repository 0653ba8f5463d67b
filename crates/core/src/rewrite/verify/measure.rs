//! How far the results of two runs differ, in the types of their elements.

use super::outputs::Output;
use super::tolerance::Tolerance;
use crate::analysis::differences::{Differences, Elements, ulps};
use crate::machine::Machine;
use crate::machine::launch::ElementType;
use crate::rewrite::BEFORE;

/// A buffer or a variable whose bytes differ.
#[derive(Clone, Debug, PartialEq)]
pub struct OutputDifference {
    pub name: String,
    pub element: ElementType,
    pub elements: u64,
    /// How many have other bits.
    pub differing: u64,
    /// How many of those are beyond the tolerance.
    pub beyond: u64,
    /// Infinite if a NaN or an infinity stands against something else.
    pub max_abs_error: f64,
    /// Between finite floats. `None` for integers.
    pub max_ulps: Option<u64>,
    /// The element with the largest error, and its bits on each side.
    pub worst: Option<(String, [u64; 2])>,
}

/// Compares outputs a chunk at a time.
#[derive(Default)]
pub struct Measuring {
    /// The output at hand, and how many of its bytes are done.
    index: usize,
    offset: u64,
    tally: Tally,
    pub found: Vec<OutputDifference>,
}

#[derive(Default)]
pub struct Tally {
    differences: Differences,
    differing: u64,
    beyond: u64,
}

impl Tally {
    /// Takes the next chunk of each side. `on_beyond` gets the index within it of each element that does not pass.
    pub fn add(
        &mut self,
        ty: ElementType,
        chunks: &[Vec<u8>; 2],
        tolerance: Tolerance,
        on_beyond: &mut dyn FnMut(usize),
    ) {
        let [old, new] = chunks.each_ref().map(|bytes| Elements { ty, bytes });
        let (first, is_loose) = (self.differences.compared, ty.float_format().is_some() && !tolerance.is_exact());
        let mut fail = |index: usize| {
            self.beyond += 1;
            on_beyond(index);
        };
        self.differences.add(new, old, tolerance.bounds, &mut |index, error| {
            let at = (index - first) as usize;
            if is_loose && (error.is_infinite() || ulps((ty, new.bits(at)), (ty, old.bits(at))) > tolerance.ulps) {
                fail(at);
            }
        });
        let count = if old.bytes == new.bytes { 0 } else { old.count() };
        for at in (0..count).filter(|&at| at >= new.count() || old.bits(at) != new.bits(at)) {
            self.differing += 1;
            if !is_loose || at >= new.count() {
                fail(at);
            }
        }
    }
}

impl Measuring {
    /// Compares one chunk, and says whether any is left.
    pub fn advance(&mut self, outputs: &[&Output], ends: &[Machine; 2], tolerance: Tolerance) -> bool {
        let Some(output) = outputs.get(self.index) else { return false };
        let chunks = output.chunk(ends, self.offset);
        self.tally.add(output.element, &chunks, tolerance, &mut |_| ());
        self.offset += Output::CHUNK;
        if self.offset >= output.size {
            let tally = std::mem::take(&mut self.tally);
            self.found.extend((tally.differing > 0).then(|| summed_up(output, &tally, ends)));
            (self.index, self.offset) = (self.index + 1, 0);
        }
        self.index < outputs.len()
    }
}

fn summed_up(output: &Output, tally: &Tally, ends: &[Machine; 2]) -> OutputDifference {
    let (ty, Differences { max_abs_error, max_ulps, worst, .. }) = (output.element, tally.differences);
    let described = |index: u64| {
        let offset = index * ty.size() as u64;
        let buffer = ends[BEFORE].region_at(output.address).filter(|_| output.is_buffer);
        let name =
            buffer.map_or_else(|| format!("{}[{index}]", output.name), |it| it.element_name(it.address + offset));
        (name, output.chunk(ends, offset).map(|bytes| Elements { ty, bytes: &bytes }.bits(0)))
    };
    OutputDifference {
        name: output.name.clone(),
        element: ty,
        elements: output.size / ty.size() as u64,
        differing: tally.differing,
        beyond: tally.beyond,
        max_abs_error,
        max_ulps: ty.float_format().map(|_| max_ulps),
        worst: worst.map(described),
    }
}

/// A bit for each byte of an output, set where it differs and its element does not pass.
pub fn failing_bytes(output: &Output, ends: &[Machine; 2], tolerance: Tolerance) -> Vec<u8> {
    let (mut bits, size) = (vec![0; output.size.div_ceil(8) as usize], output.element.size());
    for (number, bits) in bits.chunks_mut(Output::CHUNK as usize / 8).enumerate() {
        let chunks = output.chunk(ends, number as u64 * Output::CHUNK);
        Tally::default().add(output.element, &chunks, tolerance, &mut |index| {
            let differing = (index * size..(index + 1) * size).filter(|&at| chunks[0].get(at) != chunks[1].get(at));
            differing.for_each(|at| bits[at / 8] |= 1 << (at % 8));
        });
    }
    bits
}
