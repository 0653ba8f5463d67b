//! The form for a new assertion.

use leptos::prelude::*;
use wavestep_core::view::{AddAssertion, AssertionError, FindPlace, MenuOption};
use web_sys::KeyboardEvent;

use crate::kit::{Select, TextField, prose};
use crate::panels::before_after::BeforeAfter;

pub fn form(both: BeforeAfter) -> AnyView {
    let (app, place) = (both.app, RwSignal::new(String::new()));
    let selected = Memo::new(move |_| both.row.parsed::<usize>());
    Effect::new(move || {
        if let Some(row) = selected.get() {
            let found = app.ask(FindPlace { row });
            app.report(async move { found.await.map(|found| found.map(|found| place.try_set(found))) });
        }
    });
    let (condition, crash, error) =
        (RwSignal::new(String::new()), RwSignal::new("trap".to_owned()), RwSignal::new(None));
    let crashes = [("trap", "s_trap 2"), ("store", "a store to address 0")];
    let crashes: Vec<_> =
        crashes.iter().map(|&(id, label)| MenuOption { id: id.into(), label: label.into() }).collect();
    let setter = |field: RwSignal<String>| Callback::new(move |text| field.set(text));
    let add = move || {
        let [place, condition, crash] = [place, condition, crash].map(|field| field.get_untracked());
        let reply = app.change(AddAssertion { place, condition, crash });
        app.report(async move { reply.await.map(|found| error.try_set(found)) });
    };
    let message = move |is_place: bool| {
        move || {
            let found: AssertionError = error.get()?;
            let (AssertionError::Place(text) | AssertionError::Condition(text)) = &found;
            let is_own = matches!(found, AssertionError::Place(_)) == is_place;
            is_own.then(|| view! { <p class="mistake" role="alert">{prose(text)}</p> })
        }
    };
    // Not on leaving the field, which would move the button from under a click.
    let on_input = move |_| error.set(None);
    let on_key = move |event: KeyboardEvent| {
        if event.key() == "Enter" {
            add();
        }
    };
    view! {
        <div class="assertion" role="group" aria-label="New assertion" on:input=on_input>
            <h3>"Add an assertion"</h3>
            <span>"Before"</span>
            <TextField label="Place" value=place on_change=setter(place) placeholder="click an instruction" />
            {message(true)}
            <span>"Check"</span>
            <div on:keydown=on_key>
                <TextField label="Condition" value=condition on_change=setter(condition) placeholder="v3 < 100" />
            </div>
            {message(false)}
            <span>"Crash by"</span>
            <Select label="Crash by" options=crashes value=crash on_change=setter(crash) />
            <span />
            <button on:click=move |_| add()>"Add assertion"</button>
        </div>
    }
    .into_any()
}
