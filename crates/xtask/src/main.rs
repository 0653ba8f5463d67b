//! `cargo xtask`: everything that a developer runs besides cargo itself.

mod bench;
mod browsers;
mod conformance;
mod python;
mod shell;
mod site;
mod tables;
mod test;
mod toolchain;
mod tools;

use clap::Parser;

#[derive(Parser)]
enum Task {
    /// Build the site and serve it on loopback.
    Serve(site::Serve),
    /// Write the static site to dist/.
    Dist(site::Dist),
    /// Run the linters, the type check and the tests that need no LLVM.
    Test(test::Options),
    /// Hold the command line against LLVM 22 and against kernels that it compiles.
    Conformance(conformance::Options),
    /// Measure the emulator against scalar C on this host, the assembler against LLVM, and the page in Chromium.
    Bench(bench::Options),
    /// Regenerate the instruction tables from LLVM 22.
    Tables(tables::Options),
}

fn main() -> anyhow::Result<()> {
    match Task::parse() {
        Task::Serve(options) => site::serve(&options),
        Task::Dist(dist) => dist.build().run(),
        Task::Test(options) => test::run(&options),
        Task::Conformance(options) => conformance::run(&options),
        Task::Bench(options) => bench::run(&options),
        Task::Tables(options) => tables::run(&options),
    }
}
