//! Loads and stores, a whole wave at a time.
//!
//! [`lower`] gives the commonest ones a handler from [`contiguous`], for offsets that have a [`pattern`]. All others
//! take the [`general`] path. There the [`address`] stage turns an instruction's registers into a space, a base and an
//! offset for each lane, and the [`mover`] moves the data through a [`window`]. What that declines goes to the
//! reference, a lane at a time. [`recorded`] uses the same parts for an instruction that is watched.

mod address;
mod contiguous;
pub mod general;
pub mod lower;
mod mover;
mod pattern;
pub mod recorded;
mod window;
