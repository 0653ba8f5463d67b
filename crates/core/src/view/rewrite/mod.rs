//! The Rewrite mode, and the diff, the figures and the verdict that Compare shares with it.

mod diffing;
mod fix;
pub(super) mod messages;
mod pair;
mod passes;
mod report;
mod rows;
#[cfg(test)]
pub(super) mod tests;
mod words;

use std::cell::{OnceCell, RefCell};

pub use self::messages::*;
use crate::api::rewriting::Rewriting;
use crate::rewrite::{Comparison, Tolerance};
use crate::view::pace::{BACKGROUND_SLICE_MS, REWRITE_SLICE_MS};
use crate::view::*;

type Lazy = OnceCell<Result<Rewriting, String>>;

/// Each is worked out when its mode first asks for it.
#[derive(Default)]
pub(super) struct Rewritings {
    by_passes: Lazy,
    of_programs: Lazy,
    /// Until `of_programs` is known.
    diffing: RefCell<Option<diffing::Diffing>>,
    /// The kernels or arrays of the second program.
    pub(super) other_entries: OnceCell<Vec<MenuOption>>,
}

impl Rewritings {
    /// After any change that they follow from.
    pub(super) fn take(&mut self) {
        *self = Self::default();
    }

    fn of_mode(&mut self, is_comparing: bool) -> &mut Lazy {
        if is_comparing { &mut self.of_programs } else { &mut self.by_passes }
    }
}

impl Session {
    /// That of the mode which the page is in.
    pub(super) fn rewriting(&self) -> Result<&Rewriting, Failure> {
        if self.document.is_in_mode("compare") {
            return self.programs();
        }
        let start = || {
            let (code, slice) = (self.code.as_ref()?, self.slice(REWRITE_SLICE_MS));
            let rewriting = Rewriting::new(&self.document, code, self.plan.as_ref().ok(), true);
            let mut rewriting = rewriting.map_err(|error| error.to_string())?;
            rewriting.go_on_applying(|work| slice.work_on(work));
            Ok(rewriting)
        };
        self.rewriting.by_passes.get_or_init(start).as_ref().map_err(Failure::new)
    }

    fn verify(&self, rewriting: &mut Rewriting) -> Result<(), Failure> {
        let verified = self.plan.as_ref().map_err(Clone::clone).and_then(|plan| rewriting.verify(&self.document, plan));
        verified.map_err(|error| Failure::new(format!("The launch cannot start: {error}")))
    }

    fn comparison(&self) -> Result<&Comparison, Failure> {
        self.rewriting()?.comparison().ok_or_else(|| Failure::new("There is no output."))
    }

    /// Lets `work` change the rewriting while it reads the rest of the session.
    fn with_rewriting<T>(
        &mut self,
        work: impl FnOnce(&mut Rewriting, &Self) -> Result<T, Failure>,
    ) -> Result<T, Failure> {
        self.rewriting()?;
        let is_comparing = self.document.is_in_mode("compare");
        let mut cell = std::mem::take(self.rewriting.of_mode(is_comparing));
        let result = match cell.get_mut() {
            Some(Ok(rewriting)) => work(rewriting, self),
            _ => Err(Failure::new("There is no output.")),
        };
        *self.rewriting.of_mode(is_comparing) = cell;
        result
    }
}

impl Handle for SetTolerance {
    fn handle(self, session: &mut Session) -> Result<(), Failure> {
        let tolerance: Tolerance =
            self.text.parse().map_err(|advice| format!("`{}` is not kept: {advice}.", self.text))?;
        let text = if tolerance.is_exact() { String::new() } else { tolerance.to_string() };
        if std::mem::replace(&mut session.document.compare.tolerance, text.clone()) == text {
            return Ok(());
        }
        session.rewriting.of_mode(!session.document.is_in_mode("compare")).take();
        // The tolerance stands, though there may be nothing to verify again.
        if session.rewriting().is_ok_and(Rewriting::is_verifying) {
            _ = session.ask(Verify);
        }
        Ok(())
    }
}

impl Handle for Verify {
    fn handle(self, session: &mut Session) -> Result<(), Failure> {
        session.with_rewriting(|rewriting, session| session.verify(rewriting))
    }
}

impl Handle for AdvanceRewrite {
    fn handle(self, session: &mut Session) -> Result<bool, Failure> {
        let slice = session.slice(REWRITE_SLICE_MS);
        session.slice(BACKGROUND_SLICE_MS).free_discarded();
        if session.rewriting().is_err() && session.diff_slices().is_some() {
            session.go_on_diffing(slice);
            return Ok(true);
        }
        session.with_rewriting(|rewriting, session| {
            while rewriting.advance(session.code()?, self.steps.max(1)) && slice.has_time() {}
            rewriting.go_on_applying(|work| slice.work_on(work));
            rewriting.prepare_pair();
            Ok(rewriting.work().is_some())
        })
    }
}

impl Handle for StopRewrite {
    fn handle(self, session: &mut Session) -> Result<(), Failure> {
        session.with_rewriting(|rewriting, session| {
            rewriting.stop(session.code()?);
            rewriting.go_on_applying(|work| session.slice(REWRITE_SLICE_MS).work_on(work));
            Ok(())
        })
    }
}

impl Handle for DownloadRewritten {
    fn handle(self, session: &mut Session) -> Result<Download, Failure> {
        let bytes = session.rewriting()?.code_object().map_err(Failure::new)?;
        Ok(Download { name: session.file_name("rewritten.co"), bytes })
    }
}
