//! The page's binary, which is built for size.

fn main() {
    #[cfg(target_arch = "wasm32")]
    wavestep_web::shell::start();
}
