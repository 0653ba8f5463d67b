//! A comparison as a unified diff.

use std::io::{self, Write};

use crate::api::rewriting::wording;
use crate::rewrite::{AFTER, BEFORE, Comparison, Row, RowKind};
use crate::text::printable;

/// Unchanged rows that a diff shows on each side of a change.
const CONTEXT: usize = 3;

/// Each change with a little context. `-` is before, `+` is after, `>` is after and lies elsewhere, and `~` is before and
/// differs from after in nothing that counts.
pub fn write_diff(comparison: &Comparison, out: &mut dyn Write) -> io::Result<()> {
    let is_change = |row: &Row| matches!(row.kind, RowKind::Changed | RowKind::Body | RowKind::Reason(_));
    let (rows, mut printed) = (&comparison.rows, None);
    // The right side of a change waits until its left side is out.
    let mut added = String::new();
    for (number, row) in rows.iter().enumerate() {
        if !matches!(row.kind, RowKind::Changed | RowKind::Body) {
            out.write_all(std::mem::take(&mut added).as_bytes())?;
        }
        if !rows[number.saturating_sub(CONTEXT)..].iter().take(number.min(CONTEXT) + 1 + CONTEXT).any(is_change) {
            continue;
        }
        if printed.replace(number).is_some_and(|last| last + 1 < number) {
            writeln!(out, "...")?;
        }
        let line = |mark: char, side: usize| {
            let (side, index) = (&comparison.sides[side], row.nodes[side]? as usize);
            let remark = (mark == '+').then(|| wording::remark(comparison, row)).flatten();
            let text = side.text(index) + &remark.map(|it| format!("  ; {it}")).unwrap_or_default();
            Some(format!("{mark} {:04x}  {}\n", side.flow.nodes[index].address, printable(&text)))
        };
        let text = match row.kind {
            RowKind::Same | RowKind::Sled => line(' ', BEFORE).or_else(|| line(' ', AFTER)),
            RowKind::SetAside => line('~', BEFORE),
            RowKind::Label => wording::labels(comparison, row)
                .into_iter()
                .flatten()
                .next()
                .map(|it| printable(&it).into_owned() + "\n"),
            RowKind::Reason(patch) => {
                let patch = &comparison.patches[patch];
                Some(format!("@ {}: {}\n", printable(&wording::site(patch)), patch.pass.reason))
            }
            RowKind::Changed | RowKind::Body => {
                added.extend(line(if row.kind == RowKind::Body { '>' } else { '+' }, AFTER));
                line('-', BEFORE)
            }
        };
        out.write_all(text.unwrap_or_default().as_bytes())?;
    }
    writeln!(out, "{added}")
}
