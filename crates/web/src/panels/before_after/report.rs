//! What has changed, what a rewrite warns of, and the verdict.

use leptos::prelude::*;
use wavestep_core::view::{Remark, RewriteView, SetTolerance, VerdictView};
use web_sys::MouseEvent;

use super::state::BeforeAfter;
use crate::kit::{Note, Tone, dom, note, prose, redraw_on_change};

pub fn report(both: BeforeAfter) -> AnyView {
    let stable = move || Some(RewriteView { work: None, ..both.view.get() });
    let content = redraw_on_change(stable, move |view| {
        let RewriteView { errors, summary, costs, warnings, verdict, .. } = view.clone();
        view! {
            {verdict.map(|verdict| verdict_note(both, verdict))}
            {errors.iter().map(|error| note(Tone::Error, error)).collect_view()}
            <p>{summary}" "<span class="dim">{costs.join(" ")}</span></p>
            {doubts(warnings)}
        }
        .into_any()
    });
    // A button outlives the remark that it was made for, so its row is read at the click.
    let show = move |event: MouseEvent| {
        dom::closest_number(&event, "data-row").into_iter().for_each(|row| both.select(Some(row)))
    };
    view! { <div class="report" role="status" aria-label="Report" tabindex="0" on:click=show>{content}</div> }
        .into_any()
}

/// Each remark leads to its row.
fn remarks(remarks: Vec<Remark>) -> AnyView {
    let line = |Remark { text, row, quote }| {
        let show = row.map(|row| view! { <button class="link" data-row=row.to_string()>"Show"</button> });
        let quote = quote.map(|quote| view! { <code class="quote">{quote}</code> });
        view! { <p>{prose(&text)}" "{show}{quote}</p> }
    };
    remarks.into_iter().map(line).collect_view().into_any()
}

fn doubts(doubts: Vec<Remark>) -> AnyView {
    (!doubts.is_empty()).then(|| view! { <Note tone=Tone::Warning>{remarks(doubts)}</Note> }).into_any()
}

fn verdict_note(both: BeforeAfter, verdict: VerdictView) -> AnyView {
    let VerdictView { is_equal, is_doubtful, headline, allowance, has_difference, difference, doubts: unsure } =
        verdict;
    let label = if has_difference { "Step both from there" } else { "Step both from the start" };
    let tone = match (is_equal, is_doubtful) {
        (true, _) => Tone::Good,
        (_, true) => Tone::Warning,
        _ => Tone::Error,
    };
    let allow = move |_| {
        let offered = both.view.read_untracked().verdict.as_ref().and_then(|verdict| verdict.allowance.clone());
        offered.into_iter().for_each(|text| both.app.send(SetTolerance { text }));
    };
    view! {
        <Note tone>
            <div class="row">
                <b>{prose(&headline)}</b>
                {allowance.map(|text| view! { <button on:click=allow>"Allow " {text}</button> })}
                <button hidden=both.is_stepping on:click=move |_| both.is_stepping.set(true)>{label}</button>
            </div>
            {remarks(difference)}
        </Note>
        {doubts(unsure)}
    }
    .into_any()
}
