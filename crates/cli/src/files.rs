//! Reading inputs and writing results. Every file goes through here, so that no result can replace an input.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use same_file::Handle;
use wavestep_core::api::{self, Bytes, Error, Job, MAX_INPUT_BYTES, Setup};

use crate::arguments::Input;
use crate::progress;

/// Smaller files are quicker to read than to map.
const MAP_FROM: u64 = 1 << 20;
/// As many as Linux follows.
const MAX_SYMLINKS: usize = 40;

/// A file that this command has read.
struct Original {
    identity: u64,
    name: String,
    /// It is one linked code object and no more, so a rewritten one can take its place.
    can_be_patched: bool,
}

fn originals() -> MutexGuard<'static, Vec<Original>> {
    static ORIGINALS: Mutex<Vec<Original>> = Mutex::new(Vec::new());
    ORIGINALS.lock().unwrap_or_else(PoisonError::into_inner)
}

fn remember(identity: Option<u64>, name: String) {
    originals().extend(identity.map(|identity| Original { identity, name, can_be_patched: false }));
}

/// The same for all names and links of one file. It is a hash, since a handle would keep the file open.
fn identity(handle: io::Result<Handle>) -> Option<u64> {
    Some(BuildHasherDefault::<DefaultHasher>::default().hash_one(handle.ok()?))
}

/// Only of a regular file: opening a pipe could block.
fn identity_at(path: &Path) -> Option<u64> {
    path.is_file().then(|| identity(Handle::from_path(path)))?
}

/// A file, standard input, or a link in place of a path.
pub fn open(path: &Path) -> Result<Setup, Error> {
    match &*path.to_string_lossy() {
        link if api::is_link(link) && !path.exists() => Setup::new("", link.to_owned().into()),
        "-" => Setup::new("<stdin>", read(path)?),
        name => Setup::new(name, read(path)?),
    }
}

/// The input with the user's choices, decoded. The job may have errors of assembly.
pub fn load(input: Input, launch: Option<&Path>) -> Result<Job, Error> {
    load_opened(open(&input.path)?, input, launch)
}

/// Likewise, for an input that is open already.
pub fn load_opened(mut setup: Setup, input: Input, launch: Option<&Path>) -> Result<Job, Error> {
    input.reading.into_iter().for_each(|reading| setup.read_as(reading));
    if let Some(path) = launch {
        let folder = path.parent().unwrap_or(Path::new(""));
        setup.set_launch_file(&path.to_string_lossy(), &read(path)?, &mut |file| read_file(&folder.join(file)))?;
    }
    setup.choose(input.target, input.wave, input.entry);
    input.symbols.iter().for_each(|(name, value)| setup.define(name, *value));
    let own_folder = input.path.parent().map(Path::to_owned);
    let mut folders = [PathBuf::new()].into_iter().chain(input.folders).chain(own_folder).collect();
    let mut find =
        |name: &str| api::find_included(name, &mut folders, Path::is_file).map(|it| read_file(&it)).transpose();
    let job = progress::during("reading", || setup.load_with(&mut find))?;
    let own = identity_at(&input.path).filter(|_| job.is_lone_code_object());
    if let Some(original) = originals().iter_mut().find(|original| Some(original.identity) == own) {
        original.can_be_patched = true;
    }
    Ok(job)
}

fn read(path: &Path) -> Result<Bytes, Error> {
    if path != Path::new("-") {
        return read_file(path);
    }
    remember(identity(Handle::stdin()), "that is piped in".into());
    read_stream(io::stdin().lock()).map_err(|error| Error::new(format!("cannot read standard input: {error}")))
}

pub fn read_file(path: &Path) -> Result<Bytes, Error> {
    remember(identity_at(path), path.display().to_string());
    read_or_map(path).map_err(|error| Error::new(format!("cannot read {}: {error}", path.display())))
}

fn read_or_map(path: &Path) -> io::Result<Bytes> {
    let file = File::open(path)?;
    if file.metadata()?.len() < MAP_FROM {
        return read_stream(file);
    }
    // SAFETY: the map is only read. As with any tool that maps its input, another process must not shorten the file.
    Ok(Bytes::from_owner(unsafe { memmap2::Mmap::map(&file) }?))
}

fn read_stream(stream: impl Read) -> io::Result<Bytes> {
    let (mut bytes, mut stream) = (Vec::new(), stream.take(MAX_INPUT_BYTES as u64));
    stream.read_to_end(&mut bytes)?;
    if stream.limit() == 0 && stream.into_inner().read(&mut [0])? > 0 {
        return Err(io::Error::other(format!("it is larger than the limit of {} MB", MAX_INPUT_BYTES >> 20)));
    }
    Ok(bytes.into())
}

/// Refuses a file that the command has read. [`write`] does so too: this is for before long work.
pub fn check_output(path: &Path, is_code_object: bool) -> Result<(), Error> {
    let own = identity_at(path);
    let is_lost = |it: &&Original| Some(it.identity) == own && !(is_code_object && it.can_be_patched);
    originals().iter().find(is_lost).map_or(Ok(()), |Original { name, .. }| {
        Err(Error::new(format!("writing {} would destroy the input {name}: name another output", path.display())))
    })
}

/// The file ends up whole, with either its old bytes or the new ones. It must not be an earlier output under another
/// name, as `X.bin` is `x.bin` where the file system ignores case.
pub fn write(path: &Path, bytes: &[u8]) -> Result<(), Error> {
    static WRITTEN: Mutex<BTreeMap<u64, PathBuf>> = Mutex::new(BTreeMap::new());
    let mut written = WRITTEN.lock().unwrap_or_else(PoisonError::into_inner);
    check_output(path, bytes.starts_with(b"\x7fELF"))?;
    if let Some(earlier) = identity_at(path).and_then(|own| written.get(&own)) {
        let (path, earlier) = (path.display(), earlier.display());
        return Err(Error::new(format!("writing {path} would destroy the output {earlier}, which is the same file")));
    }
    progress::during("writing", || replace(path, bytes))
        .map_err(|error| Error::new(format!("cannot write {}: {error}", path.display())))?;
    written.extend(identity_at(path).map(|own| (own, path.to_owned())));
    Ok(())
}

fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let old = fs::metadata(path).ok();
    // A new file in the place of a pipe, a device or standard output would not reach their readers.
    let is_stdout = || identity_at(path).is_some_and(|own| Some(own) == identity(Handle::stdout()));
    if old.as_ref().is_some_and(|old| !old.is_file() || is_stdout()) {
        return fs::write(path, bytes);
    }
    if old.as_ref().is_some_and(|old| old.permissions().readonly()) {
        return Err(io::Error::other("it is read-only"));
    }
    let path = behind_symlinks(path)?;
    // Not `tempfile_in`, whose files only their owner can read.
    let create = |path: &Path| File::create_new(path);
    let new = tempfile::Builder::new().prefix(".wavestep-").make_in(path.parent().unwrap_or(&path), create)?;
    old.map_or(Ok(()), |old| new.as_file().set_permissions(old.permissions()))?;
    new.as_file().write_all(bytes)?;
    new.as_file().sync_data()?;
    new.persist(&path).map(drop).map_err(|failure| failure.error)
}

/// Unlike `fs::canonicalize`, this also follows a link to a file that is not there yet.
fn behind_symlinks(path: &Path) -> io::Result<PathBuf> {
    let follow = |link: &PathBuf| Some(link.parent()?.join(fs::read_link(link).ok()?));
    let last = std::iter::successors(Some(path.to_owned()), follow).take(MAX_SYMLINKS).last();
    last.filter(|last| !last.is_symlink()).ok_or_else(|| io::Error::other("its symbolic links form a loop"))
}

pub fn make_folder(path: &Path) -> Result<(), Error> {
    fs::create_dir_all(path).map_err(|error| Error::new(format!("cannot make {}: {error}", path.display())))
}

/// `NAME.bin`. A name may come from someone else's link, so whatever could lead out of the folder is escaped.
pub fn buffer_file_name(buffer: &str) -> String {
    let escape = |it: char| match it {
        _ if it.is_control() || r#"/\:%*?"<>|"#.contains(it) => format!("%{:02X}", u32::from(it)),
        _ => it.to_string(),
    };
    buffer.chars().map(escape).chain([".bin".into()]).collect()
}
