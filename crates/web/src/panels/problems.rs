//! Problems: what the checks found in the run, each with the way to its instructions, its moment and its cure.

use leptos::prelude::*;
use wavestep_core::session::protocol::{CheckState, CheckToEnd, GetProblems, Phrase, ProblemView, RowLink, SetPasses};

use crate::app::App;
use crate::kit::text::{counted, grouped};

/// For the tab's label. It lives whether or not the panel is shown.
pub fn count() -> Signal<usize> {
    let view = App::get().watch(|| GetProblems);
    Signal::derive(move || view.read().total)
}

pub fn panel() -> AnyView {
    let app = App::get();
    let view = app.watch(|| GetProblems);
    let problems = Memo::new(move |_| view.read().problems.clone());
    let state = Memo::new(move |_| view.read().state);
    let summary = move || {
        let view = view.read();
        let checked = counted(view.checked, "instruction");
        let found = match (view.total, view.problems.len()) {
            (0, _) => "No missing wait or nop, LDS race, harmful uninitialized read or dropped buffer access".into(),
            (total, shown) if total > shown => {
                format!("These are the first {shown} of {}", counted(total as u64, "problem"))
            }
            (total, _) => counted(total as u64, "problem"),
        };
        match view.state {
            CheckState::NoRun => "The checks start once there is a program that can run.".into(),
            CheckState::Checking => format!("Checking: {} so far…", counted(app.checked.get(), "instruction")),
            CheckState::Stopped => format!("{found} in the first {checked}."),
            CheckState::Done => format!("{found} in this launch's {checked}."),
        }
    };
    let switch = move || {
        let (label, goes_on) = match state.get() {
            CheckState::Checking => ("Stop checking", false),
            CheckState::Stopped => ("Check to the end", true),
            CheckState::NoRun | CheckState::Done => return None,
        };
        Some(view! { " " <button class="link" on:click=move |_| app.send(CheckToEnd { goes_on })>{label}</button> })
    };
    view! {
        <div class="scroll problems" tabindex="0" role="group" aria-label="What the checks found">
            <ul>{move || problems.get().into_iter().map(|it| problem(app, it)).collect_view()}</ul>
            <p class="summary" class:empty=move || problems.read().is_empty()><span>{summary} {switch}</span></p>
        </div>
    }
    .into_any()
}

fn problem(app: App, ProblemView { title, message, at, count, step, wave, fix }: ProblemView) -> AnyView {
    let phrase = |phrase| match phrase {
        Phrase::Words(words) => words.into_any(),
        Phrase::Code(code) => view! { <code>{code}</code> }.into_any(),
        Phrase::Link(other) => link(app, other),
    };
    let row = at.row;
    let go = move |_| {
        app.visit(step, wave);
        app.select_row(row);
    };
    let fix = fix.map(|pass| {
        let title = format!("Apply {pass}, and compare before and after");
        let compare = move |_| {
            app.send(SetPasses { passes: Some(vec![pass.clone()]) });
            app.set("mode", "rewrite");
        };
        view! { <button class="primary" title=title on:click=compare>"Fix"</button> }
    });
    view! {
        <li>
            <div class="row">
                <span><b class="warning">{title}</b> " at " {link(app, at)}</span>
                <span class="dim" hidden=count == 1>{counted(count, "time")}</span>
                <span class="spacer" />
                <button title=format!("Go to step {} of wave {wave}, the first time", grouped(step)) on:click=go>
                    "Go there"
                </button>
                {fix}
            </div>
            <p>{message.into_iter().map(phrase).collect_view()}</p>
        </li>
    }
    .into_any()
}

fn link(app: App, RowLink { row, label }: RowLink) -> AnyView {
    match row {
        Some(_) => view! { <button class="link" on:click=move |_| app.select_row(row)>{label}</button> }.into_any(),
        None => label.into_any(),
    }
}
