//! The rows of two programs that have only their text in common.

use std::cmp::min_by_key;
use std::rc::Rc;

use super::diff::{Line, line_up, line_up_by_degrees};
use super::keys::{Keys, TextKeys, by_data_flow};
use super::renaming::{OperandPair, Renaming};
use super::webs::{Webs, uses_halves};
use super::{AFTER, BEFORE, Comparison, Row, RowKind, Side, data};
use crate::analysis::flow::Exit;
use crate::sliced::{pause, pause_at};

/// What a diff takes for a change.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Strictness {
    /// Any difference in the text, but for the distance of a branch.
    Exact,
    /// Not a consistent renaming of registers, an address that has moved with its symbol, or padding.
    SetRenamingAside,
}

impl Row {
    fn both(&self) -> Option<[usize; 2]> {
        Some([self.nodes[BEFORE]? as usize, self.nodes[AFTER]? as usize])
    }
}

type Rows = Vec<(RowKind, Line)>;

impl Comparison {
    /// `entries` are those of the two kernels that stand for each other, whatever their names.
    pub async fn of_programs(sides: [Side; 2], entries: [u64; 2], strictness: Strictness) -> Self {
        let keys = TextKeys::new(&sides).await;
        let (rows, renaming) = match strictness {
            Strictness::Exact => (exact_rows(&keys).await, None),
            Strictness::SetRenamingAside => {
                let (rows, renaming) = renamed_rows(&sides, &keys).await;
                (rows, Some(renaming))
            }
        };
        let mut comparison = Self { data: data::changes(&sides, entries), renaming, ..Self::empty(sides, Vec::new()) };
        for (number, (kind, nodes)) in rows.into_iter().enumerate() {
            pause_at(number).await;
            let labelled = [BEFORE, AFTER].map(|it| nodes[it].filter(|&node| comparison.sides[it].has_label(node)));
            if labelled != [None, None] {
                comparison.push(RowKind::Label, labelled);
            }
            comparison.push(kind, nodes);
        }
        let mut comparison = comparison.indexed();
        comparison.mark_retargeted_branches();
        let (rows, mut last) = (comparison.rows.iter().enumerate(), RowKind::Same);
        let starts = rows.filter(|(_, row)| row.kind != RowKind::Label).filter(|(_, row)| {
            std::mem::replace(&mut last, row.kind) != RowKind::Changed && row.kind == RowKind::Changed
        });
        comparison.changes = starts.map(|(number, _)| number).collect();
        comparison
    }

    /// Branches were matched without their distances. Two differ all the same if one leads past an instruction that
    /// both sides have.
    fn mark_retargeted_branches(&mut self) {
        let is_shared = |row: &Row| matches!(row.kind, RowKind::Same | RowKind::SetAside);
        let count = |count: &mut u32, row| Some(std::mem::replace(count, *count + u32::from(is_shared(row))));
        let shared_above: Vec<u32> = self.rows.iter().scan(0, count).collect();
        for row in self.rows.iter_mut().filter(|row| is_shared(row)) {
            let [old, new] = [BEFORE, AFTER].map(|side| {
                let exit = self.sides[side].flow.nodes[row.nodes[side]? as usize].exit;
                let (Exit::Jump(target) | Exit::Branch(target) | Exit::Call(Some(target))) = exit else { return None };
                Some(shared_above[self.rows_of_nodes[side][target]? as usize])
            });
            if old != new {
                row.kind = RowKind::Changed;
            }
        }
    }

    /// The numbered registers of a row's two instructions. Empty unless renaming is set aside there.
    pub fn operands(&self, row: &Row) -> Vec<OperandPair> {
        let known = self.renaming.as_ref().zip(row.both()).filter(|(renaming, nodes)| {
            renaming.applies_to(&self.sides, *nodes)
                && renaming.counterpart(BEFORE, nodes[BEFORE]) == Some(nodes[AFTER])
        });
        known.map(|(renaming, nodes)| renaming.operands(nodes).collect()).unwrap_or_default()
    }

    /// Where a row's instruction on the right was on the left, if that is elsewhere and it reads the same values.
    pub fn moved_from(&self, row: &Row) -> Option<u64> {
        let (renaming, new) = (self.renaming.as_ref()?, row.nodes[AFTER]? as usize);
        let old = renaming.counterpart(AFTER, new).filter(|&old| Some(old as u32) != row.nodes[BEFORE])?;
        // One wait or nop is like any other, so it is not said to have moved.
        let operands: Vec<_> = renaming.operands([old, new]).collect();
        let is_same = renaming.applies_to(&self.sides, [old, new])
            && !operands.is_empty()
            && operands.iter().all(|it| !it.differs);
        is_same.then(|| self.sides[BEFORE].flow.nodes[old].address)
    }

    /// Whether a row is a change because it calls or returns from a function in which registers are renamed.
    pub fn hands_over_renamed(&self, row: &Row) -> bool {
        self.renaming.as_ref().zip(row.both()).is_some_and(|(it, nodes)| it.hands_over_renamed(&self.sides, nodes))
    }

    /// How many instructions differ in nothing that counts. Padding is not among them.
    pub fn set_aside(&self) -> usize {
        let is_code = |row: &&Row| row.nodes[BEFORE].is_some_and(|node| !self.sides[BEFORE].is_padding(node as usize));
        self.rows.iter().filter(|row| row.kind == RowKind::SetAside).filter(is_code).count()
    }

    /// Whether renaming was to be set aside, and there are changes in a function where that cannot be done.
    pub fn has_opaque_changes(&self) -> bool {
        let Some(renaming) = &self.renaming else { return false };
        let is_opaque =
            |side: usize, node: u32| renaming.is_opaque(side, self.sides[side].flow.nodes[node as usize].function);
        let mut changed = self.rows.iter().filter(|row| row.kind == RowKind::Changed);
        changed.any(|row| [BEFORE, AFTER].into_iter().any(|side| row.nodes[side].is_some_and(|it| is_opaque(side, it))))
    }
}

async fn exact_rows(keys: &TextKeys) -> Rows {
    let kind = |line: Line| match line {
        [Some(old), Some(new)] if keys.exact[BEFORE][old] == keys.exact[AFTER][new] => RowKind::Same,
        _ => RowKind::Changed,
    };
    line_up(&keys.exact).await.into_iter().map(|line| (kind(line), line)).collect()
}

/// An edit by hand keeps most names, which then line the sides up best. A compiler keeps few. Both ways are tried.
async fn renamed_rows(sides: &[Side; 2], keys: &TextKeys) -> (Rows, Renaming) {
    pause().await;
    let by_halves = uses_halves(&sides[BEFORE]).await || uses_halves(&sides[AFTER]).await;
    let webs = Rc::new([Webs::new(&sides[BEFORE], by_halves).await, Webs::new(&sides[AFTER], by_halves).await]);
    let [both, origins, near] = by_data_flow(&keys.without_names, &webs).await;
    let attempt = async |levels: &[&Keys]| {
        let lines = line_up_by_degrees(&[levels, &[&keys.without_names, &keys.mnemonic]].concat()).await;
        let renaming = Renaming::new(Rc::clone(&webs), sides, &lines, &[&both, &origins, &keys.without_names]).await;
        let mut rows = Rows::new();
        for line in lines {
            pause_at(rows.len()).await;
            rows.push((kind_of(line, sides, keys, &renaming), line));
        }
        (rows, renaming)
    };
    let changed = |(rows, _): &(Rows, Renaming)| {
        rows.iter().filter(|(kind, _)| *kind == RowKind::Changed).flat_map(|(_, line)| line).flatten().count()
    };
    let best = min_by_key(attempt(&[&keys.without_addresses]).await, attempt(&[&both, &origins, &near]).await, changed);
    // One sure match that has moved far can keep many others apart. Now that all are known, most can stay in order.
    let in_order = attempt(&[&best.1.as_keys(&keys.without_names)]).await;
    min_by_key(best, in_order, changed)
}

fn kind_of(line: Line, sides: &[Side; 2], keys: &TextKeys, renaming: &Renaming) -> RowKind {
    let is_padding = [BEFORE, AFTER].into_iter().all(|side| line[side].is_none_or(|node| sides[side].is_padding(node)));
    let unlike = if is_padding { RowKind::SetAside } else { RowKind::Changed };
    let [Some(old), Some(new)] = line else { return unlike };
    let have_same = |keys: &Keys| keys[BEFORE][old] == keys[AFTER][new];
    let is_alike = match renaming.applies_to(sides, [old, new]) {
        true if renaming.hands_over_renamed(sides, [old, new]) => false,
        true => have_same(&keys.without_names) && !renaming.operands([old, new]).any(|it| it.differs),
        false => have_same(&keys.without_addresses),
    };
    match (is_alike, have_same(&keys.exact)) {
        (true, true) => RowKind::Same,
        (true, false) => RowKind::SetAside,
        (false, _) => unlike,
    }
}
