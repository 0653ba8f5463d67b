//! Runs one instruction at a time, for observers and for waves that trap after each or skip some.

use wavestep_code::isa::Format;

use super::observer::{Observer, Step};
use crate::engine::block::Block;
use crate::engine::run_context::RunContext;
use crate::runtime::context::ExecutionContext;
use crate::runtime::events::Pause;
use crate::semantics::op::Op;
use crate::state::trap::Cause;

impl ExecutionContext<'_> {
    #[inline(never)]
    pub fn run_one(
        &mut self,
        run: &mut RunContext,
        block: &Block,
        index: usize,
        observer: Option<&mut (dyn Observer + '_)>,
    ) -> Option<Pause> {
        let (count, pc, dispatch) = (self.log.instructions, block.addresses[index], self.dispatch);
        let (wave, op) = (&self.group.waves[self.slot], &block.ops[index]);
        let mut watcher = observer.zip(block.instructions[index].as_ref()).filter(|_| !matches!(op, Op::Unsupported));
        if let Some((observer, instruction)) = &mut watcher {
            if !wave.started {
                observer.wave_started(wave);
            }
            observer.before(&Step { index: count, pc, instruction, wave, dispatch });
        }
        self.effects.clear();
        let steps = wave.traps_after_each_instruction();
        let is_memory = matches!(op, Op::ScalarMemory(_) | Op::VectorMemory(_) | Op::Tensor(_) | Op::LdsDirect(_));
        let is_vector = |format: Format| !format.is_scalar_alu() && format != Format::Smem;
        let mut pause = None;
        if wave.skips_vector_instructions() && block.instructions[index].is_some_and(|it| is_vector(it.format())) {
            self.log.instructions += 1;
            self.go_on(block.addresses[index + 1]);
        } else if is_memory && watcher.as_ref().is_some_and(|it| it.0.watches_memory()) {
            pause = self.run_recorded(block, index);
        } else {
            pause = self.run_block(run, (block, index), count + 1, &[], false);
        }
        if steps && pause.is_none() && !self.effects.trapped && self.wave().life.can_run() {
            let next = self.wave().pc;
            self.log.instructions = count;
            self.trap(Cause::SingleStep, next);
            self.log.instructions += 1;
        }
        let wave = &self.group.waves[self.slot];
        let flow = watcher.map(|(observer, instruction)| {
            observer.after(&Step { index: count, pc, instruction, wave, dispatch }, self.effects)
        });
        pause.or(flow.filter(|flow| flow.is_break()).map(|_| Pause::Observer { wave: wave.id }))
    }
}
