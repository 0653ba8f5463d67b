//! Runs code fast. Instructions are decoded a block at a time into micro-ops, whose handlers do the usual case and
//! leave all else to [`crate::semantics`].

pub mod block;
pub mod block_cache;
pub mod handlers;
pub mod interpreter;
pub mod lower;
pub mod machine;
pub mod micro_op;
pub mod operands;
pub mod round;
pub mod run_context;
pub mod run_counts;
pub mod salu;
pub mod simd;
pub mod turn;
pub mod watched;
