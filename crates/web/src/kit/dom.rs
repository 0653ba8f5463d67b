//! Small services of the browser.

use gloo_events::{EventListener, EventListenerOptions};
use gloo_timers::callback::Timeout;
use leptos::prelude::*;
use wasm_bindgen::{JsCast, JsValue, UnwrapThrowExt};
use web_sys::{
    Blob, Element, Event, EventTarget, File, FileList, HtmlAnchorElement, HtmlElement, HtmlInputElement, KeyboardEvent,
    Url,
};

/// Milliseconds since the page started.
pub fn now() -> f64 {
    window().performance().map_or(0.0, |clock| clock.now())
}

/// The page's address without its fragment.
pub fn page_address() -> String {
    location().href().unwrap_or_default().split('#').next().unwrap_or_default().into()
}

/// Changes the address bar without loading anything, or adding to the history.
pub fn set_address(address: &str) {
    _ = window().history().and_then(|history| history.replace_state_with_url(&JsValue::NULL, "", Some(address)));
}

/// Covers the page with a text, or uncovers it.
pub fn show_splash(text: Option<&str>) {
    if let Some(splash) = document().get_element_by_id("splash") {
        splash.set_text_content(text);
    }
}

/// Removes the splash, and lets `boot.ts` watch for new releases.
pub fn announce_ready() {
    show_splash(None);
    _ = Event::new("wavestep-ready").map(|event| window().dispatch_event(&event));
}

pub fn download(name: &str, file: &Blob) {
    let Ok(address) = Url::create_object_url_with_blob(file) else { return };
    let link: HtmlAnchorElement = element("a");
    link.set_href(&address);
    link.set_download(name);
    link.click();
    Timeout::new(60_000, move || _ = Url::revoke_object_url(&address)).forget();
}

/// Opens the browser's file chooser.
pub fn choose_files(allows_several: bool, chosen: impl FnOnce(Vec<File>) + 'static) {
    let input: HtmlInputElement = element("input");
    input.set_type("file");
    input.set_multiple(allows_several);
    let asked = input.clone();
    EventListener::once(&input, "change", move |_| chosen(files_in(asked.files()))).forget();
    input.click();
}

pub fn files_in(list: Option<FileList>) -> Vec<File> {
    list.iter().flat_map(|list| (0..).map_while(|index| list.get(index))).collect()
}

/// Undefined, if the value is no object or has no such property.
pub fn property(object: &JsValue, key: &str) -> JsValue {
    js_sys::Reflect::get(object, &key.into()).unwrap_or_default()
}

fn element<E: JsCast>(tag: &str) -> E {
    document().create_element(tag).unwrap_throw().unchecked_into()
}

/// Whether the browser let us.
pub async fn copy(text: &str) -> bool {
    let clipboard = window().navigator().clipboard();
    !clipboard.is_undefined() && wasm_bindgen_futures::JsFuture::from(clipboard.write_text(text)).await.is_ok()
}

pub fn focus(id: &str) {
    _ = document().get_element_by_id(id).map(|element| element.unchecked_into::<HtmlElement>().focus());
}

/// Scrolls an element's parent sideways until it shows. The browser's own way would scroll the page too.
pub fn scroll_sideways_to(element: &Element) {
    let Some(parent) = element.parent_element() else { return };
    let (own, frame) = (element.get_bounding_client_rect(), parent.get_bounding_client_rect());
    let distance = (own.right() - frame.right()).max(0.0).min(own.left() - frame.left());
    parent.scroll_by_with_x_and_y(distance, 0.0);
}

/// Scrolls the box around an element's parent up or down until the element shows.
pub fn scroll_into_view(element: &Element) {
    let Some(scroller) = element.parent_element().and_then(|parent| parent.parent_element()) else { return };
    let (own, frame) = (element.get_bounding_client_rect(), scroller.get_bounding_client_rect());
    scroller.scroll_by_with_x_and_y(0.0, (own.bottom() - frame.bottom()).max(0.0).min(own.top() - frame.top()));
}

/// Listens for as long as the page lives. The listener may prevent the default.
pub fn listen<E: JsCast>(target: &EventTarget, name: &'static str, listener: impl Fn(&E) + 'static) {
    let options = EventListenerOptions::enable_prevent_default();
    EventListener::new_with_options(target, name, options, move |event| listener(event.unchecked_ref())).forget();
}

/// The nearest element with this attribute, at or around an event's target. One listener can so serve a whole grid.
pub fn closest(event: &Event, attribute: &str) -> Option<Element> {
    event.target()?.dyn_into::<Element>().ok()?.closest(&format!("[{attribute}]")).ok()?
}

/// The number in that attribute.
pub fn closest_number(event: &Event, attribute: &str) -> Option<usize> {
    closest(event, attribute)?.get_attribute(attribute)?.parse().ok()
}

/// Whether the event is meant for a field or an editor.
pub fn is_typing(event: &Event) -> bool {
    is_within(event, "input:not([type=checkbox], [type=range]), textarea, [contenteditable]")
}

/// Whether the event began in such an element, be that inside an editor or around it.
pub fn is_within(event: &Event, selector: &str) -> bool {
    let mut path = event.composed_path().into_iter().filter_map(|target| target.dyn_into::<Element>().ok());
    path.any(|element| element.matches(selector).unwrap_or_default())
}

/// F5, F10 and the like start a command, so what was typed must be handed in before they do.
pub fn is_function_key(event: &KeyboardEvent) -> bool {
    event.key().strip_prefix('F').is_some_and(|number| number.parse::<u8>().is_ok())
}

/// Moves the focus among sibling buttons by the arrow keys, and presses the one that it reaches.
pub fn rove(event: KeyboardEvent) {
    let Some(from) = event.target().and_then(|target| target.dyn_into::<Element>().ok()) else { return };
    let (first, last) =
        (|| from.parent_element()?.first_element_child(), || from.parent_element()?.last_element_child());
    let to = match event.key().as_str() {
        _ if event.alt_key() => None,
        "ArrowRight" | "ArrowDown" => from.next_element_sibling().or_else(first),
        "ArrowLeft" | "ArrowUp" => from.previous_element_sibling().or_else(last),
        "Home" => first(),
        "End" => last(),
        _ => None,
    };
    if let Some(to) = to.map(Element::unchecked_into::<HtmlElement>) {
        event.prevent_default();
        _ = to.focus();
        to.click();
    }
}

/// ARIA wants the words, where a plain `bool` would add or remove the attribute.
pub fn aria(state: bool) -> &'static str {
    if state { "true" } else { "false" }
}

/// The names whose condition holds, for a `class`.
pub fn classes(names: &[(&str, bool)]) -> String {
    let held = names.iter().filter(|(_, holds)| *holds);
    held.fold(String::new(), |all, (name, _)| if all.is_empty() { all + name } else { all + " " + name })
}
