//! Waves, memory, dispatch, traps, and what each instruction does.

pub mod float;
pub mod matrix;
pub mod registers;
pub mod vector;
