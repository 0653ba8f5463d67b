//! The checks that watch a run for the bugs that an emulator would hide. `docs/checks.md` states their rules.
//!
//! They keep state for the waves that have started and not ended, and for their workgroups. After reporting a missing
//! wait or hazard they go on as if it had been fixed, so that one mistake is one finding.
//!
//! Each check is one file or folder here, and is listed in `checker.rs`.

mod allocation;
mod check;
mod checker;
mod finding;
mod groups;
mod hazards;
mod matrix;
mod plan;
mod races;
mod range;
mod site;
#[cfg(test)]
pub mod tests;
mod unchecked;
mod undefined;
mod waits;

pub use self::check::Edited;
pub use self::checker::Checker;
pub use self::finding::{Finding, FindingKind, Fix, Unchecked, new_findings};
