//! What happens when the worker dies, or is stopped: a new one takes over from the last save.

use gloo_timers::callback::Interval;
use leptos::prelude::*;
use leptos::task::spawn_local;
use wavestep_core::view::{Request, Save, SetText};

use super::worker_client::WorkerClient;
use super::{App, Notice, Record};
use crate::envelope::Envelope;
use crate::kit::dom::{self, now};

const STALL_MS: f64 = 1500.0;
/// Deaths this close together are taken to have one cause.
const SERIES_MS: f64 = 15_000.0;

impl App {
    pub(super) fn start_worker(self) {
        // Deferred, because it drops the listener that calls it.
        let died = move |reason| spawn_local(async move { self.on_death(reason) });
        self.worker.set_value(Some(WorkerClient::start(died, move || self.changed.notify())));
    }

    pub(super) fn notice_stalls(self) {
        let check = move || {
            let is_stalled = self.worker.with_value(|worker| worker.as_ref().is_some_and(|it| it.silence() > STALL_MS));
            self.is_stalled.maybe_update(|shown| std::mem::replace(shown, is_stalled) != is_stalled);
        };
        Interval::new(500, check).forget();
    }

    /// Gives up on the request that the worker is busy with, unless that is something that the user wrote.
    pub fn stop_worker(self) {
        let mut journal = self.take_journal();
        if journal.first().is_some_and(|request| request.message.name != SetText::NAME) {
            journal.remove(0);
        }
        self.restart_worker(journal);
        self.notices.show(Notice::info("worker", "Stopped. Your work is as it was before."));
    }

    fn take_journal(self) -> Vec<Envelope> {
        let journal = self.saving.try_update_value(|it| std::mem::take(&mut it.journal));
        journal.into_iter().flatten().map(|(_, request)| request).collect()
    }

    fn on_death(self, reason: String) {
        let deaths = self.deaths.try_update_value(|deaths| {
            deaths.retain(|death| now() - death < SERIES_MS);
            deaths.push(now());
            deaths.len()
        });
        let notice = match deaths.unwrap_or_default() {
            deaths @ (1 | 2) => {
                let mut journal = self.take_journal();
                // The second time, the cause may be what was done last.
                let left_out = journal.split_off(if deaths == 1 { journal.len() } else { 0 });
                self.restart_worker(journal);
                self.report_death(&reason, left_out)
            }
            3 => self.set_work_aside(&reason),
            _ => {
                self.worker.set_value(None);
                let text = format!("The worker cannot run ({reason}). Your work is kept.");
                Notice::error(text).with_action("Reload", || _ = location().reload())
            }
        };
        self.notices.show(notice.about("worker"));
    }

    fn report_death(self, reason: &str, left_out: Vec<Envelope>) -> Notice {
        let rest = if left_out.is_empty() { "and your work is intact" } else { "without the last thing that you did" };
        let notice = Notice::error(format!("The worker stopped ({reason}). It has been restarted, {rest}."));
        match left_out.into_iter().filter_map(|request| request.file).next_back().map(StoredValue::new_local) {
            Some(file) => {
                notice.with_action("Save what was left out", move || dom::download("text.txt", &file.read_value()))
            }
            None => notice.with_action("Save as a file", move || self.download(Save)),
        }
    }

    fn restart_worker(self, journal: Vec<Envelope>) {
        self.start_worker();
        match self.saving.with_value(|it| it.kept.clone()) {
            Some(kept) => self.report(self.restore(Record { journal, ..kept })),
            None => {
                journal.into_iter().for_each(|request| drop(self.post_change(request)));
                self.replacing.set(false);
                self.changed.notify();
            }
        }
    }

    fn set_work_aside(self, reason: &str) -> Notice {
        let saved = self.saving.try_update_value(|it| it.kept.take());
        self.take_journal();
        self.restart_worker(Vec::new());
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
