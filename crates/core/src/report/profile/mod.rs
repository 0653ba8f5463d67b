//! What `wavestep run --profile` adds to its report.

mod json;
mod text;

pub(crate) use self::json::profile_json;
pub(super) use self::json::{ProfileJson, ResourcesJson};
pub(crate) use self::text::profile_text;
