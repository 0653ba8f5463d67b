//! The layouts of a multiply, worked out once.

use super::layout::Slot;
use super::shape::{Matrix, Shape};

/// The layouts, as places in the unpacked arrays.
#[derive(Clone, Debug)]
pub(super) struct Offsets {
    /// Row 0 of A and of its indices, for each block and k; and what to add for each row.
    pub a: Vec<usize>,
    pub indices: Vec<usize>,
    pub a_rows: Vec<usize>,
    /// Column 0 of B for each block and k, and of D for each block and row.
    pub b: Vec<usize>,
    pub d: Vec<usize>,
}

impl Offsets {
    pub fn new(shape: &Shape) -> Self {
        let table = |count: usize, slot: &dyn Fn(usize, usize) -> Slot| {
            let slots = (0..shape.blocks * count).map(|at| slot(at / count, at % count));
            slots.map(|slot| slot.index * shape.lanes + slot.lane).collect()
        };
        Self {
            a: table(shape.stored_k(), &|block, k| shape.slot(Matrix::A, block, 0, k)),
            indices: table(if shape.is_sparse { shape.stored_k() } else { 0 }, &|_, k| shape.index_slot(0, k)),
            a_rows: table(shape.m, &|_, row| shape.slot(Matrix::A, 0, row, 0)),
            b: table(shape.k, &|block, k| shape.slot(Matrix::B, block, k, 0)),
            d: table(shape.m, &|block, row| shape.slot(Matrix::D, block, row, 0)),
        }
    }
}
