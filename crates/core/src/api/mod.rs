//! The typed API under the page's views, the command line's reports and the public library.
//!
//! | to | use |
//! | --- | --- |
//! | load | [`Setup`] holds an input and the choices about it, and loads into a [`Job`]. |
//! | launch | [`Job::prepare`] gives a [`PreparedLaunch`]. |
//! | run and check | [`Run`] goes forward only, at full speed. Every checked run is one. |
//! | profile | A [`Run`] counts costs if its options say so, and `Job::profile` gives them. |
//! | step both ways | `PreparedLaunch::debug` gives a debugger, and a `BackgroundCheck` follows its edits. |
//! | read and edit | `state` finds registers and memory by their names. |
//! | name an instruction's source line | `Job::place`, or `source::Sources` for more. |
//! | rewrite and verify | [`Rewrite`], which is a `Rewriting` of a job. |
//! | cancel | Long work goes in slices, through `advance(budget)`. The caller stops between two. |
//!
//! The page keeps each stage apart, since an edit leaves most of them as they were. It calls the same functions that
//! a [`Job`] does. This module is internal to the workspace, and outside the compatibility promise.

mod address;
pub(crate) mod arguments;
pub(crate) mod arrays;
mod bookmark;
pub(crate) mod check;
pub(crate) mod code;
pub(crate) mod ending;
pub(crate) mod error;
pub(crate) mod expectation;
pub(crate) mod includes;
mod job;
pub(crate) mod launch_file;
pub(crate) mod launch_text;
mod output;
mod packed;
pub(crate) mod packing;
mod places;
mod profile;
pub(crate) mod results;
mod rewrite;
pub(crate) mod rewriting;
mod run;
mod search_path;
mod setup;
mod signature;
pub(crate) mod source;
pub(crate) mod source_text;
pub(crate) mod start;
pub(crate) mod state;
pub(crate) mod stops;
mod tensor_descriptor;
#[cfg(test)]
mod tests;
pub(crate) mod triton;
mod variables;

pub(crate) use self::address::{CodeAddress, CodePart};
pub use self::bookmark::Bookmark;
pub(crate) use self::code::UsedRegisters;
pub use self::error::Error;
pub use self::expectation::BufferComparison;
pub use self::job::Job;
pub use self::output::Output;
pub(crate) use self::output::assembled;
pub use self::packed::Packed;
pub use self::profile::KernelCosts;
pub use self::rewrite::{Rewrite, check_pass, check_tolerance, passes};
pub use self::run::{Run, RunOptions, Warning, WarningKind};
pub use self::search_path::{find_included, source_candidates};
pub use self::setup::{Contents, MAX_INPUT_BYTES, Setup, is_link, parse_symbol};
pub(crate) use self::setup::{new_document, parse_launch, stored_document};
pub use self::source_text::MAX_SOURCE_BYTES;
pub use self::start::PreparedLaunch;
pub use self::stops::SourceBreakpoint;
pub use self::tensor_descriptor::tensor_descriptor_bytes;
pub use crate::analysis::checks::FindingKind;
pub use crate::document::link::DEFAULT_BASE;
pub use crate::input::{MAX_BYTES_IN_PAGE, Problem, Reading};
pub use crate::isa::{Target, WaveSize};
pub use crate::object::Bytes;
pub use crate::syntax::Severity;
