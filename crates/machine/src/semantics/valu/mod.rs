//! What the vector ALU instructions do.
//!
//! An operation is the arithmetic of one lane. Lowering turns an instruction into one or two steps, each an operation
//! with its operands resolved: a packed or VOPD instruction is two. A step applies EXEC, DPP and the modifiers around
//! its operation. The few instructions that do not fit this mould are in `wave`, `scaled` and [`crate::matrix`].

pub(crate) mod dpp;
mod lowering;
pub(crate) mod op;
pub(crate) mod operand;
pub(crate) mod operation;
pub(crate) mod operations;
mod output;
pub(crate) mod row;
mod scaled;
pub(crate) mod step;
pub(crate) mod wave;

pub use self::dpp::dpp_source;
pub use self::op::signature;
pub use self::operation::ValueType;
pub use self::operations::{have_same_meaning, other_names};
