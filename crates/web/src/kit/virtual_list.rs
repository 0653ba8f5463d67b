//! A list of any length, of which only the rows on screen exist.
//!
//! Make a [`Scroller`], watch the view of its [`Scroller::rows`], draw those rows as virtual nodes, and give all to [`VirtualList`].

use std::ops::Range;

use leptos::html;
use leptos::prelude::*;
use wasm_bindgen::prelude::*;
use web_sys::{HtmlElement, KeyboardEvent, ResizeObserver};

/// In pixels, as `--row` in the style sheet.
pub const ROW_HEIGHT: f64 = 20.0;
/// Browsers refuse elements that are much taller. In a longer list, a pixel of scrolling moves by more than one.
const TALLEST: f64 = 8_000_000.0;
/// The rows asked for reach this many pixels beyond the screen, and change in steps of as many.
const MARGIN: f64 = 160.0;
/// How far past a row just off screen the list scrolls. The margin must have those rows.
const LOOK_AHEAD: f64 = MARGIN - 3.0 * ROW_HEIGHT;

#[derive(Clone, Copy, Default, PartialEq)]
struct Viewport {
    top: f64,
    left: f64,
    width: f64,
    /// Less the header's.
    height: f64,
}

/// Maps between the scroll position and the position in the whole list.
#[derive(Clone, Copy)]
struct Scale {
    list_height: f64,
    viewport_height: f64,
}

impl Scale {
    fn factor(self) -> f64 {
        ((self.list_height - self.viewport_height) / (TALLEST - self.viewport_height)).max(1.0)
    }
}

#[derive(Clone, Copy)]
pub struct Scroller {
    /// The rows to ask for. They may reach past the end of the list.
    pub rows: Memo<Range<usize>>,
    /// In pixels.
    pub width: Memo<f64>,
    pub height: Memo<f64>,
    pub left: Memo<f64>,
    node: NodeRef<html::Div>,
    viewport: RwSignal<Viewport>,
    total: RwSignal<usize>,
    row_height: RwSignal<f64>,
    /// A row to scroll to as soon as the list has it.
    wanted: RwSignal<Option<usize>>,
}

impl Default for Scroller {
    fn default() -> Self {
        let (viewport, total, row_height) =
            (RwSignal::new(Viewport::default()), RwSignal::new(0), RwSignal::new(ROW_HEIGHT));
        let rows = Memo::new(move |_| {
            let Viewport { top, height, .. } = viewport.get();
            let scale = Scale { list_height: total.get() as f64 * row_height.get(), viewport_height: height };
            rows_around(top * scale.factor(), height, row_height.get())
        });
        let (width, left) = (Memo::new(move |_| viewport.read().width), Memo::new(move |_| viewport.read().left));
        let height = Memo::new(move |_| viewport.read().height);
        Self {
            rows,
            width,
            height,
            left,
            node: NodeRef::new(),
            viewport,
            total,
            row_height,
            wanted: RwSignal::new(None),
        }
    }
}

fn rows_around(top: f64, height: f64, row_height: f64) -> Range<usize> {
    let start = (top / MARGIN).floor() * MARGIN;
    ((start - MARGIN) / row_height) as usize..((start + height + 2.0 * MARGIN) / row_height).ceil() as usize
}

impl Scroller {
    /// Scrolls until the row is on screen, if it is not.
    pub fn reveal(self, row: usize) {
        self.wanted.set(Some(row));
    }

    /// Scrolls sideways until these pixels are on screen, clear of a fixed column on the left.
    pub fn reveal_across(self, pixels: Range<f64>, fixed_width: f64) {
        let Viewport { left, width, .. } = self.viewport.get_untracked();
        let left = left.max(pixels.end - width).min(pixels.start - fixed_width);
        if let Some(node) = self.node.get_untracked() {
            node.set_scroll_left(left as i32);
        }
    }

    pub fn set_row_height(self, pixels: f64) {
        self.row_height.set(pixels);
    }

    /// Where an arrow, page, Home or End key leads from a row. The key is then used up.
    pub fn row_after(self, event: &KeyboardEvent, row: usize) -> Option<usize> {
        let page = (self.viewport.get_untracked().height / self.row_height.get_untracked()) as usize;
        let row = match event.key().as_str() {
            "ArrowDown" => row.saturating_add(1),
            "ArrowUp" => row.saturating_sub(1),
            "PageDown" => row.saturating_add(page),
            "PageUp" => row.saturating_sub(page),
            "Home" => 0,
            "End" => usize::MAX,
            _ => return None,
        };
        event.prevent_default();
        Some(row.min(self.total.get_untracked().checked_sub(1)?))
    }

    fn scale(self) -> Scale {
        Scale {
            list_height: self.total.get() as f64 * self.row_height.get(),
            viewport_height: self.viewport.read().height,
        }
    }

    fn measure(self) {
        let Some(node) = self.node.try_get_untracked().flatten() else { return };
        let header = node.first_element_child().map_or(0, |header| header.client_height());
        let [top, left, width, height] =
            [node.scroll_top(), node.scroll_left(), node.client_width(), node.client_height() - header].map(f64::from);
        let measured = Viewport { top, left, width, height };
        self.viewport.maybe_update(|viewport| std::mem::replace(viewport, measured) != measured);
    }

    /// A row just off screen comes in by a little scrolling; one further away lands in the upper part.
    fn scroll_to(self, row: usize) {
        let (Viewport { top, height, .. }, row_height) = (self.viewport.get(), self.row_height.get());
        let factor = self.scale().factor();
        let (top, y) = (top * factor, row as f64 * row_height);
        if y >= top && y + row_height <= top + height {
            return;
        }
        let is_near = factor == 1.0 && y > top - 2.0 * row_height && y < top + height + 2.0 * row_height;
        let context = LOOK_AHEAD.min((height - row_height) / 2.0);
        let nearest = if y < top { y - context } else { y + row_height + context - height };
        let top = if is_near { nearest } else { y - (height - row_height) / 3.0 };
        if let Some(node) = self.node.get() {
            node.set_scroll_top((top / factor).round() as i32);
        }
        // The margin has the near rows already. The scroll event asks for more, which then come in a later frame.
        if !is_near {
            self.measure();
        }
    }

    fn measure_on_resize(self) {
        let listener = Closure::<dyn Fn()>::new(move || self.measure());
        let observer = ResizeObserver::new(listener.as_ref().unchecked_ref()).unwrap_throw();
        let kept = StoredValue::new_local((observer, listener));
        self.node.on_load(move |node| _ = kept.try_with_value(|(observer, _)| observer.observe(&node)));
        on_cleanup(move || _ = kept.try_with_value(|(observer, _)| observer.disconnect()));
    }
}

/// A scrolling `grid`. Listen on it with `on:`, for all its rows at once.
#[component]
pub fn VirtualList(
    scroller: Scroller,
    label: &'static str,
    #[prop(into)] total: Signal<usize>,
    /// The rows that the view at hand holds.
    #[prop(into)]
    drawn: Signal<Range<usize>>,
    /// From [`keyed_children`](super::keyed_children) or [`keyed_rows`](super::keyed_rows).
    rows: NodeRef<html::Div>,
    /// A row that stays on top.
    #[prop(optional, into)]
    header: ViewFn,
) -> impl IntoView {
    let extent = NodeRef::<html::Div>::new();
    scroller.measure_on_resize();
    Effect::new(move || scroller.total.set(total.get()));
    // One effect, because the list must have its height before it can scroll.
    Effect::new(move || {
        let Some(extent) = extent.get() else { return };
        let height = format!("{}px", scroller.scale().list_height.min(TALLEST) as u32);
        _ = HtmlElement::style(&extent).set_property("height", &height);
        let is_ready = |row: &usize| *row < scroller.total.get() && scroller.viewport.read().height > 0.0;
        if let Some(row) = scroller.wanted.get().filter(is_ready) {
            scroller.wanted.update_untracked(|wanted| *wanted = None);
            untrack(|| scroller.scroll_to(row));
        }
    });
    let offset = Memo::new(move |_| {
        let shift = scroller.viewport.read().top * (1.0 - scroller.scale().factor());
        format!("{}px", (drawn.read().start as f64 * scroller.row_height.get() + shift) as i32)
    });
    view! {
        <div
            node_ref=scroller.node class="virtual" role="grid" tabindex="0" aria-label=label aria-rowcount=total
            on:scroll=move |_| scroller.measure()
        >
            <div class="virtual-header">{header.run()}</div>
            <div node_ref=extent class="virtual-extent">
                <div node_ref=rows class="virtual-rows" style:top=offset />
            </div>
        </div>
    }
}

#[cfg(test)]
mod tests {
    use wasm_bindgen_test::wasm_bindgen_test;

    use super::*;

    #[wasm_bindgen_test]
    fn the_rows_asked_for_cover_the_screen_and_little_more() {
        for top in [0.0, 19.0, 159.0, 160.0, 3_999_987.0] {
            let rows = rows_around(top, 500.0, ROW_HEIGHT);
            assert!(rows.start as f64 * ROW_HEIGHT <= top && rows.end as f64 * ROW_HEIGHT >= top + 500.0);
            assert!(rows.len() <= 50);
        }
    }

    #[wasm_bindgen_test]
    fn the_scrollbar_of_a_very_long_list_ends_at_its_last_row() {
        let scale = Scale { list_height: 1e9, viewport_height: 500.0 };
        assert_eq!(((TALLEST - 500.0) * scale.factor()).round(), 1e9 - 500.0);
        assert_eq!(Scale { list_height: 100.0, viewport_height: 500.0 }.factor(), 1.0);
    }
}
