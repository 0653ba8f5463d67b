//! Opening work. Each piece has a record of its own in the store, so that opening one never overwrites another.

use js_sys::JsString;
use leptos::prelude::*;
use leptos::task::spawn_local;
use wavestep_core::view::{
    Address, Advance, EditAsAssembly, Failure, GetView, Message, OpenExample, OpenFile, Ownership, Reopen, Request,
    Travel,
};
use web_sys::Blob;

use super::{App, Arrival, Example, Notice, Record, Summary, examples, is_embedded, store, tab};
use crate::envelope::{Envelope, blob_of};
use crate::kit::busy::Busy;
use crate::kit::{dom, typing};

/// At least so much of a replay comes before the first views.
const ARRIVAL_STEPS: u64 = 8192;

impl App {
    /// By its place among [`App::examples`].
    pub fn open_example(self, index: usize) {
        let Some(Example { document, file, .. }) = self.examples.read_untracked().get(index).cloned() else { return };
        self.in_turn(move || match file {
            Some(address) => self.report(self.before_other_actions(self.open_compiled(document, address))),
            None => self.report(self.open(document, None)),
        });
    }

    /// The name of the example that is open, unless the user has changed it.
    pub async fn unchanged_example(self) -> Option<String> {
        self.keep().await;
        let kept = self.saving.with_value(|it| it.kept.as_ref().map(|kept| (kept.ownership, kept.name.clone())));
        let (_, title) = kept.filter(|(ownership, _)| *ownership == Ownership::Borrowed)?;
        self.examples.read_untracked().iter().find(|it| it.document.name == title).map(|it| it.name.clone())
    }

    pub(super) async fn open_compiled(self, example: OpenExample, address: String) -> Result<(), Failure> {
        let failure = |_| Failure::new("The example did not load. Check the connection, and pick it again.");
        self.open(example, Some(examples::fetch_file(&address).await.map_err(failure)?)).await
    }

    /// Opens pasted text, which may be a link.
    pub fn open_text(self, text: &JsString) {
        let address = text.starts_with("http", 0).then(|| String::from(text.trim_end()));
        if let Some(address) = address.filter(|it| it.contains('#') && !it.contains(char::is_whitespace)) {
            return self.follow(address);
        }
        let file = blob_of(text);
        self.in_turn(move || self.report(self.open(OpenFile { name: String::new(), bytes: Vec::new() }, Some(file))));
    }

    pub fn edit_as_assembly(self) {
        self.report(self.open(EditAsAssembly, None));
    }

    /// Goes on with earlier work or, if another tab has it open, with a copy.
    pub fn open_record(self, id: String) -> impl Future<Output = Result<(), Failure>> {
        self.before_other_actions(async move { self.leave_work(self.reopen(self.claim(&id, false).await?)).await })
    }

    /// The record if this tab may write it, else a copy.
    async fn claim(self, id: &str, was_own: bool) -> Result<Record, Failure> {
        let (is_own, record) = (tab::claim(id, was_own).await, self.record(id).await?);
        Ok(if is_own { record } else { Record { id: store::fresh_id(), ownership: Ownership::Borrowed, ..record } })
    }

    /// The newest first.
    async fn all_records(self) -> Vec<Summary> {
        let _busy = Busy::begin();
        self.finish_storing().await;
        let records: Vec<_> = self.refused_records().iter().rev().map(Record::summary).collect();
        let stored = store::list().await.unwrap_or_default();
        let others: Vec<_> = stored.into_iter().filter(|it| records.iter().all(|own| own.id != it.id)).collect();
        [records, others].concat()
    }

    /// All that is worth going back to, but for the present work.
    pub async fn recent_work(self) -> Vec<Summary> {
        let mut records = self.all_records().await;
        let present = self.saving.with_value(|it| it.kept.as_ref().map(|kept| kept.id.clone()));
        records.retain(|record| record.ownership != Ownership::Borrowed && Some(&record.id) != present.as_ref());
        records
    }

    /// Opens the work in the address, or else this tab's work, the latest work of any tab, or the first example.
    pub(super) async fn open_first(self) {
        let _busy = Busy::begin();
        let stored = async { if is_embedded() { Vec::new() } else { store::list().await.unwrap_or_default() } };
        let (examples, records) = futures::future::join(examples::fetch(), stored).await;
        self.examples.set(examples.unwrap_or_default());
        let own = tab::recall().and_then(|(id, is_reload)| Some((records.iter().find(|it| it.id == id)?, is_reload)));
        let earlier = own.or(records.first().map(|record| (record, false)));
        let mut address = self.address_in_bar().await;
        let has_address = self.arrival.read_untracked().is_some();
        if !has_address {
            self.arrival.set(Some(if earlier.is_some() { Arrival::Return } else { Arrival::FirstVisit }));
        }
        // An instruction is shown beside the work that would have opened anyway.
        let instruction = address.take_if(|(address, _)| matches!(address, Address::Instruction { .. }));
        if self.open_address(address).await {
            self.offer_way_back(earlier.map(|(record, _)| record.clone())).await;
        } else if !(has_address && is_embedded() || self.resume(earlier).await) {
            let example = self.examples.read_untracked().first().cloned().unwrap_or_default();
            // Unlike `open`, this leaves the notice of a link that has failed.
            _ = self.replace::<OpenExample>(Message::request(example.document).into(), Vec::new()).await;
            self.opened.notify();
        }
        self.open_address(instruction).await;
        dom::listen(&window(), "hashchange", move |_: &web_sys::Event| {
            self.report(async move { Ok(self.open_address(self.address_in_bar().await).await) });
        });
        dom::announce_ready();
    }

    async fn resume(self, earlier: Option<(&Summary, bool)>) -> bool {
        let Some((record, was_own)) = earlier else { return false };
        let outcome = async { self.restore(self.claim(&record.id, was_own).await?).await }.await;
        if let Err(failure) = &outcome {
            self.saving.update_value(|it| it.kept = None);
            let text = format!("Your last work did not open ({failure}). It is still under Open, Recent work.");
            self.notices.show(Notice::error(text).about("resume"));
        }
        outcome.is_ok()
    }

    /// Puts a record into a worker that has nothing yet.
    pub(super) fn restore(self, record: Record) -> impl Future<Output = Result<(), Failure>> {
        self.saving
            .update_value(|it| (it.kept, it.kept_changes, it.journal) = (Some(record.clone()), it.changes, vec![]));
        let reopened = self.reopen(record);
        // The journal starts from this record, so its opening is no change.
        self.saving.update_value(|it| it.journal.retain(|(number, _)| *number > it.kept_changes + 1));
        reopened
    }

    /// Opens a record, and sends its journal again.
    fn reopen(self, record: Record) -> impl Future<Output = Result<(), Failure>> {
        let Record { id, ownership, file, amendment, journal, .. } = record;
        let message = Message::request(Reopen { id, ownership, file: Vec::new(), amendment });
        let reply = self.replace::<Reopen>(Envelope { message, file: Some(file) }, journal);
        async move { reply.await.map(|()| self.opened.notify()) }
    }

    pub(super) fn open<R: Request<Reply = ()>>(
        self,
        request: R,
        file: Option<Blob>,
    ) -> impl Future<Output = Result<(), Failure>> {
        let reply = self.replace::<R>(Envelope { message: Message::request(request), file }, Vec::new());
        self.leave_work(async move { reply.await.map(|()| self.opened.notify()) })
    }

    /// Sends a request that may change the whole document, and takes over the settings that it leaves.
    pub(super) fn replace<R: Request>(
        self,
        request: Envelope,
        journal: Vec<Envelope>,
    ) -> impl Future<Output = Result<R::Reply, Failure>> {
        typing::hand_in();
        let reply = self.post_change(request);
        // No view or key should find a short run at its start, and no change in a journal any run.
        drop(self.ask(Advance { steps: if journal.is_empty() { ARRIVAL_STEPS } else { u64::MAX } }));
        journal.into_iter().for_each(|request| drop(self.post_change(request)));
        let (mut shown, view) = (self.settings.get_untracked(), self.ask(GetView));
        self.replacing.set(R::NAME == Travel::NAME);
        async move {
            let reply = super::reply_to::<R>(reply).await?;
            let mut view = view.await?;
            // The user has chosen something meanwhile, such as another tab, which this answer is too old to have.
            while shown != *self.settings.read_untracked() {
                shown = self.settings.get_untracked();
                view = self.ask(GetView).await?;
            }
            self.settings.set(view);
            Ok(reply)
        }
    }

    /// Like [`App::send`], for a request that replaces the text of an editor which the user may be in.
    pub fn send_over<R: Request + 'static>(self, request: R, file: Option<Blob>) {
        self.report(self.replace::<R>(Envelope { message: Message::request(request), file }, Vec::new()));
    }

    async fn leave_work(self, opening: impl Future<Output = Result<(), Failure>>) -> Result<(), Failure> {
        opening.await?;
        self.note_leaving();
        Ok(())
    }

    /// Other work has just been opened.
    pub(super) fn note_leaving(self) {
        for topic in ["opened", "link", "error"] {
            self.notices.dismiss(topic);
        }
        let previous = self.saving.with_value(|it| it.kept.as_ref().map(Record::summary));
        spawn_local(self.offer_way_back(previous));
    }

    async fn offer_way_back(self, previous: Option<Summary>) {
        let Some(previous) = previous.filter(|it| it.ownership != Ownership::Borrowed && !is_embedded()) else {
            return;
        };
        let _busy = Busy::begin();
        self.finish_storing().await;
        let text = match self.refused_records().iter().any(|refused| refused.id == previous.id) {
            false => format!("Your previous work, {}, is kept under Open.", previous.name),
            true => format!("Your previous work, {}, could not be stored. It goes with this tab.", previous.name),
        };
        let go_back = move || self.report(self.open_record(previous.id.clone()));
        self.notices.show(Notice::info("opened", text).with_action("Back to it", go_back));
    }
}
