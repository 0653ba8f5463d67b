//! `wavestep link`: the input as a link or a saved file, and the browser that opens it.

use std::ffi::OsStr;
use std::io::{self, Write};
use std::path::PathBuf;

use wavestep_core::api::{DEFAULT_BASE, Error, MAX_BYTES_IN_PAGE, Packed};

use crate::arguments::Link;
use crate::input::load_with_sources;
use crate::{files, terminal};

/// A longer link does not go to the browser as an argument. Linux takes 128 KiB in one, Windows cuts a URL off after
/// about 2,000 characters, and a browser that is running already may take less than its system does.
const LONGEST_ARGUMENT: usize = if cfg!(windows) { 2000 } else { 30_000 };

pub fn link(arguments: Link) -> Result<(), Error> {
    let base = arguments.base.unwrap_or_else(default_base);
    // The system would open anything else as a file, or take it for an option.
    if arguments.open && !["http://", "https://"].iter().any(|scheme| base.to_ascii_lowercase().starts_with(scheme)) {
        let advice = "--base or WAVESTEP_URL must start with http:// or https://";
        return Err(Error::new(format!("`{base}` is no address to open: {advice}")));
    }
    let packed = load_with_sources(arguments.input, arguments.launch.as_deref())?.pack();
    if let Some(path) = &arguments.save {
        let file = packed.saved_file()?;
        files::write(path, &file)?;
        terminal::list("the file holds", &packed.contents());
        match beyond_the_page(&file) {
            Some(why) => terminal::remark("warning", &why),
            None => terminal::remark("help", &format!("to open {}, drop it on the page at {base}", path.display())),
        }
        return if arguments.open { browse(base.as_ref()) } else { Ok(()) };
    }
    let link = packed.link(&base).ok_or_else(|| too_large(&packed, &base))?;
    terminal::list("anyone who has the link has", &packed.contents());
    terminal::print(|out| writeln!(out, "{link}"))?;
    if arguments.open { open(&link) } else { Ok(()) }
}

fn default_base() -> String {
    let named = std::env::var("WAVESTEP_URL").unwrap_or_default();
    if named.trim().is_empty() { DEFAULT_BASE } else { named.trim() }.into()
}

fn too_large(packed: &Packed, base: &str) -> Error {
    let way_out = || format!("add `--save NAME.wavestep`, and drop that file on the page at {base}");
    match packed.saved_file() {
        Ok(file) => {
            Error::new(format!("this is too large for a link: {}", beyond_the_page(&file).unwrap_or_else(way_out)))
        }
        Err(error) => error,
    }
}

/// Why the page would refuse a saved file, if it would.
fn beyond_the_page(file: &[u8]) -> Option<String> {
    let (size, limit) = (file.len().div_ceil(1 << 20), MAX_BYTES_IN_PAGE >> 20);
    let advice = "use `wavestep run`, or smaller data";
    (size > limit).then(|| format!("as a file it has {size} MB, and the page opens up to {limit}: {advice}"))
}

fn open(link: &str) -> Result<(), Error> {
    if link.len() <= LONGEST_ARGUMENT {
        return browse(link.as_ref());
    }
    let page = forwarding_page(link).map_err(|error| Error::new(format!("cannot write a temporary file: {error}")))?;
    terminal::remark("note", &format!("the link is long, so the browser gets it through {}", page.display()));
    browse(page.as_os_str())
}

/// A page that leads on to the link. Only its owner can read it, and it stays, since the browser may be slow to start.
fn forwarding_page(link: &str) -> io::Result<PathBuf> {
    let link = link.replace('&', "&amp;").replace('"', "&quot;").replace('<', "&lt;");
    let mut file = tempfile::Builder::new().prefix("wavestep-").suffix(".html").tempfile()?;
    writeln!(file, r#"<!doctype html><meta charset="utf-8"><title>Wavestep</title>"#)?;
    writeln!(file, r#"<meta http-equiv="refresh" content="0; url={link}">"#)?;
    Ok(file.keep()?.1)
}

fn browse(address: &OsStr) -> Result<(), Error> {
    opener::open_browser(address).map_err(|error| {
        Error::new(format!("cannot start a browser: {error}. Set BROWSER to its program, with no arguments"))
    })
}
