//! Floating point as the GPU does it, with the same bits on every host.
//!
//! [`Env`] has the operations. It works in integers, so that rounding modes, denormal flushing, NaN payloads and
//! exception flags owe nothing to the host. A *quick* `Env` uses the host's arithmetic instead, which compiles to SIMD,
//! and says when it cannot vouch for a result.

mod arithmetic;
mod convert;
mod dot;
mod elementary;
mod env;
mod mode;
mod order;
mod small;
#[cfg(test)]
mod tests;
mod types;
pub(crate) mod unfused;

pub(crate) use dot::{DotAdder, Factor};
pub use env::Env;
pub(crate) use order::Nans;
pub(crate) use small::Small;
pub use types::{Bf16, F16, F32, F64, Float, Host};

pub use crate::state::float_format::{Finite, FloatFormat, Number};
