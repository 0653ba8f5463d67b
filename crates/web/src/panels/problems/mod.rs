//! The Problems panel.

use leptos::prelude::*;

pub fn panel() -> AnyView {
    view! { <p class="empty">"The Problems panel is not built yet."</p> }.into_any()
}

/// For the tab's label. It lives whether or not the panel is shown.
pub fn count() -> Signal<usize> {
    Signal::stored(0)
}
