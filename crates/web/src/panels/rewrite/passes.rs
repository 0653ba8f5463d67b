//! Picking and ordering passes.

use leptos::prelude::*;
use wavestep_core::view::{MovePass, PassView, PickPass, SetPasses};

use super::assertion;
use crate::kit::{Checkbox, Icon, IconButton, Tone, manual_link, note, text};
use crate::panels::before_after::BeforeAfter;

pub fn list(both: BeforeAfter) -> AnyView {
    let BeforeAfter { app, view, .. } = both;
    let ids = move || view.read().passes.iter().map(|pass| pass.id.clone()).collect::<Vec<_>>();
    view! {
        <div class="toolbar">
            <h2>"Passes"</h2>
            {manual_link("Rewrite", "rewrites/")}
            <span class="spacer" />
            <button
                class="quiet" title="Untick every pass. Assertions stay."
                on:click=move |_| app.send(SetPasses { passes: Some(Vec::new()) })
            >
                "None"
            </button>
            <button
                class="quiet" title="The passes for this target's errata. Assertions stay." disabled=move || view.read().is_default
                on:click=move |_| app.send(SetPasses { passes: None })
            >
                "Defaults"
            </button>
        </div>
        <div class="scroll">
            <ol>
                <For each=ids key=String::clone children=move |id| item(both, id) />
            </ol>
            {assertion::form(both)}
        </div>
    }
    .into_any()
}

fn item(both: BeforeAfter, id: String) -> AnyView {
    let found = Memo::new(move |_| {
        both.view.with(|view| view.passes.iter().cloned().enumerate().find(|(_, pass)| pass.id == id))
    });
    let Some((_, PassView { id, name, reason, assertion, .. })) = found.get_untracked() else { return ().into_any() };
    let (app, id) = (both.app, StoredValue::new(id));
    let index = move || found.read().as_ref().filter(|(_, pass)| pass.is_picked).map(|(index, _)| *index);
    let picked = move || both.view.read().passes.iter().filter(|pass| pass.is_picked).count();
    let sites = move || {
        let sites = found.read().as_ref().map_or(0, |(_, pass)| pass.sites);
        (sites > 0).then(|| view! { <span class="chip">{text::counted(sites as u64, "site")}</span> })
    };
    let problem = move || found.get().and_then(|(_, pass)| pass.problem).map(|text| note(Tone::Warning, &text));
    let pick = move |is_picked: bool| app.send(PickPass { id: id.get_value(), is_picked });
    let swap = move |down: bool| move || app.send(MovePass { id: id.get_value(), down });
    let is_last = move || index().is_some_and(|index| index + 1 == picked());
    let [up, down] = ["up", "down"].map(|way| format!("Move {} {way}", assertion.as_ref().unwrap_or(&name)));
    let remove = assertion.as_ref().map(|text| {
        view! { <IconButton icon=Icon::Close label=format!("Remove {text}") on_click=move || pick(false) /> }
    });
    let checked = Signal::derive(move || index().is_some());
    let (title, about) = match assertion {
        Some(text) => (view! { <b>{name}</b> }.into_any(), view! { <p class="mono">{text}</p> }.into_any()),
        None => (
            view! { <Checkbox label=name checked on_change=pick /> }.into_any(),
            view! { <p class="dim">{reason}</p> }.into_any(),
        ),
    };
    view! {
        <li>
            <div class="row">
                {title}
                {sites}
                <span class="spacer" />
                <span class="order" hidden=move || index().is_none()>
                    <IconButton icon=Icon::Up label=up attr:disabled=move || index() == Some(0) on_click=swap(false) />
                    <IconButton icon=Icon::Down label=down attr:disabled=is_last on_click=swap(true) />
                </span>
                {remove}
            </div>
            {about}
            {problem}
        </li>
    }
    .into_any()
}
