//! A document's rewrite or comparison, and its verification, worked out in slices for the page and the command line.

mod editing;
pub mod figures;
mod launches;
pub mod results;
pub mod second;
mod sides;
pub mod verdict;
pub mod wording;

pub use self::editing::{assembly, with_source};
pub use self::sides::Sides;
use super::code::Code;
use super::error::Error;
use super::includes::Files;
use super::run::Run;
use super::start::PreparedLaunch;
use crate::analysis::Finding;
use crate::document::Document;
use crate::object::{Program, demangle, write_elf};
use crate::rewrite::{
    self, AFTER, BEFORE, Comparison, Refusal, Selection, Side, Strictness, Subject, Verdict, Verifier,
};
use crate::sliced::{Sliced, pause};

enum Stage {
    /// The input runs, for the passes that fix its findings.
    Surveying(Selection, Box<Run>),
    /// The passes are at work, and have had so many slices.
    Applying(Sliced<Rewriting>, u64),
    Refused(Vec<Refusal>),
    Ready(Box<Comparison>, Box<Sides>),
}

#[derive(Default)]
pub struct Rewriting {
    stage: Stage,
    /// Whether the output differs from the input.
    pub changed: bool,
    /// The left side runs on B0 and the right one on A0.
    pub crosses_steppings: bool,
    /// What changed, and what that costs in bytes and in registers.
    pub summary: String,
    pub costs: Vec<String>,
    /// The assertions that could not be placed, if the rewrite is to go on without them.
    pub left_out: Vec<Refusal>,
    /// Why a verification that nobody asked for could not start.
    pub cannot_run: Option<String>,
    is_in_page: bool,
    /// The output's source, if it was made by editing the input's.
    edited_text: Option<String>,
    /// Where the right side starts, unless it is patched and has the left one's addresses.
    entry_after: Option<u64>,
    files: Files,
    verifier: Option<Verifier>,
}

impl Default for Stage {
    fn default() -> Self {
        Self::Refused(Vec::new())
    }
}

impl Rewriting {
    /// `plan` is None if the launch is unusable. Passes then fix only what the code itself shows.
    ///
    /// In the page, an assertion that no longer fits the code does not refuse the rest, and the passes wait for
    /// [`Self::go_on_applying`].
    pub fn new(
        document: &Document,
        code: &Code,
        plan: Option<&PreparedLaunch>,
        is_in_page: bool,
    ) -> Result<Self, Error> {
        code.check(&document.source.name)?;
        let mut this = Self { is_in_page, files: document.files.clone(), ..Self::default() };
        let selection = Selection::new(code.program().target, document.passes.as_deref()).map_err(Error::new)?;
        this.crosses_steppings = selection.is_for_a0(code.program().target);
        match plan.filter(|_| selection.needs_findings()).and_then(|plan| plan.start(document, code, 0).ok()) {
            Some(machine) => {
                this.stage = Stage::Surveying(selection, Box::new(Run::new(machine, Default::default(), true)));
            }
            None => this.begin_applying(code, selection, Vec::new()),
        }
        Ok(this)
    }

    /// Compares with the document's second program, or with `other` and the files of its own document.
    pub async fn of_programs(
        document: &Document,
        code: &Code,
        plan: Option<&PreparedLaunch>,
        other: Option<(Code, &Files)>,
    ) -> Result<Self, Error> {
        code.check(&document.source.name)?;
        let (other, is_before) = match (other, document.second_program()) {
            (Some(other), _) => (other, false),
            (None, Some((source, is_before))) => {
                ((second::load_other(source, code, &Files::new()).await?, &document.files), is_before)
            }
            (None, None) => return Err(Error::new("there is no second program to compare with")),
        };
        pause().await;
        let own = if is_before { AFTER } else { BEFORE };
        let sides = Sides::of_programs([(code.clone(), &document.files), other], own, plan.map(|plan| &plan.launch));
        let list = async |code: &Code| Side::in_slices(code.program().clone(), code.loaded.range.clone()).await;
        let listed = [list(&sides.codes[BEFORE]).await, list(&sides.codes[AFTER]).await];
        let strictness = if document.compare.is_exact { Strictness::Exact } else { Strictness::SetRenamingAside };
        let comparison = Comparison::of_programs(listed, sides.entries(), strictness).await;
        pause().await;
        let mut this = Self { changed: comparison.change_count() > 0, ..Self::default() };
        this.show(comparison, sides).await;
        pause().await;
        Ok(this)
    }

    fn begin_applying(&mut self, code: &Code, selection: Selection, findings: Vec<Finding>) {
        let Self { is_in_page, crosses_steppings, .. } = *self;
        let (fresh, code) =
            (Self { is_in_page, crosses_steppings, files: self.files.clone(), ..Self::default() }, code.clone());
        self.stage = Stage::Applying(Sliced::new(async move { fresh.applied(&code, selection, &findings).await }), 0);
        if !is_in_page {
            self.go_on_applying(|work| work.advance(&|| true));
        }
    }

    pub fn is_applying(&self) -> bool {
        matches!(self.stage, Stage::Applying(..))
    }

    /// Gives the passes a slice, if they are at work.
    pub fn go_on_applying(&mut self, slice: impl FnOnce(&mut Sliced<Self>) -> Option<Self>) {
        if let Stage::Applying(work, slices) = &mut self.stage {
            *slices += 1;
            slice(work).into_iter().for_each(|applied| *self = applied);
        }
    }

    async fn applied(mut self, code: &Code, selection: Selection, findings: &[Finding]) -> Self {
        let compared = with_source(code, async |source| {
            self.compare(&Subject::new(code.program(), source, findings).await, code, selection).await
        });
        match compared.await {
            Ok(comparison) => {
                pause().await;
                let sides = Sides::of_rewrite(code, &comparison.sides[AFTER].program, self.entry_after, &self.files);
                self.show(comparison, sides).await;
            }
            Err(refusals) => self.stage = Stage::Refused(refusals),
        }
        self
    }

    async fn compare(
        &mut self,
        subject: &Subject<'_>,
        code: &Code,
        mut selection: Selection,
    ) -> Result<Comparison, Vec<Refusal>> {
        if let Some((edited, patches)) = subject.edit_text(&selection) {
            let comparison = Comparison::of_edit(code.program().clone(), &edited, patches).await;
            self.entry_after = edited.addresses(code.loaded.entry).map(|[first, _]| first);
            (self.changed, self.edited_text) = (true, Some(edited.text));
            return Ok(comparison);
        }
        loop {
            pause().await;
            let refusals = match subject.rewrite(&selection) {
                Ok(rewritten) => {
                    self.changed = rewritten.changed;
                    return Ok(Comparison::of_rewrite(code.program().clone(), rewritten).await);
                }
                Err(refusals) => refusals,
            };
            let is_refused = |it: &mut rewrite::Choice| {
                self.is_in_page && it.is_assertion() && refusals.iter().any(|refusal| refusal.is_of(it))
            };
            let dropped: Vec<_> = selection.choices.extract_if(.., is_refused).collect();
            if dropped.is_empty() {
                return Err(refusals);
            }
            self.left_out.extend(refusals.into_iter().filter(|refusal| dropped.iter().any(|it| refusal.is_of(it))));
        }
    }

    async fn show(&mut self, comparison: Comparison, sides: Sides) {
        (self.summary, self.costs) = (wording::summary(&comparison), wording::costs(&comparison).await);
        self.stage = Stage::Ready(Box::new(comparison), Box::new(sides));
    }

    /// Runs about `budget` instructions, and says whether there are more.
    pub fn advance(&mut self, code: &Code, budget: u64) -> bool {
        match (&mut self.stage, &mut self.verifier) {
            (Stage::Surveying(_, run), _) => {
                let has_ended = !run.advance(budget);
                if has_ended {
                    self.stop(code);
                }
            }
            (Stage::Ready(comparison, _), Some(verifier)) => drop(verifier.advance(comparison, budget)),
            _ => {}
        }
        self.work().is_some() && !self.is_applying()
    }

    /// Gives up a verification, or goes on with what a survey has found so far.
    pub fn stop(&mut self, code: &Code) {
        self.verifier = None;
        match std::mem::take(&mut self.stage) {
            Stage::Surveying(selection, run) => self.begin_applying(code, selection, run.findings()),
            stage => self.stage = stage,
        }
    }

    /// While there is more to do: about how many instructions have run.
    pub fn work(&self) -> Option<u64> {
        match (&self.stage, &self.verifier) {
            (Stage::Surveying(_, run), _) => Some(run.instructions()),
            (&Stage::Applying(_, slices), _) => Some(slices),
            (_, Some(verifier)) if verifier.verdict().is_none() => Some(verifier.work),
            _ => None,
        }
    }

    pub fn comparison(&self) -> Option<&Comparison> {
        if let Stage::Ready(comparison, _) = &self.stage { Some(comparison) } else { None }
    }

    pub fn sides(&self) -> Option<&Sides> {
        if let Stage::Ready(_, sides) = &self.stage { Some(sides) } else { None }
    }

    pub fn refusals(&self) -> &[Refusal] {
        if let Stage::Refused(refusals) = &self.stage { refusals } else { &[] }
    }

    pub fn output(&self) -> Result<&Program, Error> {
        let comparison = self.comparison().ok_or_else(|| Error::new("the rewrite has no output"))?;
        Ok(&comparison.sides[AFTER].program)
    }

    pub fn code_object(&self) -> Result<Vec<u8>, Error> {
        let program = self.output()?;
        // A linked file is patched, and so keeps the relocations that its loader resolves.
        if let Some(name) = program.undefined.first().filter(|_| program.image.is_none()) {
            return Err(Error::new(format!(
                "the code refers to `{}`, which it does not define, and the output would lose that relocation: link \
                 the program first, and rewrite the result",
                demangle(name)
            )));
        }
        Ok(write_elf(program)?)
    }

    /// The output as assembly: the user's own text wherever that can be.
    pub fn source(&self, code: &Code) -> Result<String, Error> {
        let program = self.output()?;
        Ok(self.own_text(code).map_or_else(|| crate::syntax::export(program), String::from))
    }

    /// The user's assembly, edited or untouched, if the output is made from it.
    pub fn own_text<'a>(&'a self, code: &'a Code) -> Option<&'a str> {
        self.edited_text.as_deref().or(assembly(code).filter(|_| !self.changed))
    }

    /// Whether a verification is under way or done.
    pub fn is_verifying(&self) -> bool {
        self.verifier.is_some()
    }

    pub fn verdict(&self) -> Option<&Verdict> {
        self.verifier.as_ref()?.verdict()
    }

    /// After a verification, makes sure that there are two machines to step.
    pub fn prepare_pair(&mut self) {
        self.verifier.iter_mut().for_each(Verifier::prepare_pair);
    }

    pub fn pair_mut(&mut self) -> Option<(&Comparison, &mut rewrite::Pair)> {
        let Stage::Ready(comparison, _) = &self.stage else { return None };
        Some((comparison, self.verifier.as_mut()?.pair_mut()?))
    }

    /// Starts a verification, which [`Rewriting::advance`] carries on.
    pub fn verify(&mut self, document: &Document, plan: &PreparedLaunch) -> Result<(), Error> {
        // The last verification's machines go first.
        self.verifier = None;
        let Stage::Ready(comparison, sides) = &self.stage else {
            return Err(Error::new("there is no output to verify"));
        };
        self.verifier = Some(launches::verifier(comparison, sides, self.crosses_steppings, document, plan)?);
        Ok(())
    }
}
