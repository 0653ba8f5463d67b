//! Rewrites, and their verification.

use std::fmt;

use super::cancel::CancelToken;
use super::error::{Error, ErrorKind};
use super::finding::Finding;
use super::launch::Launch;
use super::position::{Locator, Position};
use super::program::{Options, Program};
use crate::api::rewriting::verdict as words;
use crate::api::{self, CodeAddress, CodePart, RunOptions};
use crate::rewrite::{self as inner, Comparison, Conclusion};
use crate::{object, syntax};

/// A rewrite pass.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Pass {
    /// As [`RewriteOptions::pass`] takes it.
    pub name: &'static str,
    /// What it changes, and why.
    pub reason: &'static str,
}

impl Pass {
    /// Every pass, whichever targets it is for.
    pub fn all() -> Vec<Self> {
        api::passes().map(|(name, reason)| Self { name, reason }).collect()
    }
}

/// What [`Program::rewrite`] does.
#[derive(Clone, Debug, Default)]
pub struct RewriteOptions {
    passes: Vec<String>,
    launch: Launch,
    verifies: bool,
    token: CancelToken,
}

impl RewriteOptions {
    /// With the target's erratum passes, and no verification.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a pass, in place of the erratum passes. It is written as for `wavestep rewrite --pass`: `insert-waits`,
    /// or `assert:line 12, v3 < 100`.
    #[must_use]
    pub fn pass(mut self, pass: impl Into<String>) -> Self {
        self.passes.push(pass.into());
        self
    }

    /// The launch with which it verifies, and with which a pass such as `insert-waits` looks for findings.
    #[must_use]
    pub fn launch(self, launch: Launch) -> Self {
        Self { launch, ..self }
    }

    /// Whether to run the code before and after, and compare the results, for [`Rewrite::verification`].
    #[must_use]
    pub fn verify(self, verifies: bool) -> Self {
        Self { verifies, ..self }
    }

    /// Cancelling the token makes the rewrite fail with [`ErrorKind::Cancelled`].
    #[must_use]
    pub fn cancel_token(self, token: CancelToken) -> Self {
        Self { token, ..self }
    }

    fn finish(&self, rewrite: &mut api::Rewrite<'_>) -> Result<(), Error> {
        let slice = RunOptions { checks: true, keeps_registers: false, profiles: false }.slice();
        while !self.token.is_cancelled() {
            if rewrite.advance(slice).is_none() {
                return rewrite.refusal().map_or(Ok(()), |refusal| Err(ErrorKind::Rewrite.wrap(refusal)));
            }
        }
        Err(Error::cancelled())
    }
}

impl Program {
    /// Applies passes, and verifies the output if the options ask for it.
    ///
    /// It fails if a pass refuses. An output that does not verify is no error: see [`Rewrite::verification`].
    ///
    /// ```
    /// use wavestep_core::{Buffer, Launch, Options, Program, RewriteOptions, Verdict};
    ///
    /// let source = "
    ///     global_load_ubyte v1, v0, s[8:9]
    ///     v_add_u32 v1, 1, v1
    ///     global_store_byte v0, v1, s[8:9]
    ///     s_endpgm";
    /// let program = Program::read(source, &Options::new().target("gfx942".parse()?))?;
    /// let x = Buffer::new("x", &[1_u8, 2]);
    /// let launch = Launch::builder().workgroup([2]).buffer(x).register_pointer("s[8:9]", "x", 0).build()?;
    ///
    /// let rewrite = program.rewrite(&RewriteOptions::new().pass("insert-waits").launch(launch).verify(true))?;
    /// assert_eq!(rewrite.patches()[0].position.line, Some(3));
    /// assert_eq!(rewrite.program()?.instructions()[1].text, "s_waitcnt vmcnt(0)");
    /// assert_eq!(rewrite.verification().unwrap().verdict, Verdict::Equal);
    /// # Ok::<(), wavestep_core::Error>(())
    /// ```
    pub fn rewrite(&self, options: &RewriteOptions) -> Result<Rewrite, Error> {
        let refused = |error| ErrorKind::Rewrite.wrap(error);
        let locator = self.with_launch(&options.launch)?;
        let mut rewrite = locator.job.rewrite(options.passes.clone(), None).map_err(refused)?;
        options.finish(&mut rewrite)?;
        if options.verifies {
            rewrite.verify().map_err(|error| ErrorKind::Launch.wrap(error))?;
            options.finish(&mut rewrite)?;
        }
        let rewriting = &rewrite.rewriting;
        let verified = rewriting.verdict().zip(rewriting.comparison());
        Ok(Rewrite {
            output: rewriting.output().map_err(refused)?.clone(),
            text: rewriting.own_text(&locator.job.code).map(str::to_owned),
            code_object: rewrite.code_object().map_err(refused),
            options: self.options.clone().target(self.target()).wave(self.wave()),
            is_changed: rewriting.changed,
            patches: rewrite.patches().iter().map(|patch| Patch::new(patch, &locator)).collect(),
            verification: verified.map(|(verdict, comparison)| {
                Verification::new(verdict, comparison, rewriting.crosses_steppings, &locator)
            }),
        })
    }
}

/// The output of [`Program::rewrite`].
#[derive(Clone)]
pub struct Rewrite {
    output: object::Program,
    text: Option<String>,
    code_object: Result<Vec<u8>, Error>,
    /// Those with which the output is read again.
    options: Options,
    is_changed: bool,
    patches: Vec<Patch>,
    verification: Option<Verification>,
}

impl Rewrite {
    /// Whether the output differs from the input.
    pub fn is_changed(&self) -> bool {
        self.is_changed
    }

    /// Each instruction of the input that a pass changed, in the order of their addresses.
    pub fn patches(&self) -> &[Patch] {
        &self.patches
    }

    /// `None` unless [`RewriteOptions::verify`] asked for one.
    pub fn verification(&self) -> Option<&Verification> {
        self.verification.as_ref()
    }

    /// The output as a loadable ELF code object. It fails if the input has symbols that it does not define.
    pub fn code_object(&self) -> Result<Vec<u8>, Error> {
        self.code_object.clone()
    }

    /// The output as assembly. That is the input's own text with lines added, wherever it can be.
    pub fn source(&self) -> String {
        self.text.clone().unwrap_or_else(|| syntax::export(&self.output))
    }

    /// The output, to list, run, debug or rewrite again.
    pub fn program(&self) -> Result<Program, Error> {
        let mut options = self.options.clone();
        if let Some(text) = &self.text {
            return Program::read(text.as_str(), &options);
        }
        // An array's name is none of the code object's.
        let is_named =
            |name: &str| self.output.symbols.iter().any(|it| it.name == name || object::demangle(&it.name) == name);
        options.entry.take_if(|name| !is_named(name));
        Program::read(self.code_object()?, &options)
    }
}

impl fmt::Debug for Rewrite {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("Rewrite").field("patches", &self.patches.len()).finish_non_exhaustive()
    }
}

/// An instruction of the input that a pass changed.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Patch {
    /// The pass's name.
    pub pass: &'static str,
    /// The symbol of the kernel or function that it is in. Bare code has none.
    pub function: Option<String>,
    /// In the input.
    pub position: Position,
    /// How the meaning may have changed, for people to read.
    pub warnings: Vec<String>,
}

impl Patch {
    fn new(patch: &inner::Patch, locator: &Locator) -> Self {
        let pc = CodeAddress { part: CodePart::Program, address: patch.position.address }.pc();
        Self {
            pass: patch.pass.name,
            function: patch.position.function.clone(),
            position: locator.position(pc),
            warnings: patch.warnings.clone(),
        }
    }
}

/// What came of running the code before and after a rewrite.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Verification {
    /// Only [`Verdict::Equal`] vouches for the output.
    pub verdict: Verdict,
    /// The verdict and what was compared, for people to read.
    pub message: String,
    /// The first difference, and the changes that no wave reached, for people to read.
    pub details: Vec<String>,
    /// What the checks find in the output and not in the input. Their positions are the output's, and have no line.
    pub new_findings: Vec<Finding>,
}

impl Verification {
    fn new(verdict: &inner::Verdict, comparison: &Comparison, crosses_steppings: bool, locator: &Locator) -> Self {
        let position = |pc| Position { line: None, ..locator.position(pc) };
        let finding = |it| Finding::new(it, words::finding(it, comparison), &position);
        let unreached = verdict.unreached.iter().map(|&change| words::unreached(change, comparison));
        Self {
            verdict: match verdict.conclusion {
                Conclusion::Equal => Verdict::Equal,
                Conclusion::Different(_) => Verdict::Different,
                Conclusion::Failed(_) => Verdict::AssertionFailed,
                Conclusion::Unreached => Verdict::Unreached,
                Conclusion::NothingCompared => Verdict::NothingCompared,
                Conclusion::Incomplete(_) => Verdict::Incomplete,
                Conclusion::CannotStart(..) => Verdict::CannotStart,
            },
            message: words::headline(verdict, comparison, crosses_steppings),
            details: words::details(verdict, comparison).into_iter().chain(unreached).collect(),
            new_findings: verdict.new_findings.iter().map(finding).collect(),
        }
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
}
