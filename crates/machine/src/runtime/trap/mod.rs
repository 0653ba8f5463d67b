//! Traps, as the hardware and the driver take them, and the handler that a launch gets by default.

pub mod builtin;
mod damage;
mod entry;
mod record;
