//! The answer to "who wrote this?": the instruction, and what it read, each of which leads further back.

use leptos::prelude::*;
use wavestep_core::session::protocol::{GetOrigin, Origin, OriginInput};

use crate::app::App;

pub fn panel() -> AnyView {
    let app = App::get();
    let origin = app.watch(|| GetOrigin);
    let input = move |OriginInput { label, value, place }| {
        let name = format!("Who wrote {label}?");
        view! {
            <button class="chip mono" aria-label=name.clone() title=name on:click=move |_| app.who_wrote(place.clone())>
                <span class="t-register">{label}</span> " = " {value}
            </button>
        }
    };
    let answer = move |Origin { summary, instruction, inputs, .. }| {
        let has_no_inputs = inputs.is_empty();
        view! {
            <div class="scroll padded origin">
                <p role="status">{summary} " " <code>{instruction}</code></p>
                <div class="row" hidden=has_no_inputs>
                    <span class="dim">"Follow what it read:"</span> {inputs.into_iter().map(input).collect_view()}
                </div>
            </div>
        }
        .into_any()
    };
    let hint =
        || view! { <p class="empty">"Select a value in Registers or Memory, and ask who wrote it."</p> }.into_any();
    (move || origin.get().map_or_else(hint, answer)).into_any()
}
