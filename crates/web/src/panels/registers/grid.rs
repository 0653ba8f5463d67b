//! The vector registers as a grid. Only the rows and the lanes on screen are asked for and drawn.

use std::ops::Range;

use leptos::prelude::*;
use wavestep_core::view::{RegisterType, VectorView};
use web_sys::{KeyboardEvent, MouseEvent};

use super::lanes::{Contents, Lanes, Layout, MOST_LANES};
use super::{Registers, VALUE_FIELD, types};
use crate::app::{App, Setting};
use crate::kit::dom::{self, aria, classes};
use crate::kit::{VirtualList, VirtualNode, keyed_children, redraw_on_change};
use crate::panels::selection::column_width;

/// ARIA counts rows from 1, and the header is one.
const FIRST_ROW_INDEX: usize = 2;
const SELECTED_CELL: &str = "selected-lane";

/// All that decides how a row looks.
#[derive(PartialEq)]
struct RegisterRow {
    vector: VectorView,
    index: usize,
    /// Those of the view, less any that wider columns have pushed off the screen.
    lanes: Range<u32>,
    exec: u64,
    selected_lane: Option<u32>,
    /// The lanes in a line, if they wrap.
    per_line: Option<u32>,
}

#[component]
pub(super) fn Grid(registers: Registers, lanes: Lanes) -> impl IntoView {
    let scroller = lanes.scroller;
    let total = Memo::new(move |_| registers.with(|_, view| Some(view.vector_count)).unwrap_or(0));
    let drawn = Memo::new(move |_| {
        registers.with(|asked, view| Some(asked.rows.start..asked.rows.start + view.vectors.len())).unwrap_or(0..0)
    });
    let lane_count = Memo::new(move |_| registers.with(|_, view| Some(view.lane_count.min(MOST_LANES))).unwrap_or(0));
    fit(registers, lanes, total, lane_count);
    let per_line = Memo::new(move |_| lanes.layout.with(|layout| (layout.lines > 1).then_some(layout.columns)));
    follow(registers, lanes);
    let cursor = Cursor::new(registers, lanes, lane_count);
    let pick = move || {
        let (selected, per_line, on_screen) = (cursor.at.get(), per_line.get(), lanes.on_screen.get());
        let rows = registers.with(|asked, view| {
            let row = |(index, vector): (usize, &VectorView)| RegisterRow {
                vector: vector.clone(),
                index,
                lanes: asked.lanes.start..asked.lanes.end.min(on_screen.end),
                exec: view.exec,
                selected_lane: selected.filter(|(row, _)| *row == index).map(|(_, lane)| lane),
                per_line,
            };
            let rows = (asked.rows.start..).zip(&view.vectors).map(row);
            Some(rows.map(|row| (row.vector.register.name.clone(), row)).collect())
        });
        rows.unwrap_or_default()
    };
    let rows = keyed_children(pick, RegisterRow::draw);
    let header = move || {
        let pick = move || {
            let shown = registers
                .with(|asked, view| Some((asked.lanes.start..asked.lanes.end.min(lane_count.get()), view.exec)))?;
            Some(per_line.get().map_or(shown, |count| (0..count, u64::MAX)))
        };
        redraw_on_change(pick, |(lanes, exec)| header(lanes.clone(), *exec))
    };
    let pixels = move |part: fn(Layout) -> f64| move || format!("{}px", part(lanes.layout.get()) as u32);
    view! {
        <VirtualList
            scroller label="Vector registers" total drawn rows header
            {..} class:wraps=move || per_line.read().is_some()
            class:scrolled-across=move || { scroller.left.get() > 0.0 }
            style=("--cell", pixels(|it| it.cell_width)) style=("--name", pixels(|it| it.name_width))
            style=("--columns", move || lanes.layout.read().columns.to_string())
            aria-activedescendant=move || cursor.at.get().map(|_| SELECTED_CELL)
            on:click=move |event| _ = cursor.click(&event) on:dblclick=|_| dom::focus(VALUE_FIELD)
            on:keydown=move |event| cursor.press(&event)
        />
    }
}

/// In characters. The gap between lanes must be wider than that between the values packed in one.
fn longest_value(vector: &VectorView) -> usize {
    let pointer = |lane: usize| vector.pointers.get(lane)?.as_ref();
    let lengths = vector.values.iter().enumerate().map(|(lane, value)| pointer(lane).unwrap_or(value).len());
    lengths.max().unwrap_or(0) + if vector.register.ty.format().bytes() < 4 { 2 } else { 0 }
}

fn fit(registers: Registers, lanes: Lanes, total: Memo<usize>, lane_count: Memo<u32>) {
    let app = App::get();
    let cell_width = column_width(move || {
        let formats = registers.with(|asked, _| Some((asked.format, asked.choices.clone())));
        let longest = registers.with(|_, view| view.vectors.iter().map(longest_value).max());
        // Other work, or a new run, makes the columns forget how wide they have been.
        let start = (app.source.read().title.clone(), app.status.read().step == 0);
        ((formats, start), longest.unwrap_or(0).max(3))
    });
    lanes.fit(move || {
        let has_aliases = registers.with(|_, view| Some(view.has_aliases))?;
        Some(Contents { registers: total.get(), lanes: lane_count.get(), cell_width: cell_width.get(), has_aliases })
    });
}

/// Keeps the register that a step has written in view, unless the user has selected another to look at.
fn follow(registers: Registers, lanes: Lanes) {
    let active = Memo::new(move |_| registers.with(|_, view| view.active_row));
    Effect::new(move || {
        if let Some(row) = active.get().filter(|_| untrack(|| registers.selected().1.is_none())) {
            lanes.scroller.reveal(row);
        }
    });
}

/// The selected cell. The selection names a register, which the page knows only for the rows on screen.
#[derive(Clone, Copy)]
struct Cursor {
    at: Memo<Option<(usize, u32)>>,
    /// The cell that the user moved to, and whether its register's name is still to be looked up.
    wanted: RwSignal<(usize, u32, bool)>,
    lanes: Lanes,
    lane_count: Memo<u32>,
    selection: Setting,
}

impl Cursor {
    fn new(registers: Registers, lanes: Lanes, lane_count: Memo<u32>) -> Self {
        let wanted = RwSignal::new((0, 0, false));
        let name_in = move |row: usize| {
            registers
                .with(|asked, view| Some(view.vectors.get(row.checked_sub(asked.rows.start)?)?.register.name.clone()))
        };
        Effect::new(move || {
            let (row, lane, true) = wanted.get() else { return };
            if let Some(name) = name_in(row) {
                wanted.set((row, lane, false));
                registers.selection.set(&format!("{name} {lane}"));
            }
        });
        let at = Memo::new(move |_| {
            let (name, lane) = registers.selected();
            let lane = lane.filter(|lane| registers.with(|asked, _| Some(asked.lanes.contains(lane))) == Some(true))?;
            let mut rows = [wanted.get().0].into_iter().chain(registers.with(|asked, _| Some(asked.rows.clone()))?);
            Some((rows.find(|row| name_in(*row).as_ref() == Some(&name))?, lane))
        });
        Self { at, wanted, lanes, lane_count, selection: registers.selection }
    }

    fn click(self, event: &MouseEvent) -> Option<()> {
        let lane = dom::closest_number(event, "data-lane")? as u32;
        self.wanted.set((dom::closest_number(event, "aria-rowindex")?.checked_sub(FIRST_ROW_INDEX)?, lane, true));
        Some(())
    }

    fn press(self, event: &KeyboardEvent) {
        let (wanted_row, wanted_lane, _) = self.wanted.get_untracked();
        let (row, lane) = self.at.get_untracked().unwrap_or((wanted_row, wanted_lane));
        let (row, lane) = match event.key().as_str() {
            "Enter" => return dom::focus(VALUE_FIELD),
            "Escape" => return self.selection.set(""),
            "ArrowLeft" => (row, lane.saturating_sub(1)),
            "ArrowRight" => (row, (lane + 1).min(self.lane_count.get_untracked().saturating_sub(1))),
            _ => match self.lanes.scroller.row_after(event, row) {
                Some(row) => (row, lane),
                None => return,
            },
        };
        event.prevent_default();
        self.wanted.set((row, lane, true));
        self.lanes.scroller.reveal(row);
        self.lanes.reveal(lane);
    }
}

impl RegisterRow {
    fn draw(&self) -> VirtualNode {
        let cell = |(lane, value): (u32, &String)| {
            let is_selected = self.selected_lane == Some(lane);
            let class = classes(&[
                ("inactive", self.exec >> lane & 1 == 0),
                ("written", self.vector.just_written >> lane & 1 == 1),
                ("watched", self.vector.watched >> lane & 1 == 1),
            ]);
            let pointer = self.vector.pointers.get((lane - self.lanes.start) as usize).cloned().flatten();
            VirtualNode::cell(class)
                .attr("data-lane", lane.to_string())
                .attr_if("title", pointer.as_ref().map(|_| format!("0x{value}")))
                .attr_if("id", is_selected.then_some(SELECTED_CELL))
                .attr("aria-selected", aria(is_selected))
                .text(pointer.unwrap_or_else(|| value.clone()))
        };
        let line_starts = self.per_line.map(|count| (0..self.vector.values.len()).step_by(count as usize));
        let line_starts: String = line_starts.into_iter().flatten().map(|lane| format!("{lane}\n")).collect();
        let cells = self.lanes.clone().zip(&self.vector.values).map(cell);
        let ty = self.vector.register.ty;
        let name = VirtualNode::span("")
            .attr("role", "rowheader")
            .attr("title", types::explanation(ty))
            .children(super::name(&self.vector.register))
            .child(VirtualNode::span("type").text(types::label(ty)));
        VirtualNode::row()
            .class(if ty == RegisterType::HighHalf { "high-half" } else { "" })
            .attr("data-register", self.vector.register.name.clone())
            .attr("aria-rowindex", (self.index + FIRST_ROW_INDEX).to_string())
            .child(name)
            .child(VirtualNode::span("line-starts").attr("aria-hidden", "true").text(line_starts))
            .child(
                VirtualNode::new("div").class("lanes").style("--first", self.lanes.start.to_string()).children(cells),
            )
    }
}

fn header(lanes: Range<u32>, exec: u64) -> AnyView {
    let cell = |lane: u32| {
        view! {
            <span role="columnheader" class:inactive={exec >> lane & 1 == 0}>
                {lane}
            </span>
        }
    };
    view! {
        <div role="row" aria-rowindex="1">
            <span role="columnheader">"lane"</span>
            <span class="line-starts" />
            <div class="lanes" style=("--first", lanes.start.to_string())>{lanes.clone().map(cell).collect_view()}</div>
        </div>
    }
    .into_any()
}
