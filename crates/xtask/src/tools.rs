//! Installs tools from crates.io, npm, PyPI and conda-forge on first use, into a per-user cache that every clone
//! shares.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result};

use crate::shell::{PYTHON, command, output, root, run};

const BINARYEN_VERSION: u32 = 121;
const PYTHON_REQUIREMENTS: &str = "python/requirements.txt";

pub fn cache() -> Result<PathBuf> {
    Ok(dirs::cache_dir().context("there is no cache folder for this user: set HOME")?.join("wavestep"))
}

/// Installs the npm packages, unless those of the present lock file are there.
pub fn ensure_npm_packages() -> Result<()> {
    let wanted = fs::read(root().join("package-lock.json"))?;
    let record = root().join("node_modules/.installed-lock.json");
    if fs::read(&record).ok().as_ref() != Some(&wanted) {
        run(&mut command("npm ci --ignore-scripts --no-audit --no-fund"))?;
        fs::write(record, wanted)?;
    }
    Ok(())
}

/// `crates/bindgen`, for the wasm-bindgen of `Cargo.lock`.
pub fn bindgen() -> Result<PathBuf> {
    let mut source = DefaultHasher::new();
    fs::read(root().join("crates/bindgen/src/main.rs"))?.hash(&mut source);
    let name = format!("bindgen-{}-{:08x}", locked_version("wasm-bindgen")?, source.finish() as u32);
    ensure(&name, &executable("bin/wavestep-bindgen"), "wasm-bindgen's generator, alongside the build", |home| {
        let mut install = command("cargo install --quiet --locked --path crates/bindgen --features program");
        install.args(["--profile", "tool", "--target-dir", "target/tools", "--root"]).arg(home);
        install
    })
}

/// Runs the tests that are built for the browser.
pub fn wasm_test_runner() -> Result<PathBuf> {
    let (version, program) = (locked_version("wasm-bindgen")?, executable("bin/wasm-bindgen-test-runner"));
    ensure(&format!("wasm-bindgen-{version}"), &program, "wasm-bindgen's test runner: a few minutes", |home| {
        // Its own lock file does not always resolve, so it is installed without `--locked`.
        let mut install = command("cargo install wasm-bindgen-cli --bin wasm-bindgen-test-runner --version");
        // Optimising it in full takes far longer than it then saves.
        install.arg(&version).arg("--root").arg(home).env("CARGO_PROFILE_RELEASE_OPT_LEVEL", "1");
        install
    })
}

/// It is large and only a release needs it, so it is not in `package.json`. npm's is JavaScript, and takes
/// minutes longer.
pub fn wasm_opt() -> Result<PathBuf> {
    if cfg!(unix) && which::which("micromamba").is_ok() {
        let name = format!("binaryen-{BINARYEN_VERSION}-native");
        return ensure(&name, "bin/wasm-opt", "wasm-opt from conda-forge", |home| {
            from_conda(home, &[format!("binaryen={BINARYEN_VERSION}")])
        });
    }
    let program = if cfg!(windows) { "node_modules/.bin/wasm-opt.cmd" } else { "node_modules/.bin/wasm-opt" };
    ensure(&format!("binaryen-{BINARYEN_VERSION}"), program, "wasm-opt from npm", |home| {
        let mut install = command("npm install --ignore-scripts --no-audit --no-fund --prefix");
        install.arg(home).arg(format!("binaryen@{BINARYEN_VERSION}.0.0"));
        install
    })
}

/// The command that installs these packages of conda-forge into `prefix`.
pub fn from_conda(prefix: &Path, packages: &[String]) -> Command {
    let mut create = command("micromamba create --yes --quiet --channel conda-forge --prefix");
    create.arg(prefix).args(packages);
    create
}

/// The interpreter of a virtual environment that has the linters and all that the Python package's tests need.
pub fn python() -> Result<PathBuf> {
    let check = "import sys; assert sys.version_info >= (3, 11); print(sys.version, sys.base_prefix)";
    let version = output(command(PYTHON).args(["-c", check]))
        .with_context(|| format!("this needs Python 3.11 or later on PATH, as `{PYTHON}`"))?;
    let mut inputs = DefaultHasher::new();
    (version, fs::read(root().join(PYTHON_REQUIREMENTS))?).hash(&mut inputs);
    let home = cache()?.join(format!("python-{:08x}", inputs.finish() as u32));
    let python = home.join(if cfg!(windows) { "Scripts/python.exe" } else { "bin/python" });
    let record = home.join("installed");
    if !record.is_file() || !python.is_file() {
        eprintln!("Installing pytest, ruff, mypy, numpy and Triton from PyPI.");
        run(command(&format!("{PYTHON} -m venv --clear")).arg(&home))
            .context("cannot make a virtual environment: on Debian and Ubuntu, install python3-venv")?;
        let install = "-m pip install --quiet --disable-pip-version-check --no-compile --requirement";
        run(Command::new(&python).args(install.split(' ')).arg(root().join(PYTHON_REQUIREMENTS)))?;
        fs::write(record, "")?;
    }
    Ok(python)
}

/// The path of `program` in the cache's folder of this name, which `install` fills if it is not there.
fn ensure(name: &str, program: &str, what: &str, install: impl FnOnce(&Path) -> Command) -> Result<PathBuf> {
    let home = cache()?.join(name);
    if !home.join(program).is_file() {
        eprintln!("Installing {what}.");
        run(&mut install(&home))?;
    }
    Ok(home.join(program))
}

fn executable(path: &str) -> String {
    format!("{path}{}", env::consts::EXE_SUFFIX)
}

fn locked_version(package: &str) -> Result<String> {
    let id = output(command("cargo pkgid").arg(package)).with_context(|| format!("Cargo.lock has no {package}"))?;
    Ok(id.rsplit('@').next().unwrap_or_default().to_owned())
}
