//! The memory that holds a run's results: its buffers, and the program's variables.

use super::spans::Spans;
use crate::machine::launch::ElementType;
use crate::machine::{CODE_BASE, Location, Machine, Region, RegionKind};
use crate::object::{Program, SectionKind, demangle};
use crate::rewrite::{AFTER, BEFORE, Comparison};

#[derive(Clone)]
pub struct Output {
    pub name: String,
    pub is_buffer: bool,
    pub address: u64,
    /// None if the right side has no variable of this name.
    pub address_after: Option<u64>,
    pub size: u64,
    pub element: ElementType,
}

/// The name, address and size of each stretch of a writable section from one symbol to the next.
fn variables(program: &Program) -> Vec<(&str, u64, u64)> {
    let mut all = Vec::new();
    for section in program.sections.iter().filter(|section| section.kind == SectionKind::Writable) {
        let symbols = program.symbols.iter().filter(|it| !it.is_temporary() && section.range().contains(&it.address));
        let mut starts = vec![(&*section.name, section.address)];
        starts.extend(symbols.map(|symbol| (&*symbol.name, symbol.address)).chain([("", section.range().end)]));
        let stretches = starts.windows(2).map(|pair| (pair[0].0, CODE_BASE + pair[0].1, pair[1].1 - pair[0].1));
        all.extend(stretches.filter(|&(.., size)| size > 0));
    }
    all
}

pub fn outputs(comparison: &Comparison, machines: &[Machine; 2]) -> (Vec<Output>, Spans) {
    let buffers = |side: usize| machines[side].regions().filter(|region| region.kind == RegionKind::Buffer);
    let buffer = |own: &Region| {
        let address_after = buffers(AFTER).find(|other| other.name == own.name).map(|other| other.address);
        let Region { address, size, element, .. } = *own;
        Output { name: own.name.to_string(), is_buffer: true, address, address_after, size, element }
    };
    let [old, new] = comparison.sides.each_ref().map(|side| variables(&side.program));
    let new: rustc_hash::FxHashMap<_, _> =
        new.into_iter().map(|(name, address, size)| (name, (address, size))).collect();
    let variable = |(name, address, size): (&str, u64, u64)| {
        // A rewrite moves no variable, and two may have one name.
        let twin = if comparison.is_rewrite() { Some((address, size)) } else { new.get(name).copied() };
        let (address_after, size) = (twin.map(|twin| twin.0), twin.map_or(size, |twin| size.min(twin.1)));
        let element = if size.is_multiple_of(4) { ElementType::U32 } else { ElementType::U8 };
        Output { name: demangle(name), is_buffer: false, address, address_after, size, element }
    };
    let outputs: Vec<_> = buffers(BEFORE).map(buffer).chain(old.into_iter().map(variable)).collect();
    let ranges = |it: &Output| [Some(it.address), it.address_after].map(|start| start.map(|at| at..at + it.size));
    let spans = Spans::new(outputs.iter().map(ranges));
    (outputs, spans)
}

impl Output {
    /// How many bytes are compared at a time, so that no buffer is copied whole.
    pub const CHUNK: u64 = 1 << 16;

    /// Each side's bytes from `offset` on. Those that the right side lacks are left out.
    pub fn chunk(&self, ends: &[Machine; 2], offset: u64) -> [Vec<u8>; 2] {
        let length = Self::CHUNK.min(self.size - offset) as usize;
        let read = |side: usize, start: Option<u64>| ends[side].read(Location::Global(start? + offset), length);
        [read(BEFORE, Some(self.address)), read(AFTER, self.address_after)].map(Option::unwrap_or_default)
    }
}
