//! Works out again what follows from the document after a change: the input, its code, the launch, the rows, the run.

use super::anchors::MemoryMap;
use super::input::Opened;
use super::resuming::RunInputs;
use crate::api::start::PreparedLaunch;
use crate::api::{self, CodePart};
use crate::debugger::{Debugger, MAX_REPLAY};
use crate::document::Document;
use crate::input::Reading;
use crate::view::common::rows::Rows;
use crate::view::{NotReady, Ownership, Session};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Change {
    Launch,
    /// The same bytes are decoded otherwise, so addresses hold.
    Decoding,
    /// Instructions may have moved.
    Code,
    /// The stops are another kernel's already.
    Kernel,
}

impl Session {
    /// Starts on another piece of work, and begins to replay its run.
    pub(in crate::view) fn open_document(&mut self, document: Document, ownership: Ownership) {
        self.records.begin(None, ownership);
        self.load_document(document, MAX_REPLAY);
    }

    /// Takes a document as it is, and begins to replay its run up to step `limit`.
    pub(in crate::view) fn load_document(&mut self, document: Document, limit: u64) {
        let is_new_source = std::mem::replace(&mut self.document, document).source != self.document.source;
        let is_new_code = is_new_source || self.opened.supply(&self.document.files);
        if is_new_code {
            // Frees the old code's memory before the new takes its own.
            (self.debugger, self.code, self.rows) =
                (Err(NotReady::NoCode(String::new())), Err(String::new()), Rows::default());
            self.opened = Opened::new(&self.document.source);
            self.opened.supply(&self.document.files);
            self.code = self.opened.load(&self.document.source);
            self.named_targets = self.opened.named_targets();
        }
        self.start_run(is_new_code);
        self.memory_map = MemoryMap::default();
        self.follow_buffers();
        self.stops_changed();
        // A run that cannot be replayed stays in the document.
        if self.debugger.is_ok() {
            let run = std::mem::take(&mut self.document.run);
            self.replay(run, limit);
        }
    }

    /// The document with the run as it stands.
    pub(in crate::view) fn document_in_progress(&self) -> Document {
        let run = self.debugger.as_ref().map_or_else(|_| self.document.run.clone(), Debugger::progress);
        Document { run, ..self.document.clone() }
    }

    /// After a change to the source's bytes, reading or included files. The run goes on if the code is the same, as it is after a new
    /// comment.
    pub(in crate::view) fn source_changed(&mut self) {
        self.opened.supply(&self.document.files);
        let old = std::mem::replace(&mut self.code, self.opened.load(&self.document.source));
        let is_same = old.as_ref().ok().zip(self.code.as_ref().ok()).is_some_and(|(old, new)| old.runs_like(new));
        if is_same && self.debugger.is_ok() {
            self.rewriting.take();
            self.stops_changed();
        } else {
            self.run_again(Change::Code);
        }
    }

    /// After a change of target or wave size.
    pub(in crate::view) fn target_changed(&mut self) {
        self.code = self.opened.load(&self.document.source);
        let has_code_for_each = self.opened.input.as_ref().is_ok_and(|input| input.reading() == Reading::Binary);
        self.run_again(if has_code_for_each { Change::Code } else { Change::Decoding });
    }

    pub(in crate::view) fn kernel_changed(&mut self) {
        (self.code, self.memory_map) = (self.opened.load(&self.document.source), MemoryMap::default());
        self.run_again(Change::Kernel);
    }

    /// After a change to the launch or its files.
    pub(in crate::view) fn launch_changed(&mut self) {
        self.run_again(Change::Launch);
    }

    fn run_again(&mut self, change: Change) {
        self.suspend_run();
        self.document.run = Default::default();
        if let Some(old) = self.start_run(change != Change::Launch).filter(|_| change != Change::Kernel) {
            self.follow_instructions(&old, CodePart::Handler);
            if change == Change::Code {
                self.follow_instructions(&old, CodePart::Program);
            }
        }
        self.follow_buffers();
        self.stops_changed();
        self.resume_run();
    }

    /// Gives the old rows, if they had to be made anew.
    fn start_run(&mut self, is_new_code: bool) -> Option<Rows> {
        // Frees the old run's memory before the new one takes its own.
        self.rewriting.take();
        self.graph.take();
        (self.debugger, self.check, self.trace) =
            (Err(NotReady::NoCode(String::new())), Default::default(), Default::default());
        (self.results, self.written) = Default::default();
        self.remember_handler();
        let had_builtin_handler = self.has_builtin_handler();
        self.plan =
            self.code.as_ref().map_err(api::Error::new).and_then(|code| PreparedLaunch::for_page(&self.document, code));
        let launch = self.plan.as_ref().ok().map(|plan| &plan.launch);
        let is_new_code = self.code.as_mut().ok().zip(launch).is_some_and(|(code, it)| code.cover(it)) || is_new_code;
        let code = self.code.as_ref();
        // A long listing takes a while to analyse, so it is kept where it can be.
        let old_rows = (is_new_code || !had_builtin_handler || !self.has_builtin_handler()).then(|| {
            let handler = self.plan.as_ref().ok().and_then(PreparedLaunch::handler);
            std::mem::replace(&mut self.rows, code.map(|code| Rows::new(code.listing(), handler)).unwrap_or_default())
        });
        self.debugger = self.start_debugger();
        self.subject = match (&self.code, &self.plan, &self.debugger) {
            (Ok(code), Ok(plan), Ok(_)) => RunInputs::new(&self.document, code, plan),
            _ => RunInputs::default(),
        };
        old_rows
    }

    fn start_debugger(&self) -> Result<Debugger, NotReady> {
        let code = self.code.as_ref().map_err(|why| NotReady::NoCode(why.clone()))?;
        code.check("").map_err(NotReady::Source)?;
        let plan = self.plan.as_ref().map_err(Clone::clone);
        plan.and_then(|plan| plan.debug(&self.document, code)).map_err(NotReady::Launch)
    }

    pub(in crate::view) fn has_builtin_handler(&self) -> bool {
        self.plan.as_ref().is_ok_and(PreparedLaunch::has_builtin_handler)
    }
}
