//! `cargo xtask`: everything that a developer runs besides cargo itself.

mod tables;

use clap::Parser;

#[derive(Parser)]
enum Task {
    /// Regenerate the instruction tables from LLVM 22.
    Tables(tables::Options),
}

fn main() -> anyhow::Result<()> {
    match Task::parse() {
        Task::Tables(options) => tables::run(&options),
    }
}
