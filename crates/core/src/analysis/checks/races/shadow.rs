//! The history of each dword of one memory.

use super::history::{EMPTY, Histories, History, Touch};
use super::manner::Manner;
use super::rules::{self, Changes};
use super::viewpoint::Viewpoint;
use crate::analysis::checks::dwords::Dwords;
use crate::machine::{ALL_BYTES, Space, Span};

/// A dword's history, above a bit for each of its bytes that has ever been changed.
#[derive(Clone, Copy, Default)]
struct Cell(u32);

impl Cell {
    #[inline]
    fn history(self) -> History {
        self.0 >> 4
    }

    #[inline]
    fn changed(self) -> u8 {
        self.0 as u8 & ALL_BYTES
    }

    #[inline]
    fn after(self, history: History, changed: u8) -> Self {
        Self(history << 4 | u32::from(self.changed() | changed))
    }
}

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
    cells: Dwords<Cell>,
    histories: Histories,
    outcomes: [Outcome; 16],
}

impl Shadow {
    /// Records one instruction's accesses, and gives those that it meets.
    pub fn record<'a>(&mut self, spans: impl Iterator<Item = (Span, &'a [u8])>, view: &Viewpoint<'_>) -> Vec<Meeting> {
        let (Self { cells, histories, outcomes }, mut meetings) = (self, Vec::new());
        for (span, changes) in spans {
            // LDS starts with junk, which the first write changes whatever the emulator had there.
            let junk = if view.space == Space::Lds { span.bytes } else { 0 };
            cells.for_each_run(span.first, span.count, |done, cells| {
                let changed =
                    |at: usize, cell: Cell| changes.get(done + at).map_or(0, |it| it | junk & !cell.changed());
                let mut start = 0;
                while let Some(&first) = cells.get(start) {
                    let (history, is_change) = (first.history(), changed(start, first) != 0);
                    let is_alike =
                        |at: usize| cells[at].history() == history && (changed(at, cells[at]) != 0) == is_change;
                    let end = (start + 1..cells.len()).find(|&at| !is_alike(at)).unwrap_or(cells.len());
                    let Outcome { next, is_suspect, .. } =
                        outcome(outcomes, histories, history, &span, is_change, view);
                    if is_suspect && let Some(later) = view.touch(&span, is_change) {
                        for (at, &cell) in cells.iter().enumerate().take(end).skip(start) {
                            let changes = Changes { now: changed(at, cell), ever: cell.changed() };
                            let dword = span.first + (done + at) as u64;
                            rules::conflicts(histories.touches(history), &later, changes, view, |earlier, bytes| {
                                note(&mut meetings, earlier, &later, dword, bytes);
                            });
                        }
                    }
                    if next != history || is_change {
                        (start..end).for_each(|at| cells[at] = cells[at].after(next, changed(at, cells[at])));
                        histories.transfer(history, next, (end - start) as u32);
                    }
                    start = end;
                }
            });
        }
        histories.collect();
        meetings
    }

    /// Calls `visit` with the stores that gave these bytes their present values.
    pub fn for_each_store(&mut self, span: &Span, mut visit: impl FnMut(&Touch)) {
        let mut latest = EMPTY;
        self.cells.for_each_run(span.first, span.count, |_, cells| {
            for cell in cells.iter().filter(|cell| std::mem::replace(&mut latest, cell.history()) != cell.history()) {
                let current = rules::current(&self.histories, cell.history(), span.bytes);
                current.filter(|touch| touch.replaces()).for_each(&mut visit);
            }
        });
    }
}

#[inline]
fn outcome(
    known: &mut [Outcome; 16],
    histories: &mut Histories,
    history: History,
    span: &Span,
    is_change: bool,
    view: &Viewpoint<'_>,
) -> Outcome {
    let rest = u8::from(is_change) | span.bytes << 1 | (span.kind as u8) << 5;
    let key = (view.issued.step.index + 1, history, rest);
    let outcome = &mut known[(history as usize * 2 + usize::from(is_change)) % 16];
    if outcome.key != key {
        *outcome = Outcome { key, next: history, is_suspect: false };
        if let Some(touch) = view.touch(span, is_change) {
            let worst = Changes { now: span.bytes, ever: ALL_BYTES };
            rules::conflicts(histories.touches(history), &touch, worst, view, |_, _| outcome.is_suspect = true);
            outcome.next = rules::successor(histories, history, touch, view);
        }
    }
    *outcome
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
