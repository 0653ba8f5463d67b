//! Recognises the instructions that a run stops at or a search looks for.

use std::ops::{ControlFlow, Range};

use super::Location;
use crate::analysis::facts::Facts;
use crate::analysis::lanes::written_lanes;
use crate::isa::{File, Registers};
use crate::machine::{Effects, Machine, Observer, Step, Wave};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Breakpoints {
    pub addresses: Vec<u64>,
    pub watches: Vec<Location>,
}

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
    breakpoints: Vec<u64>,
    watches: Vec<Watch>,
    /// Any instruction of this wave.
    wave: Option<u64>,
    pub hit: Option<Hit>,
}

/// The lanes of any of these registers that an instruction is about to write.
fn lanes_written(step: &Step<'_>, registers: Registers) -> u64 {
    let (instruction, file) = (step.instruction, &step.wave.registers);
    let is_named =
        || instruction.accesses(file.mode.vgpr_msb()).any(|it| it.writes && it.registers.overlaps(registers));
    // Facts take long to work out, and most instructions are soon seen to be of no interest.
    if !(is_named() || file.mode.indexes_gprs() || instruction.info().indexing.is_some()) {
        return 0;
    }
    let facts = Facts::in_wave(step.pc, *instruction, file);
    let results = facts.uses.iter().filter(|it| it.writes && it.registers.overlaps(registers));
    results.fold(0, |lanes, result| lanes | written_lanes(&facts, result, step.wave)) & file.all_lanes()
}

/// Each register and lane of a location.
fn cells(wave: &Wave, registers: Registers, lane: Option<u8>) -> impl Iterator<Item = (Registers, usize)> {
    let count = if registers.file == File::Scalar { 1 } else { wave.registers.lane_count() };
    let lanes = lane.map_or(0..count, |lane| usize::from(lane).min(count)..(usize::from(lane) + 1).min(count));
    registers.each().flat_map(move |register| lanes.clone().map(move |lane| (register, lane)))
}

impl Finder {
    pub fn new(machine: &Machine, stops: &Breakpoints, wave: Option<u64>) -> Self {
        let watch = |&location: &Location| Watch {
            location,
            writers: location.writers(machine),
            before: Vec::new(),
            written: 0,
        };
        let (breakpoints, watches) = (stops.addresses.clone(), stops.watches.iter().map(watch).collect());
        Self { machine: machine.clone(), breakpoints, watches, wave, hit: None }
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
        !self.breakpoints.is_empty() || self.wave.is_some_and(may_have_run) || self.watches.iter().any(may_be_written)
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
        !self.breakpoints.is_empty() || self.wave == Some(id) || self.watches.iter().any(|it| it.writers.contains(&id))
    }

    fn watches_memory(&self) -> bool {
        self.watches.iter().any(|watch| !matches!(watch.location, Location::Register { .. }))
    }

    fn before(&mut self, step: &Step<'_>) {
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
        let mut watches = self.watches.iter().filter(|watch| watch.writers.contains(&wave));
        let write = watches.find_map(|watch| Some((watch.location, self.writer(watch, step, effects)?)));
        if write.is_some() || self.wave == Some(wave) || self.breakpoints.binary_search(&step.pc).is_ok() {
            let (location, lane) = write.unzip();
            self.hit = Some(Hit { step: step.index, wave, location, lane: lane.flatten() });
        }
        ControlFlow::Continue(())
    }
}
