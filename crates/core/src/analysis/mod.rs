//! Control flow and liveness; checks that watch a run.

pub mod checks;
mod facts;
mod hazards;
mod waits;

pub use checks::{Checker, Finding, new_findings};
