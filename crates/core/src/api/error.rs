//! Why a job failed, with the text that its problems point into.

use std::fmt;

use crate::input::Problem;
use crate::syntax::Severity;
use crate::text::clipped;

pub const MAX_MESSAGE: usize = 4000;

#[derive(Clone, Debug, Default)]
pub struct Error {
    /// The name and the text of the file that the problems are in. Both are empty if they are about no file.
    pub file: String,
    pub text: String,
    pub problems: Vec<Problem>,
    /// The input is sound, and a target or an entry would settle it.
    pub needs_choice: bool,
}

impl Error {
    pub fn new(message: impl ToString) -> Self {
        let message = message.to_string();
        let problem = Problem { severity: Severity::Error, line: 0, column: 0, span: 0..0, message, help: None };
        Self { problems: vec![problem], ..Self::default() }
    }

    pub(crate) fn in_file(file: &str, text: &str, problems: Vec<Problem>) -> Self {
        Self { file: file.into(), text: text.into(), problems, needs_choice: false }
    }

    pub fn errors(&self) -> impl Iterator<Item = &Problem> {
        self.problems.iter().filter(|problem| problem.severity == Severity::Error)
    }
}

/// The first error, and how many follow.
impl fmt::Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut errors = self.errors();
        let Some(first) = errors.next() else { return Ok(()) };
        match (self.file.as_str(), first.line) {
            (_, 0) => {}
            ("", line) => write!(out, "line {line}: ")?,
            (file, line) => write!(out, "{file}, line {line}: ")?,
        }
        out.write_str(&clipped(&first.message, MAX_MESSAGE))?;
        match errors.count() {
            0 => Ok(()),
            more => write!(out, " (and {more} more)"),
        }
    }
}

impl<E: std::error::Error> From<E> for Error {
    fn from(error: E) -> Self {
        Self::new(error)
    }
}
