//! Rewrites, and their verification.

use std::fmt;

use super::cancel::CancelToken;
use super::error::{Error, ErrorKind};
use super::launch::Launch;
use super::position::{Locator, Position};
use super::program::{Options, Program};
use super::verification::{Figure, ResultDifference, Verification, finish, measures};
use crate::api::{self, CodeAddress, CodePart};
use crate::rewrite as inner;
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
    tolerance: Option<String>,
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

    /// How far floats may differ when it verifies, as for `--tolerance`: `2 ulp`, or `atol=1e-6 rtol=1e-3`.
    #[must_use]
    pub fn tolerance(self, tolerance: impl Into<String>) -> Self {
        Self { tolerance: Some(tolerance.into()), ..self }
    }

    /// Cancelling the token makes the rewrite fail with [`ErrorKind::Cancelled`].
    #[must_use]
    pub fn cancel_token(self, token: CancelToken) -> Self {
        Self { token, ..self }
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
        finish(&mut rewrite, &options.token)?;
        if options.verifies {
            rewrite.verify(options.tolerance.as_deref()).map_err(|error| ErrorKind::Launch.wrap(error))?;
            finish(&mut rewrite, &options.token)?;
        }
        let rewriting = &rewrite.rewriting;
        let (figures, results) = measures(rewriting);
        Ok(Rewrite {
            output: rewriting.output().map_err(refused)?.clone(),
            text: rewriting.own_text(&locator.job.code).map(str::to_owned),
            code_object: rewrite.code_object().map_err(refused),
            options: self.options.clone().target(self.target()).wave(self.wave()),
            is_changed: rewriting.changed,
            patches: rewrite.patches().iter().map(|patch| Patch::new(patch, &locator)).collect(),
            verification: Verification::new(rewriting, &locator),
            figures,
            results,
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
    figures: Vec<Figure>,
    results: Vec<ResultDifference>,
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

    /// Resources before and after, and with a verification what both executed.
    pub fn figures(&self) -> &[Figure] {
        &self.figures
    }

    /// The buffers and variables whose bytes a verification found to differ, within the tolerance or not.
    pub fn results(&self) -> &[ResultDifference] {
        &self.results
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
