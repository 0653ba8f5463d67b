//! A modal dialog.

use leptos::html;
use leptos::prelude::*;

use super::{Icon, IconButton};

/// Its contents exist only while it is open.
#[component]
pub fn Dialog(title: &'static str, open: RwSignal<bool>, children: ChildrenFn) -> impl IntoView {
    let dialog = NodeRef::<html::Dialog>::new();
    Effect::new(move || match dialog.get() {
        Some(dialog) if open.get() => _ = dialog.show_modal(),
        Some(dialog) => dialog.close(),
        None => {}
    });
    let close_from_backdrop = move |event: web_sys::MouseEvent| {
        if event.target() == event.current_target() {
            open.set(false);
        }
    };
    view! {
        <dialog node_ref=dialog aria-label=title on:close=move |_| open.set(false) on:mousedown=close_from_backdrop>
            <div class="dialog-title">
                <h2>{title}</h2>
                <IconButton icon=Icon::Close label="Close" on_click=move || open.set(false) />
            </div>
            <div class="dialog-body">{move || open.get().then(|| children())}</div>
        </dialog>
    }
}
