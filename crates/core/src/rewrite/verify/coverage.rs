//! The changes that the runs must reach for their verdict to say anything about them.

use super::spans::{Ranges, Spans};
use crate::analysis::flow::{Exit, Flow};
use crate::machine::CODE_BASE;
use crate::rewrite::{AFTER, BEFORE, Comparison, RowKind};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Change {
    /// An index into [`Comparison::patches`].
    Patch(usize),
    /// One side's instruction in a row of two programs.
    Code { side: usize, row: usize },
    /// An index into [`Comparison::data`].
    Data(usize),
}

pub struct Coverage {
    changes: Vec<Change>,
    /// What the run under way has come to.
    pub spans: Spans,
    is_proven: Vec<bool>,
    /// How many changes lie outside the chosen kernel.
    pub outside: usize,
}

/// For each function, whether a wave that starts at `entry` may come to it.
fn functions_within_reach(flow: &Flow, entry: u64) -> Vec<bool> {
    let mut callees = vec![Vec::new(); flow.functions.len()];
    for (index, node) in flow.nodes.iter().enumerate().filter(|(_, node)| node.is_reached) {
        let callee = if let Exit::Call(callee) = node.exit { callee } else { None };
        let next = flow.successors(index).chain(callee).map(|next| flow.nodes[next].function);
        callees[node.function].extend(next.filter(|&function| function != node.function));
    }
    let mut pending = Vec::from_iter(flow.index_at(entry).map(|index| flow.nodes[index].function));
    let (mut is_within, mut is_unbounded) = (vec![false; callees.len()], false);
    while let Some(function) = pending.pop() {
        if !std::mem::replace(&mut is_within[function], true) {
            is_unbounded |= flow.functions[function].has_unknown_call || flow.functions[function].has_unresolved_jump;
            pending.append(&mut callees[function]);
        }
    }
    is_within.into_iter().zip(&flow.functions).map(|(is, it)| is || (is_unbounded && it.kernels.is_empty())).collect()
}

impl Coverage {
    /// With the entries of a chosen kernel, what it cannot come to is left out.
    pub fn new(comparison: &Comparison, chosen: Option<[u64; 2]>) -> Self {
        let sides = &comparison.sides;
        let reach =
            chosen.map(|entries| [BEFORE, AFTER].map(|it| functions_within_reach(&sides[it].flow, entries[it])));
        let code = |side: usize, index: Option<usize>| {
            let node = sides[side].flow.nodes[index?];
            let mut ranges = [None, None];
            ranges[side] = Some(CODE_BASE + node.address..CODE_BASE + node.end());
            reach.as_ref().is_none_or(|reach| reach[side][node.function]).then_some(ranges)
        };
        let code_at = |address| code(BEFORE, sides[BEFORE].flow.index_at(address));
        let mut all: Vec<(Change, Option<Ranges>)> = Vec::new();
        let patches = comparison.patches.iter().enumerate();
        all.extend(patches.map(|(index, patch)| (Change::Patch(index), code_at(patch.position.address))));
        let rows = comparison.rows.iter().enumerate().filter(|_| !comparison.is_derived());
        for (row, nodes) in rows.filter(|(_, row)| row.kind == RowKind::Changed).map(|(index, row)| (index, row.nodes))
        {
            for (side, index) in [BEFORE, AFTER].into_iter().filter_map(|side| Some((side, nodes[side]? as usize))) {
                let change = (Change::Code { side, row }, code(side, Some(index)));
                all.extend(Some(change).filter(|_| !sides[side].is_padding(index)));
            }
        }
        // It is not known whose a constant is.
        let counts_data = chosen.is_none() || sides[BEFORE].program.kernels.len() < 2;
        for (index, change) in comparison.data.iter().enumerate() {
            let ranges = |size| change.addresses.map(|address| Some(CODE_BASE + address..CODE_BASE + address + size));
            let of_data = |size| counts_data.then(|| ranges(size));
            all.push((Change::Data(index), change.size.map_or_else(|| code_at(change.addresses[BEFORE]), of_data)));
        }
        let outside = all.iter().filter(|(_, ranges)| ranges.is_none()).count();
        let (changes, ranges): (Vec<_>, Vec<_>) =
            all.into_iter().filter_map(|(it, ranges)| Some((it, ranges?))).unzip();
        Self { is_proven: vec![false; changes.len()], changes, spans: Spans::new(ranges.into_iter()), outside }
    }

    /// Ends a kernel's run. What that came to counts only if its results were compared.
    pub fn end_run(&mut self, counts: bool) {
        let touched = self.spans.is_touched.iter_mut().map(std::mem::take);
        self.is_proven.iter_mut().zip(touched).for_each(|(is_proven, is_touched)| *is_proven |= counts && is_touched);
    }

    /// Of neighbouring rows, only the first.
    pub fn unreached(&self) -> Vec<Change> {
        let mut last_row = None;
        let is_news = |change: &Change| match *change {
            Change::Code { row, .. } => last_row.replace(row).is_none_or(|last| last + 1 < row),
            _ => true,
        };
        self.changes.iter().zip(&self.is_proven).filter(|it| !it.1).map(|it| *it.0).filter(is_news).collect()
    }
}
