//! The list of breakpoints and watchpoints, each with its condition.

use leptos::prelude::*;
use wavestep_core::view::{ClearStops, GetStops, RemoveStop, RunCommand, SetCondition, StopKind, StopView};

use crate::app::App;
use crate::kit::{Icon, IconButton, TextField, prose};

pub fn count() -> Signal<usize> {
    let stops = App::get().watch(|| GetStops);
    Signal::derive(move || stops.read().len())
}

pub fn panel() -> AnyView {
    let app = App::get();
    let stops = app.watch(|| GetStops);
    let is_empty = move || stops.read().is_empty();
    // A row outlasts a change of its condition, or the field would lose the focus.
    let key = |stop: &StopView| StopView { condition: String::new(), error: None, ..stop.clone() };
    view! {
        <p class="empty" hidden=move || !is_empty()>
            "Click left of an instruction, or its line's number, to stop there. Or select a value and watch it."
        </p>
        <ul class="scroll stops" hidden=is_empty>
            <For each=move || stops.get() key=key children=move |stop| item(app, stop, stops) />
        </ul>
        <div class="toolbar stops-tools">
            <button
                class="link" title="Click again for the next one" on:click=move |_| app.go(RunCommand::RunToNonFinite)
            >
                "Run to the first NaN or infinity"
            </button>
            <span class="spacer" />
            <button class="link" hidden=is_empty on:click=move |_| app.send(ClearStops)>"Remove all"</button>
        </div>
    }
    .into_any()
}

fn item(
    app: App,
    StopView { id, kind, label, row, source, .. }: StopView,
    stops: ReadSignal<Vec<StopView>>,
) -> AnyView {
    let id = StoredValue::new(id);
    let condition = (kind != StopKind::Lost).then(|| condition(app, id.get_value(), kind, &label, stops));
    let (removal, text) = match kind {
        StopKind::Breakpoint => (format!("Remove the breakpoint at {label}"), label),
        StopKind::Watchpoint => (format!("Stop watching {label}"), format!("writes to {label}")),
        StopKind::Lost => (format!("Remove the {label}"), format!("Gone with its instruction: {label}")),
    };
    let text = if row.is_some() || source.is_some() {
        view! { <button class="item mono" on:click=move |_| super::stack::show(app, row, source.as_ref())>{text}</button> }
            .into_any()
    } else {
        view! { <span class="item mono" class:warning=kind == StopKind::Lost>{text}</span> }.into_any()
    };
    view! {
        <li class="entry">
            <IconButton icon=Icon::Close label=removal on_click=move || app.send(RemoveStop { id: id.get_value() }) />
            {text}
            {condition}
        </li>
    }
    .into_any()
}

fn condition(app: App, id: String, kind: StopKind, label: &str, stops: ReadSignal<Vec<StopView>>) -> AnyView {
    let own = id.clone();
    let state = Memo::new(move |_| {
        let stops = stops.read();
        stops.iter().find(|stop| stop.id == own).map(|it| (it.condition.clone(), it.error.clone())).unwrap_or_default()
    });
    let example = if kind == StopKind::Watchpoint { "if… value > 100" } else { "if… wave == 3 && lane == 5" };
    let error = move || state.get().1.map(|error| view! { <p role="alert">{prose(&error)}</p> });
    view! {
        <TextField
            label=format!("Condition for {label}") value=Signal::derive(move || state.get().0) placeholder=example
            on_change=move |text| app.send(SetCondition { id: id.clone(), text })
        />
        {error}
    }
    .into_any()
}
