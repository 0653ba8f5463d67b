//! Decodes a location expression into operations that need no more of the debug information.

use gimli::{Operation as Standard, Reader as _};

use super::entries::Entry;
use super::location::register_by_number;
use super::number::Operator;
use super::reader::Reader;
use crate::isa::Registers;

/// Branches are not understood, so this bounds the steps of an evaluation too.
const MAX_OPERATIONS: usize = 8192;
/// `DW_OP_LLVM_user`, which the operations of ROCm's compiler start with.
const EXTENSION: u8 = 0xe9;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Operation {
    Constant(u64),
    Binary(Operator),
    /// To an integer of so many bits, signed or not.
    Convert(u32, bool),
    Pick(u8),
    Drop,
    Swap,
    Rotate,
    /// `regx`: the register as a location.
    Register(Registers),
    /// `bregx`: its contents, plus an offset.
    Contents(Registers, i64),
    /// `fbreg`.
    InFrame(i64),
    /// A variable at this address of the program.
    InProgram(u64),
    /// So many bytes of the location on top of the stack.
    Load(u8),
    /// `xderef`.
    LoadFromSpace,
    StackValue,
    Bytes(Vec<u8>),
    /// Its size and its offset in the location, in bytes.
    Piece(u64, u64),
    /// `form_aspace_address`.
    InSpace,
    PushLane,
    Offset,
    Undefined,
    PieceEnd,
    /// One whose length is known and whose meaning is not. It spoils only its own piece.
    Unknown,
}

/// `None` if the expression is damaged, or has an operation whose length is not known.
pub fn decode(entry: &Entry<'_>, mut bytes: Reader) -> Option<Vec<Operation>> {
    let mut operations = Vec::new();
    while let Some(&first) = bytes.0.first() {
        if operations.len() > MAX_OPERATIONS {
            return None;
        } else if first == EXTENSION {
            bytes.skip(1).ok()?;
            operations.extend(extension(&mut bytes)?);
        } else {
            push_standard(entry, Standard::parse(&mut bytes, entry.unit.encoding()).ok()?, &mut operations)?;
        }
        drop_address_space(&mut operations);
    }
    Some(operations)
}

/// Upstream LLVM puts `litN, swap, xderef` into every location. Taken at its word, that is nearly always wrong.
fn drop_address_space(operations: &mut Vec<Operation>) {
    if let [ref before @ .., Operation::Constant(space), Operation::Swap, Operation::LoadFromSpace] = operations[..] {
        // The address of a variable in LDS is not confirmed.
        let is_in_lds = space == 3 && before.iter().any(|it| matches!(it, Operation::InProgram(_)));
        operations.truncate(before.len());
        operations.extend(is_in_lds.then_some(Operation::Unknown));
    }
}

fn extension(bytes: &mut Reader) -> Option<Vec<Operation>> {
    use Operation::*;
    Some(match bytes.read_uleb128().ok()? {
        2 => vec![InSpace],
        3 => vec![PushLane],
        4 => vec![Offset],
        5 => vec![Constant(bytes.read_uleb128().ok()?), Offset],
        // `bit_offset`.
        6 => vec![Unknown],
        // `call_frame_entry_reg`.
        7 => bytes.read_uleb128().map(|_| vec![Unknown]).ok()?,
        8 => vec![Undefined],
        // `aspace_bregx`.
        9 => {
            let register = register_by_number(bytes.read_uleb128_u16().ok()?)?;
            vec![Contents(register, bytes.read_sleb128().ok()?), Swap, InSpace]
        }
        10 => vec![PieceEnd],
        _ => return None,
    })
}

fn push_standard(entry: &Entry<'_>, standard: Standard<Reader>, operations: &mut Vec<Operation>) -> Option<()> {
    use Operation::*;
    let mut with = |constant: u64, operator: Operator| {
        operations.push(Constant(constant));
        Binary(operator)
    };
    let operation = match standard {
        Standard::Nop => return Some(()),
        Standard::Bra { .. } | Standard::Skip { .. } => return None,
        Standard::UnsignedConstant { value } => Constant(value),
        Standard::SignedConstant { value } => Constant(value as u64),
        Standard::PlusConstant { value } => with(value, Operator::Add),
        Standard::Neg => with(u64::MAX, Operator::Multiply),
        Standard::Not => with(u64::MAX, Operator::Xor),
        Standard::Convert { base_type } => conversion(entry, base_type).unwrap_or(Unknown),
        Standard::Pick { index } => Pick(index),
        Standard::Drop => Drop,
        Standard::Swap => Swap,
        Standard::Rot => Rotate,
        Standard::Register { register } => register_by_number(register.0).map_or(Unknown, Register),
        Standard::RegisterOffset { register, offset, base_type: gimli::UnitOffset(0) } => {
            register_by_number(register.0).map_or(Unknown, |register| Contents(register, offset))
        }
        Standard::FrameOffset { offset } => InFrame(offset),
        Standard::Address { address } => InProgram(address),
        Standard::AddressIndex { index } => entry.entries.dwarf.address(entry.unit, index).map_or(Unknown, InProgram),
        Standard::Deref { space: true, .. } => LoadFromSpace,
        Standard::Deref { size: size @ 1..=8, base_type: gimli::UnitOffset(0), .. } => Load(size),
        Standard::StackValue => StackValue,
        Standard::ImplicitValue { data } => Bytes(data.0.to_vec()),
        Standard::Piece { size_in_bits, bit_offset } => {
            let offset = bit_offset.unwrap_or(0);
            (size_in_bits % 8 == 0 && offset % 8 == 0).then_some(Piece(size_in_bits / 8, offset / 8))?
        }
        other => operator(&other).map_or(Unknown, Binary),
    };
    operations.push(operation);
    Some(())
}

fn operator(standard: &Standard<Reader>) -> Option<Operator> {
    Some(match standard {
        Standard::And => Operator::And,
        Standard::Or => Operator::Or,
        Standard::Xor => Operator::Xor,
        Standard::Plus => Operator::Add,
        Standard::Minus => Operator::Subtract,
        Standard::Mul => Operator::Multiply,
        Standard::Div => Operator::Divide,
        Standard::Mod => Operator::Remainder,
        Standard::Shl => Operator::ShiftLeft,
        Standard::Shr => Operator::ShiftRight,
        Standard::Shra => Operator::ShiftRightSigned,
        Standard::Lt => Operator::Compare([true, false, false]),
        Standard::Le => Operator::Compare([true, true, false]),
        Standard::Eq => Operator::Compare([false, true, false]),
        Standard::Ne => Operator::Compare([true, false, true]),
        Standard::Ge => Operator::Compare([false, true, true]),
        Standard::Gt => Operator::Compare([false, false, true]),
        _ => return None,
    })
}

fn conversion(entry: &Entry<'_>, base_type: gimli::UnitOffset) -> Option<Operation> {
    let target = entry.entries.entry_in(entry.unit, base_type)?;
    let is_signed = match gimli::DwAte(target.number(gimli::DW_AT_encoding)?.try_into().ok()?) {
        gimli::DW_ATE_signed => true,
        gimli::DW_ATE_unsigned => false,
        _ => return None,
    };
    // LLVM rounds the size up to bytes, and has the bits in a name such as `DW_ATE_unsigned_1`.
    let named = target.name().and_then(|name| name.strip_prefix("DW_ATE_")?.rsplit('_').next()?.parse().ok());
    let bits = named.or_else(|| target.number(gimli::DW_AT_byte_size)?.checked_mul(8))?;
    (1..=64).contains(&bits).then_some(Operation::Convert(bits as u32, is_signed))
}
