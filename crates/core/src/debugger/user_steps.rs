//! Where the user's single steps began and ended, so that Step and Step back undo each other exactly.
//!
//! One of their steps may be many of the machine's: a call that was stepped over, or other waves that had to reach a
//! barrier.

const MAX_STEPS: usize = 10_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Position {
    pub step: u64,
    /// The followed one.
    pub wave: u64,
}

#[derive(Clone, Copy)]
struct UserStep {
    earlier: Position,
    later: Position,
    /// It moved all waves.
    is_round: bool,
}

#[derive(Default)]
pub struct UserSteps {
    forward: Vec<UserStep>,
    /// Steps back that undid no known step forward.
    backward: Vec<UserStep>,
    /// The start of the command under way, and whether it is a round.
    begun: Option<(Position, bool)>,
}

impl UserStep {
    fn meets(self, end: Position, here: Position, is_round: bool) -> bool {
        self.is_round == is_round && end.step == here.step && (is_round || end.wave == here.wave)
    }
}

impl UserSteps {
    pub fn begin(&mut self, here: Position, is_round: bool) {
        self.begun = Some((here, is_round));
    }

    pub fn end(&mut self, here: Position) {
        let Some((start, is_round)) = self.begun.take().filter(|begun| begun.0 != here) else { return };
        let (steps, earlier, later) =
            if here.step < start.step { (&mut self.backward, here, start) } else { (&mut self.forward, start, here) };
        steps.drain(..steps.len().saturating_sub(MAX_STEPS));
        steps.push(UserStep { earlier, later, is_round });
    }

    /// Where the step that ended here began.
    pub fn take_back(&mut self, here: Position, is_round: bool) -> Option<Position> {
        let index = self.forward.iter().rposition(|it| it.meets(it.later, here, is_round))?;
        let earlier = self.forward.remove(index).earlier;
        Some(if is_round { Position { wave: here.wave, ..earlier } } else { earlier })
    }

    /// The step from which the user stepped back to where the present command began.
    pub fn way_forward(&self) -> Option<u64> {
        let (start, is_round) = self.begun?;
        self.backward.iter().rfind(|it| it.meets(it.earlier, start, is_round)).map(|it| it.later.step)
    }

    pub fn truncate(&mut self, step: u64) {
        for steps in [&mut self.forward, &mut self.backward] {
            steps.retain(|it| it.later.step <= step);
        }
    }
}
