//! How a region of any size is laid out on a map of few points.

use std::ops::Range;

use crate::view::message::messages;

/// With more, a single point could be narrower than a pixel.
const MAX_COLUMNS: u64 = 256;
const MAX_ROWS: u64 = 1024;

messages! {
    /// `total` cells in rows of `width`. Each point is a block of them, `across` wide and `down` high.
    #[derive(Copy)]
    pub struct MapGrid {
        pub total: u64,
        pub width: u64,
        pub across: u64,
        pub down: u64,
    }
}

impl Default for MapGrid {
    fn default() -> Self {
        Self { total: 0, width: 1, across: 1, down: 1 }
    }
}

impl MapGrid {
    /// With about `points` points at most, whose blocks are square as far as the limits allow.
    pub(super) fn new(total: u64, width: u64, points: u64) -> Self {
        let width = width.clamp(1, total.max(1));
        let (height, side) = (total.div_ceil(width), total.div_ceil(points).saturating_sub(1).isqrt() + 1);
        let down = side.max(height.div_ceil(MAX_ROWS)).min(height.max(1));
        Self { total, width, across: side.max(width.div_ceil(MAX_COLUMNS)).min(width), down }
    }

    pub fn columns(self) -> u32 {
        self.width.div_ceil(self.across) as u32
    }

    pub fn rows(self) -> u32 {
        self.total.div_ceil(self.width).div_ceil(self.down) as u32
    }

    /// All that have a cell. They come first, row by row.
    pub fn points(self) -> Range<u32> {
        let last_row = self.rows().saturating_sub(1);
        let rest = self.total - u64::from(last_row) * self.down * self.width;
        0..last_row * self.columns() + rest.min(self.width).div_ceil(self.across) as u32
    }

    pub fn point_of(self, cell: u64) -> u32 {
        (cell / self.width / self.down * u64::from(self.columns()) + cell % self.width / self.across) as u32
    }

    pub fn first_cell(self, point: u32) -> u64 {
        u64::from(point / self.columns()) * self.down * self.width + u64::from(point % self.columns()) * self.across
    }

    /// A run of cells for each row of a point's block.
    pub(super) fn cells(self, point: u32) -> impl Iterator<Item = Range<usize>> {
        let first = self.first_cell(point);
        let length = self.across.min(self.width - first % self.width);
        // Whole rows follow one another.
        let (runs, length) = if length == self.width { (1, length * self.down) } else { (self.down, length) };
        let starts = (0..runs).map(move |row| first + row * self.width).take_while(move |&start| start < self.total);
        starts.map(move |start| start as usize..self.total.min(start + length) as usize)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::debugger::tests::seeded(100))]

        #[test]
        fn each_cell_is_in_one_point(total in 0..3000_u64, width in 0..700_u64, points in 1..200_u64) {
            let (grid, mut seen) = (MapGrid::new(total, width, points), 0);
            for point in grid.points() {
                prop_assert!(grid.first_cell(point) < total);
                for cell in grid.cells(point).flatten() {
                    prop_assert_eq!(grid.point_of(cell as u64), point);
                    seen += 1;
                }
            }
            prop_assert_eq!(seen, total);
        }
    }
}
