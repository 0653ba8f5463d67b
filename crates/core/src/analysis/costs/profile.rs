//! A run's profile, as plain data. A `pc` is an address in the run.

use serde::{Deserialize, Serialize};

use super::access::Access;
use super::mix::Work;
use super::occupancy::Occupancy;
use super::resources::Resources;
use super::spills::Spill;
use super::sums::{Costs, Metric, percent};
use crate::order::sort_by_number;
use crate::text::counted;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Profile {
    /// Over all waves of all dispatches.
    pub totals: Costs,
    /// Each count of the instruction that has most of it.
    pub largest: Costs,
    pub cache_line_bytes: u32,
    /// The few things that cost most, the costliest first.
    pub advice: Vec<Advice>,
    /// Those that have started, in order.
    pub dispatches: Vec<DispatchProfile>,
    /// The kinds of work that ran, in the order of [`Work::ALL`].
    pub mix: Vec<(Work, Costs)>,
    /// Those that ran, in the order of `pc`.
    pub instructions: Vec<InstructionProfile>,
    /// By file and line.
    pub lines: Vec<LineProfile>,
    /// Each comes before those inside it.
    pub loops: Vec<LoopProfile>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct DispatchProfile {
    /// As the linker sees it. These three are `None` without a kernel descriptor.
    pub kernel: Option<String>,
    /// With the launch's LDS.
    pub resources: Option<Resources>,
    pub occupancy: Option<Occupancy>,
    pub totals: Costs,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct InstructionProfile {
    pub pc: u64,
    pub work: Work,
    pub spill: Option<Spill>,
    pub costs: Costs,
    /// The first of its accesses that wasted most.
    pub worst: Option<Access>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LineProfile {
    /// The debug information's whole path, or `None` for a line of the assembly.
    pub file: Option<String>,
    pub line: u32,
    /// Of its costliest instruction.
    pub pc: u64,
    pub costs: Costs,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LoopProfile {
    /// Where each round starts.
    pub header: u64,
    /// The last instruction that leads back there.
    pub branch: u64,
    /// How many loops it is inside.
    pub depth: u32,
    /// How often the header ran, in all waves.
    pub rounds: u64,
    /// With the loops inside it, and without the functions that it calls.
    pub costs: Costs,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Advice {
    pub kind: AdviceKind,
    /// The instructions that it is about, the costliest first.
    pub pcs: Vec<u64>,
    /// What it costs, as a sentence that follows the place: "32-way bank conflict, 62 extra cycles each of 24 times."
    pub message: String,
    /// The cause, and what to try.
    pub suggestion: String,
    /// Whether its figures rest on an inferred rule.
    pub is_inferred: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum AdviceKind {
    BankConflict,
    ScatteredAccess,
    Spills,
    /// Accesses to scratch that are no spills.
    PrivateMemory,
    IdleLanes,
    SlowDoubles,
}

impl LoopProfile {
    /// The instruction to name it by. In compiled code the branch has the line of the `for`, if it has any.
    pub fn known_by(&self, has_source: impl Fn(u64) -> bool) -> u64 {
        if has_source(self.branch) { self.branch } else { self.header }
    }
}

impl Profile {
    /// The first of those that ran the most instructions.
    pub fn main_dispatch(&self) -> Option<&DispatchProfile> {
        self.dispatches.iter().rev().max_by_key(|dispatch| dispatch.totals.count(Metric::Runs))
    }

    pub fn occupancy(&self) -> Option<&Occupancy> {
        self.main_dispatch()?.occupancy.as_ref()
    }

    /// The dispatches with those of one kernel, resources and workgroup size summed, each with how many they were. The
    /// one that ran the most instructions is first.
    pub fn kernels(&self) -> Vec<(DispatchProfile, u64)> {
        let mut kernels: Vec<(DispatchProfile, u64)> = Vec::new();
        for it in &self.dispatches {
            let is_alike = |known: &DispatchProfile| {
                (&known.kernel, &known.resources, &known.occupancy) == (&it.kernel, &it.resources, &it.occupancy)
            };
            match kernels.iter_mut().find(|(known, _)| is_alike(known)) {
                Some((known, count)) => {
                    known.totals.add(&it.totals);
                    *count += 1;
                }
                None => kernels.push((it.clone(), 1)),
            }
        }
        sort_by_number(&mut kernels, |(kernel, _)| !kernel.totals.count(Metric::Runs));
        kernels
    }

    /// The part that one of [`Self::kernels`] has in a launch of several dispatches.
    pub fn part_of(&self, kernel: &DispatchProfile, dispatches: u64) -> Option<String> {
        let share = percent(kernel.totals.count(Metric::Runs) as f64 / self.totals.count(Metric::Runs) as f64);
        (self.dispatches.len() > 1)
            .then(|| format!("{share} of the instructions, in {}", counted(dispatches, "dispatch")))
    }

    pub fn instruction(&self, pc: u64) -> Option<&InstructionProfile> {
        self.instructions.get(self.instructions.binary_search_by_key(&pc, |it| it.pc).ok()?)
    }

    /// The costliest lines, each by one of its instructions. Where there are no lines, the costliest instructions.
    pub fn costliest_lines(&self, count: usize) -> Vec<(u64, Costs)> {
        let mut lines: Vec<_> = match self.lines.is_empty() {
            true => self.instructions.iter().map(|it| (it.pc, it.costs)).collect(),
            false => self.lines.iter().map(|it| (it.pc, it.costs)).collect(),
        };
        sort_by_number(&mut lines, |(_, costs)| !costs.weight(self.cache_line_bytes));
        lines.truncate(count);
        lines
    }

    /// In the order of [`Self::loops`]. A loop costs at least as much as one inside it, so none lacks its parent.
    pub fn costliest_loops(&self, count: usize) -> Vec<&LoopProfile> {
        let mut loops: Vec<_> = self.loops.iter().enumerate().collect();
        sort_by_number(&mut loops, |(_, it)| !it.costs.weight(self.cache_line_bytes));
        loops.truncate(count);
        sort_by_number(&mut loops, |&(index, _)| index as u64);
        loops.into_iter().map(|(_, it)| it).collect()
    }

    /// What to say in place of advice, when there is none.
    pub fn all_clear(&self) -> &'static str {
        match self.totals.is_unknown(Metric::LdsConflictCycles) {
            true => {
                "No scattered access, spill or stretch of idle lanes stands out, and no bank conflict that can be counted."
            }
            false => "No bank conflict, scattered access, spill or stretch of idle lanes stands out.",
        }
    }

    /// What the marks of [`Costs::text`] mean, as far as they occur, and what the counts are not.
    pub fn caveats(&self) -> Vec<String> {
        let names = |metrics: Vec<Metric>| {
            let labels: Vec<_> = metrics.into_iter().map(Metric::label).collect();
            Some(labels.join(", ")).filter(|names| !names.is_empty())
        };
        let inferred = names(self.totals.inferred()).map(|names| format!("~ rests on an inferred rule: {names}."));
        let unknown = names(self.totals.unknown()).map(|names| format!("+ is unknown for some instructions: {names}."));
        let not_time = "These are counts. Units work side by side and waves hide waits, so no sum of them is a time.";
        inferred.into_iter().chain(unknown).chain([not_time.into()]).collect()
    }
}
