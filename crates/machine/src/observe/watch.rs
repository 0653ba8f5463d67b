//! Runs a wave a stretch or an instruction at a time: for observers, and if it traps after each or skips some.

use wavestep_code::isa::Format;

use super::observer::{Observer, Step, Stretch};
use crate::engine::block::Block;
use crate::engine::run_context::RunContext;
use crate::runtime::context::ExecutionContext;
use crate::runtime::events::Pause;
use crate::semantics::op::Op;
use crate::state::trap::Cause;

fn is_memory(op: &Op) -> bool {
    matches!(op, Op::ScalarMemory(_) | Op::VectorMemory(_) | Op::Tensor(_) | Op::LdsDirect(_))
}

impl ExecutionContext<'_> {
    /// Runs from `index` until the machine's count of instructions is `until`, or the wave leaves the block or does
    /// anything that may change how it must be run.
    #[inline(never)]
    pub fn run_watched(
        &mut self,
        run: &mut RunContext,
        (block, mut index): (&Block, usize),
        until: u64,
        breakpoints: &[u64],
        observer: &mut dyn Observer,
    ) -> Option<Pause> {
        let (start, lengths, records) = (index, block.stretch_lengths(), self.prepare_records(observer));
        // No breakpoint lies between the two.
        let ahead = breakpoints.get(breakpoints.partition_point(|&address| address <= block.addresses[start]));
        let end = ahead.map_or(lengths.len(), |&it| block.addresses[..lengths.len()].partition_point(|&pc| pc < it));
        let first = if breakpoints.is_empty() { 0 } else { start + 1 };
        self.wave().registers.reserve_vgprs(block.vgprs);
        loop {
            let room = (until - self.log.instructions).min((end - index) as u64) as usize;
            let offered = self.fit_stretch(block, index, room.min(lengths[index].into()));
            let admitted = self.offer(block, index, offered, observer);
            if admitted > 0 {
                index = self.run_stretch(run, block, index..index + admitted)?;
            }
            if admitted == 0 || admitted < offered {
                let op = &block.ops[index];
                let pause = match records && is_memory(op) {
                    true => self.step(block, index, Some(observer), |it| it.run_recorded(run, block, index)),
                    false => self.step(block, index, Some(observer), |it| it.run_alone(run, block, index)),
                };
                index += 1;
                let is_usual = !matches!(op, Op::System(_)) && !self.effects.trapped && self.wave().life.can_run();
                if pause.is_some() || !is_usual || self.wave().pc != block.addresses[index] {
                    return pause;
                }
            }
            if !(first..end).contains(&index) || self.log.instructions == until {
                return None;
            }
        }
    }

    /// Says whether the observer wants records of memory instructions.
    #[inline(always)]
    fn prepare_records(&mut self, observer: &dyn Observer) -> bool {
        self.effects.lists_buffer_lanes = observer.watches_buffer_lanes();
        observer.watches_memory()
    }

    /// How much of a stretch of the block is one for this wave.
    #[inline(always)]
    fn fit_stretch(&self, block: &Block, index: usize, length: usize) -> usize {
        let registers = &self.group.waves[self.slot].registers;
        if length == 0 || registers.tracks_exceptions || registers.mode.indexes_gprs() {
            return 0;
        }
        let may_end = |end: u64| {
            block.addresses[index + length] == end
                || matches!(&block.ops[index + length - 1], Op::Branch(branch) if branch.target == end)
        };
        length - usize::from(self.dispatch.settings.end_of_code.is_some_and(may_end))
    }

    /// Tells the observer of as many of `length` instructions as it admits, and gives their number.
    #[inline(always)]
    fn offer(&self, block: &Block, index: usize, length: usize, observer: &mut dyn Observer) -> usize {
        let (addresses, instructions) = (&block.addresses[index..], &block.instructions[index..index + length]);
        let Some(Some(instruction)) = instructions.first() else { return 0 };
        let (wave, dispatch) = (&self.group.waves[self.slot], self.dispatch);
        let first = Step { index: self.log.instructions, pc: addresses[0], instruction, wave, dispatch };
        let mut stretch = Stretch { first, addresses, instructions };
        stretch.instructions = &instructions[..observer.admits(&stretch).min(length)];
        if stretch.length() > 0 {
            if !wave.started {
                observer.wave_started(wave);
            }
            observer.before_stretch(&stretch);
        }
        stretch.length()
    }

    /// One instruction of a wave that traps after each, or skips the vector ones.
    #[inline(never)]
    pub fn run_carefully(
        &mut self,
        run: &mut RunContext,
        block: &Block,
        index: usize,
        observer: Option<&mut (dyn Observer + '_)>,
    ) -> Option<Pause> {
        let records = observer.as_deref().is_some_and(|observer| self.prepare_records(observer));
        self.step(block, index, observer, |this| {
            let (count, wave) = (this.log.instructions, this.wave());
            let steps = wave.traps_after_each_instruction();
            let is_vector = |format: Format| !format.is_scalar_alu() && format != Format::Smem;
            let mut pause = None;
            if wave.skips_vector_instructions() && block.instructions[index].is_some_and(|it| is_vector(it.format())) {
                this.log.instructions += 1;
                this.go_on(block.addresses[index + 1]);
            } else if records && is_memory(&block.ops[index]) {
                pause = this.run_recorded(run, block, index);
            } else {
                pause = this.run_alone(run, block, index);
            }
            if steps && pause.is_none() && !this.effects.trapped && this.wave().life.can_run() {
                let next = this.wave().pc;
                this.log.instructions = count;
                this.trap(Cause::SingleStep, next);
                this.log.instructions += 1;
            }
            pause
        })
    }

    #[inline(never)]
    fn run_alone(&mut self, run: &mut RunContext, block: &Block, index: usize) -> Option<Pause> {
        self.run_block(run, (block, index), self.log.instructions + 1, &[], false)
    }

    /// Tells the observer before and after `execute` runs one instruction.
    #[inline(always)]
    fn step(
        &mut self,
        block: &Block,
        index: usize,
        observer: Option<&mut (dyn Observer + '_)>,
        execute: impl FnOnce(&mut Self) -> Option<Pause>,
    ) -> Option<Pause> {
        let (count, pc, dispatch) = (self.log.instructions, block.addresses[index], self.dispatch);
        let instruction = block.instructions[index].as_ref().filter(|_| !matches!(block.ops[index], Op::Unsupported));
        let (mut watcher, wave) = (observer.zip(instruction), &self.group.waves[self.slot]);
        if let Some((observer, instruction)) = &mut watcher {
            if !wave.started {
                observer.wave_started(wave);
            }
            observer.before(&Step { index: count, pc, instruction, wave, dispatch });
        }
        self.effects.clear();
        let (pause, wave) = (execute(self), &self.group.waves[self.slot]);
        let flow = watcher.map(|(observer, instruction)| {
            observer.after(&Step { index: count, pc, instruction, wave, dispatch }, self.effects)
        });
        pause.or(flow.filter(|flow| flow.is_break()).map(|_| Pause::Observer { wave: wave.id }))
    }
}
