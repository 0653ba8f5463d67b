//! Reads and writes AMD GPU code: instructions, code objects, assembly, and whatever a user pastes.
//!
//! This crate is a part of `wavestep-core`, and has no stable API. Depend on that crate, not on this one.
#![doc(hidden)]

// A module uses only those listed before it.
pub mod narrowing;
pub mod order;
pub mod sliced;

pub mod isa;

pub mod object;

pub mod syntax;

pub mod input;
