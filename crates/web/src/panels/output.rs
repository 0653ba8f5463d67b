//! Output: what kernels have printed. Each row leads to its wave, lane and step, and those that lie ahead are faint.

use leptos::prelude::*;
use wavestep_core::view::{ExportOutput, GetOutput, PrintedView};
use web_sys::MouseEvent;

use crate::app::{Answer, App};
use crate::kit::text::grouped;
use crate::kit::{Icon, IconButton, Scroller, VirtualList, VirtualNode, dom, keyed_rows};

pub fn count() -> Signal<usize> {
    let output = App::get().watch(|| GetOutput { rows: 0..0 });
    Signal::derive(move || output.read().printed)
}

pub fn panel() -> AnyView {
    let app = App::get();
    let scroller = Scroller::default();
    let answer = app.try_watch(move || Some(GetOutput { rows: scroller.rows.get() }));
    let window = Memo::new(move |_| {
        let window = |answer: &Answer<GetOutput>| (answer.request.rows.start, answer.reply.clone().unwrap_or_default());
        answer.read().as_ref().map(window).unwrap_or_default()
    });
    let total = Signal::derive(move || window.read().1.total);
    let printed = Memo::new(move |_| window.read().1.printed);
    let drawn = Memo::new(move |_| window.with(|(first, view)| *first..first + view.calls.len()));
    let call_at = move |row: usize| window.with(|(first, view)| view.calls.get(row.checked_sub(*first)?).cloned());
    let rows = keyed_rows(drawn, move |row| Some((row, call_at(row)?, row >= window.read().1.printed)), draw);
    Effect::new(move || scroller.reveal(printed.get().saturating_sub(1)));
    let on_click = move |click: MouseEvent| {
        if let Some(call) = dom::closest_number(&click, "data-row").and_then(|row| untrack(|| call_at(row))) {
            app.set("instruction.lane", &call.lane.to_string());
            app.visit(call.step, call.wave);
        }
    };
    let left_out = move || {
        let count = window.read().1.left_out;
        (count > 0).then(|| format!("{} later calls were not kept.", grouped(count)))
    };
    view! {
        <p class="empty" hidden=move || { total.get() > 0 }>"Nothing has been printed so far."</p>
        <div class="output" hidden=move || total.get() == 0>
            <div class="fill">
                <VirtualList scroller label="Output" total drawn rows class:events=true on:click=on_click />
                <span class="warning">{left_out}</span>
            </div>
            <IconButton icon=Icon::Save label="Save as text" on_click=move || app.download(ExportOutput) />
        </div>
    }
    .into_any()
}

fn draw((row, call, is_ahead): &(usize, PrintedView, bool)) -> VirtualNode {
    let stream = if call.is_stderr { "stderr, " } else { "" };
    let when = if *is_ahead { "not yet: " } else { "" };
    let button = VirtualNode::new("button")
        .class(if *is_ahead { "item ahead" } else { "item" })
        .attr("data-row", row.to_string())
        .attr("title", call.text.clone())
        .child(VirtualNode::span(if call.is_stderr { "printed stderr" } else { "printed" }).text(call.text.clone()))
        .child(VirtualNode::span("dim").text(format!("{when}{stream}{}, step {}", call.who, grouped(call.step))));
    VirtualNode::row().child(VirtualNode::new("div").attr("role", "gridcell").child(button))
}
