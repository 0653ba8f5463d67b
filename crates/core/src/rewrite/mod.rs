//! Rewrite passes, their placement, and the comparison of before and after. `docs/rewrites.md` is the manual.
//!
//! A [`Pass`] looks at a [`Site`] and emits into a [`Body`]. `apply` gathers those answers, `place` finds room for them,
//! and `scratch` raises the register counts to match.

mod apply;
mod body;
mod jump;
mod pass;
mod passes;
mod place;
mod scratch;
mod sleds;

pub use apply::{Patch, Refusal, Rewritten, rewrite};
use body::Body;
use pass::{Configured, Outcome, Site, Subject};
pub use pass::{Pass, Rule, Scope};
pub use passes::{Choice, PASSES, Selection};
