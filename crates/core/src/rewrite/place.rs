//! Finds room for each edit: in place, in a sled or in the pool. No instruction that stays changes its address.

use std::collections::BTreeMap;
use std::ops::Range;

use super::jump::{Code, short_distance};
use super::scratch::Counts;
use super::sleds::Sleds;
use super::{Outcome, Subject};
use crate::analysis::flow::{Exit, Node};
use crate::isa::{Instruction, Isa};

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
    /// A far jump in a nearby sled, where the site had no room for one.
    pub springboard: Option<Range<u64>>,
    pub body: Range<u64>,
}

/// The most instructions that an `s_clause` or an `s_delay_alu` speaks of.
const LONGEST_CLAUSE: usize = 64;
/// Enough for a far jump on any target.
const LONGEST_JUMP: u64 = 28;

pub struct Placer<'a> {
    subject: &'a Subject<'a>,
    edits: BTreeMap<usize, Edit>,
    sleds: Sleds,
    relocated: Vec<u64>,
    /// Nodes before this one are settled, and can no longer move.
    settled: usize,
    pub pool: Code<'a>,
    /// Later ones win.
    pub writes: Vec<(u64, Vec<u8>)>,
    pub detours: Vec<Detour>,
    /// By function, for far jumps.
    pub needs: Vec<(usize, Counts)>,
}

fn size_of_code(code: &[Instruction]) -> u64 {
    code.iter().map(|instruction| instruction.size() as u64).sum()
}

/// Whether the instruction's meaning depends on where it is, in a way that cannot be made up for.
pub fn reads_pc(name: &str) -> bool {
    matches!(name, "s_getpc_b64" | "s_get_pc_i64" | "s_add_pc_i64") || name.ends_with("_pc_rel")
}

/// How many of the following instructions an `s_clause` or, if `delays`, an `s_delay_alu` speaks of.
fn span(node: &Node, delays: bool) -> usize {
    let Some(instruction) = node.instruction else { return 0 };
    let bits = instruction.words()[0] as usize;
    match instruction.name() {
        "s_clause" => (bits & 63) + 1,
        "s_delay_alu" if delays && bits >> 7 & 15 != 0 => (bits >> 4 & 7) + 1,
        "s_delay_alu" if delays => 1,
        _ => 0,
    }
}

impl<'a> Placer<'a> {
    pub fn new(subject: &'a Subject<'a>, isa: Isa, edits: BTreeMap<usize, Edit>) -> Self {
        let mut relocated: Vec<_> = subject.program.relocations.iter().map(|it| it.address).collect();
        relocated.sort_unstable();
        Self {
            subject,
            edits,
            sleds: Sleds::find(&subject.flow),
            relocated,
            settled: 0,
            pool: Code::new(subject, isa, subject.program.free_address()),
            writes: Vec::new(),
            detours: Vec::new(),
            needs: Vec::new(),
        }
    }

    /// Gives each node that could not be placed, with the reason.
    pub fn place_edits(&mut self) -> Vec<(usize, String)> {
        let mut failures = Vec::new();
        let mut is_far = false;
        for index in self.edits.keys().copied().collect::<Vec<_>>() {
            let fits = self.replacement_in_place(index).is_some();
            let placed = match index < self.settled {
                true => Ok(()),
                false if fits => self.replace_in_place(index),
                false => self.divert(index, &mut is_far),
            };
            failures.extend(placed.err().map(|reason| (index, reason)));
        }
        failures
    }

    /// Appends a stub that runs `code` and goes on at the node `entry`. Gives its address.
    pub fn add_stub(&mut self, entry: usize, code: &[Instruction]) -> Outcome<u64> {
        const ENTRY_ALIGNMENT: u64 = 256;
        self.pool.pad("s_code_end", self.pool.end().next_multiple_of(ENTRY_ALIGNMENT))?;
        let (mut stub, address) = (self.code_at(entry, self.pool.end())?, self.node(entry).address);
        stub.extend(code);
        stub.jump(address, entry)?;
        let body = self.commit(entry, stub);
        self.detours.push(Detour { site: address..address, springboard: None, body: body.clone() });
        Ok(body.start)
    }

    fn node(&self, index: usize) -> &'a Node {
        &self.subject.flow.nodes[index]
    }

    fn addresses(&self, window: &Range<usize>) -> Range<u64> {
        self.node(window.start).address..self.node(window.end - 1).end()
    }

    fn code_at(&self, index: usize, address: u64) -> Outcome<Code<'a>> {
        Ok(Code::new(self.subject, self.node(index).instruction.ok_or("this is no instruction")?.isa(), address))
    }

    fn commit(&mut self, index: usize, code: Code<'_>) -> Range<u64> {
        let range = code.start..code.end();
        self.needs.push((self.node(index).function, code.needs));
        if code.start == self.pool.end() {
            self.pool.bytes.extend(code.bytes);
        } else {
            self.sleds.take(self.node(index).function, range.clone());
            self.writes.push((code.start, code.bytes));
        }
        range
    }

    fn replacement_in_place(&self, index: usize) -> Option<&[Instruction]> {
        let edit = self.edits.get(&index).filter(|edit| edit.before.is_empty() && edit.after.is_empty())?;
        edit.replacement.as_deref().filter(|code| size_of_code(code) <= self.node(index).size.into())
    }

    fn replace_in_place(&mut self, index: usize) -> Outcome {
        let mut code = self.code_at(index, self.node(index).address)?;
        code.extend(self.replacement_in_place(index).unwrap_or_default());
        code.pad("s_nop 0", self.node(index).end())?;
        self.commit(index, code);
        self.disarm(index, false)
    }

    /// Turns the clause over a node into `s_nop 0`, and with `delays` the delays that count it too.
    fn disarm(&mut self, index: usize, delays: bool) -> Outcome {
        for above in (index.saturating_sub(LONGEST_CLAUSE).max(self.settled)..index).rev() {
            if above + span(self.node(above), delays) >= index {
                let mut code = self.code_at(above, self.node(above).address)?;
                code.pad("s_nop 0", self.node(above).end())?;
                self.commit(above, code);
            }
        }
        Ok(())
    }

    /// The code for the nodes of `window`, at `address`, with the jump back.
    fn body(&self, window: &Range<usize>, address: u64) -> Outcome<Code<'a>> {
        let (mut code, untouched) = (self.code_at(window.start, address)?, Edit::default());
        for index in window.clone() {
            let (node, edit) = (self.node(index), self.edits.get(&index).unwrap_or(&untouched));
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
        if !matches!(self.node(last).exit, Exit::End | Exit::Jump(_) | Exit::Return) {
            code.jump(self.node(last).end(), self.subject.flow.next(last).unwrap_or(last))?;
        }
        Ok(code)
    }

    /// `is_far` says whether the last detour went to the pool by far jumps, and is kept up to date.
    fn divert(&mut self, index: usize, is_far: &mut bool) -> Outcome {
        let (node, alone) = (self.node(index), index..index + 1);
        let size = self.body(&alone, node.address)?.bytes.len() as u64;
        let was_far = std::mem::take(is_far);
        if let Some(sled) = self.sleds.nearest(node.function, node.address, size) {
            let body = self.body(&alone, sled.start)?;
            if body.end() <= sled.end {
                return self.install(alone, None, body);
            }
        }
        let pool = self.pool.end();
        let mut window = alone.clone();
        if short_distance(node.address, pool).is_some() || self.widen(&mut window)? {
            *is_far = short_distance(node.address, pool).is_none();
            return self.install(window.clone(), None, self.body(&window, pool)?);
        }
        if let Some(sled) = self.sleds.nearest(node.function, node.address, LONGEST_JUMP) {
            let mut springboard = self.code_at(index, sled.start)?;
            springboard.jump(pool, index)?;
            return self.install(alone.clone(), Some(springboard), self.body(&alone, pool)?);
        }
        *is_far = was_far && window.start == self.settled && self.may_follow(window.start);
        if *is_far {
            return self.extend_last_detour(window.end);
        }
        Err("the new code lies more than 128 KiB away, and there is no room here for a jump that far".into())
    }

    /// Takes in neighbours until a far jump fits, and says whether it does.
    fn widen(&self, window: &mut Range<usize>) -> Outcome<bool> {
        loop {
            let mut jump = self.code_at(window.start, self.node(window.start).address)?;
            jump.jump(self.pool.end(), window.start)?;
            if jump.end() <= self.addresses(window).end {
                return Ok(true);
            } else if self.may_follow(window.end) && self.may_move(window.end) {
                window.end += 1;
            } else if window.start > self.settled && self.may_follow(window.start) && self.may_move(window.start - 1) {
                window.start -= 1;
            } else {
                return Ok(false);
            }
        }
    }

    /// Whether waves come to a node only from the one above, so that both can go into one body.
    fn may_follow(&self, index: usize) -> bool {
        let flow = &self.subject.flow;
        let above = Some(index).filter(|&index| index < flow.nodes.len()).and_then(|it| flow.only_predecessor(it));
        above.is_some_and(|above| self.node(above).exit == Exit::Next) && !flow.function_of(index).has_unresolved_jump
    }

    fn may_move(&self, index: usize) -> bool {
        let node = self.node(index);
        node.exit == Exit::Next && node.name() != "s_trap" && !self.is_pinned(node)
    }

    fn is_pinned(&self, node: &Node) -> bool {
        let relocation = self.relocated.get(self.relocated.partition_point(|&address| address < node.address));
        reads_pc(node.name()) || relocation.is_some_and(|&address| address < node.end())
    }

    fn install(&mut self, window: Range<usize>, springboard: Option<Code<'_>>, body: Code<'_>) -> Outcome {
        let (first, site) = (window.start, self.addresses(&window));
        let mut jump = self.code_at(first, site.start)?;
        jump.jump(springboard.as_ref().unwrap_or(&body).start, first)?;
        jump.pad("s_nop 0", site.end)?;
        self.disarm(first, true)?;
        self.commit(first, jump);
        let (springboard, body) = (springboard.map(|code| self.commit(first, code)), self.commit(first, body));
        self.detours.push(Detour { site, springboard, body });
        self.settled = window.end;
        Ok(())
    }

    /// Lets the last detour, which ends the pool, take in the nodes up to `end`.
    fn extend_last_detour(&mut self, end: usize) -> Outcome {
        let last = self.detours.pop().ok_or("there is no body to join")?;
        let window = self.subject.flow.index_at(last.site.start).unwrap_or(self.settled)..end;
        self.pool.bytes.truncate((last.body.start - self.pool.start) as usize);
        self.install(window.clone(), None, self.body(&window, last.body.start)?)
    }
}
