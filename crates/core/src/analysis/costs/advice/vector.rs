//! Advice about the vector ALU: lanes that sit idle, and f64 where that is slow.

use super::evidence::{Evidence, Group, Weighted};
use crate::analysis::costs::issue::is_double;
use crate::analysis::costs::mix::Work;
use crate::analysis::costs::profile::{Advice, AdviceKind};
use crate::analysis::costs::sums::{Costs, Metric, percent};
use crate::analysis::costs::tally::Tally;
use crate::text::counted;

/// An instruction counts as mostly idle up to this share of active lanes.
const MOSTLY_IDLE: f64 = 0.6;
/// Every kernel has some of these costs, so they are worth a sentence only from this share of the busiest unit's load.
const LEAST_SHARE: u64 = 10;
/// f64 counts as slow from this many times the cycles of f32.
const SLOW: u64 = 8;

fn issued(evidence: &Evidence<'_>, costs: &Costs) -> u64 {
    costs.loads(evidence.line_bytes)[0]
}

/// About the stretch of vector instructions in which idle lanes cost most.
pub fn idle_lanes(evidence: &Evidence<'_>) -> Option<Weighted> {
    let heeds_exec = |it: &&Tally| Work::of(&it.instruction) == Work::VectorAlu && !it.instruction.crosses_lanes();
    let vector: Vec<_> = evidence.counted.iter().map(|it| it.tally).filter(heeds_exec).collect();
    let share = |tally: &Tally| tally.costs.active_share().unwrap_or(1.0);
    let waste = |tally: &Tally| (issued(evidence, &tally.costs) as f64 * (1.0 - share(tally))) as u64;
    let stretches = vector.split(|tally| share(tally) > MOSTLY_IDLE);
    let (load, stretch) = stretches.map(|it| (it.iter().map(|it| waste(it)).sum::<u64>(), it)).max_by_key(|it| it.0)?;
    if load == 0 || load < evidence.busiest_load() / LEAST_SHARE {
        return None;
    }
    let group = Group::new(stretch.iter().copied(), waste);
    let (costs, first) = (group.costs(), group.0[0]);
    let (active, lanes) = (costs.active_share()?, first.instruction.isa().wave().lanes() as u32);
    let items = evidence.started.get(first.dispatch)?.items;
    let filled = f64::from(items) / f64::from(items.next_multiple_of(lanes));
    let suggestion = match filled <= MOSTLY_IDLE {
        true => format!(
            "A workgroup of {} fills {} of its waves' lanes; a multiple of {lanes} fills them all.",
            counted(items.into(), "work-item"),
            percent(filled)
        ),
        false => "An instruction takes as long for one lane as for all. Give work-items that go the same way to the same wave.".into(),
    };
    let (count, runs) =
        (counted(stretch.len() as u64, "vector instruction"), counted(costs.count(Metric::Runs), "run"));
    let message = format!("{} of the lanes are active, over {runs} of {count}.", percent(active));
    Some((load, Advice { kind: AdviceKind::IdleLanes, pcs: group.pcs(), message, suggestion, is_inferred: false }))
}

pub fn slow_doubles(evidence: &Evidence<'_>) -> Option<Weighted> {
    let cycles = &evidence.program.target.features().issue_cycles;
    let ratio = Some(cycles.fma64.value()? / cycles.plain.value()?).filter(|&ratio| ratio >= SLOW)?;
    let doubles = evidence.counted.iter().map(|it| it.tally).filter(|it| is_double(&it.instruction));
    let group = Group::new(doubles, |tally| tally.costs.count(Metric::IssueCycles));
    let costs = group.costs();
    let load = costs.get(Metric::IssueCycles).filter(|&load| load >= evidence.busiest_load() / LEAST_SHARE)?;
    let share = percent(load as f64 / evidence.totals.count(Metric::IssueCycles) as f64);
    let advice = Advice {
        kind: AdviceKind::SlowDoubles,
        pcs: group.pcs(),
        message: format!("f64 arithmetic takes {share} of the issue cycles{}.", group.extent()),
        suggestion: format!(
            "On this target it takes {ratio} times the cycles of f32. If f32 is meant, look for a literal such as `0.5` that lacks its `f`."
        ),
        is_inferred: costs.is_inferred(Metric::IssueCycles),
    };
    Some((load, advice))
}
