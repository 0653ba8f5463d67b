//! Saving the work as it changes.

use gloo_events::{EventListener, EventListenerOptions};
use gloo_timers::future::TimeoutFuture;
use leptos::prelude::*;
use leptos::task::spawn_local;
use wavestep_core::session::protocol::{GetLink, Link, Save};

use super::work::set_address;
use super::{App, Notice, Record, store};
use crate::kit::dom::{self, now};

/// A document that saves faster than this is saved at every change. A larger one waits for a lull.
const UNNOTICED_MS: f64 = 20.0;
const LONGEST_LULL_MS: f64 = 5000.0;

impl App {
    pub(super) fn keep_saving(self) {
        Effect::new(move || {
            self.changed.track();
            if !self.work.try_update_value(|work| std::mem::replace(&mut work.is_saving, true)).unwrap_or(true) {
                spawn_local(self.save_until_current());
            }
        });
        EventListener::new(&document(), "visibilitychange", move |_| spawn_local(self.save())).forget();
        let ask_before_leaving = move |event: &web_sys::Event| {
            if self.work.with_value(|work| work.storage_failed) && location().hash().unwrap_or_default().is_empty() {
                event.prevent_default();
            }
        };
        let options = EventListenerOptions::enable_prevent_default();
        EventListener::new_with_options(&window(), "beforeunload", options, ask_before_leaving).forget();
    }

    async fn save_until_current(self) {
        loop {
            let (changes, cost) = self.work.with_value(|work| (work.changes, work.save_cost));
            // Even the shortest wait lets the views' requests go first.
            TimeoutFuture::new(if cost < UNNOTICED_MS { 20.0 } else { (cost * 10.0).min(LONGEST_LULL_MS) } as u32)
                .await;
            let is_lull = changes == self.work.with_value(|work| work.changes);
            if (is_lull || cost < UNNOTICED_MS) && !self.is_advancing.get_value() {
                self.save().await;
                if changes == self.work.with_value(|work| work.changes) {
                    break self.work.update_value(|work| work.is_saving = false);
                }
            }
        }
    }

    /// Saves now, if anything has changed.
    pub(super) async fn save(self) {
        let Some((id, changes)) = self.begin_save() else { return };
        let started = now();
        let Ok((_, file)) = self.ask_file(Save).await else { return };
        let record = Record { id, name: self.title(), saved_at: js_sys::Date::now(), file };
        self.work.update_value(|work| {
            (work.saved, work.saved_changes, work.save_cost) = (Some(record.clone()), changes, now() - started);
            work.unsaved_text.take_if(|_| changes == work.changes);
        });
        let is_stored = store::put(&record).await;
        let had_failed = self.work.try_update_value(|work| std::mem::replace(&mut work.storage_failed, !is_stored));
        match (is_stored, had_failed == Some(true)) {
            (true, false) => {}
            (true, true) => {
                set_address(&dom::page_address());
                self.notices.dismiss("storage");
            }
            (false, had_failed) => self.keep_in_address(!had_failed).await,
        }
    }

    fn begin_save(self) -> Option<(String, u64)> {
        self.work.try_update_value(|work| {
            let new_id = || format!("{}-{}", js_sys::Date::now() as u64, (js_sys::Math::random() * 1e15) as u64);
            let is_due = !work.is_opening && work.changes != work.saved_changes;
            is_due.then(|| (work.id.get_or_insert_with(new_id).clone(), work.changes))
        })?
    }

    /// Without storage, a link in the address bar carries the work through a reload.
    async fn keep_in_address(self, is_news: bool) {
        let base = dom::page_address();
        let link = self.ask(GetLink { base: base.clone() }).await;
        set_address(if let Ok(Link::Url(link)) = &link { link } else { &base });
        if is_news {
            let text = "The browser's storage is full or turned off, so your work lasts only as long as this tab.";
            self.notices
                .show(Notice::error(text).about("storage").with_action("Save as a file", move || self.download(Save)));
        }
    }

    /// What to call the open document.
    pub fn title(self) -> String {
        let source = self.source.read_untracked();
        let entry = source.entry.as_ref().map(|entry| &entry.label);
        let name = Some(&source.name).filter(|name| !name.is_empty()).or(entry);
        name.map_or_else(|| "pasted code".into(), |name| name.chars().take(80).collect())
    }
}
