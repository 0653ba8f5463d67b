//! The Rewrite mode: the passes, the verdict and the download.

mod fix;
pub(super) mod messages;
mod pair;
mod passes;
mod rows;
#[cfg(test)]
mod tests;

pub use self::messages::*;
use crate::api::rewriting::{Rewriting, verdict as words, wording};
use crate::api::start::reading_of;
use crate::document::Source;
use crate::machine::CODE_BASE;
use crate::rewrite::{AFTER, BEFORE, Comparison, Verdict};
use crate::view::*;

/// How many remarks of one kind a view lists.
const MAX_REMARKS: usize = 50;

impl Session {
    /// It is worked out when it is first asked for.
    pub(super) fn rewriting(&self) -> Result<&Rewriting, Failure> {
        let start = || {
            let rewriting = Rewriting::new(&self.document, self.code.as_ref()?, self.plan.as_ref().ok(), true);
            rewriting.map_err(|error| error.to_string())
        };
        self.rewriting.get_or_init(start).as_ref().map_err(Failure::new)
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
        let mut cell = std::mem::take(&mut self.rewriting);
        let result = match cell.get_mut() {
            Some(Ok(rewriting)) => work(rewriting, self),
            _ => Err(Failure::new("There is no output.")),
        };
        self.rewriting = cell;
        result
    }
}

fn first_few(remarks: impl Iterator<Item = Remark>) -> Vec<Remark> {
    let mut remarks = remarks.fuse();
    let mut listed: Vec<_> = remarks.by_ref().take(MAX_REMARKS).collect();
    let more = remarks.count();
    listed.extend((more > 0).then(|| Remark { text: format!("and {more} more"), row: None }));
    listed
}

fn verdict_view(verdict: &Verdict, comparison: &Comparison, crosses_steppings: bool) -> VerdictView {
    let row_of = |side: usize, pc: u64| comparison.row_at(side, pc.wrapping_sub(CODE_BASE));
    let [before, after] = [BEFORE, AFTER].map(|side| row_of(side, verdict.difference?.writes[side]?.pc));
    let lines = words::details(verdict, comparison).into_iter();
    let unreached = verdict.unreached.iter().map(|&change| Remark {
        text: words::unreached(change, comparison),
        row: words::position(change, comparison).and_then(|(side, at)| comparison.row_at(side, at.address)),
    });
    let finding = |it| Remark { text: words::located_finding(it, comparison), row: row_of(AFTER, it.pc) };
    VerdictView {
        is_equal: verdict.is_equal(),
        headline: words::headline(verdict, comparison, crosses_steppings),
        difference: lines.zip([before.or(after), before, after]).map(|(text, row)| Remark { text, row }).collect(),
        doubts: [first_few(verdict.new_findings.iter().map(finding)), first_few(unreached)].concat(),
    }
}

impl Handle for GetRewrite {
    fn handle(self, session: &mut Session) -> Result<RewriteView, Failure> {
        let document = &session.document;
        let other = document.other.as_ref().map(|other| other.name.clone());
        let mut view = RewriteView {
            passes: session.pass_views(),
            is_default: session.has_default_passes(),
            other,
            ..Default::default()
        };
        let rewriting = match session.rewriting() {
            Ok(rewriting) => rewriting,
            Err(failure) => return Ok(RewriteView { errors: vec![failure.message], ..view }),
        };
        let refusals = rewriting.refusals().iter().map(|it| Remark { text: format!("Refused: {it}"), row: None });
        (view.errors, view.work) = (first_few(refusals).into_iter().map(|it| it.text).collect(), rewriting.work());
        let Some(comparison) = rewriting.comparison() else { return Ok(view) };
        let warnings = comparison.patches.iter().flat_map(|patch| {
            let row = comparison.row_at(BEFORE, patch.position.address);
            patch.warnings.iter().map(move |text| Remark { text: format!("{}: {text}", wording::site(patch)), row })
        });
        let left_out = rewriting.left_out.iter().map(|it| format!("Left out: `{}`, since {}.", it.settings, it.reason));
        let unplaced = left_out.chain(wording::data_changes(comparison)).map(|text| Remark { text, row: None });
        let costs = rewriting.costs.iter().map(|text| Remark { text: text.clone(), row: None });
        Ok(RewriteView {
            summary: rewriting.summary.clone(),
            costs: first_few(costs).into_iter().map(|it| it.text).collect(),
            warnings: first_few(unplaced.chain(warnings)),
            changes: comparison.changes.len(),
            is_ready: true,
            verdict: rewriting.verdict().map(|it| verdict_view(it, comparison, rewriting.crosses_steppings)),
            ..view
        })
    }
}

impl Handle for SetOther {
    fn handle(self, session: &mut Session) -> Result<(), Failure> {
        let source = Source {
            reading: reading_of(&self.name, &self.bytes),
            name: self.name,
            bytes: self.bytes.into(),
            ..Source::default()
        };
        session.document.other = Some(source).filter(|source| !source.bytes.is_empty());
        session.rewriting.take();
        Ok(())
    }
}

impl Handle for Verify {
    fn handle(self, session: &mut Session) -> Result<(), Failure> {
        session.with_rewriting(|rewriting, session| {
            let cannot = |error: &dyn std::fmt::Display| Failure::new(format!("The launch cannot start: {error}"));
            let plan = session.plan.as_ref().map_err(|error| cannot(error))?;
            rewriting.verify(&session.document, session.code()?, plan).map_err(|error| cannot(&error))
        })
    }
}

impl Handle for AdvanceRewrite {
    fn handle(self, session: &mut Session) -> Result<bool, Failure> {
        session.with_rewriting(|rewriting, session| {
            let has_more = rewriting.advance(session.code()?, self.steps.max(1));
            rewriting.prepare_pair();
            Ok(has_more)
        })
    }
}

impl Handle for StopRewrite {
    fn handle(self, session: &mut Session) -> Result<(), Failure> {
        session.with_rewriting(|rewriting, session| session.code().map(|code| rewriting.stop(code)))
    }
}

impl Handle for DownloadRewritten {
    fn handle(self, session: &mut Session) -> Result<Download, Failure> {
        let bytes = session.rewriting()?.code_object().map_err(Failure::new)?;
        Ok(Download { name: session.file_name("rewritten.co"), bytes })
    }
}
