//! Where each element of a matrix lies. Every lane holds a packed run of *slots*, starting at bit 0 of the operand's
//! first register. In all layouts, neighbouring columns of B, C and D are in the same slot of neighbouring lanes.

use wavestep_code::isa::MatrixCore;

use super::shape::{Matrix, Shape};

/// An element's lowest bit. A 6- or 64-bit element may go on into the next register.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ElementPlace {
    /// Counted from the operand's first register.
    pub register: u16,
    pub lane: usize,
    pub bit: u32,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Slot {
    pub index: usize,
    pub lane: usize,
}

impl Shape {
    /// The rows and columns of one block. Those of a sparse A are the stored ones.
    pub fn size(&self, matrix: Matrix) -> (usize, usize) {
        match matrix {
            Matrix::A => (self.m, self.stored_k()),
            Matrix::B => (self.k, self.n),
            Matrix::C | Matrix::D => (self.m, self.n),
        }
    }

    /// Without regard to `cbsz`, `abid` and `blgp`. On gfx11 every 16 lanes hold a copy of A and B; this is the first.
    pub fn locate(&self, matrix: Matrix, block: usize, row: usize, column: usize) -> ElementPlace {
        let slot = self.slot(matrix, block, row, column);
        let bit = self.slot_bit(matrix, slot.index);
        ElementPlace { register: (bit / 32) as u16, lane: slot.lane, bit: bit % 32 }
    }

    pub(super) fn slot_bit(&self, matrix: Matrix, index: usize) -> u32 {
        let bits = self.elements[matrix as usize].bits();
        if self.core == MatrixCore::Wmma1 && bits == 16 && matches!(matrix, Matrix::C | Matrix::D) {
            return index as u32 * 32 + self.half * 16;
        }
        index as u32 * bits
    }

    /// How many slots each lane has.
    pub(super) fn slots(&self, matrix: Matrix) -> usize {
        let (rows, columns) = self.size(matrix);
        self.slot(matrix, self.blocks - 1, rows - 1, columns - 1).index + 1
    }

    pub(super) fn slot(&self, matrix: Matrix, block: usize, row: usize, column: usize) -> Slot {
        match (matrix, self.is_mfma()) {
            (Matrix::A, true) => self.mfma_input(matrix, block, row, column),
            (Matrix::B, true) => self.mfma_input(matrix, block, column, row),
            (_, true) => self.mfma_output(block, row, column),
            (Matrix::A, false) => self.wmma_input(matrix, row, column),
            (Matrix::B, false) => self.wmma_input(matrix, column, row),
            (_, false) => self.wmma_output(row, column),
        }
    }

    /// Where the two index bits of a stored element of a sparse A lie, in slots of two bits.
    pub(super) fn index_slot(&self, row: usize, stored_k: usize) -> Slot {
        match self.core {
            MatrixCore::Wmma3 => deal(stored_k, self.stored_k() / 2, 2, 16, row),
            _ => self.slot(Matrix::A, 0, row, stored_k),
        }
    }

    fn depth_and_bits(&self, matrix: Matrix) -> (usize, usize) {
        (if matrix == Matrix::A { self.stored_k() } else { self.k }, self.elements[matrix as usize].bits() as usize)
    }

    /// `line` is the row of A, or the column of B.
    fn mfma_input(&self, matrix: Matrix, block: usize, line: usize, k: usize) -> Slot {
        let (depth, bits) = self.depth_and_bits(matrix);
        let group_lanes = self.n * self.blocks;
        let groups = 64 / group_lanes;
        let longest_run = if bits < 8 { 32 } else { 128 / bits };
        deal(k, longest_run.min(depth / groups), groups, group_lanes, block * self.n + line)
    }

    fn mfma_output(&self, block: usize, row: usize, column: usize) -> Slot {
        // Rows go to the groups of lanes four at a time, or one at a time for f64.
        let run = if self.elements[3].bits() == 64 { 1 } else { 4 };
        let side_by_side = (64 * run / (self.m * self.n)).max(1);
        let groups = 64 / (self.n * side_by_side);
        let slot = deal(row, run, groups, self.n * side_by_side, block % side_by_side * self.n + column);
        Slot { index: block / side_by_side * (self.m / groups) + slot.index, ..slot }
    }

    fn wmma_input(&self, matrix: Matrix, line: usize, k: usize) -> Slot {
        let (depth, bits) = self.depth_and_bits(matrix);
        let dense_run = match self.core {
            MatrixCore::Wmma3 if bits < 8 => 32,
            MatrixCore::Wmma3 => 128 / bits,
            MatrixCore::Wmma2 => 64 / bits,
            _ => return Slot { index: k, lane: line },
        };
        let (run, per_lane) =
            (if self.is_sparse && matrix == Matrix::B { 2 * dense_run } else { dense_run }, depth / 2);
        let slot = deal(k, run.min(per_lane), 2, 16, line % 16);
        // A single register is not split between the halves of a wave64.
        let slot = if per_lane * bits > 32 { self.spread(slot, per_lane) } else { slot };
        Slot { index: line / 16 * per_lane + slot.index, ..slot }
    }

    fn wmma_output(&self, row: usize, column: usize) -> Slot {
        match self.core {
            MatrixCore::Wmma1 => deal(row, 1, self.lanes / 16, 16, column),
            _ => self.spread(deal(row, 8, 2, 16, column), 8),
        }
    }

    /// A wave64 keeps the later half of each wave32 lane's slots 32 lanes further on.
    fn spread(&self, slot: Slot, per_lane: usize) -> Slot {
        if self.lanes == 32 {
            return slot;
        }
        Slot { index: slot.index % (per_lane / 2), lane: slot.lane + slot.index / (per_lane / 2) * 32 }
    }
}

/// Deals positions like cards, `run` at a time, to `groups` groups of lanes. `lane` is the lane within a group.
fn deal(position: usize, run: usize, groups: usize, group_lanes: usize, lane: usize) -> Slot {
    let turn = position / run;
    Slot { index: turn / groups * run + position % run, lane: turn % groups * group_lanes + lane }
}
