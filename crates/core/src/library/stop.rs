//! What a debugger is told to stop at, and what it answers.

use super::location::Location;
use crate::machine;

/// Where a [`Debugger`](crate::Debugger) stops.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Breakpoint {
    /// Before the instruction with this [`Instruction::offset`](crate::Instruction::offset).
    Offset(u64),
    /// Before the first instruction of this line of the input's text, from 1.
    Line(u32),
    /// Each time a wave comes to this line of the source that the program was compiled from.
    Source {
        /// The last components of the file's path, such as `a.hip`.
        file: String,
        /// From 1. It must have code.
        line: u32,
    },
    /// At each instruction that writes the value: just after it going forward, and just before it going back.
    Write(Location),
}

/// Why a [`Debugger`](crate::Debugger)'s command ended where it did.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum StopReason {
    /// It went as far as it was asked to.
    Done,
    /// The followed wave is at a [`Breakpoint::Offset`], a [`Breakpoint::Line`] or a [`Breakpoint::Source`].
    Breakpoint,
    /// The followed wave is at a [`Breakpoint::Write`].
    Write,
    /// There is nothing earlier to go back to.
    Start,
    /// The run has ended: see [`Debugger::status`](crate::Debugger::status).
    End,
    /// The wave has ended, halted or faulted, and cannot be stepped. The debugger now follows one that can.
    WaveStopped,
    /// A step out did not move, since the wave is in no call.
    NoCaller,
    /// The [`CancelToken`](crate::CancelToken) stopped it, at some step on its way.
    Cancelled,
}

/// What last wrote a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Writer {
    /// The followed wave's next instruction.
    #[non_exhaustive]
    Instruction {
        /// `None` for a scalar instruction.
        lane: Option<u32>,
    },
    /// An edit, which was made at the present step.
    Edit,
    /// Nothing has since the launch. The debugger has not moved.
    Launch,
}

/// What a wave is doing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum WaveState {
    /// Its workgroup has not been dispatched yet.
    Pending,
    /// It is free to run.
    Running,
    /// It waits for other waves.
    AtBarrier,
    /// It runs the trap handler.
    InHandler,
    /// A trap handler or `s_sethalt` has stopped it.
    Halted,
    /// It met a trap or an exception with no handler.
    Faulted,
    /// It has run to its end.
    Ended,
}

impl WaveState {
    pub(super) fn of(state: machine::WaveState) -> Self {
        match state {
            machine::WaveState::Pending => Self::Pending,
            machine::WaveState::Running => Self::Running,
            machine::WaveState::AtBarrier => Self::AtBarrier,
            machine::WaveState::InHandler => Self::InHandler,
            machine::WaveState::Halted => Self::Halted,
            machine::WaveState::Faulted => Self::Faulted,
            machine::WaveState::Ended => Self::Ended,
        }
    }
}
