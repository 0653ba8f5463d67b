//! Lets cargo alone link the module on macOS too, as `cargo xtask test` does.

fn main() {
    pyo3_build_config::add_extension_module_link_args();
}
