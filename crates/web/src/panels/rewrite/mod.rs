//! The Rewrite panel.

use leptos::prelude::*;

pub fn panel() -> AnyView {
    view! { <p class="empty">"The Rewrite panel is not built yet."</p> }.into_any()
}
