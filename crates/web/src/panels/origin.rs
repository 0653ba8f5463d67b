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
    let OriginView { summary, instruction, place, inputs, atomic, .. } = origin;
    let quote = place.as_ref().and_then(|place| place.source.as_ref()).map(place::quote);
    // An earlier answer is one button, which can hold no link.
    let summary = place::message(app, &summary, place.filter(|_| is_current));
    let answer = view! { {summary} " " <code>{instruction}</code> {quote} };
    if !is_current {
        let go = move |_| app.visit(step, wave);
        return view! { <li><button class="item dim" title="Go back to this answer" on:click=go>{answer}</button></li> }
            .into_any();
    }
    let has_no_inputs = inputs.is_empty();
    let other_lanes = atomic.map(|AtomicOrigin { summary, inputs }| {
        view! {
            <p>{summary}</p>
            <div class="row">
                <span class="dim">"Follow what came before:"</span> {chips(app, &inputs)}
            </div>
        }
    });
    view! {
        <li class="current">
            <p>{answer}</p>
            <div class="row" hidden=has_no_inputs>
                <span class="dim">"Follow what it read:"</span> {chips(app, &inputs)}
                <button class="link" on:click=move |_| app.go(RunCommand::FindInputs { location, is_at_end: false })>
                    "Follow it all back to the inputs"
                </button>
            </div>
            {other_lanes}
        </li>
    }
    .into_any()
}

/// A matrix instruction has dozens of inputs, so those show only their numbers, by row and column.
fn chips(app: App, inputs: &[OriginInput]) -> AnyView {
    fn line(input: &OriginInput) -> Option<&String> {
        input.in_matrix.as_ref().map(|(line, _)| line)
    }
    let group = |inputs: &[OriginInput]| {
        let chips = inputs.iter().cloned().map(|input| chip(app, input)).collect_view();
        match line(&inputs[0]).cloned() {
            Some(line) => {
                view! { <span class="row matrix-line"><span class="t-register">{line}</span> {chips}</span> }.into_any()
            }
            None => chips.into_any(),
        }
    };
    inputs.chunk_by(|last, next| line(last) == line(next)).map(group).collect_view().into_any()
}

fn chip(app: App, OriginInput { label, value, location, in_matrix }: OriginInput) -> AnyView {
    let name = format!("Who wrote {label}?");
    let follow = move |_| {
        app.select_frame(0);
        app.send(FollowInput { location });
    };
    let title = format!("{name} It is {value}.");
    let text = match in_matrix {
        Some((_, numbers)) => numbers.into_any(),
        None => view! { <span class="t-register">{label}</span> " = " {value} }.into_any(),
    };
    view! { <button class="chip mono" aria-label=name title=title on:click=follow>{text}</button> }.into_any()
}
