//! Text to and from instructions and programs.

mod assembler;
mod cursor;
mod diagnostic;
pub mod escapes;
mod export;
pub mod instruction;
mod kernel_block;
mod listing;
mod yaml;

pub use assembler::{Assembly, assemble, named_target, nearest, quote, target_of_triple};
pub use cursor::Cursor;
pub use diagnostic::{Diagnostic, Severity};
pub use export::export;
pub use listing::{Listing, Row};
