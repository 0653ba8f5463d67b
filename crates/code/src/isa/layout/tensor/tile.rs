//! Which bytes a tensor descriptor moves, and where to.

use super::descriptor::TensorDescriptor;
use super::fields::*;
use crate::order::sort_by_number;

/// One dimension, in elements.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Axis {
    /// The tile's side.
    pub side: u64,
    /// From the tile's corner to the tensor's end.
    pub extent: u64,
    pub stride: u64,
}

/// After every `interval` bytes of data, `amount` bytes of LDS are skipped.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Padding {
    pub interval: u64,
    pub amount: u64,
}

/// Bytes that follow one another both in LDS and in memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Run {
    pub lds: u64,
    /// `None` outside the tensor.
    pub global: Option<u64>,
    pub bytes: u64,
}

/// What one copy moves.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Tile {
    pub element_bytes: u64,
    pub global: u64,
    pub lds: u64,
    /// The dimensions in use, from the contiguous one. There is at least that.
    pub axes: Vec<Axis>,
    /// In a gather or a scatter, each row's place in dimension 1.
    pub row_indices: Option<Vec<u64>>,
    pub turns: u64,
    /// What each turn adds, in elements.
    pub lds_increment: u64,
    pub global_increment: u64,
    pub padding: Option<Padding>,
    /// The address of the barrier that the copy arrives at.
    pub barrier: Option<u32>,
}

impl TensorDescriptor {
    /// What a load moves with it, or a store. `None` if its `count` switches the copy off.
    pub fn tile(&self, stores: bool) -> Option<Tile> {
        if !self.is_set(COUNT) {
            return None;
        }
        let axis = |dimension: usize| Axis {
            side: self.get(TILE_DIMS[dimension]),
            extent: self.get(TENSOR_DIMS[dimension]),
            stride: dimension.checked_sub(1).map_or(1, |below| self.get(STRIDES[below])),
        };
        let listed = || self.row_indices().take(axis(1).side as usize).map(|field| self.get(field)).collect();
        let row_indices: Option<Vec<_>> = self.is_set(GATHER_MODE).then(listed);
        let axes = match &row_indices {
            Some(rows) => vec![axis(0), Axis { side: rows.len() as u64, ..axis(1) }],
            None => [axis(0)].into_iter().chain((1..TILE_DIMS.len()).map(axis).filter(|it| it.side != 0)).collect(),
        };
        Some(Tile {
            element_bytes: 1 << self.get(DATA_SIZE),
            global: self.get(GLOBAL_ADDR),
            lds: self.get(LDS_ADDR),
            axes,
            row_indices,
            turns: self.get(ITERATE_COUNT) + 1,
            lds_increment: self.get(LDS_ADDR_INCREMENT),
            global_increment: self.get(GLOBAL_ADDR_INCREMENT),
            padding: (self.is_set(PAD_ENABLE) && !stores).then(|| self.padding()),
            barrier: self.is_set(ATOMIC_BARRIER_ENABLE).then(|| 8 * self.get(ATOMIC_BARRIER_ADDRESS) as u32),
        })
    }

    pub(super) fn padding(&self) -> Padding {
        Padding { interval: 8 << self.get(PAD_INTERVAL), amount: 4 * (self.get(PAD_AMOUNT) + 1) }
    }
}

impl Tile {
    /// Of one turn. This and the other sizes saturate, since five sides can multiply to 2^80.
    pub fn rows(&self) -> u64 {
        self.axes[1..].iter().fold(1, |rows, axis| rows.saturating_mul(axis.side))
    }

    pub fn row_bytes(&self) -> u64 {
        self.axes[0].side * self.element_bytes
    }

    /// Of one turn, without padding.
    pub fn bytes(&self) -> u64 {
        self.rows().saturating_mul(self.row_bytes())
    }

    /// Where a turn's first byte lies among the data of all turns.
    fn start_of(&self, turn: u64) -> u64 {
        turn * self.lds_increment * self.element_bytes
    }

    fn in_lds(&self, byte: u64) -> u64 {
        let gaps = self.padding.map_or(0, |padding| (byte / padding.interval).saturating_mul(padding.amount));
        self.lds.saturating_add(byte).saturating_add(gaps)
    }

    /// The address after its last byte in LDS. `None` if it is empty.
    pub fn lds_end(&self) -> Option<u64> {
        let last = self.start_of(self.turns - 1).saturating_add(self.bytes().checked_sub(1)?);
        Some(self.in_lds(last).saturating_add(1))
    }

    /// How far a turn's corner lies from the first turn's, along each axis. The longest stride takes what it can first.
    pub fn corner(&self, turn: u64) -> Vec<u64> {
        let (mut corner, mut rest) = (vec![0; self.axes.len()], turn * self.global_increment);
        let mut order: Vec<_> = (1..self.axes.len()).filter(|&index| self.axes[index].stride != 0).collect();
        sort_by_number(&mut order, |&index| self.axes[index].stride);
        for index in order.into_iter().rev() {
            (corner[index], rest) = (rest / self.axes[index].stride, rest % self.axes[index].stride);
        }
        corner[0] = rest;
        corner
    }

    /// Where a row starts in memory, and how many of its bytes lie inside the tensor.
    fn locate(&self, corner: &[u64], row: u64) -> (u64, u64) {
        let (mut rest, mut element) = (row, corner[0]);
        for (axis, start) in self.axes.iter().zip(corner).skip(1) {
            let step = rest % axis.side;
            let place = start + self.row_indices.as_ref().map_or(step, |rows| rows[step as usize]);
            if place >= axis.extent {
                return (0, 0);
            }
            (rest, element) = (rest / axis.side, element.wrapping_add(place.wrapping_mul(axis.stride)));
        }
        let inside = self.axes[0].side.min(self.axes[0].extent.saturating_sub(corner[0]));
        (self.global.wrapping_add(element.wrapping_mul(self.element_bytes)), inside * self.element_bytes)
    }

    /// One row of the turn with this [`corner`](Self::corner), cut where the tensor ends and where padding comes.
    pub fn row(&self, turn: u64, corner: &[u64], row: u64) -> impl Iterator<Item = Run> + use<'_> {
        let first = self.start_of(turn).saturating_add(row.saturating_mul(self.row_bytes()));
        let ((global, inside), mut done) = (self.locate(corner, row), 0);
        std::iter::from_fn(move || {
            let (at, byte) = (done, first.saturating_add(done));
            let to_gap = self.padding.map_or(u64::MAX, |padding| padding.interval - byte % padding.interval);
            let bytes = to_gap.min(if at < inside { inside } else { self.row_bytes() } - at);
            done += bytes;
            let global = (at < inside).then(|| global.wrapping_add(at));
            (bytes > 0).then(|| Run { lds: self.in_lds(byte), global, bytes })
        })
    }

    /// All of one turn, at rising addresses in LDS. A wild descriptor has far too many to go through.
    pub fn runs(&self, turn: u64) -> impl Iterator<Item = Run> + use<'_> {
        let (corner, rows) = (self.corner(turn), if self.row_bytes() == 0 { 0 } else { self.rows() });
        (0..rows).flat_map(move |row| self.row(turn, &corner, row))
    }
}
