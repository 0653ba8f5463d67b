//! The reference: runs any vector memory instruction a lane at a time. All places are found and checked first, so that
//! a fault changes nothing.

use wavestep_code::isa::info::Part;
use wavestep_code::isa::layout::format::Format;
use wavestep_code::isa::{Registers, Special};

use super::access::{Address, Pieces, VectorAccess, VectorOperand};
use super::accessor::{Accessor, Outcome, Place};
use super::action::Action;
use super::address::{MOST_LDS, descriptor};
use super::atomic::{Atomic, Inputs};
use super::element::Element;
use super::format::Formatted;
use super::transpose::Transpose;
use crate::semantics::valu::op::VectorOp;
use crate::state::access::{AccessKind, Piece, Space};
use crate::state::mode::Exceptions;
use crate::state::registers::active_lanes;

/// An instruction's pieces, with their places for each of its lanes.
struct Located {
    lanes: u64,
    pieces: Vec<Piece>,
    places: Vec<Place>,
}

impl Located {
    fn by_lane(&self) -> impl Iterator<Item = (usize, &[Place])> {
        active_lanes(self.lanes).zip(self.places.chunks(self.pieces.len().max(1)))
    }

    /// Each piece's index, size, lane and place, a piece at a time: the order in which overlapping stores land.
    fn by_piece(&self) -> impl Iterator<Item = (usize, u32, usize, Place)> {
        let pieces = self.pieces.iter().enumerate();
        pieces.flat_map(|(index, piece)| {
            self.by_lane().map(move |(lane, places)| (index, piece.size, lane, places[index]))
        })
    }
}

impl Accessor<'_> {
    #[inline(never)]
    pub fn transfer(&mut self, op: &VectorAccess) -> Outcome {
        let mut lanes = self.wave.registers.exec();
        let pieces = match op.action {
            Action::Exchange(exchange) => return done(exchange.run(op, &mut self.wave.registers)),
            Action::Count { up } => return done(self.count(op, up)),
            Action::WithinLds(atomic) => return done(self.within_lds(op, atomic)),
            Action::Format(formatted) => Pieces::dwords(self.format(op, formatted).map_or(4, Format::size), true),
            Action::Block { .. } => {
                let list =
                    active_lanes(self.m0().into()).map(|index| Piece { at: 4 * index as u32, size: 4 }).collect();
                Pieces { list, together: false }
            }
            Action::Transpose(transpose) if lanes != 0 => {
                // These take no notice of single lanes. In a wave64, gfx12 uses the addresses of the lower half.
                let halved = op.destination.is_some_and(|it| 4 * u32::from(it.count) < transpose.bytes());
                lanes = if halved { u32::MAX.into() } else { self.wave.registers.all_lanes() };
                op.pieces()
            }
            Action::ToLds { by_lane: true, .. } => {
                lanes &= self.lanes_within_lds(op);
                op.pieces()
            }
            _ => op.pieces(),
        };
        let located = match self.places(op, lanes, &pieces) {
            Ok(places) => Located { lanes, pieces: pieces.list, places },
            Err(fault) => return fault,
        };
        let overrun = self.lds_overrun(op, &located);
        if !matches!(op.address, Address::Buffer { form, .. } if op.addressing(&self.wave.registers, form).skips()) {
            self.act(op, &located);
        }
        match if op.action.writes_memory() { self.after_writing(&located.places) } else { Outcome::Done } {
            Outcome::Done => overrun.unwrap_or(Outcome::Done),
            outcome => outcome,
        }
    }

    /// Runs an instruction with the source `lds_direct`. M0 has its address, and its type from bit 16.
    #[cold]
    pub fn with_lds_direct(&mut self, op: &VectorOp) -> Exceptions {
        let (address, kind) = (self.m0() & 0xffff, self.m0() >> 16 & 7);
        let element = Element { bytes: 1 << (kind & 3).min(2), signed: kind & 4 != 0, part: Part::Whole };
        let place = self.in_lds(address, element.bytes);
        self.begin_record(AccessKind::Read, true, &[Piece { at: 0, size: element.bytes }]);
        self.record_lane(0, (Space::Lds, address.into()), &[place]);
        let bits = self.read(place, element.bytes, None, None);
        self.wave.registers.set_special(Special::LdsDirect, element.load(0, bits as u32).into());
        op.execute(&mut self.wave.registers)
    }

    /// The first lane that goes past the LDS, other than to switch itself off.
    fn lds_overrun(&self, op: &VectorAccess, located: &Located) -> Option<Outcome> {
        let is_unmasked = |&(_, address): &(usize, u32)| u64::from(address) < MOST_LDS;
        let (lane, address) = match op.action.lds_side() {
            Some((element, by_lane)) => {
                // Those that are left out of a load by lane are past the end, and from M0 the last lane goes furthest.
                let exec = self.wave.registers.exec();
                let lanes = if by_lane { exec & !located.lanes } else { 1 << exec.checked_ilog2()? };
                let start = |lane| Some((lane, self.lds_start(op, element, by_lane, lane)?));
                active_lanes(lanes).filter_map(start).find(is_unmasked).filter(|it| it.1 as usize >= self.lds.len())
            }
            _ if matches!(op.address, Address::Lds | Address::LdsByLane { .. }) => {
                let dropped = |(lane, places): (usize, &[Place])| {
                    let piece = places.iter().position(|place| matches!(place, Place::Nowhere))?;
                    Some((lane, (self.sum(op, lane) as u32).wrapping_add(located.pieces[piece].at)))
                };
                located.by_lane().filter_map(dropped).find(is_unmasked)
            }
            _ => None,
        }?;
        Some(Outcome::PastLds { lane: Some(lane as u8), address, limit: self.lds_limit() as u32 })
    }

    /// Where a lane's part of a copy to or from LDS starts.
    fn lds_start(&self, op: &VectorAccess, element: Element, by_lane: bool, lane: usize) -> Option<u32> {
        const M0_ADDRESS: u32 = 0x3_ffff;
        let start = if by_lane {
            op.destination.or(op.data[0])?.lanes(&self.wave.registers, 0)[lane]
        } else {
            (self.m0() & M0_ADDRESS) + lane as u32 * element.bytes.max(4).next_power_of_two()
        };
        Some(start.wrapping_add(op.offset as u32))
    }

    /// gfx1250 drops a load to an address outside LDS before it looks at the global one. Triton masks lanes that way.
    fn lanes_within_lds(&self, op: &VectorAccess) -> u64 {
        let Some(addresses) = op.destination.or(op.data[0]) else { return 0 };
        let addresses = addresses.lanes(&self.wave.registers, 0);
        let is_within = |&lane: &usize| u64::from(addresses[lane].wrapping_add(op.offset as u32)) < self.lds_limit();
        active_lanes(self.wave.registers.exec()).filter(is_within).fold(0, |mask, lane| mask | 1 << lane)
    }

    /// `None` if the instruction lacks an operand that its action needs, which lowering rules out.
    fn act(&mut self, op: &VectorAccess, located: &Located) -> Option<()> {
        match op.action {
            Action::Load(element) => self.load(op, element, located, &|piece| piece),
            Action::Store(element) => self.store(element, located, &|piece| op.data_of(piece, element.dwords())),
            Action::Block { stores } => {
                let (dword, register) = (Element::DWORD, |piece: usize| located.pieces[piece].at as usize / 4);
                if stores {
                    self.store(dword, located, &|piece| Some((op.data[0]?, register(piece))))
                } else {
                    self.load(op, dword, located, &register)
                }
            }
            Action::Atomic(atomic) => self.atomic(op, atomic, located),
            Action::Arrive(atomic) => {
                located
                    .by_lane()
                    .for_each(|(lane, places)| _ = self.modify(atomic, places[0], Some(lane), [1, 0], None));
                Some(())
            }
            Action::Format(formatted) if formatted.to_lds => self.copy_formatted(op, formatted, located),
            Action::Format(formatted) if formatted.stores => self.store_formatted(op, formatted, located),
            Action::Format(formatted) => self.load_formatted(op, formatted, located),
            Action::ToLds { element, by_lane } | Action::FromLds { element, by_lane } => {
                self.copy(op, element, by_lane, located)
            }
            Action::Transpose(transpose) => self.transpose(op, transpose, located),
            Action::Exchange(_) | Action::Count { .. } | Action::WithinLds(_) => None,
        }?;
        let destination = op.destination.filter(|_| op.reports_status)?;
        let status = destination.lanes_mut(&mut self.wave.registers, usize::from(destination.count) - 1);
        active_lanes(located.lanes).for_each(|lane| status[lane] = 0);
        Some(())
    }

    fn load(
        &mut self,
        op: &VectorAccess,
        element: Element,
        located: &Located,
        register: &dyn Fn(usize) -> usize,
    ) -> Option<()> {
        let destination = op.destination?;
        for (piece, size, lane, place) in located.by_piece() {
            let index = register(piece);
            let bits = self.read(place, size, Some(lane), Some(destination.register(&self.wave.registers, index)));
            let value = &mut destination.lanes_mut(&mut self.wave.registers, index)[lane];
            *value = element.load(op.kept(*value), bits as u32);
        }
        Some(())
    }

    fn store(
        &mut self,
        element: Element,
        located: &Located,
        data: &dyn Fn(usize) -> Option<(VectorOperand, usize)>,
    ) -> Option<()> {
        for (piece, size, lane, place) in located.by_piece() {
            let (data, index) = data(piece)?;
            let (value, register) =
                (data.lanes(&self.wave.registers, index)[lane], data.register(&self.wave.registers, index));
            self.write(AccessKind::Write, place, size, Some(lane), element.store(value).into(), Some(register));
        }
        Some(())
    }

    /// Changes one place, and gives its old value.
    pub fn modify(
        &mut self,
        atomic: Atomic,
        place: Place,
        lane: Option<usize>,
        [data, second]: [u64; 2],
        registers: Option<Registers>,
    ) -> u64 {
        let (mode, in_lds, old) =
            (self.wave.registers.mode, matches!(place, Place::Lds(_)), self.peek(place, atomic.bytes));
        let new = (atomic.function)(&Inputs { mode, in_lds, old, data, second, wide: atomic.bytes == 8 });
        self.write(AccessKind::Atomic, place, atomic.bytes, lane, new, registers);
        old
    }

    fn atomic(&mut self, op: &VectorAccess, atomic: Atomic, located: &Located) -> Option<()> {
        let (dwords, first) = (atomic.bytes as usize / 4, op.data[0]?);
        for (lane, places) in located.by_lane() {
            let registers = &self.wave.registers;
            let second = op.data[1].map_or((first, dwords), |second| (second, 0));
            let operands = [(first, 0), second].map(|(data, index)| {
                let present = index < data.count.into();
                (
                    data.value(registers, lane, index, if present { dwords } else { 0 }),
                    data.register(registers, 0),
                    data.count,
                )
            });
            // A two-address exchange has a second place, for its second data. With equal offsets it is one exchange.
            let mut old = 0;
            for (index, &place) in places.iter().enumerate() {
                let (data, register, count) = operands[index];
                if index == 0 || op.pair.is_some_and(|[first, second]| first != second) {
                    let registers = Some(Registers { count, ..register });
                    old = self.modify(atomic, place, Some(lane), [data, operands[1].0], registers);
                }
                for (destination, part) in op.destination.iter().flat_map(|it| (0..dwords).map(move |part| (it, part)))
                {
                    destination.lanes_mut(&mut self.wave.registers, index * dwords + part)[lane] =
                        (old >> (32 * part)) as u32;
                }
            }
        }
        Some(())
    }

    /// The distance to the second place is in the offset's low 15 bits or, with its top bit set, in the address's top
    /// 15.
    fn within_lds(&mut self, op: &VectorAccess, atomic: Atomic) -> Option<()> {
        self.begin_record(AccessKind::Atomic, false, &[Piece { at: 0, size: atomic.bytes }]);
        for lane in active_lanes(self.wave.registers.exec()) {
            let vgpr = op.vector_address?.lanes(&self.wave.registers, 0)[lane];
            let (address, distance) =
                if op.offset & 0x8000 != 0 { (vgpr & 0x1_ffff, vgpr) } else { (vgpr, (op.offset as u32) << 17) };
            let other = address.wrapping_add_signed(4 * (distance as i32 >> 17));
            let [place, other] =
                [address, other].map(|it| self.place(Address::Lds, (it & !3).into(), lane, atomic.bytes).ok());
            self.record_lane(lane, (Space::Lds, (address & !3).into()), &[place?, other?]);
            let data = self.read(other?, atomic.bytes, Some(lane), None);
            self.modify(atomic, place?, Some(lane), [data, 0], None);
        }
        Some(())
    }

    fn count(&mut self, op: &VectorAccess, up: bool) -> Option<()> {
        let exec = self.wave.registers.exec();
        let address = (self.m0() & 0xffff) + op.offset as u32;
        let (place, lanes) = (self.in_lds(address, 4), u64::from(exec.count_ones()));
        self.begin_record(AccessKind::Atomic, false, &[Piece { at: 0, size: 4 }]);
        active_lanes(exec).take(1).for_each(|lane| self.record_lane(lane, (Space::Lds, address.into()), &[place]));
        let old = self.peek(place, 4);
        self.write(
            AccessKind::Atomic,
            place,
            4,
            active_lanes(exec).next(),
            if up { old + lanes } else { old.wrapping_sub(lanes) },
            None,
        );
        let destination = op.destination?.lanes_mut(&mut self.wave.registers, 0);
        active_lanes(exec).for_each(|lane| destination[lane] = old as u32);
        Some(())
    }

    /// Copies between memory and LDS. From M0, each lane has a dword of LDS, or four for the wider loads.
    fn copy(&mut self, op: &VectorAccess, element: Element, by_lane: bool, located: &Located) -> Option<()> {
        for (piece, size, lane, place) in located.by_piece() {
            let (start, lds_size) = (self.lds_start(op, element, by_lane, lane)?, if by_lane { size } else { 4 });
            let lds = self.in_lds(start.wrapping_add(4 * piece as u32), lds_size);
            let [from, to] = if op.action.writes_memory() {
                [(lds, lds_size), (place, size)]
            } else {
                [(place, size), (lds, lds_size)]
            };
            let bits = self.read(from.0, from.1, Some(lane), None);
            self.write(AccessKind::Write, to.0, to.1, Some(lane), element.load(0, bits as u32).into(), None);
        }
        Some(())
    }

    /// All of one lane's pieces as one number.
    fn read_whole(&mut self, located: &Located, lane: usize, places: &[Place], goal: Option<VectorOperand>) -> u128 {
        let registers = goal.map(|goal| Registers { count: goal.count, ..goal.register(&self.wave.registers, 0) });
        let pieces = located.pieces.iter().zip(places);
        pieces
            .map(|(piece, &place)| u128::from(self.read(place, piece.size, Some(lane), registers)) << (8 * piece.at))
            .sum()
    }

    fn transpose(&mut self, op: &VectorAccess, transpose: Transpose, located: &Located) -> Option<()> {
        let (destination, mut loaded) = (op.destination.filter(|_| located.lanes != 0)?, [0; 64]);
        for (lane, places) in located.by_lane() {
            loaded[lane] = self.read_whole(located, lane, places, op.destination);
        }
        let (loading, count) = (located.lanes.count_ones() as usize, usize::from(destination.count));
        for lane in 0..self.wave.registers.lane_count() {
            let column = transpose.column(lane % loading, &loaded) >> (lane / loading * 32 * count);
            for index in 0..count {
                destination.lanes_mut(&mut self.wave.registers, index)[lane] = (column >> (32 * index)) as u32;
            }
        }
        Some(())
    }

    fn format(&self, op: &VectorAccess, formatted: Formatted) -> Option<Format> {
        formatted.format(descriptor(&self.wave.registers, op.base))
    }

    fn load_formatted(&mut self, op: &VectorAccess, formatted: Formatted, located: &Located) -> Option<()> {
        let (destination, descriptor, format) =
            (op.destination?, descriptor(&self.wave.registers, op.base), self.format(op, formatted));
        for (lane, places) in located.by_lane() {
            let element = (places[0] != Place::Nowhere).then(|| self.read_whole(located, lane, places, op.destination));
            for channel in 0..formatted.channels {
                let bits = format.map_or(0, |format| formatted.unpack(descriptor, format, element, channel));
                let (index, part) = formatted.place(channel);
                let value = &mut destination.lanes_mut(&mut self.wave.registers, index)[lane];
                *value = Element { bytes: 4, signed: false, part }
                    .load(if channel % 2 == 0 { op.kept(*value) } else { *value }, bits);
            }
        }
        Some(())
    }

    /// The converted channel goes where a plain load to LDS would put its dword.
    fn copy_formatted(&mut self, op: &VectorAccess, formatted: Formatted, located: &Located) -> Option<()> {
        let (descriptor, format) = (descriptor(&self.wave.registers, op.base), self.format(op, formatted));
        for (lane, places) in located.by_lane() {
            let element = (places[0] != Place::Nowhere).then(|| self.read_whole(located, lane, places, None));
            let bits = format.map_or(0, |format| formatted.unpack(descriptor, format, element, 0));
            let place = self.in_lds(self.lds_start(op, Element::DWORD, false, lane)?, 4);
            self.write(AccessKind::Write, place, 4, Some(lane), bits.into(), None);
        }
        Some(())
    }

    fn store_formatted(&mut self, op: &VectorAccess, formatted: Formatted, located: &Located) -> Option<()> {
        let (data, format) = (op.data[0]?, self.format(op, formatted)?);
        let registers = Registers { count: data.count, ..data.register(&self.wave.registers, 0) };
        for (lane, places) in located.by_lane() {
            let element = formatted.pack(format, |index| data.lanes(&self.wave.registers, index)[lane]);
            for (piece, &place) in located.pieces.iter().zip(places) {
                self.write(
                    AccessKind::Write,
                    place,
                    piece.size,
                    Some(lane),
                    (element >> (8 * piece.at)) as u64,
                    Some(registers),
                );
            }
        }
        Some(())
    }
}

/// For the actions that cannot fault. As in `act`, lowering has made sure of their operands.
fn done(_: Option<()>) -> Outcome {
    Outcome::Done
}
