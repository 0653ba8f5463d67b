//! What the command line prints, as text and as JSON, made from the results of the [`api`](crate::api).
//!
//! The JSON is compatible from release to release: add fields, and rename none. Each struct declares its fields in the
//! order in which they are printed, which is alphabetical. This module itself is internal to the workspace.

mod code;
mod comparisons;
mod contents;
mod descriptor;
mod error;
mod events;
mod json;
mod listing;
mod output;
mod profile;
mod rewrite;
mod run;
mod source;
mod stack;
mod stop;
mod stream;
mod waves;

pub use self::code::{Style, write_assembly_json, write_disassembly};
pub use self::contents::{write_contents_json, write_contents_text};
pub use self::descriptor::{describe_descriptor, describe_tensor_descriptor};
pub use self::error::error_json;
pub(crate) use self::listing::write_listing;
pub use self::profile::describe_profile;
pub(crate) use self::profile::{profile_json, profile_text};
pub use self::rewrite::RewriteReport;
pub use self::run::RunReport;
pub use crate::text::{clipped, printable, printable_lines};
