//! The history of each dword of one memory.

use super::history::{EMPTY, Histories, History, Touch};
use super::lines::{Bytes, Line, Mixed, lines_of};
use super::manner::Manner;
use super::rules::{self, Changes};
use super::viewpoint::Viewpoint;
use crate::analysis::pages::Pages;
use crate::machine::{ALL_BYTES, Space, Span};

/// An earlier access that the present instruction must follow, and does not.
pub struct Meeting {
    pub earlier: Touch,
    pub later: Manner,
    pub address: u64,
    /// Whether the values happen to be the same in either order.
    pub is_harmless: bool,
}

/// What an instruction makes of all the dwords that have one history.
#[derive(Clone, Copy, Default)]
struct Outcome {
    /// The instruction's step plus 1, the history, and the rest of what this depends on.
    key: (u64, History, u8),
    next: History,
    /// Whether it may race in some of them, depending on their bytes.
    is_suspect: bool,
}

#[derive(Default)]
pub struct Shadow {
    lines: Pages<Line>,
    mixed: Mixed,
    histories: Histories,
    outcomes: [Outcome; 16],
}

impl Shadow {
    /// Records one instruction's accesses, and gives those that it meets.
    pub fn record<'a>(&mut self, spans: impl Iterator<Item = (Span, &'a [u8])>, view: &Viewpoint<'_>) -> Vec<Meeting> {
        let (Self { lines, mixed, histories, outcomes }, mut meetings) = (self, Vec::new());
        for (span, changes) in spans {
            // LDS starts with junk, which the first write changes whatever the emulator had there.
            let junk = if view.space == Space::Lds { span.bytes } else { 0 };
            for (number, dwords, done) in lines_of(&span) {
                let line = lines.at(number);
                let ever = line.changed;
                let now = changes.get(done..done + dwords.len()).map_or(Bytes::default(), |changes| {
                    Bytes::listed(dwords.start, changes).with(Bytes::repeated(&dwords, junk).without(ever))
                });
                line.changed = ever.with(now);
                let mut start = dwords.start;
                while start < dwords.end {
                    let (history, run) = mixed.first_run(line, start..dwords.end.min(start + now.count_alike(start)));
                    let is_change = now.of(start) != 0;
                    let (next, is_suspect) = outcome(outcomes, histories, history, &span, is_change, view);
                    if is_suspect && let Some(later) = view.touch(&span, is_change) {
                        for at in run.clone() {
                            let changes = Changes { now: now.of(at), ever: ever.of(at) };
                            let dword = span.first + (done + at - dwords.start) as u64;
                            rules::conflicts(histories.touches(history), &later, changes, view, |earlier, bytes| {
                                note(&mut meetings, earlier, &later, dword, bytes);
                            });
                        }
                    }
                    start = run.end;
                    if next != history {
                        histories.transfer(history, next, run.len() as u32);
                        mixed.set(line, run, next);
                    }
                }
            }
        }
        histories.collect();
        meetings
    }

    /// Calls `visit` with the stores that gave these bytes their present values.
    pub fn for_each_store(&mut self, span: &Span, mut visit: impl FnMut(&Touch)) {
        let mut latest = EMPTY;
        for (number, mut dwords, _) in lines_of(span) {
            while !dwords.is_empty() {
                let (history, run) = self.mixed.first_run(self.lines.at(number), dwords.clone());
                if std::mem::replace(&mut latest, history) != history {
                    let current = rules::current(&self.histories, history, span.bytes);
                    current.filter(|touch| touch.replaces()).for_each(&mut visit);
                }
                dwords.start = run.end;
            }
        }
    }
}

/// The next history, and whether it is suspect.
#[inline(always)]
fn outcome(
    known: &mut [Outcome; 16],
    histories: &mut Histories,
    history: History,
    span: &Span,
    is_change: bool,
    view: &Viewpoint<'_>,
) -> (History, bool) {
    let rest = u8::from(is_change) | span.bytes << 1 | (span.kind as u8) << 5;
    let key = (view.issued.step.index + 1, history, rest);
    let outcome = &mut known[(history as usize * 2 + usize::from(is_change)) % 16];
    if outcome.key != key {
        let (next, is_suspect) = apply_rules(histories, history, span, is_change, view);
        *outcome = Outcome { key, next, is_suspect };
    }
    (outcome.next, outcome.is_suspect)
}

#[inline(never)]
fn apply_rules(
    histories: &mut Histories,
    history: History,
    span: &Span,
    is_change: bool,
    view: &Viewpoint<'_>,
) -> (History, bool) {
    let Some(touch) = view.touch(span, is_change) else { return (history, false) };
    let (worst, mut is_suspect) = (Changes { now: span.bytes, ever: ALL_BYTES }, false);
    rules::conflicts(histories.touches(history), &touch, worst, view, |_, _| is_suspect = true);
    (rules::successor(histories, history, touch, view), is_suspect)
}

/// Neighbouring dwords mostly meet the same earlier instructions, and one meeting with each says all.
fn note(meetings: &mut Vec<Meeting>, earlier: &Touch, later: &Touch, dword: u64, bytes: u8) {
    let is_harmless = bytes == 0;
    let is_known = |it: &Meeting| {
        (it.earlier.wave, it.earlier.time, it.earlier.site) == (earlier.wave, earlier.time, earlier.site)
            && it.is_harmless <= is_harmless
    };
    if !meetings.iter().rev().take(8).any(is_known) {
        let byte = if is_harmless { earlier.bytes & later.bytes } else { bytes }.trailing_zeros();
        let address = 4 * dword + u64::from(byte);
        meetings.push(Meeting { earlier: earlier.clone(), later: later.manner, address, is_harmless });
    }
}
