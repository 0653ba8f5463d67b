//! What the scalar instructions do, other than those that reach memory.

pub mod alu;
pub mod branch;
mod definition;
mod float;
mod hints;
mod hwreg;
pub mod op;
pub mod operands;
pub mod system;
pub mod table;
