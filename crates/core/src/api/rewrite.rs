//! A job's rewrite or comparison, from start to finish.

use super::error::Error;
use super::job::{Job, Setup};
use super::rewriting::Rewriting;
use super::start::PreparedLaunch;
use crate::document::{Anchored, Document};
use crate::rewrite::{Choice, PASSES, Patch, Verdict};

/// Each pass's name and reason.
pub fn passes() -> impl Iterator<Item = (&'static str, &'static str)> {
    PASSES.iter().map(|pass| (pass.name, pass.reason))
}

/// Whether this names a pass.
pub fn check_pass(text: &str) -> Result<String, String> {
    Choice::parse(text).map(|choice| choice.to_string())
}

pub struct Rewrite<'a> {
    job: &'a Job,
    document: Document,
    plan: Result<PreparedLaunch, Error>,
    pub(crate) rewriting: Rewriting,
}

impl Job {
    /// Applies `passes`, else those of a link, else the target's erratum passes. With `other`, compares with that.
    pub fn rewrite(&self, passes: Vec<String>, other: Option<Setup>) -> Result<Rewrite<'_>, Error> {
        let mut document = self.document().clone();
        if !passes.is_empty() {
            (document.passes, document.other, document.lost) = (Some(passes), None, Vec::new());
        }
        document.other = other.map(Setup::into_source).or(document.other);
        let plan = self.prepare();
        let rewriting = Rewriting::new(&document, &self.code, plan.as_ref().ok(), false)?;
        Ok(Rewrite { job: self, document, plan, rewriting })
    }
}

impl Rewrite<'_> {
    /// Runs about `budget` instructions. While there is more to do, gives about how many have run.
    pub fn advance(&mut self, budget: u64) -> Option<u64> {
        self.rewriting.advance(&self.job.code, budget);
        self.rewriting.work()
    }

    /// Starts a verification, which [`Rewrite::advance`] carries on.
    pub fn verify(&mut self) -> Result<(), Error> {
        self.rewriting.verify(&self.document, &self.job.code, self.plan.as_ref().map_err(Error::clone)?)
    }

    /// The reasons why there is no output, if there is none.
    pub fn refusal(&self) -> Option<Error> {
        let problems = self.rewriting.refusals().iter().flat_map(|refusal| Error::new(refusal).problems);
        self.rewriting.comparison().is_none().then(|| Error { problems: problems.collect(), ..Error::default() })
    }

    pub fn is_verified(&self) -> Option<bool> {
        self.rewriting.verdict().map(Verdict::is_equal)
    }

    pub fn code_object(&self) -> Result<Vec<u8>, Error> {
        self.rewriting.code_object()
    }

    pub fn source(&self) -> Result<String, Error> {
        self.rewriting.source(&self.job.code)
    }

    /// A sentence for each of a link's assertions whose instruction is gone.
    pub fn lost_assertions(&self) -> impl Iterator<Item = String> {
        self.document.lost.iter().filter_map(|lost| match &lost.item {
            Anchored::Assertion(text) => Some(format!("`{text}` is left out, since `{}` is gone", lost.anchor.code)),
            Anchored::Breakpoint(_) => None,
        })
    }

    pub(crate) fn patches(&self) -> &[Patch] {
        self.rewriting.comparison().map_or(&[], |comparison| &comparison.patches)
    }
}
