//! The one door for the page's worker and the command line: requests in, views and reports out.
//!
//! The page keeps a [`Session`] and talks to it in the [`protocol`]. The command line runs one [`batch`] job.
//! This module is internal to the workspace, and outside the compatibility promise.

pub mod batch;
mod code;
mod dump;
mod launch_file;
mod launch_form;
mod launch_text;
mod numbers;
mod packing;
mod panels;
mod places;
pub mod protocol;
mod rewriting;
mod rows;
mod scan;
mod source;
mod start;
#[cfg(test)]
mod tests;
mod text;
mod trace;

use self::code::Code;
use self::protocol::{Failure, Message, Request};
use self::rows::{Rows, Site};
use self::source::Opened;
use self::start::Plan;
use crate::debugger::{Debugger, Edit};
use crate::document::Document;

/// A document, and all that follows from it. Each stage is worked out from those above it.
pub struct Session {
    document: Document,
    opened: Opened,
    /// With errors in the text, this holds the good lines.
    code: Result<Code, String>,
    plan: Result<Plan, batch::Error>,
    rows: Rows,
    /// Where the document's breakpoints lie in this code.
    breakpoints: Vec<Site>,
    debugger: Result<Debugger, String>,
    /// Worked out when the Rewrite mode asks for it.
    rewriting: std::cell::OnceCell<Result<rewriting::Rewriting, String>>,
    scan: scan::Scan,
    trace: trace::Trace,
    text_revision: u64,
}

/// What answers a request. Each panel's file has those of its own requests.
pub trait Handle: Request {
    fn handle(self, session: &mut Session) -> Result<Self::Reply, Failure>;
}

const NO_PROGRAM: &str = "There is no program yet: paste one, drop a file, or pick an example.";

impl Default for Session {
    fn default() -> Self {
        Self {
            document: Document::default(),
            opened: Opened::default(),
            code: Err(NO_PROGRAM.into()),
            plan: Err(batch::Error::new(NO_PROGRAM)),
            rows: Rows::default(),
            breakpoints: Vec::new(),
            debugger: Err(NO_PROGRAM.into()),
            rewriting: Default::default(),
            scan: scan::Scan::default(),
            trace: trace::Trace::default(),
            text_revision: 0,
        }
    }
}

impl Session {
    /// Answers a request that came from another thread.
    pub fn answer(&mut self, message: Message) -> Message {
        protocol::dispatch(self, message)
    }

    pub fn ask<R: Handle>(&mut self, request: R) -> Result<R::Reply, Failure> {
        request.handle(self)
    }

    /// Starts afresh from another document, and begins to replay its run.
    fn replace_document(&mut self, mut document: Document) {
        let recording = std::mem::take(&mut document.run);
        *self = Self { document, text_revision: self.text_revision + 1, ..Self::default() };
        self.source_changed();
        if let Ok(debugger) = &mut self.debugger {
            debugger.replay(recording);
        }
    }

    /// After a change to the source's bytes or reading.
    fn source_changed(&mut self) {
        self.opened = Opened::new(&self.document.source);
        self.choice_changed();
    }

    /// After an edit. The run goes on if the code is the same, as it is after a new comment.
    fn text_changed(&mut self) {
        let old = std::mem::replace(&mut self.code, self.opened.load(&self.document.source));
        let is_same = old.as_ref().ok().zip(self.code.as_ref().ok()).is_some_and(|(old, new)| old.runs_like(new));
        if is_same && self.debugger.is_ok() {
            self.rewriting.take();
            self.stops_changed();
        } else {
            self.rows = Rows::default();
            self.launch_changed();
        }
    }

    /// After a change of target, wave size or entry.
    fn choice_changed(&mut self) {
        (self.code, self.rows) = (self.opened.load(&self.document.source), Rows::default());
        self.launch_changed();
    }

    /// After a change to the launch or its files. The run starts again.
    fn launch_changed(&mut self) {
        // Frees the old run's memory before the new one takes its own.
        self.rewriting.take();
        (self.debugger, self.scan, self.trace) = (Err(String::new()), Default::default(), Default::default());
        let had_builtin_handler = self.has_builtin_handler();
        let code = self.code.as_ref().map_err(String::clone);
        self.plan = code.clone().map_err(batch::Error::new).and_then(|code| Plan::for_page(&self.document, code));
        // A long listing takes a while to analyse, so it is kept where it can be.
        if self.rows.len() == 0 || !had_builtin_handler || !self.has_builtin_handler() {
            let handler = self.plan.as_ref().ok().and_then(Plan::handler);
            self.rows = code.map(|code| Rows::new(code.listing(), handler)).unwrap_or_default();
        }
        self.debugger = self.start_debugger();
        self.stops_changed();
    }

    fn has_builtin_handler(&self) -> bool {
        self.plan.as_ref().is_ok_and(Plan::has_builtin_handler)
    }

    fn start_debugger(&self) -> Result<Debugger, String> {
        let code = self.code.as_ref()?;
        code.check("").map_err(|error| format!("The source has errors: {error}"))?;
        let plan = self.plan.as_ref().map_err(ToString::to_string)?;
        let machine = plan.start(&self.document, code, plan.bytes_to_keep_in_page());
        machine.map(Debugger::new).map_err(|error| format!("The launch cannot start: {error}"))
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
        let debugger = self.debugger_mut()?;
        debugger.edit(edit(debugger.followed())).map_err(Failure::new)?;
        self.trace = trace::Trace::default();
        Ok(())
    }
}

fn serve<R: Handle>(session: &mut Session, message: Message) -> Message {
    let reply = message.into_request::<R>().and_then(|request| session.ask(request));
    reply.map_or_else(|failure| Message::failure(&failure), Message::reply::<R>)
}
