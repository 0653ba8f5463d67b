//! The list of earlier work.

use leptos::prelude::*;
use leptos::task::spawn_local;
use wasm_bindgen::JsValue;

use crate::app::{App, RECORDS_KEPT, Record};
use crate::kit::{Dialog, Icon, IconButton};

#[component]
pub fn Recent(open: RwSignal<bool>) -> impl IntoView {
    let app = App::get();
    let records = RwSignal::new_local(None::<Vec<Record>>);
    let reload = move || async move { records.set(Some(app.recent_work().await)) };
    Effect::new(move || {
        if open.get() {
            spawn_local(reload());
        }
    });
    let item = move |record: Record| {
        let when =
            String::from(js_sys::Date::new(&record.saved_at.into()).to_locale_string("default", &JsValue::UNDEFINED));
        let (name, record) = (record.name.clone(), StoredValue::new_local(record));
        let choose = move |_| {
            app.open_record(record.get_value());
            open.set(false);
        };
        let delete = move |_| {
            let id = record.get_value().id;
            app.report(async move { app.delete_record(&id).await.map(|()| spawn_local(reload())) });
        };
        view! {
            <li class="entry">
                <button class="item" on:click=choose>{name.clone()} " " <span class="dim">{when}</span></button>
                <IconButton icon=Icon::Close label=format!("Delete {name}") on:click=delete />
            </li>
        }
    };
    let is_empty = move || records.read().as_ref().is_some_and(Vec::is_empty);
    view! {
        <Dialog title="Recent work" open>
            <ul>{move || records.get().unwrap_or_default().into_iter().map(item).collect_view()}</ul>
            <p class="dim">
                {move || is_empty().then_some("There is none yet. ")}
                "This browser keeps the last " {RECORDS_KEPT} " things that you worked on, and nothing leaves it."
            </p>
        </Dialog>
    }
}
