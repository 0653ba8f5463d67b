//! Recognises the writes that a run stops at, and the instructions that a search looks for.

use std::ops::{ControlFlow, Range};

use super::Location;
use super::breakpoints::Watchpoint;
use super::condition::Condition;
use super::scope::Scope;
use crate::analysis::instruction_info::InstructionInfo;
use crate::analysis::lanes::written_lanes;
use crate::isa::{File, Registers};
use crate::machine::{Effects, Machine, Observer, Step, Wave};
use crate::object::debug::DebugInfo;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Hit {
    pub step: u64,
    pub wave: u64,
    /// What it wrote, if that is why it was found.
    pub location: Option<Location>,
    pub lane: Option<u8>,
}

struct Watch {
    location: Location,
    condition: Option<Condition>,
    writers: Range<u64>,
    /// A watched register's lanes before the instruction, register by register.
    before: Vec<u32>,
    /// Those of them that the instruction writes.
    written: u64,
}

/// An observer that remembers the last instruction that meets any of its conditions.
pub struct Finder {
    /// Only for its layout, which never changes.
    machine: Machine,
    watches: Vec<Watch>,
    /// Any instruction of this wave.
    wave: Option<u64>,
    /// Of that wave's instructions, only those in at most this many calls.
    pub max_depth: usize,
    is_shallow: bool,
    /// The last instruction's writes that count only if a condition holds, which takes the whole machine to tell.
    candidates: Vec<(Hit, Condition)>,
    pub hit: Option<Hit>,
}

/// The lanes of any of these registers that an instruction is about to write.
fn lanes_written(step: &Step<'_>, registers: Registers) -> u64 {
    let (instruction, file) = (step.instruction, &step.wave.registers);
    let is_named =
        || instruction.accesses(file.mode.vgpr_msb()).any(|it| it.writes && it.registers.overlaps(registers));
    // An `InstructionInfo` takes long to work out, and most instructions are soon seen to be of no interest.
    if !(is_named() || file.mode.indexes_gprs() || instruction.info().indexing.is_some()) {
        return 0;
    }
    let inst = InstructionInfo::in_wave(step.pc, *instruction, file);
    let results = inst.uses.iter().filter(|it| it.writes && it.registers.overlaps(registers));
    results.fold(0, |lanes, result| lanes | written_lanes(&inst, result, step.wave)) & file.all_lanes()
}

/// Each register and lane of a location.
fn cells(wave: &Wave, registers: Registers, lane: Option<u8>) -> impl Iterator<Item = (Registers, usize)> {
    let count = if registers.file == File::Scalar { 1 } else { wave.registers.lane_count() };
    let lanes = lane.map_or(0..count, |lane| usize::from(lane).min(count)..(usize::from(lane) + 1).min(count));
    registers.each().flat_map(move |register| lanes.clone().map(move |lane| (register, lane)))
}

impl Finder {
    pub fn new(machine: &Machine, watches: &[Watchpoint], wave: Option<u64>) -> Self {
        let watch = |Watchpoint { location, condition }: &Watchpoint| Watch {
            location: *location,
            condition: condition.clone(),
            writers: location.writers(machine),
            before: Vec::new(),
            written: 0,
        };
        let (machine, watches) = (machine.clone(), watches.iter().map(watch).collect());
        Self { machine, watches, wave, max_depth: usize::MAX, is_shallow: true, candidates: Vec::new(), hit: None }
    }

    /// Tests the conditions that the run was paused for.
    pub fn judge(&mut self, machine: &Machine) {
        let debug = &DebugInfo::default();
        let holds = |(hit, condition): &(Hit, Condition)| {
            let wave = machine.wave(hit.wave);
            wave.is_none_or(|wave| condition.test(&Scope { machine, debug, wave: &wave, frame: 0 }).is_some())
        };
        self.hit = self.candidates.drain(..).find(holds).map(|(hit, _)| hit).or(self.hit);
    }

    /// Whether anything could be found between two states of the run. It saves replaying most of a long one.
    pub fn may_hit_between(&self, earlier: &Machine, later: &Machine) -> bool {
        use crate::machine::WaveState::{Ended, Pending};
        let is_one_dispatch = earlier.dispatch().index() == later.dispatch().index();
        let may_have_run = |wave| {
            !is_one_dispatch || earlier.wave_state(wave) != Some(Ended) && later.wave_state(wave) != Some(Pending)
        };
        let may_be_written = |watch: &Watch| match watch.location {
            Location::Global { address, size } => {
                (0..size.into()).any(|byte| !later.shares_page(earlier, address.wrapping_add(byte)))
            }
            _ => watch.writers.clone().any(may_have_run),
        };
        self.wave.is_some_and(may_have_run) || self.watches.iter().any(may_be_written)
    }

    /// If the instruction wrote the location: the lane that did, if it is a vector instruction.
    fn writer(&self, watch: &Watch, step: &Step<'_>, effects: &Effects) -> Option<Option<u8>> {
        let Location::Register { registers, lane, .. } = watch.location else {
            let mut writes = effects.memory.writes();
            let touched = |access| Location::of_access(&self.machine, step.wave.id, access);
            return writes.rfind(|access| touched(access).overlaps(watch.location, &self.machine)).map(|it| it.lane);
        };
        let is_scalar = registers.file == File::Scalar;
        let mut now = cells(step.wave, registers, lane).zip(&watch.before);
        if let Some(((_, lane), _)) = now.find(|&((register, lane), &before)| step.wave.dword(register, lane) != before)
        {
            return Some((!is_scalar).then_some(lane as u8));
        }
        // The value is the same, which may be because it was written again.
        let lanes =
            watch.written & lane.filter(|_| !is_scalar).map_or(u64::MAX, |lane| 1_u64.unbounded_shl(lane.into()));
        (lanes != 0 && !effects.trapped).then(|| (!is_scalar).then_some(lanes.trailing_zeros() as u8))
    }
}

impl Observer for Finder {
    fn watches_wave(&self, id: u64) -> bool {
        self.wave == Some(id) || self.watches.iter().any(|it| it.writers.contains(&id))
    }

    fn watches_memory(&self) -> bool {
        self.watches.iter().any(|watch| !matches!(watch.location, Location::Register { .. }))
    }

    fn before(&mut self, step: &Step<'_>) {
        self.is_shallow = step.wave.calls.depth() <= self.max_depth;
        for watch in self.watches.iter_mut().filter(|watch| watch.writers.contains(&step.wave.id)) {
            if let Location::Register { registers, lane, .. } = watch.location {
                watch.written = lanes_written(step, registers);
                watch.before.clear();
                watch.before.extend(cells(step.wave, registers, lane).map(|(it, lane)| step.wave.dword(it, lane)));
            }
        }
    }

    fn after(&mut self, step: &Step<'_>, effects: &Effects) -> ControlFlow<()> {
        let wave = step.wave.id;
        let hit = |location, lane| Hit { step: step.index, wave, location, lane };
        if self.wave == Some(wave) && self.is_shallow {
            self.hit = Some(hit(None, None));
        }
        for watch in self.watches.iter().filter(|watch| watch.writers.contains(&wave)) {
            let Some(lane) = self.writer(watch, step, effects) else { continue };
            let hit = hit(Some(watch.location), lane);
            let Some(condition) = &watch.condition else {
                self.hit = Some(hit);
                break;
            };
            self.candidates.push((hit, condition.clone()));
        }
        if self.candidates.is_empty() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    }
}
