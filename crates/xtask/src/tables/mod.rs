//! Generates the instruction tables by questioning LLVM 22.

#[derive(clap::Args)]
pub struct Options {
    /// Write nothing, and fail if the committed tables are stale.
    #[arg(long)]
    check: bool,
}

pub fn run(options: &Options) -> anyhow::Result<()> {
    anyhow::bail!("the table generator is not implemented (check: {})", options.check)
}
