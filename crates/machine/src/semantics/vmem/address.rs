//! Where each piece of each lane's access lies, worked out a lane at a time.

use wavestep_code::isa::layout::buffer::{Addressing, Form, Position};
use wavestep_code::isa::layout::descriptor::Descriptor;
use wavestep_code::isa::layout::hardware::{BUFFER_OOB, Register};
use wavestep_code::isa::{Features, scalar};

use super::access::{Address, Pieces, VectorAccess};
use super::accessor::{Accessor, Outcome, Place, linear, runs};
use crate::semantics::salu::operands::Source;
use crate::state::access::Space;
use crate::state::address::{PRIVATE_BASE, SCRATCH, SHARED_BASE, interleave};
use crate::state::hwreg::at;
use crate::state::registers::{RegisterFile, active_lanes};

/// No target has more LDS. Compilers give a lane an address beyond it to switch the lane off.
pub const MOST_LDS: u64 = 320 << 10;

/// The descriptor in the four SGPRs from `base` on.
#[inline]
pub fn descriptor(registers: &RegisterFile, base: Option<Source>) -> Descriptor {
    let first = base.and_then(|base| base.first_register());
    let word = |index| first.map_or(0, |first| registers.read_scalar(u16::from(first) + index));
    Descriptor::new(registers.family(), [word(0), word(1), word(2), word(3)])
}

/// The address that FLAT_SCRATCH gives the wave. gfx7 and gfx8 keep an offset there, in units of 256 bytes.
#[inline(always)]
pub fn scratch_base(registers: &RegisterFile) -> u64 {
    let pair = registers.scalar_pair(scalar::FLAT_SCRATCH);
    if registers.features().flat_scratch_is_address { pair } else { SCRATCH + (pair >> 32 << 8) }
}

impl VectorAccess {
    pub fn addressing(&self, registers: &RegisterFile, form: Form) -> Addressing {
        Addressing::new(descriptor(registers, self.base), form)
    }

    /// A lane's index and offsets in a buffer instruction.
    pub fn position(&self, registers: &RegisterFile, addressing: &Addressing, lane: usize) -> Position {
        let Address::Buffer { form, offen } = self.address else {
            return Position::default();
        };
        let vgprs =
            |first, dwords| self.vector_address.map_or(0, |address| address.value(registers, lane, first, dwords));
        let (index, offset) = (vgprs(0, form.idxen.into()), vgprs(form.idxen.into(), offen.into()));
        let soffset = self.scalar_offset.read(registers) as u32;
        let mut position = addressing.position(lane, index as u32, offset.wrapping_add_signed(self.offset), soffset);
        if form.addr64 {
            position.offset = position.offset.wrapping_add(vgprs(0, 2));
        }
        position
    }
}

impl Accessor<'_> {
    fn features(&self) -> &'static Features {
        self.wave.registers.features()
    }

    /// How much of LDS can be reached. On gfx7 and gfx8, M0 is a further limit.
    #[inline(always)]
    pub fn lds_limit(&self) -> u64 {
        (self.lds.len() as u64).min(if self.features().m0_limits_lds { self.m0().into() } else { u64::MAX })
    }

    pub fn in_lds(&self, address: u32, size: u32) -> Place {
        if u64::from(address) + u64::from(size) <= self.lds.len() as u64 { Place::Lds(address) } else { Place::Nowhere }
    }

    /// Whether the bytes are part of this wave's share of scratch memory.
    #[inline(always)]
    pub fn owns_scratch(&self, address: u64, size: u64) -> bool {
        address.checked_sub(self.wave.scratch).is_some_and(|offset| offset + size <= self.settings.wave_scratch_bytes())
    }

    fn in_scratch(&self, offset: u32, lane: usize, size: u32) -> Result<Place, u64> {
        let (base, lanes, head) =
            (scratch_base(&self.wave.registers), self.wave.registers.lane_count(), 4 - offset % 4);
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
        let lane_bits = if self.features().lane_in_private_address { 31 << 52 } else { 0 };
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
    pub fn sum(&self, op: &VectorAccess, lane: usize) -> u64 {
        let registers = &self.wave.registers;
        let vector = match (op.vector_address, op.address) {
            (_, Address::LdsByLane { m0_mask }) => u64::from(self.m0() & m0_mask) + 4 * lane as u64,
            (None, Address::Global) => 4 * lane as u64,
            (None, _) => 0,
            (Some(pair), _) if pair.count > 1 => pair.value(registers, lane, 0, 2),
            (Some(offset), _) => {
                let offset = offset.lanes(registers, 0)[lane];
                let extended = if self.features().signed_vector_offsets { offset as i32 as u64 } else { offset.into() };
                extended.wrapping_mul(op.scale.into())
            }
        };
        op.base.map_or(0, |base| base.read(registers)).wrapping_add(vector).wrapping_add_signed(op.offset)
    }

    /// Notes that a descriptor's range check has failed, on a family that has a flag for it.
    pub fn flag_out_of_range(&mut self) {
        if Register::all(self.wave.family()).any(|it| it == Register::ExcpFlagUser) {
            self.wave.hardware.user_flags |= at(BUFFER_OOB, true);
        }
    }

    /// Adds the places of one lane's pieces, and notes its range check.
    pub fn in_buffer(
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
        if kept < check.size {
            self.flag_out_of_range();
        }
        if let Some(trace) = &mut self.trace {
            trace.buffer_lanes.push(check);
            let (address, own) = (addressing.address(position, 0), &places[places.len() - pieces.list.len()..]);
            self.record_lane(lane.unwrap_or(0).into(), (self.space(address), address), own);
        }
    }

    /// The place of each piece of each of these lanes, lane after lane, or the fault of the lowest lane that has one.
    pub fn places(&mut self, op: &VectorAccess, lanes: u64, pieces: &Pieces) -> Result<Vec<Place>, Outcome> {
        let mut places = Vec::with_capacity(lanes.count_ones() as usize * pieces.list.len());
        let buffer = if let Address::Buffer { form, .. } = op.address {
            Some(op.addressing(&self.wave.registers, form))
        } else {
            None
        };
        self.begin_record(op.action.kind(), false, &pieces.list);
        for lane in active_lanes(lanes) {
            let first = places.len();
            let located = if let Some(addressing) = buffer {
                let position = op.position(&self.wave.registers, &addressing, lane);
                self.in_buffer(Some(lane as u8), addressing, position, pieces, &mut places);
                Ok(())
            } else {
                self.without_buffer(op, lane, pieces, &mut places)
            };
            let checked = located.and_then(|()| self.check_mapped(&places[first..], pieces, op.action.writes_memory()));
            checked.map_err(|address| self.fault(address, Some(lane as u8)))?;
        }
        Ok(places)
    }

    /// Adds the places of one lane's pieces. The error is the address to blame.
    fn without_buffer(
        &mut self,
        op: &VectorAccess,
        lane: usize,
        pieces: &Pieces,
        places: &mut Vec<Place>,
    ) -> Result<(), u64> {
        let (first, sum) = (places.len(), self.sum(op, lane));
        for piece in &pieces.list {
            places.push(self.place(op.address, sum.wrapping_add(piece.at.into()), lane, piece.size)?);
        }
        if self.trace.is_some() {
            let address = match self.place(op.address, sum, lane, 0) {
                Ok(Place::Memory { address, .. }) => (self.space(address), address),
                Ok(_) => (Space::Lds, (sum as u32).into()),
                // A block may start outside scratch, if it leaves out its first registers.
                Err(address) => (Space::Scratch, address),
            };
            self.record_lane(lane, address, &places[first..]);
        }
        Ok(())
    }

    pub fn place(&self, kind: Address, address: u64, lane: usize, size: u32) -> Result<Place, u64> {
        match kind {
            Address::Flat => self.through_apertures(address, lane, size),
            Address::Scratch => self.in_scratch(address as u32, lane, size),
            Address::Lds if u64::from(address as u32) + u64::from(size) > self.lds_limit() => Ok(Place::Nowhere),
            Address::Lds | Address::LdsByLane { .. } => Ok(self.in_lds(address as u32, size)),
            Address::Global | Address::Buffer { .. } => Ok(linear(address)),
        }
    }

    /// The error is the address of the first piece that the wave may not touch.
    pub fn check_mapped(&self, places: &[Place], pieces: &Pieces, writing: bool) -> Result<(), u64> {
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
}
