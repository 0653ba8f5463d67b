//! Source: the editor, how its text was read, and what is wrong with it. With debug information, that is the last tab.

use leptos::prelude::*;
use leptos::task::spawn_local;
use wavestep_core::view::{
    DiagnosticView, EntryView, Fact, FindLine, GetEntries, GetKernel, GetLine, GetMnemonics, GetStops, GetText,
    PickEntry, SetReading, SetTarget, SetText, ToggleBreakpoint,
};

use super::source_files::{FilePanel, FileTabs, SourceFiles, show_input};
use crate::app::App;
use crate::kit::{
    CodeEditor, Editor, Note, Pasting, Picker, PickerOption, SourceHooks, Tone, manual_link, note, prose, text,
};

/// How many entries, likely targets and problems are listed at once.
const ENTRIES: usize = 200;
const TARGETS: usize = 3;
const PROBLEMS: usize = 50;
/// In lines.
const LONGEST_PREAMBLE: u32 = 30;
const HINT: &str = "Paste or drop assembly, hex, a C array,\na listing, a code object or a library.";

#[component]
pub fn Source() -> impl IntoView {
    let app = App::get();
    let editor = Editor::default();
    show_text(app, editor);
    let files = SourceFiles::watch(app);
    let shows_file = Memo::new(move |_| files.shown.read().is_some());
    let hooks = link_to_listing(app, editor, shows_file);
    let on_edit = move |edit| {
        app.notices.dismiss("opened");
        if let Some(text) = editor.blob() {
            app.send_typed(edit, SetText { text: Vec::new() }, Some(text));
        }
    };
    let is_binary = Memo::new(move |_| app.source.read().is_binary);
    let can_convert = Memo::new(move |_| {
        app.source.with(|it| match it.is_binary {
            true => !shows_file.get() && it.error.is_none(),
            false => !it.is_assembly && !it.read_as.is_empty(),
        })
    });
    view! {
        <section class="pane source" class:binary=move || is_binary.get() && files.is_empty() aria-label="Source">
            <Show when=move || !files.is_empty()>
                <div class="tab-bar"><FileTabs files /> {manual_link("Source", "source/#in-the-page")}</div>
            </Show>
            <div class="toolbar" hidden=move || { shows_file.get() && app.source.read().entry_count <= 1 }>
                <h2 class="clipped" hidden=move || !files.is_empty()>
                    {move || if is_binary.get() { app.source.read().name.clone() } else { "Source".into() }}
                </h2>
                <Show when=move || !shows_file.get()><Reading /></Show>
                <Show when=move || can_convert.get()>
                    <button
                        class="link" title="Turns it into source that assembles to the same bytes"
                        on:click=move |_| app.edit_as_assembly()
                    >
                        "Edit as assembly"
                    </button>
                </Show>
                <Entries />
                <Show when=move || files.is_empty()>{manual_link("Source", "tour/#bring-your-own-code")}</Show>
            </div>
            <Remarks />
            <For each=move || files.shown.get() key=|file| format!("{file:?}") let(file)><FilePanel file /></For>
            <div class="fill" hidden=move || is_binary.get() || shows_file.get()>
                <CodeEditor editor label="Source text" hint=HINT on_edit hooks />
            </div>
            <Show when=move || is_binary.get() && !shows_file.get()><Binary /></Show>
            <Diagnostics editor />
        </section>
    }
}

/// What stands in for the text of a file that has none.
#[component]
fn Binary() -> impl IntoView {
    let app = App::get();
    let facts = app.watch(|| GetKernel);
    let fact = |Fact { label, value, .. }| view! { <div><dt class="dim">{label}</dt><dd>{value}</dd></div> };
    view! {
        <div class="scroll padded summary" role="group" aria-label="What the kernel uses" tabindex="0">
            <dl class="facts">{move || facts.get().into_iter().map(fact).collect_view()}</dl>
        </div>
    }
}

fn show_text(app: App, editor: Editor) {
    let load = move |keeps_place| {
        editor.load(async move { Some(app.ask_file(GetText).await.ok()?.1.into()) }, keeps_place);
    };
    Effect::new(move || load(app.replacing.get()));
    let revision = Memo::new(move |_| app.source.read().text_revision);
    Effect::new(move || {
        if revision.get() > 0 {
            untrack(|| load(true));
        }
    });
    Effect::new(move || {
        app.opened.track();
        untrack(|| line_to_follow(app).into_iter().for_each(|line| editor.reveal(line)));
    });
    let awaits_text = Memo::new(move |_| app.source.read().awaits_text);
    Effect::new(move || editor.set_pasting(if awaits_text.get() { Pasting::Fills } else { Pasting::Usual }));
    let target = Memo::new(move |_| app.source.read().target.clone());
    Effect::new(move || {
        target.with(|_| ());
        spawn_local(async move {
            let words = app.ask(GetMnemonics).await.unwrap_or_default();
            untrack(|| editor.set_words(&words));
        });
    });
}

/// The line of the next instruction. Before the first step there is none in a lone kernel's assembly, which is best
/// read from its top unless the code begins far below.
fn line_to_follow(app: App) -> Option<u32> {
    let is_lone = app.source.with(|source| source.is_assembly && source.entry_count <= 1);
    let status = app.status.read();
    status.pc_line.filter(|&line| !status.busy && (status.step > 0 || !is_lone || line > LONGEST_PREAMBLE))
}

/// A hidden editor cannot scroll, so it catches up when its tab is opened.
fn link_to_listing(app: App, editor: Editor, is_hidden: Memo<bool>) -> SourceHooks {
    let selected = app.watch(move || GetLine { row: app.selected_row() });
    let stops = app.watch(|| GetStops);
    Effect::new(move || editor.mark_breakpoints(stops.read().iter().filter_map(|it| it.line).collect()));
    let current = Memo::new(move |_| app.status.with(|status| status.pc_line.filter(|_| !status.busy)));
    Effect::new(move || editor.mark_lines(current.get(), selected.get()));
    let followed = Memo::new(move |_| line_to_follow(app));
    Effect::new(move || {
        if let Some(line) = followed.get().filter(|_| !is_hidden.get()) {
            editor.reveal(line);
        }
    });
    Effect::new(move || {
        if let Some(line) = selected.get().filter(|_| !is_hidden.get()) {
            editor.reveal(line);
        }
    });
    let at_row = move |act: fn(App, Option<usize>)| {
        Callback::new(move |line| app.report(async move { app.ask(FindLine { line }).await.map(|row| act(app, row)) }))
    };
    SourceHooks {
        on_line: at_row(App::select_row),
        on_number: at_row(|app, row| row.into_iter().for_each(|row| app.send(ToggleBreakpoint { row }))),
        on_replace: Callback::new(move |text| app.open_text(&text)),
    }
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
pub(super) fn Entries() -> impl IntoView {
    let app = App::get();
    // Nothing is asked for until the list has been opened, since a library may hold many thousands.
    let (filter, is_open) = (RwSignal::new(String::new()), RwSignal::new(false));
    let answer = app.try_watch(move || is_open.get().then(|| GetEntries { filter: filter.get(), rows: 0..ENTRIES }));
    let found = Memo::new(move |_| answer.read().as_ref().and_then(|it| it.reply.clone().ok()).unwrap_or_default());
    Effect::new(move || {
        app.opened.track();
        is_open.set(false);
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
        is_open.set(false);
    };
    view! {
        <Show when=move || { chosen.read().1 > 1 }>
            <Picker label="Kernel" class="chip" text options filter footer on_pick on_open=move || is_open.set(true) />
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
            {move || notes.read().iter().map(|text| note(Tone::Info, text)).collect_view()}
            {move || error.read().as_deref().map(|error| note(Tone::Error, error))}
        </div>
    }
}

#[component]
fn Diagnostics(editor: Editor) -> impl IntoView {
    let app = App::get();
    let diagnostics = Memo::new(move |_| app.source.read().diagnostics.clone());
    Effect::new(move || editor.set_problems(&diagnostics.read()));
    let item = move |DiagnosticView { is_error, line, column, message, help, .. }| {
        let go = move |_| {
            if app.lines.shown.read_untracked().is_none() {
                return editor.go_to(line, column);
            }
            show_input(app);
            request_animation_frame(move || editor.go_to(line, column));
        };
        view! {
            <button class="item" on:click=go>
                <b class=if is_error { "error" } else { "warning" }>{if is_error { "error" } else { "warning" }}</b>
                {prose(&format!(" line {line}: {message} "))}
                <span class="dim">{help.as_deref().map(prose)}</span>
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
