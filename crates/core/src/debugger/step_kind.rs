//! The ways to take a step.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct StepKind {
    pub unit: StepUnit,
    pub calls: CallMode,
    pub is_backward: bool,
    /// It moves all waves, and not only the followed one.
    pub is_round: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum StepUnit {
    Instruction,
    /// Of the source. An inlined function counts as a call.
    Line,
}

/// What a step does about calls.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum CallMode {
    Into,
    Over,
    /// It leaves the present one.
    Out,
}

impl StepKind {
    pub(super) fn forward(calls: CallMode, is_round: bool) -> Self {
        Self { unit: StepUnit::Instruction, calls, is_backward: false, is_round }
    }
}
