//! The fast paths of the vector ALU.

pub mod loops;
pub mod lower;
mod own;
mod rows;
