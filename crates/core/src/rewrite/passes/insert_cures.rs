//! The passes that apply the cures of the checks: those that a run found, and those that the code alone shows.

use crate::analysis::checks::{Cure, Kind};
use crate::analysis::paths::{missing_padding, missing_waits};
use crate::rewrite::{Body, Outcome, Pass, Rule, Scope, Site};

pub static WAITS: Pass = Pass {
    name: "insert-waits",
    reason: "A register or LDS must not be used until the load that fills it has been waited for.",
    scope: Scope::Findings,
    rule: Rule::Insert(|site, body| {
        let cures = site.subject.missing_waits.get_or_init(|| missing_waits(&site.subject.flow));
        insert(site, body, Kind::MissingWait, cures.get(&site.index))
    }),
};

pub static NOPS: Pass = Pass {
    name: "insert-nops",
    reason: "The hardware does not keep some pairs of instructions apart by itself.",
    scope: Scope::Findings,
    rule: Rule::Insert(|site, body| {
        let cures =
            site.subject.missing_padding.get_or_init(|| missing_padding(&site.subject.flow, site.instruction.isa()));
        insert(site, body, Kind::WaitStates, cures.get(&site.index))
    }),
};

fn insert(site: &Site<'_>, body: &mut Body<'_>, kind: Kind, on_some_path: Option<&Cure>) -> Outcome {
    let found = site.findings().filter(|finding| finding.kind == kind).map(|finding| &finding.cure);
    let cure = found.chain(on_some_path).cloned().reduce(Cure::and);
    let lines = cure.map(|cure| cure.lines(site.instruction.isa().family()));
    lines.into_iter().flatten().try_for_each(|line| body.emit(line))
}
