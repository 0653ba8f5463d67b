//! Where on disk the files that an input names may be. The caller does the looking and the reading.

use std::path::{Component, Path, PathBuf};

/// Of the last components of a path that are tried in a folder.
const MAX_DEPTH: usize = 16;

/// In the first of the folders that has it. Its own folder joins them, for the files that it includes in turn.
pub fn find_included(name: &str, folders: &mut Vec<PathBuf>, is_file: fn(&Path) -> bool) -> Option<PathBuf> {
    let path = folders.iter().map(|folder| folder.join(name)).find(|path| is_file(path))?;
    let own = path.parent().map(Path::to_owned).filter(|own| !folders.contains(own));
    folders.extend(own);
    Some(path)
}

/// The path itself, and then ever fewer of its last components in each of the folders.
pub fn source_candidates(path: &str, folders: &[PathBuf]) -> impl Iterator<Item = PathBuf> {
    // On Windows, even a look at `\\host\share` would reach out to that host.
    let is_remote = matches!(path.as_bytes(), [b'/' | b'\\', b'/' | b'\\', ..]);
    let whole = Some(PathBuf::from(path)).filter(|path| path.is_absolute() && !is_remote);
    let is_plain = |name: &&str| matches!(Path::new(name).components().next(), Some(Component::Normal(_)));
    let names: Vec<_> = path.split(['/', '\\']).filter(is_plain).collect();
    let tails: Vec<PathBuf> =
        (0..names.len()).rev().take(MAX_DEPTH).rev().map(|at| names[at..].iter().collect()).collect();
    whole.into_iter().chain(tails.into_iter().flat_map(|tail| folders.iter().map(move |folder| folder.join(&tail))))
}
