//! WebAssembly is most of the download. xz makes it a quarter smaller than a server's gzip would, and on any server.

use std::fs::{self, File};
use std::io::Write;
use std::path::Path;

use anyhow::Result;
use lzma_rust2::{CheckType, XzOptions, XzWriter};

/// Replaces a file with one that has `.xz` added to its name. The level is from 0, the quickest, to 9.
pub fn compress(file: &Path, level: u32) -> Result<()> {
    let mut options = XzOptions::with_preset(level);
    options.set_check_sum_type(CheckType::Crc32);
    // WebAssembly has no alignment for the coder to learn.
    options.lzma_options.pb = 0;
    let mut writer = XzWriter::new(File::create(format!("{}.xz", file.display()))?, options)?;
    writer.write_all(&fs::read(file)?)?;
    writer.finish()?;
    Ok(fs::remove_file(file)?)
}
