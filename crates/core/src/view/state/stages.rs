//! Works out again what follows from the document after a change: the input, its code, the launch, the rows, the run.

use std::cell::OnceCell;

use super::anchors::MemoryMap;
use super::input::{Decoded, Opened};
use super::resuming::RunInputs;
use crate::api::arguments::suggest_launch;
use crate::api::code::Code;
use crate::api::start::PreparedLaunch;
use crate::api::{self, CodePart};
use crate::debugger::{Debugger, MAX_REPLAY};
use crate::document::{Document, Source};
use crate::input::Reading;
use crate::machine::Launch;
use crate::sliced::at_once;
use crate::view::common::rows::{PartRows, Rows};
use crate::view::{Failure, Later, NotReady, Ownership, Session};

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
    /// Decodes a document's source in slices, and then lets `finish` have both.
    pub(in crate::view) fn after_opening<T: 'static>(
        document: Document,
        finish: impl FnOnce(&mut Self, Document, Opened) -> Result<T, Failure> + 'static,
    ) -> Later<T> {
        let work = async { (Opened::new(&document.source).ready_for(&document).await, document) };
        Later::new(work, |session, (opened, document)| finish(session, document, opened))
    }

    /// The same for the present source, as it would be with these choices.
    pub(in crate::view) fn after_decoding<T: 'static>(
        &self,
        source: Source,
        finish: impl FnOnce(&mut Self, Source) -> Result<T, Failure> + 'static,
    ) -> Later<T> {
        let (opened, document) = (self.opened.again(), Document { source, ..self.document.clone() });
        Later::new(async { (opened.ready_for(&document).await, document) }, |session, (opened, document)| {
            session.opened = opened;
            finish(session, document.source)
        })
    }

    /// Starts on another piece of work, and begins to replay its run.
    pub(in crate::view) fn opening(document: Document, ownership: Ownership) -> Later<()> {
        Self::after_opening(document, move |session, document, opened| {
            session.open_document(document, Some(opened), ownership);
            Ok(())
        })
    }

    /// As [`Self::opening`], at once. `opened` is its source, if that has been opened already.
    pub(in crate::view) fn open_document(&mut self, document: Document, opened: Option<Opened>, ownership: Ownership) {
        self.records.begin(None, ownership);
        self.load_document(document, opened, MAX_REPLAY);
    }

    /// Takes a document as it is, and begins to replay its run up to step `limit`.
    pub(in crate::view) fn load_document(&mut self, document: Document, opened: Option<Opened>, limit: u64) {
        let old = std::mem::replace(&mut self.document, document);
        if old.guess_reads_debug_info != self.document.guess_reads_debug_info {
            self.guess.take();
        }
        let is_new_code = old.source != self.document.source || self.opened.supply(&self.document.files);
        let mut rows = None;
        if is_new_code {
            self.opened = opened.unwrap_or_else(|| Opened::new(&self.document.source));
            self.opened.supply(&self.document.files);
            (_, rows) = self.load_code();
            self.named_targets = self.opened.named_targets();
        }
        self.start_run(is_new_code, rows);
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
        let (old, rows) = self.load_code();
        let is_same = old.as_ref().ok().zip(self.code.as_ref().ok()).is_some_and(|(old, new)| old.runs_like(new));
        if is_same && self.debugger.is_ok() {
            self.rewriting.take();
            self.stops_changed();
        } else {
            self.run_again(Change::Code, rows);
        }
    }

    /// After a change of target or wave size.
    pub(in crate::view) fn target_changed(&mut self) {
        let (_, rows) = self.load_code();
        let has_code_for_each = self.opened.input.as_ref().is_ok_and(|input| input.reading() == Reading::Binary);
        self.run_again(if has_code_for_each { Change::Code } else { Change::Decoding }, rows);
    }

    pub(in crate::view) fn kernel_changed(&mut self) {
        let (_, rows) = self.load_code();
        self.memory_map = MemoryMap::default();
        self.run_again(Change::Kernel, rows);
    }

    /// After a change to the launch or its files.
    pub(in crate::view) fn launch_changed(&mut self) {
        self.run_again(Change::Launch, None);
    }

    /// Gives the old code, and the new code's rows if they are ready.
    fn load_code(&mut self) -> (Result<Code, String>, Option<PartRows>) {
        let Decoded { code, rows, guess } = self.opened.load(&self.document.source);
        self.guess = guess.map(OnceCell::from).unwrap_or_default();
        (std::mem::replace(&mut self.code, code), rows)
    }

    /// The launch that Wavestep would make up for `code`, which is the session's.
    pub(in crate::view) fn guess(&self, code: &Code) -> &Launch {
        self.guess
            .get_or_init(|| suggest_launch(code.program(), code.loaded.entry, self.document.guess_reads_debug_info))
    }

    fn run_again(&mut self, change: Change, rows: Option<PartRows>) {
        self.suspend_run();
        self.document.run = Default::default();
        if let Some(old) = self.start_run(change != Change::Launch, rows).filter(|_| change != Change::Kernel) {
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
    fn start_run(&mut self, is_new_code: bool, rows: Option<PartRows>) -> Option<Rows> {
        // Frees the old run's memory before the new one takes its own.
        self.rewriting.take();
        self.graph.take();
        (self.debugger, self.check, self.trace) =
            (Err(NotReady::NoCode(String::new())), Default::default(), Default::default());
        (self.results, self.written) = Default::default();
        self.remember_handler();
        let had_builtin_handler = self.has_builtin_handler();
        let plan = |code| PreparedLaunch::for_page(&self.document, code, &|| self.guess(code).clone());
        self.plan = self.code.as_ref().map_err(api::Error::new).and_then(plan);
        let launch = self.plan.as_ref().ok().map(|plan| &plan.launch);
        let has_new_range = self.code.as_mut().ok().zip(launch).is_some_and(|(code, it)| code.cover(it));
        let (code, is_new_code) = (self.code.as_ref(), is_new_code || has_new_range);
        // A long listing takes a while to analyse, so it is kept where it can be.
        let old_rows = (is_new_code || !had_builtin_handler || !self.has_builtin_handler()).then(|| {
            let handler = self.plan.as_ref().ok().and_then(PreparedLaunch::handler);
            let program = |code| rows.filter(|_| !has_new_range).unwrap_or_else(|| at_once(PartRows::of_program(code)));
            std::mem::replace(&mut self.rows, code.map(|code| Rows::new(program(code), handler)).unwrap_or_default())
        });
        self.debugger = self.start_debugger();
        self.subject = match (&self.code, &self.plan, &self.debugger) {
            (Ok(code), Ok(plan), Ok(_)) => RunInputs::new(&self.document, code, plan),
            _ => RunInputs::default(),
        };
        old_rows
    }

    pub(in crate::view) fn has_builtin_handler(&self) -> bool {
        self.plan.as_ref().is_ok_and(PreparedLaunch::has_builtin_handler)
    }
}
