//! What is marked in a region: the last access, and a buffer's wrong, unwritten and feeding elements.

use std::ops::Range;

use fixedbitset::FixedBitSet;

use crate::api::results::Results;
use crate::api::state::MemoryRegion;
use crate::debugger::{Debugger, Location};
use crate::machine::{AccessKind, Machine, RegionKind};
use crate::view::{Session, Touch};

/// Bytes of a region.
pub struct Span {
    pub region: String,
    pub bytes: Range<u64>,
}

impl Span {
    fn of(machine: &Machine, location: Location) -> Option<Self> {
        MemoryRegion::of(machine, location)
            .map(|(region, offset)| Self { region: region.id(), bytes: offset..offset + u64::from(location.size()) })
    }

    /// The cells of this size that it touches.
    pub fn cells(&self, size: u64) -> Range<u64> {
        self.bytes.start / size..self.bytes.end.div_ceil(size)
    }
}

/// What the followed wave's last memory instruction touched.
pub fn last_access(debugger: &Debugger) -> Vec<(Span, Touch)> {
    let machine = debugger.machine();
    let Some(step) = debugger.last().and_then(|last| last.memory_step).filter(|_| !debugger.is_busy()) else {
        return Vec::new();
    };
    let effects = debugger.effects_of(step);
    let touched = effects.memory.accesses().iter().filter_map(|access| {
        let touch = if access.kind == AccessKind::Read { Touch::Read } else { Touch::Written };
        Some((Span::of(machine, Location::of_access(machine, debugger.followed(), access))?, touch))
    });
    touched.collect()
}

/// Of a buffer, element by element.
#[derive(Default)]
pub struct Marks<'a> {
    element_bytes: usize,
    /// Empty if none is wrong.
    pub errors: &'a [u8],
    /// `None` for a buffer that is only read, and has no expected values.
    pub unwritten: Option<&'a FixedBitSet>,
    pub inputs: Option<&'a FixedBitSet>,
}

impl Marks<'_> {
    /// Those that share a byte with these cells.
    pub fn elements(&self, cells: Range<usize>, cell_bytes: u32, count: usize) -> Range<usize> {
        let (size, cell_bytes) = (self.element_bytes.max(1), cell_bytes as usize);
        (cells.start * cell_bytes / size).min(count)..(cells.end * cell_bytes).div_ceil(size).min(count)
    }

    pub fn any_in(&self, set: Option<&FixedBitSet>, cells: Range<usize>, cell_bytes: u32) -> bool {
        set.is_some_and(|set| set.contains_any_in_range(self.elements(cells, cell_bytes, set.len())))
    }
}

impl Session {
    /// What the run leaves, once that is known.
    pub(in crate::view) fn final_results(&self) -> Option<&Results> {
        self.results.current(self.debugger().ok()?)
    }

    pub(super) fn marks(&self, region: MemoryRegion<'_>) -> Marks<'_> {
        let MemoryRegion::Global(buffer) = region else { return Marks::default() };
        let results = self.final_results().filter(|_| buffer.kind == RegionKind::Buffer);
        let compared = results.and_then(|results| results.compared(&buffer.name));
        let unwritten = results.and_then(|results| results.unwritten(buffer.address));
        let mut fed = self.debugger.iter().filter_map(Debugger::provenance).flat_map(|it| &it.buffers);
        Marks {
            element_bytes: buffer.element.size(),
            errors: compared.map_or(&[], |compared| &compared.errors),
            unwritten: unwritten.filter(|set| compared.is_some() || !set.is_full()),
            inputs: fed.find(|it| it.address == buffer.address).map(|it| &it.elements),
        }
    }
}
