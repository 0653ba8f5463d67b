//! The input of a command that needs it to be sound.

use std::path::{Path, PathBuf};

use wavestep_core::api::{Error, Job};

use crate::arguments::Input;
use crate::{files, sources, terminal};

/// Refuses an input with errors, and prints its warnings.
pub fn load(input: Input, launch: Option<&Path>) -> Result<Job, Error> {
    let job = files::load(input, launch)?.checked()?;
    job.problems().iter().for_each(terminal::report);
    Ok(job)
}

/// Likewise, with the source files that the program was compiled from.
pub fn load_with_sources(input: Input, launch: Option<&Path>) -> Result<Job, Error> {
    Ok(with_sources(load(input.clone(), launch)?, &input))
}

pub fn with_sources(mut job: Job, input: &Input) -> Job {
    let own_folder = input.path.parent().map(Path::to_owned);
    let mut folders: Vec<_> = input.folders.iter().cloned().chain(own_folder).chain([PathBuf::new()]).collect();
    folders.dedup();
    sources::find(&mut job, &folders);
    job
}
