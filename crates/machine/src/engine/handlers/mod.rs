//! The handlers of micro-ops, and the choice of one for an instruction.

pub mod smem;
pub mod valu;
pub mod vmem;
