//! The page's side of the [`api`](crate::api): a [`Session`] that takes requests and gives views.
//!
//! Each panel has a file or a folder here with its requests, their replies, and the [`Handle`] impls that answer
//! them. A reply is ready to display, and requests named `Get…` or `Find…` change nothing. This module is internal to
//! the workspace, and outside the compatibility promise.

mod common;
mod later;
mod message;
mod pace;
mod state;
#[cfg(test)]
mod tests;

mod address;
mod breakpoints;
mod buffers;
mod compare;
mod controls;
mod files;
mod graph;
mod instruction;
mod keeping;
mod launch;
mod listing;
mod memory;
mod origin;
mod output;
mod problems;
mod profile;
mod registers;
mod rewrite;
mod share;
mod source;
mod source_files;
mod stack;
mod traps;
mod variables;
mod waves;

use std::cell::OnceCell;

pub use self::address::*;
pub use self::breakpoints::*;
pub use self::buffers::*;
pub use self::common::*;
pub use self::compare::*;
pub use self::controls::*;
pub use self::files::*;
pub use self::graph::*;
pub use self::instruction::*;
pub use self::keeping::*;
use self::later::{Begin, Later};
pub use self::launch::*;
pub use self::listing::*;
pub use self::memory::*;
pub use self::message::{Failure, FailureKind, Message, Request};
pub use self::origin::*;
pub use self::output::*;
pub use self::problems::*;
pub use self::profile::*;
pub use self::registers::*;
pub use self::rewrite::*;
pub use self::share::*;
pub use self::source::*;
pub use self::source_files::*;
pub use self::stack::*;
pub use self::traps::*;
pub use self::variables::*;
pub use self::waves::*;
use crate::api::check::BackgroundCheck;
use crate::api::code::Code;
use crate::api::results::BackgroundResults;
use crate::api::start::PreparedLaunch;
use crate::api::{self, CodeAddress};
pub use crate::debugger::{CallMode, Location, StepKind, StepUnit};
use crate::debugger::{Debugger, Edit};
use crate::document::Document;
use crate::isa::Target;
use crate::machine::Launch;
pub use crate::sliced::pause;
pub use crate::text::{counted, grouped};

pub enum Server {
    AtOnce(fn(&mut Session, Message) -> Result<Message, Failure>),
    InSlices(fn(&Session, Message) -> Result<Later<Message>, Failure>),
}

/// Each finds the handler of a request by its name, if the request is that panel's.
const PANELS: &[fn(&str) -> Option<Server>] = &[
    address::server_of,
    breakpoints::messages::server_of,
    buffers::messages::server_of,
    compare::messages::server_of,
    controls::messages::server_of,
    files::server_of,
    graph::server_of,
    instruction::messages::server_of,
    keeping::messages::server_of,
    launch::messages::server_of,
    listing::messages::server_of,
    memory::messages::server_of,
    origin::messages::server_of,
    output::server_of,
    problems::messages::server_of,
    profile::messages::server_of,
    registers::messages::server_of,
    rewrite::messages::server_of,
    share::server_of,
    source::messages::server_of,
    source_files::messages::server_of,
    stack::server_of,
    traps::messages::server_of,
    variables::messages::server_of,
    waves::server_of,
];

/// A document, and all that follows from it. Each stage is worked out from those above it.
pub struct Session {
    document: Document,
    opened: state::input::Opened,
    /// With errors in the text, this holds the good lines.
    code: Result<Code, String>,
    /// The launch that is suggested for it, which takes trial runs to find.
    guess: OnceCell<Launch>,
    plan: Result<PreparedLaunch, api::Error>,
    rows: rows::Rows,
    /// Where the document's breakpoints lie in this code.
    breakpoints: Vec<CodeAddress>,
    stop_notes: breakpoints::placing::StopNotes,
    debugger: Result<Debugger, NotReady>,
    rewriting: rewrite::Rewritings,
    graph: Option<graph::FunctionGraph>,
    check: BackgroundCheck,
    results: BackgroundResults,
    map_cache: memory::MapCache,
    trace: origin::trace::Trace,
    written: registers::written::WrittenCache,
    text_revision: u64,
    /// Those that the text last named. It may name none for a moment, while it is edited.
    named_targets: Vec<Target>,
    /// Of the last launch that could start.
    memory_map: state::anchors::MemoryMap,
    subject: state::resuming::RunInputs,
    filling: state::filling::Filling,
    history: History,
    records: Records,
    clock: Option<pace::Clock>,
    unfinished: Option<later::Unfinished>,
}

/// Why there is nothing to step.
#[derive(Clone, Debug, thiserror::Error)]
enum NotReady {
    #[error("{0}")]
    NoCode(String),
    #[error("The source has errors: {0}")]
    Source(api::Error),
    #[error("The launch cannot start: {0}")]
    Launch(api::Error),
    #[error("Filling the buffers…")]
    Filling,
}

/// What answers a request.
pub trait Handle: Request {
    const SERVER: Server =
        Server::AtOnce(|session, message| session.ask(message.into_request::<Self>()?).map(Message::reply::<Self>));

    fn handle(self, session: &mut Session) -> Result<Self::Reply, Failure>;
}

const NO_PROGRAM: &str = "There is no program yet: paste one, drop a file, or pick an example.";

impl Default for Session {
    fn default() -> Self {
        Self {
            document: Document::default(),
            opened: state::input::Opened::default(),
            code: Err(NO_PROGRAM.into()),
            guess: OnceCell::new(),
            plan: Err(api::Error::new(NO_PROGRAM)),
            rows: rows::Rows::default(),
            breakpoints: Vec::new(),
            stop_notes: Default::default(),
            debugger: Err(NotReady::NoCode(NO_PROGRAM.into())),
            rewriting: Default::default(),
            graph: None,
            check: BackgroundCheck::default(),
            results: BackgroundResults::default(),
            map_cache: Default::default(),
            trace: origin::trace::Trace::default(),
            written: Default::default(),
            text_revision: 0,
            named_targets: Vec::new(),
            memory_map: Default::default(),
            subject: Default::default(),
            filling: Default::default(),
            history: Default::default(),
            records: Default::default(),
            clock: None,
            unfinished: None,
        }
    }
}

impl Session {
    /// Answers a request that came from another thread. The reply may be [unfinished](Message::is_unfinished).
    pub fn answer(&mut self, message: Message) -> Message {
        if message.is_unfinished() {
            return self.go_on_with_request();
        }
        let may_change_work = message.may_change_work();
        match PANELS.iter().find_map(|find| find(&message.name)) {
            None => Message::failure(&Failure::new(format!("unknown request `{}`: reload the page", message.name))),
            Some(Server::AtOnce(serve)) if self.unfinished.is_none() || message.asks_for_view() => {
                self.noting_changes(may_change_work, |session| serve(session, message))
            }
            Some(Server::InSlices(begin)) if self.unfinished.is_none() => {
                let later = begin(self, message).unwrap_or_else(|failure| Later::only(|_| Err(failure)));
                self.begin_request(later, may_change_work)
            }
            // It must wait its turn.
            Some(_) => Message::unfinished(),
        }
    }

    fn noting_changes(
        &mut self,
        may_change_work: bool,
        work: impl FnOnce(&mut Self) -> Result<Message, Failure>,
    ) -> Message {
        let before = may_change_work.then(|| self.checkpoint());
        let reply = work(self).unwrap_or_else(|failure| Message::failure(&failure));
        before.into_iter().for_each(|before| self.note_changes(before));
        self.after_filling(reply)
    }

    pub fn ask<R: Handle>(&mut self, request: R) -> Result<R::Reply, Failure> {
        request.handle(self)
    }

    fn code(&self) -> Result<&Code, Failure> {
        self.code.as_ref().map_err(Failure::new)
    }

    fn debugger(&self) -> Result<&Debugger, Failure> {
        self.debugger.as_ref().map_err(Failure::new)
    }

    fn debugger_mut(&mut self) -> Result<&mut Debugger, Failure> {
        self.debugger.as_mut().map_err(Failure::new)
    }

    /// Makes an edit, given the followed wave, a part of the run.
    fn edit_run(&mut self, edit: impl FnOnce(u64) -> Edit) -> Result<(), Failure> {
        let later = self.debugger()?.later_edits();
        if later > 0 && !self.history.is_confirmed() {
            let edits = if later == 1 { "edit".into() } else { format!("{later} edits") };
            return Err(Failure::question(format!("A change here ends the run as it went, with your later {edits}.")));
        }
        let debugger = self.debugger_mut()?;
        debugger.edit(edit(debugger.followed())).map_err(Failure::new)?;
        self.trace = origin::trace::Trace::default();
        Ok(())
    }
}

impl Message {
    /// Whether the undo history must look at what this request does.
    fn may_change_work(&self) -> bool {
        !self.asks_for_view() && ![Travel::NAME, RequestFlag::NAME, Keep::NAME].contains(&&*self.name)
    }

    /// Whether other work may be open after this request.
    pub fn may_leave_work(&self) -> bool {
        self.name.starts_with("Open") || [Reopen::NAME, Travel::NAME, EditAsAssembly::NAME].contains(&&*self.name)
    }
}
