//! What a GPU holds: waves, their registers, workgroups and memory. Nothing here runs an instruction.

pub mod access;
pub mod address;
pub mod barrier;
pub mod calls;
pub mod effects;
pub mod float_format;
pub mod footprint;
pub mod hash;
pub mod hwreg;
pub mod memory;
pub mod mode;
pub mod number;
pub mod registers;
pub mod shape;
pub mod trap;
pub mod wave;
pub mod workgroup;
