//! What a run has cost, and what a kernel takes of a compute unit.

use std::fmt;

use super::position::{Locator, Position};
use crate::analysis::costs::{self, Metric};
use crate::report::{profile_json, profile_text};
use crate::text::serde_name;

/// What a run has cost, as far as that can be counted. No sum of its counts is a time. `Display` gives the report of
/// `wavestep run --profile`.
///
/// ```
/// use wavestep_core::{Launch, Options, Program, RunOptions};
///
/// let source = "v_lshlrev_b32 v1, 7, v0\nds_read_b32 v2, v1\ns_endpgm";
/// let program = Program::read(source, &Options::new().target("gfx942".parse()?))?;
/// let run = program.run_with(&Launch::default(), &RunOptions::new().profile(true))?;
/// let profile = run.profile().unwrap();
/// assert_eq!(profile.totals.lds_conflict_cycles, Some(62));
/// assert_eq!(profile.advice[0].suggestion, "Lanes are 128 bytes apart; a pitch of 132 has none.");
/// # Ok::<(), wavestep_core::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Profile {
    /// The few things that cost most, the costliest first.
    pub advice: Vec<Advice>,
    /// Over all waves of all dispatches.
    pub totals: Costs,
    /// Of the cache that is nearest to the vector lanes.
    pub cache_line_bytes: u32,
    /// Of the dispatch that ran the most instructions. `None` without a kernel descriptor.
    pub occupancy: Option<Occupancy>,
    /// Each dispatch that started: its kernel, with the launch's LDS and workgroup size, and its totals.
    pub dispatches: Vec<(Option<Kernel>, Costs)>,
    /// The units that had work, by their names in the command line's JSON, such as `vector_alu`.
    pub mix: Vec<(String, Costs)>,
    /// Those that ran, in the order of their addresses.
    pub instructions: Vec<InstructionCosts>,
    /// By file and line.
    pub lines: Vec<LineCosts>,
    /// Each comes before those inside it.
    pub loops: Vec<LoopCosts>,
    json: String,
    text: String,
}

/// Sums over all waves. One that does not apply, or that no source gives, is `None`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Costs {
    /// Wave instructions.
    pub runs: u64,
    /// Of vector instructions.
    pub active_lanes: Option<u64>,
    /// Cycles of the LDS's banks.
    pub lds_cycles: Option<u64>,
    /// Those of them that conflicts add.
    pub lds_conflict_cycles: Option<u64>,
    /// The different lines that each run of a vector access to memory touches.
    pub cache_lines: Option<u64>,
    /// What the lanes of those accesses move.
    pub bytes: Option<u64>,
    /// For which vector ALU and matrix instructions hold their unit.
    pub issue_cycles: Option<u64>,
    /// Of active lanes, or of whole matrices.
    pub flops: Option<u64>,
    /// The names of the fields that rest in part on an inferred rule.
    pub inferred: Vec<String>,
    /// The names of those that fall short, because no source has the rule for some instruction.
    pub unknown: Vec<String>,
}

/// One thing that costs much, and what to try.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Advice {
    /// As in the command line's JSON, such as `bank_conflict`.
    pub kind: String,
    /// The costliest instruction that it is about.
    pub position: Position,
    /// What it costs, for people to read.
    pub message: String,
    /// The cause, and what to try.
    pub suggestion: String,
    /// Whether its figures rest on an inferred rule.
    pub is_inferred: bool,
}

/// The costs of one instruction.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct InstructionCosts {
    /// Where it is.
    pub position: Position,
    /// Whether it has the shape of a compiler's spill.
    pub is_spill: bool,
    /// Or that of a reload.
    pub is_reload: bool,
    /// Over all its runs.
    pub costs: Costs,
}

/// The costs of one line of the source or, without debug information, of the assembly.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct LineCosts {
    /// The whole path, or `None` for the assembly.
    pub file: Option<String>,
    /// From 1.
    pub line: u32,
    /// Over its instructions.
    pub costs: Costs,
}

/// The costs of one loop.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct LoopCosts {
    /// Where each round starts.
    pub header: Position,
    /// The last instruction that leads back there.
    pub branch: Position,
    /// How many loops it is inside.
    pub depth: u32,
    /// In all waves.
    pub rounds: u64,
    /// With the loops inside it, and without the functions that it calls.
    pub costs: Costs,
}

/// What a kernel takes of a compute unit. Its registers are as its metadata counts them, or else as its descriptor does.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Kernel {
    /// As the linker sees it.
    pub name: String,
    /// With the AGPRs, where both come from one file.
    pub vgprs: u32,
    /// `None` on a target without any.
    pub agprs: Option<u32>,
    /// `None` if neither counts them.
    pub sgprs: Option<u32>,
    /// Of a workgroup.
    pub lds_bytes: u32,
    /// Of a work-item.
    pub scratch_bytes: u32,
    /// `None` in a mode whose rules no source gives, such as gfx12's dynamic VGPRs.
    pub occupancy: Option<Occupancy>,
}

/// How many waves of a kernel fit on a SIMD.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Occupancy {
    /// On the fullest SIMD. 0 means that a workgroup cannot start.
    pub waves_per_simd: u32,
    /// The target's most.
    pub max_waves_per_simd: u32,
    /// Those of `vgprs`, `sgprs`, `lds` and `workgroups` that alone allow no more.
    pub limited_by: Vec<String>,
    /// The work-items of the workgroup that it is for.
    pub workgroup_size: u32,
    /// What more waves would take, for people to read: "6 fewer VGPRs give 4 waves."
    pub next_step: Option<String>,
}

impl Profile {
    pub(super) fn new(locator: &Locator, profile: &costs::Profile) -> Self {
        let advice = |it: &costs::Advice| Advice {
            kind: serde_name(it.kind),
            position: locator.position(it.pcs[0]),
            message: it.message.clone(),
            suggestion: it.suggestion.clone(),
            is_inferred: it.is_inferred,
        };
        let dispatch = |it: &costs::DispatchProfile| {
            let kernel = it.kernel.as_ref().zip(it.resources);
            (
                kernel.map(|(name, resources)| Kernel::new(name, resources, it.occupancy.as_ref())),
                Costs::new(&it.totals),
            )
        };
        let instruction = |it: &costs::InstructionProfile| InstructionCosts {
            position: locator.position(it.pc),
            is_spill: it.spill.is_some_and(|spill| !spill.is_reload),
            is_reload: it.spill.is_some_and(|spill| spill.is_reload),
            costs: Costs::new(&it.costs),
        };
        let of_loop = |it: &costs::LoopProfile| LoopCosts {
            header: locator.position(it.header),
            branch: locator.position(it.branch),
            depth: it.depth,
            rounds: it.rounds,
            costs: Costs::new(&it.costs),
        };
        let lines = profile.lines.iter();
        Self {
            advice: profile.advice.iter().map(advice).collect(),
            totals: Costs::new(&profile.totals),
            cache_line_bytes: profile.cache_line_bytes,
            occupancy: profile.occupancy().map(Occupancy::new),
            dispatches: profile.dispatches.iter().map(dispatch).collect(),
            mix: profile.mix.iter().map(|(work, costs)| (serde_name(work), Costs::new(costs))).collect(),
            instructions: profile.instructions.iter().map(instruction).collect(),
            lines: lines
                .map(|it| LineCosts { file: it.file.clone(), line: it.line, costs: Costs::new(&it.costs) })
                .collect(),
            loops: profile.loops.iter().map(of_loop).collect(),
            json: profile_json(&locator.job, profile),
            text: profile_text(&locator.job, profile),
        }
    }

    /// The `profile` object of `wavestep run --profile --json`.
    pub fn to_json(&self) -> String {
        self.json.clone()
    }
}

impl fmt::Display for Profile {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.text)
    }
}

impl Costs {
    fn new(costs: &costs::Costs) -> Self {
        Self {
            runs: costs.count(Metric::Runs),
            active_lanes: costs.get(Metric::ActiveLanes),
            lds_cycles: costs.get(Metric::LdsCycles),
            lds_conflict_cycles: costs.get(Metric::LdsConflictCycles),
            cache_lines: costs.get(Metric::CacheLines),
            bytes: costs.get(Metric::Bytes),
            issue_cycles: costs.get(Metric::IssueCycles),
            flops: costs.get(Metric::Flops),
            inferred: costs.inferred().into_iter().map(serde_name).collect(),
            unknown: costs.unknown().into_iter().map(serde_name).collect(),
        }
    }
}

impl Kernel {
    pub(super) fn new(name: &str, resources: costs::Resources, occupancy: Option<&costs::Occupancy>) -> Self {
        let costs::Resources { vgprs, agprs, sgprs, lds_bytes, scratch_bytes, .. } = resources;
        Self {
            name: name.into(),
            vgprs,
            agprs,
            sgprs,
            lds_bytes,
            scratch_bytes,
            occupancy: occupancy.map(Occupancy::new),
        }
    }
}

impl Occupancy {
    fn new(occupancy: &costs::Occupancy) -> Self {
        Self {
            waves_per_simd: occupancy.waves_per_simd,
            max_waves_per_simd: occupancy.max_waves_per_simd,
            limited_by: occupancy.limited_by.iter().map(serde_name).collect(),
            workgroup_size: occupancy.workgroup_size,
            next_step: occupancy.next.map(|step| step.sentence()),
        }
    }
}
