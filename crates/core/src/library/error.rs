//! Why an input or a launch was refused.

use crate::api;

/// Why a target, an input or a launch was refused. It displays as its first diagnostic.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{summary}")]
pub struct Error {
    summary: String,
    diagnostics: Vec<Diagnostic>,
}

impl Error {
    /// Every error that was found, in order. There is at least one.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.diagnostics
    }

    /// Not a `From`, which would be public.
    pub(super) fn new(error: api::Error) -> Self {
        let diagnostic = |problem: &api::Problem| Diagnostic {
            line: Some(problem.line).filter(|&line| line > 0),
            column: Some(problem.column).filter(|_| problem.line > 0),
            message: problem.message.clone(),
            help: problem.help.clone(),
        };
        Self { summary: error.to_string(), diagnostics: error.errors().map(diagnostic).collect() }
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
