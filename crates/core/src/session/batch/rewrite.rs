//! A rewrite or a comparison from start to finish, and its report.

use std::io::{self, Write};

use serde_json::{Value, json};

use super::{Error, Job, printable};
use crate::document::{Anchored, Document};
use crate::rewrite::{AFTER, BEFORE, Change, Choice, Comparison, PASSES, Patch, Refusal, RowKind, Verdict};
use crate::session::rewriting::{Rewriting, verdict as words, wording};
use crate::session::start::Plan;

/// Unchanged rows that a diff shows on each side of a change.
const CONTEXT: usize = 3;
/// How many items of one list a report for people names.
const MAX_LISTED: usize = 20;

/// Each pass's name and reason.
pub fn passes() -> impl Iterator<Item = (&'static str, &'static str)> {
    PASSES.iter().map(|pass| (pass.name, pass.reason))
}

/// Whether this names a pass.
pub fn check_pass(text: &str) -> Result<String, String> {
    Choice::parse(text).map(|choice| choice.to_string())
}

pub struct Rewrite<'a> {
    job: &'a Job,
    document: Document,
    plan: Result<Plan, Error>,
    rewriting: Rewriting,
}

impl Job {
    /// Applies `passes`, else those of a link, else the target's erratum passes. With `other`, compares with that.
    pub fn rewrite(&self, passes: Vec<String>, other: Option<super::Setup>) -> Result<Rewrite<'_>, Error> {
        let mut document = self.setup.document.clone();
        if !passes.is_empty() {
            (document.passes, document.other, document.lost) = (Some(passes), None, Vec::new());
        }
        document.other = other.map(|other| other.document.source).or(document.other);
        let plan = self.plan();
        let rewriting = Rewriting::new(&document, &self.code, plan.as_ref().ok(), false)?;
        Ok(Rewrite { job: self, document, plan, rewriting })
    }
}

fn site_json(patch: &Patch) -> Value {
    let position = &patch.position;
    json!({"pass": patch.pass.name, "kernel": position.function, "offset": position.offset, "line": position.line})
}

fn unreached_json(change: Change, comparison: &Comparison) -> Value {
    let mut entry = match (change, words::position(change, comparison)) {
        (Change::Patch(patch), _) => site_json(&comparison.patches[patch]),
        (_, Some((_, at))) => json!({"pass": null, "kernel": at.function, "offset": at.offset, "line": at.line}),
        (_, None) => json!({"pass": null}),
    };
    entry["message"] = words::unreached(change, comparison).into();
    entry
}

fn failure_json(verdict: &Verdict, comparison: &Comparison) -> Option<Value> {
    let failed = verdict.failed_assertion()?;
    let (patch, mut entry) = (&comparison.patches[failed.patch], site_json(&comparison.patches[failed.patch]));
    entry["condition"] = patch.guard.as_ref()?.condition.clone().into();
    (entry["wave"], entry["lane"]) = (failed.wave.into(), failed.lane.into());
    Some(entry)
}

fn refusal_json(refusal: &Refusal) -> Value {
    let mut entry = json!({"message": refusal.to_string(), "pass": refusal.pass});
    if let Some(position) = &refusal.position {
        (entry["kernel"], entry["offset"]) = (position.function.clone().into(), position.offset.into());
    }
    entry
}

fn difference_json(verdict: &Verdict, comparison: &Comparison) -> Option<Value> {
    let difference = verdict.difference.as_ref()?;
    let write = |side: usize| {
        let write = difference.writes[side]?;
        let (pc, value) = (format!("{:#x}", write.pc), format!("{:#x}", write.value));
        let text = words::instruction(verdict, comparison, side, write.pc);
        Some(json!({"wave": write.wave, "lane": write.lane, "pc": pc, "text": text, "value": value}))
    };
    let (first, place) = (words::first_write(difference)?, words::place(difference.place, verdict, comparison));
    Some(
        json!({"place": place, "wave": first.wave, "lane": first.lane, "before": write(BEFORE), "after": write(AFTER)}),
    )
}

fn write_list(lines: impl ExactSizeIterator<Item = String>, out: &mut dyn Write) -> io::Result<()> {
    let more = lines.len().saturating_sub(MAX_LISTED);
    lines.take(MAX_LISTED).try_for_each(|line| writeln!(out, "{}", printable(&line)))?;
    if more > 0 { writeln!(out, "and {more} more; --json lists them all") } else { Ok(()) }
}

impl Rewrite<'_> {
    /// Runs about `budget` instructions. While there is more to do, gives about how many have run.
    pub fn advance(&mut self, budget: u64) -> Option<u64> {
        self.rewriting.advance(&self.job.code, budget);
        self.rewriting.work()
    }

    /// Starts a verification, which [`Rewrite::advance`] carries on.
    pub fn verify(&mut self) -> Result<(), Error> {
        self.rewriting.verify(&self.document, &self.job.code, self.plan.as_ref().map_err(Error::clone)?)
    }

    /// The reasons why there is no output, if there is none.
    pub fn refusal(&self) -> Option<Error> {
        let problems = self.rewriting.refusals().iter().flat_map(|refusal| Error::new(refusal).problems);
        self.rewriting.comparison().is_none().then(|| Error { problems: problems.collect(), ..Error::default() })
    }

    pub fn is_verified(&self) -> Option<bool> {
        self.rewriting.verdict().map(Verdict::is_equal)
    }

    pub fn code_object(&self) -> Result<Vec<u8>, Error> {
        self.rewriting.code_object()
    }

    pub fn source(&self) -> Result<String, Error> {
        self.rewriting.source(&self.job.code)
    }

    /// A sentence for each of a link's assertions whose instruction is gone.
    pub fn lost_assertions(&self) -> impl Iterator<Item = String> {
        self.document.lost.iter().filter_map(|lost| match &lost.item {
            Anchored::Assertion(text) => Some(format!("`{text}` is left out, since `{}` is gone", lost.anchor.code)),
            Anchored::Breakpoint(_) => None,
        })
    }

    fn patches(&self) -> &[Patch] {
        self.rewriting.comparison().map_or(&[], |comparison| &comparison.patches)
    }

    fn warnings(&self) -> Vec<(&Patch, String)> {
        let patches = self.patches().iter();
        patches
            .flat_map(|it| it.warnings.iter().map(move |text| (it, format!("{}: {text}", wording::site(it)))))
            .collect()
    }

    pub fn write_json(&self, out: &mut dyn Write) -> io::Result<()> {
        let warning = |(patch, message): (&Patch, String)| {
            let mut entry = site_json(patch);
            entry["message"] = message.into();
            entry
        };
        let mut report = json!({
            "changed": self.rewriting.changed,
            "sites": self.patches().iter().map(site_json).collect::<Value>(),
            "verified": self.is_verified(),
            "errors": self.rewriting.refusals().iter().map(refusal_json).collect::<Value>(),
            "warnings": self.warnings().into_iter().map(warning).collect::<Value>(),
        });
        if let Some((comparison, verdict)) = self.rewriting.comparison().zip(self.rewriting.verdict()) {
            let finding = |it: &crate::analysis::Finding| {
                let (pc, message) = (format!("{:#x}", it.pc), words::finding(it, comparison));
                json!({"kind": it.kind.name(), "pc": pc, "count": it.count, "message": message})
            };
            report["message"] = words::headline(verdict, comparison, self.rewriting.crosses_steppings).into();
            report["difference"] = difference_json(verdict, comparison).into();
            report["unreached"] = verdict.unreached.iter().map(|&it| unreached_json(it, comparison)).collect();
            report["failed_assertion"] = failure_json(verdict, comparison).into();
            report["kernels"] = verdict.kernels[..=verdict.kernel].iter().flatten().cloned().collect();
            report["new_findings"] = verdict.new_findings.iter().map(finding).collect();
        }
        writeln!(out, "{report}")
    }

    pub fn write_text(&self, out: &mut dyn Write) -> io::Result<()> {
        let Some(comparison) = self.rewriting.comparison() else { return Ok(()) };
        write_list(comparison.patches.iter().map(wording::site), out)?;
        write_list(wording::data_changes(comparison), out)?;
        writeln!(out, "{}", self.rewriting.summary)?;
        self.rewriting.costs.iter().try_for_each(|line| writeln!(out, "{}", printable(line)))?;
        write_list(self.warnings().into_iter().map(|(_, text)| format!("warning: {text}")), out)?;
        let Some(verdict) = self.rewriting.verdict() else { return Ok(()) };
        writeln!(out, "{}", printable(&words::headline(verdict, comparison, self.rewriting.crosses_steppings)))?;
        write_list(words::details(verdict, comparison).into_iter(), out)?;
        write_list(verdict.unreached.iter().map(|&change| words::unreached(change, comparison)), out)?;
        write_list(verdict.new_findings.iter().map(|it| words::located_finding(it, comparison)), out)
    }

    /// Each change with a little context. `-` is before, `+` is after, and `>` is after and lies elsewhere.
    pub fn write_diff(&self, out: &mut dyn Write) -> io::Result<()> {
        let Some(comparison) = self.rewriting.comparison() else { return Ok(()) };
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
