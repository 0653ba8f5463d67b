//! The public API, a thin layer on [`api`](crate::api). What is here stays, so none of the inner types show through it,
//! and every struct and enum can grow.

mod buffer;
mod cancel;
mod compare;
mod debugger;
mod element;
mod error;
mod finding;
mod frames;
mod launch;
mod location;
mod output;
mod position;
mod profile;
mod program;
mod rewrite;
mod run;
mod stop;
mod target;
#[cfg(test)]
mod tests;
mod verification;

pub use buffer::{Buffer, BufferComparison, Expected};
pub use cancel::CancelToken;
pub use compare::{CompareOptions, Comparison};
pub use debugger::Debugger;
pub use element::{Element, ElementType};
pub use error::{Diagnostic, Error, ErrorKind};
pub use finding::{Checks, Finding, FindingKind, Unchecked};
pub use frames::{LineStep, StackFrame, Variable};
pub use launch::{Argument, Launch, LaunchBuilder};
pub use location::Location;
pub use output::Printed;
pub use position::{Position, SourceLine};
pub use profile::{Advice, Costs, InstructionCosts, Kernel, LineCosts, LoopCosts, Occupancy, Profile};
pub use program::{Instruction, Options, Program};
pub use rewrite::{Pass, Patch, Rewrite, RewriteOptions};
pub use run::{Run, RunOptions, Status};
pub use stop::{Breakpoint, StopReason, WaveState, Writer};
pub use target::{Stepping, Target, WaveSize};
pub use verification::{Figure, ResultDifference, Verdict, Verification};
