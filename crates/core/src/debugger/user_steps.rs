//! Where the user's single steps began and ended, so that Step and Step back undo each other exactly.
//!
//! One of their steps may be many of the machine's: a call that was stepped over, or other waves that had to reach a
//! barrier.

use super::step_kind::{CallMode, StepKind, StepUnit};

const MAX_STEPS: usize = 10_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Position {
    pub step: u64,
    /// The followed one.
    pub wave: u64,
    /// The inlined calls at its next instruction that the user has not stepped into.
    pub unentered: usize,
}

#[derive(Clone, Copy)]
struct UserStep {
    earlier: Position,
    later: Position,
    kind: StepKind,
}

#[derive(Default)]
pub struct UserSteps {
    forward: Vec<UserStep>,
    /// Steps back that undid no known step forward.
    backward: Vec<UserStep>,
    /// The start of the command under way.
    begun: Option<(Position, StepKind)>,
}

impl UserStep {
    fn meets(self, end: Position, here: Position, kind: StepKind) -> bool {
        let is_alike = (self.kind.unit, self.kind.is_round) == (kind.unit, kind.is_round);
        is_alike && if kind.is_round { (end.step, end.unentered) == (here.step, here.unentered) } else { end == here }
    }
}

impl UserSteps {
    pub fn begin(&mut self, here: Position, kind: StepKind) {
        self.begun = Some((here, kind));
    }

    pub fn end(&mut self, here: Position) {
        let Some((start, kind)) = self.begun.take().filter(|begun| begun.0 != here) else { return };
        let is_backward = here.step < start.step || kind.is_backward;
        let (steps, earlier, later) =
            if is_backward { (&mut self.backward, here, start) } else { (&mut self.forward, start, here) };
        steps.drain(..steps.len().saturating_sub(MAX_STEPS));
        steps.push(UserStep { earlier, later, kind });
    }

    /// Where the step that ended here began. Step back undoes any step of its unit, and going back into a call undoes
    /// only one that entered calls too.
    pub fn take_back(&mut self, here: Position, back: StepKind) -> Option<Position> {
        let undoes = |forth: CallMode| back.calls == CallMode::Over || [back.calls, forth] == [CallMode::Into; 2];
        let index = self.forward.iter().rposition(|it| it.meets(it.later, here, back) && undoes(it.kind.calls))?;
        let UserStep { earlier, later, .. } = self.forward.remove(index);
        // A wave that the user has picked since a round stays picked.
        Some(if here.wave == later.wave { earlier } else { Position { wave: here.wave, ..earlier } })
    }

    /// The step from which the user went back by one instruction to where the present command began. A longer step
    /// finds its own way, which depends on what it does about calls.
    pub fn way_forward(&self) -> Option<u64> {
        let (start, kind) = self.begun.filter(|(_, kind)| kind.unit == StepUnit::Instruction)?;
        let is_single = |it: &UserStep| it.kind.calls == CallMode::Into;
        self.backward.iter().rfind(|it| is_single(it) && it.meets(it.earlier, start, kind)).map(|it| it.later.step)
    }

    pub fn truncate(&mut self, step: u64) {
        for steps in [&mut self.forward, &mut self.backward] {
            steps.retain(|it| it.later.step <= step);
        }
    }
}
