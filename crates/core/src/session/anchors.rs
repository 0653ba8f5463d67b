//! Keeps what is stored by its address with its instruction or its buffer, when those move.

use super::Session;
use super::rows::{Part, Rows, Site};
use crate::analysis::flow::Flow;
use crate::debugger::Spot;
use crate::document::{Anchored, Breakpoint, LineMap, Lines};
use crate::machine::Machine;
use crate::rewrite::{find_place, name_of_place};

/// One part of the listing before and after a change, with a line for each instruction.
struct Listings {
    part: Part,
    addresses: [Vec<u64>; 2],
}

impl Listings {
    fn address_of(&self, item: &Anchored) -> Option<u64> {
        match (item, self.part) {
            (&Anchored::Breakpoint(Breakpoint::Program(address)), Part::Program)
            | (&Anchored::Breakpoint(Breakpoint::Handler(address)), Part::Handler) => Some(address),
            _ => None,
        }
    }
}

impl Lines for Listings {
    fn holds(&self, item: &Anchored) -> bool {
        self.address_of(item).is_some()
    }

    fn index_of(&self, item: &Anchored) -> Option<usize> {
        self.addresses[0].binary_search(&self.address_of(item)?).ok()
    }

    fn moved(&self, _item: &Anchored, index: usize) -> Anchored {
        Anchored::Breakpoint(by_address(Site { part: self.part, address: self.addresses[1][index] }))
    }
}

pub fn by_address(site: Site) -> Breakpoint {
    if site.part == Part::Program { Breakpoint::Program(site.address) } else { Breakpoint::Handler(site.address) }
}

fn sites(rows: &Rows, part: Part) -> impl Iterator<Item = (usize, Site)> {
    (0..rows.len()).filter_map(|row| Some((row, rows.code(row)?.0))).filter(move |(_, site)| site.part == part)
}

fn addresses(rows: &Rows, part: Part) -> Vec<u64> {
    sites(rows, part).map(|(_, site)| site.address).collect()
}

fn text(rows: &Rows, part: Part) -> String {
    sites(rows, part).map(|(row, _)| rows.text(row).replace('\n', " ") + "\n").collect()
}

/// Where a launch's buffers and the rest of its memory lie.
#[derive(Default)]
pub struct MemoryMap(Vec<(String, std::ops::Range<u64>)>);

impl MemoryMap {
    fn of(machine: &Machine) -> Self {
        Self(machine.regions().map(|it| (it.name.to_string(), it.address..it.address + it.size)).collect())
    }

    /// The same offset in the region of the same name or, if that was renamed, in the one that lies where it did.
    fn moved(&self, new: &Self, address: u64) -> Option<u64> {
        let Some((name, old)) = self.0.iter().find(|it| it.1.contains(&address)) else { return Some(address) };
        let is_renamed = |it: &&(String, _)| it.1 == *old && self.0.iter().all(|known| known.0 != it.0);
        let (_, region) = new.0.iter().find(|it| it.0 == *name).or_else(|| new.0.iter().find(is_renamed))?;
        Some(region.start + (address - old.start))
    }
}

impl Session {
    pub(super) fn follow_instructions(&mut self, old: &Rows, part: Part) {
        if self.document.has_anchors_in(&Listings { part, addresses: Default::default() }) {
            let listings = Listings { part, addresses: [old, &self.rows].map(|rows| addresses(rows, part)) };
            self.document.move_anchors(&listings, &LineMap::new(&text(old, part), &text(&self.rows, part)));
        }
    }

    /// Each assertion's place, and which of the program's instructions that is.
    pub(super) fn instructions_of_assertions(&self) -> Vec<(String, usize)> {
        let addresses = addresses(&self.rows, Part::Program);
        let instruction = |place: String| {
            let program = self.code.as_ref().ok()?.program();
            let flow = Flow::new(program);
            let address = flow.nodes[find_place(program, &flow, &place).ok()?].address;
            Some((place, addresses.binary_search(&address).ok()?))
        };
        self.places_of_assertions().into_iter().filter_map(instruction).collect()
    }

    /// Gives them the lines that those instructions have in another text of the same program.
    pub(super) fn return_assertions(&mut self, instructions: Vec<(String, usize)>) {
        let addresses = addresses(&self.rows, Part::Program);
        self.move_assertions(&|session, place| {
            let address = *addresses.get(instructions.iter().find(|it| it.0 == place)?.1)?;
            let program = session.code.as_ref().ok()?.program();
            let flow = Flow::new(program);
            Some(name_of_place(program, &flow, flow.index_at(address)?))
        });
    }

    /// A watchpoint goes with its buffer.
    pub(super) fn follow_buffers(&mut self) {
        let Ok(debugger) = &self.debugger else { return };
        let old = std::mem::replace(&mut self.memory_map, MemoryMap::of(debugger.machine()));
        self.document.watchpoints.retain_mut(|spot| match spot {
            Spot::Global { address, .. } => old.moved(&self.memory_map, *address).map(|new| *address = new).is_some(),
            _ => true,
        });
    }
}
