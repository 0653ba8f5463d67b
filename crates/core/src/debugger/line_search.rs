//! Finds where a step back by line ends: at the start of the line that the wave was last on.

use super::lines::{Lines, Relation, SourcePosition};
use super::step_kind::CallMode;
use crate::machine::{Machine, Observer, Step};
use crate::object::debug::DebugInfo;

/// Watches one stretch of the run after another, the latest first.
pub struct LineSearch {
    lines: Lines,
    dispatch: usize,
    wave: u64,
    enters_calls: bool,
    /// The line whose start is looked for.
    line: SourcePosition,
    /// The earliest step on it so far, with the inlined calls there that are not entered.
    start: Option<(u64, usize)>,
    /// The wave's earliest step so far, on a line or not.
    first_step: Option<u64>,
    /// Where the wave went in the stretch in hand.
    trail: Vec<(u64, SourcePosition)>,
}

impl LineSearch {
    pub fn new(machine: &Machine, debug: &DebugInfo, wave: u64, unentered: usize, calls: CallMode) -> Self {
        let mut lines = Lines::new(debug);
        let here = machine.wave(wave).map(|wave| lines.position(&wave, unentered)).unwrap_or_default();
        let line = if calls == CallMode::Out { lines.caller(&here) } else { here.clone() };
        // The caller's line may begin with this very instruction.
        let start = (calls == CallMode::Out && line.depth() == here.depth())
            .then(|| (machine.instructions(), line.unentered()));
        let (dispatch, enters_calls) = (machine.dispatch().index(), calls == CallMode::Into);
        Self { lines, dispatch, wave, enters_calls, line, start, first_step: None, trail: Vec::new() }
    }

    /// Goes back through the stretch that was watched, and says whether the answer is known.
    pub fn end_stretch(&mut self) -> bool {
        while let Some((step, position)) = self.trail.pop() {
            let mut related = position.clone();
            let relation = self.lines.relate(&self.line, &mut related);
            if relation == Relation::Same || relation == Relation::Inside && !self.enters_calls {
                if position.depth() == self.line.depth() {
                    self.start = Some((step, position.level_with(&self.line).unentered()));
                }
            } else if self.start.is_some() {
                return true;
            } else {
                self.line = if self.enters_calls { position } else { related };
                self.start = Some((step, self.line.unentered()));
            }
        }
        false
    }

    /// The step, and the inlined calls there that are not entered.
    pub fn answer(&self) -> Option<(u64, usize)> {
        self.start.or(self.first_step.map(|step| (step, 0)))
    }
}

impl Observer for LineSearch {
    fn watches_wave(&self, id: u64) -> bool {
        id == self.wave
    }

    fn watches_memory(&self) -> bool {
        false
    }

    fn before(&mut self, step: &Step<'_>) {
        if (step.dispatch.index(), step.wave.id) != (self.dispatch, self.wave) {
            return;
        }
        self.first_step = Some(self.first_step.map_or(step.index, |first| first.min(step.index)));
        if let Some(position) = self.lines.stop(step.wave)
            && self.trail.last().is_none_or(|(_, last)| !last.is_at(&position))
        {
            self.trail.push((step.index, position));
        }
    }
}
