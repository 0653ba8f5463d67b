//! Everything in Wavestep that knows the GPU. It uses no files, clock, threads or browser.

// A module uses only those listed before it.
mod isa;

mod object;

mod syntax;

mod input;

mod machine;

mod analysis;

mod debugger;

mod rewrite;

mod document;

#[doc(hidden)]
pub mod session;
