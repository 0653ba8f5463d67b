//! Finds a Rust that can build for the browser: the user's own if possible, and else conda-forge's.

use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Result, ensure};

use crate::shell::{command, output, root, run};
use crate::tools;

pub const WASM_TARGET: &str = "wasm32-unknown-unknown";
const CONDA_RUST: &str = "1.96.0";

/// Where builds for the browser go. Two compilers in one target folder would undo each other's work.
pub fn web_folder() -> PathBuf {
    root().join("target/web")
}

pub struct Toolchain {
    /// The folder of conda-forge's programs, if the user's Rust cannot have the target.
    conda: Option<PathBuf>,
}

impl Toolchain {
    pub fn ensure() -> Result<Self> {
        let prefix = tools::cache()?.join("toolchain");
        let is_installed = prefix.join("lib/rustlib").join(WASM_TARGET).is_dir();
        // That conda-forge's Rust is there means that rustup has failed before.
        if has_wasm_target() || !is_installed && add_wasm_target() {
            return Ok(Self { conda: None });
        }
        if !is_installed {
            install_from_conda(&prefix)?;
        }
        Ok(Self { conda: Some(prefix.join("bin")) })
    }

    /// A command, as [`command`] makes it, that sees this toolchain and builds into [`web_folder`].
    pub fn command(&self, line: &str) -> Result<Command> {
        let inherited = env::var_os("PATH").unwrap_or_default();
        let path = env::join_paths(self.conda.clone().into_iter().chain(env::split_paths(&inherited)))?;
        let mut command = command(line);
        // `CARGO` names the cargo that runs xtask.
        command.env("PATH", path).env_remove("CARGO").env("CARGO_TARGET_DIR", web_folder());
        Ok(command)
    }
}

fn has_wasm_target() -> bool {
    let libraries = output(command("rustc --print target-libdir --target").arg(WASM_TARGET));
    libraries.is_some_and(|folder| Path::new(&folder).is_dir())
}

fn add_wasm_target() -> bool {
    which::which("rustup").is_ok() && run(command("rustup target add").arg(WASM_TARGET)).is_ok() && has_wasm_target()
}

fn install_from_conda(prefix: &Path) -> Result<()> {
    ensure!(
        which::which("micromamba").is_ok(),
        "your Rust cannot build for the browser, and rustup could not add that. Install its {WASM_TARGET} target, or \
         put micromamba on PATH to have a Rust fetched from conda-forge"
    );
    eprintln!("Your Rust cannot get the target {WASM_TARGET}. Fetching one from conda-forge, once: about a minute.");
    let packages = [format!("rust={CONDA_RUST}"), format!("rust-std-{WASM_TARGET}={CONDA_RUST}")];
    run(&mut tools::from_conda(prefix, &packages))
}
