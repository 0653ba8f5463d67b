//! Branch arrows, each in a column of its own that stays the same as the listing scrolls.

use std::collections::BTreeMap;
use std::ops::Range;

use super::{PartRows, Rows};
use crate::api::CodePart;
use crate::sliced::pause_at;
use crate::view::Arrow;

/// Deeper arrows share the last column.
const COLUMNS: usize = 8;
const MAX_IN_VIEW: usize = 256;

impl Rows {
    /// In each part, the shortest first.
    pub fn arrows(&self, rows: &Range<usize>) -> Vec<Arrow> {
        let with_jumps = |part: CodePart| self.arrows_with_jumps().filter(|_| part == CodePart::Program);
        self.parts.iter().flat_map(|it| in_view(with_jumps(it.part).unwrap_or(&it.arrows), rows)).collect()
    }
}

impl PartRows {
    /// From row to row.
    pub(super) async fn branches(&self) -> Vec<(usize, usize)> {
        let mut branches = Vec::new();
        for (index, row) in self.listing.rows().enumerate() {
            pause_at(index).await;
            branches.extend(row.branch_target().and_then(|to| Some((self.row_of_index(index), self.row_of(to)?))));
        }
        branches
    }
}

pub(super) fn in_view(all: &[Arrow], rows: &Range<usize>) -> Vec<Arrow> {
    let is_in_view = |arrow: &&Arrow| arrow.from.min(arrow.to) < rows.end && arrow.from.max(arrow.to) >= rows.start;
    all.iter().filter(is_in_view).take(MAX_IN_VIEW).copied().collect()
}

/// Short arrows go next to the text, so that nested loops do not cross.
pub(super) async fn lay_out(mut branches: Vec<(usize, usize)>) -> Vec<Arrow> {
    branches.sort_unstable_by_key(|&(from, to)| (from.abs_diff(to), from));
    branches.dedup();
    let mut taken: [BTreeMap<usize, usize>; COLUMNS - 1] = Default::default();
    let mut arrows = Vec::new();
    for (from, to) in branches {
        pause_at(arrows.len()).await;
        let (top, bottom) = (from.min(to), from.max(to));
        let column = taken.iter().position(|spans| spans.range(..=bottom).next_back().is_none_or(|span| *span.1 < top));
        if let Some(column) = column {
            taken[column].insert(top, bottom);
        }
        arrows.push(Arrow { from, to, column: column.unwrap_or(COLUMNS - 1) as u32 });
    }
    arrows
}

#[cfg(test)]
mod tests {
    #[test]
    fn an_outer_loop_goes_around_inner_ones() {
        let arrows = crate::sliced::at_once(super::lay_out(vec![(20, 0), (5, 2), (9, 6)]));
        let columns: Vec<_> = arrows.iter().map(|arrow| (arrow.from, arrow.column)).collect();
        assert_eq!(columns, [(5, 0), (9, 0), (20, 1)]);
    }
}
