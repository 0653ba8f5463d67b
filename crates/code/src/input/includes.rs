//! The files and symbols that assembly is given from outside.

use std::sync::Arc;

use super::content::Content;
use super::open::{Input, MAX_BYTES_IN_PAGE};
use super::text::Text;
use crate::object::Bytes;
use crate::syntax::{Environment, IncludedFile, lines_with};

/// What to assemble with.
pub fn included_file(bytes: Bytes) -> IncludedFile {
    let text = (bytes.len() <= MAX_BYTES_IN_PAGE).then(|| Text::unrepaired(&bytes)).flatten();
    IncludedFile { text: text.map(|text| text.clean().into()), bytes }
}

impl Input {
    pub fn environment(&self) -> &Environment {
        &self.environment
    }

    pub fn set_environment(&mut self, environment: Environment) {
        (self.environment, self.ranking) = (Arc::new(environment), Arc::default());
    }

    /// The names that `.include` and `.incbin` give in the source and in the files that it has so far, whether or not
    /// a condition leaves them out. Loading finds those that macros make.
    pub fn named_files(&self) -> Vec<String> {
        let own = matches!(self.found.content, Content::Sources(_)).then(|| self.clean_text());
        let texts = own.into_iter().chain(self.environment.texts());
        let lines = texts.flat_map(|text| [".include", ".incbin"].map(|it| (text, lines_with(text, it))));
        let name = |text: &str, at: usize| Some(text[at..].lines().next()?.split('"').nth(1)?.to_owned());
        lines.flat_map(|(text, lines)| lines.filter_map(move |(at, _)| name(text, at))).collect()
    }
}
