//! The choice of trap handler, and its source. Typing, pasting or dropping on the built-in one makes a new one.

use leptos::prelude::*;
use wavestep_core::view::{AddHandler, GetHandler, HandlerChange, MenuOption, SetHandler};
use web_sys::{DragEvent, File};

use crate::app::App;
use crate::kit::{CodeEditor, Editor, FileButton, Pasting, Select, TextField, Tone, choices, dom, note};

const HINT: &str = "Paste or drop a handler: assembly, hex, or a header with its array.";

#[component]
pub fn Handler() -> impl IntoView {
    let app = App::get();
    let handler = app.watch(|| GetHandler);
    let change =
        move |make: fn(String) -> HandlerChange| move |text: String| app.send(SetHandler { change: make(text) });
    let kinds = Memo::new(move |_| handler.read().kinds.clone());
    let kind = Memo::new(move |_| handler.read().kind.clone());
    let entry = Memo::new(move |_| handler.read().entry.clone().unwrap_or_default());
    let entries = Memo::new(move |_| {
        let prompt =
            entry.read().is_empty().then(|| MenuOption { id: String::new(), label: "Pick its code…".into() });
        prompt.into_iter().chain(choices(&handler.read().entries)).collect::<Vec<_>>()
    });
    let doorbell = Memo::new(move |_| handler.read().doorbell.clone());
    let (text, error) =
        (Memo::new(move |_| handler.read().text.clone()), Memo::new(move |_| handler.read().error.clone()));

    let editor = Editor::default();
    Effect::new(move || editor.follow(text.read().as_deref().unwrap_or_default()));
    editor.reload_on(app.replacing, move || async move { app.ask(GetHandler).await.ok()?.text });
    let is_untouched = Memo::new(move |_| handler.read().is_untouched);
    Effect::new(move || editor.set_pasting(if is_untouched.get() { Pasting::Replaces } else { Pasting::Usual }));
    let on_edit = move |edit| app.send_typed(edit, SetHandler { change: HandlerChange::Text(editor.text()) }, None);
    let add = move |file: File| {
        if app.admits(&file) {
            app.send_over(AddHandler { name: file.name(), bytes: Vec::new() }, Some(file.into()));
        }
    };
    let on_drop = move |event: DragEvent| {
        if let Some(file) = dom::files_in(event.data_transfer().and_then(|data| data.files())).pop() {
            event.prevent_default();
            add(file);
        }
    };
    let diagnostics = Memo::new(move |_| handler.read().diagnostics.clone());
    Effect::new(move || editor.set_problems(&diagnostics.read()));
    let pc_line = Memo::new(move |_| handler.read().pc_line);
    Effect::new(move || {
        editor.mark_lines(pc_line.get(), None);
        pc_line.get().into_iter().for_each(|line| editor.reveal(line));
    });
    view! {
        <div class="toolbar">
            <Select label="Trap handler" options=kinds value=kind on_change=change(HandlerChange::Kind) />
            <Show when=move || { handler.read().entries.len() > 1 }>
                <Select label="Handler's code" options=entries value=entry on_change=change(HandlerChange::Entry) />
            </Show>
            <FileButton label="Open…" on_file=add />
            <span class="spacer" />
            <span class="dim" aria-hidden="true">"doorbell"</span>
            <TextField
                label="Doorbell" class:short=true placeholder="0" value=doorbell
                on_change=change(HandlerChange::Doorbell)
            />
        </div>
        <p class="empty" hidden=move || text.read().is_some() data-takes-files on:drop=on_drop>
            {move || match kind.read().as_str() {
                "none" => "With no handler, a trap leaves its wave faulted.",
                _ => "This handler is a binary. Its instructions end the listing.",
            }}
        </p>
        <div class="fill" hidden=move || text.read().is_none() data-takes-files on:drop=on_drop>
            <CodeEditor editor label="Handler source" hint=HINT on_edit />
        </div>
        {move || error.read().as_deref().map(|error| note(Tone::Error, error))}
    }
}
