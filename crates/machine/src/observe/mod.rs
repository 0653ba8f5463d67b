//! Looking at a run from outside: observers, reading and editing state, explanations, and shadow execution.

pub mod explain;
pub mod inspect;
pub mod observer;
pub mod shadow;
mod stretches;
pub mod troubles;
mod watch;
