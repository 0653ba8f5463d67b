//! Wavestep in the browser: a page that shows state and sends commands, and a worker that holds the core's session.
//!
//! The page's modules use only those before them: `kit` (controls that know nothing of Wavestep's state), `app` (that
//! state, and the way to the worker), `panels`, and `shell` (the layout around them).
#![cfg(target_arch = "wasm32")]

mod envelope;
pub mod worker;

#[cfg(feature = "page")]
mod app;
#[cfg(feature = "page")]
mod kit;
#[cfg(feature = "page")]
mod panels;
#[cfg(feature = "page")]
pub mod shell;
