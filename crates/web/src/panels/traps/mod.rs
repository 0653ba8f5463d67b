//! The Traps panel.

use leptos::prelude::*;

pub fn panel() -> AnyView {
    view! { <p class="empty">"The Traps panel is not built yet."</p> }.into_any()
}
