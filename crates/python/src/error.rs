//! The typed API's errors as Python's.

use pyo3::PyErr;
use pyo3::exceptions::PyValueError;
use wavestep_core::api::{Error, Problem};
use wavestep_core::report::{clipped, printable};

const MAX_PROBLEMS: usize = 20;
const MAX_LINE: usize = 1000;

/// A `ValueError` with a line for each problem.
pub fn refused(error: impl Into<Error>) -> PyErr {
    let error = error.into();
    let mut lines = describe(&error, error.errors());
    if error.needs_choice {
        lines.push("help: `wavestep.load` takes `target=` and `entry=`".into());
    }
    PyValueError::new_err(lines.join("\n"))
}

/// The first problems, each with its place and its advice.
pub fn describe<'a>(error: &Error, mut problems: impl Iterator<Item = &'a Problem>) -> Vec<String> {
    let shown = |text: &str| printable(&clipped(text, MAX_LINE)).into_owned();
    let one = |problem: &Problem| {
        let place = match (error.file.as_str(), problem.line) {
            (_, 0) => String::new(),
            ("", line) => format!("line {line}: "),
            (file, line) => format!("{}, line {line}: ", shown(file)),
        };
        let help = problem.help.as_deref().map(|help| format!("\n  help: {}", shown(help))).unwrap_or_default();
        let message: Vec<_> = problem.message.lines().map(shown).collect();
        format!("{place}{}{help}", message.join("\n"))
    };
    let mut lines: Vec<_> = problems.by_ref().take(MAX_PROBLEMS).map(one).collect();
    lines.extend(Some(problems.count()).filter(|&more| more > 0).map(|more| format!("and {more} more")));
    lines
}
