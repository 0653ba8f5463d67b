//! One access, with its lanes laid onto the banks of LDS or onto cache lines.

use std::collections::BTreeMap;

use super::messages::{BankGroup, CacheLineView, LaneMark, Picture};
use crate::analysis::costs::{Access, BankRule, LaneSpan, percent};
use crate::analysis::ones;
use crate::machine::{Machine, Space};
use crate::text::counted;
use crate::view::common::{lane_ranges, locations};

/// The last of them stands for all later ones too.
const MAX_CYCLES: usize = 5;
const MAX_LINES: usize = 12;

fn named(lanes: u64) -> String {
    format!("{} {}", if lanes.count_ones() == 1 { "Lane" } else { "Lanes" }, lane_ranges(ones(lanes)))
}

pub fn banks(rule: BankRule, access: &Access) -> Picture {
    let groups = (0..rule.parts).flat_map(|part| rule.groups().map(move |lanes| (part, lanes)));
    let groups = groups.filter_map(|(part, lanes)| {
        let spans = access.spans.iter().filter(|span| span.part == part && lanes >> span.lane & 1 == 1);
        let which = if rule.parts > 1 { [", first address", ", second address"][usize::from(part)] } else { "" };
        bank_group(rule, spans, &format!("{}{which}", named(lanes)))
    });
    Picture::Banks { banks: rule.banks, groups: groups.collect() }
}

/// `None` if none of its lanes is active.
fn bank_group<'a>(rule: BankRule, spans: impl Iterator<Item = &'a LaneSpan>, name: &str) -> Option<BankGroup> {
    // For each bank, its different dwords in the order of their first lanes, each with all its lanes.
    let (mut queues, mut width) = (BTreeMap::<u32, Vec<(u64, u64)>>::new(), 1);
    for span in spans {
        let (dword, lane) = (span.address / 4, 1 << span.lane);
        let queue = queues.entry((dword % u64::from(rule.banks)) as u32).or_default();
        match queue.iter_mut().find(|(known, _)| *known == dword) {
            Some((_, lanes)) => *lanes |= lane,
            None => queue.push((dword, lane)),
        }
        width = span.size.div_ceil(4);
    }
    let (cycles, mut marks) = (queues.values().map(Vec::len).max()?, Vec::new());
    for (&first, queue) in &queues {
        let (shown, rest) = queue.split_at(if queue.len() > MAX_CYCLES { MAX_CYCLES - 1 } else { queue.len() });
        let served = shown.iter().map(|&(dword, lanes)| {
            (lanes.trailing_zeros().to_string(), format!("{} at LDS + {:#x}, in bank {first}", named(lanes), 4 * dword))
        });
        let later = (!rest.is_empty()).then(|| {
            let lanes = named(rest.iter().fold(0, |all, (_, lanes)| all | lanes));
            (format!("+{}", rest.len()), format!("{lanes}, in {} more cycles of bank {first}", rest.len()))
        });
        marks.extend((0..).zip(served.chain(later).map(|(label, title)| LaneMark { first, width, label, title })));
    }
    Some(BankGroup { title: format!("{name}: {}", counted(cycles as u64, "cycle")), has_conflict: cycles > 1, marks })
}

pub fn lines(machine: &Machine, access: &Access, has_lanes: bool) -> Picture {
    let line_bytes = machine.isa().features().cache_line_bytes;
    // For each line, the bytes from and to which each lane reaches there.
    let mut lines = BTreeMap::<u64, Vec<(u32, u32, u64)>>::new();
    for span in &access.spans {
        for start in span.lines(line_bytes).map(|line| line * u64::from(line_bytes)) {
            let [from, to] =
                [span.address, span.end()].map(|it| it.saturating_sub(start).min(line_bytes.into()) as u32);
            lines.entry(start).or_default().push((from, to, 1 << span.lane));
        }
    }
    let left_out = lines.len().saturating_sub(MAX_LINES) as u32;
    let mover = |lanes| if has_lanes { named(lanes) } else { "The tile".into() };
    let line = |(start, mut pieces): (u64, Vec<(u32, u32, u64)>)| {
        pieces.sort_unstable();
        pieces.dedup_by(|next, last| {
            let touches = next.0 <= last.1;
            *last = if touches { (last.0, last.1.max(next.1), last.2 | next.2) } else { *last };
            touches
        });
        let used: u32 = pieces.iter().map(|(from, to, _)| to - from).sum();
        let mark = |(from, to, lanes): (u32, u32, u64)| LaneMark {
            first: from,
            width: to - from,
            label: lane_ranges(ones(lanes)).split(',').next().filter(|_| has_lanes).unwrap_or_default().into(),
            title: format!("{} in bytes {from} to {} of the line", mover(lanes), to - 1),
        };
        let name = locations::pointer(machine, start).filter(|_| access.space == Space::Global);
        CacheLineView {
            start: name.unwrap_or_else(|| format!("{start:#x}")),
            used: percent(f64::from(used) / f64::from(line_bytes)),
            marks: pieces.into_iter().map(mark).collect(),
        }
    };
    Picture::Lines { line_bytes, lines: lines.into_iter().take(MAX_LINES).map(line).collect(), left_out }
}
