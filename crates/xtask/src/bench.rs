//! `cargo xtask bench`: the emulator, its checks, the assembler and the page. `docs/performance.md` has the method.

use std::fs;

use anyhow::Result;

use crate::conformance::{build_release, ensure_tools, suite};
use crate::shell::{self, root};
use crate::site::Build;
use crate::{browsers, site};

/// `e2e/bench/kernels.bench.ts` runs the kernels of the links in this folder.
const LINKS: &str = "target/bench/links";

#[derive(clap::Args)]
pub struct Options {
    /// Leave out the site's build and the figures from Chromium.
    #[arg(long)]
    native: bool,
}

pub fn run(options: &Options) -> Result<()> {
    ensure_tools()?;
    let wavestep = build_release()?;
    fs::create_dir_all(root().join(LINKS))?;
    shell::run(suite("bench", &wavestep).args(["--links", LINKS]))?;
    for name in ["bench_watched", "bench_growth", "bench_text"] {
        shell::run(&mut suite(name, &wavestep))?;
    }
    if !options.native {
        site::playwright(Build::Release, "bench", [&browsers::CHROMIUM], &[])?;
    }
    Ok(())
}
