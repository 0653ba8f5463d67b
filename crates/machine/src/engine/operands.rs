//! The operands of micro-ops: all that a handler needs, worked out once.

use std::cell::Cell;
use std::rc::Rc;

use wavestep_code::isa::layout::buffer::Addressing;

use super::simd::SharedRow;
use crate::semantics::salu::branch::Branch;
use crate::semantics::salu::op::ScalarOp;
use crate::semantics::salu::operands::Plain;
use crate::semantics::salu::system::Meeting;
use crate::semantics::valu::dpp::Dpp;
use crate::semantics::valu::operand::Source;
use crate::semantics::valu::operation::Controls;
use crate::semantics::valu::step::Step;
use crate::semantics::valu::wave::WaveWide;
use crate::semantics::vmem::access::{Address, VectorOperand};
use crate::semantics::vmem::element::Element;

/// A handler takes only its own kind.
#[derive(Debug)]
#[repr(u8)]
pub enum Operands {
    Vector(RowOperands),
    Preparation(Preparation),
    WaveWide(Box<WaveWide>),
    ScalarLoad(ScalarLoad),
    Access(WaveAccess),
    Scalar(ScalarOp),
    /// With its target, if that is in the same block.
    Branch(Branch, Option<Target>),
    /// It declines, and a round of turns sees to it.
    Meeting(Meeting),
    Nothing,
}

/// An instruction's place in its block, and that of its first micro-op.
#[derive(Clone, Copy, Debug)]
pub struct Target {
    pub index: usize,
    pub micro_op: usize,
}

/// A place among the rows of the VGPRs that none has.
pub const NO_ROW: u32 = u32::MAX;

/// The places of an operand's two dwords among the rows of the VGPRs.
pub type Rows = [u32; 2];

/// Where a handler finds a source. A dword that is none of these, a [`Preparation`] has put in the temporaries.
#[derive(Debug)]
pub struct Input {
    pub rows: Rows,
    pub constant: Option<Box<[SharedRow; 2]>>,
    pub scalar: Option<u8>,
    /// The low dword of either of those two.
    pub uniform: Plain,
}

#[derive(Debug)]
pub struct RowOperands {
    pub inputs: [Input; 3],
    pub output: Rows,
    pub dwords: u16,
    /// The bits of MODE that an operation's own handler takes for granted.
    pub mode_bits: u32,
    /// The lanes that DPP lets write.
    pub enabled: u32,
    pub row: u8,
    /// The scalar registers with this row's part of EXEC and of the carries.
    pub exec: u8,
    pub carries: u8,
    pub has_flags: bool,
    /// The two scalar registers, which may be the same, that get its flags if it has any.
    pub flags: [u8; 2],
    pub controls: Controls,
    pub step: Rc<Step>,
}

/// Reads a dword of a source that has modifiers or DPP, or lies in an unusual place, into the temporaries.
#[derive(Debug)]
pub struct Preparation {
    pub source: Source,
    pub index: usize,
    pub row: usize,
    pub dword: u16,
    pub dpp: Option<Box<Dpp>>,
}

#[derive(Debug)]
pub struct ScalarLoad {
    pub base: Plain,
    pub scalar_offset: Plain,
    pub offset: i64,
    pub first: u8,
    pub dwords: u8,
    pub region: Cell<usize>,
}

/// A load or a store that can go a whole wave at a time.
#[derive(Debug)]
pub struct WaveAccess {
    pub kind: Address,
    pub address: Option<VectorOperand>,
    /// The scalar base, if it is a plain one.
    pub base: Plain,
    pub offset: i64,
    /// Whether a VGPR's offset from the scalar base has a sign.
    pub has_signed_offsets: bool,
    pub element: Element,
    pub stores: bool,
    /// Each register, and how far its bytes lie from the lane's address.
    pub moves: Box<[(VectorOperand, u32)]>,
    /// From the lane's address to the end of its last byte.
    pub extent: u32,
    /// The region that it went to last.
    pub region: Cell<usize>,
    /// Where its first lane last read a tile, for prefetching.
    pub last_address: Cell<u64>,
    /// The descriptor that it went through last, with a base address of 0.
    pub addressing: Box<Cell<Option<Addressing>>>,
}
