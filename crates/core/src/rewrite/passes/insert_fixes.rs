//! The passes that apply the fixes of the checks: those that a run found, and those that the code alone shows.

use crate::analysis::checks::{FindingKind, Fix};
use crate::analysis::paths::{missing_padding, missing_waits};
use crate::rewrite::{Body, Outcome, Pass, Rule, Scope, Site};

pub static WAITS: Pass = Pass {
    name: "insert-waits",
    reason: "A register or LDS must not be used until the load that fills it has been waited for.",
    scope: Scope::Findings,
    rule: Rule::Insert(|site, body| insert(&WAITS, site, body)),
};

pub static NOPS: Pass = Pass {
    name: "insert-nops",
    reason: "The hardware does not keep some pairs of instructions apart by itself.",
    scope: Scope::Findings,
    rule: Rule::Insert(|site, body| insert(&NOPS, site, body)),
};

/// What one of these two passes puts before a site.
pub fn fix_at(pass: &Pass, site: &Site<'_>) -> Option<Fix> {
    let (subject, isa) = (site.subject, site.instruction.isa());
    let (kind, on_some_path) = match std::ptr::eq(pass, &WAITS) {
        true => (FindingKind::MissingWait, subject.missing_waits.get_or_init(|| missing_waits(&subject.flow))),
        false => (FindingKind::WaitStates, subject.missing_padding.get_or_init(|| missing_padding(&subject.flow, isa))),
    };
    let found = site.findings().filter(|finding| finding.kind == kind).map(|finding| &finding.fix);
    let fix = found.chain(on_some_path.get(&site.index)).cloned().reduce(Fix::and);
    fix.filter(|fix| !fix.lines(isa.family()).is_empty())
}

fn insert(pass: &Pass, site: &Site<'_>, body: &mut Body<'_>) -> Outcome {
    let lines = fix_at(pass, site).map(|fix| fix.lines(site.instruction.isa().family()));
    lines.into_iter().flatten().try_for_each(|line| body.emit(line))
}
