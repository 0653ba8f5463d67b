//! Whatever is dropped on the page, or pasted outside a field, is opened.

use js_sys::JsString;
use leptos::prelude::*;
use wasm_bindgen::prelude::*;
use web_sys::{ClipboardEvent, DataTransfer, DragEvent};

use crate::app::App;
use crate::kit::dom;

// `DataTransfer`'s own method would copy the text, which may be long, into the page's WebAssembly.
#[wasm_bindgen]
extern "C" {
    type Clipboard;

    #[wasm_bindgen(method, js_name = getData)]
    fn text(this: &Clipboard, format: &str) -> JsString;
}

#[component]
pub fn Intake() -> impl IntoView {
    let app = App::get();
    let is_dragging = RwSignal::new(false);
    let has_files =
        |event: &DragEvent| event.data_transfer().is_some_and(|data| data.types().includes(&"Files".into(), 0));
    dom::listen(&window(), "paste", move |event: &ClipboardEvent| {
        if !event.default_prevented() && !dom::is_typing(event) {
            open(app, event.clipboard_data());
        }
    });
    dom::listen(&window(), "dragover", move |event: &DragEvent| {
        if has_files(event) {
            event.prevent_default();
            is_dragging.set(!dom::is_within(event, "[data-takes-files]"));
        }
    });
    dom::listen(&window(), "dragleave", move |event: &DragEvent| {
        is_dragging.update(|it| *it &= event.related_target().is_some())
    });
    dom::listen(&window(), "drop", move |event: &DragEvent| {
        is_dragging.set(false);
        if has_files(event) && !event.default_prevented() {
            event.prevent_default();
            open(app, event.data_transfer());
        }
    });
    view! {
        <div class="drop-zone" hidden=move || !is_dragging.get()>"Drop to open. The file stays in this browser."</div>
    }
}

fn open(app: App, data: Option<DataTransfer>) {
    let Some(data) = data else { return };
    let text = data.unchecked_ref::<Clipboard>().text("text/plain");
    let files = dom::files_in(data.files());
    if !files.is_empty() {
        app.open_files(files);
    } else if text.trim().length() > 0 {
        app.open_text(&text);
    }
}
