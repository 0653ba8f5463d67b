//! Branch arrows, each in a column of its own that stays the same as the listing scrolls.

use std::collections::BTreeMap;
use std::ops::Range;

use super::Rows;
use crate::view::Arrow;

/// Deeper arrows share the last column.
const COLUMNS: usize = 8;
const MAX_IN_VIEW: usize = 256;

impl Rows {
    /// The shortest first.
    pub fn arrows(&self, rows: &Range<usize>) -> Vec<Arrow> {
        let jumps = self.jumps();
        let all = || lay_out([&self.branches(), jumps.unwrap_or_default()].concat());
        in_view(self.arrows[usize::from(jumps.is_some())].get_or_init(all), rows)
    }

    fn branches(&self) -> Vec<(usize, usize)> {
        let branches = self.parts.iter().flat_map(|part_rows| {
            let ends =
                |row: crate::syntax::Row<'_>| part_rows.row_of(row.branch_target()?).zip(part_rows.row_of(row.address));
            part_rows.listing.rows().filter_map(ends).map(|(to, from)| (from, to))
        });
        branches.collect()
    }
}

pub(super) fn in_view(all: &[Arrow], rows: &Range<usize>) -> Vec<Arrow> {
    let is_in_view = |arrow: &&Arrow| arrow.from.min(arrow.to) < rows.end && arrow.from.max(arrow.to) >= rows.start;
    all.iter().filter(is_in_view).take(MAX_IN_VIEW).copied().collect()
}

/// Short arrows go next to the text, so that nested loops do not cross.
pub(super) fn lay_out(mut branches: Vec<(usize, usize)>) -> Vec<Arrow> {
    branches.sort_unstable_by_key(|&(from, to)| (from.abs_diff(to), from));
    branches.dedup();
    let mut taken: [BTreeMap<usize, usize>; COLUMNS - 1] = Default::default();
    let place = |(from, to): (usize, usize)| {
        let (top, bottom) = (from.min(to), from.max(to));
        let column = taken.iter().position(|spans| spans.range(..=bottom).next_back().is_none_or(|span| *span.1 < top));
        if let Some(column) = column {
            taken[column].insert(top, bottom);
        }
        Arrow { from, to, column: column.unwrap_or(COLUMNS - 1) as u32 }
    };
    branches.into_iter().map(place).collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn an_outer_loop_goes_around_inner_ones() {
        let arrows = super::lay_out(vec![(20, 0), (5, 2), (9, 6)]);
        let columns: Vec<_> = arrows.iter().map(|arrow| (arrow.from, arrow.column)).collect();
        assert_eq!(columns, [(5, 0), (9, 0), (20, 1)]);
    }
}
