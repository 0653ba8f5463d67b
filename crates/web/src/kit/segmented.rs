//! A few buttons, of which one is pressed.

use leptos::prelude::*;

use super::dom;

#[component]
pub fn Segmented(
    label: &'static str,
    /// Each is an id and a label.
    options: &'static [(&'static str, &'static str)],
    #[prop(into)] value: Signal<String>,
    on_change: Callback<String>,
) -> impl IntoView {
    let button = move |&(id, label): &(&'static str, &'static str)| {
        view! {
            <button aria-pressed=move || dom::aria(*value.read() == id) on:click=move |_| on_change.run(id.into())>
                {label}
            </button>
        }
    };
    view! { <div class="segmented" role="group" aria-label=label>{options.iter().map(button).collect_view()}</div> }
}
