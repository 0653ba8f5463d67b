//! `cargo xtask conformance`: the suites of `tests/conformance/`, which hold `wavestep` against LLVM 22.

use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::sync::Mutex;
use std::time::Instant;
use std::{env, thread};

use anyhow::{Result, bail, ensure};

use crate::shell::{self, PYTHON, command, output};

/// Each run: a file's name without `.py`, and any arguments. The longest come first.
const RUNS: &[&str] = &[
    "isa",
    "kernels",
    "false_alarms",
    "source",
    "host",
    "programs",
    "programs --seed 3",
    "spare_bits",
    "rewrite",
    "costs",
    "findings",
    "everyday",
    "traps",
    "buffers",
    "arrays",
    "tensors",
    "inputs",
    "safety",
    "corners",
    "reports",
];

/// The programs that the suites call, by their Debian package.
const PACKAGES: [(&str, &[&str]); 4] = [
    (
        "llvm-22",
        &[
            "llvm-mc-22",
            "llvm-objdump-22",
            "llvm-objcopy-22",
            "llvm-readelf-22",
            "llvm-symbolizer-22",
            "llvm-extract-22",
        ],
    ),
    ("clang-22", &["clang-22"]),
    ("clang-tools-22", &["clang-offload-bundler-22"]),
    ("lld-22", &["ld.lld-22"]),
];

/// A suite's exit status when its arguments leave it no case.
const NO_CASES: i32 = 3;

#[derive(clap::Args)]
pub struct Options {
    /// The suites to run, such as `kernels`; all of them if none is named.
    suites: Vec<String>,
    /// Test this program, and do not build one.
    #[arg(long)]
    bin: Option<PathBuf>,
    /// Arguments for each suite, such as `--target gfx942`, `--only saxpy` or `--help`.
    #[arg(last = true)]
    arguments: Vec<String>,
}

pub fn run(Options { suites, bin, arguments }: &Options) -> Result<()> {
    let runs = choose(suites, arguments)?;
    ensure_tools()?;
    let wavestep = bin.as_ref().map_or_else(build_release, |bin| Ok(std::path::absolute(bin)?))?;
    let (queue, outcomes) = (Mutex::new(runs.iter()), Mutex::new(Vec::new()));
    let next = || queue.lock().unwrap().next();
    let work = || {
        while let Some(&line) = next() {
            let started = Instant::now();
            let done = suite(line, &wavestep).args(arguments).output();
            let status = done.as_ref().ok().and_then(|done| done.status.code());
            let text = done.map_or_else(|error| error.to_string(), |done| describe(&done, runs.len() == 1));
            println!("{line} ({} s): {text}", started.elapsed().as_secs());
            outcomes.lock().unwrap().push((line, status));
        }
    };
    eprintln!("Running {}. The first run compiles kernels and asks LLVM for instructions.", runs.join(", "));
    let cores = thread::available_parallelism()?.get();
    thread::scope(|scope| (0..cores).for_each(|_| _ = scope.spawn(work)));
    let mut outcomes = outcomes.into_inner()?;
    outcomes.retain(|(_, status)| *status != Some(NO_CASES));
    ensure!(!outcomes.is_empty(), "no case matches these arguments");
    let failed: Vec<_> = outcomes.iter().filter(|(_, status)| *status != Some(0)).map(|(line, _)| *line).collect();
    ensure!(failed.is_empty(), "these suites failed: {}", failed.join(", "));
    Ok(())
}

fn name_of(run: &str) -> &str {
    run.split(' ').next().unwrap_or_default()
}

fn choose(suites: &[String], arguments: &[String]) -> Result<Vec<&'static str>> {
    let names: Vec<_> = RUNS.iter().copied().filter(|run| name_of(run) == *run).collect();
    if let Some(unknown) = suites.iter().find(|suite| !names.contains(&suite.as_str())) {
        bail!("there is no suite `{unknown}`. The suites are {}", names.join(", "));
    }
    // The user's arguments take the place of ours.
    let runs = if arguments.is_empty() { RUNS } else { &names };
    Ok(runs.iter().copied().filter(|run| suites.is_empty() || suites.iter().any(|it| it == name_of(run))).collect())
}

/// A suite that passes beside others shows only its last line, which has its counts.
fn describe(done: &Output, is_alone: bool) -> String {
    let printed = String::from_utf8_lossy(&[&done.stdout[..], &done.stderr].concat()).into_owned();
    match done.status.code() {
        Some(NO_CASES) => "no case matches".into(),
        Some(0) if is_alone => format!("ok\n{}", printed.trim_end()),
        Some(0) => format!("ok, {}", printed.lines().last().unwrap_or_default()),
        _ => format!("FAILED\n{}", printed.trim_end()),
    }
}

/// The command of a line like those of [`RUNS`].
pub fn suite(line: &str, wavestep: &Path) -> Command {
    let mut python = command(&format!("{PYTHON} -B tests/conformance/{}.py", name_of(line)));
    python.args(line.split(' ').skip(1)).arg("--bin").arg(wavestep);
    python
}

pub fn build_release() -> Result<PathBuf> {
    shell::run(&mut command("cargo build --release --package wavestep"))?;
    Ok(shell::target_folder().join("release/wavestep").with_extension(env::consts::EXE_EXTENSION))
}

pub fn ensure_tools() -> Result<()> {
    let (mut programs, mut packages) = (Vec::new(), Vec::new());
    for (package, needed) in PACKAGES {
        let missing: Vec<_> = needed.iter().copied().filter(|program| which::which(program).is_err()).collect();
        packages.extend((!missing.is_empty()).then_some(package));
        programs.extend(missing);
    }
    if output(command(PYTHON).args(["-c", "import sys; assert sys.version_info >= (3, 11)"])).is_none() {
        programs.push("Python 3.11 or later");
        packages.push("python3");
    }
    ensure!(
        programs.is_empty(),
        "the suites need these, which are not on PATH: {}. On Debian, run\n\n    sudo apt-get install -y {}\n\n\
         Elsewhere, install LLVM 22 with clang and lld, and link each program to its name with -22 on PATH",
        programs.join(", "),
        packages.join(" ")
    );
    Ok(())
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;
    use crate::shell::root;

    #[test]
    fn every_suite_is_run_or_is_a_benchmark() {
        let files = fs::read_dir(root().join("tests/conformance")).unwrap().map(|entry| entry.unwrap().path());
        let is_suite = |path: &PathBuf| fs::read_to_string(path).is_ok_and(|text| text.contains("\"__main__\""));
        let mut found: Vec<_> =
            files.filter(is_suite).map(|it| it.file_stem().unwrap().display().to_string()).collect();
        found.retain(|name| !name.starts_with("bench"));
        found.sort();
        let mut listed = choose(&[], &["--help".into()]).unwrap();
        listed.sort_unstable();
        assert_eq!(found, listed);
    }

    #[test]
    fn a_named_suite_has_all_its_runs_unless_arguments_are_given() {
        let programs = ["programs".to_owned()];
        assert_eq!(choose(&programs, &[]).unwrap(), ["programs", "programs --seed 3"]);
        assert_eq!(choose(&programs, &["--seed=7".into()]).unwrap(), ["programs"]);
        assert!(choose(&["kernel".into()], &[]).unwrap_err().to_string().contains("kernels"));
    }
}
