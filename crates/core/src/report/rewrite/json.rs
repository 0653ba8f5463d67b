//! The report of a rewrite or a comparison as JSON. Where a field is an `Option` of an `Option`, the key may be absent, or null.

use std::collections::BTreeMap;

use serde::Serialize;

use crate::analysis::Finding;
use crate::api::Rewrite;
use crate::api::rewriting::verdict as words;
use crate::object::demangle;
use crate::report::json::Hex;
use crate::rewrite::{
    AFTER, BEFORE, Change, Comparison, Conclusion, OutputDifference, Patch, Position, Refusal, Verdict,
};

/// The keys that may be absent come with a verification, or belong to only one of the two commands.
#[derive(Default, Serialize)]
pub struct RewriteJson {
    #[serde(skip_serializing_if = "Option::is_none")]
    after: Option<ProgramJson>,
    #[serde(skip_serializing_if = "Option::is_none")]
    before: Option<ProgramJson>,
    changed: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    changes: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    difference: Option<Option<DifferenceJson>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    errors: Option<Vec<SiteJson>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    failed_assertion: Option<Option<SiteJson>>,
    figures: BTreeMap<String, FigureJson>,
    #[serde(skip_serializing_if = "Option::is_none")]
    kernels: Option<Vec<String>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    message: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    new_findings: Option<Vec<FindingJson>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    results: Option<Vec<ResultJson>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    set_aside: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    sites: Option<Vec<SiteJson>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    unreached: Option<Vec<SiteJson>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    verdict: Option<&'static str>,
    verified: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    warnings: Option<Vec<SiteJson>>,
}

#[derive(Serialize)]
pub struct ProgramJson {
    pub kernel: Option<String>,
    pub name: String,
    pub target: String,
}

#[derive(Serialize)]
struct FigureJson {
    after: Option<u64>,
    before: Option<u64>,
    inferred: bool,
    unknown: bool,
}

#[derive(Serialize)]
struct ResultJson {
    beyond_tolerance: u64,
    differing: u64,
    elements: u64,
    /// Infinity comes out as null.
    max_abs_error: f64,
    max_ulps: Option<u64>,
    name: String,
    #[serde(rename = "type")]
    ty: &'static str,
    worst: Option<String>,
}

/// An instruction of the input, and what is said about it.
#[derive(Default, Serialize)]
struct SiteJson {
    #[serde(skip_serializing_if = "Option::is_none")]
    condition: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    kernel: Option<Option<String>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    lane: Option<Option<u8>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    line: Option<Option<u32>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    message: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    offset: Option<u64>,
    pass: Option<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    wave: Option<u64>,
}

#[derive(Serialize)]
struct DifferenceJson {
    after: Option<WriteJson>,
    before: Option<WriteJson>,
    lane: Option<u8>,
    place: String,
    wave: u64,
}

#[derive(Serialize)]
struct WriteJson {
    lane: Option<u8>,
    pc: Hex,
    text: String,
    value: Hex,
    wave: u64,
}

#[derive(Serialize)]
struct FindingJson {
    count: u64,
    kind: &'static str,
    message: String,
    pc: Hex,
}

impl RewriteJson {
    pub fn new(rewrite: &Rewrite<'_>, warnings: Vec<(&Patch, String)>) -> Self {
        let warning = |(patch, text)| SiteJson { message: Some(text), ..site(patch) };
        Self {
            errors: Some(rewrite.rewriting.refusals().iter().map(refusal).collect()),
            sites: Some(rewrite.patches().iter().map(site).collect()),
            warnings: Some(warnings.into_iter().map(warning).collect()),
            ..Self::common(rewrite)
        }
    }

    pub fn of_comparison(rewrite: &Rewrite<'_>) -> Self {
        let (mut programs, comparison) = (programs(rewrite).into_iter(), rewrite.rewriting.comparison());
        Self {
            before: programs.next(),
            after: programs.next(),
            changes: comparison.map(Comparison::change_count),
            set_aside: comparison.map(Comparison::set_aside),
            failed_assertion: None,
            ..Self::common(rewrite)
        }
    }

    fn common(rewrite: &Rewrite<'_>) -> Self {
        let rewriting = &rewrite.rewriting;
        let figures = rewriting.figures().into_iter().map(|it| {
            let [before, after] = it.values;
            (it.key, FigureJson { after, before, inferred: it.is_inferred, unknown: it.falls_short })
        });
        let (changed, verified) = (rewriting.changed, rewrite.is_verified());
        let report = Self { changed, figures: figures.collect(), verified, ..Self::default() };
        let Some((comparison, verdict)) = rewriting.comparison().zip(rewriting.verdict()) else { return report };
        let finding = |it: &Finding| FindingJson {
            count: it.count,
            kind: it.kind.name(),
            message: words::finding(it, comparison),
            pc: Hex(it.pc),
        };
        Self {
            difference: Some(difference(verdict, comparison)),
            failed_assertion: Some(failed_assertion(verdict, comparison)),
            kernels: Some(verdict.kernels[..=verdict.kernel].iter().flatten().cloned().collect()),
            message: Some(words::headline(verdict, comparison, rewriting.crosses_steppings)),
            new_findings: Some(verdict.new_findings.iter().map(finding).collect()),
            results: Some(verdict.outputs.iter().map(result).collect()),
            verdict: Some(conclusion(verdict)),
            unreached: Some(verdict.unreached.iter().map(|&change| unreached(change, comparison)).collect()),
            ..report
        }
    }
}

/// Before and after.
pub fn programs(rewrite: &Rewrite<'_>) -> Vec<ProgramJson> {
    let codes = rewrite.rewriting.sides().into_iter().flat_map(|sides| &sides.codes);
    let programs = codes.zip(rewrite.names.clone()).map(|(code, name)| {
        let kernel = code.program().kernel_at(code.loaded.entry).map(|kernel| demangle(&kernel.name));
        ProgramJson { kernel, name, target: code.program().target.to_string() }
    });
    programs.collect()
}

fn conclusion(verdict: &Verdict) -> &'static str {
    match verdict.conclusion {
        Conclusion::Equal if verdict.outputs.is_empty() => "equal",
        Conclusion::Equal => "within_tolerance",
        Conclusion::Different(_) => "different",
        Conclusion::Failed(_) => "assertion_failed",
        Conclusion::Unreached => "unreached",
        Conclusion::NothingCompared => "nothing_compared",
        Conclusion::Incomplete(_) => "incomplete",
        Conclusion::CannotStart(..) => "cannot_start",
    }
}

fn result(output: &OutputDifference) -> ResultJson {
    let OutputDifference { name, element, elements, differing, beyond, max_abs_error, max_ulps, worst } =
        output.clone();
    let (ty, worst) = (element.name(), worst.map(|(place, _)| place));
    ResultJson { beyond_tolerance: beyond, differing, elements, max_abs_error, max_ulps, name, ty, worst }
}

fn position(at: &Position) -> SiteJson {
    SiteJson { kernel: Some(at.function.clone()), line: Some(at.line), offset: Some(at.offset), ..SiteJson::default() }
}

fn site(patch: &Patch) -> SiteJson {
    SiteJson { pass: Some(patch.pass.name), ..position(&patch.position) }
}

fn refusal(refusal: &Refusal) -> SiteJson {
    let at = refusal.position.as_ref().map(position).unwrap_or_default();
    SiteJson { line: None, message: Some(refusal.to_string()), pass: refusal.pass, ..at }
}

fn unreached(change: Change, comparison: &Comparison) -> SiteJson {
    let at = match change {
        Change::Patch(patch) => site(&comparison.patches[patch]),
        _ => words::position(change, comparison).map(|(_, at)| position(&at)).unwrap_or_default(),
    };
    SiteJson { message: Some(words::unreached(change, comparison).text), ..at }
}

fn failed_assertion(verdict: &Verdict, comparison: &Comparison) -> Option<SiteJson> {
    let failed = verdict.failed_assertion()?;
    let patch = &comparison.patches[failed.patch];
    let condition = Some(patch.guard.as_ref()?.condition.clone());
    Some(SiteJson { condition, lane: Some(failed.lane), wave: Some(failed.wave), ..site(patch) })
}

fn difference(verdict: &Verdict, comparison: &Comparison) -> Option<DifferenceJson> {
    let difference = verdict.difference.as_ref()?;
    let [before, after] = [BEFORE, AFTER].map(|side| {
        let write = difference.writes[side]?;
        let text = words::instruction(verdict, comparison, side, write.pc);
        Some(WriteJson { lane: write.lane, pc: Hex(write.pc), text, value: Hex(write.value), wave: write.wave })
    });
    let (first, place) = (words::first_write(difference)?, words::place(difference.place, verdict, comparison));
    Some(DifferenceJson { after, before, lane: first.lane, place, wave: first.wave })
}
