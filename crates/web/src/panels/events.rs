//! Events: the traps, faults and interrupts of the run. Each leads to its step.

use leptos::prelude::*;
use wavestep_core::view::{EventView, GetEvents};
use web_sys::MouseEvent;

use crate::app::{Answer, App};
use crate::kit::text::grouped;
use crate::kit::{Scroller, VirtualList, VirtualNode, dom, keyed_rows, prose_nodes};

pub fn count() -> Signal<usize> {
    let events = App::get().watch(|| GetEvents { rows: 0..0 });
    Signal::derive(move || events.read().total)
}

pub fn panel() -> AnyView {
    let app = App::get();
    let scroller = Scroller::default();
    let answer = app.try_watch(move || Some(GetEvents { rows: scroller.rows.get() }));
    let window = Memo::new(move |_| {
        let window = |answer: &Answer<GetEvents>| (answer.request.rows.start, answer.reply.clone().unwrap_or_default());
        answer.read().as_ref().map(window).unwrap_or_default()
    });
    let total = Signal::derive(move || window.read().1.total);
    let drawn = Memo::new(move |_| window.with(|(first, view)| *first..first + view.events.len()));
    let event_at = move |row: usize| window.with(|(first, view)| view.events.get(row.checked_sub(*first)?).cloned());
    let rows = keyed_rows(drawn, move |row| Some((row, event_at(row)?)), draw);
    let on_click = move |click: MouseEvent| {
        if let Some(event) = dom::closest_number(&click, "data-row").and_then(|row| untrack(|| event_at(row))) {
            app.visit(event.step, event.wave);
            event.place.iter().for_each(|place| app.show_source(&place.at.file, place.at.line));
        }
    };
    view! {
        <p class="empty" hidden=move || { total.get() > 0 }>"No trap, fault or interrupt so far."</p>
        <VirtualList
            scroller label="Events" total drawn rows
            class:events=true attr:hidden=move || total.get() == 0 on:click=on_click
        />
    }
    .into_any()
}

fn draw((row, EventView { step, text, place, .. }): &(usize, EventView)) -> VirtualNode {
    let label = place.as_ref().map(|place| VirtualNode::span("place").text(format!("{} ", place.label)));
    let quote = place.as_ref().and_then(|place| place.quote.clone());
    let quote = quote.map(|quote| VirtualNode::new("code").class("quote").attr("title", quote.clone()).text(quote));
    let button = VirtualNode::new("button")
        .class("item")
        .attr("data-row", row.to_string())
        .attr("title", text.replace('`', ""))
        .child(VirtualNode::span("dim").text(format!("step {} ", grouped(*step))))
        .children(label.into_iter().chain(quote))
        .children(prose_nodes(text));
    VirtualNode::row().child(VirtualNode::new("div").attr("role", "gridcell").child(button))
}
