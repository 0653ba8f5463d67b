//! The rows of a comparison.

use super::words;
use crate::api::rewriting::wording;
use crate::rewrite::{AFTER, BEFORE, Comparison, RowKind as Kind, name_of_place};
use crate::view::common::row_window;
use crate::view::common::rows::tokens;
use crate::view::*;

fn row_view(comparison: &Comparison, number: usize) -> ComparisonRow {
    let row = &comparison.rows[number];
    let instruction = |side: usize| {
        let (side, index) = (&comparison.sides[side], row.nodes[side]? as usize);
        let address = format!("{:04X}", side.flow.nodes[index].address);
        Some(ComparisonCell { address, tokens: tokens::split(&side.text(index)), marks: Vec::new() })
    };
    let label = |text| {
        let tokens = vec![Token { text, kind: TokenKind::Label(None) }];
        ComparisonCell { address: String::new(), tokens, marks: Vec::new() }
    };
    let mut cells = match row.kind {
        Kind::Label => wording::labels(comparison, row).map(|text| text.map(label)),
        _ => [BEFORE, AFTER].map(instruction),
    };
    if let ([Some(old), Some(new)], Kind::Changed | Kind::SetAside) = (&mut cells, row.kind) {
        [old.marks, new.marks] = words::marks([&old.tokens, &new.tokens], &comparison.operands(row));
        let marked = old.marks.iter_mut().chain(&mut new.marks).filter(|mark| **mark == WordMark::Changed);
        marked.filter(|_| row.kind == Kind::SetAside).for_each(|mark| *mark = WordMark::SetAside);
    }
    let starts_run = number == 0 || comparison.rows[number - 1].kind != row.kind;
    let (kind, note) = match row.kind {
        Kind::Same => (ComparisonKind::Same, String::new()),
        Kind::Changed => (ComparisonKind::Changed, wording::remark(comparison, row).unwrap_or_default()),
        Kind::SetAside => (ComparisonKind::SetAside, String::new()),
        Kind::Label => (ComparisonKind::Label, String::new()),
        Kind::Sled => (ComparisonKind::Sled, if starts_run { "this sled now holds new code" } else { "" }.into()),
        Kind::Body => {
            let address = row.nodes[AFTER].map_or(0, |it| comparison.sides[AFTER].flow.nodes[it as usize].address);
            let is_in_sled = comparison.sides[BEFORE].program.section_at(address).is_some();
            let home = if is_in_sled { "in a sled" } else { "in the pool" };
            (ComparisonKind::Body, if starts_run { home } else { "" }.into())
        }
        Kind::Reason(patch) => {
            let patch = &comparison.patches[patch];
            let kind = if patch.warnings.is_empty() { ComparisonKind::Reason } else { ComparisonKind::Warning };
            let reason = patch.guard.as_ref().map_or(patch.pass.reason, |guard| &guard.condition);
            (kind, format!("{}: {reason} {}", patch.pass.name, patch.warnings.join(" ")))
        }
    };
    ComparisonRow { row: number, kind, cells, note }
}

impl Handle for GetComparison {
    fn handle(self, session: &mut Session) -> Result<ComparisonView, Failure> {
        let comparison = session.comparison()?;
        let (total, arrows) = (comparison.rows.len(), &comparison.arrows);
        let rows = row_window(&self.rows, total);
        let arrows = arrows[arrows.partition_point(|&(_, to)| to < rows.start)..].iter();
        let arrows = arrows.take_while(|(from, _)| *from < rows.end).map(|&(from, to)| Arrow { from, to, column: 0 });
        Ok(ComparisonView {
            total,
            arrows: arrows.collect(),
            rows: rows.map(|row| row_view(comparison, row)).collect(),
        })
    }
}

impl Handle for FindPlace {
    fn handle(self, session: &mut Session) -> Result<Option<String>, Failure> {
        let place = |comparison: &Comparison| {
            let (side, node) = (&comparison.sides[BEFORE], comparison.rows.get(self.row)?.nodes[BEFORE]? as usize);
            // The field would take a bare offset for an address of the listing.
            let (place, address) = (name_of_place(&side.program, &side.flow, node), side.flow.nodes[node].address);
            Some(if place.starts_with("0x") { format!("{address:04X}") } else { place })
        };
        Ok(session.comparison().ok().and_then(place))
    }
}

impl Handle for FindChange {
    fn handle(self, session: &mut Session) -> Result<Option<Found>, Failure> {
        let changes = &session.comparison()?.changes;
        let index = match (self.from, self.backward) {
            (from, true) => changes.len() + changes.partition_point(|&row| row < from.unwrap_or(0)),
            (from, false) => changes.partition_point(|&row| from.is_some_and(|from| row <= from)) + 1,
        };
        let index = index.saturating_sub(1).checked_rem(changes.len());
        Ok(index.map(|index| Found { row: changes[index], ordinal: index + 1, matches: changes.len() }))
    }
}
