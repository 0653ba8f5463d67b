//! Lints and tests the Python code: the package `wavestep` and the conformance suites.

use std::env::consts::{DLL_EXTENSION, DLL_PREFIX, EXE_EXTENSION};
use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result};

use crate::shell::{command, root, run, target_folder};
use crate::tools;

const MODULE: &str = if cfg!(windows) { "python/wavestep/_native.pyd" } else { "python/wavestep/_native.abi3.so" };

pub fn lint() -> Result<()> {
    let python = tools::python()?;
    ["ruff format --check", "ruff check", "mypy"].into_iter().try_for_each(|line| run(&mut tool(&python, line)))
}

pub fn test(arguments: &[String]) -> Result<()> {
    let python = tools::python()?;
    // With these flags the crates have the features that `cargo test --workspace` gives them, and are built only once.
    run(&mut command("cargo build --workspace --all-targets"))?;
    let built = target_folder().join("debug");
    // A process that has the old module loaded would crash if that file were written to.
    let _ = fs::remove_file(root().join(MODULE));
    fs::copy(built.join(format!("{DLL_PREFIX}wavestep_python.{DLL_EXTENSION}")), root().join(MODULE))
        .context("cannot copy the extension module into the package")?;
    let mut pytest = tool(&python, "pytest");
    pytest.env("PYTHONPATH", root().join("python")).env("TRITON_CACHE_DIR", target_folder().join("triton"));
    run(pytest.env("WAVESTEP_BIN", built.join("wavestep").with_extension(EXE_EXTENSION)).args(arguments))
}

fn tool(python: &Path, line: &str) -> Command {
    let mut tool = Command::new(python);
    tool.current_dir(root()).arg("-m").args(line.split(' '));
    tool
}
