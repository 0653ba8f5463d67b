//! The Rewrite mode: the passes, before and after side by side, and the verdict of running both.

mod assertion;
mod comparison;
mod pair;
mod passes;
mod report;

use leptos::prelude::*;
use wavestep_core::view::{
    AdvanceRewrite, DownloadRewritten, FindChange, GetPair, GetRewrite, PairView, RewriteView, StopRewrite, Verify,
};

use crate::app::{App, Setting};
use crate::kit::{Icon, IconButton, text};

/// About how many instructions run between two looks at what the user wants.
const SLICE: u64 = 50_000;
/// How far the run that looks for findings goes by itself, since a link can start it.
const UNASKED_STEPS: u64 = 1_000_000;

/// What the parts of the mode share.
#[derive(Clone, Copy)]
struct Mode {
    app: App,
    view: ReadSignal<RewriteView>,
    /// None unless the two sides are being stepped.
    pair: Memo<Option<PairView>>,
    is_stepping: RwSignal<bool>,
    /// The user has asked for the run under way.
    is_run_wanted: RwSignal<bool>,
    lane: RwSignal<Option<u32>>,
    /// The selected row of the comparison.
    row: Setting,
    /// Where a new assertion goes.
    place: RwSignal<String>,
}

impl Mode {
    fn select(self, row: Option<usize>) {
        self.row.set(&row.map(|row| row.to_string()).unwrap_or_default());
    }

    /// Whether there is a run that may go on, or `None` if there is no run.
    fn may_run(self) -> Option<bool> {
        self.view.read().work.map(|work| work < UNASKED_STEPS || self.is_run_wanted.get())
    }

    fn go_to_change(self, from: Option<usize>, backward: bool) {
        let found = self.app.ask(FindChange { from, backward });
        self.app.report(async move { found.await.map(|found| self.select(found.map(|found| found.row))) });
    }
}

pub fn panel() -> AnyView {
    let app = App::get();
    let (view, is_stepping, lane) = (app.watch(|| GetRewrite), RwSignal::new(false), RwSignal::new(None));
    let watched = app.watch(move || GetPair { lane: lane.get() });
    let pair = Memo::new(move |_| watched.get().filter(|_| is_stepping.get()));
    let row = app.setting("rewrite.row", "");
    let (is_run_wanted, place) = (RwSignal::new(false), RwSignal::default());
    let mode = Mode { app, view, pair, is_stepping, is_run_wanted, lane, row, place };
    Effect::new(move || {
        app.opened.track();
        is_run_wanted.set(false);
    });
    // Each slice changes the view's count, which brings on the next.
    Effect::new(move || {
        if mode.may_run() == Some(true) {
            app.send(AdvanceRewrite { steps: SLICE });
        }
        if view.read().verdict.is_none() {
            is_stepping.set(false);
        }
    });
    view! {
        <section class="pane passes" aria-label="Passes">{passes::list(mode)}</section>
        <section class="pane" aria-label="Comparison">
            {toolbar(mode)}
            {report::report(mode)}
            {comparison::listings(mode)}
            {pair::stepper(mode)}
        </section>
    }
    .into_any()
}

fn toolbar(mode: Mode) -> AnyView {
    let Mode { app, view, .. } = mode;
    let step = move |backward| move || mode.go_to_change(untrack(|| mode.row.parsed()), backward);
    let is_unchanged = move || view.read().changes == 0;
    let is_working = move || view.read().work.is_some();
    let is_waiting = move || mode.may_run() == Some(false);
    let progress = move || {
        let state = if is_waiting() { "Looked for findings in" } else { "Running:" };
        view.read().work.map(|work| format!("{state} {} instructions", text::brief(work)))
    };
    let verify = move |_| {
        mode.is_run_wanted.set(true);
        app.send(Verify);
    };
    view! {
        <div class="toolbar">
            <h2>"Comparison"</h2>
            <IconButton icon=Icon::Up label="Previous change (p)" attr:disabled=is_unchanged on_click=step(true) />
            <IconButton icon=Icon::Down label="Next change (n)" attr:disabled=is_unchanged on_click=step(false) />
            <span class="dim">{move || text::counted(view.read().changes as u64, "change")}</span>
            <span class="spacer" />
            <span class="dim">{progress}</span>
            <button hidden=move || !is_waiting() on:click=move |_| mode.is_run_wanted.set(true)>"Go on"</button>
            <button hidden=move || !is_working() on:click=move |_| app.send(StopRewrite)>"Stop"</button>
            <button
                class="primary" title="Run before and after, and compare their results"
                disabled=move || !view.read().is_ready on:click=verify
            >
                "Verify"
            </button>
            <button
                hidden=move || view.read().other.is_some() disabled=move || !view.read().is_ready
                on:click=move |_| app.download(DownloadRewritten)
            >
                "Download code object"
            </button>
        </div>
    }
    .into_any()
}
