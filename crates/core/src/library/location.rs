//! The names of registers and memory, and finding them in a run.

use crate::api::state::{self, MemoryRegion};
use crate::debugger::{self, Edit};
use crate::isa::File;
use crate::machine::{Machine, RegionKind};

/// A register or some bytes of memory, for a [`Debugger`](crate::Debugger) to read, write, watch or trace.
///
/// Waves are numbered from 0 in dispatch order. Offsets and sizes are in bytes.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Location(Name);

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
enum Name {
    Register { wave: u64, name: String, lane: Option<u32> },
    Buffer { name: String, offset: u64, size: u32 },
    Global { address: u64, size: u32 },
    Lds { wave: u64, offset: u32, size: u32 },
    Scratch { wave: u64, lane: u32, offset: u32, size: u32 },
}

const GONE: &str = "It went when its wave ended. Step back to see it.";
const TOO_WIDE: &str = "A value has at most 8 bytes: name a smaller part.";

impl Location {
    /// A register or a pair, as in assembly (`s4`, `s[8:9]`, `exec`), or `pc`, or a hardware register such as `mode`.
    /// For a vector register it means every lane.
    pub fn register(wave: u64, name: impl Into<String>) -> Self {
        Self(Name::Register { wave, name: name.into(), lane: None })
    }

    /// One lane of a vector register or a pair: `v1`, `v[2:3]`, `a0`.
    pub fn lane(wave: u64, name: impl Into<String>, lane: u32) -> Self {
        Self(Name::Register { wave, name: name.into(), lane: Some(lane) })
    }

    /// Bytes of one of the launch's buffers.
    pub fn buffer(name: impl Into<String>, offset: u64, size: u32) -> Self {
        Self(Name::Buffer { name: name.into(), offset, size })
    }

    /// Bytes of global memory, by their address.
    pub fn global(address: u64, size: u32) -> Self {
        Self(Name::Global { address, size })
    }

    /// Bytes of the LDS of this wave's workgroup.
    pub fn lds(wave: u64, offset: u32, size: u32) -> Self {
        Self(Name::Lds { wave, offset, size })
    }

    /// Bytes of one work-item's private memory.
    pub fn scratch(wave: u64, lane: u32, offset: u32, size: u32) -> Self {
        Self(Name::Scratch { wave, lane, offset, size })
    }

    /// The wave and the name of `pc` or of a hardware register.
    fn special(&self) -> Option<(u64, &str)> {
        let Name::Register { wave, name, .. } = &self.0 else { return None };
        name.parse::<crate::isa::Registers>().is_err().then_some((*wave, name))
    }

    /// With its whole size, since the inner location holds only the first 8 bytes of memory.
    fn resolve(&self, machine: &Machine) -> Result<(debugger::Location, u32), String> {
        let (region, offset, size) = match self.0 {
            Name::Register { wave, ref name, lane } => {
                return state::register(machine, wave, name, lane).map(|location| (location, location.size()));
            }
            Name::Buffer { ref name, offset, size } => {
                let region = machine.regions().find(|it| it.kind == RegionKind::Buffer && *it.name == **name);
                (
                    MemoryRegion::Global(region.ok_or_else(|| format!("This launch has no buffer `{name}`."))?),
                    offset,
                    size,
                )
            }
            Name::Global { address, size } => {
                let region = machine.region_at(address).ok_or_else(|| format!("Nothing is mapped at {address:#x}."))?;
                (MemoryRegion::Global(region), address - region.address, size)
            }
            Name::Lds { wave, offset, size } => {
                state::check_wave(machine, wave, None)?;
                (MemoryRegion::Lds(wave), offset.into(), size)
            }
            Name::Scratch { wave, lane, offset, size } => {
                state::check_wave(machine, wave, Some(lane))?;
                let each = u64::from(machine.scratch_bytes());
                if u64::from(offset) + u64::from(size) > each {
                    return Err(format!("A work-item's scratch has {each} bytes."));
                }
                (MemoryRegion::Scratch(wave), u64::from(lane) * each + u64::from(offset), size)
            }
        };
        Ok((region.checked_location(machine, offset, size)?, size))
    }

    /// As one value, which can be watched and traced.
    pub(super) fn value_in(&self, machine: &Machine) -> Result<debugger::Location, String> {
        let (location, size) = self.resolve(machine)?;
        if size > 8 { Err(TOO_WIDE.into()) } else { Ok(location) }
    }

    pub(super) fn read(&self, machine: &Machine) -> Result<u64, String> {
        if let Some((wave, name)) = self.special() {
            state::check_wave(machine, wave, None)?;
            let wave = machine.wave(wave).ok_or(GONE)?;
            return state::special(&wave, name).ok_or_else(|| format!("This target has no register `{name}`."));
        }
        match self.value_in(machine)? {
            debugger::Location::Register { registers, lane: None, .. } if registers.file != File::Scalar => {
                Err(format!("{registers} has a value in each lane: name a lane, or read all lanes."))
            }
            location => location.read(machine).ok_or_else(|| GONE.into()),
        }
    }

    pub(super) fn read_bytes(&self, machine: &Machine) -> Result<Vec<u8>, String> {
        let (location, size) = self.resolve(machine)?;
        let start = location.first_byte().ok_or("A register is read as a number, not as bytes.")?;
        machine.read(start, size as usize).ok_or_else(|| GONE.into())
    }

    pub(super) fn edit(&self, machine: &Machine, value: u64) -> Result<Edit, String> {
        match self.special() {
            Some((wave, name)) => state::set_special(wave, name, value),
            None => state::set(self.value_in(machine)?, value),
        }
    }
}
