//! The two ways in which a watched wave runs quickly: a stretch whole, and a memory instruction with its record.

use std::ops::ControlFlow::{Break, Continue};
use std::ops::Range;

use super::block::Block;
use super::handlers::vmem;
use super::interpreter::{BlockExit, ExitReason};
use super::micro_op::{self, Context};
use super::operands::Operands;
use super::run_context::RunContext;
use crate::runtime::context::ExecutionContext;
use crate::runtime::events::Pause;
use crate::semantics::op::Op;

impl ExecutionContext<'_> {
    /// Gives the place of the next instruction, unless the stretch branches out of the block.
    #[inline(always)]
    pub fn run_stretch(&mut self, run: &mut RunContext, block: &Block, mut rest: Range<usize>) -> Option<usize> {
        self.log.instructions += rest.len() as u64;
        let (pc, next) = loop {
            let group = &mut *self.group;
            let (registers, temporaries) = (&mut group.waves[self.slot].registers, &mut run.temporaries);
            let mut context = Context { lds: &mut group.lds, memory: &mut self.device.memory, temporaries };
            let Some(declined) = micro_op::run(block.micro_ops(rest.clone()), registers, &mut context) else {
                break (block.addresses[rest.end], Some(rest.end));
            };
            if let Operands::Branch(branch, target) = &declined.operands {
                break (branch.target, target.map(|target| target.index));
            }
            if let Break(ExitReason::Jump(target)) = block.complete(declined, &mut self.accessor(false)) {
                break (target, None);
            }
            rest.start = usize::from(declined.index) + 1;
        };
        let wave = self.wave();
        (wave.pc, wave.started) = (pc, true);
        next
    }

    /// Runs one memory instruction, and leaves its record in the effects.
    #[inline(always)]
    pub fn run_recorded(&mut self, run: &mut RunContext, block: &Block, index: usize) -> Option<Pause> {
        let (micro_op, mut accessor) = (&block.micro_ops_from(index)[0], self.accessor(true));
        let has_room = |file: &_| block.headroom.get(index).is_none_or(|headroom| headroom.suffices(file));
        let is_done = match (&micro_op.operands, &block.ops[index], &mut accessor.trace) {
            (Operands::ScalarLoad(load), _, Some(trace)) => {
                load.run_recorded(&mut accessor.wave.registers, accessor.memory, &mut trace.memory)
            }
            (_, Op::VectorMemory(op), _) if has_room(&accessor.wave.registers) => {
                vmem::recorded::execute(&mut accessor, op, micro_op, &mut run.temporaries)
            }
            _ => false,
        };
        if !is_done {
            return self.complete_recorded(block, index);
        }
        self.log.instructions += 1;
        self.wave().started = true;
        self.go_on(block.addresses[index + 1]);
        None
    }

    #[inline(never)]
    fn complete_recorded(&mut self, block: &Block, index: usize) -> Option<Pause> {
        let exit = match block.complete(&block.micro_ops_from(index)[0], &mut self.accessor(true)) {
            Continue(()) => BlockExit { index: index + 1, count: 1, reason: ExitReason::Quiet },
            Break(reason) => BlockExit { index, count: 0, reason },
        };
        self.finish(exit, block)
    }
}
