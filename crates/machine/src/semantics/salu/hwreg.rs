//! What `s_getreg` and `s_setreg` do with each hardware register.

use wavestep_code::isa::layout::hardware::Register;
use wavestep_code::isa::layout::setreg::SCHED_MODE;
use wavestep_code::isa::{Family, scalar};
use wavestep_code::object::descriptor::{SGPR_GRANULES, VGPR_GRANULES};

use crate::runtime::dispatch::Settings;
use crate::state::address::{PRIVATE_BASE, SHARED_BASE};
use crate::state::wave::Wave;

impl Wave {
    /// The registers that are another name for a scalar one.
    fn scalar_alias(&self, id: u8) -> Option<usize> {
        let index = match (self.family().generation(), id) {
            (9 | 10, 16..=19) => scalar::TBA + u16::from(id - 16),
            (10.., 20 | 21) => scalar::FLAT_SCRATCH + u16::from(id - 20),
            (10, 22) => scalar::XNACK_MASK,
            _ => return None,
        };
        Some(index.into())
    }

    fn inert_index(&self, id: u8) -> Option<usize> {
        [SCHED_MODE, 33, 34].iter().position(|&inert| inert == id && self.family() >= Family::Gfx12)
    }

    /// What `s_getreg` reads. `time` counts the machine's instructions. Every wave runs on the first SIMD of the first
    /// compute unit, so the registers that would say where are 0.
    pub(crate) fn get_register(&self, id: u8, settings: &Settings, time: u64) -> u32 {
        const GPR_ALLOC: u8 = 5;
        const LDS_ALLOC: u8 = 6;
        const SH_MEM_BASES: u8 = 15;
        const IB_STS2: u8 = 28;
        const SHADER_CYCLES: u8 = 29;
        const SHADER_CYCLES_HI: u8 = 30;
        let family = self.family();
        let stored = Register::by_id(family, id).map(|register| self.hardware_register(register));
        let stored = stored.or(self.scalar_alias(id).map(|index| self.registers.scalar[index]));
        let [vgprs, sgprs] = [VGPR_GRANULES, SGPR_GRANULES].map(|bits| settings.descriptor.get(bits));
        stored.or(self.inert_index(id).map(|index| self.hardware.inert[index])).unwrap_or(match id {
            GPR_ALLOC if family >= Family::Gfx11 => vgprs << 12,
            GPR_ALLOC if (Family::Gfx90a..=Family::Gfx950).contains(&family) => vgprs << 6 | sgprs << 24,
            GPR_ALLOC => vgprs << 8 | sgprs << 24,
            LDS_ALLOC => (settings.lds_bytes >> if family >= Family::Gfx1250 { 10 } else { 8 }) << 12,
            SH_MEM_BASES => (SHARED_BASE >> 32 | PRIVATE_BASE >> 48) as u32,
            IB_STS2 => settings.cluster.ib_sts2(settings.grid.position(self.workgroup)),
            SHADER_CYCLES if family >= Family::Gfx12 => time as u32,
            SHADER_CYCLES if family >= Family::Gfx103 => time as u32 & 0xf_ffff,
            SHADER_CYCLES_HI if family >= Family::Gfx12 => (time >> 32) as u32,
            _ => 0,
        })
    }

    /// What `s_setreg` does. A write that the wave may not make is dropped.
    pub(crate) fn set_register(&mut self, id: u8, value: u32) {
        let privileged = self.registers.privileged;
        match (Register::by_id(self.family(), id), self.scalar_alias(id), self.inert_index(id)) {
            (Some(Register::Status | Register::StatePriv | Register::ExcpFlagPriv), ..) if !privileged => {}
            (Some(register), ..) => self.set_hardware_register(register, value),
            (_, Some(index), _) if privileged || index < scalar::TBA.into() => self.registers.scalar[index] = value,
            (.., Some(index)) => self.hardware.inert[index] = value,
            _ => {}
        }
    }
}
