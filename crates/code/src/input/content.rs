//! The kinds of thing that an input can hold.

use super::blob::Blob;
use super::{inline_asm, listing, source};
use crate::object::Container;

/// What an input holds, before a target is known.
#[derive(Debug)]
pub enum Content {
    Binary(Container),
    /// Bare code: one run of it, or several with names.
    Code(Vec<Blob>),
    Sources(Vec<source::Source>),
    InlineAsm(Vec<inline_asm::Statement>),
    Listing(listing::Paste),
    /// A crash dump that has registers and no code.
    Nothing,
}
