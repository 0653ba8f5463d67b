//! Problems: what is wrong with the launch and its run, each with the way to its instructions, its moment and its fix.

use leptos::prelude::*;
use wavestep_core::view::{
    CheckState, CheckToEnd, FindLine, Fix, Fixed, GetProblems, Occurrence, Phrase, ProblemView, RowLink,
};

use super::memory::show_errors;
use super::place;
use crate::app::App;
use crate::kit::prose;
use crate::kit::text::{counted, grouped};

const NOT_FOUND: &str = "No missing wait or nop, race, harmful uninitialized read, access past a buffer descriptor or \
                         the LDS, unallocated register, bad matrix operand, fault or handler damage";

/// For the tab's label. It lives whether or not the panel is shown.
pub fn count() -> Signal<usize> {
    let view = App::get().watch(|| GetProblems);
    Signal::derive(move || view.read().total)
}

pub fn panel() -> AnyView {
    let app = App::get();
    let view = app.watch(|| GetProblems);
    let problems = Memo::new(move |_| view.read().problems.clone());
    let unchecked = Memo::new(move |_| view.read().unchecked.clone());
    let masked = Memo::new(move |_| view.read().masked.clone());
    let note = move |title: &'static str, (place, sentence): (RowLink, String)| {
        view! { <p class="unchecked"><b>{title}</b> " at " {place::row_link(app, place)} ": " {prose(&sentence)}</p> }
            .into_any()
    };
    let is_empty = move || problems.read().is_empty() && unchecked.read().is_empty() && masked.read().is_none();
    let summary = move || {
        let view = view.read();
        let checked = counted(view.checked, "instruction");
        let found = match (view.total, view.problems.len()) {
            (0, _) => NOT_FOUND.into(),
            (total, shown) if total > shown => {
                format!("These are the first {shown} of {}", counted(total as u64, "problem"))
            }
            (total, _) => counted(total as u64, "problem"),
        };
        match view.state {
            CheckState::NoRun => "The checks start once there is a program that can run.".into(),
            CheckState::Dump => {
                "Nothing is checked in a dump. A step runs its code with a made-up launch, and checks that.".into()
            }
            CheckState::Checking => format!("Checking: {} so far…", counted(app.checked.get(), "instruction")),
            CheckState::Stopped => format!("{found} in the first {checked}. The rest of the run is not checked."),
            CheckState::Done if view.total == 0 => format!(
                "{found} in this launch's {checked}, and every wave ended. {} not checked.",
                match view.results {
                    Some(_) => "Code that it does not run is",
                    None => "Its results, and code that it does not run, are",
                }
            ),
            CheckState::Done => format!("{found} in this launch's {checked}."),
        }
    };
    let is_checking = move || view.read().state == CheckState::Checking;
    let can_switch = move || matches!(view.read().state, CheckState::Checking | CheckState::Stopped);
    let switch = move |_| app.send(CheckToEnd { goes_on: !untrack(is_checking) });
    view! {
        <div class="scroll problems" tabindex="0" role="group" aria-label="What the checks found">
            <Show when=move || { view.read().fixable > 1 }>
                <div class="row fix-all">
                    <span class="dim">{move || view.read().fixable} " of these need only a wait or a nop."</span>
                    <span class="spacer" />
                    <button class="primary" on:click=move |_| fix(app, None)>"Fix all"</button>
                </div>
            </Show>
            <ul><For each=move || problems.get() key=|it| format!("{it:?}") children=move |it| problem(app, it) /></ul>
            {move || masked.get().map(|it| note("Masked lanes", it))}
            <For each=move || unchecked.get() key=|it| format!("{it:?}") children=move |it| note("Not checked", it) />
            <p class="summary" class:empty=is_empty>
                <span>
                    {summary} " " {move || view.read().results.clone()} " "
                    <Show when=can_switch>
                        <button class="link" on:click=switch>
                            {move || if is_checking() { "Stop checking" } else { "Check to the end" }}
                        </button>
                    </Show>
                </span>
            </p>
        </div>
    }
    .into_any()
}

/// Source text is edited in place. A binary is mended by passes, which Rewrite shows.
fn fix(app: App, pc: Option<u64>) {
    let reply = app.change(Fix { pc });
    app.report(async move {
        match reply.await? {
            Fixed::InText { line } => app.select_row(app.ask(FindLine { line }).await?),
            Fixed::ByPasses => app.set("mode", "rewrite"),
        }
        Ok(())
    });
}

fn problem(
    app: App,
    ProblemView { title, message, at, rests_on_guess, fix: pc, buffer, is_dump }: ProblemView,
) -> AnyView {
    let phrase = |phrase| match phrase {
        Phrase::Words(words) => words.into_any(),
        Phrase::Code(code) => view! { <code>{code}</code> }.into_any(),
        Phrase::Link(other) => place::row_link(app, other),
    };
    let place = at.clone().map(|at| view! { " at " {place::row_link(app, at.place)} });
    let quote = at.as_ref().and_then(|at| at.place.source.as_ref()).map(place::quote);
    let count = at.as_ref().filter(|at| at.count > 1).map(|at| counted(at.count, "time"));
    let remarks: Vec<_> = count.into_iter().chain(rests_on_guess.then(|| "rests on a guessed launch".into())).collect();
    let go = match at {
        Some(Occurrence { place, step, wave, .. }) => {
            let title = format!("Go to step {} of wave {wave}, the first time", grouped(step));
            let go = move |_| {
                app.visit(step, wave);
                app.select_row(place.row);
            };
            view! { <button title=title on:click=go>"Go there"</button> }.into_any()
        }
        None => match buffer {
            Some(name) => view! { <button on:click=move |_| show_errors(app, &name)>"Error map"</button> }.into_any(),
            None if is_dump => {
                view! { <button on:click=move |_| app.show_tab("traps")>"Open Traps"</button> }.into_any()
            }
            None => view! { <button on:click=move |_| app.show_tab("launch")>"Open Launch"</button> }.into_any(),
        },
    };
    let fix =
        pc.map(|_| view! { <button class="primary" title="Put it in" on:click=move |_| fix(app, pc)>"Fix"</button> });
    view! {
        <li>
            <div class="row">
                <span><b class="warning">{title}</b> {place}</span>
                <span class="dim">{remarks.join(", ")}</span>
                <span class="spacer" />
                {go} {fix}
            </div>
            {quote}
            <p>{message.into_iter().map(phrase).collect_view()}</p>
        </li>
    }
    .into_any()
}
