//! Traps: the story of the followed wave's latest trap, its trap registers by field, and the handler.

mod handler;
mod registers;

use leptos::prelude::*;
use wavestep_core::view::{
    Damage, Fact, GetTraps, InjectTrap, ResumeWave, RunCommand, SetDebuggerBit, TrapControls, TrapsView,
};

use self::handler::Handler;
use self::registers::Registers;
use crate::app::App;
use crate::kit::{Checkbox, Note, Segmented, Select, Tone, prose, redraw_on_change};
use crate::panels::place;

const PARTS: &[(&str, &str)] = &[("wave", "Wave"), ("pasted", "Pasted values"), ("handler", "Handler")];

pub fn panel() -> AnyView {
    let part = App::get().setting("traps.part", "wave");
    let decoded = move || view! { <Decoded is_pasted=Signal::derive(move || part.is("pasted")) /> };
    view! {
        <div class="toolbar">
            <Segmented label="Part of Traps" options=PARTS value=part.signal() on_change=part.setter() />
        </div>
        <Show when=move || part.is("handler") fallback=decoded><Handler /></Show>
    }
    .into_any()
}

#[component]
fn Decoded(is_pasted: Signal<bool>) -> impl IntoView {
    let app = App::get();
    let (pasted, layout) = (app.setting("traps.pasted", ""), app.setting("traps.layout", ""));
    let traps = app.watch(move || GetTraps {
        pasted: is_pasted.get().then(|| pasted.get()),
        layout: Some(layout.get()).filter(|layout| !layout.is_empty()),
    });
    let controls = Memo::new(move |_| traps.read().controls.clone());
    let pick_story = move || {
        let TrapsView { story, explanation, place, hint, .. } = traps.get();
        Some(TrapsView { story, explanation, place, hint, ..TrapsView::default() })
    };
    let facts = Memo::new(move |_| traps.read().facts.clone());
    let trap_step = move || controls.read().as_ref()?.trap_step;
    let layouts = Memo::new(move |_| traps.read().layouts.clone());
    let shown_layout = Memo::new(move |_| traps.read().layout.clone());
    view! {
        <Show when=move || controls.read().is_some()><Controls controls /></Show>
        <div class="scroll traps" tabindex="-1">
            <Show when=move || is_pasted.get()>
                <textarea
                    class="mono" rows="3" aria-label="Register values" spellcheck="false"
                    placeholder="ttmp0: 0x1010 ttmp1: 0x00027f00 trapsts: 0x100"
                    prop:value=untrack(|| pasted.get())
                    on:input:target=move |event| pasted.set(&event.target().value())
                />
            </Show>
            {redraw_on_change(pick_story, move |view| story(app, view))}
            <dl class="facts" hidden=move || facts.read().is_empty()>
                <For each=move || facts.get() key=|it| format!("{it:?}") children=move |it| fact(app, it) />
            </dl>
            {redraw_on_change(move || traps.read().damage.clone(), |it| damage(it.clone()).into_any())}
            <button
                class="link" hidden=move || trap_step().is_none() title="From there, F11 steps into the handler"
                on:click=move |_| _ = trap_step().map(|step| app.go(RunCommand::Seek(step)))
            >
                "Back to the trap"
            </button>
            <div class="row heading" hidden=move || traps.read().groups.is_empty()>
                <h3>"Registers of " {move || traps.read().title.clone()}</h3>
                <span class="spacer" />
                <Show when=move || !layouts.read().is_empty()>
                    <Select label="Record layout" options=layouts value=shown_layout on_change=layout.setter() />
                </Show>
            </div>
            <Registers traps />
        </div>
    }
}

#[component]
fn Controls(controls: Memo<Option<TrapControls>>) -> impl IntoView {
    let app = App::get();
    let cause = app.setting("traps.inject", "host");
    let is = move |test: fn(&TrapControls) -> bool| Signal::derive(move || controls.read().as_ref().is_some_and(test));
    let (cannot_inject, cannot_resume) = (is(|it| !it.can_inject), is(|it| !it.can_resume));
    let causes = Memo::new(move |_| controls.get().map(|controls| controls.causes).unwrap_or_default());
    let inject = move |_| app.send(InjectTrap { cause: cause.get() });
    view! {
        <div class="toolbar">
            <Select label="Trap to inject" options=causes value=cause.signal() on_change=cause.setter() />
            <button disabled=cannot_inject on:click=inject>"Inject"</button>
            <button hidden=cannot_resume on:click=move |_| app.send(ResumeWave)>"Resume"</button>
            <Checkbox
                label="Debugger bit" checked=is(|it| it.debugger_bit)
                on_change=move |on| app.send(SetDebuggerBit { on })
            />
        </div>
    }
}

fn story(app: App, view: &TrapsView) -> AnyView {
    let remark = |text: AnyView| view! { <p class="dim">{text}</p> };
    view! {
        {view.hint.as_deref().map(prose).map(remark)}
        {view.story.clone().map(|story| view! { <p class="story" role="status" aria-label="Story">{story}</p> })}
        {view.explanation.as_deref().map(|text| remark(place::message(app, text, view.place.clone())))}
    }
    .into_any()
}

fn fact(app: App, Fact { label, value, row }: Fact) -> impl IntoView {
    let value = match row {
        Some(_) => view! { <button class="link" on:click=move |_| app.select_row(row)>{value}</button> }.into_any(),
        None => value.into_any(),
    };
    view! { <div><dt class="dim">{label}</dt><dd>{value}</dd></div> }
}

fn damage(Damage { summary, has_returned, changes }: Damage) -> impl IntoView {
    let tone = match (has_returned, changes.is_empty()) {
        (true, true) => Tone::Good,
        (true, false) => Tone::Warning,
        (false, _) => Tone::Info,
    };
    view! { <Note tone>{summary} <pre>{changes.join("\n")}</pre></Note> }
}
