//! The choice of trap handler, and its source. Typing or pasting over the built-in one makes it the user's own.

use leptos::prelude::*;
use wavestep_core::session::protocol::{Choice, GetHandler, HandlerChange, SetHandler};

use crate::app::App;
use crate::kit::{CodeEditor, Editor, Select, TextField, Tone, choices, note};

const HINT: &str = "Paste a handler: assembly, hex, or a header with its array.";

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
        let prompt = entry.read().is_empty().then(|| Choice { id: String::new(), label: "Pick its code…".into() });
        prompt.into_iter().chain(choices(&handler.read().entries)).collect::<Vec<_>>()
    });
    let doorbell = Memo::new(move |_| handler.read().doorbell.clone());
    let (text, error) =
        (Memo::new(move |_| handler.read().text.clone()), Memo::new(move |_| handler.read().error.clone()));

    let editor = Editor::default();
    Effect::new(move || editor.follow(text.read().as_deref().unwrap_or_default()));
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
            <span class="spacer" />
            <span class="dim" aria-hidden="true">"doorbell"</span>
            <TextField
                label="Doorbell" class:short=true placeholder="0" value=doorbell
                on_change=change(HandlerChange::Doorbell)
            />
        </div>
        <p class="empty" hidden=move || text.read().is_some()>
            {move || match kind.read().as_str() {
                "none" => "With no handler, a trap leaves its wave faulted.",
                _ => "This handler is a binary. Its instructions end the listing.",
            }}
        </p>
        <div class="fill" hidden=move || text.read().is_none()>
            <CodeEditor
                editor label="Handler source" hint=HINT on_edit=move || change(HandlerChange::Text)(editor.text())
            />
        </div>
        {move || error.read().as_deref().map(|error| note(Tone::Error, error))}
    }
}
