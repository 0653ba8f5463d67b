//! Launch: the grid, buffers and arguments, as a form or as the JSON of a launch file.

mod buffers;
mod dispatches;
mod draft;
mod form;
mod list;

use leptos::prelude::*;
use wavestep_core::view::{GetLaunch, LaunchView, ReplaceLaunch, SetLaunchJson};

use self::form::Form;
use crate::app::App;
use crate::kit::{Checkbox, CodeEditor, Editor, Tone, note};

pub fn panel() -> AnyView {
    let app = App::get();
    let launch = app.watch(|| GetLaunch);
    let as_json = app.setting("launch.json", "false");
    // A launch too broken for the form is mended as JSON.
    let shows_json = Memo::new(move |_| {
        launch.with(|launch| !launch.json.is_empty() && (as_json.is("true") || launch.form.is_none()))
    });
    let error = Memo::new(move |_| launch.read().error.clone());
    // An edit to a form that is not filled in yet would empty the launch.
    let form = move || view! { <Show when=move || launch.read().form.is_some()><Form launch /></Show> };
    let is_default = move || launch.read().is_default;
    view! {
        <div class="toolbar">
            <Checkbox label="As JSON" checked=Signal::derive(move || shows_json.get() || as_json.is("true")) on_change=as_json.flag_setter() />
            <span class="spacer" />
            <span class="warning" hidden=move || !launch.read().is_guess>"A guess: check its sizes and values"</span>
            <button hidden=is_default on:click=move |_| app.send_over(ReplaceLaunch { json: None }, None)>
                "Reset to the guess"
            </button>
        </div>
        <Show when=move || shows_json.get() fallback=form><Json launch /></Show>
        {move || error.read().as_deref().map(|error| note(Tone::Error, error))}
    }
    .into_any()
}

#[component]
fn Json(launch: ReadSignal<LaunchView>) -> impl IntoView {
    let app = App::get();
    let editor = Editor::default();
    let json = Memo::new(move |_| launch.read().json.clone());
    Effect::new(move || editor.follow(&json.read()));
    editor.reload_on(app.replacing, move || async move { Some(app.ask(GetLaunch).await.ok()?.json) });
    let on_edit = move |edit| app.send_typed(edit, SetLaunchJson { json: editor.text() }, None);
    view! { <div class="fill"><CodeEditor editor label="Launch JSON" on_edit /></div> }
}
