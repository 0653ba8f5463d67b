//! The corner where notices appear.

use leptos::prelude::*;

use crate::app::{App, Notice};
use crate::kit::{Icon, IconButton, Tone, dom, note};

#[component]
pub fn NoticeBoard() -> impl IntoView {
    let app = App::get();
    // `boot.ts` sends this.
    dom::listen(&window(), "wavestep-release", move |_: &web_sys::Event| {
        let notice = Notice::info("release", "A new release of Wavestep is ready. Your work is kept.");
        app.notices.show(notice.with_action("Reload", || _ = location().reload()));
    });
    let notice = move |Notice { topic, text, is_error, action, .. }| {
        let button = action.map(|(name, action)| {
            let act = move |_| {
                app.notices.dismiss(topic);
                action();
            };
            view! { <button on:click=act>{name}</button> }
        });
        view! {
            <div class="notice">
                {note(if is_error { Tone::Error } else { Tone::Info }, &text)}
                {button}
                <IconButton icon=Icon::Close label="Dismiss" on_click=move || app.notices.dismiss(topic) />
            </div>
        }
    };
    view! {
        <section class="notices" aria-label="Notices" aria-live="polite">
            <For each=move || app.notices.all() key=|notice| notice.number children=notice />
            <Show when=move || app.is_stalled.get()>
                <div class="notice">
                    <progress aria-label="Working" />
                    <span class="spacer">"Still working…"</span>
                    <button on:click=move |_| app.stop_worker()>"Stop"</button>
                </div>
            </Show>
        </section>
    }
}
