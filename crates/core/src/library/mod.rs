//! The public API. What is here stays, so it is small, and none of the crate's inner types show through it.

mod error;
mod program;
mod run;
mod target;
#[cfg(test)]
mod tests;

pub use error::{Diagnostic, Error};
pub use program::{Instruction, Options, Program};
pub use run::{Launch, Run, Status};
pub use target::{Target, WaveSize};
