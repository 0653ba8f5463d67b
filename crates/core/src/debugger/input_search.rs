//! "Which inputs fed this?": carries a [`Slice`] back through the run, to its start.
//!
//! Only the stretches that may have written something live are watched. A long one is halved until its parts are short
//! enough to record, so the memory that this takes does not grow with the run.

use std::rc::Rc;

use super::history::History;
use super::provenance::{Provenance, fed_buffers};
use super::{Cursor, Edit, Location, Recording};
use crate::analysis::slice::{Live, Recorder, Slice};
use crate::isa::File;
use crate::machine::{Machine, Pause, Space};
use crate::sliced::Sliced;

/// A search watches at most this many steps, and follows bytes that are spread over at most this much global memory.
pub const MAX_WATCHED_STEPS: u64 = 20_000_000;
pub const MAX_FOLLOWED_MIB: u64 = 128;
const RECORDED_STEPS: u64 = 1024;
/// How many steps at full speed take as long as one that is recorded.
const COST_OF_RECORDING: u64 = 64;
/// And as long as the work on the answer from one pause to the next.
const COST_OF_PIECE: u64 = 1024;

pub struct InputSearch {
    location: Location,
    slice: Slice,
    /// The step of the question, and the state at which the slice stands once `recorder` is empty.
    top: u64,
    later: Cursor,
    /// States before that, the latest last.
    earlier: Vec<Cursor>,
    replay: Option<Replay>,
    recorder: Recorder,
    watched: u64,
    /// How many of the recording's edits are still ahead on the way back.
    edits: usize,
    has_edits: bool,
    /// Once the search is over.
    answer: Option<Sliced<Provenance>>,
}

struct Replay {
    cursor: Cursor,
    to: u64,
    is_recorded: bool,
}

/// Makes a location live, or kills it and says whether any of it was.
fn set_live(live: &mut Live, machine: &Machine, location: Location, is_live: bool) -> bool {
    let mut set_byte = |owner, address| {
        live.add_bytes(owner, address, is_live.into());
        !is_live && live.take_bytes(owner, address, 1) != 0
    };
    let bytes = 0..location.size();
    let changed = match location {
        Location::Global { address, .. } => {
            bytes.filter(|&byte| set_byte((Space::Global, 0), address.wrapping_add(byte.into()))).count()
        }
        Location::Lds { wave, offset, .. } => {
            let owner = (Space::Lds, machine.grid().workgroup_of(wave).unwrap_or_default());
            bytes.filter(|&byte| set_byte(owner, u64::from(offset) + u64::from(byte))).count()
        }
        Location::Scratch { wave, lane, offset, .. } => {
            let addresses = bytes.filter_map(|byte| machine.scratch_address(wave, lane, offset.saturating_add(byte)));
            addresses.filter(|&address| set_byte((Space::Scratch, wave), address)).count()
        }
        Location::Register { wave, registers, lane } => {
            let count = if registers.file == File::Scalar { 1 } else { machine.isa().wave().lanes() };
            let is_meant = |it: usize| it < count && lane.is_none_or(|lane| count == 1 || usize::from(lane) == it);
            let bits = |lane| if is_meant(lane) { u32::MAX } else { 0 };
            if is_live {
                let needs = registers.each().flat_map(|it| (0..count).map(move |lane| (it, lane, bits(lane))));
                live.add(wave, &needs.collect::<Vec<_>>());
                return false;
            }
            registers.each().filter_map(|register| live.take(wave, register, &bits)).count()
        }
    };
    changed > 0
}

impl InputSearch {
    /// For the value that a location has at a step: that of `present`, or the next.
    pub fn new(present: &Cursor, recording: &Recording, location: Location, step: u64) -> Self {
        let (mut slice, mut later) = (Slice::default(), present.clone());
        slice.live.enter_dispatch(present.machine.dispatch().index());
        set_live(&mut slice.live, &present.machine, location, true);
        later.run(recording, step, &[], None);
        Self {
            location,
            slice,
            top: later.step(),
            edits: recording.edits.partition_point(|edit| edit.0 <= later.step()),
            later,
            earlier: Vec::new(),
            replay: None,
            recorder: Recorder::default(),
            watched: 0,
            has_edits: false,
            answer: None,
        }
    }

    pub fn fraction(&self) -> f32 {
        (self.top - self.later.step()) as f32 / self.top.max(1) as f32
    }

    /// Works for as long as about `budget` steps take at full speed. Gives the answer once it has it.
    pub fn advance(&mut self, history: &History, recording: &Recording, mut budget: u64) -> Option<Rc<Provenance>> {
        while budget > 0 {
            let work = if let Some(answer) = &mut self.answer {
                if let Some(provenance) = answer.advance(&|| false) {
                    return Some(Rc::new(provenance));
                }
                COST_OF_PIECE
            } else if let Some(replay) = self.replay.take() {
                self.go_on(replay, recording, budget)
            } else if let Some(executed) = self.recorder.executed.pop() {
                self.undo_edits(recording, executed.step + 1);
                self.slice.undo(&executed)
            } else {
                self.undo_edits(recording, self.later.step());
                let is_too_wide = self.slice.live.global_extent() > MAX_FOLLOWED_MIB << 20;
                if self.later.step() == 0 || self.watched >= MAX_WATCHED_STEPS || is_too_wide {
                    self.answer = Some(self.begin_answer());
                    continue;
                }
                self.choose_stretch(history);
                self.slice.live.size() as u64 + COST_OF_RECORDING
            };
            budget = budget.saturating_sub(work.max(1));
        }
        None
    }

    /// Skips the stretch before `later`, records it, or halves it.
    fn choose_stretch(&mut self, history: &History) {
        let end = self.later.step();
        let start = self.earlier.pop().unwrap_or_else(|| history.before(end - 1).clone());
        if !self.slice.live.may_change_between(&start.machine, &self.later.machine) {
            self.later = start;
        } else if end - start.step() <= RECORDED_STEPS {
            self.watched += end - start.step();
            self.replay = Some(Replay { cursor: start.clone(), to: end, is_recorded: true });
            self.later = start;
        } else {
            self.replay = Some(Replay { cursor: start.clone(), to: start.step().midpoint(end), is_recorded: false });
            self.earlier.push(start);
        }
    }

    fn go_on(&mut self, mut replay: Replay, recording: &Recording, budget: u64) -> u64 {
        let (from, cost) = (replay.cursor.step(), if replay.is_recorded { COST_OF_RECORDING } else { 1 });
        let limit = replay.to.min(from.saturating_add(budget.div_ceil(cost)));
        let pause = match replay.is_recorded {
            true => replay.cursor.run(recording, limit, &[], Some(&mut self.recorder)),
            false => replay.cursor.run(recording, limit, &[], None),
        };
        let work = (replay.cursor.step() - from) * cost;
        if pause == Pause::Budget && limit < replay.to {
            self.replay = Some(replay);
        } else if !replay.is_recorded {
            self.earlier.push(replay.cursor);
        }
        work
    }

    /// What the user set at this step or later has no inputs.
    fn undo_edits(&mut self, recording: &Recording, from: u64) {
        while let Some((_, edit)) = recording.edits[..self.edits].last().filter(|edit| edit.0 >= from) {
            if let &Edit::Set { location, .. } = edit {
                self.has_edits |= set_live(&mut self.slice.live, &self.later.machine, location, false);
            }
            self.edits -= 1;
        }
    }

    fn begin_answer(&mut self) -> Sliced<Provenance> {
        let (bytes, machine) = (std::mem::take(&mut self.slice.live).into_global_bytes(), self.later.machine.clone());
        let (location, has_edits, stopped_at) = (self.location, self.has_edits, Some(self.later.step()));
        Sliced::new(async move {
            let buffers = fed_buffers(&machine, bytes).await;
            Provenance { location, buffers, stopped_at: stopped_at.filter(|&step| step > 0), has_edits }
        })
    }
}
