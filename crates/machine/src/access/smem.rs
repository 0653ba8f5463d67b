//! Scalar loads, stores and atomics.

use std::cell::Cell;

use super::action::Action;
use super::place::{Piece, Pieces, Place};
use super::{Accessor, Outcome, returns_in_place};
use crate::isa::layout::buffer::{Addressing, Form, Position};
use crate::isa::layout::descriptor::Field::BaseAddress;
use crate::isa::{Field, Instruction, Registers, Role, scalar};
use crate::quick::{Kernel, Quick, Reach, Work};
use crate::registers::RegisterFile;
use crate::scalar::{Plain, Source};
use crate::{AccessKind, RegionKind};

/// Compilers widen a scalar load to what its alignment shows cannot fault, so one may run this far past its region.
const CACHE_LINE: u64 = 64;

#[derive(Debug)]
pub struct ScalarAccess {
    action: Action,
    base: Source,
    through_descriptor: bool,
    scalar_offset: Source,
    scale: u32,
    offset: i64,
    /// `None` for a load into `null`.
    data: Option<Registers>,
    returns: bool,
}

impl ScalarAccess {
    pub(super) fn new(instruction: &Instruction, action: Action) -> Option<Self> {
        let scale = match () {
            _ if instruction.name().starts_with("s_scratch_") => 64,
            _ if instruction.modifier(Field::ScaleOffset) != 0 => action.bytes(),
            _ => 1,
        };
        Some(Self {
            action,
            base: Source::new(instruction.operand(Role::Base)?),
            through_descriptor: instruction.name().starts_with("s_buffer_"),
            scalar_offset: instruction.operand(Role::ScalarOffset).map_or(Source::ZERO, Source::new),
            scale,
            offset: instruction.offset(),
            data: instruction.operand(Role::Data).or(instruction.operand(Role::Dst))?.registers(),
            returns: returns_in_place(instruction),
        })
    }

    /// Each part of an address loses its low bits before the sum: two for dwords, and one for 16 bits.
    fn aligned(&self, part: u64) -> u64 {
        part & !u64::from(self.action.bytes().min(4) - 1)
    }

    /// The common case: a load of dwords from an address in SGPRs, into SGPRs.
    pub(super) fn quicken(&self) -> Option<Quick> {
        let is_load = matches!(self.action, Action::Load(element) if element.bytes >= 4) && !self.through_descriptor;
        let data = self.data.filter(|data| is_load && data.first + data.count <= scalar::TTMP0)?;
        let kernel: Kernel = match data.count {
            1 => load::<1>,
            2 => load::<2>,
            3 => load::<3>,
            4 => load::<4>,
            8 => load::<8>,
            16 => load::<16>,
            _ => return None,
        };
        let load = ScalarLoad {
            base: self.base.as_plain()?,
            scalar_offset: self.scalar_offset.as_plain().filter(|_| self.scale == 1)?,
            offset: self.offset & !3,
            first: data.first as u8,
            region: Cell::default(),
        };
        Some(Quick::new(kernel, Work::ScalarLoad(load)))
    }
}

#[derive(Debug)]
pub struct ScalarLoad {
    base: Plain,
    scalar_offset: Plain,
    offset: i64,
    first: u8,
    region: Cell<usize>,
}

/// For dwords that lie in one page of the region that the instruction read last.
fn load<const DWORDS: usize>(work: &Work, registers: &mut RegisterFile, reach: &mut Reach<'_>) -> bool {
    let Work::ScalarLoad(load) = work else { return false };
    let offset = (load.scalar_offset.read(registers) & !3).wrapping_add_signed(load.offset);
    let address = (load.base.read(registers) & !3).wrapping_add(offset);
    let region = reach.memory.regions().get(load.region.get()).filter(|region| region.kind != RegionKind::Scratch);
    let bytes = region.and_then(|region| region.in_one_page(region.offset_of(address, 4 * DWORDS)?, 4 * DWORDS));
    let Some((bytes, data)) = bytes.zip(registers.scalar[usize::from(load.first)..].first_chunk_mut::<DWORDS>()) else {
        reach.memory.remember(address, &load.region);
        return false;
    };
    *data = bytemuck::pod_read_unaligned(bytes);
    true
}

impl Accessor<'_> {
    fn scalar_places(
        &mut self,
        op: &ScalarAccess,
        address: u64,
        offset: u64,
        pieces: &Pieces,
    ) -> Result<Vec<Place>, u64> {
        let mut places = Vec::new();
        if op.through_descriptor {
            let descriptor = self.descriptor(Some(op.base));
            let descriptor =
                descriptor.with(BaseAddress, op.aligned(descriptor.get(BaseAddress))).unwrap_or(descriptor);
            let addressing = Addressing::new(descriptor, Form { scalar: true, ..Form::default() });
            self.in_buffer(None, addressing, Position { offset, ..Position::default() }, pieces, &mut places);
        } else {
            let region = self.memory.region_at(address).filter(|_| !op.action.writes_memory());
            let padding = region.map_or(0..0, |region| region.end()..region.end().next_multiple_of(CACHE_LINE));
            places.extend(pieces.list.iter().map(|piece| {
                let address = address.wrapping_add(piece.at.into());
                let mapped = (0..piece.size)
                    .take_while(|&byte| self.memory.region_at(address.wrapping_add(byte.into())).is_some());
                match mapped.count() as u32 {
                    head if head < piece.size && padding.contains(&(address + u64::from(head))) => {
                        Place::Padded { address, head }
                    }
                    _ => Place::Memory { address, head: piece.size, rest: 0 },
                }
            }));
        }
        self.check_mapped(&places, pieces, op.action.writes_memory()).map(|()| places)
    }

    #[inline(never)]
    pub(super) fn scalar(&mut self, op: &ScalarAccess) -> Outcome {
        let registers = &self.wave.registers;
        let offset = op.aligned(op.scalar_offset.read(registers) * u64::from(op.scale));
        let offset = offset.wrapping_add(op.aligned(op.offset as u64));
        let address = op.aligned(op.base.read(registers)).wrapping_add(offset);
        let pieces = match op.action {
            Action::Atomic(atomic) => Pieces { list: vec![Piece { at: 0, size: atomic.bytes }], together: true },
            action => Pieces::dwords(action.bytes(), false),
        };
        let places = match self.scalar_places(op, address, offset, &pieces) {
            Ok(places) => places,
            Err(address) => return Outcome::Fault { address, lane: None },
        };
        for ((piece, &place), register) in
            pieces.list.iter().zip(&places).zip(op.data.iter().flat_map(|data| data.each()))
        {
            match op.action {
                Action::Load(element) => {
                    let bits = self.read(place, piece.size, None, Some(register));
                    self.wave.registers.write_scalar(register.first, element.load(0, bits as u32));
                }
                Action::Atomic(atomic) => {
                    let dwords = atomic.bytes as u16 / 4;
                    let value =
                        |first| self.wave.registers.read_scalar_pair(first) & u64::MAX >> (64 - 8 * atomic.bytes);
                    let old =
                        self.modify(atomic, place, None, [register.first, register.first + dwords].map(value), op.data);
                    for part in (0..dwords).filter(|_| op.returns) {
                        self.wave.registers.write_scalar(register.first + part, (old >> (32 * part)) as u32);
                    }
                }
                _ => {
                    let value = self.wave.registers.read_scalar(register.first);
                    self.write(AccessKind::Write, place, piece.size, None, value.into(), Some(register));
                }
            }
        }
        if op.action.writes_memory() { self.after_writing(&places) } else { Outcome::Done }
    }
}
