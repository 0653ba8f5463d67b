//! Loads and stores, a whole wave at a time.
//!
//! The [`address`] stage turns an instruction's registers into a space, a base and an offset for each lane. The
//! [`mover`] then moves the data, in runs of lanes if the offsets have a [`pattern`]. [`general`] joins the two for any
//! load or store, and records it for observers. [`lower`] compiles the same two into handlers for the commonest ones.
//! What they decline goes to the reference, a lane at a time.

mod address;
pub mod general;
pub mod lower;
mod mover;
mod pattern;
pub mod recorded;
