//! `wavestep-bindgen MODULE FOLDER` does what `wasm-bindgen --target web MODULE --out-dir FOLDER` does, and builds in
//! a fraction of the time, since it has no test runner with a web server and an HTTP client.

use anyhow::{Result, bail};
use wasm_bindgen_cli_support::Bindgen;

fn main() -> Result<()> {
    let [_, module, folder] = &std::env::args_os().collect::<Vec<_>>()[..] else {
        bail!("usage: wavestep-bindgen MODULE FOLDER");
    };
    Bindgen::new().input_path(module).web(true)?.typescript(false).generate(folder)
}
