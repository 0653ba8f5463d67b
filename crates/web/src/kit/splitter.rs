//! A divider that the user drags, or moves by the arrow keys.

use leptos::html;
use leptos::prelude::*;
use wasm_bindgen::JsCast;
use web_sys::{HtmlElement, KeyboardEvent, PointerEvent};

/// Sets the CSS variable `name` on its parent to its own position in it, as a percentage. That suits the screen more
/// than the document, so it is kept in `localStorage` and not in links.
#[component]
pub fn Splitter(
    label: &'static str,
    name: &'static str,
    initial: f64,
    /// It lies between a top and a bottom.
    #[prop(optional)]
    horizontal: bool,
) -> impl IntoView {
    let node = NodeRef::<html::Div>::new();
    let storage = || window().local_storage().ok().flatten();
    let key = move || format!("wavestep.{name}");
    let stored = storage().and_then(|storage| storage.get_item(&key()).ok()??.parse::<u32>().ok());
    let percent = RwSignal::new(stored.map_or(initial, |tenths| f64::from(tenths) / 10.0));
    let parent = move || node.get()?.parent_element().map(|parent| parent.unchecked_into::<HtmlElement>());
    Effect::new(move || {
        if let Some(parent) = parent() {
            _ = HtmlElement::style(&parent).set_property(name, &format!("{}%", percent.get()));
        }
    });
    let move_to = move |position: f64| {
        let tenths = (position.clamp(5.0, 95.0) * 10.0) as u32;
        percent.set(f64::from(tenths) / 10.0);
        _ = storage().map(|storage| storage.set_item(&key(), &tenths.to_string()));
    };
    let drag = move |event: PointerEvent| {
        let is_held = node.get_untracked().is_some_and(|node| node.has_pointer_capture(event.pointer_id()));
        let Some(area) = untrack(parent).filter(|_| is_held).map(|parent| parent.get_bounding_client_rect()) else {
            return;
        };
        let (x, y) = (f64::from(event.client_x()) - area.left(), f64::from(event.client_y()) - area.top());
        move_to(100.0 * if horizontal { y / area.height() } else { x / area.width() });
    };
    let on_key = move |event: KeyboardEvent| match event.key().as_str() {
        "ArrowLeft" | "ArrowUp" => move_to(percent.get_untracked() - 2.0),
        "ArrowRight" | "ArrowDown" => move_to(percent.get_untracked() + 2.0),
        _ => {}
    };
    let grab =
        move |event: PointerEvent| _ = node.get_untracked().map(|node| node.set_pointer_capture(event.pointer_id()));
    view! {
        <div
            node_ref=node class="splitter" role="separator" tabindex="0" aria-label=label
            aria-orientation=if horizontal { "horizontal" } else { "vertical" }
            aria-valuenow=move || percent.get() as u32
            on:pointerdown=grab on:pointermove=drag on:keydown=on_key on:dblclick=move |_| move_to(initial)
        />
    }
}
