//! The list of breakpoints and watchpoints.

use leptos::prelude::*;
use wavestep_core::view::{ClearStops, GetStops, RemoveStop, StopKind, StopView};

use crate::app::App;
use crate::kit::{Icon, IconButton};

pub fn count() -> Signal<usize> {
    let stops = App::get().watch(|| GetStops);
    Signal::derive(move || stops.read().len())
}

pub fn panel() -> AnyView {
    let app = App::get();
    let stops = app.watch(|| GetStops);
    let item = move |StopView { id, kind, label, row, .. }| {
        let (removal, text) = match kind {
            StopKind::Breakpoint => (format!("Remove the breakpoint at {label}"), label),
            StopKind::Watchpoint => (format!("Stop watching {label}"), format!("writes to {label}")),
            StopKind::Lost => (format!("Remove the {label}"), format!("Gone with its instruction: {label}")),
        };
        let text = match row {
            Some(_) => {
                view! { <button class="item mono" on:click=move |_| app.select_row(row)>{text}</button> }.into_any()
            }
            None => view! { <span class="item mono" class:warning=kind == StopKind::Lost>{text}</span> }.into_any(),
        };
        view! {
            <li class="entry">
                <IconButton icon=Icon::Close label=removal on_click=move || app.send(RemoveStop { id: id.clone() }) />
                {text}
            </li>
        }
    };
    let is_empty = move || stops.read().is_empty();
    view! {
        <p class="empty" hidden=move || !is_empty()>
            "Click left of an instruction, or its line's number, to stop there. Or select a value and watch it."
        </p>
        <div class="scroll stops" hidden=is_empty>
            <ul><For each=move || stops.get() key=StopView::clone children=item /></ul>
            <button class="link" on:click=move |_| app.send(ClearStops)>"Remove all"</button>
        </div>
    }
    .into_any()
}
