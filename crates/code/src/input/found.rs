//! The result of one way of reading an input.

use super::types::Reading;
use crate::syntax::Diagnostic;

#[derive(Debug)]
pub struct Found<T> {
    pub content: T,
    pub reading: Reading,
    pub description: &'static str,
    /// With spans in the text.
    pub diagnostics: Vec<Diagnostic>,
}

impl<T> Found<T> {
    pub fn new(content: T, reading: Reading, description: &'static str) -> Self {
        Self { content, reading, description, diagnostics: Vec::new() }
    }

    pub fn map<U>(self, wrap: impl FnOnce(T) -> U) -> Found<U> {
        let Self { content, reading, description, diagnostics } = self;
        Found { content: wrap(content), reading, description, diagnostics }
    }
}
