//! Stepping before and after side by side.

use leptos::prelude::*;
use wavestep_core::view::{PairValue, StepPair};
use web_sys::KeyboardEvent;

use super::state::BeforeAfter;
use crate::kit::{Icon, IconButton, TextField};

pub fn stepper(both: BeforeAfter) -> AnyView {
    let is_shown = Memo::new(move |_| both.pair.read().is_some());
    (move || is_shown.get().then(|| untrack(|| controls(both)))).into_any()
}

fn controls(both: BeforeAfter) -> AnyView {
    let BeforeAfter { app, pair, .. } = both;
    let keys = window_event_listener(leptos::ev::keydown, move |event: KeyboardEvent| {
        if matches!(event.key().as_str(), "F10" | "F11") {
            event.prevent_default();
            app.send(if event.shift_key() { StepPair::Back } else { StepPair::Both });
        }
    });
    on_cleanup(move || keys.remove());
    let step = move |how: StepPair| move |_| app.send(how);
    let is_at_start = move || pair.read().as_ref().is_none_or(|pair| !pair.can_step_back);
    let lane = Signal::derive(move || pair.read().as_ref().map(|pair| pair.lane.to_string()).unwrap_or_default());
    let set_lane = Callback::new(move |text: String| both.lane.set(text.trim().parse().ok()));
    let state = move |side: usize| move || pair.read().as_ref().map(|pair| pair.states[side].clone());
    let value = |PairValue { name, values: [before, after], difference }| {
        view! {
            <tr class:differs=!difference.is_empty()>
                <th scope="row">{name}</th><td>{before}</td><td>{after}</td><td>{difference.clone()}</td>
            </tr>
        }
    };
    let values = move || pair.get().map(|pair| pair.values.into_iter().map(value).collect_view());
    view! {
        <section class="pane pair" aria-label="Side by side">
            <div class="toolbar">
                <h2>"Side by side"</h2>
                <button title="Shift+F10" disabled=is_at_start on:click=step(StepPair::Back)>"Back"</button>
                <button title="F10" class="primary" on:click=step(StepPair::Both)>"Step both"</button>
                <button on:click=step(StepPair::Before)>"Step before"</button>
                <button on:click=step(StepPair::After)>"Step after"</button>
                <span class="dim">"Lane"</span>
                <TextField label="Lane" value=lane on_change=set_lane />
                <span class="spacer" />
                <IconButton icon=Icon::Close label="Stop stepping" on_click=move || both.is_stepping.set(false) />
            </div>
            <div class="scroll padded" tabindex="0">
                <table class="data mono">
                    <thead>
                        <tr><td /><th>"Before: "{state(0)}</th><th>"After: "{state(1)}</th><td /></tr>
                    </thead>
                    <tbody>{values}</tbody>
                </table>
            </div>
        </section>
    }
    .into_any()
}
