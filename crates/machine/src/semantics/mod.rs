//! What each instruction means, stated plainly. This is the reference: it runs every instruction by itself, and it
//! never imports the engine, whose fast paths the tests hold against it.

pub mod allocation;
pub mod fidelity;
pub mod float;
pub mod matrix;
pub mod op;
pub mod salu;
pub mod smem;
pub mod tensor;
pub mod valu;
pub mod vmem;
