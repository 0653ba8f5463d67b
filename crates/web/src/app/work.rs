//! Opening documents. Each gets a record of its own in the store, so that opening one never overwrites another.

use gloo_events::EventListener;
use js_sys::JsString;
use leptos::prelude::*;
use leptos::task::spawn_local;
use wasm_bindgen::JsValue;
use wavestep_core::session::protocol::{
    Advance, Failure, FollowWave, Go, OpenFile, OpenLink, Opened, Pause, Request, SetText, SetView,
};
use web_sys::Blob;

use super::{App, Example, Notice, Record, examples, store};
use crate::kit::dom;
use crate::parcel::{Parcel, blob_of};

/// How much of a replay comes before the first views.
const ARRIVAL_STEPS: u64 = 50_000;
/// The key in `sessionStorage` under which a tab remembers its record through a reload.
const TAB_RECORD: &str = "wavestep.record";

/// What this tab knows of the open document.
#[derive(Default)]
pub struct Work {
    /// The record that saving writes to. `None` until there is something to keep.
    pub id: Option<String>,
    /// The last save, kept here too because storage may be full.
    pub saved: Option<Record>,
    /// The value of `changes` at the last save.
    pub saved_changes: u64,
    /// How many milliseconds the worker took over the last save.
    pub save_cost: f64,
    pub is_opening: bool,
    pub is_saving: bool,
    pub storage_failed: bool,
    /// When workers died lately.
    pub deaths: Vec<f64>,
    /// The editor's text, if it is newer than the last save.
    pub unsaved_text: Option<Parcel>,
    /// An example that was only looked at, whose record the next document may take over.
    is_disposable: bool,
    /// How many changes have been sent to the worker.
    pub changes: u64,
}

impl Work {
    pub fn note(&mut self, change: &Parcel) {
        let name = change.message.name.as_str();
        self.changes += 1;
        self.is_disposable &= [Go::NAME, Pause::NAME, FollowWave::NAME, SetView::NAME].contains(&name);
        if name == SetText::NAME {
            self.unsaved_text = Some(change.clone());
        }
    }
}

pub enum Origin {
    Example(Example),
    File { name: String, file: Blob },
    Link(String),
}

impl App {
    pub fn open_example(self, example: Example) {
        self.report(self.open(Origin::Example(example)));
    }

    /// Opens pasted text, which may be a link.
    pub fn open_text(self, text: &JsString) {
        let address = text.starts_with("http", 0).then(|| String::from(text.trim_end()));
        let link = address.filter(|address| address.contains('#') && !address.contains(char::is_whitespace));
        let file = || Origin::File { name: String::new(), file: blob_of(text) };
        self.report(self.open(link.map_or_else(file, Origin::Link)));
    }

    /// Opens a copy of earlier work, since another tab may be writing to its record.
    pub fn open_record(self, record: Record) {
        self.report(self.open(Origin::File { name: record.name, file: record.file }));
    }

    /// The work in the store, but for this tab's present one.
    pub async fn recent_work(self) -> Vec<Record> {
        let mut records = store::list().await.unwrap_or_default();
        self.work.with_value(|work| records.retain(|record| Some(&record.id) != work.id.as_ref()));
        records
    }

    pub async fn delete_record(self, id: &str) -> Result<(), Failure> {
        store::delete(id).await.map_err(Failure::new)
    }

    /// Opens the link in the address, or else this tab's work, the latest work of any tab, or the first example.
    pub(super) async fn open_first(self) {
        let (examples, records) = futures::future::join(examples::fetch(), store::list()).await;
        self.examples.set(examples.unwrap_or_default());
        let (records, own_id) = (records.unwrap_or_default(), self.claim_tab_record());
        let own = records.iter().find(|record| Some(&record.id) == own_id.as_ref());
        let earlier = own.or(records.first()).cloned();
        self.work.update_value(|work| work.saved.clone_from(&earlier));
        if !self.open_address().await && !self.resume(earlier, own.is_some()).await {
            self.work.update_value(|work| work.saved = None);
            let example = self.examples.read_untracked().first().cloned().unwrap_or_default();
            self.replace(Origin::Example(example)).await.ok();
        }
        EventListener::new(&window(), "hashchange", move |_| spawn_local(async move { _ = self.open_address().await }))
            .forget();
        dom::announce_ready();
    }

    /// The key is there only between one page's end and the next one's start, so a duplicated tab does not inherit it.
    fn claim_tab_record(self) -> Option<String> {
        let storage = window().session_storage().ok()??;
        let id = storage.get_item(TAB_RECORD).ok()?;
        storage.remove_item(TAB_RECORD).ok()?;
        let remember =
            move |_: &_| _ = self.work.with_value(|work| work.id.as_ref().map(|id| storage.set_item(TAB_RECORD, id)));
        EventListener::new(&window(), "pagehide", remember).forget();
        id
    }

    async fn open_address(self) -> bool {
        let fragment = location().hash().unwrap_or_default();
        if fragment.is_empty() {
            return false;
        }
        let outcome = self.open(Origin::Link(fragment)).await;
        // From here on, a reload should bring back the user's work and not the link.
        if !self.work.with_value(|work| work.storage_failed) {
            set_address(&dom::page_address());
        }
        outcome.map_err(|failure| self.notices.show(Notice::error(failure.message).about("link"))).is_ok()
    }

    /// Another tab's record is left alone: the first change here starts a new one.
    async fn resume(self, record: Option<Record>, is_own: bool) -> bool {
        let Some(record) = record else { return false };
        self.work.update_value(|work| work.id = is_own.then(|| record.id.clone()));
        let outcome = self.reopen(record).await;
        if let Err(failure) = &outcome {
            self.work.update_value(|work| work.id = None);
            let text = format!("Your last work did not open ({failure}). It is still under Open, Recent work.");
            self.notices.show(Notice::error(text).about("resume"));
        }
        outcome.is_ok()
    }

    /// Puts a save back into the worker, as the same work.
    pub(super) fn reopen(self, record: Record) -> impl Future<Output = Result<(), Failure>> {
        let opened = self.arrive(self.change_with(OpenFile { name: record.name, bytes: Vec::new() }, record.file));
        self.work.update_value(|work| work.saved_changes = work.changes);
        async move { opened.await.map(|opened| self.show_opened(opened)) }
    }

    pub(super) async fn open(self, origin: Origin) -> Result<(), Failure> {
        self.save().await;
        let previous = self.work.with_value(|work| work.saved.clone().filter(|_| !work.is_disposable));
        self.replace(origin).await?;
        self.notices.dismiss("opened");
        self.notices.dismiss("link");
        if let Some(previous) = previous {
            let text = format!("Your previous work, {}, is kept under Open.", previous.name);
            let previous = StoredValue::new_local(previous);
            let go_back = move || self.open_record(previous.get_value());
            self.notices.show(Notice::info("opened", text).with_action("Back to it", go_back));
        }
        Ok(())
    }

    async fn replace(self, origin: Origin) -> Result<(), Failure> {
        let is_example = matches!(origin, Origin::Example(_));
        let was_disposable = self.work.with_value(|work| work.is_disposable);
        self.work.update_value(|work| work.is_opening = true);
        let opened = match origin {
            Origin::File { name, file } => {
                self.arrive(self.change_with(OpenFile { name, bytes: Vec::new() }, file)).await
            }
            Origin::Link(link) => self.arrive(self.change(OpenLink { link })).await,
            Origin::Example(Example { document, .. }) => {
                let view = document.view.clone();
                self.change(document).await.map(|()| Opened { view })
            }
        };
        self.work.update_value(|work| {
            work.is_opening = false;
            work.is_disposable = if opened.is_ok() { is_example } else { was_disposable };
            if opened.is_ok() {
                (work.id, work.unsaved_text) = (work.id.take().filter(|_| was_disposable), None);
            }
        });
        self.show_opened(opened?);
        self.notices.dismiss("error");
        self.save().await;
        Ok(())
    }

    /// Follows a request to open with a slice of the replay, so that no view or key finds a short run at its start.
    fn arrive<T>(self, opening: T) -> T {
        drop(self.ask(Advance { steps: ARRIVAL_STEPS }));
        opening
    }

    fn show_opened(self, opened: Opened) {
        self.settings.set(opened.view);
        self.opened.notify();
    }
}

/// Changes the address bar without loading anything, or adding to the history.
pub fn set_address(address: &str) {
    _ = window().history().and_then(|history| history.replace_state_with_url(&JsValue::NULL, "", Some(address)));
}
