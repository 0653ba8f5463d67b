//! Reading inputs and writing results.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::Path;

use wavestep_core::session::batch::{self, Bytes, Error, Job, MAX_INPUT_BYTES, Setup};

use crate::arguments::Input;
use crate::progress;

/// Smaller files are quicker to read than to map.
const MAP_FROM: u64 = 1 << 20;

/// A file, standard input, or a link in place of a path.
pub fn open(path: &Path) -> Result<Setup, Error> {
    match &*path.to_string_lossy() {
        link if batch::is_link(link) && !path.exists() => Setup::new("", link.to_owned().into()),
        "-" => Setup::new("<stdin>", read(path)?),
        name => Setup::new(name, read(path)?),
    }
}

/// The input with the user's choices, decoded. The job may have errors of assembly.
pub fn load(input: Input, launch: Option<&Path>) -> Result<Job, Error> {
    let mut setup = open(&input.path)?;
    if let Some(path) = launch {
        let folder = path.parent().unwrap_or(Path::new(""));
        setup.set_launch(&path.to_string_lossy(), &read(path)?, &mut |file| read_file(&folder.join(file)))?;
    }
    setup.choose(input.target, input.wave, input.entry);
    progress::during("reading", || setup.load())
}

fn read(path: &Path) -> Result<Bytes, Error> {
    if path != Path::new("-") {
        return read_file(path);
    }
    read_stream(io::stdin().lock()).map_err(|error| Error::new(format!("cannot read standard input: {error}")))
}

fn read_file(path: &Path) -> Result<Bytes, Error> {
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

pub fn write(path: &Path, bytes: &[u8]) -> Result<(), Error> {
    progress::during("writing", || replace(path, bytes))
        .map_err(|error| Error::new(format!("cannot write {}: {error}", path.display())))
}

/// A file that is large enough may be a mapped input, whose bytes must not change under the report that follows.
fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let may_be_mapped = |it: &fs::Metadata| it.is_file() && it.len() >= MAP_FROM && !it.permissions().readonly();
    let Some(old) = fs::metadata(path).ok().filter(may_be_mapped) else { return fs::write(path, bytes) };
    let path = fs::canonicalize(path)?;
    // In a folder that is read-only, the file may still be writable.
    let _ = fs::remove_file(&path);
    fs::write(&path, bytes)?;
    fs::set_permissions(&path, old.permissions())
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
