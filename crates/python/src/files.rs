//! Reads the files that an input names: those that it includes, and those that it was compiled from.

use std::fs;
use std::path::{Path, PathBuf};

use wavestep_core::api::{self, Bytes, Error, MAX_INPUT_BYTES, MAX_SOURCE_BYTES};

pub fn included(name: &str, folders: &mut Vec<PathBuf>) -> Result<Option<Bytes>, Error> {
    api::find_included(name, folders, Path::is_file).map(|path| read(&path, MAX_INPUT_BYTES)).transpose()
}

pub fn sources(path: &str, folders: &[PathBuf]) -> Vec<Bytes> {
    // Only regular files: a pipe could block, and a device may never end.
    let files = api::source_candidates(path, folders).filter(|path| path.is_file());
    files.filter_map(|path| read(&path, MAX_SOURCE_BYTES).ok()).filter(|bytes| !bytes.is_empty()).collect()
}

fn read(path: &Path, limit: usize) -> Result<Bytes, Error> {
    let cannot = |why: String| Error::new(format!("cannot read {}: {why}", path.display()));
    if path.metadata().is_ok_and(|it| it.len() > limit as u64) {
        return Err(cannot(format!("it is larger than the limit of {} MB", limit >> 20)));
    }
    fs::read(path).map(Bytes::from).map_err(|error| cannot(error.to_string()))
}
