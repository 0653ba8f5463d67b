//! The list of earlier work.

use leptos::prelude::*;
use leptos::task::spawn_local;
use wasm_bindgen::JsValue;
use wavestep_core::view::Travel;

use crate::app::{App, OPENED_KEPT, Summary};
use crate::kit::{Dialog, Icon, IconButton};

#[component]
pub fn Recent(open: RwSignal<bool>) -> impl IntoView {
    let app = App::get();
    let records = RwSignal::new_local(None::<Vec<Summary>>);
    // Notices lie under the dialog, so it has a way back of its own.
    let deletions = RwSignal::new(0_usize);
    Effect::new(move || {
        if open.get() {
            app.stored.track();
            spawn_local(async move { records.set(Some(app.recent_work().await)) });
        } else {
            records.set(None);
            deletions.set(0);
        }
    });
    let item = move |id: String| {
        let record = move || records.read_untracked().iter().flatten().find(|record| record.id == id).cloned();
        let Summary { name, saved_at, id, .. } = record()?;
        let when = match app.refused_records().iter().any(|refused| refused.id == id) {
            true => "not stored: only in this tab".into(),
            false => String::from(js_sys::Date::new(&saved_at.into()).to_locale_string("default", &JsValue::UNDEFINED)),
        };
        let record = StoredValue::new(record);
        let choose = move |_| {
            let Some(record) = record.read_value()() else { return };
            // The dialog keeps the user from the old work until the new one is there.
            app.report(async move {
                let outcome = app.open_record(record.id).await;
                open.set(false);
                outcome
            });
        };
        let delete = move || {
            let Some(record) = record.read_value()() else { return };
            records.write().iter_mut().for_each(|all| all.retain(|other| other.id != record.id));
            *deletions.write() += 1;
            app.delete_record(record.id);
        };
        Some(view! {
            <li class="entry">
                <button class="item" on:click=choose>{name.clone()} " " <span class="dim">{when}</span></button>
                <IconButton icon=Icon::Close label=format!("Delete {name}") on_click=delete />
            </li>
        })
    };
    let ids = move || records.read().iter().flatten().map(|record| record.id.clone()).collect::<Vec<_>>();
    let is_empty = move || records.read().as_ref().is_some_and(Vec::is_empty);
    let put_back = move |_| {
        *deletions.write() -= 1;
        app.in_turn(move || app.travel(Travel::Undo));
    };
    let can_put_back = move || deletions.get() > 0 && app.history.read().undo_is_deletion;
    view! {
        <Dialog title="Recent work" open>
            <ul><For each=ids key=String::clone children=item /></ul>
            <Show when=can_put_back><button class="link" on:click=put_back>"Undo the deletion"</button></Show>
            <p class="dim">
                {move || is_empty().then_some("There is none yet. ")}
                "What you paste or change stays in this browser until you delete it. So do the last " {OPENED_KEPT}
                " files and links that you only looked at."
            </p>
        </Dialog>
    }
}
