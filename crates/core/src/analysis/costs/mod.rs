//! What a run costs, as far as that can be counted. `docs/profile.md` has the rules and their sources.
//!
//! A [`Profiler`] watches a run and makes a [`Profile`], which is plain data. [`Resources`] and [`Occupancy`] need no run.

mod access;
mod advice;
mod banks;
mod issue;
mod loops;
mod meter;
mod mix;
mod occupancy;
mod profile;
mod profiler;
mod resources;
mod spans;
pub mod spills;
mod summary;
mod sums;
mod table;
mod tally;
#[cfg(test)]
mod tests;

pub use self::access::{Access, LaneSpan};
pub use self::banks::BankRule;
pub use self::meter::measure;
pub use self::mix::Work;
pub use self::occupancy::{Limit, NextStep, Occupancy};
pub use self::profile::{Advice, AdviceKind, DispatchProfile, InstructionProfile, LoopProfile, Profile};
pub use self::profiler::Profiler;
pub use self::resources::Resources;
pub use self::sums::{Costs, Metric, percent};
pub use self::table::Column;
