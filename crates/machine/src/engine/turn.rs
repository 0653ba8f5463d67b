//! Runs a wave in one block, and finishes the instruction that the interpreter stopped at.

use super::block::Block;
use super::interpreter::{BlockExit, ExitReason};
use super::run_context::RunContext;
use crate::runtime::context::ExecutionContext;
use crate::runtime::device::Device;
use crate::runtime::events::{EventKind, LdsOverrun, Pause};
use crate::semantics::op::Op;
use crate::semantics::vmem::accessor::{Accessor, Outcome};
use crate::state::trap::Cause;
use crate::state::workgroup::Workgroup;

impl ExecutionContext<'_> {
    /// Runs from `index` until the machine's count of instructions is `until`, or the wave leaves the block.
    #[inline(always)]
    pub fn run_block(
        &mut self,
        run: &mut RunContext,
        (block, index): (&Block, usize),
        until: u64,
        breakpoints: &[u64],
        is_counted: bool,
    ) -> Option<Pause> {
        let counts = is_counted.then(|| &mut **run.counts.get_or_insert_default());
        let budget = until - self.log.instructions;
        let exit = block.run(index, budget, breakpoints, &mut self.accessor(false), &mut run.temporaries, counts);
        self.finish(exit, block)
    }

    #[inline(always)]
    pub(super) fn accessor(&mut self, records: bool) -> Accessor<'_> {
        let Workgroup { waves, lds, .. } = &mut *self.group;
        let (settings, trace) = (&self.dispatch.settings, records.then_some(&mut *self.effects));
        let Device { memory, host, .. } = &mut *self.device;
        Accessor { wave: &mut waves[self.slot], lds, memory, host, settings, trace }
    }

    /// Completes the instruction that the interpreter stopped at.
    #[inline(always)]
    pub(super) fn finish(&mut self, BlockExit { index, count, reason }: BlockExit, block: &Block) -> Option<Pause> {
        self.log.instructions += count;
        let (wave, pc) = (self.wave(), block.addresses[index]);
        (wave.pc, wave.started) = (pc, wave.started || count > 0);
        let id = wave.id;
        let next = block.addresses.get(index + 1).copied().unwrap_or(pc);
        match reason {
            ExitReason::Quiet => {
                self.go_on(pc);
                return None;
            }
            ExitReason::Breakpoint => return Some(Pause::Breakpoint { wave: id }),
            ExitReason::Deferred => match &block.ops[index] {
                Op::System(op) => op.execute(self, next),
                Op::Unsupported => {
                    self.log.unsupported = Some((id, pc));
                    return Some(Pause::Finished);
                }
                _ => self.trap(Cause::IllegalInstruction, pc),
            },
            ExitReason::Memory(Outcome::Fault { address, lane }) => {
                self.trap(Cause::MemoryViolation { address, lane }, pc)
            }
            ExitReason::Memory(Outcome::CalledHost) => {
                if !self.call_host(pc) {
                    self.log.instructions += 1;
                    return Some(Pause::Finished);
                }
                self.go_on(next);
            }
            ExitReason::Memory(Outcome::TooLarge) => {
                self.log.unsupported = Some((id, pc));
                self.log.instructions += 1;
                return Some(Pause::Finished);
            }
            ExitReason::Memory(outcome) => {
                match outcome {
                    Outcome::Signalled(value) => self.report(pc, EventKind::QueueSignal { value }),
                    Outcome::PastLds { lane, address, limit } => {
                        self.log.lds_overrun.get_or_insert(LdsOverrun { wave: id, pc, lane, address, limit });
                    }
                    _ => {}
                }
                self.go_on(next);
            }
            ExitReason::Jump(target) => self.go_on(target),
            ExitReason::Arithmetic(raised) => self.raise(raised, next),
        }
        self.wave().started = true;
        self.log.instructions += 1;
        None
    }
}
