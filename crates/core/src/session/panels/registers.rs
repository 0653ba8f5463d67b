//! The Registers panel.

use std::ops::Range;

use super::row_window;
use crate::debugger::{Debugger, Edit, Spot, selected_lane};
use crate::isa::{Access, File, Registers, scalar};
use crate::machine::{Machine, Wave, WaveState};
use crate::session::numbers::Numbers;
use crate::session::protocol::*;
use crate::session::{Handle, Session, places};

/// What is worked out once for all the registers in view.
struct Sheet<'a> {
    session: &'a Session,
    machine: &'a Machine,
    wave: &'a Wave,
    numbers: Numbers,
    next: Vec<Access>,
    /// The registers and lanes that the wave's last instruction wrote.
    written: Vec<Registers>,
    written_lanes: u64,
}

impl Session {
    pub(super) fn alias(&self, registers: Registers) -> Option<String> {
        let names = self.code.iter().flat_map(|code| &code.program().register_names);
        let own = names.filter(|(named, _)| (named.file, named.first) == (registers.file, registers.first));
        Some(own.map(|(_, name)| name.as_str()).take(3).collect::<Vec<_>>().join(", ")).filter(|it| !it.is_empty())
    }
}

impl<'a> Sheet<'a> {
    fn new(session: &'a Session, debugger: &'a Debugger, wave: &'a Wave, format: Format) -> Self {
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
        Self {
            session,
            machine,
            wave,
            numbers: Numbers::new(format, machine.isa().family()),
            next,
            written,
            written_lanes,
        }
    }

    /// The rows of one kind: the next instruction's operands, then `rest`. A 64-bit format has a row for each pair.
    fn rows(&self, is_scalar: bool, rest: &[Registers]) -> Vec<Registers> {
        let count = self.numbers.format.bytes().div_ceil(4) as u16;
        let split =
            |all: Registers| all.indices().step_by(count.into()).map(move |first| Registers { first, count, ..all });
        let is_wanted = |it: &Registers| (it.file == File::Scalar) == is_scalar && it.name().is_none();
        let mut operands: Vec<Registers> = Vec::new();
        for row in
            self.next.iter().map(|it| it.registers).filter(|it| is_wanted(it) && it.count >= count).flat_map(split)
        {
            if !operands.contains(&row) {
                operands.push(row);
            }
        }
        let others: Vec<_> = rest.iter().copied().flat_map(split).filter(|row| !operands.contains(row)).collect();
        [operands, others].concat()
    }

    fn name(&self, registers: Registers) -> RegisterName {
        let mut uses = self.next.iter().filter(|access| access.registers.overlaps(registers));
        let spot = Spot::Register { wave: self.wave.id, registers, lane: None };
        RegisterName {
            name: registers.to_string(),
            alias: self.session.alias(registers),
            next_reads: uses.clone().any(|access| access.reads),
            next_writes: uses.any(|access| access.writes),
            is_watched: self.session.watchpoints().any(|watched| watched.overlaps(spot, self.machine)),
        }
    }

    fn was_written(&self, registers: Registers) -> bool {
        self.written.iter().any(|written| written.overlaps(registers))
    }

    fn value(&self, registers: Registers, lane: usize) -> String {
        self.numbers.show_packed(self.wave.value(registers, lane), 4 * u32::from(registers.count))
    }

    fn pointer(&self, registers: Registers, lane: usize) -> Option<String> {
        places::pointer(self.machine, self.wave.value(Registers { count: 2, ..registers }, lane))
    }

    fn scalar(&self, registers: Registers) -> ScalarView {
        ScalarView {
            register: self.name(registers),
            value: self.value(registers, 0),
            pointer: self.pointer(registers, 0).filter(|_| registers.first.is_multiple_of(2)),
            just_written: self.was_written(registers),
        }
    }

    fn vector(&self, registers: Registers, lanes: Range<usize>) -> VectorView {
        let pointers: Vec<_> = lanes.clone().map(|lane| self.pointer(registers, lane)).collect();
        VectorView {
            register: self.name(registers),
            values: lanes.map(|lane| self.value(registers, lane)).collect(),
            pointers: if pointers.iter().any(Option::is_some) { pointers } else { Vec::new() },
            just_written: if self.was_written(registers) { self.written_lanes } else { 0 },
        }
    }

    fn specials(&self) -> Vec<ScalarView> {
        let mask = (self.wave.registers.lane_count() / 32) as u16;
        let named =
            [(scalar::EXEC, mask), (scalar::VCC, mask), (scalar::SCC, 1), (scalar::M0, 1)].map(|(first, count)| {
                let (registers, is_bit) = (Registers::scalar(first, count), first == scalar::SCC);
                let digits = if is_bit { 1 } else { 8 * usize::from(count) };
                ScalarView {
                    value: format!("{:0digits$x}", self.wave.value(registers, 0)),
                    pointer: None,
                    ..self.scalar(registers)
                }
            });
        let plain = |name: &str, value: String| ScalarView {
            register: RegisterName { name: name.into(), ..RegisterName::default() },
            value,
            pointer: None,
            just_written: false,
        };
        let (pc, mode) = (format!("{:x}", self.wave.pc), format!("{:08x}", self.wave.registers.mode.bits));
        [plain("pc", pc)].into_iter().chain(named).chain([plain("mode", mode)]).collect()
    }

    /// Those that the code names, and any others that hold something.
    fn in_use(&self, file: File, named: u16, limit: u16) -> Registers {
        let lanes = if file == File::Scalar { 1 } else { self.wave.registers.lane_count() };
        let is_set =
            |&first: &u16| (0..lanes).any(|lane| self.wave.value(Registers { file, first, count: 1 }, lane) != 0);
        Registers { file, first: 0, count: (named..limit).rfind(is_set).map_or(named, |last| last + 1) }
    }

    fn scalars(&self) -> Vec<ScalarView> {
        let sgprs = self.in_use(File::Scalar, self.session.rows.used().sgprs, scalar::VCC);
        let ttmps =
            Registers::scalar(scalar::TTMP0, if self.machine.isa().family().generation() < 9 { 12 } else { 16 });
        let is_shown = |&row: &Registers| {
            let is_operand = self.next.iter().any(|access| access.registers.overlaps(row));
            !row.overlaps(ttmps) || self.wave.registers.privileged || is_operand || self.wave.value(row, 0) != 0
        };
        self.rows(true, &[sgprs, ttmps]).into_iter().filter(is_shown).map(|registers| self.scalar(registers)).collect()
    }

    fn vector_rows(&self) -> Vec<Registers> {
        let used = self.session.rows.used();
        let files = [(File::Vector, used.vgprs.max(1)), (File::Accumulator, used.agprs)];
        self.rows(false, &files.map(|(file, named)| self.in_use(file, named, self.wave.registers.allocated(file))))
    }
}

impl Handle for GetRegisters {
    fn handle(self, session: &mut Session) -> Result<RegistersView, Failure> {
        if let Some(dump) = session.dump() {
            return Ok(dump.registers_view(session.isa(), &self));
        }
        let absent = |why: String| Ok(RegistersView { absent: Some(why), ..RegistersView::default() });
        let debugger = match &session.debugger {
            Ok(debugger) => debugger,
            Err(why) => return absent(why.clone()),
        };
        let Some(wave) = debugger.machine().wave(debugger.followed()) else {
            return absent(format!(
                "Wave {} has ended and its registers are gone. Step back to see them.",
                debugger.followed()
            ));
        };
        let sheet = Sheet::new(session, debugger, &wave, self.format);
        let (rows, lane_count) = (sheet.vector_rows(), wave.registers.lane_count());
        let lanes = row_window(&(self.lanes.start as usize..self.lanes.end as usize), lane_count);
        Ok(RegistersView {
            wave: wave.id,
            lane_count: lane_count as u32,
            is_dump: false,
            absent: None,
            exec: wave.registers.exec(),
            vcc: wave.registers.vcc(),
            specials: sheet.specials(),
            scalars: sheet.scalars(),
            vector_count: rows.len(),
            vectors: rows[row_window(&self.rows, rows.len())]
                .iter()
                .map(|&row| sheet.vector(row, lanes.clone()))
                .collect(),
        })
    }
}

impl Handle for SetValue {
    fn handle(self, session: &mut Session) -> Result<(), Failure> {
        let debugger = session.debugger()?;
        let machine = debugger.machine();
        let parse = |bytes| Numbers::new(self.format, machine.isa().family()).parse_packed(&self.text, bytes);
        let edit = match &self.place {
            Place::Register { wave, name, .. } if name == "pc" => Edit::Pc { wave: *wave, pc: parse(8)? },
            Place::Register { wave, name, .. } if name.parse::<Registers>().is_err() => {
                Edit::HardwareRegister { wave: *wave, name: name.clone(), value: parse(4)? as u32 }
            }
            place => {
                let mut spot = places::spot_of(debugger, place)?;
                let value = parse(spot.size().min(8)).or_else(|error| {
                    if let Spot::Register { registers, .. } = &mut spot {
                        registers.count = 2;
                    }
                    places::parse_pointer(machine, &self.text).filter(|_| spot.size() == 8).ok_or(error)
                })?;
                Edit::Set { spot, value }
            }
        };
        session.debugger_mut()?.edit(edit).map_err(Failure::new)
    }
}
