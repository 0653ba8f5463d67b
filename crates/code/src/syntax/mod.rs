//! Text to and from instructions and programs.

mod assembler;
mod cursor;
mod diagnostic;
pub mod escapes;
mod export;
mod export_lines;
mod float;
pub mod instruction;
mod kernel_block;
mod listing;
mod pc_relative;
#[cfg(test)]
mod tests;
mod yaml;

pub use assembler::{
    Assembly, Environment, IncludedFile, Statements, assemble, assemble_in, lines_with, named_target, quoted_length,
};
pub use cursor::{Cursor, is_name_byte};
pub use diagnostic::{Diagnostic, Severity, quote};
pub use export::export;
pub use listing::{Listing, Row, padded_words};
pub use pc_relative::{Half, PcRelative, find_pc_relative};
