//! The dispatch loop: runs a block's instructions for as long as they need nothing but registers and memory.

use std::ops::ControlFlow::{self, Break, Continue};
use std::ops::Range;

use super::access::{Accessor, Outcome};
use super::code::Block;
use super::float::Exceptions;
use super::op::Op;
use super::passes::Passes;
use super::quick::{self, Quick, Reach, Spare, Work};
use super::registers::RegisterFile;
use super::scalar::Branch;

/// Why the loop stopped at an instruction.
pub enum Exit {
    /// Nothing is left to do for it: the budget or the block ran out.
    Quiet,
    /// A branch out of the block.
    Jump(u64),
    Breakpoint,
    /// It needs more than the loop has at hand, and has not run yet.
    Deferred,
    Memory(Outcome),
    Arithmetic(Exceptions),
}

pub struct Stretch {
    /// The instruction that it stopped at.
    pub index: usize,
    /// How many ran before that one.
    pub count: u64,
    pub exit: Exit,
}

#[inline(always)]
fn execute(op: &Op, part: u8, accessor: &mut Accessor<'_>) -> ControlFlow<Exit> {
    let raised = match op {
        Op::Vector(op) => op.execute_from(part, &mut accessor.wave.registers),
        Op::LdsDirect(op) => accessor.with_lds_direct(op),
        Op::Memory(op) => match accessor.execute(op) {
            Outcome::Done => Exceptions::empty(),
            outcome => return Break(Exit::Memory(outcome)),
        },
        _ => return Break(Exit::Deferred),
    };
    if raised.is_empty() { Continue(()) } else { Break(Exit::Arithmetic(raised)) }
}

impl Block {
    /// The general path: runs an instruction from the part whose kernel declined.
    #[inline(never)]
    fn complete(&self, index: usize, part: u8, accessor: &mut Accessor<'_>) -> ControlFlow<Exit> {
        if self.headroom.get(index).is_some_and(|headroom| !headroom.suffices(&accessor.wave.registers)) {
            return self.complete_within_allocation(index, part, accessor);
        }
        execute(&self.ops[index], part, accessor)
    }

    /// For an instruction that may name registers which the wave does not have.
    #[cold]
    fn complete_within_allocation(&self, index: usize, part: u8, accessor: &mut Accessor<'_>) -> ControlFlow<Exit> {
        let (Some(allocation), Some(instruction)) = (self.allocation, &self.instructions[index]) else {
            return Break(Exit::Deferred);
        };
        let Some(substitution) = allocation.substitute(instruction, &mut accessor.wave.registers) else {
            return Continue(());
        };
        let way = execute(&self.ops[index], part, accessor);
        substitution.undo(&mut accessor.wave.registers);
        way
    }

    /// The first instruction from `index` on that has one of the sorted breakpoints.
    #[inline(never)]
    fn next_breakpoint(&self, index: usize, breakpoints: &[u64]) -> Option<usize> {
        let addresses = &self.addresses[..self.ops.len()];
        let ahead = &breakpoints[breakpoints.partition_point(|&address| address < self.addresses[index])..];
        let mut within = ahead.iter().take_while(|&&address| address < self.addresses[self.ops.len()]);
        within.find_map(|address| addresses.binary_search(address).ok())
    }

    /// Runs the one instruction at `index` on the general path, which is the one that lists memory accesses.
    pub fn trace(&self, index: usize, accessor: &mut Accessor<'_>) -> Stretch {
        match self.complete(index, 0, accessor) {
            Continue(()) => Stretch { index: index + 1, count: 1, exit: Exit::Quiet },
            Break(exit) => Stretch { index, count: 0, exit },
        }
    }

    /// Runs on from `start`, through any branches within the block, as long as all the rest of the block would fit in
    /// `left`. Gives the kernel that stopped it, if one did. `start` is then where the last stretch began.
    #[inline(never)]
    fn run_freely(
        &self,
        start: &mut usize,
        left: &mut u64,
        registers: &mut RegisterFile,
        reach: &mut Reach<'_>,
        mut passes: Option<&mut Passes>,
    ) -> Option<&Quick> {
        loop {
            let declined = quick::run(self.quick_from(*start), registers, reach)?;
            let Work::Branch(Branch { index: Some(target), .. }) = declined.work else { return Some(declined) };
            let end = usize::from(declined.index) + 1;
            let rest = *left - (end - *start) as u64;
            if rest < (self.ops.len() - target) as u64 {
                return Some(declined);
            }
            if let Some(passes) = &mut passes {
                passes.add(self.addresses[*start]..self.addresses[end]);
            }
            (*start, *left) = (target, rest);
        }
    }

    #[inline(never)]
    fn run_between(&self, range: Range<usize>, registers: &mut RegisterFile, reach: &mut Reach<'_>) -> Option<&Quick> {
        quick::run(self.quick(range), registers, reach)
    }

    /// Runs at most `budget` instructions from `start`, following branches that stay in the block.
    #[inline(always)]
    pub fn run(
        &self,
        mut start: usize,
        budget: u64,
        breakpoints: &[u64],
        accessor: &mut Accessor<'_>,
        spare: &mut Spare,
        mut passes: Option<&mut Passes>,
    ) -> Stretch {
        accessor.wave.registers.reserve_vgprs(self.vgprs);
        let mut left = budget;
        loop {
            let limit = start + left.min((self.ops.len() - start) as u64) as usize;
            let stop = if breakpoints.is_empty() { None } else { self.next_breakpoint(start, breakpoints) };
            let stop = stop.filter(|&stop| stop < limit);
            let end = stop.unwrap_or(limit);
            let mut reach = Reach { lds: accessor.lds, memory: accessor.memory, spare };
            let registers = &mut accessor.wave.registers;
            let declined = if end == self.ops.len() && breakpoints.is_empty() {
                self.run_freely(&mut start, &mut left, registers, &mut reach, passes.as_deref_mut())
            } else {
                self.run_between(start..end, registers, &mut reach)
            };
            let index = declined.map_or(end, |declined| declined.index.into());
            left -= (index - start) as u64;
            if let Some(passes) = &mut passes {
                let runs_one_more = declined.is_some() && !matches!(self.ops[index], Op::Illegal | Op::Unsupported);
                passes.add(self.addresses[start]..self.addresses[index + usize::from(runs_one_more)]);
            }
            let way = match declined.map(|declined| (&self.ops[index], declined.part)) {
                None => Break(if stop.is_some() { Exit::Breakpoint } else { Exit::Quiet }),
                Some((Op::System(_), _)) => Break(Exit::Deferred),
                Some((Op::Branch(branch), _)) => branch.index.map_or(Break(Exit::Jump(branch.target)), Continue),
                Some((_, part)) => self.complete(index, part, accessor).map_continue(|()| index + 1),
            };
            match way {
                Continue(next) => (start, left) = (next, left - 1),
                Break(exit) => return Stretch { index, count: budget - left, exit },
            }
        }
    }
}
