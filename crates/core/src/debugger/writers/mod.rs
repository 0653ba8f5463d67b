//! The instruction that made the value of each of the followed wave's registers.
//!
//! A run keeps nothing of this. It is found on demand, by replaying the stretches between snapshots from the latest
//! back. The run counts say which code ran in a stretch, so a long loop that writes only registers whose writers are
//! known already is passed over.

mod summary;

use std::ops::Range;
use std::rc::Rc;

use self::summary::Summariser;
pub use self::summary::{Summary, Write};
use super::{Cursor, Debugger};
use crate::machine::WaveState;

/// How many stretches one question may replay besides the latest, each counted at its first length.
const MOST_REPLAYS: u64 = 4;
/// How many instructions one question may look at to find the stretches that are worth a replay.
const MOST_DECODED: usize = 20_000;
const MOST_KEPT: usize = 16;

#[derive(Default)]
pub struct Writers {
    wave: u64,
    /// The last answer, from which a step forward goes on.
    latest: Option<(Cursor, Rc<Summary>)>,
    stretches: Vec<(Range<u64>, Summary)>,
}

impl Writers {
    pub(super) fn truncate(&mut self, step: u64) {
        self.latest.take_if(|(cursor, _)| cursor.step() > step);
        self.stretches.retain(|(steps, _)| steps.end <= step);
    }
}

impl Debugger {
    /// A register has no writer if it is as the wave started with it, or if finding it would take too long.
    pub fn writers(&self) -> Rc<Summary> {
        let (mut writers, now) = (self.writers.borrow_mut(), self.step());
        if writers.wave != self.followed() {
            *writers = Writers { wave: self.followed(), ..Writers::default() };
        }
        let start = self.history.before(now);
        let near = start.step().min(now.saturating_sub(self.limits.nearby_steps)).max(self.dispatch_start())..=now;
        let latest = writers.latest.take().filter(|(cursor, _)| near.contains(&cursor.step()));
        let is_new = latest.is_none();
        let (mut cursor, mut summary) = latest.unwrap_or_else(|| (start.clone(), Rc::default()));
        self.summarise(&mut cursor, now, Rc::make_mut(&mut summary));
        if is_new {
            self.look_back(start, Rc::make_mut(&mut summary), &mut writers.stretches);
        }
        writers.latest.insert((cursor, summary)).1.clone()
    }

    fn summarise(&self, cursor: &mut Cursor, end: u64, summary: &mut Summary) {
        let mut summariser = Summariser::new(self.followed(), self.dispatch_start(), summary);
        cursor.run(&self.recording, end, &[], Some(&mut summariser));
    }

    /// Extends a summary from the snapshot where it starts to the wave's own start.
    fn look_back<'a>(&'a self, mut later: &'a Cursor, summary: &mut Summary, kept: &mut Vec<(Range<u64>, Summary)>) {
        let (mut reach, mut budget, mut decoded) = (1, MOST_REPLAYS * self.limits.first_interval, 0);
        let state = |cursor: &Cursor| cursor.machine.wave_state(self.followed());
        while decoded < MOST_DECODED && later.step() > self.dispatch_start() && state(later) != Some(WaveState::Pending)
        {
            let earlier = self.history.before(later.step().saturating_sub(reach));
            let steps = earlier.step()..later.step();
            let had_ended = steps.start > self.dispatch_start() && state(earlier) == Some(WaveState::Ended);
            if had_ended || !self.may_explain(earlier, later, summary, &mut decoded) {
                (later, reach) = (earlier, 2 * (steps.end - steps.start));
                continue;
            } else if std::mem::replace(&mut reach, 1) > 1 {
                continue;
            }
            if kept.iter().all(|(known, _)| *known != steps) {
                let Some(left) = budget.checked_sub(steps.end - steps.start) else { return };
                let mut own = Summary::default();
                self.summarise(&mut earlier.clone(), steps.end, &mut own);
                kept.drain(..kept.len().saturating_sub(MOST_KEPT - 1));
                kept.push((steps.clone(), own));
                budget = left;
            }
            kept.iter().filter(|(known, _)| *known == steps).for_each(|(_, own)| summary.extend_back(own));
            later = earlier;
        }
    }

    /// Whether any wave has, between two snapshots, run an instruction that the summary lacks.
    fn may_explain(&self, earlier: &Cursor, later: &Cursor, summary: &Summary, decoded: &mut usize) -> bool {
        let is_wanted = summary.is_wanted();
        later.run_counts.code_since(&earlier.run_counts).any(|code| {
            let at = |pc: u64| Some((pc, self.machine().instruction_at(pc).filter(|_| pc < code.end)?));
            std::iter::successors(at(code.start), |(pc, last)| at(pc + last.size() as u64)).any(|it| {
                *decoded += 1;
                *decoded >= MOST_DECODED || is_wanted(&it.1)
            })
        })
    }
}
