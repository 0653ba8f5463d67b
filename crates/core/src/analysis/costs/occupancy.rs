//! How many waves of a kernel fit on a SIMD, what stops more, and what more would take.

use serde::{Deserialize, Serialize};

use super::resources::{Resources, reserved_sgprs};
use crate::isa::{Agprs, ComputeUnit, Target};
use crate::object::Kernel;
use crate::object::descriptor::{SHARED_VGPR_COUNT, TG_SPLIT, WORKGROUP_PROCESSOR_MODE, dynamic_vgprs};
use crate::text::{counted, grouped};

/// Each wave has these for the trap handler, besides its own.
const TRAP_SGPRS: u32 = 16;
/// For a kernel whose metadata names no size. This is our choice.
const USUAL_WORKGROUP: u32 = 256;
const WORKGROUP_SIZES: [u32; 5] = [64, 128, 256, 512, 1024];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Limit {
    Vgprs,
    Sgprs,
    Lds,
    /// Whole workgroups must fit in the wave slots, and each takes a barrier.
    Workgroups,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Occupancy {
    /// On the fullest SIMD. 0 means that a workgroup cannot start.
    pub waves_per_simd: u32,
    pub max_waves_per_simd: u32,
    /// Those that alone allow no more. It is empty at the maximum.
    pub limited_by: Vec<Limit>,
    /// In work-items.
    pub workgroup_size: u32,
    /// The limit is registers that the descriptor reserves and the code does not use.
    pub is_padded: bool,
    /// The limit is the SGPRs, on which sources differ by a wave.
    pub is_inferred: bool,
    pub next: Option<NextStep>,
}

/// The least change that lets more waves fit. All of it is needed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct NextStep {
    pub waves_per_simd: u32,
    pub fewer_vgprs: u32,
    pub fewer_sgprs: u32,
    pub fewer_lds_bytes: u32,
    /// Another size, with the same registers and LDS.
    pub workgroup_size: Option<u32>,
}

/// What one wave, or for LDS one workgroup, takes.
#[derive(Clone, Copy)]
struct Demand {
    vgprs: u32,
    sgprs: u32,
    lds_bytes: u32,
}

/// A compute unit as one kernel's workgroups see it.
#[derive(Clone, Copy)]
struct Room {
    unit: ComputeUnit,
    vgprs: u32,
    sgpr_granule: u32,
    /// Of a workgroup.
    waves: u32,
}

impl Room {
    /// `None` for the modes whose rules no source gives.
    fn new(target: Target, kernel: &Kernel, items: u32) -> Option<Self> {
        let (features, descriptor) = (target.features(), &kernel.descriptor);
        let splits = features.agprs == Agprs::SharedFile && descriptor.has(TG_SPLIT);
        let shares = features.shared_vgprs && descriptor.has(SHARED_VGPR_COUNT);
        if splits || shares || dynamic_vgprs(target.family()).is_some_and(|bit| descriptor.has(bit)) {
            return None;
        }
        let lanes = descriptor.wave(target).lanes() as u32;
        let widening = lanes / target.default_wave().lanes() as u32;
        let parts = if features.workgroup_processors && !descriptor.has(WORKGROUP_PROCESSOR_MODE) { 2 } else { 1 };
        let whole = features.compute_unit;
        Some(Self {
            unit: ComputeUnit {
                simds: whole.simds / parts,
                lds_bytes: whole.lds_bytes / parts,
                barriers: whole.barriers / parts,
                vgpr_granule: target.processor.vgpr_granule() / widening,
                ..whole
            },
            vgprs: target.processor.vgprs_in_simd() / widening,
            sgpr_granule: features.sgpr_granule.map_or(1, u32::from),
            waves: items.max(1).div_ceil(lanes),
        })
    }

    fn workgroups(&self, limit: Limit, demand: Demand) -> u32 {
        let (unit, of_waves) = (self.unit, |waves: u32| waves.saturating_mul(self.unit.simds) / self.waves);
        let up = |count: u32, granule: u32| count.div_ceil(granule).saturating_mul(granule);
        match limit {
            Limit::Vgprs => of_waves(self.vgprs / up(demand.vgprs.max(1), unit.vgpr_granule)),
            Limit::Sgprs => {
                let each = up(demand.sgprs, self.sgpr_granule) + TRAP_SGPRS;
                unit.sgprs_in_simd.map_or(u32::MAX, |file| of_waves(file / each))
            }
            Limit::Lds => unit.lds_bytes.checked_div(up(demand.lds_bytes, unit.lds_granule)).unwrap_or(u32::MAX),
            Limit::Workgroups if self.waves == 1 => of_waves(unit.waves_in_simd),
            Limit::Workgroups => of_waves(unit.waves_in_simd).min(unit.barriers),
        }
    }

    /// On the fullest SIMD.
    fn waves_of(&self, workgroups: u32) -> u32 {
        workgroups.saturating_mul(self.waves).div_ceil(self.unit.simds).min(self.unit.waves_in_simd)
    }

    fn limits(&self, demand: Demand) -> [(Limit, u32); 4] {
        let all = [Limit::Vgprs, Limit::Sgprs, Limit::Lds, Limit::Workgroups];
        all.map(|limit| (limit, self.waves_of(self.workgroups(limit, demand))))
    }

    fn occupancy(&self, demand: Demand) -> u32 {
        self.limits(demand).into_iter().fold(u32::MAX, |least, (_, waves)| least.min(waves))
    }

    fn by_taking_less(&self, demand: Demand, waves: u32) -> Option<NextStep> {
        let workgroups = (1..=self.workgroups(Limit::Workgroups, demand)).find(|&it| self.waves_of(it) > waves)?;
        let (unit, more) = (self.unit, self.waves_of(workgroups));
        let down = |count: u32, granule: u32| count / granule * granule;
        let most_sgprs = unit.sgprs_in_simd.map(|file| down(file / more - TRAP_SGPRS, self.sgpr_granule));
        let less = Demand {
            vgprs: demand.vgprs.min(down(self.vgprs / more, unit.vgpr_granule)),
            sgprs: demand.sgprs.min(most_sgprs.unwrap_or(u32::MAX)),
            lds_bytes: demand.lds_bytes.min(down(unit.lds_bytes / workgroups, unit.lds_granule)),
        };
        Some(NextStep {
            // One granule less may make room for several waves.
            waves_per_simd: self.occupancy(less),
            fewer_vgprs: demand.vgprs - less.vgprs,
            fewer_sgprs: demand.sgprs - less.sgprs,
            fewer_lds_bytes: demand.lds_bytes - less.lds_bytes,
            workgroup_size: None,
        })
    }
}

impl Occupancy {
    /// For its required or else its largest workgroup, and no more LDS than it names itself.
    pub fn of_kernel(target: Target, kernel: &Kernel) -> Option<Self> {
        let metadata = kernel.metadata.as_ref();
        let required =
            metadata.and_then(|it| it.reqd_workgroup_size).map(|it| it.into_iter().fold(1, u32::saturating_mul));
        let items = required.or(metadata.and_then(|it| it.max_flat_workgroup_size)).filter(|&items| items > 0);
        Self::new(target, kernel, items.unwrap_or(USUAL_WORKGROUP), Resources::of(target, kernel).lds_bytes)
    }

    /// `None` for a kernel that takes its VGPRs as it goes, shares them between halves, or splits its workgroups.
    pub fn new(target: Target, kernel: &Kernel, items: u32, lds_bytes: u32) -> Option<Self> {
        let (room, resources) = (Room::new(target, kernel, items)?, Resources::of(target, kernel));
        let (vgprs, sgprs) = (kernel.descriptor.vgprs(target), reserved_sgprs(target, kernel).unwrap_or(0));
        let reserved = Demand { vgprs, sgprs, lds_bytes };
        let used =
            Demand { vgprs: resources.vgprs.min(vgprs), sgprs: resources.sgprs.unwrap_or(0).min(sgprs), lds_bytes };
        let (waves, most) = (room.occupancy(reserved), room.unit.waves_in_simd);
        // A compiler pads the registers up to the occupancy that it expects, so they are blamed only if nothing else is.
        let is_padded = room.occupancy(used) > waves;
        let blamed = if is_padded { reserved } else { used };
        let limits = room.limits(blamed).into_iter().filter(|&(_, allowed)| allowed == waves && waves < most);
        let limited_by: Vec<_> = limits.map(|(limit, _)| limit).collect();
        let resized = |size| {
            let more = Room::new(target, kernel, size)?.occupancy(used);
            (more > waves).then(|| NextStep { waves_per_simd: more, workgroup_size: Some(size), ..NextStep::default() })
        };
        let by_resizing = || {
            let steps = WORKGROUP_SIZES.into_iter().filter_map(resized);
            steps.min_by_key(|step| step.workgroup_size.map(|size| size.abs_diff(items)))
        };
        Some(Self {
            waves_per_simd: waves,
            max_waves_per_simd: most,
            is_inferred: limited_by == [Limit::Sgprs],
            limited_by,
            workgroup_size: items,
            is_padded,
            next: room.by_taking_less(blamed, waves).or_else(by_resizing),
        })
    }

    /// The summary and the next step.
    pub fn sentences(&self) -> String {
        format!("{}.{}", self.summary(), self.next.map(|step| format!(" {}", step.sentence())).unwrap_or_default())
    }

    /// "3 of 8 waves on a SIMD, limited by VGPRs".
    pub fn summary(&self) -> String {
        let name = |limit: &Limit| match limit {
            Limit::Vgprs if self.is_padded => "unused VGPRs that the descriptor reserves",
            Limit::Sgprs if self.is_padded => "unused SGPRs that the descriptor reserves",
            Limit::Vgprs => "VGPRs",
            Limit::Sgprs => "SGPRs",
            Limit::Lds => "LDS",
            Limit::Workgroups => "the workgroup's size",
        };
        let limits = self.limited_by.iter().map(name).collect::<Vec<_>>().join(" and ");
        let (mark, most) = (if self.is_inferred { "~" } else { "" }, self.max_waves_per_simd);
        match self.waves_per_simd {
            0 => format!("no workgroup of {} fits, for its {limits}", grouped(self.workgroup_size.into())),
            waves if limits.is_empty() => format!("{waves} of {most} waves on a SIMD"),
            waves => format!("{mark}{waves} of {most} waves on a SIMD, limited by {limits}"),
        }
    }
}

impl NextStep {
    /// "6 fewer VGPRs give 4 waves."
    pub fn sentence(&self) -> String {
        let waves = counted(self.waves_per_simd.into(), "wave");
        if let Some(size) = self.workgroup_size {
            return format!("Workgroups of {} work-items give {waves}.", grouped(size.into()));
        }
        let parts =
            [(self.fewer_vgprs, "VGPR", ""), (self.fewer_sgprs, "SGPR", ""), (self.fewer_lds_bytes, "byte", " of LDS")];
        let needed = parts.into_iter().filter(|part| part.0 > 0);
        let verb = if needed.clone().map(|part| u64::from(part.0)).sum::<u64>() == 1 { "gives" } else { "give" };
        let phrase = |(count, noun, rest): (u32, &str, &str)| counted(count.into(), &format!("fewer {noun}")) + rest;
        format!("{} {verb} {waves}.", needed.map(phrase).collect::<Vec<_>>().join(" and "))
    }
}
