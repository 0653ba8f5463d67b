//! Control flow and liveness; checks that watch a run.

pub mod checks;
mod facts;
pub mod flow;
mod hazards;
pub mod liveness;
pub mod paths;
mod waits;

pub use checks::{Checker, Finding, new_findings};
