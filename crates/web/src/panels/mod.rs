//! The parts of the page. Each has a module here, a style sheet in `static/styles/panels/` and a spec in `e2e/`.

pub mod buffers;
pub mod controls;
pub mod events;
mod inspector;
pub mod instruction;
pub mod launch;
pub mod listing;
pub mod memory;
pub mod origin;
pub mod problems;
pub mod registers;
pub mod rewrite;
pub mod source;
pub mod stops;
pub mod traps;
pub mod waves;
