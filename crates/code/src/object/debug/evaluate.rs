//! Works out where a variable is for one lane.
//!
//! Upstream LLVM and ROCm's compiler write different expressions, and one evaluator reads both. Upstream, a register's
//! contents stand for the register, and the frame base is the register that holds it. ROCm's compiler keeps locations
//! on the stack, and spells out lanes and address spaces. A shape that neither is known to write is not understood.

use super::location::{self, AddressSpace, Piece, Storage, Unavailable, WaveReader};
use super::number::{Number, Operator};
use super::operations::Operation;
use crate::isa::{File, Registers};

use Unavailable::NotUnderstood;

type Outcome<T> = Result<T, Unavailable>;

/// An entry of the stack.
#[derive(Clone)]
enum Item {
    Number(Number),
    /// A vector register's contents, untouched so far.
    Contents(Registers),
    /// A register, and an offset into it.
    Register(Registers, u64),
    Memory(AddressSpace, u64),
    /// After `stack_value`.
    Value(Number),
    /// They are shared so that a copy is cheap.
    Pieces(std::rc::Rc<[Piece]>),
}

/// What `fbreg` counts from.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum FrameBase {
    /// A kernel that calls nothing starts at 0.
    Zero,
    Expression(Vec<Operation>),
    Missing(Unavailable),
}

pub struct Evaluator<'a> {
    pub wave: &'a dyn WaveReader,
    pub lane: usize,
    pub frame_base: &'a FrameBase,
}

impl Evaluator<'_> {
    /// The pieces of a value of `size` bytes.
    pub fn locate(&self, operations: &[Operation], size: u64) -> Vec<Piece> {
        let names_lanes = operations.contains(&Operation::PushLane);
        let (mut stack, mut pieces) = (Ok(Vec::new()), Vec::new());
        let take = |stack: &mut Outcome<Vec<Item>>, offset: u64, size: u64| {
            let top = stack.as_mut().map_err(|why| *why).and_then(|stack| stack.pop().ok_or(Unavailable::OptimisedOut));
            if stack.is_err() {
                *stack = Ok(Vec::new());
            }
            let found = top.and_then(|top| self.pieces(top, offset, size, names_lanes));
            found.unwrap_or_else(|why| vec![Piece::missing(size, why)])
        };
        for operation in operations {
            match (operation, &mut stack) {
                (&Operation::Piece(size, offset), _) => pieces.extend(take(&mut stack, offset, size)),
                (Operation::PieceEnd, Ok(items)) => items.push(Item::Pieces(std::mem::take(&mut pieces).into())),
                (_, Ok(items)) => {
                    if let Err(why) = self.step(operation, items, names_lanes) {
                        stack = Err(why);
                    }
                }
                (_, Err(_)) => {}
            }
            if pieces.len() > operations.len() {
                return vec![Piece::missing(size, NotUnderstood)];
            }
        }
        match operations.last() {
            Some(Operation::Piece(..)) => location::slice(&pieces, 0, size),
            _ if pieces.is_empty() => take(&mut stack, 0, size),
            _ => vec![Piece::missing(size, NotUnderstood)],
        }
    }

    fn step(&self, operation: &Operation, stack: &mut Vec<Item>, names_lanes: bool) -> Outcome<()> {
        let mut pop = || stack.pop().ok_or(NotUnderstood);
        let item = match *operation {
            Operation::Constant(bits) => Item::Number(Number::constant(bits)),
            Operation::PushLane => Item::Number(Number::constant(self.lane as u64)),
            Operation::Register(register) => Item::Register(register, 0),
            // Whether upstream LLVM means a scalar register's value or an address by this is not confirmed.
            Operation::Contents(Registers { file: File::Scalar, .. }, _) => return Err(NotUnderstood),
            Operation::Contents(register, 0) => Item::Contents(register),
            Operation::Contents(register, offset) => {
                self.binary(Item::Contents(register), Operator::Add, Number::constant(offset as u64))?
            }
            Operation::InFrame(offset) => {
                Item::Memory(AddressSpace::Scratch, self.frame()?.wrapping_add_signed(offset))
            }
            Operation::InProgram(address) => {
                Item::Memory(AddressSpace::Global, self.wave.load_base().wrapping_add(address))
            }
            Operation::Binary(operator) => {
                let right = self.number(pop()?)?;
                self.binary(pop()?, operator, right)?
            }
            Operation::Convert(width, is_signed) => Item::Number(self.number(pop()?)?.convert(width, is_signed)),
            Operation::Load(size) => {
                let from = pop()?;
                if matches!(from, Item::Contents(_)) {
                    return Err(NotUnderstood);
                }
                let bytes = location::read(&self.pieces(from, 0, size.into(), names_lanes)?, self.wave, self.lane)?;
                let bits = bytes.iter().rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte));
                Item::Number(Number::of_width(bits, 8 * u32::from(size)))
            }
            Operation::StackValue => match pop()? {
                // It has a place, which is worth knowing.
                Item::Contents(register) => Item::Contents(register),
                other => Item::Value(self.number(other)?),
            },
            Operation::InSpace => {
                let space = AddressSpace::by_number(self.number(pop()?)?.bits).ok_or(NotUnderstood)?;
                match pop()? {
                    Item::Memory(AddressSpace::Global, address) if space.pointer_size() == 8 => {
                        Item::Memory(space, address)
                    }
                    other => Item::Memory(space, self.number(other)?.bits),
                }
            }
            Operation::Offset => {
                let offset = self.number(pop()?)?.bits;
                match pop()? {
                    Item::Register(register, start) => Item::Register(register, start.wrapping_add(offset)),
                    Item::Memory(space, address) => Item::Memory(space, address.wrapping_add(offset)),
                    _ => return Err(NotUnderstood),
                }
            }
            Operation::Bytes(ref bytes) => {
                Item::Pieces([Piece { size: bytes.len() as u64, storage: Storage::Computed(bytes.clone()) }].into())
            }
            Operation::Undefined => Item::Pieces([].into()),
            Operation::Pick(depth) => stack.iter().nth_back(depth.into()).ok_or(NotUnderstood)?.clone(),
            Operation::Drop => return pop().map(drop),
            Operation::Swap | Operation::Rotate => {
                let count = if *operation == Operation::Swap { 2 } else { 3 };
                let start = stack.len().checked_sub(count).ok_or(NotUnderstood)?;
                stack[start..].rotate_right(1);
                return Ok(());
            }
            Operation::LoadFromSpace | Operation::Unknown | Operation::Piece(..) | Operation::PieceEnd => {
                return Err(NotUnderstood);
            }
        };
        stack.push(item);
        Ok(())
    }

    fn binary(&self, left: Item, operator: Operator, right: Number) -> Outcome<Item> {
        Ok(match (left, operator) {
            (Item::Memory(space, address), Operator::Add) => Item::Memory(space, address.wrapping_add(right.bits)),
            (left, _) => Item::Number(self.number(left)?.apply(operator, right).ok_or(NotUnderstood)?),
        })
    }

    fn number(&self, item: Item) -> Outcome<Number> {
        match item {
            Item::Number(number) => Ok(number),
            Item::Contents(register) => Ok(Number::of_width(self.contents(register)?, 32)),
            _ => Err(NotUnderstood),
        }
    }

    fn contents(&self, register: Registers) -> Outcome<u64> {
        self.wave.register(register, self.lane).map(u64::from).ok_or(Unavailable::Unreadable)
    }

    /// The frame's offset in the lane's scratch memory.
    fn frame(&self) -> Outcome<u64> {
        let operations = match self.frame_base {
            FrameBase::Zero => return Ok(0),
            FrameBase::Missing(why) => return Err(*why),
            FrameBase::Expression(operations) => operations,
        };
        let plain = Evaluator { frame_base: &FrameBase::Missing(NotUnderstood), ..*self };
        match plain.locate(operations, 4)[..] {
            [Piece { storage: Storage::Memory { space: AddressSpace::Scratch, address }, .. }] => Ok(address),
            [Piece { storage: Storage::Register { register, lane: None, byte: 0 }, .. }] => {
                // Where code reaches its stack with buffer instructions, the register counts the bytes of all lanes.
                let isa = self.wave.isa();
                let lanes = if isa.features().architected_scratch { 1 } else { isa.wave().lanes() };
                Ok(self.contents(register)? / lanes as u64)
            }
            _ => Err(NotUnderstood),
        }
    }

    /// `size` bytes of a location, from `offset` on. Unless the expression `names_lanes`, a vector register means the
    /// lane's own part of it.
    fn pieces(&self, item: Item, offset: u64, size: u64, names_lanes: bool) -> Outcome<Vec<Piece>> {
        let end = offset.checked_add(size).ok_or(NotUnderstood)?;
        let in_register = |register: Registers, start: u64, names_lanes: bool| {
            let is_vector = register.file != File::Scalar;
            let (lane, byte) =
                if is_vector && names_lanes { (start / 4, start % 4) } else { (self.lane as u64, start) };
            let fits = lane < self.wave.isa().wave().lanes() as u64 && byte.saturating_add(end) <= 4;
            let lane = is_vector.then_some(lane as usize);
            fits.then_some(Storage::Register { register, lane, byte: byte as u8 }).ok_or(NotUnderstood)
        };
        let storage = match item {
            Item::Contents(register) => in_register(register, 0, false)?,
            Item::Register(register, start) => in_register(register, start, names_lanes)?,
            Item::Memory(space, address) => Storage::Memory { space, address },
            Item::Value(Number { bits, width, .. }) if end <= width.unwrap_or(64).div_ceil(8).into() => {
                Storage::Computed(bits.to_le_bytes().into())
            }
            Item::Pieces(pieces) => return Ok(location::slice(&pieces, offset, size)),
            Item::Value(_) | Item::Number(_) => return Err(NotUnderstood),
        };
        Ok(location::slice(&[Piece { size: end, storage }], offset, size))
    }
}
