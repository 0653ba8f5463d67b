//! Rewrite passes, their placement, and the comparison of before and after. `docs/rewrites.md` is the manual.
//!
//! A [`Pass`] looks at a [`Site`] and emits into a [`Body`]. `apply` gathers those answers, `place` finds room for
//! them, and `scratch` raises the register counts to match. `compare` lines the result up with the input, and `verify`
//! runs both. `text` puts waits and nops into assembly source, where nothing need keep its address.

mod apply;
mod body;
mod compare;
mod pass;
mod passes;
mod place;
mod scratch;
#[cfg(test)]
mod tests;
mod text;
mod verify;

pub use apply::{Patch, Position, Refusal, Rewritten};
use body::{Body, Guard};
pub use compare::{AFTER, BEFORE, Comparison, Cost, FailedAssertion, OperandPair, Row, RowKind, Side, Strictness};
use pass::{Configured, Outcome, Site};
pub use pass::{Pass, Rule, Scope, Subject};
pub use passes::{Choice, PASSES, Selection, find_place, find_typed_place, name_of_place};
pub use text::{EditedText, SourceText};
pub use verify::{
    Change, Compared, Conclusion, Difference, DifferenceIn, OutputDifference, Pair, Tolerance, Verdict, Verifier, Write,
};
