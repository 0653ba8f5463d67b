//! What `wavestep rewrite` and `wavestep compare` print.

mod diff;
mod figures;
mod json;

use std::io::{self, Write};

use super::json::to_json;
use super::source::write_quote;
use crate::api::Rewrite;
use crate::api::rewriting::figures::Figure;
use crate::api::rewriting::verdict::{self as words, Detail};
use crate::api::rewriting::wording;
use crate::rewrite::Patch;
use crate::text::{clipped, printable};

/// How many items of one list a report for people names.
const MAX_LISTED: usize = 20;
const MAX_NAME: usize = 200;

fn write_some<T>(
    items: impl ExactSizeIterator<Item = T>,
    out: &mut dyn Write,
    write: impl Fn(T, &mut dyn Write) -> io::Result<()>,
) -> io::Result<()> {
    let more = items.len().saturating_sub(MAX_LISTED);
    items.take(MAX_LISTED).try_for_each(|item| write(item, out))?;
    if more > 0 { writeln!(out, "and {more} more; --json lists them all") } else { Ok(()) }
}

fn write_list(lines: impl ExactSizeIterator<Item = String>, out: &mut dyn Write) -> io::Result<()> {
    write_some(lines, out, |line, out| writeln!(out, "{}", printable(&line)))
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
        self.write_figures(Figure::has_changed, out)?;
        self.write_verdict(out)
    }

    pub fn write_comparison_json(&self, out: &mut dyn Write) -> io::Result<()> {
        writeln!(out, "{}", to_json(&json::RewriteJson::of_comparison(self.0)))
    }

    pub fn write_comparison(&self, out: &mut dyn Write) -> io::Result<()> {
        let Some(comparison) = self.0.rewriting.comparison() else { return Ok(()) };
        for (side, json::ProgramJson { kernel, name, target }) in
            ["Before:", "After: "].iter().zip(json::programs(self.0))
        {
            let parts = [Some(name), Some(target), kernel].into_iter().flatten().filter(|part| !part.is_empty());
            let parts: Vec<_> = parts.map(|part| printable(&clipped(&part, MAX_NAME)).into_owned()).collect();
            writeln!(out, "{side} {}", parts.join(", "))?;
        }
        writeln!(out, "{}", self.0.rewriting.summary)?;
        write_list(wording::data_changes(comparison), out)?;
        self.write_figures(|figure| figure.values != [Some(0); 2], out)?;
        self.write_verdict(out)
    }

    fn write_figures(&self, is_shown: fn(&Figure) -> bool, out: &mut dyn Write) -> io::Result<()> {
        let figures: Vec<_> = self.0.rewriting.figures().into_iter().filter(is_shown).collect();
        if figures.is_empty() {
            return Ok(());
        }
        writeln!(out)?;
        figures::write_table(&figures, out)?;
        write_list(self.0.rewriting.figure_notes(&figures).into_iter(), out)?;
        writeln!(out)
    }

    fn write_verdict(&self, out: &mut dyn Write) -> io::Result<()> {
        let rewriting = &self.0.rewriting;
        let Some((verdict, comparison)) = rewriting.verdict().zip(rewriting.comparison()) else { return Ok(()) };
        let write = |detail: Detail, out: &mut dyn Write| {
            writeln!(out, "{}", printable(&detail.text))?;
            write_quote(rewriting.sides().zip(detail.at).and_then(|(sides, (side, pc))| sides.place(side, pc)), out)
        };
        writeln!(out, "{}", printable(&words::headline(verdict, comparison, rewriting.crosses_steppings)))?;
        write_some(words::details(verdict, comparison).into_iter(), out, write)?;
        write_some(verdict.unreached.iter().map(|&change| words::unreached(change, comparison)), out, write)?;
        write_some(verdict.new_findings.iter().map(|it| words::located_finding(it, comparison)), out, write)
    }

    pub fn write_diff(&self, out: &mut dyn Write) -> io::Result<()> {
        self.0.rewriting.comparison().map_or(Ok(()), |comparison| diff::write_diff(comparison, out))
    }
}
