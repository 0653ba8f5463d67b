//! Finds the first write whose result differs at the end, for programs that cannot be run in step.

use std::ops::ControlFlow;

use super::{Difference, Pair, Place, Verdict, Write};
use crate::machine::{AccessKind, Effects, Location, Machine, MemoryAccess, Observer, Pause, RegionKind, Space, Step};
use crate::rewrite::{AFTER, BEFORE};

#[derive(Clone, Copy)]
struct Hit {
    step: u64,
    access: MemoryAccess,
    write: Write,
}

pub struct Tracing {
    /// One run of each side to search it, and one that stops short of what the search found.
    searches: [Machine; 2],
    approaches: [Machine; 2],
    hits: [Option<Hit>; 2],
    /// A byte that differs at the end: one of the left side's write, once that is known.
    address: u64,
}

/// Notes the last write that is `wanted`, or pauses at the first.
struct Search<'a> {
    wanted: &'a dyn Fn(&MemoryAccess) -> bool,
    pauses: bool,
    hit: &'a mut Option<Hit>,
}

impl Observer for Search<'_> {
    fn after(&mut self, step: &Step<'_>, effects: &Effects) -> ControlFlow<()> {
        let mut writes = effects.accesses.iter().filter(|it| it.space == Space::Global && it.kind != AccessKind::Read);
        let found =
            if self.pauses { writes.find(|it| (self.wanted)(it)) } else { writes.rfind(|it| (self.wanted)(it)) };
        let Some(&access) = found else { return ControlFlow::Continue(()) };
        let write = Write { wave: step.wave.id, lane: access.lane, pc: step.pc, value: access.value };
        *self.hit = Some(Hit { step: step.index, access, write });
        if self.pauses { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    }
}

/// The first byte of a write that lasts to the end of the left run, and is another at the end of the right one.
fn differing_byte(ends: &[Machine; 2], access: &MemoryAccess) -> Option<u64> {
    ends[BEFORE].region_at(access.address).filter(|region| region.kind == RegionKind::Buffer)?;
    let [old, new] = ends.each_ref().map(|end| end.read(Location::Global(access.address), access.size.into()));
    let bytes = old?.into_iter().zip(new?).zip(access.value.to_le_bytes());
    (access.address..).zip(bytes).find(|&(_, ((old, new), written))| old == written && old != new).map(|it| it.0)
}

impl Tracing {
    /// None if no buffer differs.
    pub fn new(starts: [Machine; 2], verdict: &Verdict) -> Option<Self> {
        let name = verdict.differing_buffers.first()?;
        let is_it = |region: &&crate::machine::Region| region.kind == RegionKind::Buffer && *region.name == **name;
        let (old, new) = (verdict.ends[BEFORE].regions().find(is_it)?, verdict.ends[AFTER].buffer(name)?);
        let offset = old.bytes().iter().zip(&new).position(|(old, new)| old != new)?;
        Some(Self {
            searches: starts.clone(),
            approaches: starts,
            hits: [None; 2],
            address: old.address + offset as u64,
        })
    }

    /// None while there is more to do. Then the first difference and the state before it, if there is one.
    pub fn advance(&mut self, ends: &[Machine; 2], budget: u64) -> Option<Option<(Difference, Pair)>> {
        if self.hits[BEFORE].is_none() && self.search(BEFORE, &|it| differing_byte(ends, it).is_some(), budget) {
            return None;
        }
        let address = self.hits[BEFORE].and_then(|hit| differing_byte(ends, &hit.access)).unwrap_or(self.address);
        let covers = |access: &MemoryAccess| address.wrapping_sub(access.address) < access.size.into();
        if self.search(AFTER, &covers, budget) || self.approach(budget) {
            return None;
        }
        Some(self.hits[BEFORE].or(self.hits[AFTER]).map(|first| {
            let writes = self.hits.map(|hit| hit.map(|hit| hit.write));
            let waves = writes.map(|write| write.unwrap_or(first.write).wave);
            let difference = Difference { place: Place::Memory(Space::Global, first.access.address), writes };
            (difference, Pair::new(self.approaches.clone(), waves))
        }))
    }

    /// Says whether there is more to search.
    fn search(&mut self, side: usize, wanted: &dyn Fn(&MemoryAccess) -> bool, budget: u64) -> bool {
        let mut search = Search { wanted, pauses: side == BEFORE, hit: &mut self.hits[side] };
        self.searches[side].run(budget, &[], Some(&mut search)) == Pause::Budget
    }

    /// Says whether a side is still short of its write.
    fn approach(&mut self, budget: u64) -> bool {
        self.approaches.iter_mut().zip(self.hits).any(|(machine, hit)| {
            let left = hit.map_or(0, |hit| hit.step - machine.instructions());
            machine.run(left.min(budget), &[], None);
            left > budget
        })
    }
}
