//! Floating point as the GPU does it, with the same bits on every host.

mod mode;

pub use mode::{Exceptions, Mode, Rounding};
