//! The Instruction panel.

use leptos::prelude::*;

pub fn panel() -> AnyView {
    view! { <p class="empty">"The Instruction panel is not built yet."</p> }.into_any()
}
