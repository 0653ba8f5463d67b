//! `cargo xtask test`: every check of the workspace, in stages.

use anyhow::Result;
use clap::ValueEnum;

use crate::browsers::{self, CHROMEDRIVER, CHROMIUM, FIREFOX};
use crate::shell::{command, run as run_command};
use crate::site::{self, Dist};
use crate::toolchain::{Toolchain, WASM_TARGET};
use crate::{python, tools};

#[derive(clap::Args)]
pub struct Options {
    /// The stages to run; all of them if none is named.
    stages: Vec<Stage>,
    #[command(flatten)]
    dist: Dist,
    /// Arguments for Playwright or pytest, such as a file's name.
    #[arg(last = true)]
    arguments: Vec<String>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Stage {
    /// rustfmt.
    Format,
    /// Clippy on the native code, with warnings denied.
    Clippy,
    /// Clippy on the code that is built for the browser.
    ClippyWasm,
    /// Biome and tsc.
    Typescript,
    /// Ruff, and mypy on the Python package.
    Python,
    /// cargo test.
    Native,
    /// The tests of the Python package.
    Pytest,
    /// The wasm-bindgen tests of the machine and the web crate, in headless Chromium.
    Wasm,
    /// Playwright, against the built site.
    E2e,
}

pub fn run(options: &Options) -> Result<()> {
    let stages = if options.stages.is_empty() { Stage::value_variants() } else { &options.stages };
    stages.iter().try_for_each(|stage| match stage {
        Stage::Format => run_command(&mut command("cargo fmt --all --check")),
        Stage::Clippy => clippy(),
        Stage::ClippyWasm => clippy_wasm(),
        Stage::Typescript => typescript(),
        Stage::Python => python::lint(),
        Stage::Native => run_command(&mut command("cargo test --workspace --no-fail-fast")),
        Stage::Pytest => python::test(&options.arguments),
        Stage::Wasm => wasm_tests(),
        Stage::E2e => site::playwright(options.dist.build(), "tests", [&CHROMIUM, &FIREFOX], &options.arguments),
    })
}

fn clippy() -> Result<()> {
    run_command(&mut command("cargo clippy --workspace --all-targets -- -D warnings"))?;
    run_command(&mut command("cargo clippy -p wavestep-bindgen --features program -- -D warnings"))
}

fn clippy_wasm() -> Result<()> {
    let mut clippy = Toolchain::ensure()?.command("cargo clippy -p wavestep-web -p wavestep-machine --all-targets")?;
    run_command(clippy.args(["--target", WASM_TARGET, "--", "-D", "warnings"]))
}

fn typescript() -> Result<()> {
    tools::ensure_npm_packages()?;
    run_command(&mut command("npm run --silent lint"))?;
    run_command(&mut command("npm run --silent types"))
}

fn wasm_tests() -> Result<()> {
    let [_, chromedriver] = browsers::ensure([&CHROMIUM, &CHROMEDRIVER])?;
    let (toolchain, runner) = (Toolchain::ensure()?, tools::wasm_test_runner()?);
    ["wavestep-machine", "wavestep-web"].into_iter().try_for_each(|package| {
        let mut test = toolchain.command(&format!("cargo test --package {package} --target {WASM_TARGET}"))?;
        test.env("CARGO_TARGET_WASM32_UNKNOWN_UNKNOWN_RUNNER", &runner).env(CHROMEDRIVER.variable, &chromedriver);
        run_command(test.env("WASM_BINDGEN_USE_BROWSER", "1").env("WASM_BINDGEN_TEST_TIMEOUT", "300"))
    })
}
