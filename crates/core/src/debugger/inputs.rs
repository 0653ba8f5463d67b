//! What an instruction read to write one value: the next places of which to ask "who wrote this?".

use super::{Debugger, Location};
use crate::analysis::instruction_info::{InstructionInfo, Use};
use crate::analysis::lanes::{Router, Transposed, selected_lane};
use crate::isa::info::Class;
use crate::isa::{Field, File, Registers, Role};
use crate::machine::matrix::{Part, Sources};
use crate::machine::{AccessKind, Machine, MemoryAccess, Wave};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Input {
    pub location: Location,
    /// For a matrix instruction, the first thing that it holds.
    pub part: Option<Part>,
}

/// One lane's part in an atomic, where lanes before it went to the same word.
pub struct AtomicTurn {
    pub word: Location,
    /// What they left there.
    pub read: u64,
    /// In order, each with its data.
    pub earlier: Vec<(u8, Option<Location>)>,
}

/// The write that is asked about.
struct Question<'a> {
    machine: &'a Machine,
    wave: &'a Wave,
    inst: InstructionInfo,
    written: Location,
    /// `None` for a scalar result.
    lane: Option<u8>,
}

impl Debugger {
    /// What the followed wave's next instruction reads to write `written` from this lane. The data comes before
    /// addresses and masks.
    pub fn inputs(&self, written: Location, lane: Option<u8>) -> Vec<Input> {
        let machine = self.machine();
        let Some(wave) = machine.wave(self.followed()) else { return Vec::new() };
        let Some(instruction) = machine.instruction_at(wave.pc) else { return Vec::new() };
        let ask = |operation| {
            let inst = InstructionInfo::in_wave(wave.pc, operation, &wave.registers);
            Question { machine, wave: &wave, inst, written, lane }
        };
        // Of a VOPD pair, only one half counts.
        let half = instruction.operations().map(ask).find(|half| half.results().next().is_some());
        let question = half.unwrap_or_else(|| ask(instruction));
        let all = question.of_matrix().unwrap_or_else(|| {
            let data = question.in_memory(self.next_effects().unwrap_or_default().memory.accesses());
            let operands = question.operands(!data.is_empty());
            data.into_iter().chain(operands).map(|location| Input { location, part: None }).collect()
        });
        let mut inputs: Vec<Input> = Vec::new();
        for input in all {
            if inputs.iter().all(|known| known.location != input.location) {
                inputs.push(input);
            }
        }
        inputs
    }

    /// If the followed wave's next instruction is an atomic in which this lane is not the first to go to `word`.
    pub fn atomic_turn(&self, word: Location, lane: u8) -> Option<AtomicTurn> {
        word.first_byte()?;
        let (wave, record) = (self.followed(), self.next_effects()?.memory);
        let is_there =
            |it: &&MemoryAccess| it.kind == AccessKind::Atomic && Location::of_access(self.machine(), wave, it) == word;
        let turns: Vec<_> = record.accesses().iter().filter(is_there).collect();
        let earlier = &turns[..turns.iter().position(|it| it.lane == Some(lane))?];
        let data = |it: &&MemoryAccess| {
            Some((it.lane?, it.registers.map(|registers| Location::Register { wave, registers, lane: it.lane })))
        };
        Some(AtomicTurn { word, read: earlier.last()?.value, earlier: earlier.iter().filter_map(data).collect() })
    }
}

impl Question<'_> {
    fn location(&self, registers: Registers, lane: Option<u8>) -> Location {
        let is_scalar = registers.file == File::Scalar;
        Location::Register { wave: self.wave.id, registers, lane: lane.filter(|_| !is_scalar) }
    }

    /// The results that are asked about, with those of their registers that are.
    fn results(&self) -> impl Iterator<Item = (&Use, Registers)> {
        let asked = if let Location::Register { registers, .. } = self.written { Some(registers) } else { None };
        self.inst.uses.iter().filter(|it| it.writes).filter_map(move |it| Some((it, it.common(asked?)?)))
    }

    fn of_matrix(&self) -> Option<Vec<Input>> {
        let (sources, (_, registers)) = (Sources::new(&self.inst.instruction)?, self.results().next()?);
        let lane = self.lane?.into();
        let sources = registers.each().flat_map(|register| sources.of(&self.wave.registers, register, lane));
        Some(
            sources
                .map(|it| Input { location: self.location(it.register, Some(it.lane as u8)), part: Some(it.part) })
                .collect(),
        )
    }

    /// The memory that was read for it, or the registers that were stored.
    fn in_memory(&self, accesses: &[MemoryAccess]) -> Vec<Location> {
        let mut inputs = Vec::new();
        let memory = |access| Location::of_access(self.machine, self.wave.id, access);
        let is_asked = |location: Location| location.overlaps(self.written, self.machine);
        for (index, access) in accesses.iter().enumerate() {
            let registers = access.registers.map(|registers| self.location(registers, self.lane));
            match access.kind {
                AccessKind::Read if self.inst.crosses_lanes => {
                    inputs.extend(self.is_transposed_to(accesses, access).then(|| memory(access)));
                }
                _ if access.lane != self.lane && !matches!(self.inst.class(), Class::Append | Class::Consume) => {}
                AccessKind::Read => inputs.extend(registers.is_some_and(is_asked).then(|| memory(access))),
                AccessKind::Write | AccessKind::Atomic if is_asked(memory(access)) => {
                    // Without registers, the data is that of the read just before.
                    let copied = || accesses[..index].last().filter(|it| it.kind == AccessKind::Read).map(memory);
                    inputs.extend(
                        registers.into_iter().flat_map(pieces).chain(registers.is_none().then(copied).flatten()),
                    );
                    inputs.extend((access.kind == AccessKind::Atomic).then(|| memory(access)));
                }
                AccessKind::Atomic if self.results().next().is_some() => inputs.push(memory(access)),
                AccessKind::Write | AccessKind::Atomic => {}
            }
        }
        inputs
    }

    fn is_transposed_to(&self, accesses: &[MemoryAccess], access: &MemoryAccess) -> bool {
        let marked = |other: &MemoryAccess| if other == access { u32::MAX >> (32 - 8 * access.size.min(4)) } else { 0 };
        let Some((transposed, lane)) = Transposed::new(&self.inst, accesses, &marked).zip(self.lane) else {
            return false;
        };
        let mut indices = self.results().flat_map(|(all, asked)| asked.indices().map(|it| it - all.registers.first));
        indices.any(|index| transposed.dword(index, lane.into()) != 0)
    }

    /// `has_data` says that what a memory instruction moves is known more exactly than its operands tell.
    fn operands(&self, has_data: bool) -> Vec<Location> {
        let (inst, result) = (&self.inst, self.results().next().map(|(result, _)| result));
        let routes = Router::new(inst).map(|router| router.routes(inst, &self.wave.registers));
        let picked = selected_lane(&inst.instruction, self.wave);
        let location = |input: &Use| match (&routes, result.zip(self.lane)) {
            _ if !input.is_vector() => Some(self.location(input.registers, None)),
            (Some(routes), Some((result, lane))) => {
                Some(self.location(input.registers, Some(routes.source_lane(inst, [input, result], lane)?)))
            }
            // The old value of `v_writelane`'s destination is in other lanes, and a transposing load's addresses in
            // many.
            _ if picked.is_some() && input.writes || inst.crosses_lanes && inst.is_memory() => None,
            _ => Some(self.location(input.registers, picked.or(self.lane))),
        };
        let has_two_addresses = inst.instruction.takes(Field::Offset1);
        let is_spent = |it: &Use| has_data && (it.is(Role::Data) || it.is(Role::Data1) && has_two_addresses);
        let (masks, operands): (Vec<_>, Vec<_>) =
            inst.uses.iter().filter(|it| it.reads && !is_spent(it)).partition(|it| it.is_exec());
        // A write of half a register keeps the other half.
        let kept = result.filter(|it| inst.instruction.keeps_half(it)).map(|it| self.location(it.registers, self.lane));
        let operands =
            operands.into_iter().filter_map(location).chain(kept).chain(masks.into_iter().filter_map(location));
        operands.flat_map(pieces).collect()
    }
}

/// Registers one by one, but for a pair, which is mostly one number.
fn pieces(location: Location) -> Vec<Location> {
    match location {
        Location::Register { wave, registers, lane } if registers.count > 2 => {
            registers.each().map(|registers| Location::Register { wave, registers, lane }).collect()
        }
        _ => vec![location],
    }
}
