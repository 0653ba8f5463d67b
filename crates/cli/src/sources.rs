//! Finds the source files that a program's debug information names.

use std::path::{Component, Path, PathBuf};

use wavestep_core::api::{Bytes, Job, MAX_SOURCE_BYTES};

use crate::{files, terminal};

/// Of the last components of a path that are tried in a folder.
const MAX_DEPTH: usize = 16;

/// Gives the job the files that are on disk, and warns of those that are not the ones that were compiled.
pub fn find(job: &mut Job, folders: &[PathBuf]) {
    job.find_sources(&mut |path| candidates(path, folders).filter_map(|path| read(&path)).collect());
    for path in job.differing_sources() {
        let warning = format!("{path} has changed since it was compiled, so its lines are not quoted");
        terminal::remark("warning", &warning);
    }
}

/// The path itself, and then ever fewer of its last components in each of the folders.
fn candidates(path: &str, folders: &[PathBuf]) -> impl Iterator<Item = PathBuf> {
    // On Windows, even a look at `\\host\share` would reach out to that host.
    let is_remote = matches!(path.as_bytes(), [b'/' | b'\\', b'/' | b'\\', ..]);
    let whole = Some(PathBuf::from(path)).filter(|path| path.is_absolute() && !is_remote);
    let is_plain = |name: &&str| matches!(Path::new(name).components().next(), Some(Component::Normal(_)));
    let names: Vec<_> = path.split(['/', '\\']).filter(is_plain).collect();
    let tails: Vec<PathBuf> =
        (0..names.len()).rev().take(MAX_DEPTH).rev().map(|at| names[at..].iter().collect()).collect();
    whole.into_iter().chain(tails.into_iter().flat_map(|tail| folders.iter().map(move |folder| folder.join(&tail))))
}

/// Only a regular file: a pipe could block, and a device may never end.
fn read(path: &Path) -> Option<Bytes> {
    let is_fit = path.metadata().is_ok_and(|it| it.is_file() && (1..=MAX_SOURCE_BYTES as u64).contains(&it.len()));
    is_fit.then(|| files::read_file(path).ok())?
}
