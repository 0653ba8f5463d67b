//! Keeps what is stored by its address with its instruction or its buffer, when those move.

use crate::api::{CodeAddress, CodePart};
use crate::debugger::Location;
use crate::document::{Anchored, Breakpoint, Conditional, LineMap, Lines};
use crate::input::Reading;
use crate::machine::Machine;
use crate::rewrite::name_of_place;
use crate::view::Session;
use crate::view::common::rows::Rows;

/// More than anyone sets by hand. A link's further ones are ignored, since each slows every step.
pub const MAX_STOPS: usize = 256;

/// One part of the listing before and after a change, with a line for each instruction.
struct Listings {
    part: CodePart,
    addresses: [Vec<u64>; 2],
}

impl Listings {
    fn address_of(&self, item: &Anchored) -> Option<u64> {
        match (item, self.part) {
            (&Anchored::Breakpoint(Conditional { at: Breakpoint::Program(address), .. }), CodePart::Program)
            | (&Anchored::Breakpoint(Conditional { at: Breakpoint::Handler(address), .. }), CodePart::Handler) => {
                Some(address)
            }
            (Anchored::Assertion(pass), CodePart::Program) => split_at_address(pass).map(|(address, _)| address),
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

    fn moved(&self, item: &Anchored, index: usize) -> Anchored {
        let address = self.addresses[1][index];
        match item {
            Anchored::Breakpoint(old) => {
                Anchored::Breakpoint(old.moved_to(by_address(CodeAddress { part: self.part, address })))
            }
            Anchored::Assertion(pass) => {
                let condition = split_at_address(pass).map_or("", |(_, condition)| condition);
                Anchored::Assertion(format!("assert:{},{condition}", place_at(address)))
            }
        }
    }
}

/// An assertion's place as a listing's address, which no other form of place is as long as.
fn place_at(address: u64) -> String {
    format!("{address:017x}")
}

fn split_at_address(pass: &str) -> Option<(u64, &str)> {
    let (place, condition) = pass.strip_prefix("assert:")?.split_once(',')?;
    Some((u64::from_str_radix(place, 16).ok().filter(|&address| place == place_at(address))?, condition))
}

pub fn by_address(site: CodeAddress) -> Breakpoint {
    if site.part == CodePart::Program { Breakpoint::Program(site.address) } else { Breakpoint::Handler(site.address) }
}

fn sites(rows: &Rows, part: CodePart) -> impl Iterator<Item = (usize, CodeAddress)> {
    (0..rows.len()).filter_map(|row| Some((row, rows.code(row)?.0))).filter(move |(_, site)| site.part == part)
}

fn addresses(rows: &Rows, part: CodePart) -> Vec<u64> {
    sites(rows, part).map(|(_, site)| site.address).collect()
}

fn text(rows: &Rows, part: CodePart) -> String {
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
    pub(in crate::view) fn follow_instructions(&mut self, old: &Rows, part: CodePart) {
        if self.document.has_anchors_in(&Listings { part, addresses: Default::default() }) {
            let listings = Listings { part, addresses: [old, &self.rows].map(|rows| addresses(rows, part)) };
            self.document.move_anchors(&listings, &LineMap::new(&text(old, part), &text(&self.rows, part)));
        }
    }

    /// The instruction's line if that is assembly and holds nothing else. Only such a line can be followed in the text.
    pub(in crate::view) fn own_line(&self, site: CodeAddress) -> Option<u32> {
        let is_assembly = self.opened.input.as_ref().is_ok_and(|input| input.reading() == Reading::Assembly);
        self.line_of(site).filter(|&line| is_assembly && self.line_addresses(line).nth(1).is_none())
    }

    /// Makes a change to the source, with each breakpoint and assertion in the form that can follow it. No line can
    /// if the whole text `is_replaced`.
    pub(in crate::view) fn change_source(&mut self, is_replaced: bool, change: impl FnOnce(&mut Self)) {
        let form = |session: &Self, site: CodeAddress| session.own_line(site).filter(|_| !is_replaced);
        let pin = |stored: Breakpoint| match self.site_of(stored).filter(|&site| self.rows.row_of(site).is_some()) {
            Some(site) => form(self, site).map_or(by_address(site), |line| Breakpoint::Line { line, instruction: 0 }),
            None => stored,
        };
        let stored = self.document.breakpoints.iter().take(MAX_STOPS);
        self.document.breakpoints = stored.map(|it| it.moved_to(pin(it.at))).collect();
        self.move_assertions(&|session, flow, index| {
            let site = CodeAddress { part: CodePart::Program, address: flow.nodes[index].address };
            session.rows.row_of(site)?;
            Some(form(session, site).map_or_else(|| place_at(site.address), |line| format!("line {line}")))
        });
        change(self);
        self.source_changed();
        self.move_assertions(&|session, flow, index| Some(name_of_place(session.code().ok()?.program(), flow, index)));
    }

    /// A watchpoint goes with its buffer.
    pub(in crate::view) fn follow_buffers(&mut self) {
        let Ok(debugger) = &self.debugger else { return };
        let old = std::mem::replace(&mut self.memory_map, MemoryMap::of(debugger.machine()));
        self.document.watchpoints.retain_mut(|watchpoint| match &mut watchpoint.at {
            Location::Global { address, .. } => {
                old.moved(&self.memory_map, *address).map(|new| *address = new).is_some()
            }
            _ => true,
        });
    }
}
