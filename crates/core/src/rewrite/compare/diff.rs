//! Lines up two programs that have only their text in common.

use std::hash::BuildHasher;
use std::ops::Range;

use similar::{Algorithm, DiffTag};

use super::{AFTER, BEFORE, Comparison, RowKind, Side};
use crate::analysis::flow::Exit;

/// How many instructions of each side are matched at a time. A diff takes quadratic time at worst, and this bounds it.
const WINDOW: usize = 2048;

pub fn diff(comparison: &mut Comparison) {
    let [old, new] = comparison.sides.each_ref().map(keys);
    let (mut left, mut right) = (0, 0);
    while left < old.len() || right < new.len() {
        let ends = ((left + WINDOW).min(old.len()), (right + WINDOW).min(new.len()));
        let mut operations = similar::capture_diff(Algorithm::Myers, &old, left..ends.0, &new, right..ends.1);
        // What follows the last match may match something beyond the window.
        if let Some(last) = operations.iter().rposition(|it| it.tag() == DiffTag::Equal)
            && ends != (old.len(), new.len())
            && operations[last].old_range().end - left + operations[last].new_range().end - right >= WINDOW / 4
        {
            operations.truncate(last + 1);
        }
        for operation in operations {
            let runs = [left..left + operation.old_range().len(), right..right + operation.new_range().len()];
            (left, right) = (runs[0].end, runs[1].end);
            add(comparison, operation.tag() == DiffTag::Equal, runs);
        }
    }
}

/// A branch's distance changes with all that lies between it and its target, so it is left out.
fn keys(side: &Side) -> Vec<u64> {
    let key = |index: usize| match side.flow.nodes[index].instruction.filter(|it| it.branch_distance().is_some()) {
        Some(branch) => rustc_hash::FxBuildHasher.hash_one(branch.name()),
        None => rustc_hash::FxBuildHasher.hash_one(side.text(index)),
    };
    (0..side.flow.nodes.len()).map(key).collect()
}

/// Branches were matched by their names. Two differ all the same if one leads past an instruction that both sides have.
pub fn mark_retargeted_branches(comparison: &mut Comparison) {
    let count_same = |count: &mut u32, row: &super::Row| {
        Some(std::mem::replace(count, *count + u32::from(row.kind == RowKind::Same)))
    };
    let same_above: Vec<u32> = comparison.rows.iter().scan(0, count_same).collect();
    for (number, row) in comparison.rows.iter_mut().enumerate().filter(|(_, row)| row.kind == RowKind::Same) {
        let [old, new] = [BEFORE, AFTER].map(|side| {
            let node = comparison.sides[side].flow.nodes[row.nodes[side]? as usize];
            let (Exit::Jump(target) | Exit::Branch(target) | Exit::Call(Some(target))) = node.exit else { return None };
            Some(same_above[comparison.rows_of_nodes[side][target]? as usize])
        });
        if old != new {
            row.kind = RowKind::Changed;
            comparison.changes.push(number);
        }
    }
    crate::order::sort_by_number(&mut comparison.changes, |&row| row as u64);
}

fn add(comparison: &mut Comparison, is_equal: bool, [mut left, mut right]: [Range<usize>; 2]) {
    if !is_equal {
        comparison.changes.push(comparison.rows.len());
    }
    while let nodes @ ([Some(_), _] | [_, Some(_)]) = [left.next(), right.next()] {
        let labelled = [0, 1].map(|side| nodes[side].filter(|&node| comparison.sides[side].has_label(node)));
        if labelled != [None, None] {
            comparison.push(RowKind::Label, labelled);
        }
        comparison.push(if is_equal { RowKind::Same } else { RowKind::Changed }, nodes);
    }
}
