//! A profile as JSON.

use std::collections::BTreeMap;

use serde::Serialize;

use crate::analysis::costs::spills::Slot;
use crate::analysis::costs::{
    Advice, AdviceKind, Costs, DispatchProfile, InstructionProfile, Limit, LoopProfile, Metric, NextStep, Occupancy,
    Profile, Resources,
};
use crate::api::{CodeAddress, Job};
use crate::report::json::{Hex, to_json};
use crate::report::source::{FrameJson, frames_json};
use crate::text::serde_name;

#[derive(Serialize)]
pub struct ProfileJson {
    advice: Vec<AdviceJson>,
    cache_line_bytes: u32,
    dispatches: Vec<DispatchJson>,
    inferred: Vec<Metric>,
    instructions: Vec<InstructionJson>,
    lines: Vec<LineJson>,
    loops: Vec<LoopJson>,
    mix: BTreeMap<String, CostsJson>,
    occupancy: Option<OccupancyJson>,
    totals: CostsJson,
    unknown: Vec<Metric>,
}

#[derive(Serialize)]
struct CostsJson {
    active_lanes: Option<u64>,
    bytes: Option<u64>,
    cache_lines: Option<u64>,
    flops: Option<u64>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    inferred: Vec<Metric>,
    issue_cycles: Option<u64>,
    lds_conflict_cycles: Option<u64>,
    lds_cycles: Option<u64>,
    runs: u64,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    unknown: Vec<Metric>,
}

#[derive(Serialize)]
struct PlaceJson {
    line: Option<u32>,
    pc: Hex,
    source: Vec<FrameJson>,
}

#[derive(Serialize)]
struct AdviceJson {
    inferred: bool,
    kind: AdviceKind,
    message: String,
    other_pcs: Vec<Hex>,
    #[serde(flatten)]
    place: PlaceJson,
    suggestion: String,
}

#[derive(Serialize)]
struct DispatchJson {
    entry: Option<String>,
    #[serde(flatten)]
    resources: ResourcesJson,
    totals: CostsJson,
}

#[derive(Serialize)]
struct InstructionJson {
    #[serde(flatten)]
    place: PlaceJson,
    #[serde(flatten)]
    costs: CostsJson,
    #[serde(skip_serializing_if = "Option::is_none")]
    reload: Option<Slot>,
    #[serde(skip_serializing_if = "Option::is_none")]
    spill: Option<Slot>,
    unit: String,
}

#[derive(Serialize)]
struct LineJson {
    file: Option<String>,
    line: u32,
    #[serde(flatten)]
    costs: CostsJson,
}

#[derive(Serialize)]
struct LoopJson {
    branch: PlaceJson,
    depth: u32,
    header: PlaceJson,
    rounds: u64,
    #[serde(flatten)]
    costs: CostsJson,
}

/// All null for what is no kernel.
#[derive(Serialize)]
pub struct ResourcesJson {
    agprs: Option<u32>,
    lds_bytes: Option<u32>,
    occupancy: Option<OccupancyJson>,
    scratch_bytes: Option<u32>,
    sgpr_spills: Option<u32>,
    sgprs: Option<u32>,
    vgpr_spills: Option<u32>,
    vgprs: Option<u32>,
}

#[derive(Serialize)]
struct OccupancyJson {
    inferred: bool,
    limited_by: Vec<Limit>,
    max_waves_per_simd: u32,
    next: Option<NextStepJson>,
    waves_per_simd: u32,
    workgroup_size: u32,
}

#[derive(Serialize)]
struct NextStepJson {
    #[serde(flatten)]
    step: NextStep,
    message: String,
}

impl From<&Costs> for CostsJson {
    fn from(costs: &Costs) -> Self {
        Self {
            active_lanes: costs.get(Metric::ActiveLanes),
            bytes: costs.get(Metric::Bytes),
            cache_lines: costs.get(Metric::CacheLines),
            flops: costs.get(Metric::Flops),
            inferred: costs.inferred(),
            issue_cycles: costs.get(Metric::IssueCycles),
            lds_conflict_cycles: costs.get(Metric::LdsConflictCycles),
            lds_cycles: costs.get(Metric::LdsCycles),
            runs: costs.count(Metric::Runs),
            unknown: costs.unknown(),
        }
    }
}

impl From<&Occupancy> for OccupancyJson {
    fn from(occupancy: &Occupancy) -> Self {
        Self {
            inferred: occupancy.is_inferred,
            limited_by: occupancy.limited_by.clone(),
            max_waves_per_simd: occupancy.max_waves_per_simd,
            next: occupancy.next.map(|step| NextStepJson { step, message: step.sentence() }),
            waves_per_simd: occupancy.waves_per_simd,
            workgroup_size: occupancy.workgroup_size,
        }
    }
}

impl ResourcesJson {
    pub fn new(resources: Option<Resources>, occupancy: Option<&Occupancy>) -> Self {
        Self {
            agprs: resources.and_then(|it| it.agprs),
            lds_bytes: resources.map(|it| it.lds_bytes),
            occupancy: occupancy.map(OccupancyJson::from),
            scratch_bytes: resources.map(|it| it.scratch_bytes),
            sgpr_spills: resources.and_then(|it| it.sgpr_spills),
            sgprs: resources.and_then(|it| it.sgprs),
            vgpr_spills: resources.and_then(|it| it.vgpr_spills),
            vgprs: resources.map(|it| it.vgprs),
        }
    }
}

pub fn profile_json(job: &Job, profile: &Profile) -> String {
    to_json(&ProfileJson::new(job, profile))
}

impl ProfileJson {
    pub fn new(job: &Job, profile: &Profile) -> Self {
        let place = |pc| {
            let at = CodeAddress::of_pc(pc);
            PlaceJson { line: job.code.line_of(at), pc: Hex(pc), source: frames_json(job, at) }
        };
        let advice = |it: &Advice| AdviceJson {
            inferred: it.is_inferred,
            kind: it.kind,
            message: it.message.clone(),
            other_pcs: it.pcs[1..].iter().copied().map(Hex).collect(),
            place: place(it.pcs[0]),
            suggestion: it.suggestion.clone(),
        };
        let dispatch = |it: &DispatchProfile| DispatchJson {
            entry: it.kernel.clone(),
            resources: ResourcesJson::new(it.resources, it.occupancy.as_ref()),
            totals: (&it.totals).into(),
        };
        let instruction = |it: &InstructionProfile| InstructionJson {
            place: place(it.pc),
            costs: (&it.costs).into(),
            reload: it.spill.filter(|spill| spill.is_reload).map(|spill| spill.slot),
            spill: it.spill.filter(|spill| !spill.is_reload).map(|spill| spill.slot),
            unit: serde_name(it.work),
        };
        let of_loop = |it: &LoopProfile| LoopJson {
            branch: place(it.branch),
            depth: it.depth,
            header: place(it.header),
            rounds: it.rounds,
            costs: (&it.costs).into(),
        };
        let lines = profile.lines.iter();
        Self {
            advice: profile.advice.iter().map(advice).collect(),
            cache_line_bytes: profile.cache_line_bytes,
            dispatches: profile.dispatches.iter().map(dispatch).collect(),
            inferred: profile.totals.inferred(),
            instructions: profile.instructions.iter().map(instruction).collect(),
            lines: lines
                .map(|it| LineJson { file: it.file.clone(), line: it.line, costs: (&it.costs).into() })
                .collect(),
            loops: profile.loops.iter().map(of_loop).collect(),
            mix: profile.mix.iter().map(|(work, costs)| (serde_name(work), costs.into())).collect(),
            occupancy: profile.occupancy().map(OccupancyJson::from),
            totals: (&profile.totals).into(),
            unknown: profile.totals.unknown(),
        }
    }
}
