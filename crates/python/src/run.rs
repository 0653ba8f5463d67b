//! Runs a job to its end, without the GIL.

use std::io;
use std::time::{Duration, Instant};

use pyo3::prelude::*;
use wavestep_core::api::{self, Job, PreparedLaunch, Run, RunOptions};
use wavestep_core::report::{self, RunReport};

use crate::error::refused;

/// Each look takes the GIL, for which a busy thread makes the run wait some milliseconds.
const LOOK_FOR_SIGNALS: Duration = Duration::from_millis(50);

/// The step at which a link opens.
#[pyclass(frozen, module = "wavestep._native")]
pub struct Bookmark(pub api::Bookmark);

/// All that is kept of a run, as a `dict`. The machine and the checks' memory are freed.
#[derive(IntoPyObject)]
pub struct Outcome {
    json: String,
    text: String,
    /// As JSON.
    places: String,
    buffers: Vec<(String, Vec<u8>)>,
    variables: Vec<(String, Vec<u8>)>,
    bookmark: Bookmark,
}

/// Fails if the launch cannot start, or with what a signal's handler raises, such as `KeyboardInterrupt`.
fn finished(job: &Job, plan: &PreparedLaunch, options: RunOptions) -> PyResult<Run> {
    let mut run = job.start(plan, options).map_err(refused)?;
    let mut looked = Instant::now();
    while run.advance(options.slice()) {
        if looked.elapsed() >= LOOK_FOR_SIGNALS {
            // A daemon thread may outlive the interpreter.
            Python::try_attach(|py| py.check_signals()).transpose()?;
            looked = Instant::now();
        }
    }
    Ok(run)
}

pub fn profile(job: &Job) -> PyResult<(String, String)> {
    let options = RunOptions { profiles: true, ..RunOptions::default() };
    let run = finished(job, &job.prepare().map_err(refused)?, options)?;
    Ok(report::describe_profile(job, &run).unwrap_or_default())
}

pub fn outcome(job: &Job, checks: bool) -> PyResult<Outcome> {
    let options = RunOptions { checks, ..RunOptions::default() };
    let (plan, started) = (job.prepare().map_err(refused)?, Instant::now());
    let run = finished(job, &plan, options)?;
    let report = RunReport { job, plan: &plan, options, run: &run, seconds: started.elapsed().as_secs_f64() };
    let buffers = run.buffer_names().into_iter().filter_map(|name| Some((name.clone(), run.buffer(&name)?)));
    Ok(Outcome {
        json: written(|out| report.write_json(out))?,
        text: written(|out| report.write_text(out))?,
        places: serde_json::json!(job.places(&run)).to_string(),
        buffers: buffers.collect(),
        variables: job.variable_names().into_iter().zip(job.variables(&run)).collect(),
        bookmark: Bookmark(run.bookmark()),
    })
}

fn written(write: impl FnOnce(&mut Vec<u8>) -> io::Result<()>) -> io::Result<String> {
    let mut bytes = Vec::new();
    write(&mut bytes)?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}
