//! What `wavestep run --profile` adds to its report.

mod json;
mod text;

pub(crate) use self::json::profile_json;
pub(super) use self::json::{ProfileJson, ResourcesJson};
pub(crate) use self::text::profile_text;
use crate::api::{Job, Run};

/// The profile alone, as JSON and as text, if the run has one.
pub fn describe_profile(job: &Job, run: &Run) -> Option<(String, String)> {
    job.profile(run).map(|profile| (profile_json(job, &profile), profile_text(job, &profile)))
}
