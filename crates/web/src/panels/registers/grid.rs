//! The vector registers as a grid. Only the rows and the lanes on screen are asked for and drawn.

use std::ops::Range;

use leptos::prelude::*;
use wavestep_core::view::VectorView;
use web_sys::{KeyboardEvent, MouseEvent};

use super::Registers;
use crate::kit::dom::{self, aria, classes};
use crate::kit::{ROW_HEIGHT, Scroller, VirtualList, VirtualNode, keyed_children, redraw_on_change};
use crate::panels::inspector::{VALUE_FIELD, column_width, columns_in};

const MOST_LANES: u32 = 64;
/// In pixels, as in the style sheet.
const NAME_WIDTH: f64 = 92.0;
const LANE_NUMBER_WIDTH: f64 = 22.0;
/// ARIA counts rows from 1, and the header is one.
const FIRST_ROW_INDEX: usize = 2;
const SELECTED_CELL: &str = "selected-lane";

/// Which lanes are on screen.
#[derive(Clone, Copy)]
pub(super) struct Lanes {
    pub scroller: Scroller,
    pub on_screen: Memo<Range<u32>>,
    /// Each register takes several lines, and shows all its lanes.
    pub wraps: Signal<bool>,
    cell_width: RwSignal<f64>,
}

impl Lanes {
    pub fn new(wraps: Signal<bool>) -> Self {
        let (scroller, cell_width) = (Scroller::default(), RwSignal::new(64.0));
        let on_screen = Memo::new(move |_| {
            let lane_at = |pixels: f64| (pixels / cell_width.get()) as u32 / 4 * 4;
            let (left, right) = (scroller.left.get(), scroller.left.get() + scroller.width.get());
            if wraps.get() {
                0..MOST_LANES
            } else {
                lane_at(left).saturating_sub(4).min(MOST_LANES)..(lane_at(right) + 4).min(MOST_LANES)
            }
        });
        Self { scroller, on_screen, wraps, cell_width }
    }

    pub fn reveal(self, lane: u32) {
        let width = self.cell_width.get_untracked();
        let left = NAME_WIDTH + f64::from(lane) * width;
        self.scroller.reveal_across(left..left + width, NAME_WIDTH);
    }
}

/// All that decides how a row looks.
#[derive(PartialEq)]
struct RegisterRow {
    vector: VectorView,
    index: usize,
    /// It is the last of the operands and results at the top.
    ends_lead: bool,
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
    let per_line = fit_columns(registers, lanes, lane_count);
    let cursor = Cursor::new(registers, lanes, lane_count);
    // Each step brings other registers to the top. A row stays with its register, so that most rows only shift.
    let pick = move || {
        let (selected, per_line, on_screen) = (cursor.at.get(), per_line.get(), lanes.on_screen.get());
        let rows = registers.with(|asked, view| {
            let row = |(index, vector): (usize, &VectorView)| RegisterRow {
                vector: vector.clone(),
                index,
                ends_lead: index + 1 == view.leading_count,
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
            Some(per_line.get().map_or((shown.0, shown.1, false), |count| (0..count, u64::MAX, true)))
        };
        redraw_on_change(pick, |(lanes, exec, wraps)| header(lanes.clone(), *exec, *wraps))
    };
    let columns = Memo::new(move |_| per_line.get().unwrap_or(lane_count.get()));
    view! {
        <VirtualList
            scroller label="Vector registers" total drawn rows header
            {..} class:wraps=lanes.wraps class:scrolled-across=move || { scroller.left.get() > 0.0 }
            style=("--cell", move || format!("{}px", lanes.cell_width.get() as u32))
            style=("--columns", move || columns.get().to_string())
            aria-activedescendant=move || cursor.at.get().map(|_| SELECTED_CELL)
            on:click=move |event| _ = cursor.click(&event) on:dblclick=|_| dom::focus(VALUE_FIELD)
            on:keydown=move |event| cursor.press(&event)
        />
    }
}

/// Sizes the cells and rows, and gives the lanes in a line if they wrap.
fn fit_columns(registers: Registers, lanes: Lanes, lane_count: Memo<u32>) -> Memo<Option<u32>> {
    let width = column_width(move || {
        let longest =
            registers.with(|_, view| view.vectors.iter().flat_map(|vector| &vector.values).map(String::len).max());
        let format = registers.with(|asked, _| Some(asked.format));
        // The gap between lanes must be wider than that between the values packed in one.
        let gap = if format.is_some_and(|format| format.bytes() < 4) { 2 } else { 0 };
        (format, longest.unwrap_or(0) + gap)
    });
    Effect::new(move || lanes.cell_width.set(width.get()));
    let per_line = Memo::new(move |_| {
        let room = lanes.scroller.width.get() - NAME_WIDTH - LANE_NUMBER_WIDTH;
        lanes.wraps.get().then(|| columns_in(room, width.get()).min(lane_count.get().max(1)))
    });
    let lines = Memo::new(move |_| per_line.get().map_or(1, |per_line| lane_count.get().div_ceil(per_line).max(1)));
    Effect::new(move || lanes.scroller.set_row_height(ROW_HEIGHT * f64::from(lines.get())));
    per_line
}

/// The selected cell. The selection names a register, whose row changes as the next instruction's operands move up.
#[derive(Clone, Copy)]
struct Cursor {
    at: Memo<Option<(usize, u32)>>,
    /// The cell that the user moved to, and whether its register's name is still to be looked up.
    wanted: RwSignal<(usize, u32, bool)>,
    lanes: Lanes,
    lane_count: Memo<u32>,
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
        Self { at, wanted, lanes, lane_count }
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
                .attr_if("title", pointer)
                .attr_if("id", is_selected.then_some(SELECTED_CELL))
                .attr("aria-selected", aria(is_selected))
                .text(value.clone())
        };
        let line_starts = self.per_line.map(|count| (0..self.vector.values.len()).step_by(count as usize));
        let line_starts: String = line_starts.into_iter().flatten().map(|lane| format!("{lane}\n")).collect();
        let cells = self.lanes.clone().zip(&self.vector.values).map(cell);
        VirtualNode::row()
            .class(if self.ends_lead { "ends-lead" } else { "" })
            .attr("data-register", self.vector.register.name.clone())
            .attr("aria-rowindex", (self.index + FIRST_ROW_INDEX).to_string())
            .child(VirtualNode::span("").attr("role", "rowheader").children(super::name(&self.vector.register)))
            .child(VirtualNode::span("line-starts").attr("aria-hidden", "true").text(line_starts))
            .child(
                VirtualNode::new("div").class("lanes").style("--first", self.lanes.start.to_string()).children(cells),
            )
    }
}

fn header(lanes: Range<u32>, exec: u64, wraps: bool) -> AnyView {
    let cell = |lane: u32| {
        view! {
            <span role="columnheader" class:inactive={exec >> lane & 1 == 0}>
                {format!("{}{lane}", if wraps { "+" } else { "" })}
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
