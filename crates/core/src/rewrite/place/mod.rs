//! Finds room for each edit: in place, in a sled or in the pool. No instruction that stays changes its address.

mod far;
mod jump;
mod sleds;

use std::collections::BTreeMap;
use std::ops::Range;

use self::jump::{Code, short_distance};
use self::sleds::Sleds;
use super::scratch::Counts;
use super::{Outcome, Subject};
use crate::analysis::flow::{Exit, Node};
use crate::isa::info::Class;
use crate::isa::{Errata, Format, Instruction, Isa};
use crate::object::debug::Move;

/// What happens at one node.
#[derive(Clone, Debug, Default)]
pub struct Edit {
    pub before: Vec<Instruction>,
    pub replacement: Option<Vec<Instruction>>,
    /// What was to go before the next instruction, which cannot move.
    pub after: Vec<Instruction>,
}

/// Bytes that became a jump, and the code that now runs in their stead.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Detour {
    /// Empty for an entry stub, which runs before this address.
    pub site: Range<u64>,
    pub body: Range<u64>,
    /// The jumps in padding on the way there, and on the way back.
    pub hops: [Vec<Range<u64>>; 2],
}

#[derive(Default)]
struct Hops<'a> {
    out: Vec<Code<'a>>,
    back: Vec<Code<'a>>,
}

/// The most instructions that an `s_clause` or an `s_delay_alu` speaks of.
const LONGEST_CLAUSE: usize = 64;

pub struct Placer<'a> {
    subject: &'a Subject<'a>,
    edits: BTreeMap<usize, Edit>,
    sleds: Sleds,
    relocated: Vec<u64>,
    /// For each node, whether a detour has taken it.
    has_moved: Vec<bool>,
    /// The nodes of the last detour, if it may take in more: it has a far jump of its own, and its body ends the pool.
    extendable: Option<Range<usize>>,
    /// On gfx10.1, a branch between a DS and a vector memory instruction is a hazard, and a detour adds two branches.
    guards_branches: bool,
    pub pool: Code<'a>,
    /// Later ones win.
    pub writes: Vec<(u64, Vec<u8>)>,
    pub detours: Vec<Detour>,
    /// By address: the instruction that each run of new code stands for, whose source line it gets.
    pub moves: BTreeMap<u64, Move>,
    /// By function, for far jumps.
    pub needs: Vec<(usize, Counts)>,
}

fn size_of_code(code: &[Instruction]) -> u64 {
    code.iter().map(|instruction| instruction.size() as u64).sum()
}

/// How many of the following instructions an `s_clause` or, if `delays`, an `s_delay_alu` speaks of.
pub fn span(node: &Node, delays: bool) -> usize {
    let Some(instruction) = node.instruction else { return 0 };
    let bits = instruction.words()[0] as usize;
    match instruction.class() {
        Class::Clause => (bits & 63) + 1,
        Class::Delay if delays && bits >> 7 & 15 != 0 => (bits >> 4 & 7) + 1,
        Class::Delay if delays => 1,
        _ => 0,
    }
}

impl<'a> Placer<'a> {
    pub fn new(subject: &'a Subject<'a>, isa: Isa, edits: BTreeMap<usize, Edit>) -> Self {
        let mut relocated: Vec<_> = subject.program.relocations.iter().map(|it| it.address).collect();
        relocated.sort_unstable();
        let is_ds = |node: &Node| node.instruction.is_some_and(|it| it.format() == Format::Ds);
        Self {
            subject,
            edits,
            sleds: Sleds::find(&subject.flow),
            relocated,
            has_moved: vec![false; subject.flow.nodes.len()],
            extendable: None,
            guards_branches: isa.features().errata.contains(Errata::RDNA1) && subject.flow.nodes.iter().any(is_ds),
            pool: Code::new(subject, isa, subject.program.free_address()),
            writes: Vec::new(),
            detours: Vec::new(),
            moves: BTreeMap::new(),
            needs: Vec::new(),
        }
    }

    /// Gives each node that could not be placed, with the reason.
    pub fn place_edits(&mut self) -> Vec<(usize, String)> {
        let mut failures = Vec::new();
        for index in self.edits.keys().copied().collect::<Vec<_>>() {
            let fits = self.replacement_in_place(index).is_some();
            let placed = match self.has_moved[index] {
                true => Ok(()),
                false if fits => self.replace_in_place(index),
                false => self.divert(index),
            };
            failures.extend(placed.err().map(|reason| (index, reason)));
        }
        failures
    }

    /// Appends a stub that runs `code` and goes on at the node `entry`. Gives its address.
    pub fn add_stub(&mut self, entry: usize, code: &[Instruction]) -> Outcome<u64> {
        const ENTRY_ALIGNMENT: u64 = 256;
        self.pool.pad("s_code_end", self.pool.end().next_multiple_of(ENTRY_ALIGNMENT))?;
        let (mut stub, address) = (self.code_at(entry, self.pool.end()), self.node(entry).address);
        stub.extend(code);
        stub.jump(address, entry)?;
        let body = self.commit(entry, stub);
        self.detours.push(Detour { site: address..address, body: body.clone(), hops: Default::default() });
        Ok(body.start)
    }

    fn node(&self, index: usize) -> &'a Node {
        &self.subject.flow.nodes[index]
    }

    fn addresses(&self, window: &Range<usize>) -> Range<u64> {
        self.node(window.start).address..self.node(window.end - 1).end()
    }

    fn size_of(&self, window: &Range<usize>) -> u64 {
        self.node(window.end - 1).end() - self.node(window.start).address
    }

    /// Empty code for the target and wave size of a node.
    fn code_at(&self, index: usize, address: u64) -> Code<'a> {
        Code::new(self.subject, self.node(index).instruction.map_or(self.pool.isa, |it| it.isa()), address)
    }

    fn commit(&mut self, index: usize, code: Code<'_>) -> Range<u64> {
        let range = code.start..code.end();
        self.needs.push((self.node(index).function, code.needs));
        self.note_moves(index, &code);
        if code.start == self.pool.end() {
            self.pool.bytes.extend(code.bytes);
        } else {
            self.sleds.take(range.clone());
            self.writes.push((code.start, code.bytes));
        }
        range
    }

    fn note_moves(&mut self, index: usize, code: &Code<'_>) {
        if code.start == self.pool.end() {
            // A detour that takes in more is written again.
            self.moves.split_off(&code.start);
        } else if code.start == self.node(index).address {
            return;
        }
        let (mut start, mut origin) = (code.start, self.node(index).address);
        for &(end, next) in code.origins.iter().chain(&[(code.end(), 0)]) {
            self.moves.extend((start < end).then_some((start, Move { range: start..end, origin })));
            (start, origin) = (end, next);
        }
    }

    fn replacement_in_place(&self, index: usize) -> Option<&[Instruction]> {
        let edit = self.edits.get(&index).filter(|edit| edit.before.is_empty() && edit.after.is_empty())?;
        edit.replacement.as_deref().filter(|code| size_of_code(code) <= self.node(index).size.into())
    }

    fn replace_in_place(&mut self, index: usize) -> Outcome {
        let mut code = self.code_at(index, self.node(index).address);
        code.extend(self.replacement_in_place(index).unwrap_or_default());
        code.pad("s_nop 0", self.node(index).end())?;
        self.commit(index, code);
        self.disarm(index, false)
    }

    /// Turns the clause over a node into `s_nop 0`, and with `delays` the delays that count it too.
    fn disarm(&mut self, index: usize, delays: bool) -> Outcome {
        for above in (index.saturating_sub(LONGEST_CLAUSE)..index).rev() {
            if !self.has_moved[above] && above + span(self.node(above), delays) >= index {
                let mut code = self.code_at(above, self.node(above).address);
                code.pad("s_nop 0", self.node(above).end())?;
                self.commit(above, code);
            }
        }
        Ok(())
    }

    /// Whether waves go on from a node to the one below.
    fn goes_on(&self, index: usize) -> bool {
        !matches!(self.node(index).exit, Exit::End | Exit::Jump(_) | Exit::Return)
    }

    /// The code for the nodes of `window`, at `address`, with a jump to `back` or else to what follows them.
    fn body(&self, window: &Range<usize>, address: u64, back: Option<u64>) -> Outcome<Code<'a>> {
        const GUARD: &str = "s_waitcnt_vscnt null, 0";
        let (mut code, untouched) = (self.code_at(window.start, address), Edit::default());
        if self.guards_branches {
            code.emit(GUARD)?;
        }
        for index in window.clone() {
            let (node, edit) = (self.node(index), self.edits.get(&index).unwrap_or(&untouched));
            code.origins.push((code.end(), node.address));
            code.extend(&edit.before);
            match (&edit.replacement, node.instruction) {
                (Some(replacement), _) => code.extend(replacement),
                _ if self.is_pinned(node) => return Err(format!("{} cannot move from its address", node.name())),
                (None, Some(instruction)) if span(node, true) == 0 => code.relocate(index, instruction)?,
                (None, _) => {}
            }
            code.extend(&edit.after);
        }
        let last = window.end - 1;
        let accesses_memory = |index| {
            self.node(index).instruction.is_some_and(|it| !it.format().is_scalar_alu() && !it.format().is_vector_alu())
        };
        if self.goes_on(last) {
            // By now the variables are where the next instruction expects them.
            code.origins.push((code.end(), self.node(last).end()));
            if self.guards_branches && window.clone().any(accesses_memory) {
                code.emit(GUARD)?;
            }
            code.jump(back.unwrap_or(self.node(last).end()), self.subject.flow.next(last).unwrap_or(last))?;
        }
        Ok(code)
    }

    fn divert(&mut self, index: usize) -> Outcome {
        let (node, alone) = (self.node(index), index..index + 1);
        let size = self.body(&alone, node.address, None)?.bytes.len() as u64;
        if let Some(sled) = self.sleds.for_body(node.function, node.address, size) {
            let body = self.body(&alone, sled.start, None)?;
            if body.end() <= sled.end {
                return self.install(alone, Hops::default(), body);
            }
        }
        match short_distance(node.address, self.pool.end()) {
            Some(_) => self.install(alone.clone(), Hops::default(), self.body(&alone, self.pool.end(), None)?),
            None => self.divert_far(index),
        }
    }

    fn is_pinned(&self, node: &Node) -> bool {
        let relocation = self.relocated.get(self.relocated.partition_point(|&address| address < node.address));
        node.reads_pc() || relocation.is_some_and(|&address| address < node.end())
    }

    fn install(&mut self, window: Range<usize>, hops: Hops<'_>, body: Code<'_>) -> Outcome {
        let (first, site) = (window.start, self.addresses(&window));
        let mut jump = self.code_at(first, site.start);
        jump.jump(hops.out.first().unwrap_or(&body).start, first)?;
        jump.pad("s_nop 0", site.end)?;
        self.disarm(first, true)?;
        self.commit(first, jump);
        let next = self.subject.flow.next(window.end - 1).unwrap_or(first);
        let ways = [(hops.out, first), (hops.back, next)];
        let hops = ways.map(|(way, index)| way.into_iter().map(|hop| self.commit(index, hop)).collect());
        let body = self.commit(first, body);
        self.detours.push(Detour { site, body, hops });
        self.has_moved[window].fill(true);
        self.extendable = None;
        Ok(())
    }
}
