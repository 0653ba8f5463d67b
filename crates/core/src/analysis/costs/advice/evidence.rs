//! What advice is made from, and what all its kinds do with that.

use std::collections::BTreeMap;

use crate::analysis::costs::access::{Access, Stride};
use crate::analysis::costs::profile::Advice;
use crate::analysis::costs::profiler::Started;
use crate::analysis::costs::spills::Spill;
use crate::analysis::costs::sums::{Costs, Metric};
use crate::analysis::costs::tally::Tally;
use crate::isa::info::Class;
use crate::machine::Space;
use crate::object::Program;
use crate::object::debug::Frame;
use crate::order::sort_by_number;
use crate::text::{counted, grouped};

/// A waste is worth a sentence from this share of the busiest unit's load.
const LEAST_SHARE: u64 = 50;
/// So that one kind leaves room for the others.
const MOST_OF_A_KIND: usize = 3;

pub struct Evidence<'a> {
    pub program: &'a Program,
    /// The program's own instructions, in order.
    pub counted: &'a [Counted<'a>],
    pub started: &'a [Started],
    pub totals: Costs,
    pub line_bytes: u32,
}

#[derive(Clone, Copy)]
pub struct Counted<'a> {
    pub tally: &'a Tally,
    pub spill: Option<Spill>,
    pub place: Option<&'a Frame>,
}

/// Advice with the load that it wastes, as [`Costs::loads`] counts it.
pub type Weighted = (u64, Advice);

/// Instructions that one sentence is about. The costliest is first.
pub struct Group<'a>(pub Vec<&'a Tally>);

impl<'a> Group<'a> {
    pub fn new(tallies: impl IntoIterator<Item = &'a Tally>, cost: impl Fn(&Tally) -> u64) -> Self {
        let mut tallies: Vec<_> = tallies.into_iter().collect();
        sort_by_number(&mut tallies, |tally| !cost(tally));
        Self(tallies)
    }

    pub fn costs(&self) -> Costs {
        self.0.iter().map(|tally| &tally.costs).sum()
    }

    pub fn excess(&self) -> u64 {
        self.0.iter().map(|tally| tally.excess).sum()
    }

    /// Of a group from [`Evidence::wasteful_accesses`].
    pub fn worst(&self) -> &'a Access {
        &self.0[0].samples[0]
    }

    pub fn pcs(&self) -> Vec<u64> {
        self.0.iter().map(|tally| tally.pc).collect()
    }

    /// "each of 24 times" if every run wasted as much as the worst. Otherwise `None`.
    pub fn each_time(&self) -> Option<String> {
        let runs = self.costs().count(Metric::Runs);
        let times = if runs == 1 {
            "in its one run".into()
        } else {
            format!("each of {} times{}", grouped(runs), self.extent())
        };
        (runs * u64::from(self.worst().excess) == self.excess()).then_some(times)
    }

    /// "18 runs of 2 instructions".
    pub fn runs(&self) -> String {
        counted(self.costs().count(Metric::Runs), "run") + &self.extent().replace(", in", " of")
    }

    /// ", in 4 instructions", unless there is one.
    pub fn extent(&self) -> String {
        if self.0.len() == 1 { String::new() } else { format!(", in {}", counted(self.0.len() as u64, "instruction")) }
    }
}

impl<'a> Evidence<'a> {
    pub fn busiest_load(&self) -> u64 {
        self.totals.loads(self.line_bytes).into_iter().max().unwrap_or(0)
    }

    pub fn matters(&self, load: u64) -> bool {
        load > 0 && load >= self.busiest_load() / LEAST_SHARE
    }

    /// The costliest few groups of instructions that waste in the same way, and on one line if there are lines.
    pub fn wasteful_accesses(&self, space: Space, load_of: impl Fn(u64) -> u64) -> Vec<(u64, Group<'a>)> {
        let mut alike = BTreeMap::<_, Vec<_>>::new();
        for &Counted { tally, place, .. } in self.counted.iter().filter(|it| it.tally.excess > 0) {
            if let Some(worst) = tally.samples.first().filter(|worst| worst.space == space) {
                let (line, is_load) =
                    (place.map(|it| (&it.file.path, it.line)), space == Space::Global && is_load(tally));
                alike.entry((line, is_load, worst.stride(), worst.cost, worst.excess)).or_default().push(tally);
            }
        }
        let groups = alike.into_values().map(|tallies| Group::new(tallies, |tally| tally.excess));
        let mut groups: Vec<_> = groups.map(|it| (load_of(it.excess()), it)).filter(|it| self.matters(it.0)).collect();
        sort_by_number(&mut groups, |(load, _)| !load);
        groups.truncate(MOST_OF_A_KIND);
        groups
    }
}

pub fn is_load(tally: &Tally) -> bool {
    matches!(tally.instruction.class(), Class::Load | Class::LoadToLds)
}

/// "Lanes are 128 bytes apart".
pub fn spacing(Stride { bytes, run }: Stride) -> String {
    match run {
        None => format!("Lanes are {} apart", counted(bytes, "byte")),
        Some(run) => format!("Runs of {} start {} apart", counted(run, "byte"), counted(bytes, "byte")),
    }
}
