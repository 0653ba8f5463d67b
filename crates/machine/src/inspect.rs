//! Reading and editing a machine from outside, as a debugger does.

use std::borrow::Cow;
use std::rc::Rc;

use super::address::SCRATCH;
use super::cache::Cache;
use super::run::Core;
use super::schedule::Seat;
use super::wave::Workgroup;
use super::{Cause, Effects, Machine, Region, Wave, WaveState, setup};
use crate::isa::layout::hardware::Register;
use crate::isa::{File, Instruction, Registers, scalar};

/// Why an edit was not made.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct EditError(pub String);

/// A byte of memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Location {
    Global(u64),
    /// In the LDS of this wave's workgroup.
    Lds {
        wave: u64,
        offset: u32,
    },
    /// In one work-item's private memory.
    Scratch {
        wave: u64,
        lane: u8,
        offset: u32,
    },
}

impl Machine {
    pub fn wave_count(&self) -> u64 {
        self.grid().wave_count()
    }

    /// The waves of the workgroups that have been dispatched and have not ended.
    pub fn resident_waves(&self) -> impl Iterator<Item = &Wave> {
        self.schedule.resident.iter().flat_map(|group| &group.waves)
    }

    /// `None` if the grid has no such wave.
    pub fn wave_state(&self, id: u64) -> Option<WaveState> {
        if self.schedule.is_pending(self.grid().workgroup_of(id)?) {
            return Some(WaveState::Pending);
        }
        let resident = self.schedule.seat_of(id).map(|seat| &self.schedule.resident[seat.group].waves[seat.wave]);
        Some(resident.map_or(WaveState::Ended, Wave::state))
    }

    /// A pending workgroup is shown as it will start.
    fn workgroup(&self, wave: u64) -> Option<Cow<'_, Workgroup>> {
        let (index, ended) = (self.grid().workgroup_of(wave)?, &self.schedule.ended);
        if self.schedule.is_pending(index) {
            let mut preview = Workgroup::default();
            self.plan.dispatch.start(&mut preview, index, self.schedule.next_slot());
            return Some(Cow::Owned(preview));
        }
        // Workgroups mostly end in order, which saves a search when all are kept.
        let likely = ended.front().and_then(|first| ended.get(index.checked_sub(first.index)? as usize));
        let mut kept = likely.into_iter().chain(&self.schedule.resident).chain(ended);
        kept.find(|group| group.index == index).map(|group| Cow::Borrowed(&**group))
    }

    /// A pending wave is shown as it will start. `None` for one that has ended and was not kept.
    pub fn wave(&self, id: u64) -> Option<Cow<'_, Wave>> {
        let group = self.workgroup(id)?;
        let index = group.wave_index(id)?;
        Some(match group {
            Cow::Borrowed(group) => Cow::Borrowed(&group.waves[index]),
            Cow::Owned(mut group) => Cow::Owned(group.waves.swap_remove(index)),
        })
    }

    pub fn instruction_at(&self, pc: u64) -> Option<Instruction> {
        self.plan.code.instruction_at(pc)
    }

    /// Everything that is mapped, in address order.
    pub fn regions(&self) -> impl Iterator<Item = &Region> {
        self.memory.regions().iter()
    }

    pub fn region_at(&self, address: u64) -> Option<&Region> {
        self.memory.region_at(address)
    }

    pub fn buffer(&self, name: &str) -> Option<Vec<u8>> {
        self.memory.buffer(name).map(Region::bytes)
    }

    /// Of each workgroup.
    pub fn lds_bytes(&self) -> u32 {
        self.plan.dispatch.settings.lds_bytes
    }

    /// Of each work-item.
    pub fn scratch_bytes(&self) -> u32 {
        self.plan.dispatch.settings.scratch_bytes
    }

    /// Where a byte of a work-item's private memory lies. A wave's lanes are interleaved by dwords, and a workgroup's
    /// scratch memory passes to a later one when it ends.
    pub fn scratch_address(&self, wave: u64, lane: u8, offset: u32) -> Option<u64> {
        let (lanes, base) = (self.isa().wave().lanes(), self.wave(wave)?.scratch);
        let valid = usize::from(lane) < lanes && offset < self.scratch_bytes();
        valid.then(|| base + super::access::interleave(offset, lane.into(), lanes))
    }

    /// The lane and the private offset of an address in scratch memory.
    pub fn scratch_place(&self, address: u64) -> Option<(u8, u32)> {
        let within = address.checked_sub(SCRATCH)?.checked_rem(self.plan.dispatch.settings.wave_scratch_bytes())?;
        let lanes = self.isa().wave().lanes() as u64;
        Some(((within / 4 % lanes) as u8, (within / 4 / lanes * 4 + within % 4) as u32))
    }

    fn scratch_addresses(
        &self,
        wave: u64,
        lane: u8,
        offset: u32,
        length: usize,
    ) -> Option<impl Iterator<Item = u64> + use<>> {
        let end = offset.checked_add(length.try_into().ok()?).filter(|&end| end <= self.scratch_bytes())?;
        let (base, lanes) = (self.scratch_address(wave, lane, 0)?, self.isa().wave().lanes());
        Some((offset..end).map(move |offset| base + super::access::interleave(offset, 0, lanes)))
    }

    /// `None` unless all of the bytes exist.
    pub fn read(&self, location: Location, length: usize) -> Option<Vec<u8>> {
        let read = |address, length| {
            let mut bytes = vec![0; length];
            self.memory.read(address, &mut bytes);
            bytes
        };
        match location {
            Location::Global(address) => self.memory.allows(address, length, false).then(|| read(address, length)),
            Location::Lds { wave, offset } => {
                Some(self.workgroup(wave)?.lds.get(offset as usize..)?.get(..length)?.to_vec())
            }
            Location::Scratch { wave, lane, offset } => {
                Some(self.scratch_addresses(wave, lane, offset, length)?.flat_map(|address| read(address, 1)).collect())
            }
        }
    }

    /// Writes all of the bytes, or none.
    pub fn write(&mut self, location: Location, bytes: &[u8]) -> Result<(), EditError> {
        let past_end =
            |what: &str, size: u32| EditError(format!("that is past the end of {what}, which has {size} bytes"));
        match location {
            Location::Global(address) if self.memory.allows(address, bytes.len(), true) => {
                self.memory.write(address, bytes)
            }
            Location::Global(address) => {
                return Err(EditError(format!("cannot write at {address:#x}: {}", self.memory.whereabouts(address))));
            }
            Location::Lds { wave, offset } => {
                self.read(location, bytes.len()).ok_or_else(|| past_end("LDS", self.lds_bytes()))?;
                let seat = self.make_resident(wave)?;
                Rc::make_mut(&mut self.schedule.resident[seat.group]).lds[offset as usize..][..bytes.len()]
                    .copy_from_slice(bytes);
            }
            Location::Scratch { wave, lane, offset } => {
                let addresses = self.scratch_addresses(wave, lane, offset, bytes.len());
                let addresses = addresses.ok_or_else(|| past_end("a work-item's scratch", self.scratch_bytes()))?;
                self.make_resident(wave)?;
                addresses.zip(bytes).for_each(|(address, &byte)| self.memory.write(address, &[byte]));
            }
        }
        Ok(())
    }

    pub(super) fn make_resident(&mut self, id: u64) -> Result<Seat, EditError> {
        let workgroup =
            self.grid().workgroup_of(id).ok_or_else(|| EditError(format!("this launch has no wave {id}")))?;
        if self.schedule.is_pending(workgroup) {
            self.schedule.admit(workgroup, &self.plan.dispatch, &mut self.memory);
        }
        self.schedule.seat_of(id).ok_or_else(|| EditError(format!("wave {id} has ended: step back first")))
    }

    fn edit(&mut self, id: u64, edit: impl FnOnce(&mut Core<'_>)) -> Result<(), EditError> {
        if self.wave_state(id) == Some(WaveState::Ended) {
            return Err(EditError(format!("wave {id} has ended: step back first")));
        }
        let seat = self.make_resident(id)?;
        self.with_core(seat, &mut Effects::default(), &mut Cache::default(), edit);
        Ok(())
    }

    /// Sets one register or a pair. A vector register is set in one lane, or without `lane` in all.
    pub fn set_register(
        &mut self,
        id: u64,
        registers: Registers,
        lane: Option<usize>,
        value: u64,
    ) -> Result<(), EditError> {
        setup::check_registers(self.isa().family(), registers).map_err(EditError)?;
        if let Some(lane) = lane.filter(|&lane| lane >= self.isa().wave().lanes()) {
            return Err(EditError(format!("the wave has no lane {lane}")));
        }
        self.edit(id, |core| {
            let file = &mut core.wave().registers;
            for (index, part) in registers.indices().zip(0..) {
                let word = value.unbounded_shr(32 * part) as u32;
                match (registers.file, lane) {
                    (File::Scalar, _) if index == scalar::SCC => file.scalar[usize::from(index)] = word & 1,
                    (File::Scalar, _) => file.scalar[usize::from(index)] = word,
                    (vectors, Some(lane)) => file.lanes_mut(vectors, index)[lane] = word,
                    (vectors, None) => file.lanes_mut(vectors, index).fill(word),
                }
            }
        })
    }

    /// By its name in [`Wave::hardware_registers`]. Bits that follow from other state stay as they are.
    pub fn set_hardware_register(&mut self, id: u64, name: &str, value: u32) -> Result<(), EditError> {
        let register = Register::by_name(self.isa().family(), name);
        let register = register.ok_or_else(|| EditError(format!("this target has no hardware register `{name}`")))?;
        self.edit(id, |core| {
            core.group.waves[core.seat].set_hardware_register(register, value, &core.plan.dispatch.settings)
        })
    }

    /// This also gets a run past an instruction that is not supported.
    pub fn set_pc(&mut self, id: u64, pc: u64) -> Result<(), EditError> {
        self.edit(id, |core| {
            core.journal.unsupported.take_if(|(wave, _)| *wave == id);
            core.go_on(pc);
        })
    }

    /// Whether handlers are told, from now on, that a debugger is attached.
    pub fn set_debugger(&mut self, attached: bool) {
        self.journal.debugger = attached;
    }

    /// Traps before the wave's next instruction, which the wave goes on with even if the handler steps over the trap.
    pub fn inject_trap(&mut self, id: u64, cause: Cause) -> Result<(), EditError> {
        if matches!(self.wave_state(id), Some(WaveState::InHandler | WaveState::Faulted)) {
            return Err(EditError(format!("wave {id} is still in a trap: let its handler return, or resume it")));
        }
        self.edit(id, |core| core.inject_trap(cause))
    }

    /// Lets a halted or faulted wave go on: after its `s_trap` or arithmetic exception, or else where it stopped.
    pub fn resume(&mut self, id: u64) -> Result<(), EditError> {
        if !matches!(self.wave_state(id), Some(WaveState::Halted | WaveState::Faulted)) {
            return Err(EditError(format!("wave {id} is neither halted nor faulted")));
        }
        self.edit(id, |core| {
            core.group.waves[core.seat].resume(&core.plan.dispatch.settings);
            let pc = core.wave().pc;
            core.go_on(pc);
        })
    }
}
