//! A decoded input, with or without a launch.

use std::collections::BTreeMap;
use std::path::PathBuf;

use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use wavestep_core::api::{self, Bytes, Error, Setup, Target, WaveSize};

use crate::error::{describe, refused};
use crate::files;
use crate::run::{self, Bookmark, Outcome};

/// It never changes, so any number of threads can run it at once.
#[pyclass(frozen, module = "wavestep._native")]
pub struct Job(api::Job);

#[pymethods]
impl Job {
    /// `input` is the file's name and its bytes, and `choices` are the target, the wave size and the entry.
    #[new]
    fn new(
        py: Python<'_>,
        input: (String, PyBackedBytes),
        choices: (Option<String>, Option<usize>, Option<String>),
        symbols: BTreeMap<String, i64>,
        folders: Vec<PathBuf>,
    ) -> PyResult<Self> {
        let ((name, bytes), (target, wave, entry)) = (input, choices);
        let load = || -> Result<_, Error> {
            let target = target.map(|name| name.parse::<Target>()).transpose()?;
            let wave = wave.map(WaveSize::try_from).transpose().map_err(Error::new)?;
            let mut setup = Setup::new(&name, Bytes::from_owner(bytes))?;
            setup.choose(target, wave, entry);
            symbols.iter().for_each(|(name, value)| setup.define(name, *value));
            let mut searched = folders.clone();
            let mut job = setup.load_with(&mut |name| files::included(name, &mut searched))?.checked()?;
            job.find_sources(&mut |path| files::sources(path, &folders));
            Ok(job)
        };
        py.detach(load).map(Self).map_err(refused)
    }

    #[getter]
    fn target(&self) -> &'static str {
        self.0.target().name()
    }

    #[getter]
    fn wave(&self) -> usize {
        self.0.wave().lanes()
    }

    fn warnings(&self) -> Vec<String> {
        let own = self.0.problems().map(|error| describe(&error, error.problems.iter())).unwrap_or_default();
        own.into_iter().chain(self.0.source_warnings()).collect()
    }

    fn kernels(&self) -> Vec<String> {
        self.0.kernel_names()
    }

    /// Whether there are several kernels and none was chosen.
    fn needs_entry(&self) -> bool {
        self.0.default_kernel().is_some()
    }

    /// As JSON.
    fn signature(&self) -> String {
        serde_json::json!(self.0.signature()).to_string()
    }

    /// The files are shared with Python, not copied.
    fn with_launch(&self, launch: &str, files: BTreeMap<String, PyBackedBytes>) -> PyResult<Self> {
        let files: BTreeMap<_, _> = files.into_iter().map(|(name, bytes)| (name, Bytes::from_owner(bytes))).collect();
        let mut read = |name: &str| files.get(name).cloned().ok_or_else(|| Error::new(format!("`{name}` is missing")));
        let job = self.0.with_launch_file(launch.as_bytes(), &mut read);
        // The user has never seen the launch's text, so its lines mean nothing to them.
        job.map(Self).map_err(|error| refused(Error::new(error.errors().next().map_or("", |it| &it.message))))
    }

    fn run(&self, py: Python<'_>, check: bool) -> PyResult<Outcome> {
        py.detach(|| run::outcome(&self.0, check))
    }

    /// Runs it, and gives the profile as JSON and as text.
    fn profile(&self, py: Python<'_>) -> PyResult<(String, String)> {
        py.detach(|| run::profile(&self.0))
    }

    /// `None` if it is too large for a link.
    fn link(&self, py: Python<'_>, at: &Bookmark, view: BTreeMap<String, String>, base: &str) -> Option<String> {
        py.detach(|| self.0.pack().opening_at(&at.0, view).link(base))
    }

    fn saved_file(&self, py: Python<'_>, at: &Bookmark, view: BTreeMap<String, String>) -> PyResult<Vec<u8>> {
        py.detach(|| self.0.pack().opening_at(&at.0, view).saved_file()).map_err(refused)
    }
}
