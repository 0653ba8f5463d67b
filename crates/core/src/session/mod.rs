//! The one door for the page's worker and the command line: requests in, views and reports out.
//!
//! The page keeps a [`Session`] and talks to it in the [`protocol`]. The command line runs one [`batch`] job. This module
//! is internal to the workspace, and outside the compatibility promise.

pub mod batch;
mod code;
mod dump;
mod launch_file;
mod launch_form;
mod launch_text;
mod numbers;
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

use self::code::Code;
use self::protocol::{Failure, Message, Request};
use self::rows::Rows;
use self::source::Opened;
use self::start::Plan;
use crate::debugger::Debugger;
use crate::document::Document;

/// A document, and all that follows from it. Each stage is worked out from those above it.
pub struct Session {
    document: Document,
    opened: Opened,
    /// With errors in the text, this holds the good lines.
    code: Result<Code, String>,
    plan: Result<Plan, batch::Error>,
    rows: Rows,
    debugger: Result<Debugger, String>,
    /// Worked out when the Rewrite mode asks for it.
    rewriting: std::cell::OnceCell<Result<rewriting::Rewriting, String>>,
    scan: scan::Scan,
    revision: u64,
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
            debugger: Err(NO_PROGRAM.into()),
            rewriting: Default::default(),
            scan: scan::Scan::default(),
            revision: 0,
            text_revision: 0,
        }
    }
}

impl Session {
    /// Answers a request that came from another thread. It is inline so that the serde code is compiled in the worker's
    /// crate, which is built for size.
    #[inline]
    pub fn answer(&mut self, message: Message) -> Message {
        protocol::dispatch(self, message)
    }

    pub fn ask<R: Handle>(&mut self, request: R) -> Result<R::Reply, Failure> {
        request.handle(self)
    }

    /// Starts afresh from another document, and begins to replay its run.
    fn replace_document(&mut self, mut document: Document) {
        let recording = std::mem::take(&mut document.run);
        *self = Self { document, revision: self.revision, text_revision: self.text_revision + 1, ..Self::default() };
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

    /// After a change of target, wave size or entry.
    fn choice_changed(&mut self) {
        self.code = self.opened.load(&self.document.source);
        self.launch_changed();
    }

    /// After a change to the launch or its files. The run starts again.
    fn launch_changed(&mut self) {
        self.revision += 1;
        // Frees the old run's memory before the new one takes its own.
        self.rewriting.take();
        (self.debugger, self.scan) = (Err(String::new()), scan::Scan::default());
        let code = self.code.as_ref().map_err(String::clone);
        self.plan = code.clone().map_err(batch::Error::new).and_then(|code| Plan::for_page(&self.document, code));
        let handler = self.plan.as_ref().ok().and_then(Plan::handler);
        self.rows = code.map(|code| Rows::new(code.listing(), handler)).unwrap_or_default();
        self.debugger = self.start_debugger();
        self.stops_changed();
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

    /// For requests that move or change the run, which is part of the document.
    fn debugger_mut(&mut self) -> Result<&mut Debugger, Failure> {
        self.revision += 1;
        self.debugger.as_mut().map_err(Failure::new)
    }
}

fn serve<R: Handle>(session: &mut Session, message: Message) -> Message {
    let reply = message.into_request::<R>().and_then(|request| session.ask(request));
    reply.map_or_else(|failure| Message::failure(&failure), Message::reply::<R>)
}
