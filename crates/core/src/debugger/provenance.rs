//! The answer to "which inputs fed this?", made from the bytes that are live at the end of the search.

use std::ops::Range;

use fixedbitset::FixedBitSet;

use super::Location;
use crate::machine::{Machine, Region, RegionKind};
use crate::sliced::pause_at;

/// The elements whose first contents a value was computed from.
pub struct Provenance {
    pub location: Location,
    /// Those that have any.
    pub buffers: Vec<FedBuffer>,
    /// If a limit ended the search: the step that the marks are about, in place of the start.
    pub stopped_at: Option<u64>,
    /// Some of it goes back to a value that the user set.
    pub has_edits: bool,
}

pub struct FedBuffer {
    pub address: u64,
    /// A bit for each element.
    pub elements: FixedBitSet,
    /// On each axis, the lowest and the highest index that one of them has.
    pub bounds: Vec<(u64, u64)>,
}

/// `bytes` has addresses, each with a bit for the 64 bytes from there.
pub async fn fed_buffers(machine: &Machine, bytes: impl Iterator<Item = (u64, u64)>) -> Vec<FedBuffer> {
    let regions: Vec<_> = machine.regions().filter(|region| region.kind == RegionKind::Buffer).collect();
    let shapes: Vec<_> = regions.iter().map(|region| region.shape().0).collect();
    let mut buffers: Vec<Option<FedBuffer>> = regions.iter().map(|_| None).collect();
    for (number, (start, bits)) in bytes.enumerate() {
        pause_at(number).await;
        for run in runs(bits).map(|run| start + run.start..start + run.end) {
            let first = regions.partition_point(|region| region.end() <= run.start);
            for index in (first..regions.len()).take_while(|&index| regions[index].address < run.end) {
                let (region, axes) = (regions[index], &shapes[index]);
                let size = region.element.size() as u64;
                let [from, to] =
                    [run.start.max(region.address), run.end.min(region.end())].map(|it| it - region.address);
                if from < to {
                    buffers[index]
                        .get_or_insert_with(|| FedBuffer::new(region))
                        .add(from / size..to.div_ceil(size), axes);
                }
            }
        }
    }
    buffers.into_iter().flatten().collect()
}

/// Each run of ones.
fn runs(mut bits: u64) -> impl Iterator<Item = Range<u64>> {
    std::iter::from_fn(move || {
        let start = (bits != 0).then(|| bits.trailing_zeros())?;
        let end = start + (bits >> start).trailing_ones();
        bits &= u64::MAX.unbounded_shl(end);
        Some(start.into()..end.into())
    })
}

impl FedBuffer {
    fn new(region: &Region) -> Self {
        let elements = FixedBitSet::with_capacity(region.size as usize / region.element.size());
        Self { address: region.address, elements, bounds: vec![(u64::MAX, 0); region.shape().0.len()] }
    }

    fn add(&mut self, elements: Range<u64>, axes: &[u64]) {
        self.elements.insert_range(elements.start as usize..elements.end as usize);
        let (mut first, mut last) = (elements.start, elements.end - 1);
        for ((lowest, highest), &axis) in self.bounds.iter_mut().zip(axes).rev() {
            // A run that goes on in another row has the last index of one and the first of the next.
            let (low, high) = if first / axis == last / axis { (first % axis, last % axis) } else { (0, axis - 1) };
            (*lowest, *highest, first, last) = (low.min(*lowest), high.max(*highest), first / axis, last / axis);
        }
    }
}
