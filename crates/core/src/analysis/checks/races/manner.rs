//! Which accesses are atomic, and which pairs can race.
//!
//! Machine code has no atomic loads and stores as such. Their cache bits and the code around them show them.

use super::idioms::{COHERENCE, Code, is_compare_swap};
use crate::analysis::instruction_info::InstructionInfo;
use crate::isa::Field;
use crate::isa::info::AtomicOp::{FloatAdd, FloatMax, FloatMin, PackedAddBf16, PackedAddF16, Swap};
use crate::machine::{AccessKind, Space};

/// A wider load or store is not atomic.
const WIDEST_ATOMIC: u32 = 8;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Manner {
    #[default]
    Read,
    Write,
    /// Also an atomic that changes nothing.
    AtomicRead,
    AtomicWrite,
    /// An atomic that computes on the old value.
    Update,
    /// A swap that returns the old value. It may be taking a lock, which a plain store gives back.
    Exchange,
}

impl Manner {
    #[inline]
    pub fn reads(self) -> bool {
        matches!(self, Self::Read | Self::AtomicRead)
    }

    #[inline]
    pub fn stores(self) -> bool {
        matches!(self, Self::Write | Self::AtomicWrite)
    }

    #[inline]
    pub fn races_with(self, other: Self) -> bool {
        match (self, other) {
            (Self::Read, other) | (other, Self::Read) => !other.reads(),
            (Self::Write, other) | (other, Self::Write) => other != Self::Exchange,
            _ => false,
        }
    }
}

/// How one instruction shares memory with other waves.
#[derive(Clone, Copy, Debug)]
pub struct Sharing {
    /// Its cache bits are those of an atomic or volatile access.
    is_coherent: bool,
    /// On its target, an atomic store has such bits too.
    marks_stores: bool,
    polls: bool,
    returns: bool,
    swaps: bool,
    /// For an atomic. Arithmetic on floats is a result, and tells no wave that another is done.
    pub releases: bool,
}

impl Sharing {
    pub fn of(inst: &InstructionInfo, code: &Code) -> Self {
        let (instruction, memory) = (&inst.instruction, inst.info().memory);
        let has = |fields: &[Field]| fields.iter().any(|&field| instruction.modifier(field) != 0);
        let is_narrow = memory.is_some_and(|it| it.element.bytes <= WIDEST_ATOMIC) && !inst.copies_lds;
        let atomic = memory.and_then(|it| it.atomic);
        let is_streaming = has(&[Field::Slc, Field::Nt]);
        Self {
            is_coherent: is_narrow && !is_streaming && has(&COHERENCE),
            marks_stores: instruction.takes(Field::Sc1) || instruction.takes(Field::Scope),
            polls: code.polls(inst),
            returns: inst.is_memory() && inst.uses.iter().any(|it| it.writes),
            swaps: atomic == Some(Swap) || is_compare_swap(instruction),
            releases: !matches!(atomic, Some(FloatAdd | FloatMin | FloatMax | PackedAddF16 | PackedAddBf16)),
        }
    }

    /// `None` for a look at a flag, which races with nothing: the store that it waits for may look plain.
    #[inline]
    pub fn manner(self, space: Space, kind: AccessKind, changes: bool) -> Option<Manner> {
        Some(match kind {
            AccessKind::Read if self.polls => return None,
            AccessKind::Read if !self.is_coherent => Manner::Read,
            AccessKind::Read if self.marks_stores && space == Space::Global => Manner::AtomicRead,
            AccessKind::Read => return None,
            AccessKind::Write if self.is_coherent => Manner::AtomicWrite,
            AccessKind::Write => Manner::Write,
            AccessKind::Atomic if !changes && self.returns => return None,
            AccessKind::Atomic if !changes => Manner::AtomicRead,
            AccessKind::Atomic if self.returns && self.swaps => Manner::Exchange,
            AccessKind::Atomic => Manner::Update,
        })
    }

    #[inline]
    pub fn acquires(self, kind: AccessKind) -> bool {
        match kind {
            AccessKind::Read => self.polls || self.is_coherent,
            AccessKind::Write => false,
            AccessKind::Atomic => self.returns && self.releases,
        }
    }
}
