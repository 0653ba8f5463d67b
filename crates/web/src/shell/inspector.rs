//! The inspector: the tabs beside the code, in two panes, one above the other.

use leptos::prelude::*;
use web_sys::{DragEvent, Event, KeyboardEvent};

use crate::app::{App, Pane};
use crate::kit::{Icon, Splitter, Tab, Tabs, dom};
use crate::panels;

#[component]
pub fn Inspector() -> impl IntoView {
    let app = App::get();
    let all = StoredValue::new(panels::side_tabs());
    let [upper, lower] = [Pane::Upper, Pane::Lower].map(|pane| {
        Memo::new(move |_| all.read_value().iter().filter(|tab| app.pane_of(tab.id) == pane).copied().collect())
    });
    let panes = Panes { app, upper, lower, dragged: RwSignal::new(None) };
    let is_split =
        Memo::new(move |_| app.lone_pane().is_none() && !upper.read().is_empty() && !lower.read().is_empty());
    view! {
        <div class="side" class:split=is_split on:dragend=move |_| panes.dragged.set(None)>
            <Half panes pane=Pane::Upper label="Upper pane" />
            <Splitter label="Height of the upper pane" name="--upper" initial=54.0 horizontal=true />
            <Half panes pane=Pane::Lower label="Lower pane" />
        </div>
    }
}

#[derive(Clone, Copy)]
struct Panes {
    app: App,
    upper: Memo<Vec<Tab>>,
    lower: Memo<Vec<Tab>>,
    dragged: RwSignal<Option<String>>,
}

impl Panes {
    fn tabs(self, pane: Pane) -> Memo<Vec<Tab>> {
        if pane == Pane::Upper { self.upper } else { self.lower }
    }

    /// The focus goes with the tab.
    fn move_tab(self, id: &str) {
        let tabs = untrack(|| self.tabs(self.app.pane_of(id)).get());
        self.app.move_tab(id, tabs.iter().find(|tab| tab.id != id).map_or("", |tab| tab.id));
        let button = Tab::element_id(id);
        request_animation_frame(move || dom::focus(&button));
    }
}

fn tab_of(event: &Event) -> Option<String> {
    dom::closest(event, "data-tab")?.get_attribute("data-tab")
}

#[component]
fn Half(panes: Panes, pane: Pane, label: &'static str) -> impl IntoView {
    let Panes { app, dragged, .. } = panes;
    let (tabs, value) = (panes.tabs(pane), Memo::new(move |_| app.tab_in(pane)));
    let chosen = Memo::new(move |_| Tab::chosen(&tabs.read(), &value.read()));
    let lone = Memo::new(move |_| app.lone_pane());
    let is_closed = Memo::new(move |_| lone.get() == Some(pane.other()));
    let (icon, key, whither) = match pane {
        Pane::Upper => (Icon::MoveDown, "ArrowDown", "lower"),
        Pane::Lower => (Icon::MoveUp, "ArrowUp", "upper"),
    };
    let name = move || chosen.get().map_or("", |tab| tab.label);
    let id = move || chosen.get_untracked().map_or("", |tab| tab.id);
    let move_label = move || format!("Move {} to the {whither} pane", name());
    let is_alone = move || lone.get() == Some(pane);
    let room_label =
        move || if is_alone() { "Show both panes".into() } else { format!("Give {} all the room", name()) };
    let show = Callback::new(move |id: String| app.show_tab(&id));
    let on_key = move |event: KeyboardEvent| {
        if let Some(id) = tab_of(&event).filter(|_| event.alt_key() && event.key() == key) {
            event.prevent_default();
            panes.move_tab(&id);
        }
    };
    let takes_drop = Memo::new(move |_| dragged.read().as_ref().is_some_and(|id| app.pane_of(id) != pane));
    let on_drop = move |event: DragEvent| {
        if let Some(id) = dragged.get_untracked().filter(|_| takes_drop.get_untracked()) {
            event.prevent_default();
            dragged.set(None);
            panes.move_tab(&id);
        }
    };
    view! {
        <section
            class="pane" class:closed=is_closed class:takes-drop=takes_drop aria-label=label
            hidden=move || tabs.read().is_empty()
            on:keydown=on_key on:dragstart=move |event| dragged.set(tab_of(&event)) on:drop=on_drop
            on:dragover=move |event| if takes_drop.get_untracked() { event.prevent_default() }
        >
            <Tabs label tabs value is_closed is_draggable=true on_change=show>
                <button
                    class="quiet square" aria-label=move_label title=move_label hidden=is_closed
                    on:click=move |_| panes.move_tab(id())
                >
                    {icon.view()}
                </button>
                <button
                    class="quiet square" aria-label=room_label title=room_label
                    hidden=move || panes.tabs(pane.other()).read().is_empty()
                    on:click=move |_| app.show_tab_alone(id(), !untrack(is_alone))
                >
                    {move || if is_alone() { Icon::Split } else { Icon::Grow }.view()}
                </button>
            </Tabs>
        </section>
    }
}
