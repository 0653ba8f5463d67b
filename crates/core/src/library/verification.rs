//! What came of running two programs, for a rewrite and for a comparison.

use super::cancel::CancelToken;
use super::error::{Error, ErrorKind};
use super::finding::Finding;
use super::position::{Locator, Position, SourceLine};
use crate::api::rewriting::{Rewriting, verdict as words};
use crate::api::{self, CodeAddress, CodePart, RunOptions};
use crate::rewrite::{AFTER, Conclusion};

pub(super) fn finish(rewrite: &mut api::Rewrite<'_>, token: &CancelToken) -> Result<(), Error> {
    let slice = RunOptions { checks: true, ..RunOptions::default() }.slice();
    while !token.is_cancelled() {
        if rewrite.advance(slice).is_none() {
            return rewrite.refusal().map_or(Ok(()), |refusal| Err(ErrorKind::Rewrite.wrap(refusal)));
        }
    }
    Err(Error::cancelled())
}

/// What came of running the code before and after a rewrite, or two programs.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Verification {
    /// Only [`Verdict::Equal`] and [`Verdict::WithinTolerance`] vouch for the output.
    pub verdict: Verdict,
    /// The verdict and what was compared, for people to read.
    pub message: String,
    /// How far the results differ, the first difference, and the changes that no wave reached, for people to read.
    pub details: Vec<String>,
    /// What the checks find in the output and not in the input. Their positions are the output's, and have no line.
    pub new_findings: Vec<Finding>,
}

impl Verification {
    pub(super) fn new(rewriting: &Rewriting, locator: &Locator) -> Option<Self> {
        let (verdict, comparison, sides) = (rewriting.verdict()?, rewriting.comparison()?, rewriting.sides()?);
        let position = |pc| {
            let start = if comparison.is_derived() { locator.start } else { sides.codes[AFTER].start() };
            let at = CodeAddress::of_pc(pc);
            let offset = at.address.checked_sub(start).filter(|_| at.part == CodePart::Program);
            Position { pc, offset, line: None, source: sides.place(AFTER, pc).map(SourceLine::new) }
        };
        let finding = |it| Finding::new(it, words::finding(it, comparison), &position);
        let unreached = verdict.unreached.iter().map(|&change| words::unreached(change, comparison));
        Some(Self {
            verdict: match verdict.conclusion {
                Conclusion::Equal if verdict.outputs.is_empty() => Verdict::Equal,
                Conclusion::Equal => Verdict::WithinTolerance,
                Conclusion::Different(_) => Verdict::Different,
                Conclusion::Failed(_) => Verdict::AssertionFailed,
                Conclusion::Unreached => Verdict::Unreached,
                Conclusion::NothingCompared => Verdict::NothingCompared,
                Conclusion::Incomplete(_) => Verdict::Incomplete,
                Conclusion::CannotStart(..) => Verdict::CannotStart,
            },
            message: words::headline(verdict, comparison, rewriting.crosses_steppings),
            details: words::details(verdict, comparison).into_iter().chain(unreached).map(|it| it.text).collect(),
            new_findings: verdict.new_findings.iter().map(finding).collect(),
        })
    }
}

/// The conclusion of a [`Verification`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Verdict {
    /// Both complete with the same results, and every change was reached.
    Equal,
    /// Both complete, with different results.
    Different,
    /// The condition of an `assert` pass was false.
    AssertionFailed,
    /// The results are equal, but no wave reached some change.
    Unreached,
    /// Both complete, but store nothing to compare.
    NothingCompared,
    /// One of them does not complete.
    Incomplete,
    /// The launch does not fit one of them.
    CannotStart,
    /// As [`Verdict::Equal`], but floats differ by no more than the tolerance that was given.
    WithinTolerance,
}

/// A resource or a count, before and after.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Figure {
    /// As in the JSON report: `vgprs`, `lds_conflict_cycles`, `mix.vector_alu`.
    pub key: String,
    /// `None` if it does not apply, or no source gives it.
    pub before: Option<u64>,
    /// Likewise.
    pub after: Option<u64>,
    /// Whether it rests on an inferred rule.
    pub is_inferred: bool,
    /// Whether no source gives it for some instructions, so that it falls short.
    pub is_unknown: bool,
}

/// A buffer or a variable whose bytes differ between before and after.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ResultDifference {
    /// The buffer's or the variable's.
    pub name: String,
    /// How many elements have other bits.
    pub differing: u64,
    /// How many of those are beyond the tolerance.
    pub beyond_tolerance: u64,
    /// Infinite if a NaN or an infinity stands against something else.
    pub max_abs_error: f64,
    /// The most units in the last place between two finite floats. `None` for integers.
    pub max_ulps: Option<u64>,
    /// The element with the largest error, such as `out[17]`.
    pub worst: Option<String>,
}

pub(super) fn measures(rewriting: &Rewriting) -> (Vec<Figure>, Vec<ResultDifference>) {
    let figures = rewriting.figures().into_iter().map(|it| {
        let [before, after] = it.values;
        Figure { key: it.key, before, after, is_inferred: it.is_inferred, is_unknown: it.falls_short }
    });
    let results = rewriting.verdict().into_iter().flat_map(|verdict| &verdict.outputs).map(|it| ResultDifference {
        name: it.name.clone(),
        differing: it.differing,
        beyond_tolerance: it.beyond,
        max_abs_error: it.max_abs_error,
        max_ulps: it.max_ulps,
        worst: it.worst.as_ref().map(|(place, _)| place.clone()),
    });
    (figures.collect(), results.collect())
}
