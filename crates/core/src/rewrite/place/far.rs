//! The ways from a site to a pool that is beyond the reach of `s_branch`.

use std::ops::Range;

use super::jump::{Code, short_distance};
use super::{Hops, Placer};
use crate::analysis::flow::Exit;
use crate::isa::info::Flow;
use crate::rewrite::Outcome;

/// How many instructions on each side of a site are tried as room for its far jump. The bound keeps a rewrite linear.
const NEIGHBOURHOOD: usize = 512;
const NO_ROOM: &str = "the new code lies more than 128 KiB away, and there is no room here for a jump that far";

impl<'a> Placer<'a> {
    /// By a far jump if there are room and SGPRs for one, and else by a chain of branches.
    pub(super) fn divert_far(&mut self, index: usize) -> Outcome {
        self.jump_far(index).or_else(|reason| self.chain(index).ok_or(reason))
    }

    fn jump_far(&mut self, index: usize) -> Outcome {
        let (alone, node) = (index..index + 1, self.node(index));
        let (mut window, size) = (alone.clone(), self.far_jump_size(index)?);
        if self.widen(&mut window)? {
            return self.install_far(window);
        }
        if self.sleds.for_jump(node.function, node.address, size).is_none() {
            match self.extendable.clone().filter(|last| last.end == window.start && self.may_follow(last.end)) {
                Some(last) => return self.extend_last_detour(last.start..window.end),
                None => self.clear_room(index, size)?,
            }
        }
        let sled = self.sleds.for_jump(node.function, node.address, size).ok_or(NO_ROOM)?;
        let mut springboard = self.code_at(index, sled.start);
        springboard.jump(self.pool.end(), index)?;
        let body = self.body(&alone, self.pool.end(), None)?;
        self.install(alone, Hops { out: vec![springboard], back: Vec::new() }, body)
    }

    /// From anywhere near a node to the pool, with that node's registers kept.
    fn far_jump_size(&self, index: usize) -> Outcome<u64> {
        let mut jump = self.code_at(index, self.node(index).address);
        jump.far_jump(self.pool.end(), index)?;
        Ok(jump.bytes.len() as u64)
    }

    /// Takes in neighbours until a far jump fits, and says whether it does.
    fn widen(&self, window: &mut Range<usize>) -> Outcome<bool> {
        while self.size_of(window) < self.far_jump_size(window.start)? {
            if self.may_follow(window.end) && self.may_move(window.end) {
                window.end += 1;
            } else if self.may_follow(window.start) && self.may_move(window.start - 1) {
                window.start -= 1;
            } else {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn install_far(&mut self, window: Range<usize>) -> Outcome {
        self.install(window.clone(), Hops::default(), self.body(&window, self.pool.end(), None)?)?;
        self.extendable = Some(window);
        Ok(())
    }

    /// Lets the last detour, which ends the pool, cover this wider window.
    fn extend_last_detour(&mut self, window: Range<usize>) -> Outcome {
        let start = self.detours.last().ok_or(NO_ROOM)?.body.start;
        self.body(&window, start, None)?;
        self.detours.pop();
        self.pool.bytes.truncate((start - self.pool.start) as usize);
        self.install_far(window)
    }

    /// Moves a nearby run of instructions to the pool, so that `size` of its bytes become a sled.
    fn clear_room(&mut self, index: usize, size: u64) -> Outcome {
        let function = self.node(index).function;
        let may_start =
            |&first: &usize| first != index && self.may_move(first) && self.node(first).function == function;
        let run_from = |first: usize| {
            let ends =
                (first + 1..).take_while(|&end| end == first + 1 || self.may_follow(end - 1) && may_start(&(end - 1)));
            let mut runs = ends.map(|end| first..end).filter(|run| self.size_of(run) >= 2 * size);
            let run = runs.next()?;
            let needed = self.far_jump_size(first).ok()? + size;
            std::iter::once(run).chain(runs).find(|run| self.size_of(run) >= needed)
        };
        let sides = |distance| [index.checked_add(distance), index.checked_sub(distance)];
        let nearby = (1..NEIGHBOURHOOD).flat_map(sides).flatten().filter(|&it| it < self.subject.flow.nodes.len());
        let window = nearby.filter(may_start).find_map(run_from).ok_or(NO_ROOM)?;
        let end = self.addresses(&window).end;
        self.install(window.clone(), Hops::default(), self.body(&window, self.pool.end(), None)?)?;
        self.sleds.add(function, end - size..end);
        Ok(())
    }

    /// Goes to the pool and back by `s_branch` alone, which needs no register, and one free word in every 128 KiB.
    fn chain(&mut self, index: usize) -> Option<()> {
        let (alone, node, pool) = (index..index + 1, self.node(index), self.pool.end());
        let size = self.body(&alone, pool, Some(pool)).ok()?.bytes.len() as u64;
        let out = self.hops(index, node.address, pool)?;
        let back = if self.goes_on(index) { self.hops(index, pool + size - 4, node.end())? } else { Vec::new() };
        let body = self.body(&alone, pool, back.first().map(|hop| hop.start)).ok()?;
        self.install(alone, Hops { out, back }, body).ok()
    }

    /// The branches by which one at `from` gets to `to`.
    fn hops(&mut self, index: usize, mut from: u64, to: u64) -> Option<Vec<Code<'a>>> {
        let mut addresses = Vec::new();
        while short_distance(from, to).is_none() {
            from = self.sleds.take_word_toward(from, to)?;
            addresses.push(from);
        }
        let hop = |(&address, target): (&u64, u64)| {
            let mut code = self.code_at(index, address);
            code.jump(target, index).ok().map(|()| code)
        };
        addresses.iter().zip(addresses.iter().copied().skip(1).chain([to])).map(hop).collect()
    }

    /// Whether waves come to a node only from the one above, so that both can go into one body.
    fn may_follow(&self, index: usize) -> bool {
        let flow = &self.subject.flow;
        let above = Some(index).filter(|&index| index < flow.nodes.len()).and_then(|it| flow.only_predecessor(it));
        above.is_some_and(|above| self.node(above).exit == Exit::Next) && !flow.function_of(index).has_unresolved_jump
    }

    fn may_move(&self, index: usize) -> bool {
        let Some(node) = self.subject.flow.nodes.get(index).filter(|_| !self.has_moved[index]) else { return false };
        node.is_reached && node.exit == Exit::Next && node.flow() != Flow::Trap && !self.is_pinned(node)
    }
}
