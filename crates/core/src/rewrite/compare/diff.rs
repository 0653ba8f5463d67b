//! Lines up two programs by the keys of their instructions.

use std::ops::Range;

use rustc_hash::FxHashSet;
use similar::{Algorithm, DiffTag};

use super::keys::Keys;
use crate::sliced::pause;

/// How many instructions of each side are matched at a time. A diff takes quadratic time at worst, and this bounds it.
const WINDOW: usize = 2048;

/// The nodes that stand side by side. It has at least one.
pub type Line = [Option<usize>; 2];

/// What has no equal is paired from the top.
pub async fn line_up(keys: &Keys) -> Vec<Line> {
    let mut lines = Vec::new();
    fill(matches(keys).await, whole(keys), &[], &mut lines).await;
    lines
}

/// Matches by the first keys, then what lies between those matches by the second, and so on.
pub async fn line_up_by_degrees(levels: &[&Keys]) -> Vec<Line> {
    let mut lines = Vec::new();
    refine(whole(levels[0]), levels, &mut lines).await;
    lines
}

fn whole(keys: &Keys) -> [Range<usize>; 2] {
    keys.each_ref().map(|keys| 0..keys.len())
}

async fn refine(mut runs: [Range<usize>; 2], levels: &[&Keys], lines: &mut Vec<Line>) {
    let Some((keys, looser)) = levels.split_first().filter(|_| runs.iter().all(|run| !run.is_empty())) else {
        while let line @ ([Some(_), _] | [_, Some(_)]) = runs.each_mut().map(Iterator::next) {
            lines.push(line);
        }
        return;
    };
    // A key that the other side lacks cannot match, and would only slow the diff.
    let candidates = [0, 1].map(|side| {
        let theirs: FxHashSet<_> = keys[1 - side][runs[1 - side].clone()].iter().collect();
        runs[side].clone().filter(|&node| theirs.contains(&keys[side][node])).collect::<Vec<_>>()
    });
    let found = matches(&[0, 1].map(|side| candidates[side].iter().map(|&node| keys[side][node]).collect())).await;
    let found = found.into_iter().map(|[old, new]| [candidates[0][old], candidates[1][new]]);
    Box::pin(fill(found.collect(), runs, looser, lines)).await;
}

/// Adds the matches, and what lies around them within `runs`.
async fn fill(matches: Vec<[usize; 2]>, mut runs: [Range<usize>; 2], levels: &[&Keys], lines: &mut Vec<Line>) {
    for [old, new] in matches {
        refine([runs[0].start..old, runs[1].start..new], levels, lines).await;
        lines.push([Some(old), Some(new)]);
        (runs[0].start, runs[1].start) = (old + 1, new + 1);
    }
    refine(runs, levels, lines).await;
}

async fn matches([old, new]: &Keys) -> Vec<[usize; 2]> {
    let (mut left, mut right, mut found) = (0, 0, Vec::new());
    while left < old.len() && right < new.len() {
        pause().await;
        let ends = ((left + WINDOW).min(old.len()), (right + WINDOW).min(new.len()));
        let mut operations = similar::capture_diff(Algorithm::Myers, old, left..ends.0, new, right..ends.1);
        // What follows the last match may match something beyond the window.
        if let Some(last) = operations.iter().rposition(|it| it.tag() == DiffTag::Equal)
            && ends != (old.len(), new.len())
            && operations[last].old_range().end - left + operations[last].new_range().end - right >= WINDOW / 4
        {
            operations.truncate(last + 1);
        }
        for operation in operations {
            if operation.tag() == DiffTag::Equal {
                found.extend((0..operation.old_range().len()).map(|index| [left + index, right + index]));
            }
            (left, right) = (left + operation.old_range().len(), right + operation.new_range().len());
        }
    }
    found
}
