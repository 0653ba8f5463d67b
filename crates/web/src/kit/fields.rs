//! Fields and buttons. Each shows a signal and reports what the user did; the owner decides what comes of it.

use gloo_timers::future::TimeoutFuture;
use leptos::html;
use leptos::prelude::*;
use leptos::task::spawn_local;
use wavestep_core::view::MenuOption;
use web_sys::{File, HtmlInputElement, KeyboardEvent};

use super::typing::{self, TypingState};
use super::{busy, dom};

/// Reports its text on Enter, on leaving, and before anything reads the work. What is being typed is never overwritten.
#[component]
pub fn TextField(
    /// For screen readers and tests. Put a visible label beside it where the place does not say it.
    #[prop(into)]
    label: String,
    #[prop(into)] value: Signal<String>,
    #[prop(into)] on_change: Callback<String>,
    /// Hears of the text while it is being typed, to store it.
    #[prop(optional)]
    on_draft: Option<Callback<String>>,
    /// Text that was not taken gives way to `value`. Otherwise it stays, to be mended.
    #[prop(optional)]
    reverts: bool,
    #[prop(optional, into)] placeholder: Signal<String>,
) -> impl IntoView {
    let input = NodeRef::<html::Input>::new();
    let reports = ArcTrigger::new();
    let reported = reports.clone();
    let state = TypingState::new(move |is_draft| {
        let listener = if is_draft { on_draft } else { Some(on_change) };
        if let Some((listener, input)) = listener.zip(input.get_untracked()) {
            listener.try_run(input.value());
        }
        if reverts && !is_draft {
            echo(&reported);
        }
    });
    let show = move |value: String| _ = input.get_untracked().map(|input| replace_text(&input, &value));
    Effect::new(move || {
        input.track();
        reports.track();
        let value = value.get();
        if !state.is_typing() {
            show(value);
        }
    });
    let on_key = move |event: KeyboardEvent| match event.key().as_str() {
        "Escape" => {
            state.cancel();
            show(value.get_untracked());
        }
        "Enter" => state.hand_in(),
        _ => {}
    };
    view! {
        <input
            node_ref=input type="text" class="mono" data-field aria-label=label placeholder=placeholder
            spellcheck="false" autocomplete="off" autocapitalize="off"
            on:input=move |_| state.typed() on:blur=move |_| state.hand_in() on:keydown=on_key
        />
    }
}

/// A text that is selected whole stays so, or what the user is about to type over it would be added to it.
fn replace_text(input: &HtmlInputElement, text: &str) {
    let old = input.value();
    if old != text {
        let length = old.encode_utf16().count() as u32;
        let is_selected = input.selection_start() == Ok(Some(0)) && input.selection_end() == Ok(Some(length));
        input.set_value(text);
        if is_selected && document().active_element().as_ref() == Some(input.as_ref()) {
            input.select();
        }
    }
}

/// The owner's signal does not change if it refuses the user's choice, so the control has to be told to look again.
/// Until the answer has come, it shows what the user chose.
fn echo(trigger: &ArcTrigger) {
    let trigger = trigger.clone();
    busy::when_idle(move || trigger.notify());
}

/// Choices whose labels are their ids.
pub fn choices<T: ToString>(ids: impl IntoIterator<Item = T>) -> Vec<MenuOption> {
    ids.into_iter().map(|id| MenuOption { id: id.to_string(), label: id.to_string() }).collect()
}

#[component]
pub fn Select(
    #[prop(into)] label: String,
    #[prop(into)] options: Signal<Vec<MenuOption>>,
    #[prop(into)] value: Signal<String>,
    #[prop(into)] on_change: Callback<String>,
) -> impl IntoView {
    // One memo, since the options and the value often derive from each other (README.md, "Pitfalls").
    let shown = Memo::new(move |_| (options.get(), value.get()));
    let option = move |MenuOption { id, label }| {
        let is_chosen = shown.read().1 == id;
        view! { <option value=id prop:selected=is_chosen>{label}</option> }
    };
    let (select, chosen) = (NodeRef::<html::Select>::new(), ArcTrigger::new());
    let choose = {
        let chosen = chosen.clone();
        move |id| {
            on_change.run(id);
            echo(&chosen);
        }
    };
    Effect::new(move || {
        chosen.track();
        let (options, value) = shown.get_untracked();
        let index = options.iter().position(|option| option.id == value).unwrap_or(0);
        select.get_untracked().into_iter().for_each(|select| select.set_selected_index(index as i32));
    });
    view! {
        <select node_ref=select aria-label=label on:change:target=move |event| choose(event.target().value())>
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
    let (input, clicks) = (NodeRef::<html::Input>::new(), ArcTrigger::new());
    let click = {
        let clicks = clicks.clone();
        move |is_checked| {
            on_change.run(is_checked);
            echo(&clicks);
        }
    };
    Effect::new(move || {
        clicks.track();
        input.get().into_iter().for_each(|input| input.set_checked(checked.get()));
    });
    view! {
        <label class="checkbox">
            <input node_ref=input type="checkbox" on:change:target=move |event| click(event.target().checked()) />
            {label}
        </label>
    }
}

#[component]
pub fn FileButton(#[prop(into)] label: String, on_file: impl Fn(File) + Copy + 'static) -> impl IntoView {
    let choose = move |_| dom::choose_files(false, move |files| files.into_iter().for_each(on_file));
    view! { <button on:click=choose>{label}</button> }
}

/// The text is asked for at the click, after any typing has been handed in.
#[component]
pub fn CopyButton<F: Future<Output = String> + 'static>(
    #[prop(into)] label: String,
    text: impl Fn() -> F + 'static,
) -> impl IntoView {
    let outcome = RwSignal::new(None);
    let copy = move |_| {
        typing::hand_in();
        let text = text();
        spawn_local(async move {
            outcome.try_set(Some(if dom::copy(&text.await).await { "Copied" } else { "The browser refused to copy" }));
            TimeoutFuture::new(2000).await;
            outcome.try_set(None);
        });
    };
    view! {
        <button aria-live="polite" on:click=copy>{move || outcome.get().map_or(label.clone(), String::from)}</button>
    }
}

/// The choices of a menu of the numbers below `count`.
pub fn numbered(word: &str, count: usize) -> Vec<MenuOption> {
    (0..count).map(|number| MenuOption { id: number.to_string(), label: format!("{word} {number}") }).collect()
}
