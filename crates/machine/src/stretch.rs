//! The dispatch loop: runs a block's instructions for as long as they need nothing but registers and memory.

use std::ops::ControlFlow::{self, Break, Continue};

use super::access::{Accessor, Outcome};
use super::code::Block;
use super::float::Exceptions;
use super::observer::Observer;
use super::op::Op;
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

/// Runs the first of `ops` and takes it off, unless the loop has to stop at it.
#[inline(always)]
fn step(ops: &mut &[Op], accessor: &mut Accessor<'_>) -> ControlFlow<Exit> {
    let Some((op, rest)) = ops.split_first() else { return Break(Exit::Quiet) };
    match op {
        Op::Nothing => {}
        Op::Vector(op) => {
            let raised = op.execute(&mut accessor.wave.registers);
            if !raised.is_empty() {
                return Break(Exit::Arithmetic(raised));
            }
        }
        Op::Scalar(op) => op.execute(&mut accessor.wave.registers),
        // Hidden from the optimiser, which would make one jump table of both matches: tests predict better.
        _ => match std::hint::black_box(op) {
            Op::Memory(op) => match accessor.execute(op) {
                Outcome::Done => {}
                outcome => return Break(Exit::Memory(outcome)),
            },
            Op::Branch(branch) if !branch.is_taken(&accessor.wave.registers) => {}
            _ => return Break(Exit::Deferred),
        },
    }
    *ops = rest;
    Continue(())
}

/// Takes instructions off `ops` as it runs them. A function of its own, so that the loop has the host's registers.
#[inline(never)]
fn run_straight(ops: &mut &[Op], accessor: &mut Accessor<'_>) -> Exit {
    let mut rest = *ops;
    loop {
        if let Break(exit) = step(&mut rest, accessor) {
            *ops = rest;
            return exit;
        }
    }
}

impl Block {
    /// The first instruction from `index` on that has one of the sorted breakpoints.
    fn next_breakpoint(&self, index: usize, breakpoints: &[u64]) -> Option<usize> {
        let addresses = &self.addresses[..self.ops.len()];
        let ahead = &breakpoints[breakpoints.partition_point(|&address| address < self.addresses[index])..];
        let mut within = ahead.iter().take_while(|&&address| address < self.addresses[self.ops.len()]);
        within.find_map(|address| addresses.binary_search(address).ok())
    }

    /// Runs at most `budget` instructions from `index`, following branches that stay in the block.
    #[inline]
    pub fn run(
        &self,
        mut index: usize,
        budget: u64,
        breakpoints: &[u64],
        accessor: &mut Accessor<'_>,
        mut passer: Option<&mut (dyn Observer + '_)>,
    ) -> Stretch {
        let mut count = 0;
        loop {
            let (start, left) = (index, (budget - count).min((self.ops.len() - index) as u64) as usize);
            let stop = if breakpoints.is_empty() { None } else { self.next_breakpoint(index, breakpoints) };
            let stop = stop.filter(|&stop| stop < start + left);
            let end = stop.unwrap_or(start + left);
            let mut ops = &self.ops[start..end];
            let exit = run_straight(&mut ops, accessor);
            index = end - ops.len();
            count += (index - start) as u64;
            if let Some(passer) = &mut passer {
                let runs_one_more = ops.first().is_some_and(|op| !matches!(op, Op::Illegal | Op::Unsupported));
                passer.passed(self.addresses[start]..self.addresses[index + usize::from(runs_one_more)]);
            }
            let exit = match ops.first() {
                Some(&Op::Branch(Branch { index: Some(target), .. })) => {
                    (index, count) = (target, count + 1);
                    continue;
                }
                Some(Op::Branch(branch)) => Exit::Jump(branch.target),
                Some(Op::LdsDirect(op)) => Exit::Arithmetic(accessor.with_lds_direct(op)),
                None if stop.is_some() => Exit::Breakpoint,
                _ => exit,
            };
            return Stretch { index, count, exit };
        }
    }
}
