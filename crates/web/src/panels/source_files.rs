//! The tabs of the Source pane: the files that the program was compiled from, and then the input itself.

use leptos::prelude::*;
use wavestep_core::view::{
    AttachSource, FindSourceLine, GetLineBreakpoints, GetRowSource, GetSourceFiles, GetSourceHeat, GetSourceMarks,
    GetSourceText, SHOWN_FILE, SourceFileView, SourceMarks, SourceState, ToggleLineBreakpoint,
};

use super::profile::shows_bars;
use crate::app::App;
use crate::kit::dom::{self, aria};
use crate::kit::{CodeViewer, FileButton, Note, Tone, Viewer, ViewerHooks};

/// In place of a path, for the tab of the assembly or the binary's summary.
const INPUT: &str = "-";

#[derive(Clone, Copy)]
pub struct SourceFiles {
    all: ReadSignal<Vec<SourceFileView>>,
    /// `None` while the input's own tab is open.
    pub shown: Memo<Option<SourceFileView>>,
}

impl SourceFiles {
    pub fn watch(app: App) -> Self {
        let chosen = app.setting(SHOWN_FILE, "");
        let all = app.watch(move || GetSourceFiles { shown: chosen.get() });
        let shown = Memo::new(move |_| {
            // Assembly is more use than an invitation to drop a file.
            let is_worth_opening =
                |it: &&SourceFileView| it.state != SourceState::Missing || app.source.read().is_binary;
            let all = all.read();
            let file = all.iter().find(|file| chosen.is(&file.path)).or_else(|| all.first().filter(is_worth_opening));
            file.filter(|_| !chosen.is(INPUT)).cloned()
        });
        Effect::new(move || app.lines.shown.set(shown.read().as_ref().map(|file| file.path.clone())));
        follow_wave(app);
        follow_row(app);
        Self { all, shown }
    }

    pub fn is_empty(self) -> bool {
        self.all.read().is_empty()
    }
}

/// Opens the tab of the assembly, or of the binary's summary.
pub fn show_input(app: App) {
    app.set(SHOWN_FILE, INPUT);
}

/// Opens the tab of the file that the wave moves to, unless the user is reading the assembly.
fn follow_wave(app: App) {
    let moment = Memo::new(move |_| {
        let status = app.status.read();
        status.pc_source.as_ref().filter(|_| !status.busy).map(|at| (at.file.clone(), status.step, status.wave))
    });
    Effect::new(move || {
        if let Some((file, ..)) = moment.get()
            && app.lines.shown.read_untracked().as_ref().is_some_and(|shown| *shown != file)
        {
            // The tab would open at a line that was selected there earlier, and not at the wave's.
            app.select_line(None);
            app.set(SHOWN_FILE, &file);
        }
    });
}

/// Selects the line of the row that is selected in the listing, unless that row belongs to the selected line already.
fn follow_row(app: App) {
    let answer = app.try_watch(move || Some(GetRowSource { row: app.selected_row() }));
    Effect::new(move |had_lines: Option<bool>| {
        let had_lines = had_lines.unwrap_or(false);
        let answer = answer.read();
        let answer = answer.as_ref().filter(|answer| answer.request.row == untrack(|| app.selected_row()));
        let Some(lines) = answer.and_then(|answer| answer.reply.as_ref().ok()) else { return had_lines };
        let (selected, shown) = untrack(|| (app.selected_line(), app.lines.shown.get()));
        match lines.iter().find(|at| Some(&at.file) == shown.as_ref()).or(lines.first()) {
            None if had_lines => app.select_line(None),
            None => {}
            Some(_) if selected.is_some_and(|selected| lines.contains(&selected)) => {}
            Some(at) if shown.is_some() => app.show_source(&at.file, at.line),
            Some(at) => app.select_line(Some(at)),
        }
        !lines.is_empty()
    });
}

#[component]
pub fn FileTabs(files: SourceFiles) -> impl IntoView {
    let app = App::get();
    let tab = move |path: String, name: Signal<String>, state: SourceState| {
        let id = StoredValue::new(path.clone());
        let is_open = Memo::new(move |_| {
            files.shown.read().as_ref().map_or(INPUT, |file| file.path.as_str()) == *id.read_value()
        });
        let button = NodeRef::<leptos::html::Button>::new();
        // There may be more tabs than room.
        Effect::new(move || {
            if let Some(button) = button.get().filter(|_| is_open.get()) {
                dom::scroll_sideways_to(&button);
            }
        });
        let remark = match state {
            SourceState::Missing => Some(view! { " " <span class="dim">"(missing)"</span> }),
            SourceState::Differs => Some(view! { " " <span class="warning">"(changed)"</span> }),
            SourceState::Right | SourceState::Unverified => None,
        };
        view! {
            <button
                node_ref=button role="tab" title=(path != INPUT).then_some(path)
                aria-selected=move || aria(is_open.get()) tabindex=move || if is_open.get() { 0 } else { -1 }
                on:click=move |_| app.set(SHOWN_FILE, &id.get_value())
            >
                {name} {remark}
            </button>
        }
    };
    let input = Signal::derive(move || if app.source.read().is_binary { "Kernel" } else { "Assembly" }.to_owned());
    view! {
        <div class="tabs" role="tablist" aria-label="Source files" on:keydown=dom::rove>
            <For
                each=move || files.all.get() key=|file| format!("{file:?}")
                children=move |file| tab(file.path, Signal::stored(file.name), file.state)
            />
            {tab(INPUT.into(), input, SourceState::Right)}
        </div>
    }
}

#[component]
pub fn FilePanel(file: SourceFileView) -> impl IntoView {
    let app = App::get();
    let SourceFileView { path, name, state, .. } = file;
    let stored = StoredValue::new(path.clone());
    let attach = move |chosen: web_sys::File| {
        if let Some(file) = stored.try_get_value().filter(|_| app.admits(&chosen)) {
            app.report(app.change_with(AttachSource { file, bytes: Vec::new() }, chosen.into()));
        }
    };
    let label = name.clone();
    let contents = match state {
        SourceState::Missing => view! {
            <div class="scroll padded summary">
                <b>"Drop " {name} " here to see the source."</b>
                <p>"The program was compiled from " <code>{path}</code> ", and does not hold its text."</p>
                <FileButton label="Choose the file…" on_file=attach />
                <p class="dim">"The file stays in this browser. With clang, " <code>"-gembed-source"</code> " saves this step."</p>
            </div>
        }
        .into_any(),
        SourceState::Differs => view! {
            <Note tone=Tone::Warning>
                "This is not the " {name} " that was compiled: its checksum differs. The marks may be on the wrong lines, \
                 and no message quotes it. Drop the right one, or compile again."
            </Note>
            <Text path=stored />
        }
        .into_any(),
        SourceState::Unverified => view! {
            <Text path=stored />
            <p class="dim unverified">"There is no checksum to verify this file by."</p>
        }
        .into_any(),
        SourceState::Right => view! { <Text path=stored /> }.into_any(),
    };
    view! { <div class="panel" role="tabpanel" aria-label=label>{contents}</div> }
}

#[component]
fn Text(path: StoredValue<String>) -> impl IntoView {
    let (app, viewer) = (App::get(), Viewer::default());
    let file = move || path.get_value();
    let marks = watch_marks(app, file);
    Effect::new(move || marks.with(|marks| viewer.mark_code(&marks.with_code, &marks.run, marks.current)));
    let breakpoints = app.watch(move || GetLineBreakpoints { file: file() });
    Effect::new(move || viewer.mark_breakpoints(breakpoints.get()));
    let (heat, has_bars) = (app.watch(move || GetSourceHeat { file: file() }), shows_bars(app));
    Effect::new(move || heat.with(|heat| viewer.mark_heat(if has_bars.get() { heat } else { &[] })));
    let current = Memo::new(move |_| marks.read().current);
    let selected = Memo::new(move |_| app.selected_line().filter(|at| at.file == file()).map(|at| at.line));
    Effect::new(move || viewer.mark_choice(selected.get(), app.lines.hovered.get()));
    Effect::new(move || viewer.reveal(current.get()));
    Effect::new(move || {
        app.lines.revealed.track();
        viewer.reveal(selected.get());
    });
    on_cleanup(move || app.lines.hover(None));
    let on_line = move |line| {
        let file = file();
        app.show_source(&file, line);
        app.report(async move { app.ask(FindSourceLine { file, line }).await.map(|row| app.select_row(row)) });
    };
    let hooks = ViewerHooks {
        on_line: Callback::new(on_line),
        on_number: Callback::new(move |line| app.send(ToggleLineBreakpoint { file: file(), line })),
        on_hover: Callback::new(move |line| app.lines.hover(Some(line).filter(|&line| line > 0))),
    };
    let text = app.ask(GetSourceText { file: file() });
    view! { <CodeViewer viewer path=file() text=async move { text.await.unwrap_or_default() } hooks /> }
}

/// The worker finds the lines that have run in slices, one for each request.
fn watch_marks(app: App, file: impl Fn() -> String + 'static) -> ReadSignal<SourceMarks> {
    let again = Trigger::new();
    let marks = app.watch(move || {
        again.track();
        GetSourceMarks { file: file() }
    });
    Effect::new(move || marks.read().known_until.into_iter().for_each(|_| again.notify()));
    marks
}
