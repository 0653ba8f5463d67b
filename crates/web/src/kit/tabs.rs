//! Tabs. Only the chosen one's panel exists, so the others ask the worker for nothing.

use leptos::prelude::*;

use super::dom::{self, aria};

#[derive(Clone, Copy)]
pub struct Tab {
    pub id: &'static str,
    pub label: &'static str,
    panel: fn() -> AnyView,
    count: Signal<usize>,
}

impl Tab {
    pub fn new(id: &'static str, label: &'static str, panel: fn() -> AnyView) -> Self {
        Self { id, label, panel, count: Signal::stored(0) }
    }

    /// A number beside the label, shown unless it is 0.
    pub fn with_count(self, count: impl Into<Signal<usize>>) -> Self {
        Self { count: count.into(), ..self }
    }
}

/// A `value` that is no tab's id chooses the first.
#[component]
pub fn Tabs(label: &'static str, tabs: Vec<Tab>, value: Signal<String>, on_change: Callback<String>) -> impl IntoView {
    let tabs = StoredValue::new(tabs);
    let chosen = Memo::new(move |_| tabs.read_value().iter().position(|tab| *value.read() == tab.id).unwrap_or(0));
    let chosen_tab = move || tabs.read_value()[chosen.get()];
    let button = move |(index, tab): (usize, Tab)| {
        let count = move || Some(tab.count.get()).filter(|count| *count > 0);
        view! {
            <button
                role="tab" aria-selected=move || aria(chosen.get() == index)
                tabindex=move || if chosen.get() == index { 0 } else { -1 }
                on:click=move |_| on_change.run(tab.id.into())
            >
                {tab.label}
                {move || count().map(|count| view! { " " <span class="count">{count}</span> })}
            </button>
        }
    };
    view! {
        <div class="tabs" role="tablist" aria-label=label on:keydown=dom::rove>
            {tabs.get_value().into_iter().enumerate().map(button).collect_view()}
        </div>
        <For each=move || [chosen_tab()] key=|tab| tab.id let(tab)>
            <div class="panel" role="tabpanel" aria-label=tab.label>{untrack(tab.panel)}</div>
        </For>
    }
}
