//! The list of breakpoints and watchpoints.

use leptos::prelude::*;
use wavestep_core::session::protocol::{
    BreakpointView, ClearStops, GetStops, ToggleBreakpoint, ToggleWatchpoint, WatchpointView,
};

use crate::app::App;
use crate::kit::{Icon, IconButton};

pub fn count() -> Signal<usize> {
    let stops = App::get().watch(|| GetStops);
    Signal::derive(move || stops.with(|stops| stops.breakpoints.len() + stops.watchpoints.len()))
}

pub fn panel() -> AnyView {
    let app = App::get();
    let stops = app.watch(|| GetStops);
    let breakpoint = move |BreakpointView { row, label, .. }| {
        view! {
            <li class="entry">
                <IconButton
                    icon=Icon::Close label=format!("Remove the breakpoint at {label}")
                    on:click=move |_| app.send(ToggleBreakpoint { row })
                />
                <button class="item mono" on:click=move |_| app.select_row(Some(row))>{label}</button>
            </li>
        }
    };
    let watchpoint = move |WatchpointView { place, label }| {
        let remove = move |_| app.send(ToggleWatchpoint { place: place.clone() });
        view! {
            <li class="entry">
                <IconButton icon=Icon::Close label=format!("Stop watching {label}") on:click=remove />
                <span class="item mono">"writes to " {label}</span>
            </li>
        }
    };
    let is_empty = move || stops.with(|stops| stops.breakpoints.is_empty() && stops.watchpoints.is_empty());
    view! {
        <p class="empty" hidden=move || !is_empty()>
            "Click left of an instruction, or its line's number, to stop there. Or select a value and watch it."
        </p>
        <div class="scroll stops" hidden=is_empty>
            <ul>
                {move || stops.get().breakpoints.into_iter().map(breakpoint).collect_view()}
                {move || stops.get().watchpoints.into_iter().map(watchpoint).collect_view()}
            </ul>
            <button class="link" on:click=move |_| app.send(ClearStops)>"Remove all"</button>
        </div>
    }
    .into_any()
}
