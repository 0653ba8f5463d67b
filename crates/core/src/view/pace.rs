//! How long one request goes on with long work. Only a clock can tell, since one step may cost a thousand times another.

use super::Session;
use crate::debugger::Debugger;
use crate::sliced::{Sliced, free_discarded, put_off_freeing};

/// Milliseconds since any fixed time.
pub type Clock = fn() -> f64;

/// A command that ends within its first slice is drawn only once.
pub const FIRST_SLICE_MS: f64 = 60.0;
/// The page keeps two slices of a run queued, so Pause is heard after twice this.
pub const SLICE_MS: f64 = 20.0;
/// For a request that takes several.
pub const REQUEST_SLICE_MS: f64 = 30.0;
/// The page draws a diff or a verification after each of its slices.
pub const REWRITE_SLICE_MS: f64 = 40.0;
/// For what nobody waits for. A step that comes meanwhile still makes its frame.
pub const BACKGROUND_SLICE_MS: f64 = 4.0;

/// A run looks at the clock this often.
const STEPS_IN_A_PIECE: u64 = 1 << 12;
/// What it takes to replay the run from one snapshot to the next.
const MS_BETWEEN_SNAPSHOTS: f64 = 4.0;

/// The time that a request has for its work.
#[derive(Clone, Copy)]
pub struct Slice {
    clock: Option<Clock>,
    end: f64,
}

impl Slice {
    /// Without a clock there is none, so a request runs just the steps that it names.
    pub fn has_time(self) -> bool {
        self.clock.is_some_and(|now| now() < self.end)
    }

    /// Without a clock, this finishes the work.
    pub fn work_on<T>(self, work: &mut Sliced<T>) -> Option<T> {
        work.advance(&|| self.clock.is_none() || self.has_time())
    }

    /// Says whether all that has been discarded is freed.
    pub fn free_discarded(self) -> bool {
        self.work_on(&mut Sliced::new(free_discarded())).is_some()
    }

    /// Carries the debugger's command on, and spaces its snapshots by how fast it goes.
    pub fn run(self, debugger: &mut Debugger) {
        let Some(clock) = self.clock else { return };
        let (mut now, mut since) = (clock(), None);
        while debugger.is_busy() && now < self.end {
            let (started, first) = *since.get_or_insert((now, debugger.step()));
            debugger.advance(STEPS_IN_A_PIECE);
            now = clock();
            if now - started >= MS_BETWEEN_SNAPSHOTS && debugger.step() > first {
                let steps_per_ms = (debugger.step() - first) as f64 / (now - started);
                debugger.space_snapshots((steps_per_ms * MS_BETWEEN_SNAPSHOTS) as u64);
                since = None;
            }
        }
    }
}

impl Session {
    /// One whose requests take their slices of time by this clock.
    pub fn with_clock(clock: Clock) -> Self {
        put_off_freeing();
        Self { clock: Some(clock), ..Self::default() }
    }

    pub(super) fn slice(&self, milliseconds: f64) -> Slice {
        Slice { clock: self.clock, end: self.clock.map_or(0.0, |now| now() + milliseconds) }
    }
}
