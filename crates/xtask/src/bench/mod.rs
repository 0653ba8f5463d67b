//! `cargo xtask bench`: the emulator's speed and memory. `docs/performance.md` has the method.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};
use wait4::Wait4;

use crate::shell::{self, command, root};
use crate::{browsers, site};

const TURNS: usize = 7;
const WAVESTEP: &str = "target/release/wavestep";
const HOST_LOOPS: &str = "target/bench/host-loops";

#[derive(clap::Args)]
pub struct Options {
    /// Leave out the site's build and the figures from Chromium.
    #[arg(long)]
    native: bool,
}

/// A kernel of `kernels/`, whose arguments are the buffers `out`, `a` and `b`, and the number `size`.
struct Workload {
    name: &'static str,
    grid: [u64; 2],
    workgroup: [u64; 2],
    /// The elements of `out`, and those of each input.
    counts: [u64; 2],
    input_type: &'static str,
}

const fn linear(name: &'static str, items: u64, counts: [u64; 2], input_type: &'static str) -> Workload {
    Workload { name, grid: [items, 1], workgroup: [256, 1], counts, input_type }
}

const fn square(name: &'static str, size: u64, input_type: &'static str) -> Workload {
    Workload { name, grid: [size, size], workgroup: [16, 16], counts: [size * size; 2], input_type }
}

/// One wave for each 32 x 32 of a 512 x 512 product.
const fn matrix(name: &'static str, lanes: u64) -> Workload {
    Workload { name, grid: [16 * lanes, 16], workgroup: [lanes, 1], ..square(name, 512, "f16") }
}

const GENERAL: [Workload; 5] = [
    linear("saxpy", 1 << 22, [1 << 22; 2], "f32"),
    square("matmul", 384, "f32"),
    linear("reduce", 1 << 19, [1 << 11, 1 << 22], "u32"),
    square("mandelbrot", 512, "u32"),
    linear("hash", 1 << 18, [1 << 18; 2], "u32"),
];
const MATRIX: [Workload; 2] = [matrix("mfma", 64), matrix("wmma", 32)];
const LARGE: Workload = linear("saxpy", 1 << 24, [1 << 24; 2], "f32");

fn folder() -> PathBuf {
    root().join("target/bench")
}

fn printed(command: &mut Command) -> Result<String> {
    let Output { status, stdout, stderr } = command.output()?;
    ensure!(status.success(), "{command:?} failed: {}", String::from_utf8_lossy(&[stdout, stderr].concat()));
    Ok(String::from_utf8(stdout)?.trim().to_owned())
}

impl Workload {
    /// The `wavestep` command for this kernel and its launch.
    fn command(&self, subcommand: &str) -> Result<Command> {
        let input = |name| json!({"name": name, "type": self.input_type, "count": self.counts[1], "init": "random"});
        // Contents other than zero, so that the pages of `out` exist before the clock starts, as the host's do.
        let out = json!({"name": "out", "count": self.counts[0], "fill": 1});
        let launch = json!({
            "grid": self.grid,
            "workgroup": self.workgroup,
            "buffers": [out, input("a"), input("b")],
            "args": [{"buffer": "out"}, {"buffer": "a"}, {"buffer": "b"}, {"u32": self.grid[0]}],
        });
        let launch_file = folder().join("launch.json");
        fs::write(&launch_file, launch.to_string())?;
        let source = Path::new("crates/xtask/src/bench/kernels").join(self.name).with_extension("s");
        let mut command = command(WAVESTEP);
        command.arg(subcommand).arg(source).arg("--launch").arg(launch_file);
        Ok(command)
    }

    /// Prints a row, adds the run to those for the browser, and gives its ratio.
    fn measure(&self, for_browser: &mut Vec<Value>) -> Result<f64> {
        let (mut seconds, mut host_seconds, mut instructions) = (f64::INFINITY, f64::INFINITY, 0.0);
        for _ in 0..TURNS {
            let report: Value = printed(self.command("run")?.arg("--json").arg("--out").arg(folder()))?.parse()?;
            let figure = |name: &str| report[name].as_f64().with_context(|| format!("the report lacks `{name}`"));
            (seconds, instructions) = (seconds.min(figure("seconds")?), figure("instructions")?);
            host_seconds = host_seconds.min(printed(command(HOST_LOOPS).arg(self.name).arg(folder()))?.parse()?);
        }
        let (name, rate, ratio) = (self.name, instructions / seconds / 1e6, seconds / host_seconds);
        println!("{name:12}{instructions:14}{rate:12.1}{:10.2}{:10.2}{ratio:8.2}", seconds * 1e3, host_seconds * 1e3);
        let link = printed(&mut self.command("link")?)?;
        for_browser.push(json!({"name": name, "link": link}));
        Ok(ratio)
    }

    fn megabytes_beyond_buffers(&self) -> Result<f64> {
        let usage = self.command("run")?.stdout(Stdio::null()).spawn()?.wait4()?;
        ensure!(usage.status.success(), "{} did not complete", self.name);
        let buffers = 4 * (self.counts[0] + 2 * self.counts[1]);
        Ok((usage.rusage.maxrss as f64 - buffers as f64) / 1e6)
    }
}

pub fn run(options: &Options) -> Result<()> {
    fs::create_dir_all(folder())?;
    shell::run(&mut command("cargo build --release --package wavestep"))?;
    let scalar = "rustc --edition 2024 -C opt-level=3 -C no-vectorize-loops -C no-vectorize-slp";
    shell::run(command(scalar).args(["crates/xtask/src/bench/host.rs", "-o", HOST_LOOPS]))?;

    println!("{:12}{:>14}{:>12}{:>10}{:>10}{:>8}", "kernel", "instructions", "million/s", "ms", "host ms", "ratio");
    let mut for_browser = Vec::new();
    let mut ratios = |workloads: &[Workload]| -> Result<Vec<f64>> {
        workloads.iter().map(|workload| workload.measure(&mut for_browser)).collect()
    };
    let (general, matrix) = (ratios(&GENERAL)?, ratios(&MATRIX)?);
    let goals = [
        ("geometric mean of the first five ratios", general.iter().product::<f64>().powf(0.2), 8.0),
        ("larger ratio of the f16 matrix multiplies", matrix.into_iter().fold(0.0, f64::max), 1.0),
        ("MB beyond the buffers for 16 million work-items", LARGE.megabytes_beyond_buffers()?, 100.0),
    ];
    goals.iter().for_each(|(what, figure, goal)| println!("{what}: {figure:.2} (goal: at most {goal})"));

    fs::write(folder().join("kernels.json"), Value::from(for_browser).to_string())?;
    if !options.native {
        site::playwright(site::Build::default(), "bench", [&browsers::CHROMIUM], &[])?;
    }
    ensure!(goals.iter().all(|(_, figure, goal)| figure <= goal), "a goal was missed");
    Ok(())
}
