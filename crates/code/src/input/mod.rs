//! Whatever was pasted or dropped becomes a [`Program`](crate::object::Program).
//!
//! [`Input::open`] finds out what the bytes are and what is inside. [`Input::load`] decodes only the part chosen.

mod arrays;
mod binary;
mod blob;
mod choose;
mod content;
mod crash;
mod detect;
mod extract;
mod found;
mod hex;
mod includes;
mod inline_asm;
mod kernels;
mod listing;
mod load;
mod numbering;
mod open;
mod rank;
mod repair;
mod slices;
mod source;
mod sp3;
mod statement;
mod target;
#[cfg(test)]
mod tests;
mod text;
mod tokens;
mod types;

pub use choose::locate;
pub use crash::dumped_registers;
pub use includes::included_file;
pub use open::{Input, MAX_BYTES, MAX_BYTES_IN_PAGE, is_recognisable};
pub use text::decode_text;
pub use types::{Candidate, Choice, DumpExtent, DumpedRegister, Entry, InputError, Loaded, Problem, Reading};
