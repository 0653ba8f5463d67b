//! Errors as JSON.

use std::borrow::Cow;

use serde::Serialize;

use super::json::to_json;
use crate::api::error::MAX_MESSAGE;
use crate::api::{Error, Problem};
use crate::text::clipped;

#[derive(Serialize)]
struct ErrorJson<'a> {
    errors: Vec<ProblemJson<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    instructions: Option<[(); 0]>,
    message: String,
    status: &'static str,
}

#[derive(Serialize)]
pub struct ProblemJson<'a> {
    column: u32,
    #[serde(skip_serializing_if = "Option::is_none")]
    help: Option<Cow<'a, str>>,
    line: u32,
    message: Cow<'a, str>,
}

/// What `--json` prints in place of a command's own object. That of `asm` always `lists_instructions`.
pub fn error_json(error: &Error, lists_instructions: bool) -> String {
    to_json(&ErrorJson {
        errors: problems(error.errors()),
        instructions: lists_instructions.then_some([]),
        message: error.to_string(),
        status: "error",
    })
}

pub fn problems<'a>(problems: impl Iterator<Item = &'a Problem>) -> Vec<ProblemJson<'a>> {
    let one = |problem: &'a Problem| ProblemJson {
        column: problem.column,
        help: problem.help.as_deref().map(|help| clipped(help, MAX_MESSAGE)),
        line: problem.line,
        message: clipped(&problem.message, MAX_MESSAGE),
    };
    problems.map(one).collect()
}
