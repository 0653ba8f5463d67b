//! How a register's lanes are laid out, and which of them are on screen.

use std::ops::Range;

use leptos::prelude::*;

use crate::kit::Scroller;
use crate::panels::selection::columns_in;

pub const MOST_LANES: u32 = 64;
/// In pixels, as in the style sheet.
const LINE_HEIGHT: f64 = 17.0;
const NAME_WIDTH: f64 = 76.0;
const ALIAS_WIDTH: f64 = 48.0;
const LANE_NUMBER_WIDTH: f64 = 18.0;
/// Each line starts at a multiple of this.
const LANE_STEP: u32 = 4;
/// A pane this tall would rather scroll by a few registers than stand half empty.
const TALL: f64 = 16.0 * LINE_HEIGHT;
const OVERFLOW: f64 = 1.25;

#[derive(Clone, Copy, Default, PartialEq)]
pub struct Layout {
    /// The lanes in a line, and the lines of a register.
    pub columns: u32,
    pub lines: u32,
    /// In pixels.
    pub name_width: f64,
    pub cell_width: f64,
}

/// What the grid has to show.
#[derive(Clone, Copy)]
pub struct Contents {
    pub registers: usize,
    pub lanes: u32,
    pub cell_width: f64,
    pub has_aliases: bool,
}

impl Layout {
    /// A register takes as many lines as show all its lanes, or as leave room for the registers in `height`.
    fn new(contents: Contents, width: f64, height: f64) -> Self {
        let Contents { registers, lanes, cell_width, has_aliases } = contents;
        let fitting = (columns_in(width - NAME_WIDTH - LANE_NUMBER_WIDTH, cell_width) / LANE_STEP).max(1) * LANE_STEP;
        let room = height / LINE_HEIGHT * if height < TALL { 1.0 } else { OVERFLOW } / registers.max(1) as f64;
        let columns = lanes.div_ceil(lanes.div_ceil(fitting).min(room as u32).max(1)).next_multiple_of(LANE_STEP);
        let lines = lanes.div_ceil(columns.max(1)).max(1);
        // With a second line, the alias goes there.
        let name_width = NAME_WIDTH + if has_aliases && lines == 1 { ALIAS_WIDTH } else { 0.0 };
        Self { columns, lines, name_width, cell_width }
    }

    fn fixed_width(self) -> f64 {
        self.name_width + if self.lines > 1 { LANE_NUMBER_WIDTH } else { 0.0 }
    }
}

#[derive(Clone, Copy)]
pub struct Lanes {
    pub scroller: Scroller,
    pub on_screen: Memo<Range<u32>>,
    /// The user would rather scroll through the registers than through the lanes.
    pub shows_all: Signal<bool>,
    pub layout: RwSignal<Layout>,
}

impl Lanes {
    pub fn new(shows_all: Signal<bool>) -> Self {
        let (scroller, layout) = (Scroller::default(), RwSignal::new(Layout::default()));
        let on_screen = Memo::new(move |_| {
            let Layout { lines, cell_width, .. } = layout.get();
            let lane_at = |pixels: f64| (pixels / cell_width.max(1.0)) as u32 / 4 * 4;
            let (left, right) = (scroller.left.get(), scroller.left.get() + scroller.width.get());
            match lines {
                1 => lane_at(left).saturating_sub(4).min(MOST_LANES)..(lane_at(right) + 4).min(MOST_LANES),
                _ => 0..MOST_LANES,
            }
        });
        Self { scroller, on_screen, shows_all, layout }
    }

    /// Keeps the layout fitted to the contents and the room.
    pub fn fit(self, contents: impl Fn() -> Option<Contents> + Send + Sync + 'static) {
        let fitted = Memo::new(move |_| {
            let height = if self.shows_all.get() { f64::INFINITY } else { self.scroller.height.get() };
            Some(Layout::new(contents()?, self.scroller.width.get(), height))
        });
        Effect::new(move || {
            if let Some(layout) = fitted.get() {
                self.layout.set(layout);
                self.scroller.set_row_height(LINE_HEIGHT * f64::from(layout.lines));
            }
        });
    }

    pub fn reveal(self, lane: u32) {
        let layout = self.layout.get_untracked();
        let left = layout.fixed_width() + f64::from(lane % layout.columns.max(1)) * layout.cell_width;
        self.scroller.reveal_across(left..left + layout.cell_width, layout.fixed_width());
    }
}

#[cfg(test)]
mod tests {
    use wasm_bindgen_test::wasm_bindgen_test;

    use super::*;

    #[wasm_bindgen_test]
    fn lanes_wrap_as_far_as_there_is_need_and_room() {
        let contents = Contents { registers: 4, lanes: 64, cell_width: 30.0, has_aliases: false };
        let columns = |height| Layout::new(contents, 600.0, height).columns;
        assert_eq!([0.0, 100.0, 150.0, 220.0, 300.0, f64::INFINITY].map(columns), [64, 64, 32, 24, 16, 16]);
    }
}
