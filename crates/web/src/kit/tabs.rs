//! Tabs. Only the chosen one's panel exists, so the others ask the worker for nothing.

use leptos::prelude::*;

use super::dom::{self, aria};
use super::manual_link::manual_link;

#[derive(Clone, Copy)]
pub struct Tab {
    pub id: &'static str,
    pub label: &'static str,
    /// Its place in the manual.
    manual: &'static str,
    panel: fn() -> AnyView,
    count: Signal<usize>,
}

impl Tab {
    pub fn new(id: &'static str, label: &'static str, manual: &'static str, panel: fn() -> AnyView) -> Self {
        Self { id, label, manual, panel, count: Signal::stored(0) }
    }

    /// A number beside the label, shown unless it is 0.
    pub fn with_count(self, count: impl Into<Signal<usize>>) -> Self {
        Self { count: count.into(), ..self }
    }

    /// Of its button.
    pub fn element_id(id: &str) -> String {
        format!("tab-{id}")
    }

    /// A `value` that is no tab's id chooses the first.
    pub fn chosen(tabs: &[Self], value: &str) -> Option<Self> {
        tabs.iter().find(|tab| tab.id == value).or(tabs.first()).copied()
    }
}

impl PartialEq for Tab {
    fn eq(&self, other: &Self) -> bool {
        self.id == other.id
    }
}

#[component]
pub fn Tabs(
    label: &'static str,
    #[prop(into)] tabs: Signal<Vec<Tab>>,
    #[prop(into)] value: Signal<String>,
    on_change: Callback<String>,
    /// Only the tabs show, and none is chosen.
    #[prop(optional, into)]
    is_closed: Signal<bool>,
    /// A tab can be dragged. Whoever takes it finds its id in `data-tab`.
    #[prop(optional)]
    is_draggable: bool,
    /// Buttons at the end of the bar.
    #[prop(optional)]
    children: Option<Children>,
) -> impl IntoView {
    let chosen = Memo::new(move |_| Tab::chosen(&tabs.read(), &value.read()));
    let shown = Memo::new(move |_| chosen.get().filter(|_| !is_closed.get()));
    let button = move |tab: Tab| {
        let count = move || Some(tab.count.get()).filter(|count| *count > 0);
        view! {
            <button
                id=Tab::element_id(tab.id) role="tab" aria-selected=move || aria(shown.get() == Some(tab))
                tabindex=move || if chosen.get() == Some(tab) { 0 } else { -1 }
                data-tab=tab.id draggable=is_draggable.then_some("true") on:click=move |_| on_change.run(tab.id.into())
            >
                {tab.label}
                {move || count().map(|count| view! { " " <span class="count">{count}</span> })}
            </button>
        }
    };
    view! {
        <div class="tab-bar">
            <div class="tabs" role="tablist" aria-label=label on:keydown=dom::rove>
                <For each=move || tabs.get() key=|tab| tab.id children=button />
            </div>
            {children.map(|children| children())}
            {move || shown.get().map(|tab| manual_link(tab.label, tab.manual))}
        </div>
        <For each=move || shown.get() key=|tab| tab.id let(tab)>
            <div class="panel" role="tabpanel" aria-label=tab.label>{untrack(tab.panel)}</div>
        </For>
    }
}
