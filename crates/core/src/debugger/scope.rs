//! The variables of one frame of a wave.

use super::Location;
use super::stack::program_address;
use crate::isa::{File, Isa, Registers};
use crate::machine::{self, CODE_BASE, Machine, Wave};
use crate::object::debug::{AddressSpace, DebugInfo, Lane, Piece, Storage, Value, Variable, WaveReader};

/// One of the frames at a wave's next instruction or, in a trap, at the instruction that trapped.
pub struct Scope<'a> {
    pub machine: &'a Machine,
    pub debug: &'a DebugInfo,
    pub wave: &'a Wave,
    /// From the innermost.
    pub frame: usize,
}

impl Scope<'_> {
    /// The parameters and locals, without those that another of the same name hides.
    pub fn variables(&self) -> Vec<Variable> {
        let Some(address) = program_address(self.wave.kernel_pc()) else { return Vec::new() };
        let (mut variables, mut seen) = (self.debug.variables(address, self.frame), rustc_hash::FxHashSet::default());
        Variable::place_in_lds(&mut variables, self.machine.dispatch().asked_lds_bytes());
        variables.reverse();
        variables.retain(|variable| seen.insert(variable.name.clone()));
        variables.reverse();
        variables
    }

    pub fn is_optimised(&self) -> bool {
        program_address(self.wave.kernel_pc()).is_some_and(|address| self.debug.is_optimised(address))
    }

    pub fn lane_count(&self) -> usize {
        self.wave.registers.lane_count()
    }

    pub fn exec(&self) -> u64 {
        self.wave.kernel_registers().exec()
    }

    pub fn is_active(&self, lane: usize) -> bool {
        self.exec() >> lane & 1 == 1
    }

    pub fn lane(&self, index: usize) -> Lane<'_> {
        Lane { debug: self.debug, wave: self, index }
    }

    /// A variable's value in each lane. An inactive one has none, since its registers may have been reused.
    pub fn texts(&self, variable: &Variable) -> Vec<Option<String>> {
        let text = |lane: Lane<'_>| lane.text(&lane.locate(variable)).ok();
        (0..self.lane_count()).map(|lane| self.is_active(lane).then(|| text(self.lane(lane))).flatten()).collect()
    }

    /// Where a lane keeps a value, if that is one register, a pair, or up to 8 bytes of memory.
    pub fn location(&self, value: &Value, own_lane: usize) -> Option<Location> {
        let wave = self.wave.id;
        let in_registers = |registers: Registers, lane: Option<usize>| {
            let lane = (registers.file != File::Scalar).then(|| lane.unwrap_or(own_lane) as u8);
            Location::Register { wave, registers, lane }
        };
        match value.pieces[..] {
            [Piece { storage: Storage::Register { register, lane, .. }, .. }] => Some(in_registers(register, lane)),
            [
                Piece { storage: Storage::Register { register: low, lane, .. }, .. },
                Piece { storage: Storage::Register { register: high, lane: other_lane, .. }, .. },
            ] if (high.file, high.first, other_lane) == (low.file, low.first + 1, lane) => {
                Some(in_registers(Registers { count: 2, ..low }, lane))
            }
            [Piece { size: size @ 1..=8, storage: Storage::Memory { space, address } }] => {
                let size = size as u8;
                Some(match self.byte(space, address, own_lane)? {
                    machine::Location::Global(address) => Location::Global { address, size },
                    machine::Location::Lds { offset, .. } => Location::Lds { wave, offset, size },
                    machine::Location::Scratch { lane, offset, .. } => Location::Scratch { wave, lane, offset, size },
                })
            }
            _ => None,
        }
    }

    fn byte(&self, space: AddressSpace, address: u64, lane: usize) -> Option<machine::Location> {
        let (wave, lane) = (self.wave.id, lane as u8);
        Some(match space {
            AddressSpace::Global | AddressSpace::Flat => self.machine.flat_location(wave, lane, address),
            AddressSpace::Lds => machine::Location::Lds { wave, offset: address.try_into().ok()? },
            AddressSpace::Scratch => machine::Location::Scratch { wave, lane, offset: address.try_into().ok()? },
            AddressSpace::Gds => return None,
        })
    }
}

impl WaveReader for Scope<'_> {
    fn isa(&self) -> Isa {
        self.machine.isa()
    }

    fn load_base(&self) -> u64 {
        CODE_BASE
    }

    fn register(&self, register: Registers, lane: usize) -> Option<u32> {
        let registers = self.wave.kernel_registers();
        match register.file {
            File::Scalar => registers.scalar.get(usize::from(register.first)).copied(),
            // A register that nothing has written may have no memory yet.
            file => (lane < self.lane_count()).then(|| *registers.lanes(file, register.first).get(lane).unwrap_or(&0)),
        }
    }

    fn read(&self, space: AddressSpace, address: u64, lane: usize, bytes: &mut [u8]) -> bool {
        let found = self.byte(space, address, lane).and_then(|start| self.machine.read(start, bytes.len()));
        found.map(|found| bytes.copy_from_slice(&found)).is_some()
    }
}
