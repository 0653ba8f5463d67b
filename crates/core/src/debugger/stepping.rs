//! Stepping forward: one instruction or line of the followed wave or of every wave, into, over or out of calls.
//!
//! Stepping one wave before the furthest step follows the run as it was recorded, other waves and all, so that looking
//! around never changes it. Stepping all waves puts them in lockstep, unless that would lose a later edit.

use super::Debugger;
use super::lines::{Lines, Relation, SourcePosition};
use super::step_kind::{CallMode, StepKind, StepUnit};
use crate::isa::info::Flow;
use crate::machine::{Machine, Step, Wave, WaveState};

/// A wave that is stepped over a call runs alone for this long. Then the others join in, since it may be waiting for
/// one.
const SOLO_STEPS: u64 = 1 << 16;
/// In a launch of at most this many waves, stepping all of them includes those that have not been dispatched.
const SMALL_LAUNCH: u64 = 64;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Progress {
    Waiting,
    Begun,
    Done,
}

/// Where a wave's step ends.
enum Goal {
    /// After an instruction, and after the trap that it leads to if asked.
    Instruction { skips_handler: bool },
    /// Once it is in at most this many calls.
    Depth(usize),
    /// On a line that the step's way with calls does not pass over.
    Line(SourcePosition),
}

struct SteppedWave {
    id: u64,
    goal: Goal,
    progress: Progress,
    /// The inlined calls where it arrived that the step has not entered.
    unentered: usize,
}

pub struct Stepping {
    waves: Vec<SteppedWave>,
    calls: CallMode,
    /// All waves are stepped, so one that cannot run is passed over and not waited for.
    is_round: bool,
    lines: Lines,
    start: u64,
    /// Where a round that was stepped back over ended.
    end: Option<u64>,
}

impl Goal {
    /// `None` for a step out of no call.
    fn new(machine: &Machine, wave: &Wave, kind: StepKind, position: SourcePosition) -> Option<Self> {
        let (depth, is_over) = (wave.calls.depth(), kind.calls == CallMode::Over);
        let is_call = || machine.instruction_at(wave.pc).is_some_and(|it| it.info().flow == Flow::Call);
        Some(match (kind.unit, kind.calls) {
            (StepUnit::Line, CallMode::Out) if !position.has_caller() => return None,
            (StepUnit::Line, _) => Self::Line(position),
            (_, CallMode::Out) => Self::Depth(depth.checked_sub(1)?),
            _ if is_over && is_call() => Self::Depth(depth),
            _ => Self::Instruction { skips_handler: is_over && wave.state() != WaveState::InHandler },
        })
    }
}

impl Stepping {
    /// Takes in an instruction that has run.
    pub fn note(&mut self, step: &Step<'_>) {
        self.settle(step.wave.id, Some(step.wave));
    }

    /// Takes in a step of this wave, which no observer has seen if its words were no instruction.
    pub fn note_turn(&mut self, machine: &Machine, id: u64) {
        self.settle(id, machine.wave(id).as_deref());
    }

    /// A wave that has ended may be gone.
    fn settle(&mut self, id: u64, wave: Option<&Wave>) {
        let Some(stepped) = self.open_index(id).map(|index| &mut self.waves[index]) else { return };
        let is_done = wave.is_none_or(|wave| match (wave.state(), &stepped.goal) {
            (WaveState::Halted | WaveState::Faulted | WaveState::Ended, _) => true,
            (state, Goal::Instruction { skips_handler }) => !skips_handler || state != WaveState::InHandler,
            (_, Goal::Depth(depth)) => wave.calls.depth() <= *depth,
            (_, Goal::Line(origin)) => self.lines.stop(wave).is_some_and(|mut here| {
                let is_there = match self.lines.relate(origin, &mut here) {
                    Relation::Same => false,
                    Relation::Inside => self.calls == CallMode::Into,
                    Relation::Beside => self.calls != CallMode::Out,
                    Relation::Outside => true,
                };
                stepped.unentered = if is_there { here.unentered() } else { 0 };
                is_there
            }),
        });
        stepped.progress = if is_done { Progress::Done } else { Progress::Begun };
    }

    pub fn unentered(&self, id: u64) -> usize {
        self.waves.iter().find(|wave| wave.id == id).map_or(0, |wave| wave.unentered)
    }

    pub fn is_done(&self) -> bool {
        self.waves.iter().all(|wave| wave.progress == Progress::Done)
    }

    /// Whether it may take many instructions, and so stops at breakpoints.
    pub fn is_long(&self) -> bool {
        self.waves.iter().any(|wave| !matches!(wave.goal, Goal::Instruction { .. }))
    }

    /// Whether a step by line leaves this wave's breakpoints aside, since the wave only runs along to a barrier.
    pub fn ignores(&self, id: u64) -> bool {
        self.is_by_line() && self.open_index(id).is_none()
    }

    pub fn is_by_line(&self) -> bool {
        self.waves.first().is_some_and(|wave| matches!(wave.goal, Goal::Line(_)))
    }

    /// Whether the wave has yet to leave the instruction that it stood at.
    pub fn is_waiting(&self, id: u64) -> bool {
        self.open_index(id).is_some_and(|index| self.waves[index].progress == Progress::Waiting)
    }

    fn open_index(&self, id: u64) -> Option<usize> {
        let index = self.waves.binary_search_by_key(&id, |wave| wave.id).ok()?;
        (self.waves[index].progress != Progress::Done).then_some(index)
    }

    /// Leaves out those of the first `count` waves that have not begun.
    fn pass_over(&mut self, count: usize) {
        let waiting = self.waves[..count].iter_mut().filter(|wave| wave.progress == Progress::Waiting);
        waiting.for_each(|wave| wave.progress = Progress::Done);
    }
}

impl Debugger {
    /// `None` if no wave has such a step to take. `unentered` is about the followed wave.
    pub(super) fn stepping(&self, kind: StepKind, unentered: usize) -> Option<Stepping> {
        let (machine, mut lines) = (self.machine(), Lines::new(&self.debug));
        let mut ids: Vec<_> = match machine.wave_count() {
            _ if !kind.is_round => vec![self.followed()],
            count @ ..=SMALL_LAUNCH => (0..count).collect(),
            _ => machine.resident_waves().map(|wave| wave.id).collect(),
        };
        ids.sort_unstable();
        let followed_pc = self.pc_of(self.followed());
        let stepped = |id| {
            let wave = machine.wave(id)?;
            let position = lines.position(&wave, if Some(wave.pc) == followed_pc { unentered } else { 0 });
            let goal = Goal::new(machine, &wave, kind, position)?;
            Some(SteppedWave { id, goal, progress: Progress::Waiting, unentered: 0 })
        };
        let waves: Vec<_> = ids.into_iter().filter_map(stepped).collect();
        let (StepKind { calls, is_round, .. }, start) = (kind, self.step());
        let end = self.user_steps.way_forward().filter(|_| is_round);
        (!waves.is_empty()).then_some(Stepping { waves, calls, is_round, lines, start, end })
    }

    /// Chooses the wave to run next. Says how far the run can go before that must be done again, and whose turn it is
    /// if that is a stepped wave's.
    pub(super) fn plan_step(&mut self, stepping: &mut Stepping) -> (u64, Option<u64>) {
        let (now, all) = (self.step(), stepping.waves.len());
        let next = self.present.next_wave(&self.recording).and_then(|wave| stepping.open_index(wave));
        let next = next.filter(|_| stepping.end.is_none_or(|end| now < end));
        let frontier = self.furthest.max(self.recording.end());
        if !stepping.is_round && now < frontier {
            return next.map_or((frontier, None), |index| (now + 1, Some(stepping.waves[index].id)));
        }
        if stepping.is_round && (self.later_edits() > 0 || stepping.end.is_some_and(|end| now <= end)) {
            // A recorded round goes up through the waves, and ends where that order does.
            stepping.pass_over(next.unwrap_or(if now > stepping.start { all } else { 0 }));
            return (now + 1, next.map(|index| stepping.waves[index].id));
        }
        let is_solo = now < stepping.start.saturating_add(SOLO_STEPS);
        for wave in stepping.waves.iter_mut().filter(|wave| wave.progress != Progress::Done) {
            let is_waiting = wave.progress == Progress::Waiting;
            if (is_solo || is_waiting) && self.give_turn(wave.id) {
                return (now + 1, Some(wave.id));
            }
            if is_waiting && stepping.is_round {
                wave.progress = Progress::Done;
            }
        }
        (if is_solo { now + 1 } else { u64::MAX }, None)
    }

    /// Makes `wave` run next, forgetting the order of later steps if it would not have. Says whether it can.
    fn give_turn(&mut self, wave: u64) -> bool {
        if self.present.next_wave(&self.recording) == Some(wave) {
            return true;
        }
        let can_run = self.can_go_forward() && self.machine().wave_state(wave).is_some_and(WaveState::can_run);
        if can_run {
            self.forget_future();
            self.recording.add_turn(self.present.step(), wave);
        }
        can_run
    }
}
