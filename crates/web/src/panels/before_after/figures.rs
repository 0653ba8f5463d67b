//! Resources, counts and costs, side by side.

use leptos::prelude::*;
use wavestep_core::view::FigureView;

use super::state::BeforeAfter;
use crate::kit::{Checkbox, prose, redraw_on_change};

/// `key` is the setting that leaves out what is the same on both sides, and `default` is "true" or "false".
pub fn figures(both: BeforeAfter, key: &'static str, default: &'static str) -> AnyView {
    let only_changes = both.app.setting(key, default);
    let pick = move || {
        let view = both.view.read();
        let is_shown = |it: &&FigureView| it.has_changed || !only_changes.is("true") && it.values != ["0", "0"];
        let shown: Vec<_> = view.figures.iter().filter(is_shown).cloned().collect();
        let has_counts = view.figures.iter().any(|figure| figure.group != "Resources");
        view.is_ready.then(|| (shown, view.figure_notes[usize::from(only_changes.is("true"))].clone(), has_counts))
    };
    let content = redraw_on_change(pick, |(figures, notes, has_counts)| {
        let groups = figures.chunk_by(|one, other| one.group == other.group).map(group).collect_view();
        let remark = match (has_counts, figures.is_empty()) {
            (false, _) => Some("Counts appear when both have run to their end."),
            (true, true) => Some("Every figure is the same."),
            (true, false) => None,
        };
        let notes = notes.iter().filter(|_| !figures.is_empty()).map(String::as_str).chain(remark);
        view! {
            <table class="data" hidden=figures.is_empty()>
                <thead><tr><td /><th scope="col">"Before"</th><th scope="col">"After"</th><th scope="col">"Change"</th></tr></thead>
                {groups}
            </table>
            {notes.map(|note| view! { <p class="dim">{prose(note)}</p> }).collect_view()}
        }
        .into_any()
    });
    view! {
        <section class="pane figures" aria-label="Resources and costs">
            <div class="toolbar">
                <h2>"Resources and costs"</h2>
                <span class="spacer" />
                <Checkbox label="Only changes" checked=only_changes.flag() on_change=only_changes.flag_setter() />
            </div>
            <div class="scroll padded" tabindex="0">{content}</div>
        </section>
    }
    .into_any()
}

fn group(figures: &[FigureView]) -> AnyView {
    let row = |FigureView { label, values: [before, after], has_changed, change, .. }| {
        view! {
            <tr class:differs=has_changed><th scope="row">{label}</th><td>{before}</td><td>{after}</td><td>{change}</td></tr>
        }
    };
    view! {
        <tbody>
            <tr><th scope="rowgroup" colspan="4">{figures[0].group.clone()}</th></tr>
            {figures.iter().cloned().map(row).collect_view()}
        </tbody>
    }
    .into_any()
}
