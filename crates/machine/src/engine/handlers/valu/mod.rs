//! The fast paths of the vector ALU.

mod carries;
mod chunk;
pub mod loops;
pub mod lower;
mod own;
mod prepare;
mod rows;
