//! A value in the machine: what can be edited, watched, or traced to its writer.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::isa::{File, Registers};
use crate::machine::{self, EditError, Machine, MemoryAccess, Space};

/// Links store it, so its serialised form must stay readable.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Location {
    /// With no lane, all of them.
    Register {
        wave: u64,
        #[serde(with = "by_name")]
        registers: Registers,
        lane: Option<u8>,
    },
    Global {
        address: u64,
        size: u8,
    },
    /// That of the wave's workgroup.
    Lds {
        wave: u64,
        offset: u32,
        size: u8,
    },
    Scratch {
        wave: u64,
        lane: u8,
        offset: u32,
        size: u8,
    },
}

mod by_name {
    use serde::de::Error;
    use serde::{Deserialize, Deserializer, Serializer};

    use crate::isa::Registers;

    pub fn serialize<S: Serializer>(registers: &Registers, out: S) -> Result<S::Ok, S::Error> {
        out.collect_str(registers)
    }

    pub fn deserialize<'a, D: Deserializer<'a>>(from: D) -> Result<Registers, D::Error> {
        String::deserialize(from)?.parse().map_err(D::Error::custom)
    }
}

impl Location {
    /// One lane of a vector register. Anything else stays as it is.
    #[must_use]
    pub fn in_lane(self, lane: u32) -> Self {
        match self {
            Self::Register { wave, registers, .. } if registers.file != File::Scalar => {
                Self::Register { wave, registers, lane: lane.try_into().ok() }
            }
            _ => self,
        }
    }

    /// A form in which the same bytes compare equal: LDS goes by the first wave of its workgroup.
    #[must_use]
    pub fn canonical(self, machine: &Machine) -> Self {
        match self {
            Self::Lds { offset, size, .. } => Self::Lds { wave: self.writers(machine).start, offset, size },
            _ => self,
        }
    }

    /// In bytes, for one lane.
    pub fn size(self) -> u32 {
        match self {
            Self::Register { registers, .. } => 4 * u32::from(registers.count),
            Self::Global { size, .. } | Self::Lds { size, .. } | Self::Scratch { size, .. } => size.into(),
        }
    }

    /// Where it starts, if it is in memory.
    pub fn first_byte(self) -> Option<machine::Location> {
        Some(match self {
            Self::Register { .. } => return None,
            Self::Global { address, .. } => machine::Location::Global(address),
            Self::Lds { wave, offset, .. } => machine::Location::Lds { wave, offset },
            Self::Scratch { wave, lane, offset, .. } => machine::Location::Scratch { wave, lane, offset },
        })
    }

    /// Its first 8 bytes, if it exists at present.
    pub fn read(self, machine: &Machine) -> Option<u64> {
        if let Self::Register { wave, registers, lane } = self {
            return Some(machine.wave(wave)?.value(registers, lane.unwrap_or(0).into()));
        }
        let bytes = machine.read(self.first_byte()?, self.size().min(8) as usize)?;
        Some(bytes.iter().rev().fold(0, |high, &byte| high << 8 | u64::from(byte)))
    }

    pub(super) fn write(self, machine: &mut Machine, value: u64) -> Result<(), EditError> {
        if let Self::Register { wave, registers, lane } = self {
            return machine.set_register(wave, registers, lane.map(usize::from), value);
        }
        let bytes = &value.to_le_bytes()[..self.size().min(8) as usize];
        self.first_byte().map_or(Ok(()), |start| machine.write(start, bytes))
    }

    /// The waves that can write it.
    pub(super) fn writers(self, machine: &Machine) -> Range<u64> {
        match self {
            Self::Register { wave, .. } | Self::Scratch { wave, .. } => wave..wave.saturating_add(1),
            Self::Global { .. } => 0..u64::MAX,
            Self::Lds { wave, .. } => machine.grid().workgroup_of(wave).map_or(0..0, |it| machine.grid().waves_of(it)),
        }
    }

    /// Whether it shares a bit with `other`.
    pub fn overlaps(self, other: Self, machine: &Machine) -> bool {
        let meet = |ours: u64, theirs: u64| {
            ours.wrapping_sub(theirs) < other.size().into() || theirs.wrapping_sub(ours) < self.size().into()
        };
        let is_shared = match (self, other) {
            (Self::Register { registers, lane, .. }, Self::Register { registers: theirs, lane: their_lane, .. }) => {
                registers.overlaps(theirs) && lane.zip(their_lane).is_none_or(|(ours, theirs)| ours == theirs)
            }
            (Self::Global { address, .. }, Self::Global { address: theirs, .. }) => meet(address, theirs),
            (Self::Lds { offset, .. }, Self::Lds { offset: theirs, .. }) => meet(offset.into(), theirs.into()),
            (Self::Scratch { lane, offset, .. }, Self::Scratch { lane: their_lane, offset: theirs, .. }) => {
                lane == their_lane && meet(offset.into(), theirs.into())
            }
            _ => false,
        };
        is_shared && self.writers(machine) == other.writers(machine)
    }

    /// The memory that an access of this wave touched.
    pub fn of_access(machine: &Machine, wave: u64, access: &MemoryAccess) -> Self {
        let (address, size) = (access.address, access.size);
        match access.space {
            Space::Global => Self::Global { address, size },
            Space::Lds => Self::Lds { wave, offset: address as u32, size },
            Space::Scratch => {
                let (lane, offset) = machine.scratch_place(address).unwrap_or_default();
                Self::Scratch { wave, lane, offset, size }
            }
        }
    }
}
