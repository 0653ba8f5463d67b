//! A region as a table of typed values, in the rows of its shape or in as many columns as fit.

use leptos::prelude::*;
use wavestep_core::view::{Cell, GetMemoryRows, RegionView, RunCommand, Touch};
use web_sys::{KeyboardEvent, MouseEvent};

use super::state::Memory;
use crate::kit::dom::{self, aria, classes};
use crate::kit::{Scroller, VirtualList, VirtualNode, keyed_rows};
use crate::panels::selection::{column_width, columns_in};

/// The `id` of the field that edits the selected value.
pub const VALUE_FIELD: &str = "memory-value";
/// In pixels, as in the style sheet.
const INDEX_WIDTH: f64 = 64.0;
const SELECTED_CELL: &str = "selected-cell";
/// Longer rows would be wider than a browser allows, and are wrapped.
const LONGEST_ROW: u64 = 1 << 16;
/// The columns asked for change in steps of this many.
const COLUMN_STEP: u64 = 4;

/// All that decides how a row looks.
#[derive(PartialEq)]
struct MemoryRow {
    label: String,
    /// That of its first value.
    name: String,
    /// The index of the first of `cells`, and its column.
    first: u64,
    first_column: u64,
    cells: Vec<Cell>,
    selected: Option<u64>,
}

/// Whether rows of so many bytes are those of a buffer's shape.
fn is_in_shape(region: &RegionView, row_bytes: u64) -> bool {
    matches!(region.shape.0[..], [_, .., last] if last * u64::from(region.format.bytes()) == row_bytes)
}

#[component]
pub(super) fn Table(memory: Memory) -> impl IntoView {
    let scroller = Scroller::default();
    let (fitting, cell_width) = (RwSignal::new(4_u64), RwSignal::new(64.0));
    let chosen = Memo::new(move |_| memory.width.get().filter(|&width| width <= LONGEST_ROW));
    let width = Memo::new(move |_| chosen.get().unwrap_or_else(|| fitting.get()));
    let window = Memo::new(move |_| {
        let column_at = |pixels: f64| (pixels / cell_width.get()) as u64 / COLUMN_STEP * COLUMN_STEP;
        let (left, width) = (scroller.left.get(), width.get());
        let end = (column_at(left + scroller.width.get()) + COLUMN_STEP).min(width);
        let rows = scroller.rows.get();
        (width, rows.start as u64..rows.end as u64, column_at(left).saturating_sub(COLUMN_STEP).min(end)..end)
    });
    let answer = memory.app.try_watch(move || {
        let ((region, format), (width, rows, columns)) = (memory.shown.get()?, window.get());
        Some(GetMemoryRows { region, format, width, rows, columns })
    });
    let view =
        Memo::new(move |_| answer.read().as_ref().and_then(|it| Some((it.request.clone(), it.reply.clone().ok()?))));
    let widest = column_width(move || {
        let Some((asked, rows)) = &*view.read() else { return (None, 0) };
        let longest = rows.iter().flatten().map(|cell| cell.value.len()).max().unwrap_or(0);
        (Some((asked.region.clone(), asked.format)), longest.max(asked.width.to_string().len()).max(3))
    });
    let room = Memo::new(move |_| u64::from(columns_in(scroller.width.get() - INDEX_WIDTH, widest.get())));
    Effect::new(move || fitting.set(room.get()));
    let total = Memo::new(move |_| memory.cell_count().div_ceil(width.get()) as usize);
    let drawn = Memo::new(move |_| {
        let Some((asked, rows)) = &*view.read() else { return 0..0 };
        let first = asked.rows.start as usize;
        first.min(total.get())..(first + rows.len()).min(total.get())
    });
    let has_shape = Memo::new(move |_| {
        memory.region.read().as_ref().is_some_and(|region| is_in_shape(region, width.get() * memory.cell_bytes()))
    });
    let selected = Memo::new(move |_| memory.selected_cell());
    let accessed = Memo::new(move |_| Some(memory.region.read().as_ref()?.last_access? / memory.cell_bytes()));
    // In the next frame, when the rows have their width.
    let reveal_column = move |column: u64| {
        request_animation_frame(move || {
            let Some(pixels) = cell_width.try_get_untracked() else { return };
            let left = INDEX_WIDTH + column as f64 * pixels;
            scroller.reveal_across(left..left + pixels, INDEX_WIDTH);
        });
    };
    let reveal = move |cell: u64| {
        scroller.reveal((cell / width.get()) as usize);
        reveal_column(cell % width.get());
    };
    // Wider cells must not push the selected one out of sight.
    Effect::new(move || {
        let (width, _, columns) = window.get_untracked();
        let column = selected.get_untracked().map(|cell| cell % width).filter(|column| columns.contains(column));
        cell_width.set(widest.get());
        column.into_iter().for_each(reveal_column);
    });
    // While the user traces the selected value, that stays in view.
    let is_tracing = move || selected.get_untracked().is_some() && memory.app.setting_now("dock") == "origin";
    Effect::new(move || memory.shown.with(|_| scroller.reveal(0)));
    Effect::new(move || accessed.get().filter(|_| !is_tracing()).into_iter().for_each(reveal));
    Effect::new(move || selected.get().into_iter().for_each(reveal));
    let pick = move |row: usize| {
        let (view, region) = (view.read(), memory.region.read());
        let ((asked, rows), region) = (view.as_ref()?, region.as_ref()?);
        let (start, cells) = (row as u64 * asked.width, rows.get(row.checked_sub(asked.rows.start as usize)?)?.clone());
        let (offset, first) = (start * u64::from(asked.format.bytes()), start + asked.columns.start);
        let mut places = region.shape.coordinates(offset / u64::from(region.format.bytes()));
        places.pop();
        let places: Vec<_> = places.iter().map(u64::to_string).collect();
        Some(MemoryRow {
            label: match region.listed_from {
                Some(first) => format!("{:04X}", first + offset),
                None if !region.is_buffer => format!("{offset:#x}"),
                None if has_shape.get() => places.join(","),
                None => start.to_string(),
            },
            name: region.name_at(offset),
            first,
            first_column: asked.columns.start,
            selected: selected.get().filter(|cell| (first..first + cells.len() as u64).contains(cell)),
            cells,
        })
    };
    let rows = keyed_rows(drawn, pick, MemoryRow::draw);
    let columns = Memo::new(move |_| view.read().as_ref().map_or(0..0, |(asked, _)| asked.columns.clone()));
    // A buffer counts in elements, and all other memory in bytes.
    let counting = Memo::new(move |_| match memory.region.read().as_ref().is_some_and(|region| region.is_buffer) {
        true => (if has_shape.get() { "row" } else { "index" }, None),
        false => ("offset", Some(memory.cell_bytes())),
    });
    let header = move || {
        let cell = move |column: u64| {
            let text = match counting.get() {
                (_, Some(bytes)) => format!("+{:x}", column * bytes),
                ("row", _) => column.to_string(),
                _ => format!("+{column}"),
            };
            view! { <span role="columnheader">{text}</span> }
        };
        view! {
            <div role="row" style=("--first", move || columns.read().start.to_string())>
                <span role="columnheader">{move || counting.get().0}</span>
                {move || columns.get().map(cell).collect_view()}
            </div>
        }
    };
    let on_key = move |event: KeyboardEvent| {
        let (cell, width) = (selected.get_untracked().unwrap_or(0), width.get_untracked());
        let to = match event.key().as_str() {
            "Enter" => return dom::focus(VALUE_FIELD),
            "ArrowLeft" => Some(cell.saturating_sub(1)),
            "ArrowRight" => Some(cell.saturating_add(1)),
            _ => scroller.row_after(&event, (cell / width) as usize).map(|row| row as u64 * width + cell % width),
        };
        if let Some(cell) = to {
            event.prevent_default();
            memory.select(cell.min(untrack(|| memory.cell_count()).saturating_sub(1)));
        }
    };
    let on_click = move |event: MouseEvent| {
        let Some(index) = dom::closest_number(&event, "data-cell").map(|index| index as u64) else { return };
        memory.select(index);
        let wrong = view.with_untracked(|view| {
            let (asked, rows) = view.as_ref()?;
            let row = rows.get((index / asked.width).checked_sub(asked.rows.start)? as usize)?;
            let cell = row.get((index % asked.width).checked_sub(asked.columns.start)? as usize)?;
            cell.is_wrong.then_some(cell.location)
        });
        wrong.into_iter().for_each(|location| memory.app.trace(RunCommand::WhoWroteLast(location)));
    };
    let is_drawn = move |cell: &u64| {
        drawn.read().contains(&((cell / width.get()) as usize)) && columns.read().contains(&(cell % width.get()))
    };
    view! {
        <VirtualList
            scroller label="Values" total drawn rows header
            {..} style=("--cell", move || format!("{}px", cell_width.get() as u32))
            style=("--columns", move || width.get().to_string()) class:scrolled-across=move || { scroller.left.get() > 0.0 }
            aria-activedescendant=move || selected.get().filter(is_drawn).map(|_| SELECTED_CELL)
            on:click=on_click on:dblclick=|_| dom::focus(VALUE_FIELD) on:keydown=on_key
        />
    }
}

impl MemoryRow {
    fn draw(&self) -> VirtualNode {
        let cell = |(index, cell): (u64, &Cell)| {
            let is_selected = self.selected == Some(index);
            let (is_read, is_written) = (cell.touch == Some(Touch::Read), cell.touch == Some(Touch::Written));
            let marks = [("wrong", cell.is_wrong), ("unwritten", cell.is_unwritten), ("input", cell.is_input)];
            let touches = [("read", is_read), ("written", is_written), ("watched", cell.is_watched)];
            let notes = marks.iter().zip(["ends up wrong", "never written", "fed the traced value"]);
            let notes: Vec<_> = notes.filter(|(mark, _)| mark.1).map(|(_, note)| note).collect();
            VirtualNode::cell(classes(&[touches, marks].concat()))
                .attr("data-cell", index.to_string())
                .attr_if("id", is_selected.then_some(SELECTED_CELL))
                .attr_if("title", (!notes.is_empty()).then(|| notes.join(", ")))
                .attr("aria-selected", aria(is_selected))
                .text(cell.value.clone())
        };
        let index =
            VirtualNode::span("").attr("role", "rowheader").attr("title", self.name.clone()).text(self.label.clone());
        let row = VirtualNode::row().style("--first", self.first_column.to_string());
        row.child(index).children((self.first..).zip(&self.cells).map(cell))
    }
}
