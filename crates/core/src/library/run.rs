//! Launches, and the runs that they lead to.

use std::collections::BTreeMap;
use std::fmt;

use super::Error;
use crate::api::{self, Job};
use crate::machine;
use crate::object::Bytes;

/// The grid, buffers and arguments of a run. The default is made from the kernel's metadata.
#[derive(Clone, Debug, Default)]
pub struct Launch {
    json: Option<String>,
    files: BTreeMap<String, Bytes>,
}

impl Launch {
    /// From the text of a launch file, as `wavestep run --launch` takes it.
    pub fn from_json(json: &str) -> Result<Self, Error> {
        api::parse_launch("", json.as_bytes()).map_err(Error::new)?;
        Ok(Self { json: Some(json.into()), ..Self::default() })
    }

    /// Supplies a `file` that the launch names: a buffer's contents, or the trap handler.
    ///
    /// ```
    /// use wavestep_core::{Launch, Options, Program};
    ///
    /// let launch = Launch::from_json(r#"{"buffers": [{"name": "x", "type": "u8", "file": "x.bin"}]}"#)?;
    /// let program = Program::read("s_endpgm", &Options::new().target("gfx942".parse()?))?;
    /// assert!(program.run(&launch).is_err());
    /// assert_eq!(program.run(&launch.with_file("x.bin", [1, 2, 3]))?.buffer("x").unwrap(), [1, 2, 3]);
    /// # Ok::<(), wavestep_core::Error>(())
    /// ```
    #[must_use]
    pub fn with_file(mut self, name: impl Into<String>, bytes: impl Into<Vec<u8>>) -> Self {
        self.files.insert(name.into(), bytes.into().into());
        self
    }
}

/// A run that has ended.
#[derive(Clone)]
pub struct Run {
    status: Status,
    message: Option<String>,
    warnings: Vec<String>,
    instructions: u64,
    buffers: BTreeMap<String, Vec<u8>>,
}

impl Run {
    pub(super) fn new(job: &Job, entry: Option<String>, launch: &Launch) -> Result<Self, api::Error> {
        let mut setup = job.setup().clone();
        if let Some(json) = &launch.json {
            let missing = |name: &str| api::Error::new(format!("the launch names `{name}`: add it with `with_file`"));
            let mut read = |name: &str| launch.files.get(name).cloned().ok_or_else(|| missing(name));
            setup.set_launch_file("", json.as_bytes(), &mut read)?;
            setup.choose(None, None, entry);
        }
        let job = job.with_setup(setup)?;
        let mut run = job.start(&job.prepare()?, api::RunOptions::default())?;
        while run.advance(u64::MAX) {}
        let buffers = run.buffer_names().into_iter().filter_map(|name| Some((name.clone(), run.buffer(&name)?)));
        Ok(Self {
            status: Status::of(run.machine().status()),
            message: run.machine().message(),
            warnings: run.warnings().into_iter().map(|warning| warning.message).collect(),
            instructions: run.instructions(),
            buffers: buffers.collect(),
        })
    }

    /// How it ended.
    pub fn status(&self) -> Status {
        self.status
    }

    /// What went wrong, for people to read, unless it completed.
    pub fn message(&self) -> Option<&str> {
        self.message.as_deref()
    }

    /// What is no fault on hardware but seldom meant: an access past the LDS, or a grid smaller than one workgroup.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// How many wave instructions ran.
    pub fn instructions(&self) -> u64 {
        self.instructions
    }

    /// The final bytes of one of the launch's buffers.
    pub fn buffer(&self, name: &str) -> Option<&[u8]> {
        self.buffers.get(name).map(Vec::as_slice)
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
}

impl Status {
    fn of(status: machine::Status) -> Self {
        match status {
            machine::Status::Completed => Self::Completed,
            machine::Status::Halted => Self::Halted,
            machine::Status::Faulted => Self::Faulted,
            machine::Status::Deadlock => Self::Deadlock,
            machine::Status::Limit | machine::Status::Running => Self::Limit,
            machine::Status::Unsupported => Self::Unsupported,
        }
    }
}
