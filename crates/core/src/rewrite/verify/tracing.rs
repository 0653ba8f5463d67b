//! Finds the first write whose result differs at the end, for programs that cannot be run in step.

use std::collections::VecDeque;
use std::ops::ControlFlow;

use super::found::{Found, RecentSteps};
use super::measure::failing_bytes;
use super::outputs::Output;
use super::tolerance::Tolerance;
use super::{Difference, DifferenceIn, Write};
use crate::machine::{Effects, Location, Machine, MemoryAccess, Observer, Pause, Space, Step, WaveState};
use crate::rewrite::{AFTER, BEFORE};

struct Hit {
    /// The last few of its wave, up to its own.
    steps: VecDeque<u64>,
    access: MemoryAccess,
    write: Write,
}

/// The left side is searched, and then the right one.
pub struct Tracing {
    /// The left side at its end, until it has been searched.
    end: Option<Machine>,
    /// Each with a bit for each byte that differs.
    differing: Vec<(Output, Vec<u8>)>,
    search: Option<(Machine, RecentSteps<u64>)>,
    hits: [Option<Hit>; 2],
    /// A byte that differs, on each side: one of the left side's write, once that is known.
    addresses: (u64, Option<u64>),
}

/// Notes the last write that is `wanted`, or pauses at the first.
struct Search<'a> {
    wanted: &'a dyn Fn(&MemoryAccess) -> bool,
    pauses: bool,
    recent: &'a mut RecentSteps<u64>,
    hit: &'a mut Option<Hit>,
}

impl Observer for Search<'_> {
    fn after(&mut self, step: &Step<'_>, effects: &Effects) -> ControlFlow<()> {
        match step.wave.state() {
            WaveState::Ended if effects.memory.is_empty() => self.recent.forget(step.wave.id),
            _ => self.recent.note(step.wave.id, step.index),
        }
        let mut writes = effects.memory.writes().filter(|it| it.space == Space::Global);
        let found =
            if self.pauses { writes.find(|it| (self.wanted)(it)) } else { writes.rfind(|it| (self.wanted)(it)) };
        let Some(&access) = found else { return ControlFlow::Continue(()) };
        let write = Write { wave: step.wave.id, lane: access.lane, pc: step.pc, value: access.value };
        *self.hit = Some(Hit { steps: self.recent.of(step.wave.id), access, write });
        if self.pauses { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    }
}

/// The first byte of a write that lasts to the end of the left run, and is another at the end of the right one.
fn differing_byte(end: &Machine, differing: &[(Output, Vec<u8>)], access: &MemoryAccess) -> Option<(u64, Option<u64>)> {
    (access.address..).zip(access.value.to_le_bytes()).take(access.size.into()).find_map(|(address, written)| {
        let (output, offset) = differing.iter().find_map(|(output, bits)| {
            let offset = address.checked_sub(output.address)?;
            (bits.get(usize::try_from(offset / 8).ok()?)? >> (offset % 8) & 1 == 1).then_some((output, offset))
        })?;
        let lasts = end.read(Location::Global(address), 1)? == [written];
        lasts.then_some((address, output.address_after.map(|start| start + offset)))
    })
}

impl Tracing {
    /// None if all of the `outputs` pass.
    pub fn new(ends: [Machine; 2], outputs: Vec<Output>, tolerance: Tolerance) -> Option<Self> {
        let with_bits = outputs.into_iter().map(|it| (it.clone(), failing_bytes(&it, &ends, tolerance)));
        let differing: Vec<_> = with_bits.filter(|(_, bits)| bits.iter().any(|&byte| byte != 0)).collect();
        let (output, bits) = differing.first()?;
        let (index, byte) = bits.iter().enumerate().find(|(_, byte)| **byte != 0)?;
        let offset = 8 * index as u64 + u64::from(byte.trailing_zeros());
        let addresses = (output.address + offset, output.address_after.map(|start| start + offset));
        let [end, _] = ends;
        Some(Self { end: Some(end), differing, search: None, hits: [None, None], addresses })
    }

    /// None while there is more to do. Then the first difference, if there is one. `start` gives a side's fresh machine.
    pub fn advance(&mut self, start: &mut dyn FnMut(usize) -> Option<Machine>, budget: u64) -> Option<Option<Found>> {
        let side = if self.end.is_some() { BEFORE } else { AFTER };
        let search = self.search.take().or_else(|| Some((start(side)?, RecentSteps::default())));
        let Some((mut machine, mut recent)) = search else { return Some(None) };
        let (end, differing, addresses) = (&self.end, &self.differing, self.addresses);
        let wanted = |access: &MemoryAccess| match end {
            Some(end) => differing_byte(end, differing, access).is_some(),
            None => addresses.1.is_some_and(|address| address.wrapping_sub(access.address) < access.size.into()),
        };
        let (pauses, hit) = (side == BEFORE, &mut self.hits[side]);
        let pause = machine.run(budget, &[], Some(&mut Search { wanted: &wanted, pauses, recent: &mut recent, hit }));
        if pause == Pause::Budget {
            self.search = Some((machine, recent));
            return None;
        }
        let Some(end) = self.end.take() else { return Some(self.found()) };
        let written = self.hits[BEFORE].as_ref().and_then(|hit| differing_byte(&end, &self.differing, &hit.access));
        self.addresses = written.unwrap_or(self.addresses);
        None
    }

    fn found(&self) -> Option<Found> {
        let hits = self.hits.each_ref().map(Option::as_ref);
        let (first, writes) = (hits[BEFORE].or(hits[AFTER])?, hits.map(|hit| hit.map(|hit| hit.write)));
        let address = hits[BEFORE].map_or(self.addresses.0, |hit| hit.access.address);
        let shift = self.addresses.1.map_or(0, |after| after.wrapping_sub(self.addresses.0));
        // A side with fewer steps stays at its first.
        let step = |hit: &Hit, back: usize| hit.steps.get(hit.steps.len().saturating_sub(back + 1)).copied();
        let count = hits.iter().flatten().map(|hit| hit.steps.len()).max()?;
        let stops = (0..count).rev().map(|back| hits.map(|hit| hit.and_then(|hit| step(hit, back)).unwrap_or(0)));
        Some(Found {
            difference: Difference { place: DifferenceIn::Memory(Space::Global, address), shift, writes },
            failed: None,
            waves: writes.map(|write| write.unwrap_or(first.write).wave),
            stops: stops.collect(),
            is_in_step: false,
        })
    }
}
