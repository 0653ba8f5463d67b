//! Text to and from instructions and programs.

mod assembler;
mod cursor;
mod diagnostic;
mod export;
pub mod instruction;
mod listing;

pub use assembler::{Assembly, assemble};
pub use cursor::Cursor;
pub use diagnostic::{Diagnostic, Severity};
pub use export::export;
pub use listing::{Listing, Row};
