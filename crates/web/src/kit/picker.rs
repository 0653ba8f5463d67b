//! A button that opens a list to pick from, with a search field if it is long.

use leptos::html;
use leptos::prelude::*;
use wasm_bindgen::JsCast;
use web_sys::{FocusEvent, HtmlElement, KeyboardEvent, MouseEvent, ScrollIntoViewOptions, ScrollLogicalPosition};

use super::Icon;
use super::dom::{self, aria};

/// The list's greatest width, as in its style sheet.
const WIDTH: f64 = 440.0;

#[derive(Clone, Default, PartialEq)]
pub struct PickerOption {
    pub id: String,
    pub label: String,
    pub detail: String,
    /// A heading over this option and the following ones that have the same.
    pub group: &'static str,
    pub is_current: bool,
}

impl PickerOption {
    pub fn new(id: impl ToString, label: impl ToString) -> Self {
        Self { id: id.to_string(), label: label.to_string(), ..Self::default() }
    }
}

#[component]
pub fn Picker(
    /// Names the list, and the button too unless that shows the same.
    label: &'static str,
    /// What the button shows.
    #[prop(into)]
    text: Signal<String>,
    #[prop(into)] options: Signal<Vec<PickerOption>>,
    #[prop(into)] on_pick: Callback<String>,
    /// The search field's text, by which the owner narrows `options`.
    #[prop(optional)]
    filter: Option<RwSignal<String>>,
    /// A line under the list.
    #[prop(optional, into)]
    footer: Signal<String>,
    #[prop(optional, into)] on_open: Option<Callback<()>>,
    #[prop(optional)] class: &'static str,
) -> impl IntoView {
    let button = NodeRef::<html::Button>::new();
    let corner = RwSignal::new(None::<(f64, f64)>);
    let close = Callback::new(move |picked: Option<String>| {
        _ = button.get_untracked().map(|button| button.focus());
        corner.set(None);
        if let Some(id) = picked {
            on_pick.run(id);
        }
    });
    let toggle = move |_| {
        let Some(button) = button.get_untracked().filter(|_| corner.get_untracked().is_none()) else {
            return close.run(None);
        };
        if let Some(filter) = filter {
            filter.set(String::new());
        }
        if let Some(on_open) = on_open {
            on_open.run(());
        }
        let (bounds, room) =
            (button.get_bounding_client_rect(), window().inner_width().ok().and_then(|it| it.as_f64()));
        corner.set(Some((bounds.left().min(room.unwrap_or_default() - WIDTH - 4.0).max(4.0), bounds.bottom() + 3.0)));
    };
    let leave = move |event: FocusEvent| {
        let picker = event.current_target().and_then(|target| target.dyn_into::<HtmlElement>().ok());
        if !picker.is_some_and(|picker| picker.contains(event.related_target().as_ref().and_then(JsCast::dyn_ref))) {
            corner.try_set(None);
        }
    };
    let name = move || text.with(|text| (text != label).then(|| format!("{label}: {text}")));
    let popup = move |(left, top): (f64, f64)| {
        view! {
            <div class="popup" style:left=format!("{left}px") style:top=format!("{top}px")>
                <Options label options filter close />
                <p class="dim">{footer}</p>
            </div>
        }
    };
    view! {
        <span class="picker" on:focusout=leave>
            <button
                node_ref=button class=class aria-label=name aria-haspopup="listbox"
                aria-expanded=move || aria(corner.read().is_some())
                // Safari would take the focus from the list without giving it to the button.
                on:mousedown=|event| event.prevent_default() on:click=toggle
            >
                <span class="clipped">{text}</span>
                {Icon::Down.view()}
            </button>
            {move || corner.get().map(popup)}
        </span>
    }
}

/// The search field and the list. `close` hears the id of what was picked, if anything was.
#[component]
pub fn Options(
    label: &'static str,
    options: Signal<Vec<PickerOption>>,
    filter: Option<RwSignal<String>>,
    close: Callback<Option<String>>,
) -> impl IntoView {
    let active = RwSignal::new(0);
    Effect::new(move || active.set(options.read().iter().position(|option| option.is_current).unwrap_or(0)));
    Effect::new(move || reveal(&option_id(active.get())));
    Effect::new(move || dom::focus(if filter.is_some() { "picker-filter" } else { "picker-list" }));
    let pick = move |index: Option<usize>| {
        let id = index.and_then(|index| Some(options.read_untracked().get(index)?.id.clone()));
        if id.is_some() {
            close.run(id);
        }
    };
    let on_key = move |event: KeyboardEvent| {
        let count = options.read_untracked().len().max(1);
        match event.key().as_str() {
            "ArrowDown" => active.update(|active| *active = (*active + 1) % count),
            "ArrowUp" => active.update(|active| *active = (*active + count - 1) % count),
            "Enter" => pick(Some(active.get_untracked())),
            "Escape" => close.run(None),
            _ => return,
        }
        event.prevent_default();
    };
    let active_id = move || (active.get() < options.read().len()).then(|| option_id(active.get()));
    let search = filter.map(|filter| {
        view! {
            <input
                id="picker-filter" type="text" role="combobox" aria-label="Search" placeholder="Search"
                spellcheck="false"
                autocomplete="off" aria-expanded="true" aria-controls="picker-list" aria-activedescendant=active_id
                on:input:target=move |event| filter.set(event.target().value()) on:keydown=on_key
            />
        }
    });
    view! {
        {search}
        <div
            id="picker-list" role="listbox" tabindex="0" aria-label=label aria-activedescendant=active_id
            on:keydown=on_key
            on:click=move |event: MouseEvent| pick(dom::closest_number(&event, "data-option"))
        >
            {move || {
                options.with(|options| (0..options.len()).map(|index| option(options, index, active)).collect_view())
            }}
        </div>
        {move || options.read().is_empty().then(|| view! { <p class="dim">"Nothing matches."</p> })}
    }
}

fn option(options: &[PickerOption], index: usize, active: RwSignal<usize>) -> AnyView {
    let PickerOption { label, detail, group, is_current, .. } = options[index].clone();
    let starts_group = !group.is_empty() && index.checked_sub(1).is_none_or(|last| options[last].group != group);
    view! {
        {starts_group.then(|| view! { <div class="group" aria-hidden="true">{group}</div> })}
        <div
            role="option" id=option_id(index) data-option=index aria-selected=aria(is_current)
            class:active=move || active.get() == index
        >
            <span>{label}</span>
            " "
            <span class="dim">{detail}</span>
        </div>
    }
    .into_any()
}

fn option_id(index: usize) -> String {
    format!("picker-option-{index}")
}

fn reveal(id: &str) {
    let nearest = ScrollIntoViewOptions::new();
    nearest.set_block(ScrollLogicalPosition::Nearest);
    if let Some(element) = document().get_element_by_id(id) {
        element.scroll_into_view_with_scroll_into_view_options(&nearest);
    }
}
