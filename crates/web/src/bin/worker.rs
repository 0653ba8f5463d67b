//! The worker's binary, which is built for speed.

fn main() {
    #[cfg(target_arch = "wasm32")]
    wavestep_web::worker::start();
}
