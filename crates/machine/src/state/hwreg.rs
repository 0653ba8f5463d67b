//! A wave's hardware registers: STATUS, MODE, the exception flags and their like.

use wavestep_code::isa::layout::BitField;
use wavestep_code::isa::layout::hardware::{self as layout, Register};
use wavestep_code::isa::{Family, scalar};

use super::mode::Exceptions;
use super::wave::{Hardware, Wave, WaveState};

/// A value moved to a field's place.
pub fn at(field: BitField, value: impl Into<u64>) -> u32 {
    field.set(0u32, value.into()) as u32
}

fn mask(fields: &[BitField]) -> u32 {
    fields.iter().map(|&field| at(field, u64::MAX)).sum()
}

impl Hardware {
    /// The register with HALT and the priorities.
    pub fn state_mut(&mut self, family: Family) -> &mut u32 {
        if family < Family::Gfx12 { &mut self.status } else { &mut self.state_priv }
    }
}

impl Wave {
    pub(crate) fn family(&self) -> Family {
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
    pub(crate) fn state_register(&self) -> Register {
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
    pub(crate) fn set_hardware_register(&mut self, register: Register, value: u32) {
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
        self.track_exceptions();
    }

    /// Sets one field of STATUS, or from gfx12 on of STATE_PRIV.
    pub(crate) fn set_state(&mut self, field: layout::Moved, value: u64) {
        let family = self.family();
        let state = self.hardware.state_mut(family);
        *state = field.on(family).set(*state, value) as u32;
        self.apply_halt();
    }

    /// HALT takes effect only outside a handler.
    pub(crate) fn apply_halt(&mut self) {
        let halt = layout::HALT.on(self.family()).get(self.hardware_register(self.state_register())) != 0;
        let halted = (halt && !self.registers.privileged) || layout::FATAL_HALT.get(self.hardware.status) != 0;
        if matches!(self.life, WaveState::Running | WaveState::Halted) {
            self.life = if halted { WaveState::Halted } else { WaveState::Running };
        }
    }

    /// The arithmetic exceptions that trap.
    #[inline]
    pub(crate) fn enabled_exceptions(&self) -> Exceptions {
        let in_mode = layout::MODE_ENABLES.get(self.registers.mode.bits) as u32;
        Exceptions::from_bits_truncate(
            if self.family() < Family::Gfx12 { in_mode } else { self.hardware.trap_ctrl } as u8
        )
    }

    #[inline]
    pub(crate) fn track_exceptions(&mut self) {
        self.registers.tracks_exceptions = self.hardware.program_reads_flags || !self.enabled_exceptions().is_empty();
    }

    #[inline]
    pub(crate) fn traps_after_each_instruction(&self) -> bool {
        let old = self.family() < Family::Gfx12 && layout::DEBUG_EN.get(self.registers.mode.bits) != 0;
        (old || layout::TRAP_AFTER_INST.get(self.hardware.trap_ctrl) != 0) && !self.registers.privileged
    }

    /// Whether it must run one instruction at a time, even if nobody watches.
    #[inline(always)]
    pub(crate) fn needs_stepping(&self) -> bool {
        const IN_MODE: u32 = 1 << layout::DEBUG_EN.low | 1 << layout::VSKIP.low;
        let may = self.registers.mode.bits & IN_MODE | self.hardware.trap_ctrl != 0;
        may && (self.traps_after_each_instruction() || self.skips_vector_instructions())
    }

    #[inline]
    pub(crate) fn skips_vector_instructions(&self) -> bool {
        layout::VSKIP.get(self.registers.mode.bits) != 0 && self.registers.features().vskip
    }
}
