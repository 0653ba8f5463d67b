//! The fast paths of the vector ALU.

mod chunk;
pub mod loops;
pub mod lower;
mod own;
mod prepare;
mod rows;
