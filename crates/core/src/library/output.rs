//! What kernels print.

use crate::machine::{self, Machine};

/// One lane's call of `printf`, or the message of its failed `assert`.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Printed {
    /// The index of the dispatch, which is 0 unless the launch has several.
    pub dispatch: usize,
    /// The wave, numbered within its dispatch.
    pub wave: u64,
    /// The lane.
    pub lane: u32,
    /// How many instructions had run before the one that handed the text to the host.
    pub step: u64,
    /// Whether it was meant for standard error.
    pub is_stderr: bool,
    /// As the kernel wrote it, so it may hold control characters.
    pub text: String,
}

impl Printed {
    pub(super) fn all(machine: &Machine) -> Vec<Self> {
        let printed = |it: &machine::Printed| Self {
            dispatch: it.caller.dispatch,
            wave: it.caller.wave,
            lane: it.lane.into(),
            step: it.caller.step,
            is_stderr: it.stream == machine::Stream::Stderr,
            text: it.text.to_string(),
        };
        machine.output().calls().iter().map(printed).collect()
    }
}
