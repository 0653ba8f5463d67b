//! A region as a table of typed values.

use leptos::prelude::*;
use wavestep_core::view::{Cell, GetMemory, MemoryView, Touch};
use web_sys::{KeyboardEvent, MouseEvent};

use super::Memory;
use crate::app::App;
use crate::kit::dom::{self, aria, classes};
use crate::kit::{Scroller, VirtualList, VirtualNode, keyed_rows};
use crate::panels::inspector::{VALUE_FIELD, column_width, columns_in};

/// In pixels, as in the style sheet.
const INDEX_WIDTH: f64 = 76.0;
const SELECTED_CELL: &str = "selected-cell";

/// All that decides how a row looks.
#[derive(PartialEq)]
struct MemoryRow {
    first: u64,
    cell_bytes: u64,
    cells: Vec<Cell>,
    selected: Option<u64>,
}

#[component]
pub(super) fn Table(memory: Memory) -> impl IntoView {
    let scroller = Scroller::default();
    let columns = RwSignal::new(4_u64);
    let answer = App::get().try_watch(move || {
        let ((region, format), rows) = (memory.shown.get()?, scroller.rows.get());
        Some(GetMemory { region, format, cells: rows.start as u64 * columns.get()..rows.end as u64 * columns.get() })
    });
    let view =
        Memo::new(move |_| answer.read().as_ref().and_then(|answer| answer.reply.clone().ok()).unwrap_or_default());
    let width = column_width(move || {
        let shown = answer.read().as_ref().map(|answer| (answer.request.region.clone(), answer.request.format));
        (shown, view.read().cells.iter().map(|cell| cell.value.len()).max().unwrap_or(0))
    });
    let fitting = Memo::new(move |_| u64::from(columns_in(scroller.width.get() - INDEX_WIDTH, width.get())));
    Effect::new(move || columns.set(fitting.get()));
    let row_of = move |cell: u64| (cell / columns.get()) as usize;
    let rows_to = move |end: u64| end.div_ceil(columns.get()) as usize;
    let total = Memo::new(move |_| rows_to(view.read().total));
    let drawn =
        Memo::new(move |_| view.with(|view| rows_to(view.first)..rows_to(view.first + view.cells.len() as u64)));
    let selected = Memo::new(move |_| memory.selected_cell());
    let accessed = Memo::new(move |_| Some(memory.region.read().as_ref()?.last_access? / memory.cell_bytes()));
    Effect::new(move || memory.shown.with(|_| scroller.reveal(0)));
    Effect::new(move || {
        if let Some(cell) = accessed.get() {
            scroller.reveal(row_of(cell));
        }
    });
    Effect::new(move || {
        if let Some(cell) = selected.get() {
            scroller.reveal(row_of(cell));
        }
    });
    let pick = move |row: usize| {
        MemoryRow::pick(&view.read(), row as u64 * columns.get(), columns.get(), memory.cell_bytes(), selected.get())
    };
    let rows = keyed_rows(drawn, pick, MemoryRow::draw);
    let header = move || {
        let cells = move || {
            (0..columns.get())
                .map(|column| view! { <span role="columnheader">{format!("+{column}")}</span> })
                .collect_view()
        };
        view! { <div role="row"><span role="columnheader">"index"</span>{cells}</div> }
    };
    let on_key = move |event: KeyboardEvent| {
        let (cell, columns) = (selected.get_untracked().unwrap_or(0), columns.get_untracked());
        let to = match event.key().as_str() {
            "Enter" => return dom::focus(VALUE_FIELD),
            "ArrowLeft" => Some(cell.saturating_sub(1)),
            "ArrowRight" => Some(cell.saturating_add(1)),
            _ => scroller.row_after(&event, (cell / columns) as usize).map(|row| row as u64 * columns + cell % columns),
        };
        if let Some(cell) = to {
            let last = view.read_untracked().total.saturating_sub(1);
            memory.select(cell.min(last));
        }
    };
    let on_click = move |event: MouseEvent| {
        if let Some(cell) = dom::closest_number(&event, "data-cell") {
            memory.select(cell as u64);
        }
    };
    let active = move || selected.get().filter(|cell| drawn.read().contains(&row_of(*cell))).map(|_| SELECTED_CELL);
    view! {
        <VirtualList
            scroller label="Values" total drawn rows header
            {..} style=("--cell", move || format!("{}px", width.get() as u32))
            aria-activedescendant=active on:click=on_click on:dblclick=|_| dom::focus(VALUE_FIELD) on:keydown=on_key
        />
    }
}

impl MemoryRow {
    fn pick(view: &MemoryView, first: u64, columns: u64, cell_bytes: u64, selected: Option<u64>) -> Option<Self> {
        let cells =
            view.cells.iter().skip(first.checked_sub(view.first)? as usize).take(columns as usize).cloned().collect();
        Some(Self {
            first,
            cell_bytes,
            cells,
            selected: selected.filter(|cell| (first..first + columns).contains(cell)),
        })
    }

    fn draw(&self) -> VirtualNode {
        let cell = |(index, cell): (u64, &Cell)| {
            let is_selected = self.selected == Some(index);
            let (is_read, is_written) = (cell.touch == Some(Touch::Read), cell.touch == Some(Touch::Written));
            let class = classes(&[("read", is_read), ("written", is_written), ("watched", cell.is_watched)]);
            VirtualNode::cell(class)
                .attr("data-cell", index.to_string())
                .attr_if("id", is_selected.then_some(SELECTED_CELL))
                .attr("aria-selected", aria(is_selected))
                .text(cell.value.clone())
        };
        let index = VirtualNode::span("")
            .attr("role", "rowheader")
            .attr("title", format!("offset {:#x}", self.first * self.cell_bytes))
            .text(self.first.to_string());
        VirtualNode::row().child(index).children((self.first..).zip(&self.cells).map(cell))
    }
}
