//! One instruction's costs, and one of its accesses with the lanes drawn onto banks or cache lines.

use leptos::prelude::*;
use wavestep_core::view::{AccessView, BankGroup, CacheLineView, CostView, Fact, GetCost, LaneMark, Picture, Subject};

use crate::app::App;
use crate::kit::text::counted;
use crate::panels::place;

/// Every so many banks, the axis has a number.
const BANK_TICK: usize = 4;

/// For Profile: the selected or the next instruction if that is an access, else the one that wastes most.
pub(super) fn access_section() -> AnyView {
    let app = App::get();
    let subject = move || app.selected_row().map_or(Subject::Next, Subject::Row);
    let cost = app.watch(move || GetCost { subject: subject(), wants_access: true });
    let contents = move || match cost.get() {
        CostView { place: Some(at), text, access: Some(it), .. } => {
            let row = at.row;
            view! { <p class="clipped">{place::row_link(app, at)} ": " <code>{text}</code></p> {access(app, it, row)} }
                .into_any()
        }
        _ => view! { <p class="dim">"Select a load or a store to see its lanes on the banks or the cache lines."</p> }
            .into_any(),
    };
    view! { <section aria-label="One access"><h3>"One access"</h3> {contents}</section> }.into_any()
}

/// For the Instruction panel.
pub fn cost_section(subject: Signal<Option<Subject>>) -> AnyView {
    let app = App::get();
    let answer = app.try_watch(move || Some(GetCost { subject: subject.get()?, wants_access: false }));
    let cost = Memo::new(move |_| answer.read().as_ref().and_then(|it| it.reply.clone().ok()).unwrap_or_default());
    let fact = |Fact { label, value, .. }| view! { <div><dt class="dim">{label}</dt><dd>{value}</dd></div> };
    let contents = move || {
        let CostView { place, facts, remarks, access: at_hand, .. } = cost.get();
        let row = place.and_then(|place| place.row);
        view! {
            {at_hand.map(|it| access(app, it, row))}
            <p class="dim" hidden=facts.is_empty()>"In all its runs that Profile has counted:"</p>
            <dl class="facts">{facts.into_iter().map(fact).collect_view()}</dl>
            <p class="dim">{remarks.join(" ")}</p>
        }
    };
    let is_empty = move || cost.with(|it| it.facts.is_empty() && it.remarks.is_empty() && it.access.is_none());
    view! { <section aria-label="Cost" hidden=is_empty><h3>"Cost"</h3> {contents}</section> }.into_any()
}

fn access(app: App, AccessView { summary, moment, picture }: AccessView, row: Option<usize>) -> AnyView {
    let go = moment.map(|(step, wave)| {
        let go = move |_| {
            app.visit(step, wave);
            app.select_row(row);
        };
        view! { <button class="link" on:click=go>"Go there"</button> }
    });
    let picture = match picture {
        Picture::Banks { banks, groups } => on_banks(banks, groups),
        Picture::Lines { line_bytes, lines, left_out } => on_lines(line_bytes, lines, left_out),
    };
    view! { <div class="access"><p>{summary} " " {go}</p> {picture}</div> }.into_any()
}

/// In a grid whose columns are banks or bytes. `row` counts from 0.
fn lane_mark(row: u32, LaneMark { first, width, label, title }: LaneMark) -> AnyView {
    view! {
        <span class="lane-mark" class:late={row > 0} title=title style:grid-area=format!("{} / {} / auto / span {width}", row + 1, first + 1)>
            {label}
        </span>
    }
    .into_any()
}

fn described(marks: impl Iterator<Item = String>) -> String {
    marks.collect::<Vec<_>>().join("; ")
}

fn on_banks(banks: u32, groups: Vec<BankGroup>) -> AnyView {
    let tick = |bank: u32| view! { <span style:grid-column=format!("{} / span {BANK_TICK}", bank + 1)>{bank}</span> };
    let group = |BankGroup { title, has_conflict, marks }| {
        let label = described(marks.iter().map(|(_, mark)| mark.title.clone()));
        view! {
            <p class="caption" class:conflict=has_conflict>{title}</p>
            <div class="track" role="img" aria-label=label>
                {marks.into_iter().map(|(cycle, mark)| lane_mark(cycle, mark)).collect_view()}
            </div>
        }
    };
    view! {
        <div class="banks" style=("--columns", banks.to_string())>
            <p class="caption">"Banks across, and cycles down. Each box is a lane."</p>
            <div class="axis" aria-hidden="true">{(0..banks).step_by(BANK_TICK).map(tick).collect_view()}</div>
            {groups.into_iter().map(group).collect_view()}
        </div>
    }
    .into_any()
}

fn on_lines(line_bytes: u32, lines: Vec<CacheLineView>, left_out: u32) -> AnyView {
    let line = |CacheLineView { start, used, marks }| {
        let label = described(marks.iter().map(|mark| mark.title.clone()));
        view! {
            <span class="start clipped">{start}</span>
            <div class="track" role="img" aria-label=label>{marks.into_iter().map(|it| lane_mark(0, it)).collect_view()}</div>
            <span class="used">{used}</span>
        }
    };
    view! {
        <p class="caption">{format!("Each row is a cache line of {line_bytes} bytes, with the lanes that use it.")}</p>
        <div class="cache-lines" style=("--columns", line_bytes.to_string())>{lines.into_iter().map(line).collect_view()}</div>
        <p class="caption" hidden={left_out == 0}>"and " {counted(left_out.into(), "more line")}</p>
    }
    .into_any()
}
