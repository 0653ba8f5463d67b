//! How a session follows its document: what is worked out again after a change, and what moves along with it.

pub mod anchors;
pub mod filling;
pub mod input;
pub mod resuming;
mod stages;
