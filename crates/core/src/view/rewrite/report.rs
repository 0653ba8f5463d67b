//! The summary, the figures and the verdict.

use crate::api::rewriting::verdict::{self as words, Detail};
use crate::api::rewriting::{Rewriting, results, wording};
use crate::machine::CODE_BASE;
use crate::rewrite::{BEFORE, Conclusion};
use crate::view::*;

/// How many remarks of one kind a view lists.
const MAX_REMARKS: usize = 50;
const GUESSED_LAUNCH: &str = "The launch is made up. Set the real one in Explore, under Launch.";

fn first_few<T>(mut items: impl Iterator<Item = T>, remark: impl Fn(T) -> Remark) -> Vec<Remark> {
    let mut listed: Vec<_> = items.by_ref().take(MAX_REMARKS).map(remark).collect();
    let more = if listed.len() == MAX_REMARKS { items.count() } else { 0 };
    listed.extend((more > 0).then(|| unplaced(format!("and {more} more"))));
    listed
}

fn unplaced(text: String) -> Remark {
    Remark { text, ..Remark::default() }
}

fn verdict_view(rewriting: &Rewriting) -> Option<VerdictView> {
    let (verdict, comparison, sides) = (rewriting.verdict()?, rewriting.comparison()?, rewriting.sides()?);
    let remark = |Detail { text, at }| Remark {
        text,
        row: at.and_then(|(side, pc): (usize, u64)| comparison.row_at(side, pc.wrapping_sub(CODE_BASE))),
        quote: at.and_then(|(side, pc)| sides.place(side, pc)?.quote),
    };
    let findings = first_few(verdict.new_findings.iter(), |it| remark(words::located_finding(it, comparison)));
    let unreached = first_few(verdict.unreached.iter(), |&change| remark(words::unreached(change, comparison)));
    let near = results::most_ulps(&verdict.outputs).filter(|_| words::is_nearly_equal(verdict));
    Some(VerdictView {
        is_equal: verdict.is_equal(),
        is_doubtful: near.is_some()
            || matches!(verdict.conclusion, Conclusion::Unreached | Conclusion::NothingCompared),
        headline: words::headline(verdict, comparison, rewriting.crosses_steppings),
        allowance: near.map(|ulps| format!("{} ULP", ulps.max(1))),
        has_difference: verdict.difference.is_some(),
        difference: first_few(words::details(verdict, comparison).into_iter(), remark),
        doubts: [findings, unreached].concat(),
    })
}

impl Handle for GetRewrite {
    fn handle(self, session: &mut Session) -> Result<RewriteView, Failure> {
        let mut view = RewriteView {
            passes: if session.document.is_in_mode("compare") { Vec::new() } else { session.pass_views() },
            is_default: session.has_default_passes(),
            tolerance: session.document.compare.tolerance.clone(),
            ..Default::default()
        };
        let rewriting = match session.rewriting() {
            Ok(rewriting) => rewriting,
            Err(_) if session.diff_slices().is_some() => {
                return Ok(RewriteView { is_diffing: true, work: session.diff_slices(), ..view });
            }
            Err(failure) => return Ok(RewriteView { errors: vec![failure.message], ..view }),
        };
        let texts = |remarks: Vec<Remark>| remarks.into_iter().map(|it| it.text).collect();
        let refusals = rewriting.refusals().iter().map(|it| format!("Refused: {it}"));
        view.errors = texts(first_few(refusals.chain(rewriting.cannot_run.clone()), unplaced));
        (view.work, view.is_diffing) = (rewriting.work(), rewriting.is_applying());
        let Some(comparison) = rewriting.comparison() else { return Ok(view) };
        let warnings = comparison.patches.iter().flat_map(|patch| {
            let row = comparison.row_at(BEFORE, patch.position.address);
            patch
                .warnings
                .iter()
                .map(move |text| Remark { row, ..unplaced(format!("{}: {text}", wording::site(patch))) })
        });
        let left_out = rewriting.left_out.iter().map(|it| format!("Left out: `{}`, since {}.", it.settings, it.reason));
        let is_guess = session.document.launch.is_none() && !comparison.is_derived();
        let others = is_guess
            .then(|| GUESSED_LAUNCH.into())
            .into_iter()
            .chain(left_out)
            .chain(wording::data_changes(comparison))
            .map(unplaced);
        let figures = rewriting.figures();
        let changed: Vec<_> = figures.iter().filter(|it| it.has_changed()).cloned().collect();
        let shown = figures.iter().map(|it| FigureView {
            group: it.group.label().into(),
            label: it.label.into(),
            values: it.texts.clone(),
            has_changed: it.has_changed(),
            change: it.change(),
        });
        Ok(RewriteView {
            summary: rewriting.summary.clone(),
            costs: texts(first_few(rewriting.costs.iter().cloned(), unplaced)),
            warnings: first_few(others.chain(warnings), |remark| remark),
            changes: comparison.changes.len(),
            is_ready: true,
            verdict: verdict_view(rewriting),
            figures: shown.collect(),
            figure_notes: [&figures, &changed].map(|figures| rewriting.figure_notes(figures)),
            ..view
        })
    }
}
