//! The answers to "who wrote this?": an instruction and what it read, each of which leads further back.
//! Above them is the last answer to "which inputs fed this?".

use leptos::prelude::*;
use wavestep_core::view::{
    AtomicOrigin, ClearInputs, FollowInput, GetInputs, GetTrace, InputBuffer, InputsView, OriginInput, OriginView,
    RunCommand, TraceStage,
};

use super::memory::show_inputs;
use super::place;
use crate::app::App;

pub fn panel() -> AnyView {
    let app = App::get();
    let trace = app.watch(|| GetTrace);
    let inputs = app.watch(|| GetInputs);
    view! {
        <p class="empty" hidden=move || !trace.read().is_empty() || inputs.read().is_some()>
            "Select a value in Registers or Memory, and ask who wrote it or which inputs fed it."
        </p>
        <div role="status" aria-label="Inputs">{move || inputs.get().map(|it| fed_by(app, it))}</div>
        <ul class="scroll origin" aria-live="polite" hidden=move || trace.read().is_empty()>
            <For
                each=move || trace.get().into_iter().enumerate().rev() key=|stage| format!("{stage:?}")
                children=move |(_, it)| stage(app, it)
            />
        </ul>
    }
    .into_any()
}

fn fed_by(app: App, InputsView { summary, buffers, caveat }: InputsView) -> AnyView {
    let chip = move |InputBuffer { region, label, offset }| {
        let show = move |_| show_inputs(app, &region, offset);
        view! { <button class="chip mono" title="Show them in Memory" on:click=show>{label}</button> }
    };
    view! {
        <div class="row fed-by">
            <span>{summary}</span>
            {buffers.into_iter().map(chip).collect_view()}
            <span class="warning">{caveat}</span>
            <span class="spacer" />
            <button class="link" on:click=move |_| app.send(ClearInputs)>"Clear the marks"</button>
        </div>
    }
    .into_any()
}

fn stage(app: App, TraceStage { location, origin, step, wave, is_current }: TraceStage) -> AnyView {
    let OriginView { summary, instruction, place, row, inputs, atomic } = origin;
    let quote = place.as_ref().map(place::quote);
    // An earlier answer is one button, which can hold no link.
    let linked = place.filter(|_| is_current).and_then(|place| {
        let (before, after) = summary.rsplit_once(&place.label)?;
        let (before, after) = (before.to_owned(), after.to_owned());
        Some(view! { {before} {place::link(app, place, row)} {after} }.into_any())
    });
    let summary = linked.unwrap_or_else(|| summary.into_any());
    let answer = view! { {summary} " " <code>{instruction}</code> {quote} };
    if !is_current {
        let go = move |_| app.visit(step, wave);
        return view! { <li><button class="item dim" title="Go back to this answer" on:click=go>{answer}</button></li> }
            .into_any();
    }
    let has_no_inputs = inputs.is_empty();
    let input = move |OriginInput { label, value, location }| {
        let name = format!("Who wrote {label}?");
        let follow = move |_| {
            app.select_frame(0);
            app.send(FollowInput { location });
        };
        view! {
            <button class="chip mono" aria-label=name.clone() title=name on:click=follow>
                <span class="t-register">{label}</span> " = " {value}
            </button>
        }
    };
    let other_lanes = atomic.map(|AtomicOrigin { summary, inputs }| {
        view! {
            <p>{summary}</p>
            <div class="row">
                <span class="dim">"Follow what came before:"</span> {inputs.into_iter().map(input).collect_view()}
            </div>
        }
    });
    view! {
        <li class="current">
            <p>{answer}</p>
            <div class="row" hidden=has_no_inputs>
                <span class="dim">"Follow what it read:"</span> {inputs.into_iter().map(input).collect_view()}
                <button class="link" on:click=move |_| app.go(RunCommand::FindInputs { location, is_at_end: false })>
                    "Follow it all back to the inputs"
                </button>
            </div>
            {other_lanes}
        </li>
    }
    .into_any()
}
