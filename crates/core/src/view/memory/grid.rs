//! How a region of any size is laid out on a map of few points.

use std::ops::Range;

use crate::view::message::messages;

/// With more, a single point could be narrower than a pixel.
const MAX_COLUMNS: u64 = 256;
const MAX_ROWS: u64 = 1024;

/// Zooming in stops at so many cells each way.
const SMALLEST_WINDOW: u64 = 8;

messages! {
    /// The map is cut in half so many times each way, and shows the piece that has the cell `around`.
    #[derive(Copy, Default)]
    pub struct Zoom {
        pub level: u32,
        pub around: u64,
    }

    /// A window on `total` cells in rows of `width`: `wide` columns from `left`, and `high` rows from `top`.
    /// Each point is a block of them, `across` wide and `down` high.
    #[derive(Copy)]
    pub struct MapGrid {
        pub total: u64,
        pub width: u64,
        pub left: u64,
        pub top: u64,
        pub wide: u64,
        pub high: u64,
        pub across: u64,
        pub down: u64,
    }
}

impl Default for MapGrid {
    fn default() -> Self {
        Self::new(0, 1, 1, Zoom::default())
    }
}

/// The start and the length of the piece of an axis that has a place.
fn piece(length: u64, level: u32, place: u64) -> (u64, u64) {
    let size = length.div_ceil(1 << level.min(32)).max(SMALLEST_WINDOW);
    let start = place / size * size;
    (start, size.min(length - start))
}

impl MapGrid {
    /// With about `points` points at most, whose blocks are square as far as the limits allow.
    pub(super) fn new(total: u64, width: u64, points: u64, zoom: Zoom) -> Self {
        let (width, around) = (width.clamp(1, total.max(1)), zoom.around.min(total.saturating_sub(1)));
        let (left, wide) = piece(width, zoom.level, around % width);
        let (top, high) = piece(total.div_ceil(width), zoom.level, around / width);
        let side = total.min(wide * high).div_ceil(points).saturating_sub(1).isqrt() + 1;
        let (across, down) = (side.max(wide.div_ceil(MAX_COLUMNS)), side.max(high.div_ceil(MAX_ROWS)));
        Self { total, width, left, top, wide, high, across: across.min(wide), down: down.min(high.max(1)) }
    }

    pub fn can_zoom_in(self) -> bool {
        self.wide.max(self.high) > SMALLEST_WINDOW
    }

    pub fn columns(self) -> u32 {
        self.wide.div_ceil(self.across) as u32
    }

    pub fn rows(self) -> u32 {
        self.high.div_ceil(self.down) as u32
    }

    /// All that have a cell. They come first, row by row.
    pub fn points(self) -> Range<u32> {
        let last_row = self.rows().saturating_sub(1);
        let rest = self.total.saturating_sub(self.first_cell(last_row * self.columns()));
        0..last_row * self.columns() + rest.min(self.wide).div_ceil(self.across) as u32
    }

    /// `None` outside the window.
    pub fn point_of(self, cell: u64) -> Option<u32> {
        let row = (cell / self.width).checked_sub(self.top).filter(|&row| row < self.high && cell < self.total)?;
        let column = (cell % self.width).checked_sub(self.left).filter(|&column| column < self.wide)?;
        Some((row / self.down * u64::from(self.columns()) + column / self.across) as u32)
    }

    pub fn first_cell(self, point: u32) -> u64 {
        let [row, column] = [point / self.columns(), point % self.columns()].map(u64::from);
        (self.top + row * self.down) * self.width + self.left + column * self.across
    }

    /// A run of cells for each row of a point's block.
    pub(super) fn cells(self, point: u32) -> impl Iterator<Item = Range<usize>> {
        let first = self.first_cell(point);
        let length = self.across.min(self.left + self.wide - first % self.width);
        let rows = self.down.min(self.top + self.high - first / self.width);
        // Whole rows follow one another.
        let (runs, length) = if length == self.width { (1, length * rows) } else { (rows, length) };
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
        fn each_cell_of_the_window_is_in_one_point(
            total in 0..3000_u64, width in 0..700_u64, points in 1..200_u64, level in 0..4_u32, around in 0..3000_u64,
        ) {
            let (grid, mut seen) = (MapGrid::new(total, width, points, Zoom { level, around }), 0);
            for point in grid.points() {
                prop_assert!(grid.first_cell(point) < total);
                for cell in grid.cells(point).flatten() {
                    prop_assert_eq!(grid.point_of(cell as u64), Some(point));
                    seen += 1;
                }
            }
            prop_assert_eq!(seen, (0..total).filter_map(|cell| grid.point_of(cell)).count() as u64);
            prop_assert!(level > 0 || seen == total);
            prop_assert!(around >= total || grid.point_of(around).is_some());
        }
    }
}
