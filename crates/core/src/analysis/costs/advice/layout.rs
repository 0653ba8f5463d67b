//! Looks for a layout of an array in LDS with fewer bank conflicts, by trying each on the recorded addresses.

use std::ops::Range;

use super::evidence::{Evidence, Group};
use crate::analysis::costs::access::Access;
use crate::analysis::costs::banks::BankRule;
use crate::analysis::costs::sums::Metric;
use crate::analysis::costs::tally::Tally;

/// Every layout is tried on so many accesses, and the best one on so many. They bound the time that advice takes.
const FIRST_TRIALS: usize = 48;
const FINAL_TRIALS: usize = 2048;
/// In elements of the widest access.
const PADDINGS: [u64; 5] = [1, 2, 3, 4, 8];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Layout {
    /// `padding` more bytes after every `pitch`.
    Padded { pitch: u64, padding: u64 },
    /// A row's pieces of `piece` bytes change places: their number is XORed with `row / rows_alike % phases`.
    Swizzled { pitch: u64, piece: u64, rows_alike: u64, phases: u64 },
}

impl Layout {
    fn place(self, offset: u64) -> u64 {
        match self {
            Self::Padded { pitch, padding } => offset + offset / pitch * padding,
            Self::Swizzled { pitch, piece, rows_alike, phases } => {
                offset ^ (offset / pitch / rows_alike % phases * piece)
            }
        }
    }
}

pub struct Cure {
    pub layout: Layout,
    /// The most conflict cycles that it leaves to any recorded access of the group, and of the array's other instructions.
    pub left: u32,
    pub left_elsewhere: u32,
    /// Of the array's conflict cycles, from 0 to 1.
    pub share_left: f64,
    pub more_bytes: u64,
}

struct Trial<'a> {
    rule: BankRule,
    access: &'a Access,
    /// How many runs it stands for.
    runs: f64,
    is_own: bool,
}

impl Trial<'_> {
    fn conflicts(&self, layout: Layout, start: u64) -> u32 {
        self.rule.cycles(&self.access.spans, |address| start + layout.place(address.saturating_sub(start))).conflicts
    }
}

/// `None` unless some layout halves the conflicts of the group, and of all the instructions that share its bytes.
pub fn find_cure(evidence: &Evidence<'_>, group: &Group<'_>, is_allowed: fn(&Layout) -> bool) -> Option<Cure> {
    let (trials, array) = trials(evidence, group)?;
    let widest = trials.iter().map(|trial| u64::from(trial.rule.alignment)).fold(4, u64::max);
    let start = array.start / widest * widest;
    let few: Vec<_> = spread(&trials, FIRST_TRIALS).collect();
    let total = |layout| few.iter().map(|it| it.runs * f64::from(it.conflicts(layout, start))).sum::<f64>();
    let layouts = layouts(group.worst(), trials[0].rule.row_bytes(), widest);
    // Of equals, the first is the plainest.
    let (layout, _) = layouts
        .into_iter()
        .filter(is_allowed)
        .map(|it| (it, total(it)))
        .min_by(|one, other| one.1.total_cmp(&other.1))?;
    let (mut before, mut after, mut most) = ([0.0; 2], [0.0; 2], [0; 2]);
    for trial in spread(&trials, FINAL_TRIALS) {
        let (side, conflicts) = (usize::from(!trial.is_own), trial.conflicts(layout, start));
        before[side] += trial.runs * f64::from(trial.access.excess);
        after[side] += trial.runs * f64::from(conflicts);
        most[side] = conflicts.max(most[side]);
    }
    let share_left = (after[0] + after[1]) / (before[0] + before[1]);
    let more_bytes = match layout {
        Layout::Padded { pitch, padding } => (array.end - start).div_ceil(pitch).saturating_mul(padding),
        Layout::Swizzled { .. } => 0,
    };
    let saves = 2.0 * (after[0] + after[1] - before[1]) <= before[0] && 2.0 * after[0] <= before[0];
    // Among scattered addresses, one of so many layouts does well by chance.
    let is_no_accident = most[0] == 0 || group.worst().stride().is_some();
    (saves && is_no_accident).then_some(Cure { layout, left: most[0], left_elsewhere: most[1], share_left, more_bytes })
}

/// The recorded accesses of every instruction of the kernel that touches the group's bytes, and all that those touch.
fn trials<'a>(evidence: &Evidence<'a>, group: &Group<'a>) -> Option<(Vec<Trial<'a>>, Range<u64>)> {
    let hull = |one: Range<u64>, other: Range<u64>| one.start.min(other.start)..one.end.max(other.end);
    let own = group.0.iter().filter_map(|tally| tally.extent.clone()).reduce(hull)?;
    let mut pcs = group.pcs();
    pcs.sort_unstable();
    let is_other = |tally: &&Tally| {
        let overlaps = tally.extent.as_ref().is_some_and(|it| it.start < own.end && own.start < it.end);
        overlaps && tally.dispatch == group.0[0].dispatch && pcs.binary_search(&tally.pc).is_err()
    };
    let others = evidence.counted.iter().map(|it| it.tally).filter(is_other);
    let (mut trials, mut array) = (Vec::new(), own.clone());
    for (tally, is_own) in group.0.iter().map(|&it| (it, true)).chain(others.map(|it| (it, false))) {
        let Some((rule, extent)) = BankRule::of(&tally.instruction).zip(tally.extent.clone()) else { continue };
        let runs = tally.costs.count(Metric::Runs) as f64 / tally.samples.len() as f64;
        trials.extend(tally.samples.iter().map(|access| Trial { rule, access, runs, is_own }));
        array = hull(array, extent);
    }
    (!trials.is_empty()).then_some((trials, array))
}

/// At most `count` of them, evenly spread, from the first on.
fn spread<T>(all: &[T], count: usize) -> impl Iterator<Item = &T> {
    all.iter().step_by(all.len().div_ceil(count).max(1))
}

/// The plainest come first. Each keeps an access of `widest` bytes whole and aligned.
fn layouts(worst: &Access, row_bytes: u64, widest: u64) -> Vec<Layout> {
    let stride = worst.stride().map(|stride| stride.bytes).filter(|&it| it > widest && it.is_multiple_of(widest));
    let mut pitches: Vec<_> = stride.into_iter().chain([row_bytes]).collect();
    pitches.dedup();
    let padded =
        |pitch| PADDINGS.into_iter().map(move |count| (pitch, count * widest)).filter(|(pitch, it)| it <= pitch);
    let mut layouts: Vec<_> =
        pitches.iter().copied().flat_map(padded).map(|(pitch, padding)| Layout::Padded { pitch, padding }).collect();
    for pitch in pitches.into_iter().filter(|pitch| pitch.is_power_of_two()) {
        let rows_alike = (row_bytes / pitch).max(1);
        for piece in [widest, 2 * widest, 4 * widest] {
            let phases = pitch.min(row_bytes) / piece;
            layouts.extend((phases > 1).then_some(Layout::Swizzled { pitch, piece, rows_alike, phases }));
        }
    }
    layouts
}
