//! What a kernel takes of a compute unit.

use serde::{Deserialize, Serialize};

use crate::isa::{Agprs, Target};
use crate::object::Kernel;
use crate::object::descriptor::{ACCUM_OFFSET, GROUP_SEGMENT_FIXED_SIZE, PRIVATE_SEGMENT_FIXED_SIZE, SGPR_GRANULES};
use crate::text::{counted, grouped};

/// The counts of registers are the metadata's. Where that has none, they are what the descriptor reserves.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Resources {
    /// With the AGPRs, where both come from one file.
    pub vgprs: u32,
    /// `None` on a target without any.
    pub agprs: Option<u32>,
    /// `None` if only the descriptor could say, and does not count them.
    pub sgprs: Option<u32>,
    /// Whether `vgprs` includes the AGPRs.
    shares_file: bool,
    /// Whether those three are the descriptor's.
    is_reserved: bool,
    /// Of a workgroup.
    pub lds_bytes: u32,
    /// Of a work-item.
    pub scratch_bytes: u32,
    /// As the compiler counted them.
    pub vgpr_spills: Option<u32>,
    pub sgpr_spills: Option<u32>,
}

impl Resources {
    pub fn of(target: Target, kernel: &Kernel) -> Self {
        let (descriptor, metadata) = (&kernel.descriptor, kernel.metadata.as_ref());
        let (counts, reserved) = (metadata.filter(|it| it.counts_registers), descriptor.vgprs(target));
        let reserved_agprs = match target.features().agprs {
            Agprs::None => None,
            Agprs::OwnFile => Some(reserved),
            Agprs::SharedFile => Some(reserved.saturating_sub(4 * (descriptor.get(ACCUM_OFFSET) + 1))),
        };
        Self {
            vgprs: counts.map_or(reserved, |it| it.vgpr_count),
            agprs: reserved_agprs.map(|reserved| counts.map_or(reserved, |it| it.agpr_count)),
            sgprs: counts.map(|it| it.sgpr_count).or(reserved_sgprs(target, kernel)),
            lds_bytes: descriptor
                .get(GROUP_SEGMENT_FIXED_SIZE)
                .max(metadata.map_or(0, |it| it.group_segment_fixed_size)),
            scratch_bytes: (descriptor.get(PRIVATE_SEGMENT_FIXED_SIZE))
                .max(metadata.map_or(0, |it| it.private_segment_fixed_size)),
            shares_file: target.features().agprs == Agprs::SharedFile,
            is_reserved: counts.is_none(),
            vgpr_spills: metadata.and_then(|it| it.vgpr_spill_count),
            sgpr_spills: metadata.and_then(|it| it.sgpr_spill_count),
        }
    }

    #[must_use]
    pub fn with_lds(self, lds_bytes: u32) -> Self {
        Self { lds_bytes, ..self }
    }

    /// "24 VGPRs and 18 SGPRs, 4,096 bytes of LDS", without what it has none of.
    pub fn summary(&self) -> String {
        let some = |count: Option<u32>| count.map(u64::from).filter(|&count| count > 0);
        let spills = some(self.vgpr_spills).unwrap_or(0) + some(self.sgpr_spills).unwrap_or(0);
        let agprs = |count| match self.shares_file {
            true => format!(" ({count} of them as AGPRs)"),
            false => format!(", {}", counted(count, "AGPR")),
        };
        let registers = [
            Some(counted(self.vgprs.into(), "VGPR")),
            some(self.agprs).map(agprs),
            self.sgprs.map(|count| format!(" and {}", counted(count.into(), "SGPR"))),
            self.is_reserved.then(|| " reserved".into()),
        ];
        let parts = [
            Some(registers.into_iter().flatten().collect()),
            some(Some(self.lds_bytes)).map(|bytes| format!("{} bytes of LDS", grouped(bytes))),
            some(Some(self.scratch_bytes)).map(|bytes| format!("{} bytes of scratch", grouped(bytes))),
            (spills > 0).then(|| counted(spills, "spilled register")),
        ];
        parts.into_iter().flatten().collect::<Vec<_>>().join(", ")
    }
}

/// `None` where every wave has them all.
pub(super) fn reserved_sgprs(target: Target, kernel: &Kernel) -> Option<u32> {
    target.features().sgpr_granule.map(|_| 8 * (kernel.descriptor.get(SGPR_GRANULES) + 1))
}
