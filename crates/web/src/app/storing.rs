//! Gets records into the store, one write at a time, and holds on to those that it refuses.

use leptos::prelude::*;
use leptos::task::spawn_local;
use wavestep_core::view::{Failure, GetLink, Link, Ownership, Save};
use web_sys::Blob;

use super::{App, Notice, Record, store, tab};
use crate::kit::busy::Busy;
use crate::kit::dom;

#[derive(Default)]
pub struct Storing {
    /// The first is being written.
    queue: Vec<Record>,
    /// The latest version of each record that the store has refused.
    refused: Vec<Record>,
    /// The record and the file that were last written.
    written: Option<(String, Blob)>,
    /// The refused record that the link in the address bar stands for.
    in_address: Option<String>,
}

impl App {
    pub(super) fn store(self, record: Record) {
        if super::is_embedded() {
            return;
        }
        let was_idle = self.storing.try_update_value(|it| {
            let was_idle = it.queue.is_empty();
            match it.queue.iter_mut().skip(1).find(|waiting| waiting.id == record.id) {
                Some(waiting) => *waiting = record,
                None => it.queue.push(record),
            }
            was_idle
        });
        if was_idle == Some(true) {
            spawn_local(async move {
                let _busy = Busy::begin();
                while let Some(record) = self.storing.with_value(|it| it.queue.first().cloned()) {
                    self.write(record).await;
                }
                self.stored.notify();
            });
        }
    }

    /// Waits for the writes that are under way.
    pub(super) async fn finish_storing(self) {
        while self.storing.with_value(|it| !it.queue.is_empty()) {
            gloo_timers::future::TimeoutFuture::new(10).await;
        }
    }

    /// The latest version of a record, with its files.
    pub async fn record(self, id: &str) -> Result<Record, Failure> {
        let _busy = Busy::begin();
        self.finish_storing().await;
        if let Some(refused) = self.refused_records().into_iter().find(|refused| refused.id == id) {
            return Ok(refused);
        }
        let stored = store::get(id).await.map_err(|error| format!("The browser's storage cannot be read: {error}"))?;
        stored.ok_or_else(|| Failure::new("That work has been deleted."))
    }

    /// Those that exist only in this tab.
    pub fn refused_records(self) -> Vec<Record> {
        self.storing.with_value(|it| it.refused.clone())
    }

    pub(super) fn forget_record(self, id: &str) {
        self.storing.update_value(|it| it.refused.retain(|record| record.id != id));
    }

    pub(super) fn has_unstored_work(self) -> bool {
        self.storing.with_value(|it| {
            let is_lost =
                |record: &Record| record.ownership == Ownership::Own && Some(&record.id) != it.in_address.as_ref();
            !it.queue.is_empty() || it.refused.iter().any(is_lost)
        })
    }

    async fn write(self, record: Record) {
        let written = Some((record.id.clone(), record.file.clone()));
        let (has_new_file, is_other) = self
            .storing
            .with_value(|it| (it.written != written, it.written.as_ref().is_none_or(|(id, _)| *id != record.id)));
        if is_other {
            tab::claim(&record.id, true).await;
        }
        let is_stored = store::put(&record, has_new_file).await;
        let had_refused = !self.refused_records().is_empty();
        self.storing.update_value(|it| {
            it.refused.retain(|refused| refused.id != record.id);
            it.refused.extend((!is_stored).then(|| record.clone()));
            it.in_address.take_if(|id| *id == record.id);
            it.written = written.filter(|_| is_stored);
            it.queue.remove(0);
            // There may be room again.
            let is_waiting = |refused: &Record| it.queue.iter().any(|waiting| waiting.id == refused.id);
            let retry = it.refused.iter().find(|refused| is_stored && !is_waiting(refused)).cloned();
            it.queue.extend(retry);
        });
        if !is_stored {
            spawn_local(self.keep_in_address(record));
        } else if self.saving.with_value(|it| it.kept.as_ref().is_some_and(|kept| kept.id == record.id)) {
            self.release_address();
        }
        if is_other {
            spawn_local(async { _ = store::prune(&tab::claimed().await).await });
        }
        match (had_refused, !self.refused_records().is_empty()) {
            (false, true) => {
                let text = "The browser's storage is full or turned off, so your work lasts only as long as this tab.";
                let notice = Notice::error(text).with_action("Save as a file", move || self.download(Save));
                self.notices.show(notice.about("storage"));
            }
            (true, false) => self.notices.dismiss("storage"),
            _ => {}
        }
    }

    /// From here on, a reload should bring back the stored work and not a link.
    fn release_address(self) {
        if !self.is_opening_address.get_value() && !location().hash().unwrap_or_default().is_empty() {
            dom::set_address(&dom::page_address());
            self.storing.update_value(|it| it.in_address = None);
        }
    }

    /// Without storage, a link in the address bar carries the present work through a reload.
    async fn keep_in_address(self, record: Record) {
        let link = self.ask(GetLink { base: dom::page_address() }).await;
        let is_present = self.saving.with_value(|it| it.kept.as_ref().is_some_and(|kept| kept.id == record.id));
        match link {
            _ if !is_present => {}
            Ok(Link::Url { address, .. }) => {
                dom::set_address(&address);
                self.storing.update_value(|it| it.in_address = Some(record.id));
            }
            _ => self.release_address(),
        }
    }
}
