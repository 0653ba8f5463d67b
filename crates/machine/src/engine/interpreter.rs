//! The interpreter: runs a block's instructions for as long as they need nothing but registers and memory.

use std::ops::ControlFlow::{self, Break, Continue};
use std::ops::Range;

use super::block::Block;
use super::handlers::vmem;
use super::micro_op::{self, Context, MicroOp, Temporaries};
use super::operands::Operands;
use super::run_counts::RunCounts;
use crate::semantics::op::Op;
use crate::semantics::vmem::accessor::{Accessor, Outcome};
use crate::state::mode::Exceptions;
use crate::state::registers::RegisterFile;

/// Why the loop stopped at an instruction.
pub enum ExitReason {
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

/// Where and why the interpreter left a block.
pub struct BlockExit {
    /// The instruction that it stopped at.
    pub index: usize,
    /// How many ran before that one.
    pub count: u64,
    pub reason: ExitReason,
}

/// A memory instruction goes a whole wave at a time if it can, and all else goes to the reference.
#[inline(always)]
fn execute(op: &Op, micro_op: &MicroOp, accessor: &mut Accessor<'_>) -> ControlFlow<ExitReason> {
    let raised = |flags: Exceptions| if flags.is_empty() { Continue(()) } else { Break(ExitReason::Arithmetic(flags)) };
    let outcome = match (op, &micro_op.operands) {
        (Op::Vector(op), _) => return raised(op.execute_from(micro_op.part, &mut accessor.wave.registers)),
        (Op::LdsDirect(op), _) => return raised(accessor.with_lds_direct(op)),
        (Op::VectorMemory(op), Operands::Access(access)) if vmem::general::execute(accessor, op, access) => {
            Outcome::Done
        }
        (Op::VectorMemory(op), _) => accessor.transfer(op),
        (Op::ScalarMemory(op), _) => accessor.scalar(op),
        (Op::Tensor(op), _) => accessor.copy_tile(op),
        _ => return execute_scalar(op, &mut accessor.wave.registers),
    };
    if outcome == Outcome::Done { Continue(()) } else { Break(ExitReason::Memory(outcome)) }
}

/// These get here only in a block without fast paths.
#[cold]
fn execute_scalar(op: &Op, registers: &mut RegisterFile) -> ControlFlow<ExitReason> {
    match op {
        Op::Scalar(op) => op.execute(registers),
        Op::Branch(branch) if branch.is_taken(registers) => return Break(ExitReason::Jump(branch.target)),
        Op::Branch(_) | Op::Nothing => {}
        _ => return Break(ExitReason::Deferred),
    }
    Continue(())
}

impl Block {
    /// The general path: runs an instruction from the part whose handler declined.
    #[inline(never)]
    pub(super) fn complete(&self, micro_op: &MicroOp, accessor: &mut Accessor<'_>) -> ControlFlow<ExitReason> {
        let index = usize::from(micro_op.index);
        if self.headroom.get(index).is_some_and(|headroom| !headroom.suffices(&accessor.wave.registers)) {
            return self.complete_within_allocation(micro_op, accessor);
        }
        execute(&self.ops[index], micro_op, accessor)
    }

    /// For an instruction that may name registers which the wave does not have.
    #[cold]
    fn complete_within_allocation(&self, micro_op: &MicroOp, accessor: &mut Accessor<'_>) -> ControlFlow<ExitReason> {
        let index = usize::from(micro_op.index);
        let (Some(allocation), Some(instruction)) = (self.allocation, &self.instructions[index]) else {
            return Break(ExitReason::Deferred);
        };
        let Some(substitution) = allocation.substitute(instruction, &mut accessor.wave.registers) else {
            return Continue(());
        };
        let way = execute(&self.ops[index], micro_op, accessor);
        substitution.undo(&mut accessor.wave.registers);
        way
    }

    /// The first instruction from `index` on that has one of the sorted breakpoints.
    #[inline(never)]
    pub fn next_breakpoint(&self, index: usize, breakpoints: &[u64]) -> Option<usize> {
        let addresses = &self.addresses[..self.ops.len()];
        let ahead = &breakpoints[breakpoints.partition_point(|&address| address < self.addresses[index])..];
        let mut within = ahead.iter().take_while(|&&address| address < self.addresses[self.ops.len()]);
        within.find_map(|address| addresses.binary_search(address).ok())
    }

    /// Finishes the instruction whose micro-op declined, and gives the place of the next.
    #[inline(always)]
    pub fn go_past(&self, declined: &MicroOp, accessor: &mut Accessor<'_>) -> ControlFlow<ExitReason, usize> {
        let index = usize::from(declined.index);
        match &declined.operands {
            Operands::Branch(branch, target) => {
                target.map_or(Break(ExitReason::Jump(branch.target)), |it| Continue(it.index))
            }
            _ if matches!(self.ops[index], Op::System(_)) => Break(ExitReason::Deferred),
            _ => self.complete(declined, accessor).map_continue(|()| index + 1),
        }
    }

    /// The code that has run from `start` on, once the instruction whose micro-op declined has been finished.
    #[inline(always)]
    pub fn code_until(&self, start: usize, declined: &MicroOp) -> Range<u64> {
        let index = usize::from(declined.index);
        let runs = !matches!(self.ops[index], Op::Illegal | Op::Unsupported);
        self.addresses[start]..self.addresses[index + usize::from(runs)]
    }

    #[inline(never)]
    fn run_between(
        &self,
        range: Range<usize>,
        registers: &mut RegisterFile,
        context: &mut Context<'_>,
    ) -> Option<&MicroOp> {
        micro_op::run(self.micro_ops(range), registers, context)
    }

    /// Runs at most `budget` instructions from `start`, following branches that stay in the block.
    #[inline(always)]
    pub fn run(
        &self,
        mut start: usize,
        budget: u64,
        breakpoints: &[u64],
        accessor: &mut Accessor<'_>,
        temporaries: &mut Temporaries,
        mut counts: Option<&mut RunCounts>,
    ) -> BlockExit {
        accessor.wave.registers.reserve_vgprs(self.vgprs);
        let mut left = budget;
        loop {
            let limit = start + left.min((self.ops.len() - start) as u64) as usize;
            let stop = if breakpoints.is_empty() { None } else { self.next_breakpoint(start, breakpoints) };
            let stop = stop.filter(|&stop| stop < limit);
            let end = stop.unwrap_or(limit);
            let mut context = Context { lds: accessor.lds, memory: accessor.memory, temporaries };
            let declined = self.run_between(start..end, &mut accessor.wave.registers, &mut context);
            let index = declined.map_or(end, |declined| declined.index.into());
            left -= (index - start) as u64;
            if let Some(counts) = &mut counts {
                counts
                    .add(declined.map_or(self.addresses[start]..self.addresses[end], |it| self.code_until(start, it)));
            }
            let way = match declined {
                None => Break(if stop.is_some() { ExitReason::Breakpoint } else { ExitReason::Quiet }),
                Some(declined) => self.go_past(declined, accessor),
            };
            match way {
                Continue(next) => (start, left) = (next, left - 1),
                Break(reason) => return BlockExit { index, count: budget - left, reason },
            }
        }
    }
}
