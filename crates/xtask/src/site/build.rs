//! Builds the site: cargo, wasm-bindgen, for a release wasm-opt, and then the bundler.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Instant;
use std::{fs, thread};

use anyhow::Result;

use super::compress::compress;
use crate::shell::{command, root, run};
use crate::toolchain::{Toolchain, WASM_TARGET, web_folder};
use crate::tools;

/// Copies of a generic function compress well if wasm-opt leaves them whole and puts them side by side.
const WASM_OPT_FLAGS: [&str; 5] = [
    "--enable-simd",
    "--enable-bulk-memory",
    "--enable-nontrapping-float-to-int",
    "--one-caller-inline-max-function-size=10",
    "--reorder-functions-by-name",
];

/// Their cargo profiles are in `.cargo/config.toml`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Build {
    /// For working on the page.
    Quick,
    /// For using the page on this computer, where its size does not matter.
    Local,
    /// For publishing.
    Release,
}

impl Build {
    pub fn folder(self) -> PathBuf {
        match self {
            Self::Quick => web_folder().join("site"),
            Self::Local => web_folder().join("local-site"),
            Self::Release => root().join("dist"),
        }
    }

    /// The old site stays until the new one is whole.
    pub fn run(self) -> Result<()> {
        let started = Instant::now();
        self.announce();
        let toolchain = Toolchain::ensure()?;
        // The tools fill the cores that the chain of Wavestep's own crates leaves idle.
        let bindgen = thread::scope(|scope| {
            let tools = scope.spawn(|| tools::ensure_npm_packages().and_then(|()| tools::bindgen()));
            self.compile(&toolchain)?;
            tools.join().expect("installing does not panic")
        })?;
        let stage = web_folder().join("stage").join(self.profile_folder("page"));
        remove(&stage)?;
        let wasm_opt = (self == Self::Release).then(tools::wasm_opt).transpose()?;
        for (name, level) in [("page", "-Oz"), ("worker", "-Os")] {
            run(Command::new(&bindgen).arg(self.module(name)).arg(&stage))?;
            let module = stage.join(format!("{name}_bg.wasm"));
            if let Some(wasm_opt) = &wasm_opt {
                run(Command::new(wasm_opt).arg(&module).arg("--output").arg(&module).arg(level).args(WASM_OPT_FLAGS))?;
            }
            compress(&module, if self == Self::Release { 6 } else { 0 })?;
        }
        run(command("node crates/web/js/bundle.mjs").arg(&stage))?;
        remove(&self.folder())?;
        copy_folder(&stage, &self.folder())?;
        eprintln!("Built {} in {} s.", self.folder().display(), started.elapsed().as_secs());
        Ok(())
    }

    fn announce(self) {
        let (what, minutes) = match self {
            Self::Quick => ("without optimisation", 3),
            Self::Local => ("with an optimised emulator", 5),
            Self::Release => ("optimised for size and speed", 9),
        };
        eprintln!("Building the page and its worker as WebAssembly, {what}.");
        if !self.module("worker").exists() {
            eprintln!(
                "This first build takes about {minutes} minutes on two cores. Later ones redo only what changed."
            );
        }
    }

    fn compile(self, toolchain: &Toolchain) -> Result<()> {
        let builds: &[&str] = match self {
            // With one profile and the same features, page and worker share one build of the core.
            Self::Quick => &["--bins"],
            Self::Local => &["--bins --profile local"],
            Self::Release => &["--bin page --profile page", "--bin worker --profile worker --no-default-features"],
        };
        builds.iter().try_for_each(|flags| {
            run(&mut toolchain
                .command(&format!("cargo build --package wavestep-web --target {WASM_TARGET} {flags}"))?)
        })
    }

    fn profile_folder(self, name: &str) -> &str {
        match self {
            Self::Quick => "debug",
            Self::Local => "local",
            Self::Release => name,
        }
    }

    /// What cargo makes of `page` or `worker`.
    fn module(self, name: &str) -> PathBuf {
        web_folder().join(WASM_TARGET).join(self.profile_folder(name)).join(name).with_extension("wasm")
    }
}

fn remove(folder: &Path) -> Result<()> {
    if folder.exists() {
        fs::remove_dir_all(folder)?;
    }
    Ok(())
}

/// A rename would fail where `target` is on another file system.
fn copy_folder(from: &Path, to: &Path) -> Result<()> {
    fs::create_dir_all(to)?;
    for entry in fs::read_dir(from)? {
        let entry = entry?;
        let (from, to) = (entry.path(), to.join(entry.file_name()));
        if from.is_dir() {
            copy_folder(&from, &to)?;
        } else {
            fs::copy(from, to)?;
        }
    }
    Ok(())
}
