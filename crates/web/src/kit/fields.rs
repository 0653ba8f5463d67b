//! Fields and buttons. Each shows a signal and reports what the user did; the owner decides what comes of it.

use gloo_timers::future::TimeoutFuture;
use leptos::html;
use leptos::prelude::*;
use leptos::task::spawn_local;
use wavestep_core::session::protocol::Choice;
use web_sys::{File, KeyboardEvent};

use super::dom;

/// Reports its text on Enter, on leaving, and before a debugger key. What is being typed is never overwritten.
#[component]
pub fn TextField(
    /// For screen readers and tests. Put a visible label beside it where the place does not say it.
    #[prop(into)]
    label: String,
    #[prop(into)] value: Signal<String>,
    #[prop(into)] on_change: Callback<String>,
    #[prop(optional, into)] placeholder: Signal<String>,
) -> impl IntoView {
    let input = NodeRef::<html::Input>::new();
    let is_edited = StoredValue::new(false);
    let show = move |value: String| {
        if let Some(input) = input.get_untracked() {
            input.set_value(&value);
        }
    };
    Effect::new(move || {
        input.track();
        let value = value.get();
        if !is_edited.get_value() {
            show(value);
        }
    });
    let hand_in = move || {
        if is_edited.try_update_value(std::mem::take) == Some(true)
            && let Some(input) = input.get_untracked()
        {
            on_change.run(input.value());
        }
    };
    let on_key = move |event: KeyboardEvent| match event.key().as_str() {
        "Escape" => {
            is_edited.set_value(false);
            show(value.get_untracked());
        }
        key if key == "Enter" || dom::is_function_key(&event) => hand_in(),
        _ => {}
    };
    view! {
        <input
            node_ref=input type="text" class="mono" aria-label=label placeholder=placeholder
            spellcheck="false" autocomplete="off" autocapitalize="off"
            on:input=move |_| is_edited.set_value(true) on:change=move |_| hand_in() on:keydown=on_key
        />
    }
}

/// Choices whose labels are their ids.
pub fn choices<T: ToString>(ids: impl IntoIterator<Item = T>) -> Vec<Choice> {
    ids.into_iter().map(|id| Choice { id: id.to_string(), label: id.to_string() }).collect()
}

#[component]
pub fn Select(
    #[prop(into)] label: String,
    #[prop(into)] options: Signal<Vec<Choice>>,
    #[prop(into)] value: Signal<String>,
    #[prop(into)] on_change: Callback<String>,
) -> impl IntoView {
    // One memo, since the options and the value often derive from each other (README.md, "Memos").
    let shown = Memo::new(move |_| (options.get(), value.get()));
    let option = move |Choice { id, label }| {
        let is_chosen = shown.read().1 == id;
        view! { <option value=id prop:selected=is_chosen>{label}</option> }
    };
    view! {
        <select aria-label=label on:change:target=move |event| on_change.run(event.target().value())>
            {move || shown.get().0.into_iter().map(option).collect_view()}
        </select>
    }
}

#[component]
pub fn Checkbox(
    #[prop(into)] label: String,
    #[prop(into)] checked: Signal<bool>,
    #[prop(into)] on_change: Callback<bool>,
) -> impl IntoView {
    view! {
        <label class="checkbox">
            <input
                type="checkbox" prop:checked=checked
                on:change:target=move |event| on_change.run(event.target().checked())
            />
            {label}
        </label>
    }
}

#[component]
pub fn FileButton(#[prop(into)] label: String, on_file: impl Fn(File) + Copy + 'static) -> impl IntoView {
    let choose = move |_| dom::choose_files(false, move |files| files.into_iter().for_each(on_file));
    view! { <button on:click=choose>{label}</button> }
}

#[component]
pub fn CopyButton(#[prop(into)] label: String, #[prop(into)] text: Signal<String>) -> impl IntoView {
    let outcome = RwSignal::new(None);
    let copy = move |_| {
        let text = text.get_untracked();
        spawn_local(async move {
            outcome.try_set(Some(if dom::copy(&text).await { "Copied" } else { "The browser refused to copy" }));
            TimeoutFuture::new(2000).await;
            outcome.try_set(None);
        });
    };
    view! {
        <button aria-live="polite" on:click=copy>{move || outcome.get().map_or(label.clone(), String::from)}</button>
    }
}
