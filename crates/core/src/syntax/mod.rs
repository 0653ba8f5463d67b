//! Text to and from instructions and programs.

mod cursor;
mod diagnostic;
pub mod instruction;

pub use cursor::Cursor;
pub use diagnostic::{Diagnostic, Severity};
