//! Where each piece of each lane's access lies, and the reading and writing of one piece.

use super::{Accessor, Address, Outcome, VectorAccess};
use crate::address::{PRIVATE_BASE, SCRATCH, SHARED_BASE, SIGNAL_VALUE};
use crate::hardware::at;
use crate::isa::layout::buffer::{Addressing, Form, LaneCheck, Position};
use crate::isa::layout::descriptor::Descriptor;
use crate::isa::layout::hardware::BUFFER_OOB;
use crate::isa::{Family, Registers, scalar};
use crate::scalar::Source;
use crate::{AccessKind, MemoryAccess, RegionKind, Space};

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

/// Bytes of an access that move together: at most a register, or a whole atomic.
#[derive(Clone, Copy, Debug)]
pub struct Piece {
    /// From the lane's address.
    pub at: u32,
    pub size: u32,
}

/// The shape of one lane's access.
#[derive(Clone, Debug)]
pub struct Pieces {
    pub list: Vec<Piece>,
    /// Whether a range check passes or fails them as one.
    pub together: bool,
}

impl Pieces {
    pub fn dwords(bytes: u32, together: bool) -> Self {
        Self { list: (0..bytes).step_by(4).map(|at| Piece { at, size: (bytes - at).min(4) }).collect(), together }
    }

    fn check(&self, lane: Option<u8>, addressing: Addressing, position: Position) -> LaneCheck {
        let size = self.list.iter().map(|piece| piece.size).sum();
        LaneCheck { lane, addressing, position, size, piece_size: if self.together { size } else { self.list[0].size } }
    }
}

/// The numbers of a mask's set bits.
#[inline(always)]
pub fn active_lanes(mut mask: u64) -> impl Iterator<Item = usize> + Clone {
    std::iter::from_fn(move || {
        let lane = (mask != 0).then_some(mask.trailing_zeros() as usize);
        mask &= mask.wrapping_sub(1);
        lane
    })
}

/// Where a byte of a lane's private memory lies in its wave's scratch: the lanes take turns, a dword each.
#[inline(always)]
pub fn interleave(offset: u32, lane: usize, lanes: usize) -> u64 {
    u64::from(offset & !3) * lanes as u64 + 4 * lane as u64 + u64::from(offset & 3)
}

fn linear(address: u64) -> Place {
    Place::Memory { address, head: u32::MAX, rest: 0 }
}

/// The one or two runs of bytes of a place in memory: the address, and the range within the piece.
fn runs(address: u64, head: u32, rest: u64, size: u32) -> impl Iterator<Item = (u64, std::ops::Range<usize>)> + Clone {
    let head = head.min(size) as usize;
    [(address, 0..head), (rest, head..size as usize)].into_iter().filter(|run| !run.1.is_empty())
}

impl Accessor<'_> {
    fn family(&self) -> Family {
        self.wave.registers.family()
    }

    pub(super) fn descriptor(&self, base: Option<Source>) -> Descriptor {
        let first = base.and_then(|base| base.first_register());
        let word = |index| first.map_or(0, |first| self.wave.registers.read_scalar(u16::from(first) + index));
        Descriptor::new(self.family(), [0, 1, 2, 3].map(word))
    }

    /// How much of LDS can be reached. On gfx7 and gfx8, M0 is a further limit.
    #[inline(always)]
    pub(super) fn lds_limit(&self) -> u64 {
        (self.lds.len() as u64).min(if self.family() < Family::Gfx9 { self.m0().into() } else { u64::MAX })
    }

    pub(super) fn in_lds(&self, address: u32, size: u32) -> Place {
        if u64::from(address) + u64::from(size) <= self.lds.len() as u64 { Place::Lds(address) } else { Place::Nowhere }
    }

    /// The address that FLAT_SCRATCH gives the wave. gfx7 and gfx8 keep an offset there, in units of 256 bytes.
    #[inline(always)]
    pub(super) fn scratch_base(&self) -> u64 {
        let pair = self.wave.registers.scalar_pair(scalar::FLAT_SCRATCH);
        if self.family() < Family::Gfx9 { SCRATCH + (pair >> 32 << 8) } else { pair }
    }

    /// Whether the bytes are part of this wave's share of scratch memory.
    #[inline(always)]
    pub(super) fn owns_scratch(&self, address: u64, size: u64) -> bool {
        address.checked_sub(self.wave.scratch).is_some_and(|offset| offset + size <= self.settings.wave_scratch_bytes())
    }

    fn in_scratch(&self, offset: u32, lane: usize, size: u32) -> Result<Place, u64> {
        let (base, lanes, head) = (self.scratch_base(), self.wave.registers.lane_count(), 4 - offset % 4);
        if base == self.wave.scratch && offset.saturating_add(size) > self.settings.scratch_bytes {
            return Err(PRIVATE_BASE + u64::from(offset));
        }
        let [address, rest] =
            [offset, offset.wrapping_add(head)].map(|it| base.wrapping_add(interleave(it, lane, lanes)));
        Ok(Place::Memory { address, head, rest })
    }

    /// The error is the address to blame.
    fn through_apertures(&self, address: u64, lane: usize, size: u32) -> Result<Place, u64> {
        // gfx1250 has the lane in a private address, from bit 52.
        let lane_bits = if self.family() == Family::Gfx1250 { 31 << 52 } else { 0 };
        match address >> 32 << 32 {
            SHARED_BASE if u64::from(address as u32) + u64::from(size) <= self.lds_limit() => {
                Ok(Place::Lds(address as u32))
            }
            high if high & !lane_bits == PRIVATE_BASE => {
                let lane = if lane_bits == 0 { lane } else { ((high & lane_bits) >> 52) as usize };
                self.in_scratch(address as u32, lane, size)
            }
            _ => Ok(linear(address)),
        }
    }

    /// A lane's address in a global, flat, scratch or LDS instruction. For the last two only the low half counts.
    pub(super) fn sum(&self, op: &VectorAccess, lane: usize) -> u64 {
        let registers = &self.wave.registers;
        let vector = match (op.vector_address, op.address) {
            (_, Address::LdsByLane { m0_mask }) => u64::from(self.m0() & m0_mask) + 4 * lane as u64,
            (None, Address::Global) => 4 * lane as u64,
            (None, _) => 0,
            (Some(pair), _) if pair.count > 1 => pair.value(registers, lane, 0, 2),
            (Some(offset), _) => {
                let offset = offset.lanes(registers, 0)[lane];
                let extended = if self.family() == Family::Gfx1250 { offset as i32 as u64 } else { offset.into() };
                extended.wrapping_mul(op.scale.into())
            }
        };
        op.base.map_or(0, |base| base.read(registers)).wrapping_add(vector).wrapping_add_signed(op.offset)
    }

    /// A lane's index and offsets in a buffer instruction.
    pub(super) fn position(&self, op: &VectorAccess, addressing: &Addressing, lane: usize) -> Position {
        let (registers, Address::Buffer { form, offen }) = (&self.wave.registers, op.address) else {
            return Position::default();
        };
        let vgprs =
            |first, dwords| op.vector_address.map_or(0, |address| address.value(registers, lane, first, dwords));
        let (index, offset) = (vgprs(0, form.idxen.into()), vgprs(form.idxen.into(), offen.into()));
        let soffset = op.scalar_offset.read(registers) as u32;
        let mut position = addressing.position(lane, index as u32, offset.wrapping_add_signed(op.offset), soffset);
        if form.addr64 {
            position.offset = position.offset.wrapping_add(vgprs(0, 2));
        }
        position
    }

    /// Adds the places of one lane's pieces, and notes its range check.
    pub(super) fn in_buffer(
        &mut self,
        lane: Option<u8>,
        addressing: Addressing,
        position: Position,
        pieces: &Pieces,
        places: &mut Vec<Place>,
    ) {
        let check = pieces.check(lane, addressing, position);
        let kept = check.kept();
        places.extend(pieces.list.iter().map(|piece| {
            let head = if addressing.is_swizzled() {
                4 - (position.offset as u32).wrapping_add(piece.at) % 4
            } else {
                piece.size
            };
            let [address, rest] = [piece.at, piece.at + head].map(|at| addressing.address(position, at));
            if piece.at < kept { Place::Memory { address, head, rest } } else { Place::Nowhere }
        }));
        if kept < check.size && self.family() >= Family::Gfx12 {
            self.wave.hardware.user_flags |= at(BUFFER_OOB, true);
        }
        if let Some(trace) = &mut self.trace {
            trace.buffer_lanes.push(check);
        }
    }

    pub(super) fn addressing(&self, op: &VectorAccess, form: Form) -> Addressing {
        Addressing::new(self.descriptor(op.base), form)
    }

    /// The place of each piece of each of these lanes, lane after lane, or the fault of the lowest lane that has one.
    pub(super) fn places(&mut self, op: &VectorAccess, lanes: u64, pieces: &Pieces) -> Result<Vec<Place>, Outcome> {
        let mut places = Vec::with_capacity(lanes.count_ones() as usize * pieces.list.len());
        let buffer = if let Address::Buffer { form, .. } = op.address { Some(self.addressing(op, form)) } else { None };
        for lane in active_lanes(lanes) {
            let (first, fault) = (places.len(), |address| Outcome::Fault { address, lane: Some(lane as u8) });
            if let Some(addressing) = buffer {
                self.in_buffer(Some(lane as u8), addressing, self.position(op, &addressing, lane), pieces, &mut places);
            } else {
                let sum = self.sum(op, lane);
                for piece in &pieces.list {
                    places.push(
                        self.place(op.address, sum.wrapping_add(piece.at.into()), lane, piece.size).map_err(fault)?,
                    );
                }
            }
            self.check_mapped(&places[first..], pieces, op.action.writes_memory()).map_err(fault)?;
        }
        Ok(places)
    }

    pub(super) fn place(&self, kind: Address, address: u64, lane: usize, size: u32) -> Result<Place, u64> {
        match kind {
            Address::Flat => self.through_apertures(address, lane, size),
            Address::Scratch => self.in_scratch(address as u32, lane, size),
            Address::Lds if u64::from(address as u32) + u64::from(size) > self.lds_limit() => Ok(Place::Nowhere),
            Address::Lds | Address::LdsByLane { .. } => Ok(self.in_lds(address as u32, size)),
            Address::Global | Address::Buffer { .. } => Ok(linear(address)),
        }
    }

    /// The error is the address of the first piece that the wave may not touch.
    pub(super) fn check_mapped(&self, places: &[Place], pieces: &Pieces, writing: bool) -> Result<(), u64> {
        for (place, piece) in places.iter().zip(&pieces.list) {
            let &Place::Memory { address, head, rest } = place else { continue };
            for (address, range) in runs(address, head, rest, piece.size) {
                let foreign = self.space(address) == Space::Scratch && !self.owns_scratch(address, range.len() as u64);
                if foreign || !self.memory.allows(address, range.len(), writing) {
                    return Err(address);
                }
            }
        }
        Ok(())
    }

    fn space(&self, address: u64) -> Space {
        let in_scratch = address >> 40 == SCRATCH >> 40
            && self.memory.region_at(address).is_some_and(|it| it.kind == RegionKind::Scratch);
        if in_scratch { Space::Scratch } else { Space::Global }
    }

    /// The bytes at a place, without a trace.
    pub(super) fn peek(&self, place: Place, size: u32) -> u64 {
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
    pub(super) fn read(&mut self, place: Place, size: u32, lane: Option<usize>, registers: Option<Registers>) -> u64 {
        let value = self.peek(place, size);
        self.note(AccessKind::Read, place, size, lane, value, registers);
        value
    }

    /// `kind` is `Write` or `Atomic`, and `registers` are where the data came from.
    pub(super) fn write(
        &mut self,
        kind: AccessKind,
        place: Place,
        size: u32,
        lane: Option<usize>,
        value: u64,
        registers: Option<Registers>,
    ) {
        let bytes = value.to_le_bytes();
        match place {
            Place::Memory { address, head, rest } => {
                runs(address, head, rest, size).for_each(|(address, range)| self.memory.write(address, &bytes[range]));
            }
            Place::Lds(address) => {
                self.lds[address as usize..][..size as usize].copy_from_slice(&bytes[..size as usize])
            }
            Place::Padded { .. } | Place::Nowhere => {}
        }
        self.note(kind, place, size, lane, value, registers);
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
        self.trace.iter_mut().for_each(|trace| trace.accesses.extend(accesses.clone()));
    }

    /// How an instruction ended that wrote to these places.
    pub(super) fn after_writing(&self, places: &[Place]) -> Outcome {
        let signal = |place: &Place| matches!(place, Place::Memory { address, .. } if address & !7 == SIGNAL_VALUE);
        if places.iter().any(signal) { Outcome::Signalled(self.peek(linear(SIGNAL_VALUE), 8)) } else { Outcome::Done }
    }
}
