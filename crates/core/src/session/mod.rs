//! The one door for the page's worker and the command line: requests in, views and reports out.
//!
//! The page keeps a [`Session`] and talks to it in the [`protocol`]. The command line runs one [`batch`] job.
//! This module is internal to the workspace, and outside the compatibility promise.

mod anchors;
pub mod batch;
mod code;
mod dump;
mod includes;
mod launch_file;
mod launch_form;
mod launch_text;
mod numbers;
mod packing;
mod panels;
mod places;
pub mod protocol;
mod records;
mod resuming;
mod rewriting;
mod rows;
mod scan;
mod source;
mod stages;
mod start;
#[cfg(test)]
mod tests;
mod text;
mod trace;
mod undo;

use self::code::Code;
use self::protocol::{Failure, Message, Request};
use self::rows::{Rows, Site};
use self::source::Opened;
use self::start::Plan;
use crate::debugger::{Debugger, Edit};
use crate::document::Document;
use crate::isa::Target;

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
    /// Those that the text last named. It may name none for a moment, while it is edited.
    named_targets: Vec<Target>,
    /// Of the last launch that could start.
    memory_map: anchors::MemoryMap,
    subject: resuming::Subject,
    history: undo::History,
    records: records::Records,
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
            named_targets: Vec::new(),
            memory_map: Default::default(),
            subject: Default::default(),
            history: Default::default(),
            records: Default::default(),
        }
    }
}

impl Session {
    /// Answers a request that came from another thread.
    pub fn answer(&mut self, message: Message) -> Message {
        let before = message.may_change_work().then(|| self.checkpoint());
        let reply = protocol::dispatch(self, message);
        before.into_iter().for_each(|before| self.note_changes(before));
        reply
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
        self.trace = trace::Trace::default();
        Ok(())
    }
}

fn serve<R: Handle>(session: &mut Session, message: Message) -> Message {
    let reply = message.into_request::<R>().and_then(|request| session.ask(request));
    reply.map_or_else(|failure| Message::failure(&failure), Message::reply::<R>)
}
