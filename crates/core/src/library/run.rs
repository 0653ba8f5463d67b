//! Runs to the end, and what they leave.

use std::collections::BTreeMap;
use std::fmt;

use super::buffer::BufferComparison;
use super::cancel::CancelToken;
use super::element::{self, Element};
use super::finding::{Checks, Finding, Unchecked};
use super::output::Printed;
use super::position::{Locator, Position};
use super::profile::Profile;
use crate::machine::RegionKind;
use crate::machine::launch::{ElementType, Shape};
use crate::{api, machine, npy};

/// How [`Program::run_with`](crate::Program::run_with) runs.
#[derive(Clone, Debug, Default)]
pub struct RunOptions {
    checks: bool,
    profiles: bool,
    token: CancelToken,
}

impl RunOptions {
    /// With no checks, and nothing that can cancel it.
    pub fn new() -> Self {
        Self::default()
    }

    /// Whether the checks watch the run, for [`Run::findings`]. A checked run is slower.
    #[must_use]
    pub fn check(self, checks: bool) -> Self {
        Self { checks, ..self }
    }

    /// Whether the run's costs are counted, for [`Run::profile`]. A profiled run is slower.
    #[must_use]
    pub fn profile(self, profiles: bool) -> Self {
        Self { profiles, ..self }
    }

    /// Cancelling the token ends the run as [`Status::Cancelled`], with the buffers and findings so far.
    #[must_use]
    pub fn cancel_token(self, token: CancelToken) -> Self {
        Self { token, ..self }
    }
}

/// A run that has ended.
#[derive(Clone)]
pub struct Run {
    status: Status,
    message: Option<String>,
    position: Option<Position>,
    warnings: Vec<String>,
    instructions: u64,
    buffers: BTreeMap<String, Vec<u8>>,
    layouts: BTreeMap<String, (ElementType, Shape)>,
    comparisons: Vec<BufferComparison>,
    variables: BTreeMap<String, Vec<u8>>,
    output: Vec<Printed>,
    checks: Checks,
    profile: Option<Profile>,
}

impl Run {
    pub(super) fn new(locator: &Locator, options: &RunOptions) -> Result<Self, api::Error> {
        let (job, inner) = (
            &locator.job,
            api::RunOptions { checks: options.checks, keeps_registers: false, profiles: options.profiles },
        );
        let mut run = job.start(&job.prepare()?, inner)?;
        while !options.token.is_cancelled() && run.advance(inner.slice()) {}
        let buffers = run.buffer_names().into_iter().filter_map(|name| Some((name.clone(), run.buffer(&name)?)));
        let regions = run.machine().regions().filter(|region| region.kind == RegionKind::Buffer);
        Ok(Self {
            status: Status::of(run.machine().status()).unwrap_or(Status::Cancelled),
            message: run.machine().message(),
            position: api::ending::ending_at(run.machine(), None).map(|(pc, calls)| locator.position_in(pc, &calls)),
            warnings: run.warnings().into_iter().map(|warning| warning.message).collect(),
            instructions: run.instructions(),
            buffers: buffers.collect(),
            layouts: regions.map(|region| (region.name.to_string(), (region.element, region.shape()))).collect(),
            comparisons: run.comparisons().iter().map(BufferComparison::new).collect(),
            variables: job.variable_names().into_iter().zip(job.variables(&run)).collect(),
            output: Printed::all(run.machine()),
            checks: Checks::new(locator, &run.findings(), &run.unchecked()),
            profile: job.profile(&run).map(|profile| Profile::new(locator, &profile)),
        })
    }

    /// How it ended.
    pub fn status(&self) -> Status {
        self.status
    }

    /// What went wrong, for people to read, unless it completed or was cancelled.
    pub fn message(&self) -> Option<&str> {
        self.message.as_deref()
    }

    /// The instruction that [`message`](Self::message) speaks of. After a fault or a trap it is the one in the program,
    /// and not the trap handler's.
    pub fn position(&self) -> Option<&Position> {
        self.position.as_ref()
    }

    /// What is no fault on hardware but seldom meant: an access past the LDS, or a grid smaller than one workgroup.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// What the checks found, in the order of their addresses. It is empty unless [`RunOptions::check`] asked for them.
    pub fn findings(&self) -> &[Finding] {
        &self.checks.findings
    }

    /// The rules that concern a checked run and that no check follows.
    pub fn unchecked(&self) -> &[Unchecked] {
        &self.checks.unchecked
    }

    /// What it cost. `None` unless [`RunOptions::profile`] asked for that.
    pub fn profile(&self) -> Option<&Profile> {
        self.profile.as_ref()
    }

    /// How many wave instructions ran.
    pub fn instructions(&self) -> u64 {
        self.instructions
    }

    /// The final bytes of one of the launch's buffers.
    pub fn buffer(&self, name: &str) -> Option<&[u8]> {
        self.buffers.get(name).map(Vec::as_slice)
    }

    /// A buffer's axes. One without a shape has one axis.
    pub fn shape(&self, name: &str) -> Option<&[u64]> {
        self.layouts.get(name).map(|(_, shape)| &shape.0[..])
    }

    /// A buffer's final elements as a `.npy` file.
    pub fn npy(&self, name: &str) -> Option<Vec<u8>> {
        let (element, shape) = self.layouts.get(name)?;
        Some(npy::write(*element, shape, self.buffer(name)?))
    }

    /// One for each buffer with expected values, in the launch's order. A cancelled run has none.
    pub fn comparisons(&self) -> &[BufferComparison] {
        &self.comparisons
    }

    /// The final bytes of one of the program's writable variables, by its name in the source.
    pub fn variable(&self, name: &str) -> Option<&[u8]> {
        self.variables.get(name).map(Vec::as_slice)
    }

    /// What kernels printed, in order: the first 100,000 calls, or 16 MiB.
    pub fn output(&self) -> &[Printed] {
        &self.output
    }

    /// A buffer's final bytes as numbers. `None` if there is no such buffer, or its size is no whole number of `T`.
    pub fn elements<T: Element>(&self, name: &str) -> Option<Vec<T>> {
        element::from_bytes(self.buffer(name)?)
    }

    /// Every buffer's name and final bytes, sorted by name. A default [`Launch`] makes up its own names.
    ///
    /// ```
    /// use wavestep_core::{Launch, Options, Program};
    ///
    /// let launch = Launch::from_json(r#"{"buffers": [{"name": "y", "count": 1}, {"name": "x", "count": 2}]}"#)?;
    /// let run = Program::read("s_endpgm", &Options::new().target("gfx942".parse()?))?.run(&launch)?;
    /// let sizes: Vec<_> = run.buffers().map(|(name, bytes)| (name, bytes.len())).collect();
    /// assert_eq!(sizes, [("x", 8), ("y", 4)]);
    /// # Ok::<(), wavestep_core::Error>(())
    /// ```
    pub fn buffers(&self) -> impl Iterator<Item = (&str, &[u8])> {
        self.buffers.iter().map(|(name, bytes)| (name.as_str(), bytes.as_slice()))
    }
}

impl fmt::Debug for Run {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("Run").field("status", &self.status()).finish_non_exhaustive()
    }
}

/// How a run ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Status {
    /// Every wave ended.
    Completed,
    /// A wave was left halted, by a trap handler or `s_sethalt`.
    Halted,
    /// A wave met a trap or an exception with no handler.
    Faulted,
    /// The remaining waves wait for one another.
    Deadlock,
    /// The launch's `max_instructions` was used up.
    Limit,
    /// An instruction decodes, but the emulator does not execute it.
    Unsupported,
    /// A [`CancelToken`] stopped it.
    Cancelled,
}

impl Status {
    /// `None` while it can go on.
    pub(super) fn of(status: machine::Status) -> Option<Self> {
        Some(match status {
            machine::Status::Running => return None,
            machine::Status::Completed => Self::Completed,
            machine::Status::Halted => Self::Halted,
            machine::Status::Faulted => Self::Faulted,
            machine::Status::Deadlock => Self::Deadlock,
            machine::Status::Limit => Self::Limit,
            machine::Status::Unsupported => Self::Unsupported,
        })
    }
}
