//! Targets, encodings, the instruction tables, and what each instruction reads and writes.

mod field;
mod instruction;
pub mod layout;
mod operand;
mod register;
mod target;

pub use field::Field;
pub use instruction::{Access, DecodeError, Extension, Format, Instruction, Isa};
pub use operand::{Operand, Role, Special, Type, Value};
pub use register::{File, Registers, scalar};
pub use target::{Family, Processor, Target, TargetError, WaveSize};
