//! The input of a command that needs it to be sound.

use std::path::Path;

use wavestep_core::api::{Error, Job};

use crate::arguments::Input;
use crate::{files, terminal};

/// Refuses an input with errors, and prints its warnings.
pub fn load(input: Input, launch: Option<&Path>) -> Result<Job, Error> {
    let job = files::load(input, launch)?.checked()?;
    job.problems().iter().for_each(terminal::report);
    Ok(job)
}
