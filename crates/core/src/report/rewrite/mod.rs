//! What `wavestep rewrite` prints.

mod json;

use std::io::{self, Write};

use super::json::to_json;
use crate::api::Rewrite;
use crate::api::rewriting::{verdict as words, wording};
use crate::rewrite::{AFTER, BEFORE, Patch, RowKind};
use crate::text::printable;

/// Unchanged rows that a diff shows on each side of a change.
const CONTEXT: usize = 3;
/// How many items of one list a report for people names.
const MAX_LISTED: usize = 20;

fn write_list(lines: impl ExactSizeIterator<Item = String>, out: &mut dyn Write) -> io::Result<()> {
    let more = lines.len().saturating_sub(MAX_LISTED);
    lines.take(MAX_LISTED).try_for_each(|line| writeln!(out, "{}", printable(&line)))?;
    if more > 0 { writeln!(out, "and {more} more; --json lists them all") } else { Ok(()) }
}

pub struct RewriteReport<'a>(pub &'a Rewrite<'a>);

impl RewriteReport<'_> {
    fn warnings(&self) -> Vec<(&Patch, String)> {
        let patches = self.0.patches().iter();
        patches
            .flat_map(|it| it.warnings.iter().map(move |text| (it, format!("{}: {text}", wording::site(it)))))
            .collect()
    }

    pub fn write_json(&self, out: &mut dyn Write) -> io::Result<()> {
        writeln!(out, "{}", to_json(&json::RewriteJson::new(self.0, self.warnings())))
    }

    pub fn write_text(&self, out: &mut dyn Write) -> io::Result<()> {
        let Some(comparison) = self.0.rewriting.comparison() else { return Ok(()) };
        write_list(comparison.patches.iter().map(wording::site), out)?;
        write_list(wording::data_changes(comparison), out)?;
        writeln!(out, "{}", self.0.rewriting.summary)?;
        self.0.rewriting.costs.iter().try_for_each(|line| writeln!(out, "{}", printable(line)))?;
        write_list(self.warnings().into_iter().map(|(_, text)| format!("warning: {text}")), out)?;
        let Some(verdict) = self.0.rewriting.verdict() else { return Ok(()) };
        writeln!(out, "{}", printable(&words::headline(verdict, comparison, self.0.rewriting.crosses_steppings)))?;
        write_list(words::details(verdict, comparison).into_iter(), out)?;
        write_list(verdict.unreached.iter().map(|&change| words::unreached(change, comparison)), out)?;
        write_list(verdict.new_findings.iter().map(|it| words::located_finding(it, comparison)), out)
    }

    /// Each change with a little context. `-` is before, `+` is after, and `>` is after and lies elsewhere.
    pub fn write_diff(&self, out: &mut dyn Write) -> io::Result<()> {
        let Some(comparison) = self.0.rewriting.comparison() else { return Ok(()) };
        let is_change =
            |row: &crate::rewrite::Row| matches!(row.kind, RowKind::Changed | RowKind::Body | RowKind::Reason(_));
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
                Some(format!("{mark} {:04x}  {}\n", side.flow.nodes[index].address, printable(&side.text(index))))
            };
            let text = match row.kind {
                RowKind::Same | RowKind::Sled => line(' ', BEFORE).or_else(|| line(' ', AFTER)),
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
}
