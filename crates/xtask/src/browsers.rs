//! Finds the browsers that the tests drive, and installs them where it has the right to.

use std::env;
use std::path::PathBuf;

use anyhow::{Result, bail};

use crate::shell::{command, output, run};

pub struct Browser {
    /// The environment variable that names the program, to us and to the Playwright tests.
    pub variable: &'static str,
    programs: &'static [&'static str],
    debian_package: &'static str,
}

pub const CHROMIUM: Browser = Browser {
    variable: "CHROMIUM",
    programs: &["chromium", "chromium-browser", "google-chrome"],
    debian_package: "chromium",
};
pub const CHROMEDRIVER: Browser =
    Browser { variable: "CHROMEDRIVER", programs: &["chromedriver"], debian_package: "chromium-driver" };
pub const FIREFOX: Browser =
    Browser { variable: "FIREFOX", programs: &["firefox-esr", "firefox"], debian_package: "firefox-esr" };

impl Browser {
    fn find(&self) -> Option<PathBuf> {
        let on_path = || self.programs.iter().find_map(|program| which::which(program).ok());
        env::var_os(self.variable).map(PathBuf::from).or_else(on_path)
    }
}

/// The paths of these browsers, in order.
pub fn ensure<const N: usize>(browsers: [&Browser; N]) -> Result<[PathBuf; N]> {
    let missing: Vec<_> = browsers.into_iter().filter(|browser| browser.find().is_none()).collect();
    if !missing.is_empty() {
        install(&missing)?;
    }
    Ok(browsers.map(|browser| browser.find().unwrap_or_else(|| browser.programs[0].into())))
}

fn install(missing: &[&Browser]) -> Result<()> {
    let packages = missing.iter().map(|browser| browser.debian_package).collect::<Vec<_>>().join(" ");
    let is_root = output(&mut command("id -u")).is_some_and(|user| user == "0");
    if !is_root || which::which("apt-get").is_err() {
        let variables = missing.iter().map(|browser| browser.variable).collect::<Vec<_>>().join(", ");
        bail!(
            "the browser tests need {packages}. On Debian, run\n\n    sudo apt-get install -y {packages}\n\n\
             Elsewhere, put the programs on PATH or name them in {variables}"
        );
    }
    run(&mut command("apt-get update"))?;
    run(command(&format!("apt-get install -y {packages}")).env("DEBIAN_FRONTEND", "noninteractive"))
}
