//! Keeping the user's work: the undo history, and the records of the browser's storage.

pub(super) mod messages;
mod records;
mod undo;

pub use self::messages::*;
pub(super) use self::records::Records;
pub(super) use self::undo::History;
