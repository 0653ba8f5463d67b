//! The registers that a kernel's descriptor gives each wave.

use crate::isa::{Family, File, Isa, WaveSize};
use crate::object::Descriptor;
use crate::object::descriptor::{ACCUM_OFFSET, SGPR_GRANULES, SHARED_VGPR_COUNT, dynamic_vgprs};

/// How many registers of each file a wave has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Allocation {
    /// Only the checks look at this: instructions reach every SGPR.
    pub sgprs: u16,
    pub vgprs: u16,
    pub agprs: u16,
    /// From gfx90a to gfx950, where both kinds share one file: a0's place in it. The VGPRs do not end there. AMD's
    /// attention kernels in AITER have an offset of 160, use no AGPRs, and keep their data in v160 to v255.
    pub accum_offset: Option<u16>,
}

impl Allocation {
    /// `None` for a kernel that takes its VGPRs with `s_alloc_vgpr`.
    pub(crate) fn of(descriptor: &Descriptor, isa: Isa) -> Option<Self> {
        let family = isa.family();
        if dynamic_vgprs(family).is_some_and(|bit| descriptor.has(bit)) {
            return None;
        }
        let total = descriptor.vgprs(isa.target());
        let shares_one_file = family.has_agprs() && family != Family::Gfx908;
        let accum_offset = shares_one_file.then(|| 4 * (descriptor.get(ACCUM_OFFSET) as u16 + 1));
        let (vgprs, agprs) = match family {
            _ if family.has_agprs() => (total, total.saturating_sub(accum_offset.unwrap_or(0).into())),
            _ if matches!(family.generation(), 10 | 11) && isa.wave() == WaveSize::Wave64 => {
                (total + 8 * descriptor.get(SHARED_VGPR_COUNT), 0)
            }
            _ => (total, 0),
        };
        let sgprs = match (family.generation(), 8 * (descriptor.get(SGPR_GRANULES) as u16 + 1)) {
            (7, sgprs) => sgprs,
            (8 | 9, sgprs) => sgprs.next_multiple_of(16),
            _ => family.sgprs(),
        };
        let (sgprs, vgprs) = (sgprs.min(family.sgprs()), family.vgprs().min(vgprs as u16));
        Some(Self { sgprs, vgprs, agprs: agprs as u16, accum_offset })
    }

    pub fn size(self, file: File) -> u16 {
        match file {
            File::Scalar => self.sgprs,
            File::Vector => self.vgprs,
            File::Accumulator => self.agprs,
        }
    }
}
