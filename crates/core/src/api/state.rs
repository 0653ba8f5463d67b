//! Finding, reading and editing the values of a run by their names.

use crate::debugger::{Debugger, Edit, Location};
use crate::isa::{File, Registers, scalar};
use crate::machine::{Machine, Region, RegionKind, Wave};
use crate::text::grouped;

pub fn check_wave(machine: &Machine, wave: u64, lane: Option<u32>) -> Result<(), String> {
    if wave >= machine.wave_count() || lane.is_some_and(|lane| lane as usize >= machine.isa().wave().lanes()) {
        return Err("This launch has no such wave or lane.".into());
    }
    Ok(())
}

/// `name` is as in assembly: `v2`, `s[4:5]`, `exec`. A scalar register's lane is ignored.
pub fn register(machine: &Machine, wave: u64, name: &str, lane: Option<u32>) -> Result<Location, String> {
    let registers: Registers = name.parse()?;
    let lane = lane.filter(|_| registers.file != File::Scalar);
    check_wave(machine, wave, lane)?;
    Ok(Location::Register { wave, registers, lane: lane.map(|lane| lane as u8) })
}

/// The edit that gives a location this value, if it fits.
pub fn set(location: Location, value: u64) -> Result<Edit, String> {
    match location {
        Location::Register { registers, .. } if registers == Registers::scalar(scalar::SCC, 1) && value > 1 => {
            Err("`scc` is one bit: write 0 or 1.".into())
        }
        _ if value.unbounded_shr(8 * location.size()) != 0 => {
            Err(format!("{value:#x} does not fit in {} bytes.", location.size()))
        }
        _ => Ok(Edit::Set { location, value }),
    }
}

/// The value of `pc` or of a hardware register, such as `mode`. These have no [`Location`].
pub fn special(wave: &Wave, name: &str) -> Option<u64> {
    let hardware = || wave.hardware_registers().into_iter().find(|register| register.0 == name);
    if name == "pc" { Some(wave.pc) } else { hardware().map(|register| register.1.into()) }
}

/// The edit that gives one of those this value, if it fits.
pub fn set_special(wave: u64, name: &str, value: u64) -> Result<Edit, String> {
    if name == "pc" {
        return Ok(Edit::Pc { wave, pc: value });
    }
    let value = value.try_into().map_err(|_| format!("{value:#x} does not fit in 4 bytes."))?;
    Ok(Edit::HardwareRegister { wave, name: name.into(), value })
}

/// Makes this the wave that is stepped.
pub fn follow(debugger: &mut Debugger, wave: u64) -> Result<(), String> {
    let count = debugger.machine().wave_count();
    if wave >= count {
        return Err(format!("There is no wave {}: the last is {}.", grouped(wave), grouped(count - 1)));
    }
    debugger.follow(wave);
    Ok(())
}

/// A range of memory that has a name.
#[derive(Clone, Copy)]
pub enum MemoryRegion<'a> {
    Global(&'a Region),
    /// That of this wave's workgroup.
    Lds(u64),
    /// This wave's, one lane's after another's.
    Scratch(u64),
}

impl<'a> MemoryRegion<'a> {
    /// The launch's buffers first.
    pub fn all(debugger: &'a Debugger) -> impl Iterator<Item = Self> {
        use RegionKind::*;
        let (machine, wave) = (debugger.machine(), debugger.followed());
        let of_kind = |kind| machine.regions().filter(move |region| region.kind == kind).map(Self::Global);
        let own = [Self::Lds(wave), Self::Scratch(wave)].into_iter().filter(|area| area.size(machine) > 0);
        let rest = [Variables, Constants, Runtime, Code].into_iter().flat_map(of_kind);
        of_kind(Buffer).chain(of_kind(Arguments)).chain(own).chain(rest)
    }

    pub fn by_id(debugger: &'a Debugger, id: &str) -> Result<Self, String> {
        Self::all(debugger).find(|area| area.id() == id).ok_or_else(|| format!("This launch has no `{id}`."))
    }

    /// The area of a location in memory, and its offset there.
    pub fn of(machine: &'a Machine, location: Location) -> Option<(Self, u64)> {
        Some(match location {
            Location::Register { .. } => return None,
            Location::Global { address, .. } => {
                machine.region_at(address).map(|region| (Self::Global(region), address - region.address))?
            }
            Location::Lds { wave, offset, .. } => (Self::Lds(wave), offset.into()),
            Location::Scratch { wave, lane, offset, .. } => {
                (Self::Scratch(wave), u64::from(lane) * u64::from(machine.scratch_bytes()) + u64::from(offset))
            }
        })
    }

    /// A buffer's is its name. The others have a prefix, so that no buffer hides them.
    pub fn id(self) -> String {
        match self {
            Self::Global(region) if region.kind == RegionKind::Buffer => region.name.to_string(),
            Self::Global(region) => format!("@{}", region.name),
            Self::Lds(_) => "@lds".into(),
            Self::Scratch(_) => "@scratch".into(),
        }
    }

    pub fn name(self) -> &'a str {
        match self {
            Self::Global(region) => &region.name,
            Self::Lds(_) => "LDS",
            Self::Scratch(_) => "scratch",
        }
    }

    pub fn size(self, machine: &Machine) -> u64 {
        match self {
            Self::Global(region) => region.size,
            Self::Lds(_) => machine.lds_bytes().into(),
            Self::Scratch(_) => u64::from(machine.scratch_bytes()) * machine.isa().wave().lanes() as u64,
        }
    }

    /// `offset` must be inside the area.
    pub fn location(self, machine: &Machine, offset: u64, size: u32) -> Location {
        let (size, per_lane) = (size.min(8) as u8, u64::from(machine.scratch_bytes()).max(1));
        match self {
            Self::Global(region) => Location::Global { address: region.address + offset, size },
            Self::Lds(wave) => Location::Lds { wave, offset: offset as u32, size },
            Self::Scratch(wave) => {
                Location::Scratch { wave, lane: (offset / per_lane) as u8, offset: (offset % per_lane) as u32, size }
            }
        }
    }

    /// Like [`Self::location`], for bytes that may lie outside.
    pub fn checked_location(self, machine: &Machine, offset: u64, size: u32) -> Result<Location, String> {
        if size == 0 || offset.saturating_add(size.into()) > self.size(machine) {
            return Err(format!("{} has {} bytes.", self.name(), self.size(machine)));
        }
        Ok(self.location(machine, offset, size))
    }
}
