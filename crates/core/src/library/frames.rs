//! A wave as its source shows it: lines, calls and variables.

use super::position::{Locator, Position};
use crate::api::stops;
use crate::debugger::{self, CallMode, Scope, StepKind, StepUnit};

/// What [`Debugger::step_line`](crate::Debugger::step_line) does about calls.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum LineStep {
    /// It stops in a function that the line calls.
    Into,
    /// It runs through the line's calls.
    Over,
    /// It leaves the present function.
    Out,
}

/// One call on a wave's stack.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct StackFrame {
    /// From the debug information, else the nearest symbol.
    pub function: Option<String>,
    /// The whole path of its source file. `None` without debug information.
    pub file: Option<String>,
    /// In that file, from 1.
    pub line: Option<u32>,
    /// It was inlined into the next frame.
    pub is_inlined: bool,
    /// Of the wave's next instruction, or of a call.
    pub position: Position,
}

/// A parameter or a local variable.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Variable {
    /// As in the source.
    pub name: String,
    /// As it was declared, such as `const float *`.
    pub type_name: String,
    /// For each lane of the wave. `None` where the lane is inactive or the value is not available, as when it was
    /// optimised out. Integers are decimal, pointers hex, floats read back exactly, and a structure is `{x = 1, y = 2}`.
    pub values: Vec<Option<String>>,
}

impl LineStep {
    pub(super) fn kind(self, is_backward: bool) -> StepKind {
        let calls = match self {
            Self::Into => CallMode::Into,
            Self::Over => CallMode::Over,
            Self::Out => CallMode::Out,
        };
        StepKind { unit: StepUnit::Line, calls, is_backward, is_round: false }
    }
}

impl StackFrame {
    pub(super) fn new(locator: &Locator, frame: &debugger::StackFrame) -> Self {
        Self {
            function: stops::function_of(&locator.job.code, frame),
            file: frame.source.as_ref().map(|source| source.file.path.clone()),
            line: frame.source.as_ref().map(|source| source.line).filter(|&line| line > 0),
            is_inlined: frame.is_inlined,
            position: locator.position(frame.pc),
        }
    }
}

impl Variable {
    pub(super) fn all(scope: &Scope<'_>) -> Vec<Self> {
        let variables = scope.variables().into_iter();
        variables.map(|it| Self { values: scope.texts(&it), name: it.name, type_name: it.ty.name }).collect()
    }
}
