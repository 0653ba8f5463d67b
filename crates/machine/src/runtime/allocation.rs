//! The registers that a kernel's descriptor gives each wave.

use wavestep_code::isa::{Agprs, File, Isa, WaveSize};
use wavestep_code::object::Descriptor;
use wavestep_code::object::descriptor::{ACCUM_OFFSET, SGPR_GRANULES, SHARED_VGPR_COUNT, dynamic_vgprs};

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
        let shares_one_file = isa.features().agprs == Agprs::SharedFile;
        let accum_offset = shares_one_file.then(|| 4 * (descriptor.get(ACCUM_OFFSET) as u16 + 1));
        let (vgprs, agprs) = match family {
            _ if family.has_agprs() => (total, total.saturating_sub(accum_offset.unwrap_or(0).into())),
            _ if isa.features().shared_vgprs && isa.wave() == WaveSize::Wave64 => {
                (total + 8 * descriptor.get(SHARED_VGPR_COUNT), 0)
            }
            _ => (total, 0),
        };
        let asked = 8 * (descriptor.get(SGPR_GRANULES) as u16 + 1);
        let sgprs = isa.features().sgpr_granule.map_or(family.sgprs(), |granule| asked.next_multiple_of(granule));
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
