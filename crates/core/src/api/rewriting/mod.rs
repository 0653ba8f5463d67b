//! A document's rewrite or comparison, and its verification, worked out in slices for the page and the command line.

mod editing;
mod launches;
pub mod verdict;
pub mod wording;

pub use self::editing::{assembly, with_source};
use super::code::Code;
use super::error::Error;
use super::run::Run;
use super::start::PreparedLaunch;
use crate::analysis::Finding;
use crate::document::{Document, Source};
use crate::input::MAX_BYTES;
use crate::object::{Program, demangle, write_elf};
use crate::rewrite::{self, AFTER, Comparison, Refusal, Selection, Side, Subject, Verdict, Verifier};

enum Stage {
    /// The input runs, for the passes that fix its findings.
    Surveying(Selection, Box<Run>),
    Refused(Vec<Refusal>),
    Ready(Box<Comparison>),
}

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
    leaves_out: bool,
    /// The output's source, if it was made by editing the input's.
    edited_text: Option<String>,
    /// Where the right side starts, unless it is patched and has the left one's addresses.
    entry_after: Option<u64>,
    verifier: Option<Verifier>,
}

/// What a second program's source leaves open is as in the first.
pub(super) fn load_other(source: &Source, code: &Code) -> Result<Code, Error> {
    let named = |error| Error::new(format!("{}: {error}", source.name));
    let input = Code::open(source, MAX_BYTES).map_err(named)?;
    let (program, targets) = (code.program(), input.targets());
    let mut source = source.clone();
    if source.target.is_none() && (targets.is_empty() || targets.contains(&program.target)) {
        (source.target, source.wave) = (Some(program.target), Some(program.wave).filter(|_| targets.is_empty()));
    }
    let own_entry = code.choice.entry.clone().or(program.kernel_at(code.loaded.entry).map(|it| it.name.clone()));
    let same_entry = Source { entry: source.entry.clone().or(own_entry), ..source.clone() };
    let mut other = Code::load(input.clone(), &same_entry).or_else(|_| Code::guess(input, &source)).map_err(named)?;
    other.check(&source.name)?;
    if code.choice.entry.is_none() {
        other.loaded.range = 0..u64::MAX;
    }
    Ok(other)
}

impl Rewriting {
    /// `plan` is None if the launch is unusable. Passes then fix only what the code itself shows.
    ///
    /// With `leaves_out`, an assertion that no longer fits the code does not refuse the rest.
    pub fn new(
        document: &Document,
        code: &Code,
        plan: Option<&PreparedLaunch>,
        leaves_out: bool,
    ) -> Result<Self, Error> {
        code.check(&document.source.name)?;
        let stage = Stage::Refused(Vec::new());
        let mut this = Self {
            stage,
            changed: false,
            crosses_steppings: false,
            summary: String::new(),
            costs: Vec::new(),
            left_out: Vec::new(),
            leaves_out,
            edited_text: None,
            entry_after: None,
            verifier: None,
        };
        if let Some(source) = &document.other {
            let other = load_other(source, code)?;
            let sides = [code, &other].map(|code| Side::new(code.program().clone(), code.loaded.range.clone()));
            let comparison = Comparison::of_programs(sides);
            this.changed = !comparison.changes.is_empty() || !comparison.data.is_empty();
            this.entry_after = Some(other.loaded.entry);
            this.show(comparison);
            return Ok(this);
        }
        let selection = Selection::new(code.program().target, document.passes.as_deref()).map_err(Error::new)?;
        this.crosses_steppings = selection.is_for_a0(code.program().target);
        match plan.filter(|_| selection.needs_findings()).and_then(|plan| plan.start(document, code, 0).ok()) {
            Some(machine) => {
                this.stage = Stage::Surveying(selection, Box::new(Run::new(machine, Default::default(), true)));
            }
            None => this.apply(code, selection, &[]),
        }
        Ok(this)
    }

    fn apply(&mut self, code: &Code, selection: Selection, findings: &[Finding]) {
        match with_source(code, |source| self.compare(&Subject::new(code.program(), source, findings), code, selection))
        {
            Ok(comparison) => self.show(comparison),
            Err(refusals) => self.stage = Stage::Refused(refusals),
        }
    }

    fn compare(
        &mut self,
        subject: &Subject<'_>,
        code: &Code,
        mut selection: Selection,
    ) -> Result<Comparison, Vec<Refusal>> {
        if let Some((edited, patches)) = subject.edit_text(&selection) {
            let comparison = Comparison::of_edit(code.program().clone(), &edited, patches);
            self.entry_after = edited.addresses(code.loaded.entry).map(|[first, _]| first);
            (self.changed, self.edited_text) = (true, Some(edited.text));
            return Ok(comparison);
        }
        loop {
            let refusals = match subject.rewrite(&selection) {
                Ok(rewritten) => {
                    self.changed = rewritten.changed;
                    return Ok(Comparison::of_rewrite(code.program().clone(), rewritten));
                }
                Err(refusals) => refusals,
            };
            let is_refused = |it: &mut rewrite::Choice| {
                self.leaves_out && it.is_assertion() && refusals.iter().any(|refusal| refusal.is_of(it))
            };
            let dropped: Vec<_> = selection.choices.extract_if(.., is_refused).collect();
            if dropped.is_empty() {
                return Err(refusals);
            }
            self.left_out.extend(refusals.into_iter().filter(|refusal| dropped.iter().any(|it| refusal.is_of(it))));
        }
    }

    fn show(&mut self, comparison: Comparison) {
        (self.summary, self.costs) = (wording::summary(&comparison), wording::costs(&comparison));
        self.stage = Stage::Ready(Box::new(comparison));
    }

    /// Runs about `budget` instructions, and says whether there is more to do.
    pub fn advance(&mut self, code: &Code, budget: u64) -> bool {
        match (&mut self.stage, &mut self.verifier) {
            (Stage::Surveying(_, run), _) => {
                let has_ended = !run.advance(budget);
                if has_ended {
                    self.stop(code);
                }
            }
            (Stage::Ready(comparison), Some(verifier)) => drop(verifier.advance(comparison, budget)),
            _ => {}
        }
        self.work().is_some()
    }

    /// Gives up a verification, or goes on with what a survey has found so far.
    pub fn stop(&mut self, code: &Code) {
        self.verifier = None;
        match std::mem::replace(&mut self.stage, Stage::Refused(Vec::new())) {
            Stage::Surveying(selection, run) => self.apply(code, selection, &run.findings()),
            stage => self.stage = stage,
        }
    }

    /// While there is more to do: about how many instructions have run.
    pub fn work(&self) -> Option<u64> {
        match (&self.stage, &self.verifier) {
            (Stage::Surveying(_, run), _) => Some(run.instructions()),
            (_, Some(verifier)) if verifier.verdict().is_none() => Some(verifier.work),
            _ => None,
        }
    }

    pub fn comparison(&self) -> Option<&Comparison> {
        if let Stage::Ready(comparison) = &self.stage { Some(comparison) } else { None }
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

    pub fn verdict(&self) -> Option<&Verdict> {
        self.verifier.as_ref()?.verdict()
    }

    /// After a verification, makes sure that there are two machines to step.
    pub fn prepare_pair(&mut self) {
        self.verifier.iter_mut().for_each(Verifier::prepare_pair);
    }

    pub fn pair_mut(&mut self) -> Option<(&Comparison, &mut rewrite::Pair)> {
        let Stage::Ready(comparison) = &self.stage else { return None };
        Some((comparison, self.verifier.as_mut()?.pair_mut()?))
    }

    /// Starts a verification, which [`Rewriting::advance`] carries on.
    pub fn verify(&mut self, document: &Document, code: &Code, plan: &PreparedLaunch) -> Result<(), Error> {
        // The last verification's machines go first.
        self.verifier = None;
        let comparison = self.comparison().ok_or_else(|| Error::new("there is no output to verify"))?;
        self.verifier = Some(self.verifier(comparison, document, code, plan)?);
        Ok(())
    }
}
