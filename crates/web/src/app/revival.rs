//! What happens when the worker dies, or is stopped: a new one takes over from the last save.

use gloo_timers::callback::Interval;
use leptos::prelude::*;
use leptos::task::spawn_local;
use wavestep_core::session::protocol::Save;

use super::remote::Remote;
use super::{App, Notice};
use crate::kit::dom::{self, now};

const STALL_MS: f64 = 1500.0;
/// Deaths this close together are taken to have one cause.
const SERIES_MS: f64 = 15_000.0;

impl App {
    pub(super) fn start_worker(self) {
        // Deferred, because it drops the listener that calls it.
        let died = move |reason| spawn_local(async move { self.on_death(reason) });
        self.remote.set_value(Some(Remote::start(died)));
    }

    pub(super) fn notice_stalls(self) {
        let check = move || {
            let is_stalled = self.remote.with_value(|remote| remote.as_ref().is_some_and(|it| it.silence() > STALL_MS));
            self.is_stalled.maybe_update(|shown| std::mem::replace(shown, is_stalled) != is_stalled);
        };
        Interval::new(500, check).forget();
    }

    /// Gives up on the request that the worker is busy with.
    pub fn stop_worker(self) {
        self.revive(true);
        self.notices.show(Notice::info("worker", "Stopped. Your work is as it was before."));
    }

    fn on_death(self, reason: String) {
        let deaths = self.work.try_update_value(|work| {
            work.deaths.retain(|death| now() - death < SERIES_MS);
            work.deaths.push(now());
            work.deaths.len()
        });
        let notice = match deaths.unwrap_or_default() {
            // The second time, the cause may be the text that was typed last.
            deaths @ (1 | 2) => {
                self.revive(deaths == 1);
                let text = format!("The worker stopped ({reason}). It has been restarted, and your work is intact.");
                Notice::error(text).with_action("Save as a file", move || self.download(Save))
            }
            3 => self.set_work_aside(&reason),
            _ => {
                self.remote.set_value(None);
                let text = format!("The worker cannot run ({reason}). Your work is kept.");
                Notice::error(text).with_action("Reload", || _ = location().reload())
            }
        };
        self.notices.show(notice.about("worker"));
    }

    fn revive(self, with_unsaved_text: bool) {
        self.start_worker();
        let Some((saved, text)) = self.work.try_update_value(|work| (work.saved.clone(), work.unsaved_text.take()))
        else {
            return;
        };
        match saved {
            Some(saved) => self.report(self.reopen(saved)),
            None => self.changed.notify(),
        }
        if let Some(text) = text.filter(|_| with_unsaved_text) {
            drop(self.post_change(text));
        }
    }

    fn set_work_aside(self, reason: &str) -> Notice {
        let saved = self.work.try_update_value(|work| {
            (work.id, work.unsaved_text, work.saved_changes) = (None, None, work.changes);
            work.saved.take()
        });
        self.revive(false);
        self.opened.notify();
        let saved = StoredValue::new_local(saved.flatten());
        let download = move || {
            if let Some(saved) = saved.get_value() {
                dom::download("work.wavestep", &saved.file);
            }
        };
        let text = format!("This work stops the worker each time ({reason}), so it was closed. It is kept under Open.");
        Notice::error(text).with_action("Save it as a file", download)
    }
}
