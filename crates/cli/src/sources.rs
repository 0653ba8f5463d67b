//! Finds the source files that a program's debug information names.

use std::path::{Path, PathBuf};

use wavestep_core::api::{Bytes, Job, MAX_SOURCE_BYTES, source_candidates};

use crate::{files, terminal};

/// Gives the job the files that are on disk, and warns of those that are not the ones that were compiled.
pub fn find(job: &mut Job, folders: &[PathBuf]) {
    job.find_sources(&mut |path| source_candidates(path, folders).filter_map(|path| read(&path)).collect());
    job.source_warnings().iter().for_each(|warning| terminal::remark("warning", warning));
}

/// Only a regular file: a pipe could block, and a device may never end.
fn read(path: &Path) -> Option<Bytes> {
    let is_fit = path.metadata().is_ok_and(|it| it.is_file() && (1..=MAX_SOURCE_BYTES as u64).contains(&it.len()));
    is_fit.then(|| files::read_file(path).ok())?
}
