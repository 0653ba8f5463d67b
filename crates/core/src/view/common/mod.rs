//! What several panels share: the listing's rows, number formats, and the names of locations.

mod format;
pub(super) mod launch_form;
pub(super) mod locations;
mod messages;
pub(super) mod numbers;
mod places;
pub(super) mod rows;

use std::ops::Range;

pub use self::format::NumberFormat;
pub use self::locations::RegionView;
pub use self::messages::*;
pub use self::rows::messages::*;
pub use crate::machine::launch::Shape;

/// No screen shows more rows or cells than this.
pub(super) const MAX_WINDOW: u64 = 1 << 14;

/// "0–3, 8, 20–23".
pub(super) fn lane_ranges(lanes: impl Iterator<Item = usize>) -> String {
    let lanes: Vec<_> = lanes.collect();
    let range = |run: &[usize]| match run {
        [first, .., last] => format!("{first}–{last}"),
        _ => run[0].to_string(),
    };
    lanes.chunk_by(|last, next| last + 1 == *next).map(range).collect::<Vec<_>>().join(", ")
}

/// The part of a window that exists.
pub(super) fn window(asked: &Range<u64>, total: u64) -> Range<u64> {
    let start = asked.start.min(total);
    start..asked.end.clamp(start, total.min(start + MAX_WINDOW))
}

pub(super) fn row_window(asked: &Range<usize>, total: usize) -> Range<usize> {
    let rows = window(&(asked.start as u64..asked.end as u64), total as u64);
    rows.start as usize..rows.end as usize
}
