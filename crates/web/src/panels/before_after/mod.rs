//! What Rewrite and Compare share: two programs side by side, their figures, and the verdict of running both.

mod diff;
mod figures;
mod pair;
mod report;
mod state;

use leptos::prelude::*;
use wavestep_core::view::{SetTolerance, StopRewrite, Verify};

pub use self::figures::figures;
pub use self::state::BeforeAfter;
use crate::kit::{Icon, IconButton, TextField, manual_link, text};

/// `options` stand beside the count of changes, and `actions` at the end of the toolbar.
pub fn comparison(both: BeforeAfter, options: AnyView, actions: AnyView) -> AnyView {
    view! {
        {toolbar(both, options, actions)}
        {report::report(both)}
        {diff::listings(both)}
        {pair::stepper(both)}
    }
    .into_any()
}

fn toolbar(both: BeforeAfter, options: AnyView, actions: AnyView) -> AnyView {
    let BeforeAfter { app, view, .. } = both;
    let step = move |backward| move || both.go_to_change(untrack(|| both.row.parsed()), backward);
    let is_unchanged = move || view.read().changes == 0;
    let is_working = move || view.with(|view| view.work.is_some() && !view.is_diffing);
    let is_waiting = move || both.may_run() == Some(false);
    let progress = move || {
        if view.read().is_diffing {
            return Some("Lining up the programs…".into());
        }
        let state = if is_waiting() { "Paused after" } else { "Running:" };
        view.read().work.map(|work| format!("{state} {} instructions", text::brief(work)))
    };
    let verify = move |_| {
        both.is_run_wanted.set(true);
        app.send(Verify);
    };
    let tolerance = Memo::new(move |_| view.read().tolerance.clone());
    view! {
        <div class="toolbar">
            <h2>"Comparison"</h2>
            {manual_link("Compare", "compare/")}
            <IconButton icon=Icon::Up label="Previous change (p)" attr:disabled=is_unchanged on_click=step(true) />
            <IconButton icon=Icon::Down label="Next change (n)" attr:disabled=is_unchanged on_click=step(false) />
            <span class="dim" hidden=move || view.read().is_diffing>{move || text::counted(view.read().changes as u64, "change")}</span>
            {options}
            <span class="spacer" />
            <span class="dim">{progress}</span>
            <button hidden=move || !is_waiting() on:click=move |_| both.is_run_wanted.set(true)>"Go on"</button>
            <button hidden=move || !is_working() on:click=move |_| app.send(StopRewrite)>"Stop"</button>
            <span class="row tolerance" title="How far floats may differ: 2 ulp, or atol=1e-6 rtol=1e-3">
                <span class="dim" aria-hidden="true">"Tolerance"</span>
                <TextField
                    label="Tolerance" value=tolerance placeholder="exact" reverts=true
                    on_change=move |text| app.send(SetTolerance { text })
                />
            </span>
            <button
                class="primary" title="Run before and after, and compare their results"
                disabled=move || !view.read().is_ready on:click=verify
            >
                "Verify"
            </button>
            {actions}
        </div>
    }
    .into_any()
}
