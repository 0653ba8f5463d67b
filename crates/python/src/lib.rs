//! `wavestep._native`: the typed API for Python. `python/wavestep/_native.pyi` has its types.
//!
//! A launch comes in as the text of a launch file and a report goes out as the command line's JSON, so the two cannot
//! disagree. All that knows numpy or Triton is in `python/wavestep`.

mod error;
mod files;
mod job;
mod run;

#[pyo3::pymodule(name = "_native")]
mod native {
    use std::collections::BTreeMap;

    use pyo3::prelude::*;
    use wavestep_core::api::{self, Target};
    use wavestep_core::report;

    use crate::error::refused;
    #[pymodule_export]
    use crate::job::Job;
    #[pymodule_export]
    use crate::run::Bookmark;

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
    #[pymodule_export]
    const DEFAULT_BASE: &str = api::DEFAULT_BASE;

    #[pyfunction]
    fn is_link(text: &str) -> bool {
        api::is_link(text)
    }

    #[pyfunction]
    fn printable(text: &str) -> String {
        report::printable_lines(text)
    }

    #[pyfunction]
    fn tensor_descriptor(fields: BTreeMap<String, u64>) -> PyResult<Vec<u8>> {
        api::tensor_descriptor_bytes(&fields).map_err(refused)
    }

    /// The processor's name, the lanes of its usual wave, and its bytes of LDS.
    #[pyfunction]
    fn describe_target(name: &str) -> PyResult<(&'static str, usize, u32)> {
        let target: Target = name.parse().map_err(refused)?;
        Ok((target.name(), target.default_wave().lanes(), target.features().lds_bytes))
    }
}
