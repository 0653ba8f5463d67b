//! A document's assembly source, as the rewriter takes it.

use crate::api::code::Code;
use crate::input::{Input, MAX_BYTES, Reading};
use crate::rewrite::SourceText;
use crate::sliced::at_once;

/// `work` gets `None` unless the code is assembly.
pub async fn with_source<T>(code: &Code, work: impl AsyncFnOnce(Option<SourceText<'_>>) -> T) -> T {
    let assemble = |text: &str| {
        let mut input = Input::open(text.to_owned().into(), Some(Reading::Assembly), MAX_BYTES).ok()?;
        input.set_environment(code.input.environment().clone());
        let edited = at_once(Code::with_choice(input, code.choice.clone())).ok();
        edited.filter(|it| !it.has_errors()).map(|it| it.loaded.program)
    };
    work(assembly(code).map(|text| SourceText { text, program: code.program(), assemble: &assemble })).await
}

pub fn assembly(code: &Code) -> Option<&str> {
    code.input.text().filter(|_| code.input.reading() == Reading::Assembly)
}
