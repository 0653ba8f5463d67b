//! Lines up a rewrite's output with its input by address, and shows each body where it runs.

use std::ops::Range;

use super::{AFTER, BEFORE, Comparison, RowKind};
use crate::analysis::flow::Exit;
use crate::rewrite::place::Detour;
use crate::rewrite::{EditedText, Rule};
use crate::sliced::pause_at;

/// `detours` are in the order of their sites.
pub async fn align(comparison: &mut Comparison, detours: &[Detour]) {
    let (mut detours, mut index) = (detours.iter().peekable(), 0);
    while let Some(node) = comparison.sides[BEFORE].flow.nodes.get(index).copied() {
        pause_at(index).await;
        if comparison.sides[BEFORE].has_label(index) {
            comparison.push(RowKind::Label, [Some(index), comparison.sides[AFTER].flow.index_at(node.address)]);
        }
        let mut end = index;
        while let Some(detour) = detours.next_if(|detour| detour.site.start == node.address) {
            add_detour(comparison, detour);
            end = comparison.sides[BEFORE].nodes_in(&detour.site).end;
        }
        if end == index {
            add_in_place(comparison, index, node.address..node.end());
        }
        index = end.max(index + 1);
    }
}

/// The same for source with lines added. Padding, which has no line, is paired for as long as both sides have some.
pub async fn align_edit(comparison: &mut Comparison, edited: &EditedText) {
    let mut next = 0;
    for index in 0..comparison.sides[BEFORE].flow.nodes.len() {
        pause_at(index).await;
        let ([before, after], address) = (&comparison.sides, comparison.sides[BEFORE].flow.nodes[index].address);
        let is_padding = after.flow.nodes.get(next).is_some_and(|it| after.program.line_at(it.address).is_none());
        let (added, own) = match edited.addresses(address) {
            Some([first, own]) => (after.nodes_in(&(first..own)), after.flow.index_at(own)),
            None => (next..next, is_padding.then_some(next)),
        };
        let has_label = before.has_label(index);
        (next..added.start).for_each(|padding| comparison.push(RowKind::Same, [None, Some(padding)]));
        if has_label {
            comparison.push(RowKind::Label, [Some(index), added.clone().next().or(own)]);
        }
        if !added.is_empty() {
            start_change(comparison, &(address..address + 1), false);
        }
        next = own.map_or(added.end, |own| own + 1);
        added.for_each(|node| comparison.push(RowKind::Changed, [None, Some(node)]));
        comparison.push(RowKind::Same, [Some(index), own]);
    }
}

/// Starts a change with the reasons of the patches at these addresses: those of entry stubs, or all others.
fn start_change(comparison: &mut Comparison, addresses: &Range<u64>, is_stub: bool) {
    comparison.changes.push(comparison.rows.len());
    for patch in comparison.patches_in(addresses) {
        if matches!(comparison.patches[patch].pass.rule, Rule::Enter(_)) == is_stub {
            comparison.push(RowKind::Reason(patch), [None, None]);
        }
    }
}

fn add_in_place(comparison: &mut Comparison, index: usize, addresses: Range<u64>) {
    let right = comparison.sides[AFTER].nodes_in(&addresses);
    let [old, new] = comparison.sides.each_ref().map(|side| side.program.bytes_at(addresses.start));
    let size = (addresses.end - addresses.start) as usize;
    if comparison.detour_with_body_at(addresses.start).is_some() {
        comparison.push(RowKind::Sled, [Some(index), None]);
    } else if old.get(..size) == new.get(..size) {
        comparison.push(RowKind::Same, [Some(index), right.clone().next()]);
    } else {
        start_change(comparison, &addresses, false);
        comparison.push_pairs(index..index + 1, right.map(|node| (RowKind::Changed, node)));
    }
}

fn add_detour(comparison: &mut Comparison, detour: &Detour) {
    let is_stub = detour.site.is_empty();
    start_change(comparison, &(detour.site.start..detour.site.end + u64::from(is_stub)), is_stub);
    let (first_row, after) = (comparison.rows.len(), &comparison.sides[AFTER]);
    // Another site's jump may have taken some of this one's padding.
    let is_own = |&node: &usize| comparison.detour_with_body_at(after.flow.nodes[node].address).is_none();
    let site: Vec<_> = after.nodes_in(&detour.site).filter(is_own).map(|node| (RowKind::Changed, node)).collect();
    let body = detour.pieces().flat_map(|piece| after.nodes_in(&piece)).map(|node| (RowKind::Body, node));
    let right: Vec<_> = site.iter().copied().chain(body).collect();
    let is_jump = |&(_, node): &(RowKind, usize)| matches!(after.flow.nodes[node].exit, Exit::Jump(_));
    let out = right[..site.len()].iter().position(is_jump).map(|row| (first_row + row, first_row + site.len()));
    let comes_back = right.last().is_some_and(|&(_, last)| {
        after.flow.index_at(detour.site.end).is_some_and(|next| after.flow.nodes[last].exit == Exit::Jump(next))
    });
    let last_row = first_row + right.len().saturating_sub(1);
    comparison.push_pairs(comparison.sides[BEFORE].nodes_in(&detour.site), right.into_iter());
    comparison.arrows.extend(out.into_iter().chain(comes_back.then_some((last_row, comparison.rows.len()))));
}
