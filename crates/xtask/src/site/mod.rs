//! `cargo xtask dist` and `serve`: the static site, and Playwright runs against it.

mod build;
mod compress;
mod serve;

use anyhow::Result;

pub use self::build::Build;
pub use self::serve::{Serve, serve};
use crate::browsers::{self, Browser};
use crate::shell::{command, run};

#[derive(clap::Args, Clone, Copy)]
pub struct Dist {
    /// Build without optimisation, into target/web/site: seconds in place of minutes, but large and slow.
    #[arg(long)]
    quick: bool,
}

impl Dist {
    pub fn build(self) -> Build {
        if self.quick { Build::Quick } else { Build::Release }
    }
}

/// Builds the site and runs a project of `playwright.config.ts` on it, in these browsers.
pub fn playwright<const N: usize>(
    build: Build,
    project: &str,
    browsers: [&Browser; N],
    arguments: &[String],
) -> Result<()> {
    let paths = browsers::ensure(browsers)?;
    build.run()?;
    let mut playwright = command("npx playwright test");
    playwright.arg(format!("--project={project}")).args(arguments).env("WAVESTEP_SITE", build.folder());
    run(playwright.envs(browsers.map(|browser| browser.variable).into_iter().zip(paths)))
}
