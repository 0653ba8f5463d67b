//! `cargo xtask dist` and `serve`: the static site, built by Trunk, and Playwright runs against it.

use std::path::PathBuf;
use std::process::Command;

use anyhow::Result;

use crate::browsers::{self, Browser};
use crate::shell::{command, root, run};
use crate::toolchain::{Toolchain, ensure_npm_packages};

#[derive(clap::Args, Clone, Copy, Default)]
pub struct Build {
    /// Build without optimisation, into target/web/site: seconds in place of minutes, but large and slow.
    #[arg(long)]
    pub quick: bool,
}

#[derive(clap::Args)]
pub struct Serve {
    #[command(flatten)]
    build: Build,
    /// The port on 127.0.0.1.
    #[arg(long, default_value_t = 8080)]
    port: u16,
}

impl Build {
    pub fn folder(self) -> PathBuf {
        root().join(if self.quick { "target/web/site" } else { "dist" })
    }

    fn trunk(self, subcommand: &str) -> Result<Command> {
        ensure_npm_packages()?;
        let mut trunk = Toolchain::ensure()?.trunk(subcommand)?;
        trunk.arg("--dist").arg(self.folder());
        trunk
            .env("WAVESTEP_XTASK", std::env::current_exe()?)
            .env("WAVESTEP_XZ_LEVEL", if self.quick { "0" } else { "6" });
        // A quick build gives page and worker the same features, so that they share one build of the core.
        if !self.quick {
            trunk.args(["--release=true", "--no-default-features=true"]);
        }
        Ok(trunk)
    }
}

pub fn dist(build: Build) -> Result<()> {
    run(&mut build.trunk("build")?)
}

pub fn serve(options: &Serve) -> Result<()> {
    run(options.build.trunk("serve")?.args(["--port", &options.port.to_string()]))
}

/// Builds the site and runs a project of `playwright.config.ts` on it, in these browsers.
pub fn playwright<const N: usize>(
    build: Build,
    project: &str,
    browsers: [&Browser; N],
    arguments: &[String],
) -> Result<()> {
    let paths = browsers::ensure(browsers)?;
    dist(build)?;
    let mut playwright = command("npx playwright test");
    playwright.arg(format!("--project={project}")).args(arguments).env("WAVESTEP_SITE", build.folder());
    run(playwright.envs(browsers.map(|browser| browser.variable).into_iter().zip(paths)))
}
