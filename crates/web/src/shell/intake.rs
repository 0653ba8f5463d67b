//! Whatever is dropped on the page, or pasted outside a field, is opened. In Compare, a program becomes After.

use js_sys::JsString;
use leptos::prelude::*;
use wasm_bindgen::prelude::*;
use web_sys::{ClipboardEvent, DataTransfer, DragEvent, File};

use crate::app::{App, Setting};
use crate::kit::dom;

// `DataTransfer`'s own method would copy the text, which may be long, into the page's WebAssembly.
#[wasm_bindgen]
extern "C" {
    type Clipboard;

    #[wasm_bindgen(method, js_name = getData)]
    fn text(this: &Clipboard, format: &str) -> JsString;
}

#[component]
pub fn Intake(mode: Setting) -> impl IntoView {
    let app = App::get();
    let is_dragging = RwSignal::new(false);
    let has_files =
        |event: &DragEvent| event.data_transfer().is_some_and(|data| data.types().includes(&"Files".into(), 0));
    dom::listen(&window(), "paste", move |event: &ClipboardEvent| {
        if !event.default_prevented() && !dom::is_typing(event) {
            open(app, mode, event.clipboard_data());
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
            open(app, mode, event.data_transfer());
        }
    });
    let deed = move || if mode.is("compare") { "Drop the new version, to compare it." } else { "Drop to open." };
    view! {
        <div class="drop-zone" hidden=move || !is_dragging.get()>{deed} " The file stays in this browser."</div>
    }
}

/// A launch, its data and whole pieces of work mean the same in every mode.
fn may_be_program(file: &File) -> bool {
    let name = file.name().to_ascii_lowercase();
    ![".json", ".npy", ".npz", ".inc", ".wavestep"].iter().any(|extension| name.ends_with(extension))
}

fn open(app: App, mode: Setting, data: Option<DataTransfer>) {
    let Some(data) = data else { return };
    let text = data.unchecked_ref::<Clipboard>().text("text/plain");
    let files = dom::files_in(data.files());
    let is_comparing = untrack(|| mode.is("compare"));
    match &files[..] {
        [file] if is_comparing && may_be_program(file) => app.open_after(file.clone()),
        [_, ..] => app.open_files(files),
        [] if text.trim().length() == 0 => {}
        [] if is_comparing && !text.starts_with("http", 0) => app.paste_after(&text),
        [] => app.open_text(&text),
    }
}
