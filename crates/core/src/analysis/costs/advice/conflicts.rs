//! Advice about bank conflicts in LDS.

use super::evidence::{Evidence, Group, Weighted, spacing};
use super::layout::{Cure, Layout, find_cure};
use crate::analysis::costs::banks::BankRule;
use crate::analysis::costs::occupancy::Occupancy;
use crate::analysis::costs::profile::{Advice, AdviceKind};
use crate::analysis::costs::sums::{Metric, SIMDS, percent};
use crate::machine::{CODE_BASE, Space};
use crate::text::{as_sentence, counted, grouped};

const NO_CURE: &str = "no padding or XOR swizzle that was tried helps much, counting the other accesses to these bytes";

pub fn advice(evidence: &Evidence<'_>) -> Vec<Weighted> {
    let groups = evidence.wasteful_accesses(Space::Lds, |cycles| SIMDS * cycles);
    groups.into_iter().filter_map(|(load, group)| Some((load, about(evidence, &group)?))).collect()
}

fn about(evidence: &Evidence<'_>, group: &Group<'_>) -> Option<Advice> {
    let (worst, costs) = (group.worst(), group.costs());
    let ways = BankRule::of(&group.0[0].instruction)?.cycles(&worst.spans, |address| address).ways;
    let cost = match group.each_time() {
        Some(times) => format!("{ways}-way bank conflict, {} {times}", counted(worst.excess.into(), "extra cycle")),
        None => {
            format!("Up to {ways}-way bank conflict, {} in {}", counted(group.excess(), "extra cycle"), group.runs())
        }
    };
    let remedy = best_cure(evidence, group).map_or(NO_CURE.into(), |cure| remedy(evidence, group, &cure));
    Some(Advice {
        kind: AdviceKind::BankConflict,
        pcs: group.pcs(),
        message: cost + ".",
        suggestion: as_sentence(
            &worst.stride().map_or(remedy.clone(), |stride| format!("{}; {remedy}", spacing(stride))),
        ),
        is_inferred: costs.is_inferred(Metric::LdsConflictCycles),
    })
}

/// Padding is the easier to write, so a swizzle takes its place only if the padding costs waves.
fn best_cure(evidence: &Evidence<'_>, group: &Group<'_>) -> Option<Cure> {
    let cure = find_cure(evidence, group, |_| true)?;
    let swizzle = || find_cure(evidence, group, |layout| matches!(layout, Layout::Swizzled { .. }));
    let free = price(evidence, group, cure.more_bytes).and_then(|_| swizzle());
    Some(free.filter(|free| free.share_left <= cure.share_left).unwrap_or(cure))
}

fn remedy(evidence: &Evidence<'_>, group: &Group<'_>, cure: &Cure) -> String {
    let change = match cure.layout {
        Layout::Padded { pitch, padding } if group.worst().stride().is_some_and(|it| it.bytes == pitch) => {
            format!("a pitch of {}", grouped(pitch + padding))
        }
        Layout::Padded { pitch, padding } => format!("a layout with {padding} bytes of padding after every {pitch}"),
        Layout::Swizzled { pitch, piece, rows_alike, phases } => {
            format!("the swizzle `offset ^ (offset / {} % {phases} * {piece})`", pitch * rows_alike)
        }
    };
    let result = match (cure.left, cure.left_elsewhere) {
        (0, 0) => "has none".into(),
        (0, _) => format!("has none here, and leaves {} of all conflicts on these bytes", percent(cure.share_left)),
        _ => format!("leaves {} of the conflicts on these bytes", percent(cure.share_left)),
    };
    format!("{change} {result}{}", price(evidence, group, cure.more_bytes).unwrap_or_default())
}

/// What the padding does to occupancy, if it does anything.
fn price(evidence: &Evidence<'_>, group: &Group<'_>, more_bytes: u64) -> Option<String> {
    let (program, dispatch) = (evidence.program, evidence.started.get(group.0[0].dispatch)?);
    let kernel = program.kernel_at(dispatch.entry.wrapping_sub(CODE_BASE))?;
    let waves = |lds_bytes| Some(Occupancy::new(program.target, kernel, dispatch.items, lds_bytes)?.waves_per_simd);
    let padded = dispatch.lds_bytes.saturating_add(more_bytes.try_into().ok()?);
    let (before, after, more) = (waves(dispatch.lds_bytes)?, waves(padded)?, grouped(more_bytes));
    if padded > program.target.features().lds_bytes {
        return Some(format!(", but its {more} more bytes do not fit in LDS"));
    }
    (after < before).then(|| format!(", but its {more} more bytes lower occupancy from {before} waves to {after}"))
}
