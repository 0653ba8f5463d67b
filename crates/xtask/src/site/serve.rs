//! `cargo xtask serve`: serves the site on loopback, and builds it again when a source changes.

use std::net::{Ipv4Addr, TcpListener};
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::time::{Duration, SystemTime};
use std::{fs, thread};

use anyhow::{Context, Result, bail};

use super::Build;
use crate::shell::{command, root};

const SOURCES: [&str; 6] = ["crates/code", "crates/machine", "crates/core", "crates/web", "static", "docs"];
const LOOK_EVERY: Duration = Duration::from_millis(500);

#[derive(clap::Args)]
pub struct Serve {
    /// Build without optimisation: the quickest after a change, but slow to run kernels.
    #[arg(long)]
    quick: bool,
    /// Serve what `dist` builds: the smallest and fastest site, which takes longest to build.
    #[arg(long, conflicts_with = "quick")]
    release: bool,
    /// The port on 127.0.0.1.
    #[arg(long, default_value_t = 8080)]
    port: u16,
}

pub fn serve(&Serve { quick, release, port }: &Serve) -> Result<()> {
    let build = match (quick, release) {
        (true, _) => Build::Quick,
        (_, true) => Build::Release,
        _ => Build::Local,
    };
    // Better now than after minutes of building.
    TcpListener::bind((Ipv4Addr::LOCALHOST, port))
        .with_context(|| format!("cannot serve on port {port}: choose another with --port"))?;
    let mut built = sources();
    build.run()?;
    // The server ends when its input closes, and so with this process.
    let mut server = command("node crates/web/js/serve.mjs");
    let mut server = server.arg(build.folder()).arg(port.to_string()).stdin(Stdio::piped()).spawn()?;
    while server.try_wait()?.is_none() {
        thread::sleep(LOOK_EVERY);
        let now = sources();
        if now != built {
            built = now;
            if let Err(error) = build.run() {
                eprintln!("Error: {error:#}\nThe last good build is still served.");
            }
        }
    }
    bail!("the server has stopped")
}

/// Each source file, and when it was changed.
fn sources() -> Vec<(PathBuf, SystemTime)> {
    let mut files = Vec::new();
    SOURCES.iter().for_each(|folder| add_files(&root().join(folder), &mut files));
    files.sort();
    files
}

/// Files may come and go meanwhile. Editors keep their own under names that start with a dot.
fn add_files(folder: &Path, files: &mut Vec<(PathBuf, SystemTime)>) {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    for entry in entries.filter(|entry| !entry.file_name().as_encoded_bytes().starts_with(b".")) {
        match entry.metadata() {
            Ok(metadata) if metadata.is_dir() => add_files(&entry.path(), files),
            metadata => files.extend(metadata.and_then(|it| it.modified()).map(|time| (entry.path(), time))),
        }
    }
}
