//! Where a wave is in the source, and how two such places lie to each other: what stepping by line goes by.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::stack::{frames_at, program_address};
use crate::machine::{CallStack, Wave};
use crate::object::debug::{DebugInfo, Frame, LineRow};

/// A prologue is taken to have at most this many rows of the line table.
const PROLOGUE_ROWS: usize = 8;
/// How far a line's own code is looked for after a piece that may be stray.
const STRAY_ROWS: usize = 256;

#[derive(Clone, Default)]
pub struct SourcePosition {
    calls: CallStack,
    /// Those at the PC, outermost first.
    frames: Rc<[Frame]>,
    /// How many of them the user has stepped into.
    entered: usize,
}

/// How a position lies to the line that a step began on.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Relation {
    Same,
    /// In a call from that line.
    Inside,
    /// On another line of that call of the function.
    Beside,
    Outside,
}

pub struct Lines {
    debug: DebugInfo,
    /// By PC: the frames, and whether a step may end there.
    known: FxHashMap<u64, (Rc<[Frame]>, bool)>,
}

impl SourcePosition {
    pub fn depth(&self) -> usize {
        self.calls.depth()
    }

    pub fn unentered(&self) -> usize {
        self.frames.len().saturating_sub(self.entered)
    }

    pub fn has_caller(&self) -> bool {
        self.depth() > 0 || self.entered > 1
    }

    pub fn is_at(&self, other: &Self) -> bool {
        self.depth() == other.depth() && self.frames == other.frames
    }

    /// Without the inlined calls that `other`, at the same depth, has not entered.
    pub fn level_with(self, other: &Self) -> Self {
        Self { entered: other.entered, ..self }
    }
}

/// An OpenCL kernel is a stub that calls its body, under the same name. Triton gives that name to real helpers.
fn is_body_of(stub: &Frame, inner: &Frame) -> bool {
    stub.function.is_some() && stub.function == inner.function && !stub.file.path.ends_with(".py")
}

impl Lines {
    pub fn new(debug: &DebugInfo) -> Self {
        Self { debug: debug.clone(), known: FxHashMap::default() }
    }

    fn at(&mut self, pc: u64) -> &(Rc<[Frame]>, bool) {
        self.known.entry(pc).or_insert_with(|| {
            let frames = frames_at(&self.debug, pc);
            let is_stop = frames.first().is_some_and(|it| it.line > 0)
                && is_in_prologue(&self.debug, pc) != Some(true)
                && !program_address(pc).is_some_and(|address| is_stray(&self.debug, address));
            (frames.into_iter().rev().collect(), is_stop)
        })
    }

    /// For a wave in a trap, that of the instruction that trapped.
    pub fn position(&mut self, wave: &Wave, unentered: usize) -> SourcePosition {
        let frames = self.at(wave.kernel_pc()).0.clone();
        let entered = frames.len().saturating_sub(unentered).max(1).min(frames.len());
        SourcePosition { calls: wave.calls.clone(), frames, entered }
    }

    /// The wave's position, if a step may end there: on a line, past the prologue, and with a lane active.
    pub fn stop(&mut self, wave: &Wave) -> Option<SourcePosition> {
        let may_stop = !wave.registers.privileged && wave.registers.exec() != 0 && self.at(wave.pc).1;
        may_stop.then(|| self.position(wave, 0))
    }

    /// The line that made the call which a position is in.
    pub fn caller(&mut self, inner: &SourcePosition) -> SourcePosition {
        match inner.calls.pcs().next().filter(|_| inner.entered <= 1) {
            Some(pc) => {
                let frames = self.at(pc).0.clone();
                SourcePosition { calls: inner.calls.of_caller(), entered: frames.len(), frames }
            }
            None => SourcePosition { entered: inner.entered.saturating_sub(1), ..inner.clone() },
        }
    }

    /// Also sets how far a step from `origin` has entered `new`: no further than it must to show a change.
    pub fn relate(&mut self, origin: &SourcePosition, new: &mut SourcePosition) -> Relation {
        let (mut relation, mut entered) = match origin.depth().checked_sub(new.depth()) {
            None => (Relation::Inside, 1),
            Some(0) => compare(&origin.frames[..origin.entered], &new.frames),
            Some(returns) => {
                let call = origin.calls.pcs().nth(returns - 1).map(|pc| self.at(pc).0.clone()).unwrap_or_default();
                let (relation, entered) = compare(&call, &new.frames);
                (Relation::Outside, entered - usize::from(relation == Relation::Inside))
            }
        };
        let stub = origin.frames.first().filter(|_| origin.depth() == 0 && origin.entered == 1);
        let callee = 1_usize.checked_sub(new.depth()).and_then(|index| new.frames.get(index));
        if stub.zip(callee).is_some_and(|(stub, callee)| is_body_of(stub, callee)) {
            (relation, entered) = (Relation::Beside, 2 - new.depth());
        }
        new.entered = entered + new.frames.iter().skip(entered - 1).take_while(|frame| frame.line == 0).count();
        relation
    }
}

/// Of the frames of one real function, outermost first. The count is at least 1.
fn compare(old: &[Frame], new: &[Frame]) -> (Relation, usize) {
    let is_same_call =
        |&index: &usize| old[index].function == new[index].function && (index == 0 || old[index - 1] == new[index - 1]);
    let shared = (0..old.len().min(new.len())).take_while(is_same_call).count();
    let is_same_line = |index: usize| (old[index].line, &old[index].file) == (new[index].line, &new[index].file);
    match shared {
        _ if shared < old.len() => (Relation::Outside, shared.max(1)),
        _ if shared == 0 || !is_same_line(shared - 1) => (Relation::Beside, shared.max(1)),
        _ if shared < new.len() => (Relation::Inside, shared + 1),
        _ => (Relation::Same, shared),
    }
}

/// A prologue has the line of its function's head, up to a row that says that it ends.
fn is_in_prologue(debug: &DebugInfo, pc: u64) -> Option<bool> {
    let address = program_address(pc)?;
    let (own, function) = (debug.row(address)?, |address| debug.frames(address).pop().map(|it| it.function));
    let later = std::iter::successors(debug.row(own.range.end), |row| debug.row(row.range.end));
    let end =
        later.take(PROLOGUE_ROWS).find(|it| it.state.ends_prologue || ![0, own.state.line].contains(&it.state.line))?;
    Some(!own.state.ends_prologue && end.state.ends_prologue && function(address) == function(end.range.start))
}

/// Whether this is a piece of a later line in the middle of an earlier one, in code that is otherwise in order. Even
/// `-O0` works out once what two lines share, and may give that the second line. To stop there would show that line's
/// variables before the lines between have set them.
pub fn is_stray(debug: &DebugInfo, address: u64) -> bool {
    let Some(own) = debug.row(address) else { return false };
    let is_on = |row: &LineRow, other: &LineRow| row.state.line == other.state.line && row.file == other.file;
    let earlier = std::iter::successors(Some(own.clone()), |row| debug.row(row.range.start.checked_sub(1)?));
    let later = std::iter::successors(Some(own.clone()), |row| debug.row(row.range.end));
    let mut later = later.take(STRAY_ROWS).skip_while(|row| is_on(row, &own));
    let Some((before, after)) = earlier.take(STRAY_ROWS).find(|row| !is_on(row, &own)).zip(later.next()) else {
        return false;
    };
    let depth = |row: &LineRow| debug.frames(row.range.start).len();
    is_on(&before, &after)
        && before.file == own.file
        && (1..own.state.line).contains(&before.state.line)
        && depth(&before) == depth(&own)
        && !debug.is_optimised(address)
        && later.skip_while(|row| is_on(row, &before) || is_on(row, &own)).any(|row| is_on(&row, &own))
}
