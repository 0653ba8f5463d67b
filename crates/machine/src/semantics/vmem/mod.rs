//! What the vector memory and LDS instructions do.
//!
//! An instruction is an action at a kind of address, in any combination. `address` finds and checks where each piece of
//! each lane lies, and `reference` then moves the pieces one at a time.

pub mod access;
pub mod accessor;
pub mod action;
pub mod address;
pub mod atomic;
pub mod element;
mod exchange;
mod format;
mod reference;
pub mod transpose;
