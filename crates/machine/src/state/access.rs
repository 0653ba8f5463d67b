//! The record of one memory instruction, which the checks and who-wrote read.

use std::cell::OnceCell;

use wavestep_code::isa::Registers;

use super::registers::active_lanes;

pub(crate) const GROUP_LANES: usize = u16::BITS as usize;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Space {
    Global,
    /// An address is an offset into the workgroup's LDS.
    Lds,
    /// An address is a global one, in the memory that backs scratch: see [`crate::Machine::scratch_address`].
    Scratch,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AccessKind {
    Read,
    Write,
    Atomic,
}

/// Bytes of a lane's access that move together: at most a register, or a whole atomic.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Piece {
    /// From the lane's address. In scratch this counts in the work-item's private memory, before interleaving.
    pub at: u32,
    pub size: u32,
}

/// One piece of one lane's access, with its data.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct MemoryAccess {
    pub space: Space,
    pub kind: AccessKind,
    /// `None` for a scalar instruction.
    pub lane: Option<u8>,
    pub address: u64,
    /// In bytes, at most 8.
    pub size: u8,
    /// What memory holds afterwards.
    pub value: u64,
    /// Where a read's data went, or where that of a write or an atomic came from, by real number. `None` when the data
    /// moves between memories: the write then follows its read, unless it is a zero that was read from nowhere.
    pub registers: Option<Registers>,
}

/// What one memory instruction of one wave did. For a copy between memory and LDS the fields are about memory, and
/// [`Self::accesses`] has both sides. A tensor copy has no lanes and no `pieces`: it counts as scalar, its address is
/// the tile's corner, and only `accesses` says what it moved.
#[derive(Clone, Debug)]
pub struct MemoryRecord {
    pub kind: AccessKind,
    /// The lanes that took part, which is 0 if there was no access. A scalar instruction has lane 0 alone.
    pub exec: u64,
    pub is_scalar: bool,
    /// Those of `exec` that had a piece out of range, where a load gives 0 and a store is dropped.
    pub dropped: u64,
    /// By lane. Only those of `exec` mean anything.
    pub addresses: [u64; 64],
    /// What each lane moved, from its address on.
    pub pieces: Vec<Piece>,
    /// The lanes of each [`Space`]. Only a flat instruction can have several.
    spaces: [u64; 3],
    /// If whole registers were moved at once: each piece's register and its distance from a lane's address, and the
    /// lanes of one register after the other. The list of accesses is then made only if it is asked for.
    pub(super) registers: Vec<(Registers, u64)>,
    pub(super) values: Vec<u32>,
    /// With those, for each [`GROUP_LANES`] that are all active: how far apart their addresses are, or `u32::MAX`.
    pub(crate) strides: [u32; 64 / GROUP_LANES],
    /// What a store found in memory: laid out as `values`, or else as the list of accesses. Scratch may lack it.
    pub(crate) previous_rows: Vec<u32>,
    previous: Vec<Option<u64>>,
    accesses: OnceCell<Vec<MemoryAccess>>,
}

impl Default for MemoryRecord {
    fn default() -> Self {
        Self {
            kind: AccessKind::Read,
            exec: 0,
            is_scalar: false,
            dropped: 0,
            addresses: [0; 64],
            pieces: Vec::new(),
            spaces: [0; 3],
            registers: Vec::new(),
            values: Vec::new(),
            strides: [u32::MAX; _],
            previous_rows: Vec::new(),
            previous: Vec::new(),
            accesses: OnceCell::new(),
        }
    }
}

/// Two records are equal if they say the same, whichever path made them.
impl PartialEq for MemoryRecord {
    fn eq(&self, other: &Self) -> bool {
        let has_same_shape = (self.kind, self.is_scalar, &self.pieces) == (other.kind, other.is_scalar, &other.pieces);
        (self.spaces, self.dropped) == (other.spaces, other.dropped)
            && (self.exec == 0 || has_same_shape)
            && active_lanes(self.exec).all(|lane| self.addresses[lane] == other.addresses[lane])
            && self.accesses() == other.accesses()
    }
}

impl MemoryRecord {
    /// The bytes of one lane's access.
    #[inline]
    pub fn size(&self) -> u32 {
        self.pieces.iter().map(|piece| piece.size).sum()
    }

    /// The lanes whose addresses are in this space.
    #[inline]
    pub fn lanes_in(&self, space: Space) -> u64 {
        self.spaces[space as usize]
    }

    /// Whether no byte was read or written.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.registers.is_empty() && self.accesses.get().is_none_or(Vec::is_empty)
    }

    /// Whether any byte of this space was read or written.
    #[inline]
    pub fn reaches(&self, space: Space) -> bool {
        match self.accesses.get() {
            Some(accesses) => accesses.iter().any(|access| access.space == space),
            None => !self.is_empty() && self.lanes_in(space) != 0,
        }
    }

    /// Each piece of each lane with its data, in the order that they took effect. This is far slower than the fields.
    pub fn accesses(&self) -> &[MemoryAccess] {
        self.accesses.get_or_init(|| self.list_registers())
    }

    /// Those of [`Self::accesses`] that change memory.
    pub fn writes(&self) -> impl DoubleEndedIterator<Item = &MemoryAccess> {
        let is_plain_load = self.kind == AccessKind::Read && !self.registers.is_empty();
        let accesses = if is_plain_load { &[] } else { self.accesses() };
        accesses.iter().filter(|access| access.kind != AccessKind::Read)
    }

    /// What memory held before the atomic at this index of [`Self::accesses`]. Most writes have it too.
    pub fn previous(&self, index: usize) -> Option<u64> {
        *self.previous.get(index)?
    }

    /// Where the instruction went, if it moved whole registers at once.
    #[inline]
    pub(super) fn space_of_rows(&self) -> Option<Space> {
        let mut spaces = [Space::Global, Space::Lds, Space::Scratch].into_iter();
        spaces.find(|&space| self.lanes_in(space) != 0).filter(|_| !self.registers.is_empty())
    }

    fn list_registers(&self) -> Vec<MemoryAccess> {
        let Some(space) = self.space_of_rows() else { return Vec::new() };
        let mut accesses = Vec::with_capacity(self.registers.len() * self.exec.count_ones() as usize);
        let rows = self.values.chunks(self.values.len() / self.registers.len());
        for ((&(register, distance), piece), values) in self.registers.iter().zip(&self.pieces).zip(rows) {
            accesses.extend(active_lanes(self.exec).map(|lane| MemoryAccess {
                space,
                kind: self.kind,
                lane: (!self.is_scalar).then_some(lane as u8),
                address: self.addresses[lane] + distance,
                size: piece.size as u8,
                value: (values[lane] & u32::MAX >> (32 - 8 * piece.size)).into(),
                registers: Some(register),
            }));
        }
        accesses
    }

    #[inline]
    pub(crate) fn clear(&mut self) {
        (self.exec, self.dropped, self.spaces) = (0, 0, [0; 3]);
        self.pieces.clear();
        self.registers.clear();
        self.values.clear();
        self.previous_rows.clear();
        self.previous.clear();
        if self.accesses.get().is_some() {
            self.accesses = OnceCell::new();
        }
    }

    #[inline(always)]
    pub(crate) fn begin(&mut self, kind: AccessKind, is_scalar: bool, pieces: impl IntoIterator<Item = Piece>) {
        (self.kind, self.is_scalar) = (kind, is_scalar);
        self.pieces.extend(pieces);
    }

    /// For lanes whose addresses are already there.
    #[inline]
    pub(crate) fn add_lanes(&mut self, space: Space, lanes: u64) {
        self.exec |= lanes;
        self.spaces[space as usize] |= lanes;
    }

    #[inline]
    pub(crate) fn add_lane(&mut self, lane: usize, (space, address): (Space, u64), is_dropped: bool) {
        self.addresses[lane] = address;
        self.dropped |= u64::from(is_dropped) << lane;
        self.add_lanes(space, 1 << lane);
    }

    /// Gives the next piece's data for all lanes at once. An instruction uses either this or [`Self::add_accesses`].
    #[inline(always)]
    pub(crate) fn add_register(&mut self, register: Registers, distance: u64, values: &[u32]) -> &mut [u32] {
        let start = self.values.len();
        self.registers.push((register, distance));
        self.values.extend_from_slice(values);
        &mut self.values[start..]
    }

    /// Likewise, for all the dwords of a scalar load.
    #[inline]
    pub(crate) fn add_scalars(&mut self, Registers { first, count, .. }: Registers, values: &[u32]) {
        self.registers.extend((0..count).map(|index| (Registers::scalar(first + index, 1), 4 * u64::from(index))));
        self.values.extend_from_slice(values);
    }

    /// For the access that is added next.
    pub(crate) fn add_previous(&mut self, value: u64) {
        self.previous.resize(self.accesses.get().map_or(0, Vec::len), None);
        self.previous.push(Some(value));
    }

    pub(crate) fn add_accesses(&mut self, accesses: impl IntoIterator<Item = MemoryAccess>) {
        self.accesses.get_or_init(Vec::new);
        if let Some(list) = self.accesses.get_mut() {
            list.extend(accesses);
        }
    }
}
