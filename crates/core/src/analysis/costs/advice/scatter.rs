//! Advice about accesses to global memory that touch more cache lines than their bytes need.

use super::evidence::{Evidence, Group, Weighted, is_load, spacing};
use crate::analysis::costs::access::{Access, LaneSpan, count_lines, length_of};
use crate::analysis::costs::profile::{Advice, AdviceKind};
use crate::analysis::costs::sums::{load_of_lines, percent};
use crate::isa::info::Class;
use crate::machine::Space;
use crate::text::{counted, grouped};

/// The most that one lane of one instruction moves.
const WIDEST: u64 = 16;

pub fn advice(evidence: &Evidence<'_>) -> Vec<Weighted> {
    let groups = evidence.wasteful_accesses(Space::Global, |lines| load_of_lines(lines, evidence.line_bytes));
    groups.into_iter().map(|(load, group)| (load, about(evidence, &group))).collect()
}

fn about(evidence: &Evidence<'_>, group: &Group<'_>) -> Advice {
    let (worst, costs) = (group.worst(), group.costs());
    let noun = match group.0[0].instruction.class() {
        Class::Atomic => "atomic",
        _ if is_load(group.0[0]) => "load",
        _ => "store",
    };
    let used = percent(costs.used_share(evidence.line_bytes).unwrap_or(0.0));
    let lines = counted(worst.cost.into(), "cache line");
    let message = match group.each_time() {
        Some(times) => format!("The {noun} touches {lines} and uses {used} of their bytes, {times}."),
        None => format!("The {noun} touches up to {lines} and uses {used} of their bytes, over {}.", group.runs()),
    };
    let suggestion = match group.0[0].instruction.is_tensor_copy() {
        true => reshaping(worst, evidence.line_bytes),
        false => widening(evidence, group, noun).unwrap_or_else(|| rearranging(worst, evidence.line_bytes)),
    };
    Advice { kind: AdviceKind::ScatteredAccess, pcs: group.pcs(), message, suggestion, is_inferred: false }
}

/// For a tensor copy, which has rows and no lanes.
fn reshaping(worst: &Access, line_bytes: u32) -> String {
    format!(
        "A row of the tile has {} in the tensor; rows that fill whole lines of {line_bytes} bytes would touch {}.",
        counted(worst.spans[0].size.into(), "byte"),
        counted((worst.cost - worst.excess).into(), "line")
    )
}

/// For instructions of which each lane's accesses lie side by side, as the fields of a struct do.
fn widening(evidence: &Evidence<'_>, group: &Group<'_>, noun: &str) -> Option<String> {
    let (worst, first) = (group.worst(), group.0[0]);
    let size = u64::from(worst.spans[0].size);
    let is_alike = |it: &&Access| it.space == worst.space && it.spans.len() == worst.spans.len();
    let tallies =
        evidence.counted.iter().map(|it| it.tally).filter(|it| it.instruction.class() == first.instruction.class());
    let accesses = tallies.filter_map(|tally| tally.samples.first()).filter(is_alike);
    let distances: Vec<_> = accesses.filter_map(|other| distance(worst, other)).collect();
    let limit =
        worst.stride().filter(|it| it.run.is_none() && first.instruction.class() != Class::Atomic)?.bytes / size;
    let reach = |way: i64| {
        (1..limit.min(64) as i64).take_while(|it| distances.contains(&(way * it * size as i64))).count() as u64
    };
    let (below, count) = (reach(-1), (reach(-1) + 1 + reach(1)).min(limit));
    if count < 2 {
        return None;
    }
    let (lane_bytes, merged) = (count * size, count.min(WIDEST / size));
    let cause = format!("Each lane {noun}s {} in a row with {count} instructions", counted(lane_bytes, "byte"));
    if merged < 2 {
        let least = worst.cost - worst.excess;
        return Some(format!(
            "{cause}, so the later ones may hit the cache. If the lanes took turns at {size} bytes, each would touch {}.",
            counted(least.into(), "line")
        ));
    }
    let wide = |it: &LaneSpan| LaneSpan { address: it.address - below * size, size: (merged * size) as u32, ..*it };
    let lines = count_lines(&worst.spans.iter().map(wide).collect::<Vec<_>>(), evidence.line_bytes, &mut Vec::new());
    let now = merged * u64::from(worst.cost);
    (u64::from(lines) < now).then(|| {
        format!(
            "{cause}; one {noun} of {} bytes would touch {} where {merged} touch {}.",
            merged * size,
            counted(lines.into(), "line"),
            grouped(now)
        )
    })
}

/// From each lane's address in one access to that in the other, if it is the same for all.
fn distance(one: &Access, other: &Access) -> Option<i64> {
    let of = |(one, other): (&LaneSpan, &LaneSpan)| {
        ((one.lane, one.size) == (other.lane, other.size)).then(|| other.address.wrapping_sub(one.address) as i64)
    };
    let mut all = one.spans.iter().zip(&other.spans).map(of);
    let first = all.next()??;
    all.all(|distance| distance == Some(first)).then_some(first)
}

fn rearranging(worst: &Access, line_bytes: u32) -> String {
    let (runs, line_bytes, least) = (worst.runs(), u64::from(line_bytes), u64::from(worst.cost - worst.excess));
    let aligned: u64 = runs.iter().map(|run| length_of(run).div_ceil(line_bytes)).sum();
    let (aligned_lines, least_lines) = (counted(aligned, "line"), counted(least, "line"));
    let only_straddles = 2 * aligned <= u64::from(worst.cost) + least && aligned < u64::from(worst.cost);
    match worst.stride() {
        None if runs.len() == 1 => {
            let start = counted(runs[0][0].address % line_bytes, "byte");
            format!("It starts {start} into a line; aligned to {line_bytes} bytes it would touch {aligned_lines}.")
        }
        Some(stride) if only_straddles => {
            format!(
                "{} and straddle lines; aligned to {line_bytes} bytes they would touch {aligned_lines}.",
                spacing(stride)
            )
        }
        Some(stride) if stride.run.is_some() => {
            format!("{}; aligned runs of {line_bytes} bytes would touch {least_lines}.", spacing(stride))
        }
        Some(stride) => format!(
            "{}; side by side they would touch {least_lines}. Give neighbouring lanes neighbouring elements, or reorder in LDS.",
            spacing(stride)
        ),
        None => format!("The lanes follow no one stride; side by side their bytes would fill {least_lines}."),
    }
}
