//! Why something was refused.

use crate::api;

/// Why something was refused. It displays as its first diagnostic.
///
/// ```
/// use wavestep_core::{ErrorKind, Options, Program};
///
/// let error = Program::read("7e000281 bf810000", &Options::new()).unwrap_err();
/// assert_eq!(error.kind(), ErrorKind::NeedsChoice);
/// # Ok::<(), wavestep_core::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{summary}")]
pub struct Error {
    kind: ErrorKind,
    summary: String,
    diagnostics: Vec<Diagnostic>,
}

/// What an [`Error`] is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The text names no known processor.
    Target,
    /// The input cannot be read or written, or its assembly has errors.
    Input,
    /// The input is sound, and the [`Options`](crate::Options) must name a target or an entry that it has.
    NeedsChoice,
    /// The launch is wrong, or does not fit the kernel.
    Launch,
    /// The wave, register, memory or instruction does not exist at this step, or cannot take the value.
    State,
    /// A pass does not exist, does not apply, or cannot patch this code.
    Rewrite,
    /// A [`CancelToken`](crate::CancelToken) stopped the work before it had a result.
    Cancelled,
}

impl ErrorKind {
    /// Not a `From`, which would be public.
    pub(super) fn wrap(self, error: api::Error) -> Error {
        Error::new(if error.needs_choice { Self::NeedsChoice } else { self }, &error)
    }

    pub(super) fn with(self, message: impl ToString) -> Error {
        self.wrap(api::Error::new(message))
    }
}

impl Error {
    /// What it is about. Match on this, since the wording of messages may change.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// Every error that was found, in order. There is at least one.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.diagnostics
    }

    pub(super) fn cancelled() -> Self {
        ErrorKind::Cancelled.with("cancelled")
    }

    fn new(kind: ErrorKind, error: &api::Error) -> Self {
        let diagnostic = |problem: &api::Problem| Diagnostic {
            line: Some(problem.line).filter(|&line| line > 0),
            column: Some(problem.column).filter(|_| problem.line > 0),
            message: problem.message.clone(),
            help: problem.help.clone(),
        };
        Self { kind, summary: error.to_string(), diagnostics: error.errors().map(diagnostic).collect() }
    }
}

/// One error in an input or a launch.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Diagnostic {
    /// From 1, if it is about a place in the text.
    pub line: Option<u32>,
    /// In characters, from 1.
    pub column: Option<u32>,
    /// What is wrong.
    pub message: String,
    /// What to do about it.
    pub help: Option<String>,
}
