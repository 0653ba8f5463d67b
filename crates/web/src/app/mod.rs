//! The page's state and its one way to the worker.
//!
//! A panel shows a view with [`App::watch`], changes things with [`App::send`], and keeps its own choices in an
//! [`App::setting`], which links and reloads restore. It holds no other state that matters.

mod address;
mod checking;
mod comparing;
mod examples;
mod files;
mod notices;
mod opening;
mod panes;
mod pieces;
mod saving;
mod settings;
mod source_lines;
mod store;
mod storing;
mod tab;
mod undo;
mod watch;
mod work;
mod worker_client;
mod worker_restart;

use leptos::prelude::*;
use leptos::task::spawn_local;
use wavestep_core::view::{
    Advance, AdvanceRewrite, Check, Download, Failure, FailureKind, GetHistory, GetSource, GetStatus, Go, HistoryView,
    Location, Message, PrepareSearch, Progress, Request, RunCommand, SetView, SourceView, Status, ViewState, VisitStep,
};
use web_sys::Blob;

pub use self::address::{Arrival, instruction_address, is_embedded, site_address};
pub use self::examples::{Example, fetch_json};
pub use self::notices::{Notice, Notices};
use self::opening::Waiting;
pub use self::panes::Pane;
use self::saving::Saving;
pub use self::settings::Setting;
use self::source_lines::SourceLines;
pub use self::store::{OPENED_KEPT, Record, Summary};
use self::storing::Storing;
pub use self::watch::Answer;
use self::worker_client::WorkerClient;
use crate::envelope::{Envelope, blob_of};
use crate::kit::busy::Busy;
use crate::kit::dom::{self, now};
use crate::kit::typing;

/// During long work, the views are redrawn this often.
const REDRAW_MS: f64 = 200.0;

#[derive(Clone, Copy)]
pub struct App {
    pub status: RwSignal<Status>,
    pub source: RwSignal<SourceView>,
    pub lines: SourceLines,
    pub history: RwSignal<HistoryView>,
    /// Of the command under way.
    pub progress: RwSignal<Progress>,
    /// How many steps the checks have watched.
    pub checked: RwSignal<u64>,
    /// The worker has been on one request for long enough to offer [`App::stop_worker`].
    pub is_stalled: RwSignal<bool>,
    pub notices: Notices,
    pub examples: RwSignal<Vec<Example>>,
    /// `None` until the page has found out.
    pub arrival: RwSignal<Option<Arrival>>,
    /// Fires when another document has been opened, or the same one in a new worker.
    pub opened: Trigger,
    /// Is set as a request goes that may replace any editor's text: to true if that is a version of the same text.
    pub replacing: RwSignal<bool>,
    /// Fires when the stored records have changed.
    pub stored: Trigger,
    /// Fires when the session may have changed.
    changed: Trigger,
    settings: RwSignal<ViewState>,
    worker: StoredValue<Option<WorkerClient>, LocalStorage>,
    saving: StoredValue<Saving, LocalStorage>,
    storing: StoredValue<Storing, LocalStorage>,
    /// Kept for Undo.
    deleted: StoredValue<Vec<Record>, LocalStorage>,
    /// When workers died lately.
    deaths: StoredValue<Vec<f64>>,
    waiting: StoredValue<Waiting, LocalStorage>,
    is_opening_address: StoredValue<bool>,
    is_advancing: StoredValue<bool>,
}

impl App {
    /// Starts the worker, opens what the user came for, and provides the app to all components.
    pub fn start() -> Self {
        let app = Self {
            status: RwSignal::default(),
            source: RwSignal::default(),
            lines: SourceLines::default(),
            history: RwSignal::default(),
            progress: RwSignal::default(),
            checked: RwSignal::default(),
            is_stalled: RwSignal::default(),
            notices: Notices::default(),
            examples: RwSignal::default(),
            arrival: RwSignal::default(),
            opened: Trigger::new(),
            replacing: RwSignal::default(),
            stored: Trigger::new(),
            changed: Trigger::new(),
            settings: RwSignal::default(),
            worker: StoredValue::new_local(None),
            saving: StoredValue::new_local(Saving::default()),
            storing: StoredValue::new_local(Storing::default()),
            deleted: StoredValue::new_local(Vec::new()),
            deaths: StoredValue::default(),
            waiting: StoredValue::new_local(None),
            is_opening_address: StoredValue::new(false),
            is_advancing: StoredValue::new(false),
        };
        provide_context(app);
        app.start_worker();
        app.watch_into(app.status, || GetStatus);
        app.watch_into(app.source, || GetSource);
        app.watch_into(app.history, || GetHistory);
        app.notice_stalls();
        if !is_embedded() {
            app.keep_saving();
        }
        app.keep_checking();
        spawn_local(app.before_other_actions(app.open_first()));
        app
    }

    /// For a component's body; its closures capture the copy.
    pub fn get() -> Self {
        expect_context()
    }

    /// Asks once for something, and changes nothing.
    pub fn ask<R: Request>(self, request: R) -> impl Future<Output = Result<R::Reply, Failure>> {
        reply_to::<R>(self.post(Message::request(request).into()))
    }

    /// Makes a change, and has the views redrawn. The request goes at once, whether or not its reply is awaited.
    pub fn change<R: Request>(self, request: R) -> impl Future<Output = Result<R::Reply, Failure>> {
        reply_to::<R>(self.post_change(Message::request(request).into()))
    }

    /// Like [`App::change`], for a request that sends bytes: those of the file.
    pub fn change_with<R: Request>(self, request: R, file: Blob) -> impl Future<Output = Result<R::Reply, Failure>> {
        reply_to::<R>(self.post_change(Envelope { message: Message::request(request), file: Some(file) }))
    }

    /// Makes a change, and shows a refusal as a notice.
    pub fn send<R: Request + 'static>(self, request: R) {
        self.report(self.change(request));
    }

    /// Runs a task in the background, and shows its failure as a notice.
    pub fn report<T>(self, task: impl Future<Output = Result<T, Failure>> + 'static) {
        let busy = Busy::begin();
        spawn_local(async move {
            let _busy = busy;
            if let Some(failure) = task.await.err().filter(|failure| failure.kind == FailureKind::Refusal) {
                self.notices.show(Notice::error(failure.message));
            }
        });
    }

    /// A whole number that the user typed. If it is none, they are told.
    pub fn number_in(self, text: &str) -> Option<u64> {
        let number = crate::kit::text::ungrouped(text);
        if number.is_none() && !text.trim().is_empty() {
            self.notices.show(Notice::error(format!("`{text}` is not a whole number.")));
        }
        number
    }

    /// Whether a command is under way.
    pub fn is_busy(self) -> bool {
        self.progress.read().busy || self.status.read().busy
    }

    pub fn go(self, command: RunCommand) {
        self.move_on();
        self.send(Go { command });
    }

    /// Before the run moves: passing notices go, and the innermost frame is shown again.
    fn move_on(self) {
        for topic in ["opened", "files", "error"] {
            self.notices.dismiss(topic);
        }
        self.select_frame(0);
    }

    /// Goes to a step, following the wave that takes it.
    pub fn visit(self, step: u64, wave: u64) {
        self.move_on();
        self.send(VisitStep { step, wave });
    }

    /// Goes back to the instruction that wrote a value, and shows what it read.
    pub fn who_wrote(self, location: Location) {
        self.trace(RunCommand::WhoWrote(location));
    }

    /// Asks where a value came from, and shows the tab that has the answer.
    pub fn trace(self, command: RunCommand) {
        self.set("dock", "origin");
        self.go(command);
    }

    /// Hands the user the file that a request makes.
    pub fn download<R: Request<Reply = Download> + 'static>(self, request: R) {
        typing::hand_in();
        self.report(async move { self.ask_file(request).await.map(|(name, file)| dom::download(&name, &file)) });
    }

    /// The name and the contents of the file that a request makes.
    pub async fn ask_file<R: Request<Reply = Download>>(self, request: R) -> Result<(String, Blob), Failure> {
        let Envelope { message, file } = self.post(Message::request(request).into()).await;
        Ok((message.into_reply::<R>()?.name, file.unwrap_or_else(|| blob_of(&"".into()))))
    }

    fn post(self, request: Envelope) -> impl Future<Output = Envelope> + use<> {
        self.post_with(request, false)
    }

    /// A request that `may_overtake` does not wait for an earlier one that takes several slices.
    fn post_with(self, request: Envelope, may_overtake: bool) -> impl Future<Output = Envelope> + use<> {
        // Slices may follow each other for ever.
        let is_slice = [Advance::NAME, Check::NAME, PrepareSearch::NAME].contains(&&*request.message.name);
        let busy = (!is_slice).then(Busy::begin);
        let reply = self.worker.with_value(|worker| worker.as_ref().map(|worker| worker.post(request, may_overtake)));
        async move {
            let _busy = busy;
            let reply = futures::future::OptionFuture::from(reply).await.and_then(Result::ok);
            reply.unwrap_or_else(|| Message::failure(&Failure::worker_stopped()).into())
        }
    }

    fn post_change(self, request: Envelope) -> impl Future<Output = Envelope> {
        // Neither of these is a change to the work.
        if ![SetView::NAME, AdvanceRewrite::NAME].contains(&&*request.message.name) {
            self.notices.dismiss("question");
            self.notices.dismiss("undo");
        }
        self.note_change(Some(&request));
        let reply = self.post(request.clone());
        // The views' requests queue up behind this one, which saves them a round trip.
        self.changed.notify();
        spawn_local(self.advance());
        async move {
            let reply = reply.await;
            if let Some(question) = reply.message.as_failure().filter(|failure| failure.kind == FailureKind::Question) {
                self.offer_to_confirm(request, question.message);
            }
            reply
        }
    }

    /// Carries on whatever command the session has under way, in slices between which it answers other requests.
    async fn advance(self) {
        if self.is_advancing.try_update_value(|is_advancing| std::mem::replace(is_advancing, true)) == Some(true) {
            return;
        }
        let (slice, mut redrawn) = (|| self.ask(Advance { steps: 0 }), f64::MIN);
        loop {
            // A motion that outlasts its first slice has a progress bar to show for it.
            let mut busy = Some(Busy::begin());
            let (changes, started) = (self.saving.with_value(|it| it.changes), now());
            if self.ask(GetStatus).await.is_ok_and(|status| status.busy) {
                // With the next slice queued, the worker goes on while the page draws.
                let mut queued = slice();
                while let Ok(progress @ Progress { busy: true, .. }) = std::mem::replace(&mut queued, slice()).await {
                    busy.take();
                    self.progress.set(progress);
                    if now() - redrawn.max(started) > REDRAW_MS {
                        redrawn = now();
                        self.changed.notify();
                    }
                }
                self.progress.set(Progress::default());
                self.note_change(None);
                self.changed.notify();
            }
            // A change that came meanwhile may have started another command.
            if changes == self.saving.with_value(|it| it.changes) {
                break self.is_advancing.set_value(false);
            }
        }
    }
}

async fn reply_to<R: Request>(reply: impl Future<Output = Envelope>) -> Result<R::Reply, Failure> {
    reply.await.message.into_reply::<R>()
}
