//! Stepping forward: one instruction of the followed wave or of every wave, through a call or a trap if asked.
//!
//! Stepping one wave before the furthest step follows the run as it was recorded, other waves and all, so that looking
//! around never changes it. Stepping all waves puts them in lockstep, unless that would lose a later edit.

use super::Debugger;
use crate::isa::info::Flow;
use crate::machine::{Machine, Step, WaveState};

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

#[derive(Clone, Copy)]
struct SteppedWave {
    id: u64,
    /// A call to step over: its address, the address after it, and how deep in it the wave is.
    call: Option<(u64, u64, u64)>,
    skips_handler: bool,
    progress: Progress,
}

pub struct Stepping {
    waves: Vec<SteppedWave>,
    /// All waves are stepped, so one that cannot run is passed over and not waited for.
    is_round: bool,
    start: u64,
    /// Where a round that was stepped back over ended.
    end: Option<u64>,
}

impl SteppedWave {
    fn new(machine: &Machine, id: u64, is_over: bool) -> Option<Self> {
        let wave = machine.wave(id)?;
        let call = machine.instruction_at(wave.pc).filter(|it| is_over && it.info().flow == Flow::Call);
        Some(Self {
            id,
            call: call.map(|call| (wave.pc, wave.pc + call.size() as u64, 0)),
            skips_handler: is_over && wave.state() != WaveState::InHandler,
            progress: Progress::Waiting,
        })
    }

    fn settle(&mut self, state: WaveState) {
        let is_done = match state {
            WaveState::Halted | WaveState::Faulted | WaveState::Ended => true,
            WaveState::InHandler if self.skips_handler => false,
            _ => self.call.is_none_or(|(_, _, depth)| depth == 0),
        };
        self.progress = if is_done { Progress::Done } else { Progress::Begun };
    }
}

impl Stepping {
    pub fn of_wave(machine: &Machine, wave: u64, is_over: bool) -> Option<Self> {
        let waves = vec![SteppedWave::new(machine, wave, is_over)?];
        Some(Self { waves, is_round: false, start: machine.instructions(), end: None })
    }

    pub fn of_all(machine: &Machine, is_over: bool, end: Option<u64>) -> Self {
        let mut ids: Vec<_> = match machine.wave_count() {
            count @ ..=SMALL_LAUNCH => (0..count).collect(),
            _ => machine.resident_waves().map(|wave| wave.id).collect(),
        };
        ids.sort_unstable();
        let waves = ids.into_iter().filter_map(|id| SteppedWave::new(machine, id, is_over)).collect();
        Self { waves, is_round: true, start: machine.instructions(), end }
    }

    /// Takes in an instruction that has run.
    pub fn note(&mut self, step: &Step<'_>) {
        let Some(wave) = self.open_index(step.wave.id).map(|index| &mut self.waves[index]) else { return };
        if let Some((call, after, depth)) = &mut wave.call {
            *depth = (*depth + u64::from(step.pc == *call)).saturating_sub((step.wave.pc == *after).into());
        }
        wave.settle(step.wave.state());
    }

    /// Takes in a step of this wave, which no observer has seen if its words were no instruction.
    pub fn note_turn(&mut self, machine: &Machine, id: u64) {
        if let Some((index, state)) = self.open_index(id).zip(machine.wave_state(id)) {
            self.waves[index].settle(state);
        }
    }

    pub fn is_done(&self) -> bool {
        self.waves.iter().all(|wave| wave.progress == Progress::Done)
    }

    pub fn passes_a_call(&self) -> bool {
        self.waves.iter().any(|wave| wave.call.is_some())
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
