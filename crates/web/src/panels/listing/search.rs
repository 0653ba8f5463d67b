//! Search in the listing. The worker does it, since the page has only the rows on screen.

use leptos::prelude::*;
use leptos::task::spawn_local;
use wavestep_core::view::FindInListing;
use web_sys::KeyboardEvent;

use crate::app::App;
use crate::kit::text::grouped;
use crate::kit::{Icon, IconButton};

/// The field's `id`.
pub const SEARCH_FIELD: &str = "listing-search";

#[component]
pub fn Search() -> impl IntoView {
    let app = App::get();
    let text = RwSignal::new(String::new());
    // A search that is typed further starts at the selection itself; the buttons start beside it.
    let find = move |offset: isize| {
        let from = untrack(|| app.selected_row()).map_or(0, |row| row.checked_add_signed(offset).unwrap_or(usize::MAX));
        let request = FindInListing { text: text.get_untracked(), from, backward: offset < 0 };
        if request.text.is_empty() {
            return;
        }
        spawn_local(async move {
            let found = app.ask(request.clone()).await.ok().flatten();
            if let Some(found) = found.filter(|_| text.try_get_untracked() == Some(request.text)) {
                app.select_row(Some(found.row));
            }
        });
    };
    // The count is a view like any other, so it follows the program and the selection.
    let answer = app.try_watch(move || {
        let request = FindInListing { text: text.get(), from: app.selected_row().unwrap_or(0), backward: false };
        (!request.text.is_empty()).then_some(request)
    });
    let outcome = Memo::new(move |_| {
        let answer = answer.read();
        let answer = answer.as_ref().filter(|_| !text.read().is_empty())?;
        Some(match answer.reply.as_ref().ok()? {
            None => "no match".into(),
            Some(found) if Some(found.row) == app.selected_row() => {
                [found.ordinal, found.matches].map(|number| grouped(number as u64)).join(" of ")
            }
            Some(found) => format!("{} found", grouped(found.matches as u64)),
        })
    });
    let on_key = move |event: KeyboardEvent| {
        if event.key() == "Enter" {
            find(if event.shift_key() { -1 } else { 1 });
        }
    };
    view! {
        <span class="dim" role="status" aria-label="Matches">{move || outcome.get()}</span>
        <input
            id=SEARCH_FIELD type="search" aria-label="Search the listing" placeholder="Search  /" spellcheck="false"
            on:keydown=on_key
            on:input:target=move |event| {
                text.set(event.target().value());
                find(0);
            }
        />
        <IconButton icon=Icon::Up label="Previous match" on_click=move || find(-1) />
        <IconButton icon=Icon::Down label="Next match" on_click=move || find(1) />
    }
}
