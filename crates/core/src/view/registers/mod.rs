//! The Registers panel.

pub(super) mod dump;
pub(super) mod messages;

use std::ops::Range;

pub use self::messages::*;
use super::common::numbers::Numbers;
use super::common::{locations, row_window};
use super::waves::state_view;
use crate::api;
use crate::debugger::{Debugger, Location, selected_lane};
use crate::isa::{Access, File, Registers, scalar};
use crate::machine::{Machine, Wave, WaveState};
use crate::view::*;

/// What is worked out once for all the registers in view.
struct RegisterSheet<'a> {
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

impl<'a> RegisterSheet<'a> {
    fn new(session: &'a Session, debugger: &'a Debugger, wave: &'a Wave, format: NumberFormat) -> Self {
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

    /// How many registers make one value: a 64-bit format joins two.
    fn width(&self) -> u16 {
        self.numbers.format.bytes().div_ceil(4) as u16
    }

    /// The numbered registers that the next instruction uses, and that the last one wrote.
    fn in_play(&self) -> impl Iterator<Item = Registers> {
        let operands = self.next.iter().map(|access| access.registers);
        operands.chain(self.written.iter().copied()).filter(|registers| registers.name().is_none())
    }

    fn name(&self, registers: Registers) -> RegisterName {
        let mut uses = self.next.iter().filter(|access| access.registers.overlaps(registers));
        let location = Location::Register { wave: self.wave.id, registers, lane: None };
        RegisterName {
            name: registers.to_string(),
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

    fn value(&self, registers: Registers, lane: usize) -> String {
        self.numbers.show_packed(self.wave.value(registers, lane), 4 * u32::from(registers.count))
    }

    fn pointer(&self, registers: Registers, lane: usize) -> Option<String> {
        locations::pointer(self.machine, self.wave.value(Registers { count: 2, ..registers }, lane))
    }

    fn scalar(&self, registers: Registers) -> ScalarView {
        let (register, just_written) = (self.name(registers), self.was_written(registers));
        ScalarView { register, value: self.value(registers, 0), pointer: None, just_written }
    }

    fn scalar_pair(&self, pair: Registers) -> Vec<ScalarView> {
        let Some(pointer) = self.pointer(pair, 0) else {
            return split(pair, self.width()).map(|registers| self.scalar(registers)).collect();
        };
        let value = format!("{:x}", self.wave.value(pair, 0));
        vec![ScalarView { value, pointer: Some(pointer), ..self.scalar(pair) }]
    }

    fn vector(&self, registers: Registers, lanes: Range<usize>) -> VectorView {
        let pointers: Vec<_> = lanes.clone().map(|lane| self.pointer(registers, lane)).collect();
        VectorView {
            register: self.name(registers),
            values: lanes.map(|lane| self.value(registers, lane)).collect(),
            pointers: if pointers.iter().any(Option::is_some) { pointers } else { Vec::new() },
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
        self.session
            .watchpoints()
            .filter(|it| it.overlaps(location, self.machine))
            .map(lanes)
            .fold(0, |all, it| all | it)
    }

    fn specials(&self) -> Vec<ScalarView> {
        let mask = (self.wave.registers.lane_count() / 32) as u16;
        let named =
            [(scalar::EXEC, mask), (scalar::VCC, mask), (scalar::SCC, 1), (scalar::M0, 1)].map(|(first, count)| {
                let (registers, is_bit) = (Registers::scalar(first, count), first == scalar::SCC);
                let digits = if is_bit { 1 } else { 8 * usize::from(count) };
                ScalarView { value: format!("{:0digits$x}", self.wave.value(registers, 0)), ..self.scalar(registers) }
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
        let is_set = |&index: &u16| match file {
            File::Scalar => self.wave.value(Registers::scalar(index, 1), 0) != 0,
            _ => self.wave.registers.lanes(file, index).iter().any(|&value| value != 0),
        };
        Registers { file, first: 0, count: (named..limit).rfind(is_set).map_or(named, |last| last + 1) }
    }

    fn scalars(&self) -> Vec<ScalarView> {
        let sgprs = self.in_use(File::Scalar, self.session.rows.used().sgprs, scalar::VCC);
        let ttmp_count = self.machine.isa().features().ttmps;
        let is_shown = |&pair: &Registers| self.wave.registers.privileged || self.wave.value(pair, 0) != 0;
        let ttmps = split(Registers::scalar(scalar::TTMP0, ttmp_count), 2).filter(is_shown);
        let whole_pairs = |it: Registers| Registers::scalar(it.first & !1, it.count + (it.first & 1));
        let leading = self.in_play().filter(|it| it.file == File::Scalar).flat_map(|it| split(whole_pairs(it), 2));
        let (pairs, _) = lead(leading, split(sgprs, 2).chain(ttmps));
        pairs.into_iter().flat_map(|pair| self.scalar_pair(pair)).collect()
    }

    /// With the number of those that lead.
    fn vector_rows(&self) -> (Vec<Registers>, usize) {
        let (used, width) = (self.session.rows.used(), self.width());
        let files = [(File::Vector, used.vgprs.max(1)), (File::Accumulator, used.agprs)];
        let all = files.map(|(file, named)| self.in_use(file, named, self.wave.registers.allocated(file)));
        let leading = self.in_play().filter(|it| it.file != File::Scalar && it.count >= width);
        lead(leading.flat_map(|it| split(it, width)), all.into_iter().flat_map(|it| split(it, width)))
    }
}

fn split(all: Registers, count: u16) -> impl Iterator<Item = Registers> {
    all.indices().step_by(count.into()).map(move |first| Registers { first, count, ..all })
}

/// Each of `leading` once, then those of `all` that are left, and how many lead.
fn lead(leading: impl Iterator<Item = Registers>, all: impl Iterator<Item = Registers>) -> (Vec<Registers>, usize) {
    let mut rows = Vec::new();
    for row in leading {
        if !rows.contains(&row) {
            rows.push(row);
        }
    }
    let count = rows.len();
    for row in all {
        if !rows[..count].contains(&row) {
            rows.push(row);
        }
    }
    (rows, count)
}

impl Handle for GetRegisters {
    fn handle(self, session: &mut Session) -> Result<RegistersView, Failure> {
        if let Some(dump) = session.dump() {
            return Ok(dump.registers_view(session.isa(), &self));
        }
        let absent = |why: String| Ok(RegistersView { absent: Some(why), ..RegistersView::default() });
        let debugger = match &session.debugger {
            Ok(debugger) => debugger,
            Err(why) => return absent(why.to_string()),
        };
        let Some(wave) = debugger.machine().wave(debugger.followed()) else {
            return absent(format!(
                "Wave {} has ended and its registers are gone. Step back to see them.",
                debugger.followed()
            ));
        };
        let sheet = RegisterSheet::new(session, debugger, &wave, self.format);
        let ((rows, leading_count), lane_count) = (sheet.vector_rows(), wave.registers.lane_count());
        let lanes = row_window(&(self.lanes.start as usize..self.lanes.end as usize), lane_count);
        Ok(RegistersView {
            wave: wave.id,
            lane_count: lane_count as u32,
            state: (wave.state() != WaveState::Running).then(|| state_view(wave.state()).label().into()),
            is_dump: false,
            absent: None,
            exec: wave.registers.exec(),
            vcc: wave.registers.vcc(),
            specials: sheet.specials(),
            scalars: sheet.scalars(),
            leading_count,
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
        let (machine, mut location) = (session.debugger()?.machine(), self.location);
        let numbers = Numbers::new(self.format, machine.isa().family());
        let value = numbers.parse_packed(&self.text, location.size().min(8)).or_else(|error| {
            if let Location::Register { registers, .. } = &mut location {
                registers.count = 2;
            }
            locations::parse_pointer(machine, &self.text).filter(|_| location.size() == 8).ok_or(error)
        })?;
        let edit = api::state::set(location, value)?;
        session.edit_run(|_| edit)
    }
}

impl Handle for SetSpecial {
    fn handle(self, session: &mut Session) -> Result<(), Failure> {
        let debugger = session.debugger()?;
        let value = Numbers::new(NumberFormat::Hex64, debugger.machine().isa().family()).parse_packed(&self.text, 8)?;
        let edit = api::state::set_special(debugger.followed(), &self.name, value)?;
        session.edit_run(|_| edit)
    }
}
