//! The table of variables. Names stay in view while the lanes scroll.

use leptos::html::Div;
use leptos::prelude::*;
use wavestep_core::view::{VariableRow, VariableValues, VariablesView};
use web_sys::{KeyboardEvent, MouseEvent};

use super::choices::Choices;
use crate::kit::dom::{self, aria};
use crate::kit::{ROW_HEIGHT, VirtualNode, keyed_children};
use crate::panels::selection::column_width;

/// In pixels, as in the style sheet.
const NAME_WIDTH: f64 = 168.0;
const INDENT: usize = 12;

/// A row with all that its looks depend on.
#[derive(PartialEq)]
enum Line {
    Header { lane_count: usize, exec: u64, culprit: Option<usize> },
    Variable { index: usize, row: VariableRow, selected: Option<usize>, culprit: Option<usize> },
}

#[component]
pub fn Grid(view: ReadSignal<VariablesView>, choices: Choices) -> impl IntoView {
    let culprit = Memo::new(move |_| view.read().culprit.as_ref().map(|culprit| culprit.0));
    let lines = keyed_children(
        move || {
            let (view, selected) = (view.read(), choices.selected());
            let culprit = view.culprit.as_ref().map(|culprit| culprit.0);
            let header = Line::Header { lane_count: view.lane_count, exec: view.exec, culprit };
            let rows = view.rows.iter().enumerate().map(|(index, row)| {
                let selected = selected.as_ref().filter(|it| it.0 == row.path).map(|it| it.1);
                (row.path.clone(), Line::Variable { index, row: row.clone(), selected, culprit })
            });
            [(String::new(), header)].into_iter().chain(rows).collect()
        },
        draw,
    );
    let cell_width = column_width(move || {
        let longest = |row: &VariableRow| match &row.values {
            VariableValues::Lanes(texts) => texts.iter().flatten().map(String::len).max(),
            _ => None,
        };
        ((), view.read().rows.iter().filter_map(longest).max().unwrap_or(0))
    });
    // The lane that the user has picked, else the one that the run has stopped for.
    let lane = Memo::new(move |_| {
        let picked = choices.selected().map(|it| it.1).filter(|_| view.read().selected.is_some());
        picked.or(culprit.get()).unwrap_or(view.read().exec.trailing_zeros() as usize % 64)
    });
    let scroller = NodeRef::<Div>::new();
    let span = Memo::new(move |_| (lane.get() as f64 * cell_width.get(), cell_width.get()));
    Effect::new(move || {
        let (Some(element), (left, width)) = (scroller.get(), span.get()) else { return };
        request_animation_frame(move || {
            let (room, first) = (f64::from(element.client_width()) - NAME_WIDTH, f64::from(element.scroll_left()));
            if left < first || left + width > first + room {
                element.set_scroll_left((left - (room / width / 2.0).floor() * width) as i32);
            }
        });
    });
    let row_at = move |index: usize| view.read_untracked().rows.get(index).cloned();
    let on_click = move |event: MouseEvent| {
        let Some(row) = dom::closest_number(&event, "data-row").and_then(row_at) else { return };
        if let Some(is_open) = row.is_open.filter(|_| dom::is_within(&event, "[role=rowheader]")) {
            choices.set_open(&row.path, !is_open);
        }
        choices.select(&row.path, dom::closest_number(&event, "data-lane").unwrap_or(lane.get_untracked()));
    };
    let on_key = move |event: KeyboardEvent| {
        let (selected, lane) = untrack(|| (choices.selected(), lane.get()));
        let find = |path: String| view.read_untracked().rows.iter().position(|row| row.path == path);
        let (index, last_lane) = (selected.and_then(|it| find(it.0)), view.read_untracked().lane_count.max(1) - 1);
        let (index, lane) = match (event.key().as_str(), index) {
            ("ArrowDown" | "ArrowUp" | "ArrowLeft" | "ArrowRight", None) => (0, lane),
            ("ArrowDown", Some(index)) => (index + 1, lane),
            ("ArrowUp", Some(index)) => (index.saturating_sub(1), lane),
            ("ArrowLeft", Some(index)) => (index, lane.saturating_sub(1)),
            ("ArrowRight", Some(index)) => (index, last_lane.min(lane + 1)),
            ("Home", Some(index)) => (index, 0),
            ("End", Some(index)) => (index, last_lane),
            ("Enter" | " ", Some(index)) => {
                if let Some(VariableRow { path, is_open: Some(is_open), .. }) = row_at(index) {
                    choices.set_open(&path, !is_open);
                }
                (index, lane)
            }
            _ => return,
        };
        event.prevent_default();
        if let Some((row, element)) = row_at(index).zip(scroller.get_untracked()) {
            choices.select(&row.path, lane);
            let top = (index as f64 * ROW_HEIGHT) as i32;
            let lowest = top + 2 * ROW_HEIGHT as i32 - element.client_height();
            element.set_scroll_top(element.scroll_top().max(lowest).min(top));
        }
    };
    view! {
        <div
            node_ref=scroller class="scroll" role="treegrid" aria-label="Variables" tabindex="0"
            on:click=on_click on:keydown=on_key
        >
            <div
                node_ref=lines role="rowgroup" style=("--cell", move || format!("{}px", cell_width.get()))
                style=("--lanes", move || view.read().lane_count.to_string())
            />
        </div>
    }
}

fn draw(line: &Line) -> VirtualNode {
    match *line {
        Line::Header { lane_count, exec, culprit } => {
            let heading = |class| VirtualNode::span(class).attr("role", "columnheader");
            let lane = |lane: usize| {
                let class = dom::classes(&[("inactive", exec >> lane & 1 == 0), ("culprit", culprit == Some(lane))]);
                heading(class).text(lane.to_string())
            };
            VirtualNode::row()
                .class("head")
                .child(heading("name".into()).text("lane"))
                .children((0..lane_count).map(lane))
        }
        Line::Variable { index, ref row, selected, culprit } => variable(index, row, selected, culprit),
    }
}

fn variable(index: usize, row: &VariableRow, selected: Option<usize>, culprit: Option<usize>) -> VirtualNode {
    let twisty = row.is_open.map_or("", |is_open| if is_open { "▾" } else { "▸" });
    let name = VirtualNode::span("name")
        .attr("role", "rowheader")
        .attr("title", format!("{} {}", row.type_name, row.name))
        .style("padding-left", format!("{}px", 2 + INDENT * row.depth))
        .child(VirtualNode::span("twisty").attr("aria-hidden", "true").text(twisty))
        .child(VirtualNode::span("label").text(row.name.clone()))
        .child(VirtualNode::span("type").text(row.type_name.clone()));
    let whole = |class: &'static str, text: &String| {
        let cell = VirtualNode::cell(class).attr("aria-selected", aria(selected.is_some()));
        cell.child(VirtualNode::span("value").text(text.clone()))
    };
    let cells = match &row.values {
        VariableValues::Uniform(text) => vec![whole("whole", text)],
        VariableValues::Missing(why) => vec![whole("whole missing", why)],
        VariableValues::Sample { lane, text } => {
            vec![whole("whole", text).child(VirtualNode::span("dim").text(format!(" in lane {lane}")))]
        }
        VariableValues::Lanes(texts) => {
            let cell = |(lane, text): (usize, &Option<String>)| {
                VirtualNode::cell(dom::classes(&[("inactive", text.is_none()), ("culprit", culprit == Some(lane))]))
                    .attr("data-lane", lane.to_string())
                    .attr_if("aria-selected", (selected == Some(lane)).then_some("true"))
                    .attr_if("aria-label", text.is_none().then_some("inactive"))
                    .text(text.clone().unwrap_or_else(|| "–".into()))
            };
            texts.iter().enumerate().map(cell).collect()
        }
    };
    VirtualNode::row()
        .attr("data-row", index.to_string())
        .attr("aria-level", (row.depth + 1).to_string())
        .attr_if("aria-expanded", row.is_open.map(aria))
        .child(name)
        .children(cells)
}
