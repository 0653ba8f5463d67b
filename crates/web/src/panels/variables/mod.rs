//! Variables: the parameters and locals of the chosen frame, with a column for each lane.

mod choices;
mod grid;

use leptos::prelude::*;
use wavestep_core::view::{GetVariables, SelectedVariable, VariablesView};

use self::choices::Choices;
use self::grid::Grid;
use crate::app::App;
use crate::kit::prose;

pub fn panel() -> AnyView {
    let app = App::get();
    let choices = Choices::new(app);
    let frame = Memo::new(move |_| app.selected_frame());
    let view =
        app.watch(move || GetVariables { frame: frame.get(), open: choices.open(), selected: choices.selected() });
    let has_rows = Memo::new(move |_| !view.read().rows.is_empty());
    let absent = Memo::new(move |_| view.read().absent.clone());
    let culprit = move || {
        let (lane, why) = view.read().culprit.clone()?;
        Some(view! { <span class="culprit-note">{format!("lane {lane} {why}")}</span> })
    };
    view! {
        <div class="variables fill">
            <div class="toolbar" hidden=move || view.read().title.is_empty()>
                <span class="mono clipped">{move || view.read().title.clone()}</span>
                <span class="spacer" />
                {culprit}
            </div>
            <p class="remark dim" hidden=move || !view.read().is_optimised>
                "This code is optimised, so a value may be missing or stale. Compile with -O0 to see them all."
            </p>
            {move || absent.get().map(|why| view! { <p class="empty"><span>{prose(&why)}</span></p> })}
            <Show when=move || has_rows.get()>
                <Grid view choices />
                <p class="remark dim" hidden=move || !view.read().is_cut>"Close some rows to see the rest."</p>
                <Selection view />
            </Show>
        </div>
    }
    .into_any()
}

#[component]
fn Selection(view: ReadSignal<VariablesView>) -> impl IntoView {
    let app = App::get();
    let selected = Memo::new(move |_| view.read().selected.clone());
    let part = move |part: fn(SelectedVariable) -> String| move || selected.get().map(part);
    let location = move || selected.read().as_ref().and_then(|it| it.location);
    let hint = || view! { <span class="dim">"Select a value to ask who wrote it."</span> };
    view! {
        <div class="toolbar selection" role="group" aria-label="Selected variable">
            <Show when=move || selected.read().is_some() fallback=hint>
                <span class="selected-text">
                    <b class="mono">{part(|it| it.label)}</b> " = " <span class="mono">{part(|it| it.value)}</span>
                    <span class="dim">{part(|it| it.note)}</span>
                </span>
                <button
                    hidden=move || location().is_none()
                    on:click=move |_| if let Some(location) = untrack(location) { app.who_wrote(location) }
                >
                    "Who wrote this?"
                </button>
            </Show>
        </div>
    }
}
