//! Advice about spills, and about variables that live in scratch memory.

use super::evidence::{Counted, Evidence, Group, Weighted};
use crate::analysis::costs::profile::{Advice, AdviceKind};
use crate::analysis::costs::spills::Slot;
use crate::analysis::costs::sums::{Metric, percent};
use crate::machine::Space;
use crate::order::sort_by_number;
use crate::text::{counted, grouped};

/// With its load. `None` if there is no such instruction.
fn gather<'a>(evidence: &Evidence<'a>, belongs: impl Fn(&&Counted<'a>) -> bool) -> Option<(u64, Group<'a>)> {
    let mut members: Vec<_> = evidence.counted.iter().filter(belongs).collect();
    // Compilers give many of these no line, and advice is better with one.
    sort_by_number(&mut members, |it| {
        !(u64::from(it.place.is_some()) << 63 | it.tally.costs.weight(evidence.line_bytes))
    });
    let group = Group(members.into_iter().map(|it| it.tally).collect());
    Some((group.costs().weight(evidence.line_bytes), group)).filter(|(load, _)| *load > 0)
}

pub fn spills(evidence: &Evidence<'_>) -> Option<Weighted> {
    let (load, group) = gather(evidence, |it| it.spill.is_some())?;
    let runs = |is_reload| {
        let alike = evidence.counted.iter().filter(|it| it.spill.is_some_and(|spill| spill.is_reload == is_reload));
        alike.map(|it| it.tally.costs.count(Metric::Runs)).sum()
    };
    let has = |slot| evidence.counted.iter().any(|it| it.spill.is_some_and(|spill| spill.slot == slot));
    let costs = group.costs();
    let share = percent(costs.count(Metric::Runs) as f64 / evidence.totals.count(Metric::Runs) as f64);
    let traffic = costs.get(Metric::Bytes).map(|bytes| format!(", and move {} bytes of scratch", grouped(bytes)));
    let (spills, reloads) = (counted(runs(false), "spill"), counted(runs(true), "reload"));
    let suggestion = match has(Slot::Scratch) || has(Slot::Agpr) {
        true => {
            "Keep fewer values live, with smaller tiles or less unrolling, or allow more VGPRs with a lower `__launch_bounds__` or `waves_per_eu`."
        }
        false => {
            "SGPRs wait in lanes of a VGPR. Keep fewer uniform values and masks live, with fewer arguments or less unrolling."
        }
    };
    let advice = Advice {
        kind: AdviceKind::Spills,
        pcs: group.pcs(),
        message: format!("{spills} and {reloads} are {share} of all instructions run{}.", traffic.unwrap_or_default()),
        suggestion: suggestion.into(),
        is_inferred: true,
    };
    // A trip to memory takes far longer than its lines say.
    (has(Slot::Scratch) || evidence.matters(load)).then_some((load, advice))
}

pub fn private_memory(evidence: &Evidence<'_>) -> Option<Weighted> {
    let is_private = |it: &&Counted<'_>| it.tally.samples.first().is_some_and(|worst| worst.space == Space::Scratch);
    let (load, group) =
        gather(evidence, |it| it.spill.is_none() && is_private(it)).filter(|it| evidence.matters(it.0))?;
    let bytes = grouped(group.costs().count(Metric::Bytes));
    let advice = Advice {
        kind: AdviceKind::PrivateMemory,
        pcs: group.pcs(),
        message: format!("Variables in scratch memory move {bytes} bytes in {}.", group.runs()),
        suggestion: "With optimisation, a variable stays there if its index is no constant or its address escapes: unroll the loop, inline the call, or use LDS.".into(),
        is_inferred: false,
    };
    Some((load, advice))
}
