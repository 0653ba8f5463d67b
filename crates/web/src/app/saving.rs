//! Saving the work as it changes, whatever the worker is doing.
//!
//! The worker is asked for the work soon after each change. Until it answers, the changes themselves are stored beside
//! its last answer, as a journal that opening the record sends again.

use gloo_timers::callback::Interval;
use gloo_timers::future::TimeoutFuture;
use leptos::prelude::*;
use leptos::task::spawn_local;
use wavestep_core::view::{FailureKind, Go, Keep, Kept, Message, Ownership, Request, RequestFlag};
use web_sys::Blob;

use super::{App, Notice, Record, store, tab};
use crate::envelope::Envelope;
use crate::kit::busy::Busy;
use crate::kit::{Edit, dom, typing};

/// Storing takes time from a user who is stepping, so it waits for a lull of this length, but no more than so many.
const LULL_MS: u32 = 80;
const MOST_WAITS: usize = 6;
const JOURNAL_MS: u32 = 200;

#[derive(Default)]
pub struct Saving {
    /// The worker's last answer.
    pub kept: Option<Record>,
    /// How many changes there have been, and how many of them it holds.
    pub changes: u64,
    pub kept_changes: u64,
    /// Each request since, with its number among the changes.
    pub journal: Vec<(u64, Envelope)>,
    /// What the typing in a field would send, if it ended now.
    draft: Option<Envelope>,
    is_journal_stored: bool,
    is_asking: bool,
}

impl App {
    pub(super) fn keep_saving(self) {
        Interval::new(JOURNAL_MS, move || self.store_journal()).forget();
        dom::listen(&document(), "visibilitychange", move |_: &web_sys::Event| self.save_now());
        dom::listen(&window(), "beforeunload", move |event: &web_sys::Event| {
            if self.would_lose_work() {
                event.prevent_default();
                self.save_now();
            }
        });
    }

    fn would_lose_work(self) -> bool {
        typing::is_pending() || self.saving.with_value(|it| it.changes > it.kept_changes) || self.has_unstored_work()
    }

    /// Hands in an editor's typing, or only stores it if it is a draft.
    pub fn send_typed<R: Request + 'static>(self, edit: Edit, request: R, file: Option<Blob>) {
        let request = Envelope { message: Message::request(request), file };
        if edit == Edit::Draft {
            return self.saving.update_value(|it| (it.draft, it.is_journal_stored) = (Some(request), false));
        }
        if edit == Edit::Continued {
            self.flag_next_request(RequestFlag::GoesOnTyping);
        }
        self.report(super::reply_to::<R>(self.post_change(request)));
    }

    /// Takes note of a request that is about to go, or of the end of a command.
    pub(super) fn note_change(self, request: Option<&Envelope>) {
        if request.is_some_and(|request| request.message.may_leave_work()) {
            spawn_local(self.keep());
        }
        let was_asking = self.saving.try_update_value(|it| {
            it.changes += 1;
            it.journal.extend(request.map(|request| (it.changes, request.clone())));
            // Steps by themselves can wait for the worker's answer.
            it.is_journal_stored &= request.is_none_or(|request| request.message.name == Go::NAME);
            std::mem::replace(&mut it.is_asking, true)
        });
        if was_asking == Some(false) {
            spawn_local(async move {
                let (_busy, mut asked) = (Busy::begin(), None);
                while asked != Some(self.saving.with_value(|it| it.changes)) {
                    for _ in 0..MOST_WAITS {
                        let before = self.saving.with_value(|it| it.changes);
                        TimeoutFuture::new(LULL_MS).await;
                        asked = Some(self.saving.with_value(|it| it.changes));
                        if asked == Some(before) {
                            break;
                        }
                    }
                    self.keep().await;
                }
                self.saving.update_value(|it| it.is_asking = false);
            });
        }
    }

    fn save_now(self) {
        self.store_journal();
        spawn_local(self.keep());
    }

    /// Asks at once for the work, if it has changed, and stores the answer.
    pub(super) fn keep(self) -> impl Future<Output = ()> {
        let changes = self.saving.with_value(|it| Some(it.changes).filter(|&changes| changes > it.kept_changes));
        let reply =
            changes.map(|changes| (changes, self.post(Message::request(Keep { fresh_id: store::fresh_id() }).into())));
        async move {
            let Some((changes, reply)) = reply else { return };
            let Envelope { message, file } = reply.await;
            match message.into_reply::<Keep>() {
                Ok(kept) => self.take_kept(kept, file, changes),
                Err(failure) if failure.kind == FailureKind::WorkerStopped => {}
                Err(failure) => self.notices.show(Notice::error(format!("Not saved: {failure}.")).about("storage")),
            }
        }
    }

    fn take_kept(self, kept: Kept, file: Option<Blob>, changes: u64) {
        let last = self.saving.with_value(|it| it.kept.clone());
        let record = Some(kept).filter(|kept| !kept.id.is_empty()).and_then(
            |Kept { id, title, ownership, amendment, .. }| {
                let (file, saved_at) = (file.or_else(|| Some(last.as_ref()?.file.clone()))?, js_sys::Date::now());
                Some(Record { id, name: title, saved_at, ownership, file, amendment, journal: Vec::new() })
            },
        );
        self.saving.update_value(|it| {
            it.journal.retain(|(number, _)| *number > changes);
            it.draft.take_if(|_| !typing::is_pending());
            (it.kept_changes, it.is_journal_stored) = (changes, it.journal.is_empty() && it.draft.is_none());
            it.kept.clone_from(&record);
        });
        let Some(record) = record else { return };
        tab::show(&record.id);
        let left = last.filter(|last| last.id != record.id && !last.journal.is_empty());
        self.store(record);
        // The journal of the work that was left holds the leaving.
        left.into_iter().for_each(|left| self.store(Record { journal: Vec::new(), ..left }));
    }

    fn store_journal(self) {
        typing::draft();
        let record = self.saving.try_update_value(|it| {
            let is_dropped = it.draft.take_if(|_| !typing::is_pending()).is_some();
            let kept = it.kept.as_mut().filter(|_| is_dropped || !it.is_journal_stored)?;
            kept.journal = it.journal.iter().map(|(_, request)| request).chain(&it.draft).cloned().collect();
            // Unanswered changes may be anything, so the record must not be pruned.
            let is_changed = it.draft.is_some() || kept.journal.iter().any(|request| request.file.is_some());
            it.is_journal_stored = true;
            let ownership = if is_changed { Ownership::Own } else { kept.ownership };
            Some(Record { ownership, saved_at: js_sys::Date::now(), ..kept.clone() })
        });
        record.flatten().into_iter().for_each(|record| self.store(record));
    }
}
