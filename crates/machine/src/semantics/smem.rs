//! Scalar loads, stores and atomics.

use wavestep_code::isa::layout::buffer::{Addressing, Form, Position};
use wavestep_code::isa::layout::descriptor::Field::BaseAddress;
use wavestep_code::isa::{Field, Instruction, Registers, Role, info};

use super::salu::operands::Source;
use super::vmem::access::{Pieces, returns_in_place};
use super::vmem::accessor::{Accessor, Outcome, Place};
use super::vmem::action::Action;
use super::vmem::address::descriptor;
use crate::state::access::{AccessKind, Piece};

/// Compilers widen a scalar load to what its alignment shows cannot fault, so one may run this far past its region.
const CACHE_LINE: u64 = 64;

#[derive(Debug)]
pub struct ScalarAccess {
    pub action: Action,
    pub base: Source,
    pub through_descriptor: bool,
    pub scalar_offset: Source,
    pub scale: u32,
    pub offset: i64,
    /// `None` for a load into `null`.
    pub data: Option<Registers>,
    pub returns: bool,
}

impl ScalarAccess {
    pub fn new(instruction: &Instruction) -> Option<Self> {
        let action = Action::of(instruction)?;
        let scale = match () {
            _ if instruction.info().space() == Some(info::Space::Scratch) => 64,
            _ if instruction.modifier(Field::ScaleOffset) != 0 => action.bytes(),
            _ => 1,
        };
        Some(Self {
            action,
            base: Source::new(instruction.operand(Role::Base)?),
            through_descriptor: instruction.info().space() == Some(info::Space::Buffer),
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
        self.begin_record(op.action.kind(), true, &pieces.list);
        if op.through_descriptor {
            let descriptor = descriptor(&self.wave.registers, Some(op.base));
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
            self.record_lane(0, (self.space(address), address), &places);
        }
        self.check_mapped(&places, pieces, op.action.writes_memory()).map(|()| places)
    }

    #[inline(never)]
    pub fn scalar(&mut self, op: &ScalarAccess) -> Outcome {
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
            Err(address) => return self.fault(address, None),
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
