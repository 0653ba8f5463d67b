//! Targets, encodings, the instruction tables, and what each instruction reads and writes.
//!
//! An [`Instruction`] is its words and a [`Form`]: a row of the tables in `tables/`. The form says where each
//! operand and modifier lies, and `decode`, `encode` and `rules` all work from it.

mod bit_fields;
mod bits;
mod decode;
mod effects;
mod encode;
mod encoding;
mod field;
mod flaw;
mod form;
pub mod image;
pub mod info;
mod instruction;
pub mod layout;
mod length;
mod operand;
mod register;
mod rules;
mod sample;
mod set;
mod source;
mod spec;
mod table;
mod target;

pub use decode::DecodeError;
pub use effects::{HIGH, LOW, Use, WHOLE};
pub use encode::{Encoder, Refusal, Setting};
pub use encoding::{Extension, Format};
pub use field::Field;
pub use flaw::Flaw;
pub use form::Form;
pub use instruction::Instruction;
pub use operand::{FIRST_INLINE_FLOAT, Operand, Role, Special, Type, Value, inline_bits, inline_integer};
pub use register::{Access, File, Registers, scalar};
pub use rules::Violation;
pub use set::Isa;
pub use source::SPECIALS;
pub use spec::{Class, Immediate, Kind, ModifierSpec, OperandSpec, Style};
pub use table::{all_mnemonics, is_alias, processors_with, synonyms};
pub use target::{
    Agprs, BufferRules, Capture, ComputeUnit, Errata, Family, Features, Figure, HalfWrite, Hazards, IssueCycles,
    LdsBanks, MatrixCore, Processor, Stepping, Target, TargetError, WaveSize,
};
