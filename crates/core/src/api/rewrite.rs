//! A job's rewrite or comparison, from start to finish.

use super::error::Error;
use super::job::Job;
use super::rewriting::{Rewriting, second};
use super::setup::Setup;
use super::start::PreparedLaunch;
use crate::document::{Anchored, Document};
use crate::rewrite::{Choice, PASSES, Patch, Tolerance, Verdict};
use crate::sliced::at_once;

/// Each pass's name and reason.
pub fn passes() -> impl Iterator<Item = (&'static str, &'static str)> {
    PASSES.iter().map(|pass| (pass.name, pass.reason))
}

/// Whether this names a pass.
pub fn check_pass(text: &str) -> Result<String, String> {
    Choice::parse(text).map(|choice| choice.to_string())
}

/// Whether this is a tolerance.
pub fn check_tolerance(text: &str) -> Result<String, String> {
    text.parse::<Tolerance>().map(|tolerance| tolerance.to_string())
}

pub struct Rewrite<'a> {
    job: &'a Job,
    document: Document,
    plan: Result<PreparedLaunch, Error>,
    pub(crate) rewriting: Rewriting,
    /// Of the two programs of [`Job::compare`].
    pub(crate) names: [String; 2],
}

impl Job {
    /// Applies `passes`, else those of a link, else the target's erratum passes. With `other`, or for a link that has a
    /// second program as After and was not made in Rewrite, it makes an exact comparison with that.
    pub fn rewrite(&self, passes: Vec<String>, other: Option<Setup>) -> Result<Rewrite<'_>, Error> {
        let mut document = self.document().clone();
        if !passes.is_empty() {
            (document.passes, document.other, document.lost) = (Some(passes), None, Vec::new());
        }
        let is_meant = !document.compare.other_is_before && !document.is_in_mode("rewrite");
        document.other = other.map(Setup::into_source).or(document.other.filter(|_| is_meant));
        (document.compare.is_exact, document.compare.other_is_before) = (true, false);
        let plan = self.prepare();
        let rewriting = match document.other {
            Some(_) => at_once(Rewriting::of_programs(&document, &self.code, plan.as_ref().ok(), None)),
            None => Rewriting::new(&document, &self.code, plan.as_ref().ok(), false),
        };
        Ok(Rewrite { job: self, rewriting: rewriting?, document, plan, names: Default::default() })
    }

    /// Compares this as Before with `other` as After, or else the two programs of a link.
    pub fn compare(&self, other: Option<&Job>, is_exact: bool) -> Result<Rewrite<'_>, Error> {
        let (mut document, plan) = (self.document().clone(), self.prepare());
        document.compare.is_exact = is_exact || other.is_none() && document.compare.is_exact;
        let second = other.map(|other| (&other.document().source, false)).or(document.second_program());
        let (second, is_before) = second.ok_or_else(|| Error::new("there is only one program: name a second one"))?;
        let mut names = [document.source.name.clone(), second.name.clone()];
        names.rotate_left(is_before.into());
        let other = other.map(|other| (other.code.clone(), &other.document().files));
        let rewriting = at_once(Rewriting::of_programs(&document, &self.code, plan.as_ref().ok(), other))?;
        Ok(Rewrite { job: self, document, plan, rewriting, names })
    }

    /// Gives a second program this one's target and wave size, unless it names others.
    pub fn pass_target_to(&self, other: &mut Setup) -> Result<(), Error> {
        if other.clone().into_source().target.is_none() {
            let (target, wave) = second::inherited(&self.code, &other.contents(None)?.targets);
            other.choose(target, wave, None);
        }
        Ok(())
    }

    /// What a second program may call this one's entry, the likeliest first.
    pub fn entry_names(&self) -> Vec<String> {
        second::entry_names(&self.code)
    }
}

impl Rewrite<'_> {
    /// Runs about `budget` instructions. While there is more to do, gives about how many have run.
    pub fn advance(&mut self, budget: u64) -> Option<u64> {
        self.rewriting.advance(&self.job.code, budget);
        self.rewriting.work()
    }

    /// Starts a verification, which [`Rewrite::advance`] carries on. Without a tolerance it is a link's, or exact.
    pub fn verify(&mut self, tolerance: Option<&str>) -> Result<(), Error> {
        tolerance.into_iter().for_each(|text| self.document.compare.tolerance = text.into());
        self.rewriting.verify(&self.document, self.plan.as_ref().map_err(Error::clone)?)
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
