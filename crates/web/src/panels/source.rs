//! Source: the editor, how its text was read, and what is wrong with it.

use leptos::prelude::*;
use leptos::task::spawn_local;
use wavestep_core::session::protocol::{
    DiagnosticView, EditAsAssembly, EntryView, FindLine, GetEntries, GetListing, GetMnemonics, GetText, PickEntry,
    SetReading, SetTarget, SetText,
};

use crate::app::App;
use crate::kit::{CodeEditor, Edit, Editor, Note, Picker, PickerOption, Tone, text};

/// How many entries, likely targets and problems are listed at once.
const ENTRIES: usize = 200;
const TARGETS: usize = 3;
const PROBLEMS: usize = 50;
const HINT: &str = "Paste or drop assembly, hex, a C array,\na listing, a code object or a library.";

#[component]
pub fn Source() -> impl IntoView {
    let app = App::get();
    let editor = Editor::default();
    show_text(app, editor);
    link_to_listing(app, editor);
    // Picking another kernel of the same text leads to it.
    let entry = Memo::new(move |_| app.source.with(|source| source.entry.clone().filter(|_| source.entry_count > 1)));
    Effect::new(move || {
        if entry.read().is_some()
            && let Some(line) = app.status.read_untracked().pc_line
        {
            editor.reveal(line);
        }
    });
    let on_edit = move |Edit { text, is_new }| if is_new { app.open_text(&text) } else { app.send(SetText { text }) };
    let select_line =
        move |line| app.report(async move { app.ask(FindLine { line }).await.map(|row| app.select_row(row)) });
    let is_binary = Memo::new(move |_| app.source.read().is_binary);
    let can_convert = Memo::new(move |_| app.source.with(|source| !source.is_assembly && !source.read_as.is_empty()));
    view! {
        <section class="pane source" aria-label="Source">
            <div class="toolbar">
                <h2>"Source"</h2>
                <Reading />
                <Show when=move || can_convert.get()>
                    <button class="link" on:click=move |_| app.send(EditAsAssembly)>"Edit as assembly"</button>
                </Show>
                <Entries />
            </div>
            <Remarks />
            <div class="fill" hidden=is_binary>
                <CodeEditor editor label="Source text" hint=HINT on_edit on_line=select_line />
            </div>
            <p class="empty" hidden=move || !is_binary.get()>
                {move || app.source.read().name.clone()}
                " has no text to show. “Edit as assembly” turns it into source."
            </p>
            <Diagnostics editor />
        </section>
    }
}

fn show_text(app: App, editor: Editor) {
    let revision = Memo::new(move |_| app.source.read().text_revision);
    Effect::new(move || {
        // A memo that is only tracked is never worked out, and so never changes.
        revision.with(|_| ());
        app.opened.track();
        spawn_local(async move {
            if let Ok(text) = app.ask(GetText).await {
                editor.set_text(&text.unwrap_or_default());
                if let Some(line) = untrack(|| line_to_follow(app)) {
                    editor.reveal(line);
                }
            }
        });
    });
    let target = Memo::new(move |_| app.source.read().target.clone());
    Effect::new(move || {
        target.with(|_| ());
        spawn_local(async move { editor.set_words(&app.ask(GetMnemonics).await.unwrap_or_default()) });
    });
}

/// The line of the next instruction. Before the first step there is none, so that a text is first seen from its top.
fn line_to_follow(app: App) -> Option<u32> {
    app.status.with(|status| status.pc_line.filter(|_| status.step > 0 && !status.busy))
}

fn link_to_listing(app: App, editor: Editor) {
    let selected =
        app.watch(move || GetListing { rows: app.selected_row().map_or(0..0, |row| row..row.saturating_add(1)) });
    let selected = Memo::new(move |_| selected.read().rows.first().and_then(|row| row.line));
    let current = Memo::new(move |_| app.status.with(|status| status.pc_line.filter(|_| !status.busy)));
    Effect::new(move || editor.mark_lines(current.get(), selected.get()));
    let followed = Memo::new(move |_| line_to_follow(app));
    Effect::new(move || {
        if let Some(line) = followed.get() {
            editor.reveal(line);
        }
    });
    Effect::new(move || {
        if let Some(line) = selected.get() {
            editor.reveal(line);
        }
    });
}

/// The chip that says how the input was read, and corrects it.
#[component]
fn Reading() -> impl IntoView {
    let app = App::get();
    let options = Signal::derive(move || {
        let source = app.source.read();
        let detected =
            PickerOption { is_current: source.reading.is_none(), ..PickerOption::new("", "Detect from the text") };
        let readings = source.readings.iter().map(|reading| PickerOption {
            is_current: source.reading.as_ref() == Some(&reading.id),
            ..PickerOption::new(&reading.id, &reading.label)
        });
        [detected].into_iter().chain(readings).collect()
    });
    let read_as = Signal::derive(move || app.source.read().read_as.clone());
    let on_pick = move |id: String| app.send(SetReading { reading: Some(id).filter(|id| !id.is_empty()) });
    view! {
        <Show when=move || !read_as.read().is_empty()>
            <span class="dim" aria-hidden="true">"read as"</span>
            <Picker label="Read as" class="chip" text=read_as options on_pick />
        </Show>
    }
}

/// The arrays or kernels of an input that has several.
#[component]
fn Entries() -> impl IntoView {
    let app = App::get();
    // Nothing is asked for until the list has been opened, since a library may hold many thousands.
    let (filter, limit) = (RwSignal::new(String::new()), RwSignal::new(0));
    let found = app.watch(move || GetEntries { filter: filter.get(), rows: 0..limit.get() });
    Effect::new(move || {
        app.opened.track();
        limit.set(0);
    });
    let chosen = Memo::new(move |_| app.source.with(|source| (source.entry.clone(), source.entry_count)));
    let option = move |entry: &EntryView| PickerOption {
        detail: entry.target.clone().unwrap_or_default(),
        is_current: chosen.read().0.as_ref().is_some_and(|chosen| chosen.index == entry.index),
        ..PickerOption::new(entry.index, &entry.label)
    };
    let options = Signal::derive(move || found.read().entries.iter().map(option).collect());
    let text = Signal::derive(move || match chosen.get() {
        (Some(entry), count) => format!("{} ({} of {})", entry.label, entry.index + 1, text::grouped(count as u64)),
        (None, count) => format!("Pick one of {}", text::grouped(count as u64)),
    });
    let footer = Signal::derive(move || match found.read().total.saturating_sub(ENTRIES) {
        0 => String::new(),
        more => format!("{} more: type to narrow the list.", text::grouped(more as u64)),
    });
    let on_pick = move |index: String| {
        let entry = found.read_untracked().entries.iter().find(|entry| entry.index.to_string() == index).cloned();
        if let Some(EntryView { name, target, .. }) = entry {
            app.send(PickEntry { name, target });
        }
        limit.set(0);
    };
    view! {
        <Show when=move || { chosen.read().1 > 1 }>
            <Picker label="Kernel" class="chip" text options filter footer on_pick on_open=move || limit.set(ENTRIES) />
        </Show>
    }
}

#[component]
fn Remarks() -> impl IntoView {
    let app = App::get();
    let likely = Memo::new(move |_| {
        let source = app.source.read();
        source.likely_targets.iter().take(if source.target_is_guess { TARGETS } else { 0 }).cloned().collect::<Vec<_>>()
    });
    let offer = move |(rank, target): (usize, String)| {
        let label = if rank == 0 { format!("Use {target}") } else { target.clone() };
        view! {
            <button class:primary=rank == 0 on:click=move |_| app.send(SetTarget { target: Some(target.clone()) })>
                {label}
            </button>
        }
    };
    let notes = Memo::new(move |_| app.source.read().notes.clone());
    let error = Memo::new(move |_| app.source.read().error.clone());
    view! {
        <div class="remarks">
            <Show when=move || !likely.read().is_empty()>
                <Note tone=Tone::Warning>
                    <div class="row" role="group" aria-label="Likely targets">
                        <span class="caption">"No target is named. The likeliest:"</span>
                        {move || likely.get().into_iter().enumerate().map(offer).collect_view()}
                    </div>
                </Note>
            </Show>
            {move || notes.get().into_iter().map(|note| view! { <Note>{note}</Note> }).collect_view()}
            {move || error.get().map(|error| view! { <Note tone=Tone::Error>{error}</Note> })}
        </div>
    }
}

#[component]
fn Diagnostics(editor: Editor) -> impl IntoView {
    let app = App::get();
    let diagnostics = Memo::new(move |_| app.source.read().diagnostics.clone());
    Effect::new(move || editor.set_problems(&diagnostics.read()));
    let item = move |DiagnosticView { is_error, line, column, message, help, .. }| {
        view! {
            <button class="item" on:click=move |_| editor.go_to(line, column)>
                <b class=if is_error { "error" } else { "warning" }>{if is_error { "error" } else { "warning" }}</b>
                {format!(" line {line}: {message} ")}
                <span class="dim">{help}</span>
            </button>
        }
    };
    let more = move || Some(app.source.read().diagnostic_count.saturating_sub(PROBLEMS)).filter(|more| *more > 0);
    view! {
        <div
            class="diagnostics" role="group" aria-label="Errors in the source"
            hidden=move || diagnostics.read().is_empty()
        >
            {move || diagnostics.get().into_iter().take(PROBLEMS).map(item).collect_view()}
            {move || more().map(|more| view! { <p class="dim padded">"and " {more} " more"</p> })}
        </div>
    }
}
