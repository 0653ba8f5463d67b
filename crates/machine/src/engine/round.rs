//! A round: the waves of one workgroup take their turns in one block, without going back to the schedule between them.
//!
//! Most turns are short, and end at a barrier or at the wave's end. The next wave then nearly always stands in the same
//! block. The order is the schedule's own: wherever it might choose another, the round ends.

use std::ops::ControlFlow::{self, Break, Continue};

use super::block::Block;
use super::interpreter::{BlockExit, ExitReason};
use super::micro_op::{self, Context, MicroOp, rarely};
use super::operands::Operands;
use super::run_context::RunContext;
use super::run_counts::RunCounts;
use crate::runtime::context::ExecutionContext;
use crate::runtime::events::Pause;
use crate::runtime::schedule::TURN;
use crate::semantics::salu::system::Meeting;
use crate::state::barrier::WORKGROUP;
use crate::state::registers::RegisterFile;
use crate::state::workgroup::Workgroup;

/// Says whether an observer watches the wave with this id.
pub type Watches<'a> = &'a dyn Fn(u64) -> bool;

/// Where a wave stands in a block, and where its turn would end if it took no more branches.
#[derive(Clone, Copy)]
struct Course {
    start: usize,
    reach: usize,
}

impl Course {
    /// `left` is at most a turn.
    #[inline(always)]
    fn new(start: usize, left: u64) -> Self {
        Self { start, reach: start + left as usize }
    }

    /// After the instruction at `index`, which leads to `next`.
    #[inline(always)]
    fn past(self, index: usize, next: usize) -> Self {
        Self { start: next, reach: self.reach - (index + 1) + next }
    }
}

impl Block {
    /// Runs on through any branches within the block. Gives the micro-op that stopped it, unless the turn or the block
    /// ran out. `course` then starts after the last branch.
    #[inline(always)]
    fn run_freely(
        &self,
        course: &mut Course,
        registers: &mut RegisterFile,
        context: &mut Context<'_>,
        counts: &mut Option<&mut RunCounts>,
    ) -> Option<&MicroOp> {
        let mut ahead = self.micro_ops_from(course.start);
        loop {
            if course.reach < self.ops.len() {
                rarely();
                ahead = self.micro_ops(course.start..course.reach);
            }
            let declined = micro_op::run(ahead, registers, context)?;
            let Operands::Branch(_, Some(target)) = declined.operands else { return Some(declined) };
            let index = usize::from(declined.index);
            if let Some(counts) = counts {
                counts.add(self.addresses[course.start]..self.addresses[index + 1]);
            }
            (*course, ahead) = (course.past(index, target.index), self.micro_ops_at(target));
        }
    }
}

impl ExecutionContext<'_> {
    /// Runs the wave from `index` as `run_block` does, in a block without breakpoints, and then perhaps further waves.
    /// With `watches` there is an observer, which gets run counts.
    #[inline(never)]
    pub fn run_round(
        &mut self,
        run: &mut RunContext,
        (block, index): (&Block, usize),
        mut end_of_turn: u64,
        watches: Option<Watches<'_>>,
    ) -> Option<Pause> {
        let passes_until = if self.cluster.is_some() { 0 } else { run.passes_until };
        let mut counts = watches.is_some().then(|| &mut **run.counts.get_or_insert_default());
        let mut course = Course::new(index, end_of_turn - self.log.instructions);
        loop {
            let Workgroup { waves, lds, .. } = &mut *self.group;
            let wave = &mut waves[self.slot];
            wave.registers.reserve_vgprs(block.vgprs);
            let mut context = Context { lds, memory: &mut self.device.memory, temporaries: &mut run.temporaries };
            let Some(declined) = block.run_freely(&mut course, &mut wave.registers, &mut context, &mut counts) else {
                return self.run_out(block, course, end_of_turn, counts);
            };
            if let Some(counts) = &mut counts {
                counts.add(block.code_until(course.start, declined));
            }
            let index = usize::from(declined.index);
            let step = end_of_turn - (course.reach - index) as u64;
            let meeting = match declined.operands {
                Operands::Meeting(Meeting::End) => Meeting::End,
                // Code without a descriptor may end after its block's last instruction.
                Operands::Meeting(meeting) if index + 1 < block.ops.len() => meeting,
                _ => {
                    match self.complete_at(step, block, declined) {
                        Continue(next) => course = course.past(index, next),
                        Break(pause) => return pause,
                    }
                    continue;
                }
            };
            let next = index + usize::from(meeting != Meeting::End);
            (wave.pc, wave.place_in_block, wave.started) = (block.addresses[next], next as u16, true);
            let now = step + 1;
            self.log.instructions = now;
            if self.meet(meeting) {
                course.start = next;
                continue;
            }
            if now >= passes_until {
                return None;
            }
            let index = self.pass_turn(block, now < run.wraps_until, watches)?;
            end_of_turn = passes_until.min(now + TURN);
            course = Course::new(index, end_of_turn - now);
        }
    }

    /// Says whether the wave goes on.
    #[inline(always)]
    fn meet(&mut self, meeting: Meeting) -> bool {
        let (group, slot) = (&mut *self.group, self.slot);
        if meeting == Meeting::End {
            self.end_wave();
            return false;
        }
        if meeting != Meeting::Wait {
            group.signal_barrier(slot, WORKGROUP, 0);
        }
        let wave = &mut group.waves[slot];
        if meeting != Meeting::Signal {
            wave.barriers.wait(WORKGROUP);
        }
        wave.can_run()
    }

    /// Gives the turn to the workgroup's next wave that can run, if that can go on in this round, and gives its place.
    #[inline(always)]
    fn pass_turn(&mut self, block: &Block, wraps: bool, watches: Option<Watches<'_>>) -> Option<usize> {
        let slot = match self.group.first_runnable(self.slot + 1) {
            None if wraps => self.group.first_runnable(0),
            later => later,
        }?;
        let wave = &self.group.waves[slot];
        let index = usize::from(wave.place_in_block);
        let is_here = index < block.ops.len() && block.addresses[index] == wave.pc;
        if !is_here || wave.needs_stepping() || watches.is_some_and(|watches| watches(wave.id)) {
            return None;
        }
        (self.slot, self.turn_passed_at) = (slot, Some(self.log.instructions));
        Some(index)
    }

    /// Takes the general path for the instruction of this step, and gives the place of the next.
    #[inline(never)]
    fn complete_at(&mut self, step: u64, block: &Block, declined: &MicroOp) -> ControlFlow<Option<Pause>, usize> {
        let way = block.go_past(declined, &mut self.accessor(false));
        let (index, count) = (usize::from(declined.index), step - self.log.instructions);
        way.map_break(|reason| self.finish(BlockExit { index, count, reason }, block))
    }

    /// The turn or the block has run out.
    #[inline(never)]
    fn run_out(&mut self, block: &Block, course: Course, end: u64, counts: Option<&mut RunCounts>) -> Option<Pause> {
        let index = course.reach.min(block.ops.len());
        if let Some(counts) = counts {
            counts.add(block.addresses[course.start]..block.addresses[index]);
        }
        let count = end - (course.reach - index) as u64 - self.log.instructions;
        self.finish(BlockExit { index, count, reason: ExitReason::Quiet }, block)
    }
}
