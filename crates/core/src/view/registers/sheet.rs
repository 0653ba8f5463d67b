//! A wave's registers as the panel shows them, in the order of their numbers.

use std::ops::Range;

use super::types::Typing;
use crate::debugger::{Debugger, Location, selected_lane};
use crate::isa::{Access, File, Registers, scalar};
use crate::machine::{Machine, Wave, WaveState};
use crate::view::common::locations;
use crate::view::common::numbers::Numbers;
use crate::view::*;

/// What is worked out once for all the registers in view.
pub struct RegisterSheet<'a> {
    session: &'a Session,
    machine: &'a Machine,
    wave: &'a Wave,
    typing: Typing<'a>,
    next: Vec<Access>,
    /// The registers and lanes that the wave's last instruction wrote.
    written: Vec<Registers>,
    written_lanes: u64,
}

impl Session {
    pub(in crate::view) fn alias(&self, registers: Registers) -> Option<String> {
        let names = self.code.iter().flat_map(|code| &code.program().register_names);
        let own = names.filter(|(named, _)| (named.file, named.first) == (registers.file, registers.first));
        Some(own.map(|(_, name)| name.as_str()).take(3).collect::<Vec<_>>().join(", ")).filter(|it| !it.is_empty())
    }
}

impl<'a> RegisterSheet<'a> {
    pub fn new(session: &'a Session, debugger: &'a Debugger, wave: &'a Wave, request: &'a GetRegisters) -> Self {
        let machine = debugger.machine();
        let next = machine.instruction_at(wave.pc).filter(|_| wave.state() != WaveState::Ended);
        let next = next.iter().flat_map(|next| next.accesses(wave.registers.mode.vgpr_msb())).collect();
        let (mut written, mut written_lanes) = (Vec::new(), 0);
        // An instruction that traps writes nothing.
        let trapped = |step| debugger.machine().events().iter().rev().take(8).any(|event| event.index == step);
        if let Some(last) = debugger.last().filter(|last| !(wave.registers.privileged && trapped(last.step)))
            && let Some(instruction) = machine.instruction_at(last.pc)
        {
            written.extend(instruction.accesses(last.vgpr_msb).filter(|it| it.writes).map(|it| it.registers));
            written_lanes = selected_lane(&instruction, wave).map_or(last.exec, |lane| 1 << lane);
        }
        let typing = Typing::new(session, debugger, wave, request);
        Self { session, machine, wave, typing, next, written, written_lanes }
    }

    fn name(&self, registers: Registers, ty: RegisterType) -> RegisterName {
        let mut uses = self.next.iter().filter(|access| access.registers.overlaps(registers));
        let location = Location::Register { wave: self.wave.id, registers, lane: None };
        RegisterName {
            name: registers.to_string(),
            ty,
            location: Some(location),
            alias: self.session.alias(registers),
            next_reads: uses.clone().any(|access| access.reads),
            next_writes: uses.any(|access| access.writes),
            is_watched: self.session.watchpoints().any(|watched| watched.overlaps(location, self.machine)),
        }
    }

    fn was_written(&self, registers: Registers) -> bool {
        self.written.iter().any(|written| written.overlaps(registers))
    }

    fn value(&self, registers: Registers, ty: RegisterType, lane: usize) -> String {
        let bits = self.wave.value(registers, lane);
        match ty {
            RegisterType::Pointer => format!("{bits:x}"),
            _ => {
                Numbers::new(ty.format(), self.machine.isa().family()).show_packed(bits, 4 * u32::from(registers.count))
            }
        }
    }

    fn pointing(&self, scalar: ScalarView, address: u64) -> ScalarView {
        let code = locations::is_code(self.machine, address).then(|| self.session.link_to(address));
        ScalarView { pointer: locations::pointer(self.machine, address), code, ..scalar }
    }

    fn scalar(&self, registers: Registers, ty: RegisterType) -> ScalarView {
        let (register, just_written) = (self.name(registers, ty), self.was_written(registers));
        let view =
            ScalarView { register, value: self.value(registers, ty, 0), pointer: None, code: None, just_written };
        if ty == RegisterType::Pointer { self.pointing(view, self.wave.value(registers, 0)) } else { view }
    }

    pub fn vector(&self, register: Registers, lanes: Range<usize>) -> VectorView {
        let ty = self.typing.of(register);
        let registers = ty.registers(register);
        let pointing = lanes.clone().filter(|_| ty == RegisterType::Pointer);
        VectorView {
            register: RegisterName { name: register.to_string(), ..self.name(registers, ty) },
            values: lanes.map(|lane| self.value(registers, ty, lane)).collect(),
            pointers: pointing.map(|lane| locations::pointer(self.machine, self.wave.value(registers, lane))).collect(),
            just_written: if self.was_written(registers) { self.written_lanes } else { 0 },
            watched: self.watched_lanes(registers),
        }
    }

    fn watched_lanes(&self, registers: Registers) -> u64 {
        let location = Location::Register { wave: self.wave.id, registers, lane: None };
        let lanes = |watched| match watched {
            Location::Register { lane: Some(lane), .. } => 1_u64.unbounded_shl(lane.into()),
            _ => u64::MAX,
        };
        let watched = self.session.watchpoints().filter(|it| it.overlaps(location, self.machine));
        watched.map(lanes).fold(0, |all, it| all | it)
    }

    pub fn specials(&self) -> Vec<ScalarView> {
        let (mask, ty) = ((self.wave.registers.lane_count() / 32) as u16, RegisterType::Common(NumberFormat::Hex64));
        let named =
            [(scalar::EXEC, mask), (scalar::VCC, mask), (scalar::SCC, 1), (scalar::M0, 1)].map(|(first, count)| {
                let (registers, is_bit) = (Registers::scalar(first, count), first == scalar::SCC);
                let digits = if is_bit { 1 } else { 8 * usize::from(count) };
                let value = format!("{:0digits$x}", self.wave.value(registers, 0));
                ScalarView { value, ..self.scalar(registers, ty) }
            });
        let plain = |name: &str, value: String| {
            let register = RegisterName::plain(name.into(), ty);
            ScalarView { register, value, pointer: None, code: None, just_written: false }
        };
        let pc = self.pointing(plain("pc", format!("{:x}", self.wave.pc)), self.wave.pc);
        let mode = plain("mode", format!("{:08x}", self.wave.registers.mode.bits));
        [pc].into_iter().chain(named).chain([mode]).collect()
    }

    /// Those that the code names, and any others that hold something.
    fn in_use(&self, file: File, named: u16, limit: u16) -> Registers {
        let is_set = |&index: &u16| match file {
            File::Scalar => self.wave.value(Registers::scalar(index, 1), 0) != 0,
            _ => self.wave.registers.lanes(file, index).iter().any(|&value| value != 0),
        };
        Registers { file, first: 0, count: (named..limit).rfind(is_set).map_or(named, |last| last + 1) }
    }

    pub fn scalars(&self) -> Vec<ScalarView> {
        let sgprs = self.in_use(File::Scalar, self.session.rows.used().sgprs, scalar::VCC).count.next_multiple_of(2);
        let is_shown = |ttmp: &Registers| {
            self.wave.registers.privileged || self.wave.value(Registers::scalar(ttmp.first & !1, 2), 0) != 0
        };
        let ttmps = Registers::scalar(scalar::TTMP0, self.machine.isa().features().ttmps).each().filter(is_shown);
        let typed = Registers::scalar(0, sgprs).each().chain(ttmps).map(|it| (it, self.typing.of(it)));
        typed.filter(|it| it.1 != RegisterType::HighHalf).map(|(it, ty)| self.scalar(ty.registers(it), ty)).collect()
    }

    pub fn vector_rows(&self) -> Vec<Registers> {
        let used = self.session.rows.used();
        let files = [(File::Vector, used.vgprs.max(1)), (File::Accumulator, used.agprs)];
        let all = files.map(|(file, named)| self.in_use(file, named, self.wave.registers.allocated(file)));
        all.into_iter().flat_map(Registers::each).collect()
    }

    pub fn active_row(&self, rows: &[Registers]) -> Option<usize> {
        let mut active = self.written.iter().copied().chain(self.next.iter().map(|access| access.registers));
        active.find_map(|active| rows.iter().position(|row| row.overlaps(active)))
    }
}
