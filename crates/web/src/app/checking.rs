//! Keeps the checks and the search's index going in the background, in slices too short to hold up a step.

use gloo_timers::future::TimeoutFuture;
use leptos::prelude::*;
use leptos::task::spawn_local;
use wavestep_core::view::{Check, PrepareSearch};

use super::{App, REDRAW_MS};
use crate::kit::busy::Busy;
use crate::kit::dom::now;

/// The worker looks at its clock after so many checked steps.
const STEPS_IN_A_PIECE: u64 = 512;
/// The checks wait for a lull of this length, so that they take nothing from a user who is stepping.
const LULL_MS: u32 = 80;
/// Beyond this many steps the checks are background work, for which the page does not count as busy.
const BUSY_STEPS: u64 = 10_000;

impl App {
    pub(super) fn keep_checking(self) {
        // While a task is checking: whether the session has changed since its last request went.
        let has_changed = StoredValue::new(None);
        Effect::new(move || {
            self.changed.track();
            if has_changed.try_update_value(|it| it.replace(true)) == Some(None) {
                spawn_local(self.check(has_changed));
            }
        });
    }

    /// Gives way to a command, whose end counts as a change.
    async fn check(self, has_changed: StoredValue<Option<bool>>) {
        let mut redrawn = f64::MIN;
        let mut busy = Some(Busy::begin());
        while !self.progress.read_untracked().busy {
            if has_changed.try_update_value(|it| it.replace(false)) == Some(Some(true)) {
                busy.get_or_insert_with(Busy::begin);
                TimeoutFuture::new(LULL_MS).await;
                continue;
            }
            let started = now();
            let (progress, is_indexing) = (self.ask(Check { steps: STEPS_IN_A_PIECE }), self.ask(PrepareSearch));
            let progress = progress.await.unwrap_or_default();
            if started - redrawn > REDRAW_MS {
                redrawn = started;
                self.checked.set(progress.step);
            }
            busy.take_if(|_| progress.step > BUSY_STEPS);
            if progress.has_news {
                self.changed.notify();
            }
            let is_indexing = is_indexing.await.unwrap_or_default();
            if !progress.busy && !is_indexing && has_changed.get_value() == Some(false) {
                break;
            }
        }
        has_changed.set_value(None);
    }
}
