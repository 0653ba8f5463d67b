//! A rewrite's report as JSON. Where a field is an `Option` of an `Option`, the key may be absent, or null.

use serde::Serialize;

use crate::analysis::Finding;
use crate::api::Rewrite;
use crate::api::rewriting::verdict as words;
use crate::report::json::Hex;
use crate::rewrite::{AFTER, BEFORE, Change, Comparison, Patch, Position, Refusal, Verdict};

/// The keys that may be absent come with a verification.
#[derive(Default, Serialize)]
pub struct RewriteJson {
    changed: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    difference: Option<Option<DifferenceJson>>,
    errors: Vec<SiteJson>,
    #[serde(skip_serializing_if = "Option::is_none")]
    failed_assertion: Option<Option<SiteJson>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    kernels: Option<Vec<String>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    message: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    new_findings: Option<Vec<FindingJson>>,
    sites: Vec<SiteJson>,
    #[serde(skip_serializing_if = "Option::is_none")]
    unreached: Option<Vec<SiteJson>>,
    verified: Option<bool>,
    warnings: Vec<SiteJson>,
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
        let rewriting = &rewrite.rewriting;
        let report = Self {
            changed: rewriting.changed,
            errors: rewriting.refusals().iter().map(refusal).collect(),
            sites: rewrite.patches().iter().map(site).collect(),
            verified: rewrite.is_verified(),
            warnings: warnings
                .into_iter()
                .map(|(patch, text)| SiteJson { message: Some(text), ..site(patch) })
                .collect(),
            ..Self::default()
        };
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
            unreached: Some(verdict.unreached.iter().map(|&change| unreached(change, comparison)).collect()),
            ..report
        }
    }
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
    SiteJson { message: Some(words::unreached(change, comparison)), ..at }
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
