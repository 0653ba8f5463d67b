//! Reading and editing a machine from outside, as a debugger does.

use std::borrow::Cow;
use std::rc::Rc;

use wavestep_code::isa::layout::hardware::Register;
use wavestep_code::isa::{File, Instruction, Isa, Registers, scalar};

use crate::engine::machine::Machine;
use crate::runtime::context::ExecutionContext;
use crate::runtime::schedule::WaveSlot;
use crate::runtime::setup::registers::check_registers;
use crate::state::address::{PRIVATE_BASE, SHARED_BASE, interleave};
use crate::state::effects::Effects;
use crate::state::memory::Region;
use crate::state::trap::Cause;
use crate::state::wave::{Wave, WaveState};
use crate::state::workgroup::Workgroup;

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

    /// `None` if the grid has no such wave.
    pub fn wave_state(&self, id: u64) -> Option<WaveState> {
        if self.pending_cluster(self.grid().workgroup_of(id)?).is_some() {
            return Some(WaveState::Pending);
        }
        let resident =
            self.queue.schedule.slot_of(id).map(|slot| &self.queue.schedule.resident[slot.group].waves[slot.wave]);
        Some(resident.map_or(WaveState::Ended, Wave::state))
    }

    /// The cluster of a workgroup, unless that has been admitted.
    fn pending_cluster(&self, workgroup: u64) -> Option<u64> {
        let cluster = self.dispatch().settings.cluster.index_of(self.grid(), workgroup);
        self.queue.schedule.is_pending(cluster).then_some(cluster)
    }

    /// A pending workgroup is shown as it will start.
    fn workgroup(&self, wave: u64) -> Option<Cow<'_, Workgroup>> {
        let (index, ended) = (self.grid().workgroup_of(wave)?, &self.queue.schedule.ended);
        if self.pending_cluster(index).is_some() {
            let rank = self.dispatch().settings.cluster.rank(self.grid().position(index));
            let mut preview = Workgroup::default();
            self.queue.dispatch.start(&mut preview, index, self.queue.schedule.next_scratch_slot(rank));
            return Some(Cow::Owned(preview));
        }
        // Workgroups mostly end in order, which saves a search when all are kept.
        let likely = ended.front().and_then(|first| ended.get(index.checked_sub(first.index)? as usize));
        let mut kept = likely.into_iter().chain(&self.queue.schedule.resident).chain(ended);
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
        self.device.code.instruction_at(self.isa(), pc)
    }

    /// Like [`Self::instruction_at`], for those that cannot borrow the machine.
    pub fn decoder(&self) -> Box<dyn Fn(Isa, u64) -> Option<Instruction>> {
        let code = self.device.code.clone();
        Box::new(move |isa, pc| code.instruction_at(isa, pc))
    }

    /// Everything that is mapped, in address order.
    pub fn regions(&self) -> impl Iterator<Item = &Region> {
        self.device.memory.regions().iter()
    }

    pub fn region_at(&self, address: u64) -> Option<&Region> {
        self.device.memory.region_at(address)
    }

    pub fn buffer_region(&self, name: &str) -> Option<&Region> {
        self.device.memory.buffer(name)
    }

    pub fn buffer(&self, name: &str) -> Option<Vec<u8>> {
        self.buffer_region(name).map(Region::bytes)
    }

    /// Of each workgroup.
    pub fn lds_bytes(&self) -> u32 {
        self.queue.dispatch.settings.lds_bytes
    }

    /// Of each work-item.
    pub fn scratch_bytes(&self) -> u32 {
        self.queue.dispatch.settings.scratch_bytes
    }

    /// Where a byte of a work-item's private memory lies. A wave's lanes are interleaved by dwords, and a workgroup's
    /// scratch memory passes to a later one when it ends.
    pub fn scratch_address(&self, wave: u64, lane: u8, offset: u32) -> Option<u64> {
        let (lanes, base) = (self.isa().wave().lanes(), self.wave(wave)?.scratch);
        let valid = usize::from(lane) < lanes && offset < self.scratch_bytes();
        valid.then(|| base + interleave(offset, lane.into(), lanes))
    }

    /// The lane and the private offset of an address in scratch memory.
    pub fn scratch_place(&self, address: u64) -> Option<(u8, u32)> {
        self.queue.dispatch.scratch_place(address)
    }

    /// The byte that a lane means by a flat address.
    pub fn flat_location(&self, wave: u64, lane: u8, address: u64) -> Location {
        // gfx1250 has the lane in a private address, from bit 52.
        let (offset, named_lane) = (address as u32, (address >> 52 & 31) as u8);
        match address >> 32 << 32 {
            SHARED_BASE => Location::Lds { wave, offset },
            high if high & !(31 << 52) == PRIVATE_BASE => {
                let names_lane = self.isa().features().lane_in_private_address;
                Location::Scratch { wave, lane: if names_lane { named_lane } else { lane }, offset }
            }
            _ => Location::Global(address),
        }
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
        Some((offset..end).map(move |offset| base + interleave(offset, 0, lanes)))
    }

    /// `None` unless all of the bytes exist.
    pub fn read(&self, location: Location, length: usize) -> Option<Vec<u8>> {
        let read = |address, length| {
            let mut bytes = vec![0; length];
            self.device.memory.read(address, &mut bytes);
            bytes
        };
        match location {
            Location::Global(address) => {
                self.device.memory.allows(address, length, false).then(|| read(address, length))
            }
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
            Location::Global(address) if self.device.memory.allows(address, bytes.len(), true) => {
                self.device.memory.write(address, bytes)
            }
            Location::Global(address) => {
                return Err(EditError(format!(
                    "cannot write at {address:#x}: {}",
                    self.device.memory.whereabouts(address)
                )));
            }
            Location::Lds { wave, offset } => {
                self.read(location, bytes.len()).ok_or_else(|| past_end("LDS", self.lds_bytes()))?;
                let slot = self.make_resident(wave)?;
                Rc::make_mut(&mut self.queue.schedule.resident[slot.group]).lds[offset as usize..][..bytes.len()]
                    .copy_from_slice(bytes);
            }
            Location::Scratch { wave, lane, offset } => {
                let addresses = self.scratch_addresses(wave, lane, offset, bytes.len());
                let addresses = addresses.ok_or_else(|| past_end("a work-item's scratch", self.scratch_bytes()))?;
                self.make_resident(wave)?;
                addresses.zip(bytes).for_each(|(address, &byte)| self.device.memory.write(address, &[byte]));
            }
        }
        Ok(())
    }

    pub(crate) fn make_resident(&mut self, id: u64) -> Result<WaveSlot, EditError> {
        let workgroup =
            self.grid().workgroup_of(id).ok_or_else(|| EditError(format!("this launch has no wave {id}")))?;
        if let Some(cluster) = self.pending_cluster(workgroup) {
            self.queue.schedule.admit(cluster, &self.queue.dispatch, &mut self.device.memory);
        }
        self.queue.schedule.slot_of(id).ok_or_else(|| EditError(format!("wave {id} has ended: step back first")))
    }

    fn edit(&mut self, id: u64, edit: impl FnOnce(&mut ExecutionContext<'_>)) -> Result<(), EditError> {
        if self.wave_state(id) == Some(WaveState::Ended) {
            return Err(EditError(format!("wave {id} has ended: step back first")));
        }
        let slot = self.make_resident(id)?;
        self.with_context(slot, &mut Effects::default(), edit);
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
        check_registers(self.isa().family(), registers).map_err(EditError)?;
        if let Some(lane) = lane.filter(|&lane| lane >= self.isa().wave().lanes()) {
            return Err(EditError(format!("the wave has no lane {lane}")));
        }
        self.edit(id, |context| {
            let file = &mut context.wave().registers;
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
        self.edit(id, |context| context.wave().set_hardware_register(register, value))
    }

    /// This also gets a run past an instruction that is not supported.
    pub fn set_pc(&mut self, id: u64, pc: u64) -> Result<(), EditError> {
        self.edit(id, |context| {
            if context.log.unsupported.take_if(|(wave, _)| *wave == id).is_some() {
                context.device.host.refusal = None;
            }
            context.go_on(pc);
        })
    }

    /// Whether handlers are told, from now on, that a debugger is attached.
    pub fn set_debugger(&mut self, attached: bool) {
        self.device.host.has_debugger = attached;
    }

    /// Traps before the wave's next instruction, which the wave goes on with even if the handler steps over the trap.
    pub fn inject_trap(&mut self, id: u64, cause: Cause) -> Result<(), EditError> {
        if matches!(self.wave_state(id), Some(WaveState::InHandler | WaveState::Faulted)) {
            return Err(EditError(format!("wave {id} is still in a trap: let its handler return, or resume it")));
        }
        self.edit(id, |context| context.inject_trap(cause))
    }

    /// Lets a halted or faulted wave go on: after its `s_trap` or arithmetic exception, or else where it stopped.
    pub fn resume(&mut self, id: u64) -> Result<(), EditError> {
        if !matches!(self.wave_state(id), Some(WaveState::Halted | WaveState::Faulted)) {
            return Err(EditError(format!("wave {id} is neither halted nor faulted")));
        }
        self.edit(id, |context| {
            context.wave().resume();
            let pc = context.wave().pc;
            context.go_on(pc);
        })
    }
}
