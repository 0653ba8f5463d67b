//! `cargo xtask`: everything that a developer runs besides cargo itself.

mod bench;
mod browsers;
mod compress;
mod shell;
mod site;
mod tables;
mod test;
mod toolchain;

use clap::Parser;

#[derive(Parser)]
enum Task {
    /// Build the site and serve it on loopback.
    Serve(site::Serve),
    /// Write the static site to dist/.
    Dist(site::Build),
    /// Run the linters, the type check and all tests.
    Test(test::Options),
    /// Measure the emulator against scalar loops on this host, and the page in Chromium.
    Bench(bench::Options),
    /// Regenerate the instruction tables from LLVM 22.
    Tables(tables::Options),
    #[command(hide = true)]
    Compress(compress::Options),
}

fn main() -> anyhow::Result<()> {
    match Task::parse() {
        Task::Serve(options) => site::serve(&options),
        Task::Dist(build) => site::dist(build),
        Task::Test(options) => test::run(&options),
        Task::Bench(options) => bench::run(&options),
        Task::Tables(options) => tables::run(&options),
        Task::Compress(options) => compress::run(&options),
    }
}
