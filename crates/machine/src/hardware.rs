//! A wave's hardware registers, as `s_getreg` and `s_setreg` see them.

use super::address::{PRIVATE_BASE, SHARED_BASE};
use super::dispatch::Settings;
use super::float::Exceptions;
use super::wave::{Wave, WaveState};
use crate::isa::layout::BitField;
use crate::isa::layout::hardware::{self as layout, Register};
use crate::isa::layout::setreg::SCHED_MODE;
use crate::isa::{Family, Isa, scalar};
use crate::object::descriptor::{EXCEPTIONS, SGPR_GRANULES, VGPR_GRANULES};

/// The bits of the hardware registers that are kept nowhere else.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Hardware {
    pub status: u32,
    pub state_priv: u32,
    /// TRAPSTS or EXCP_FLAG_PRIV, without the arithmetic flags.
    pub flags: u32,
    /// EXCP_FLAG_USER, likewise.
    pub user_flags: u32,
    pub trap_ctrl: u32,
    /// Registers that only hold what is written: SCHED_MODE, XNACK_STATE_PRIV and gfx1250's XNACK_MASK.
    inert: [u32; 3],
}

/// A value moved to a field's place.
pub fn at(field: BitField, value: impl Into<u64>) -> u32 {
    field.set(0u32, value.into()) as u32
}

fn mask(fields: &[BitField]) -> u32 {
    fields.iter().map(|&field| at(field, u64::MAX)).sum()
}

impl Hardware {
    pub fn at_launch(settings: &Settings) -> Self {
        let new = settings.isa.family() >= Family::Gfx12;
        let status = at(layout::TRAP_EN, settings.has_handler)
            | at(layout::IN_WORKGROUP, settings.grid.waves_in([0; 3]) > 1)
            | at(layout::WAVE64, new && settings.isa.wave().lanes() == 64);
        Self {
            status,
            state_priv: at(layout::SCRATCH_EN, new && settings.scratch_bytes > 0),
            trap_ctrl: if new { settings.descriptor.get(EXCEPTIONS) } else { 0 },
            ..Self::default()
        }
    }

    /// The register with HALT and the priorities.
    pub fn state_mut(&mut self, family: Family) -> &mut u32 {
        if family < Family::Gfx12 { &mut self.status } else { &mut self.state_priv }
    }
}

/// Whether the code may read the arithmetic flags, which are slow to work out. Data that looks like such an instruction
/// only costs time.
pub fn reads_exception_flags(isa: Isa, code: &[u8]) -> bool {
    const SOPK: u8 = 0xb;
    let is_flags = |id| matches!(Register::by_id(isa.family(), id), Some(Register::Trapsts | Register::ExcpFlagUser));
    let words = code.as_chunks::<4>().0.iter().filter(|word| word[3] >> 4 == SOPK && is_flags(word[0] & 63));
    let mut instructions = words.filter_map(|word| isa.decode(word).ok());
    instructions.any(|it| it.name() == "s_getreg_b32")
}

impl Wave {
    fn family(&self) -> Family {
        self.registers.family()
    }

    /// Those with named fields, by their names in reports.
    pub fn hardware_registers(&self) -> Vec<(&'static str, u32)> {
        Register::all(self.family()).map(|register| (register.name(), self.hardware_register(register))).collect()
    }

    /// gfx12's SCHED_MODE, whose low bits say which dependencies the hardware leaves to the program.
    pub fn sched_mode(&self) -> u32 {
        self.hardware.inert[0]
    }

    /// The register that a handler must restore: STATUS, or from gfx12 on STATE_PRIV.
    pub(super) fn state_register(&self) -> Register {
        if self.family() < Family::Gfx12 { Register::Status } else { Register::StatePriv }
    }

    pub fn hardware_register(&self, register: Register) -> u32 {
        let (registers, hardware, barriers) = (&self.registers, &self.hardware, &self.barriers);
        let arithmetic = u32::from(registers.exceptions.bits());
        let scc = at(layout::SCC.on(self.family()), registers.scalar[usize::from(scalar::SCC)]);
        match register {
            Register::Status => {
                let old = scc | at(layout::IN_BARRIER, barriers.is_waiting());
                hardware.status
                    | if self.family() < Family::Gfx12 { old } else { 0 }
                    | at(layout::PRIV, registers.privileged)
                    | at(layout::EXECZ, registers.exec() == 0)
                    | at(layout::VCCZ, registers.vcc() == 0)
                    | at(layout::VALID, self.life != WaveState::Ended)
            }
            Register::StatePriv => {
                hardware.state_priv
                    | scc
                    | at(layout::BARRIER_COMPLETE, barriers.complete[0])
                    | at(layout::NAMED_BARRIER_COMPLETE, barriers.complete[1])
                    | at(layout::NAMED_BARRIER_ID, barriers.joined)
            }
            Register::Mode => registers.mode.bits,
            Register::Trapsts => hardware.flags | arithmetic,
            Register::ExcpFlagPriv => hardware.flags,
            Register::ExcpFlagUser => hardware.user_flags | arithmetic,
            Register::TrapCtrl => hardware.trap_ctrl,
            Register::IbSts => 0,
        }
    }

    /// Writes the bits that can be written, with no regard to privilege.
    pub(super) fn set_hardware_register(&mut self, register: Register, value: u32, settings: &Settings) {
        let (family, arithmetic) = (self.family(), u32::from(Exceptions::all().bits()));
        if matches!(register, Register::Trapsts | Register::ExcpFlagUser) {
            self.registers.exceptions = Exceptions::from_bits_truncate(value as u8);
        }
        match register {
            Register::Mode => self.registers.mode.bits = value,
            Register::Trapsts => self.hardware.flags = value & !arithmetic,
            Register::ExcpFlagPriv => self.hardware.flags = value,
            Register::ExcpFlagUser => self.hardware.user_flags = value & !arithmetic,
            Register::TrapCtrl => self.hardware.trap_ctrl = value,
            _ if register == self.state_register() => {
                let moved =
                    mask(&[layout::HALT, layout::SYSTEM_PRIORITY, layout::USER_PRIORITY].map(|it| it.on(family)));
                let debug =
                    if family < Family::Gfx12 { mask(&[layout::COND_DBG_USER, layout::COND_DBG_SYS]) } else { 0 };
                let state = self.hardware.state_mut(family);
                *state = *state & !(moved | debug) | value & (moved | debug);
                self.registers.scalar[usize::from(scalar::SCC)] = layout::SCC.on(family).get(value) as u32;
                self.apply_halt();
            }
            _ => {}
        }
        self.track_exceptions(settings);
    }

    /// Sets one field of STATUS, or from gfx12 on of STATE_PRIV.
    pub(super) fn set_state(&mut self, field: layout::Moved, value: u64) {
        let family = self.family();
        let state = self.hardware.state_mut(family);
        *state = field.on(family).set(*state, value) as u32;
        self.apply_halt();
    }

    /// HALT takes effect only outside a handler.
    pub(super) fn apply_halt(&mut self) {
        let halt = layout::HALT.on(self.family()).get(self.hardware_register(self.state_register())) != 0;
        let halted = (halt && !self.registers.privileged) || layout::FATAL_HALT.get(self.hardware.status) != 0;
        if matches!(self.life, WaveState::Running | WaveState::Halted) {
            self.life = if halted { WaveState::Halted } else { WaveState::Running };
        }
    }

    /// The arithmetic exceptions that trap.
    #[inline]
    pub(super) fn enabled_exceptions(&self) -> Exceptions {
        let in_mode = layout::MODE_ENABLES.get(self.registers.mode.bits) as u32;
        Exceptions::from_bits_truncate(
            if self.family() < Family::Gfx12 { in_mode } else { self.hardware.trap_ctrl } as u8
        )
    }

    #[inline]
    pub(super) fn track_exceptions(&mut self, settings: &Settings) {
        self.registers.tracks_exceptions = settings.reads_exception_flags || !self.enabled_exceptions().is_empty();
    }

    #[inline]
    pub(super) fn traps_after_each_instruction(&self) -> bool {
        let old = self.family() < Family::Gfx12 && layout::DEBUG_EN.get(self.registers.mode.bits) != 0;
        (old || layout::TRAP_AFTER_INST.get(self.hardware.trap_ctrl) != 0) && !self.registers.privileged
    }

    #[inline]
    pub(super) fn skips_vector_instructions(&self) -> bool {
        layout::VSKIP.get(self.registers.mode.bits) != 0 && self.family() < Family::Gfx101
    }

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
    pub(super) fn get_register(&self, id: u8, settings: &Settings, time: u64) -> u32 {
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
            LDS_ALLOC => (settings.lds_bytes >> if family == Family::Gfx1250 { 10 } else { 8 }) << 12,
            SH_MEM_BASES => (SHARED_BASE >> 32 | PRIVATE_BASE >> 48) as u32,
            IB_STS2 => settings.cluster.ib_sts2(settings.grid.position(self.workgroup)),
            SHADER_CYCLES if family >= Family::Gfx12 => time as u32,
            SHADER_CYCLES if family >= Family::Gfx103 => time as u32 & 0xf_ffff,
            SHADER_CYCLES_HI if family >= Family::Gfx12 => (time >> 32) as u32,
            _ => 0,
        })
    }

    /// What `s_setreg` does. A write that the wave may not make is dropped.
    pub(super) fn set_register(&mut self, id: u8, value: u32, settings: &Settings) {
        let privileged = self.registers.privileged;
        match (Register::by_id(self.family(), id), self.scalar_alias(id), self.inert_index(id)) {
            (Some(Register::Status | Register::StatePriv | Register::ExcpFlagPriv), ..) if !privileged => {}
            (Some(register), ..) => self.set_hardware_register(register, value, settings),
            (_, Some(index), _) if privileged || index < scalar::TBA.into() => self.registers.scalar[index] = value,
            (.., Some(index)) => self.hardware.inert[index] = value,
            _ => {}
        }
    }
}
