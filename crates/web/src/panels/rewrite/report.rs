//! What a rewrite costs, what it warns of, and the verdict.

use leptos::prelude::*;
use wavestep_core::view::{Remark, RewriteView, VerdictView};
use web_sys::MouseEvent;

use super::Mode;
use crate::kit::{Note, Tone, dom, note, prose, redraw_on_change};

pub fn report(mode: Mode) -> AnyView {
    let stable = move || Some(RewriteView { work: None, ..mode.view.get() });
    let content = redraw_on_change(stable, move |view| {
        let RewriteView { errors, summary, costs, warnings, verdict, .. } = view.clone();
        view! {
            {verdict.map(|verdict| verdict_note(mode, verdict))}
            {errors.iter().map(|error| note(Tone::Error, error)).collect_view()}
            <p>{summary}" "<span class="dim">{costs.join(" ")}</span></p>
            {doubts(warnings)}
        }
        .into_any()
    });
    // A button outlives the remark that it was made for, so its row is read at the click.
    let show = move |event: MouseEvent| {
        dom::closest_number(&event, "data-row").into_iter().for_each(|row| mode.select(Some(row)))
    };
    view! { <div class="report" role="status" aria-label="Report" tabindex="0" on:click=show>{content}</div> }
        .into_any()
}

/// Each remark leads to its row.
fn remarks(remarks: Vec<Remark>) -> AnyView {
    let line = |Remark { text, row }| {
        let show = row.map(|row| view! { <button class="link" data-row=row.to_string()>"Show"</button> });
        view! { <p>{prose(&text)}" "{show}</p> }
    };
    remarks.into_iter().map(line).collect_view().into_any()
}

fn doubts(doubts: Vec<Remark>) -> AnyView {
    (!doubts.is_empty()).then(|| view! { <Note tone=Tone::Warning>{remarks(doubts)}</Note> }).into_any()
}

fn verdict_note(mode: Mode, verdict: VerdictView) -> AnyView {
    let VerdictView { is_equal, headline, difference, doubts: unsure } = verdict;
    let label = if difference.is_empty() { "Step both from the start" } else { "Step both from there" };
    view! {
        <Note tone={if is_equal { Tone::Good } else { Tone::Error }}>
            <div class="row">
                <b>{prose(&headline)}</b>
                <button hidden=mode.is_stepping on:click=move |_| mode.is_stepping.set(true)>{label}</button>
            </div>
            {remarks(difference)}
        </Note>
        {doubts(unsure)}
    }
    .into_any()
}
