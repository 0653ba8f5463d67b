//! Comparing two programs.

use super::cancel::CancelToken;
use super::error::{Error, ErrorKind};
use super::launch::Launch;
use super::program::Program;
use super::verification::{Figure, ResultDifference, Verification, finish, measures};
use crate::report::RewriteReport;

/// What [`Program::compare`] does.
#[derive(Clone, Debug, Default)]
pub struct CompareOptions {
    launch: Launch,
    tolerance: Option<String>,
    is_exact: bool,
    skips_run: bool,
    token: CancelToken,
}

impl CompareOptions {
    /// Sets register renaming aside, runs both with a launch that is made up, and wants the same bits.
    pub fn new() -> Self {
        Self::default()
    }

    /// The launch of both.
    #[must_use]
    pub fn launch(self, launch: Launch) -> Self {
        Self { launch, ..self }
    }

    /// How far floats may differ, as for `wavestep compare --tolerance`: `2 ulp`, or `atol=1e-6 rtol=1e-3`.
    #[must_use]
    pub fn tolerance(self, tolerance: impl Into<String>) -> Self {
        Self { tolerance: Some(tolerance.into()), ..self }
    }

    /// Whether renamed registers and moved addresses count as changes.
    #[must_use]
    pub fn exact_diff(self, is_exact: bool) -> Self {
        Self { is_exact, ..self }
    }

    /// Whether to run both. If not, there are only the diff and the resources.
    #[must_use]
    pub fn run(self, runs: bool) -> Self {
        Self { skips_run: !runs, ..self }
    }

    /// Cancelling the token makes the comparison fail with [`ErrorKind::Cancelled`].
    #[must_use]
    pub fn cancel_token(self, token: CancelToken) -> Self {
        Self { token, ..self }
    }
}

/// What [`Program::compare`] found.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Comparison {
    /// How many runs of instructions, constants and kernel descriptors differ.
    pub changes: usize,
    /// How many instructions differ only in the names of registers or in an address.
    pub set_aside: usize,
    /// As `wavestep compare --diff` prints it.
    pub diff: String,
    /// Resources, and if both ran to their end what they executed.
    pub figures: Vec<Figure>,
    /// The buffers and variables whose bytes differ, within the tolerance or not.
    pub results: Vec<ResultDifference>,
    /// `None` if [`CompareOptions::run`] said not to run.
    pub verification: Option<Verification>,
}

impl Program {
    /// Compares this program with a later version: their code, their resources and costs, and their results.
    ///
    /// It fails if the launch cannot start. Results that differ are no error: see [`Comparison::verification`].
    ///
    /// ```
    /// use wavestep_core::{Buffer, CompareOptions, Launch, Options, Program, Verdict};
    ///
    /// let read = |source| Program::read(source, &Options::new().target("gfx942".parse()?));
    /// let before = read("v_mov_b32 v1, 1.0\nglobal_store_dword v0, v1, s[8:9]\ns_endpgm")?;
    /// let after = read("v_mov_b32 v7, 0x3f800001\nglobal_store_dword v0, v7, s[8:9]\ns_endpgm")?;
    /// let x = Buffer::new("x", &[0.0_f32]);
    /// let launch = Launch::builder().workgroup([1]).buffer(x).register_pointer("s[8:9]", "x", 0).build()?;
    ///
    /// let comparison = before.compare(&after, &CompareOptions::new().launch(launch).tolerance("1 ulp"))?;
    /// assert_eq!((comparison.changes, comparison.set_aside), (1, 1));
    /// assert_eq!(comparison.results[0].max_ulps, Some(1));
    /// assert_eq!(comparison.verification.unwrap().verdict, Verdict::WithinTolerance);
    /// # Ok::<(), wavestep_core::Error>(())
    /// ```
    pub fn compare(&self, after: &Self, options: &CompareOptions) -> Result<Comparison, Error> {
        let locator = self.with_launch(&options.launch)?;
        let compared = locator.job.compare(Some(&after.job), options.is_exact);
        let mut compared = compared.map_err(|error| ErrorKind::Input.wrap(error))?;
        if !options.skips_run {
            compared.verify(options.tolerance.as_deref()).map_err(|error| ErrorKind::Launch.wrap(error))?;
            finish(&mut compared, &options.token)?;
        }
        let (rewriting, mut diff) = (&compared.rewriting, Vec::new());
        RewriteReport(&compared).write_diff(&mut diff).map_err(|error| ErrorKind::Input.wrap(error.into()))?;
        let (figures, results) = measures(rewriting);
        Ok(Comparison {
            changes: rewriting.comparison().map_or(0, |it| it.change_count()),
            set_aside: rewriting.comparison().map_or(0, |it| it.set_aside()),
            diff: String::from_utf8_lossy(&diff).into(),
            figures,
            results,
            verification: Verification::new(rewriting, &locator),
        })
    }
}
