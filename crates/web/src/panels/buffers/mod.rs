//! The Buffers panel.

use leptos::prelude::*;

pub fn panel() -> AnyView {
    view! { <p class="empty">"The Buffers panel is not built yet."</p> }.into_any()
}
