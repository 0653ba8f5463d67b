//! Edits to a document's assembly source.

use std::collections::BTreeMap;

use crate::analysis::checks::Cure;
use crate::input::{Input, MAX_BYTES, Reading};
use crate::rewrite::{EditedText, SourceText};
use crate::session::code::Code;

/// The source with each cure before the instruction at its address, or why it cannot have them. `None` unless the code
/// is assembly.
pub fn with_cures(code: &Code, cures: &BTreeMap<u64, Vec<Cure>>) -> Option<Result<EditedText, String>> {
    let text = code.input.text().filter(|_| code.input.reading() == Reading::Assembly)?;
    let assemble = |text: &str| {
        let input = Input::open(text.to_owned().into(), Some(Reading::Assembly), MAX_BYTES).ok()?;
        Code::with_choice(input, code.choice.clone()).ok().filter(|it| !it.has_errors()).map(|it| it.loaded.program)
    };
    Some(SourceText { text, program: code.program(), assemble: &assemble }.with_cures(cures))
}
