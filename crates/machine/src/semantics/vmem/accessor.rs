//! All that a memory instruction can reach, and the reading and writing of one piece there.

use wavestep_code::isa::{Registers, scalar};

use crate::runtime::dispatch::Settings;
use crate::runtime::host::Host;
use crate::state::access::{AccessKind, MemoryAccess, Piece, Space};
use crate::state::address::{SCRATCH, SIGNAL_VALUE, is_host_service};
use crate::state::effects::Effects;
use crate::state::memory::{Memory, RegionKind};
use crate::state::wave::Wave;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    Done,
    /// It was done, and gave the queue's error signal this value.
    Signalled(u64),
    /// It was done, and stored to one of the host's services.
    CalledHost,
    /// It was done, but this lane's address lies past the LDS that the wave can reach, and perhaps others' do.
    PastLds {
        lane: Option<u8>,
        address: u32,
        limit: u32,
    },
    /// Nothing was done, unless it is a tensor copy.
    Fault {
        address: u64,
        lane: Option<u8>,
    },
    /// Nothing was done: the tile is past the emulator's limit.
    TooLarge,
}

/// All that a memory instruction can reach.
pub struct Accessor<'a> {
    pub wave: &'a mut Wave,
    pub lds: &'a mut [u8],
    pub memory: &'a mut Memory,
    pub host: &'a mut Host,
    pub settings: &'a Settings,
    /// Where to record the access, if an observer watches memory.
    pub trace: Option<&'a mut Effects>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    /// The first `head` bytes are at `address`. Interleaving puts any others at `rest`.
    Memory {
        address: u64,
        head: u32,
        rest: u64,
    },
    /// Only the first `head` bytes are mapped, and the others read as 0.
    Padded {
        address: u64,
        head: u32,
    },
    Lds(u32),
    /// Out of range: it reads as 0, and cannot be written.
    Nowhere,
}

pub fn linear(address: u64) -> Place {
    Place::Memory { address, head: u32::MAX, rest: 0 }
}

/// The one or two runs of bytes of a place in memory: the address, and the range within the piece.
pub fn runs(
    address: u64,
    head: u32,
    rest: u64,
    size: u32,
) -> impl Iterator<Item = (u64, std::ops::Range<usize>)> + Clone {
    let head = head.min(size) as usize;
    [(address, 0..head), (rest, head..size as usize)].into_iter().filter(|run| !run.1.is_empty())
}

impl Accessor<'_> {
    pub fn m0(&self) -> u32 {
        self.wave.registers.scalar[usize::from(scalar::M0)]
    }

    pub fn space(&self, address: u64) -> Space {
        let in_scratch = address >> 40 == SCRATCH >> 40
            && self.memory.region_at(address).is_some_and(|it| it.kind == RegionKind::Scratch);
        if in_scratch { Space::Scratch } else { Space::Global }
    }

    /// The bytes at a place, without a trace.
    pub fn peek(&self, place: Place, size: u32) -> u64 {
        let mut bytes = [0; 8];
        match place {
            Place::Memory { address, head, rest } => {
                runs(address, head, rest, size)
                    .for_each(|(address, range)| self.memory.read(address, &mut bytes[range]));
            }
            Place::Padded { address, head } => self.memory.read(address, &mut bytes[..head as usize]),
            Place::Lds(address) => {
                bytes[..size as usize].copy_from_slice(&self.lds[address as usize..][..size as usize])
            }
            Place::Nowhere => {}
        }
        u64::from_le_bytes(bytes)
    }

    /// `registers` are where the data goes.
    pub fn read(&mut self, place: Place, size: u32, lane: Option<usize>, registers: Option<Registers>) -> u64 {
        let value = self.peek(place, size);
        self.note(AccessKind::Read, place, size, lane, value, registers);
        value
    }

    /// `kind` is `Write` or `Atomic`, and `registers` are where the data came from.
    pub fn write(
        &mut self,
        kind: AccessKind,
        place: Place,
        size: u32,
        lane: Option<usize>,
        value: u64,
        registers: Option<Registers>,
    ) {
        let bytes = value.to_le_bytes();
        let is_noted = self.trace.is_some() && matches!(place, Place::Memory { .. } | Place::Lds(_));
        if let Some((previous, trace)) = is_noted.then(|| self.peek(place, size)).zip(self.trace.as_mut()) {
            trace.memory.add_previous(previous);
        }
        match place {
            Place::Memory { address, head, rest } => {
                runs(address, head, rest, size).for_each(|(address, range)| self.memory.write(address, &bytes[range]));
                if is_host_service(address) {
                    self.host.note_store(lane.unwrap_or(0) as u8, address, size);
                }
            }
            Place::Lds(address) => {
                self.lds[address as usize..][..size as usize].copy_from_slice(&bytes[..size as usize])
            }
            Place::Padded { .. } | Place::Nowhere => {}
        }
        self.note(kind, place, size, lane, value, registers);
    }

    /// How an instruction ended that wrote to these places.
    pub fn after_writing(&self, places: &[Place]) -> Outcome {
        if self.host.has_stores() {
            return Outcome::CalledHost;
        }
        let signal = |place: &Place| matches!(place, Place::Memory { address, .. } if address & !7 == SIGNAL_VALUE);
        if places.iter().any(signal) { Outcome::Signalled(self.peek(linear(SIGNAL_VALUE), 8)) } else { Outcome::Done }
    }

    /// Starts the instruction's record, if there is to be one.
    pub fn begin_record(&mut self, kind: AccessKind, is_scalar: bool, pieces: &[Piece]) {
        if let Some(trace) = &mut self.trace {
            trace.memory.begin(kind, is_scalar, pieces.iter().copied());
        }
    }

    /// Adds a lane to the record, given the places of its pieces.
    pub fn record_lane(&mut self, lane: usize, address: (Space, u64), places: &[Place]) {
        if let Some(trace) = &mut self.trace {
            trace.memory.add_lane(lane, address, places.contains(&Place::Nowhere));
        }
    }

    /// An instruction that faults has accessed nothing.
    pub fn fault(&mut self, address: u64, lane: Option<u8>) -> Outcome {
        self.trace.iter_mut().for_each(|trace| trace.memory.clear());
        Outcome::Fault { address, lane }
    }

    fn note(
        &mut self,
        kind: AccessKind,
        place: Place,
        size: u32,
        lane: Option<usize>,
        value: u64,
        registers: Option<Registers>,
    ) {
        if self.trace.is_none() {
            return;
        }
        let (space, (address, head, rest)) = match place {
            Place::Memory { address, head, rest } => (self.space(address), (address, head, rest)),
            Place::Lds(address) => (Space::Lds, (address.into(), size, 0)),
            Place::Padded { address, head } => return self.note(kind, linear(address), head, lane, value, registers),
            Place::Nowhere => return,
        };
        let accesses = runs(address, head, rest, size).map(|(address, range)| {
            let value = value >> (8 * range.start) & u64::MAX >> (64 - 8 * range.len());
            MemoryAccess {
                space,
                kind,
                lane: lane.map(|lane| lane as u8),
                address,
                size: range.len() as u8,
                value,
                registers,
            }
        });
        self.trace.iter_mut().for_each(|trace| trace.memory.add_accesses(accesses.clone()));
    }
}
