//! `cargo xtask compress`: xz for the site's bundler, since Node has none.

use std::fs::{self, File};
use std::io::Write;
use std::path::PathBuf;

use anyhow::Result;
use lzma_rust2::{CheckType, XzOptions, XzWriter};

#[derive(clap::Args)]
pub struct Options {
    /// The file to replace with one that has `.xz` added to its name.
    file: PathBuf,
    /// From 0, the quickest, to 9.
    #[arg(long, env = "WAVESTEP_XZ_LEVEL", default_value_t = 6)]
    level: u32,
}

pub fn run(Options { file, level }: &Options) -> Result<()> {
    let mut options = XzOptions::with_preset(*level);
    options.set_check_sum_type(CheckType::Crc32);
    // WebAssembly has no alignment for the coder to learn.
    options.lzma_options.pb = 0;
    let mut writer = XzWriter::new(File::create(format!("{}.xz", file.display()))?, options)?;
    writer.write_all(&fs::read(file)?)?;
    writer.finish()?;
    Ok(fs::remove_file(file)?)
}
