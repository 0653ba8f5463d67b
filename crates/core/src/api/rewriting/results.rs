//! What the page and the command line say about results that differ.

use crate::api::expectation::show;
use crate::rewrite::{AFTER, BEFORE, OutputDifference};
use crate::text::{grouped, short_float};

/// So many ULPs are taken for rounding, in a type of 32 bits or more and in a narrower one. Our choice.
const ROUNDING_ULPS: [u64; 2] = [4, 1];

/// The most ULPs by which any element differs, if all are floats that are finite or else the same.
pub fn most_ulps<'a>(outputs: impl IntoIterator<Item = &'a OutputDifference>) -> Option<u64> {
    let of = |output: &OutputDifference| output.max_ulps.filter(|_| output.max_abs_error.is_finite());
    outputs.into_iter().map(of).reduce(|one, other| Some(one?.max(other?)))?
}

/// Whether another order of operations is the likely cause.
pub fn is_like_rounding(output: &OutputDifference) -> bool {
    most_ulps([output]).is_some_and(|ulps| ulps <= ROUNDING_ULPS[usize::from(output.element.size() < 4)])
}

/// What follows "differ".
pub fn extent(ulps: u64) -> String {
    match ulps {
        0 => "only in the sign of a zero or the bits of a NaN".into(),
        _ => format!("by at most {} ULP", grouped(ulps)),
    }
}

pub fn describe(output: &OutputDifference) -> String {
    let OutputDifference { name, element, differing, beyond, max_abs_error, .. } = output;
    let verb = if *differing == 1 { "differs" } else { "differ" };
    let (count, of, ty) = (grouped(*differing), grouped(output.elements), element.name());
    let extent = most_ulps([output]).map(|ulps| format!(" {}", extent(ulps))).unwrap_or_default();
    let failing = Some(beyond).filter(|&beyond| (1..*differing).contains(beyond));
    let failing = failing.map(|&it| format!(", {} of them beyond the tolerance", grouped(it))).unwrap_or_default();
    let worst = output.worst.as_ref().map(|(place, bits)| {
        let [old, new] = [BEFORE, AFTER].map(|side| show((*element, bits[side])));
        match max_abs_error {
            error if error.is_infinite() => format!(" {place} goes from {old} to {new}."),
            error if output.max_ulps.is_none() => format!(" The largest error is {error}, in {place}: {old} → {new}."),
            error => format!(" The largest error is {}, in {place}: {old} → {new}.", short_float(*error)),
        }
    });
    format!("`{name}`: {count} of {of} {ty} elements {verb}{extent}{failing}.{}", worst.unwrap_or_default())
}
