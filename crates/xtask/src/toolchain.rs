//! Gets what a WebAssembly build needs, and keeps it in a per-user cache that every clone shares.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result};

use crate::shell::{command, output, root, run};

pub const WASM_TARGET: &str = "wasm32-unknown-unknown";
const TRUNK_VERSION: &str = "0.21.14";
const WASM_PACK_VERSION: &str = "0.14.0";
const CONDA_PACKAGES: [&str; 5] =
    ["rust=1.96.0", "rust-std-wasm32-unknown-unknown=1.96.0", "trunk", "wasm-pack", "binaryen"];

/// A Rust toolchain with the wasm target, and the tools around it.
pub struct Toolchain {
    /// Folders that go before PATH.
    folders: Vec<PathBuf>,
    /// Whether Rust came from conda-forge, which brings Trunk, wasm-pack and wasm-opt along.
    from_conda: bool,
}

impl Toolchain {
    /// Installs whatever is missing of the wasm target and wasm-bindgen.
    pub fn ensure() -> Result<Self> {
        let conda = rust_with_wasm_target()?;
        let from_conda = conda.is_some();
        // Its own lock file does not always resolve, so it is installed without `--locked`.
        let bindgen = cargo_install("wasm-bindgen-cli", "wasm-bindgen", &locked_version("wasm-bindgen")?, &[])?;
        Ok(Self { folders: conda.into_iter().chain([bindgen]).collect(), from_conda })
    }

    /// A command, as [`command`] makes it, that sees this toolchain and builds into `target/web`.
    pub fn command(&self, line: &str) -> Result<Command> {
        self.command_with(None, line)
    }

    pub fn trunk(&self, subcommand: &str) -> Result<Command> {
        let mut trunk = self.tool("trunk", TRUNK_VERSION)?;
        // Online, Trunk fetches wasm-opt by itself.
        trunk.arg(subcommand).args(self.from_conda.then_some("--offline=true"));
        Ok(trunk)
    }

    pub fn wasm_pack(&self) -> Result<Command> {
        self.tool("wasm-pack", WASM_PACK_VERSION)
    }

    fn tool(&self, name: &str, version: &str) -> Result<Command> {
        let folder = if self.from_conda { None } else { Some(cargo_install(name, name, version, &["--locked"])?) };
        self.command_with(folder, name)
    }

    fn command_with(&self, folder: Option<PathBuf>, line: &str) -> Result<Command> {
        let inherited = env::var_os("PATH").unwrap_or_default();
        let path = env::join_paths(folder.into_iter().chain(self.folders.clone()).chain(env::split_paths(&inherited)))?;
        let mut command = command(line);
        // `CARGO` names the cargo that runs xtask, and two compilers in one target folder would undo each other's work.
        command.env("PATH", path).env_remove("CARGO").env("CARGO_TARGET_DIR", root().join("target/web"));
        Ok(command)
    }
}

/// Installs the npm packages, unless those of the present lock file are there.
pub fn ensure_npm_packages() -> Result<()> {
    let wanted = fs::read(root().join("package-lock.json"))?;
    let record = root().join("node_modules/.installed-lock.json");
    if fs::read(&record).ok().as_ref() != Some(&wanted) {
        run(&mut command("npm ci --ignore-scripts"))?;
        fs::write(record, wanted)?;
    }
    Ok(())
}

/// The folder of conda-forge's Rust, if micromamba is at hand. That brings the tools ready built, in seconds, and works
/// where GitHub's downloads do not. Otherwise the user's own Rust gets the target, and builds the tools.
fn rust_with_wasm_target() -> Result<Option<PathBuf>> {
    let conda = cache()?.join("toolchain");
    if !conda.join("lib/rustlib").join(WASM_TARGET).is_dir() {
        if which::which("micromamba").is_err() {
            return add_wasm_target().map(|()| None);
        }
        run(command("micromamba create --yes --channel conda-forge --prefix").arg(&conda).args(CONDA_PACKAGES))?;
    }
    Ok(Some(conda.join("bin")))
}

fn add_wasm_target() -> Result<()> {
    let libraries = output(command("rustc --print target-libdir --target").arg(WASM_TARGET));
    if libraries.is_some_and(|folder| Path::new(&folder).is_dir()) {
        return Ok(());
    }
    run(command("rustup target add").arg(WASM_TARGET))
        .with_context(|| format!("add {WASM_TARGET} to your Rust, or put micromamba on PATH"))
}

/// The folder that holds `program` of this version of `package`, which is built on first use.
fn cargo_install(package: &str, program: &str, version: &str, flags: &[&str]) -> Result<PathBuf> {
    let home = cache()?.join(format!("{program}-{version}"));
    let folder = home.join("bin");
    if !folder.join(program).with_extension(env::consts::EXE_EXTENSION).is_file() {
        run(command("cargo install").args([package, "--version", version]).args(flags).arg("--root").arg(home))?;
    }
    Ok(folder)
}

fn cache() -> Result<PathBuf> {
    Ok(dirs::cache_dir().context("there is no cache folder for this user: set HOME")?.join("wavestep"))
}

fn locked_version(package: &str) -> Result<String> {
    let id = output(command("cargo pkgid").arg(package)).with_context(|| format!("Cargo.lock has no {package}"))?;
    Ok(id.rsplit('@').next().unwrap_or_default().to_owned())
}
