//! One buffer instruction, lane by lane: the address sum, and the comparison that kept or dropped it. Or
//! one tensor copy, as a picture.

use leptos::prelude::*;
use wavestep_core::view::{BufferAccess, BufferAccessView, BufferSite, LaneView, RangeCheck, RunCommand};

use super::picture::picture;
use crate::app::App;
use crate::kit::{Note, Tone, dom, redraw_on_change};

#[component]
pub fn Access(view: ReadSignal<BufferAccessView>) -> impl IntoView {
    let app = App::get();
    let access = Memo::new(move |_| view.read().access.clone());
    let sites = Memo::new(move |_| view.read().sites.clone());
    let site = move |BufferSite { row, label }| {
        let is_current = move || access.read().as_ref().is_some_and(|access| access.row == Some(row));
        view! {
            <button
                class="item mono" title="Go to this instruction" aria-current=move || dom::aria(is_current())
                on:click=move |_| app.go(RunCommand::VisitRow(row))
            >
                {label}
            </button>
        }
    };
    let hint = move || match sites.read().is_empty() {
        true => "This code uses no descriptor. Name four SGPRs to read them as one, or try a builder.",
        false => "Pick an instruction to go to it, and to see what becomes of each lane or of its tile.",
    };
    // It keeps its last value while the lanes go.
    let shown = Memo::new(move |last: Option<&BufferAccess>| access.get().or(last.cloned()).unwrap_or_default());
    view! {
        <div class="sites" role="group" aria-label="Buffer instructions" hidden=move || sites.read().is_empty()>
            {move || sites.get().into_iter().map(site).collect_view()}
        </div>
        <Show when=move || access.read().is_some() fallback=move || view! { <p class="dim">{hint}</p> }>
            <Lanes access=shown />
        </Show>
    }
}

#[component]
fn Lanes(access: Memo<BufferAccess>) -> impl IntoView {
    let chosen = App::get().setting("buffers.lane", "");
    // Unless the user has picked an active lane, it shows the first that is dropped.
    let shown = Memo::new(move |_| {
        let lanes = &access.read().lanes;
        let picked = lanes.iter().find(|view| view.lane.is_some() && view.lane == chosen.parsed());
        picked.or(lanes.iter().find(|view| view.verdict != RangeCheck::Kept)).or(lanes.first()).cloned()
    });
    let shown_lane = Memo::new(move |_| shown.read().as_ref()?.lane);
    let button = move |lane: u32| {
        let verdict =
            Memo::new(move |_| access.read().lanes.iter().find(|it| it.lane == Some(lane)).map(|it| it.verdict));
        let words = move || match verdict.get() {
            Some(RangeCheck::Kept) => ("kept", "in range"),
            Some(RangeCheck::Partial) => ("partial", "partly out of range"),
            Some(RangeCheck::Dropped) => ("dropped", "out of range"),
            None => ("inactive", "inactive"),
        };
        let is_shown = move || shown_lane.get() == Some(lane);
        view! {
            <button
                class=move || words().0 aria-label=move || format!("lane {lane}, {}", words().1)
                aria-pressed=move || dom::aria(is_shown()) tabindex=move || if is_shown() { 0 } else { -1 }
                on:click=move |_| chosen.set(&lane.to_string())
            >
                {lane}
            </button>
        }
    };
    let tile = Memo::new(move |_| access.read().picture.clone());
    let lane_count = Memo::new(move |_| if shown_lane.get().is_some() { access.read().lane_count } else { 0 });
    view! {
        <p><b>{move || access.read().title.clone()} ". "</b> {move || access.read().summary.clone()}</p>
        <div class="lanes mono" role="group" aria-label="Lanes" on:keydown=dom::rove>
            {move || (0..lane_count.get()).map(button).collect_view()}
        </div>
        <div role="status" aria-label="Why">{redraw_on_change(move || shown.get(), explanation)}</div>
        {move || tile.read().as_ref().map(picture)}
    }
}

pub fn explanation(view: &LaneView) -> AnyView {
    let LaneView { lane, verdict, outcome, sum, comparison, caveat } = view.clone();
    view! {
        <Note tone=if verdict == RangeCheck::Kept { Tone::Good } else { Tone::Warning }>
            <b>{lane.map(|lane| format!("Lane {lane}: "))} {outcome}</b>
            <dl class="facts">
                <div><dt class="dim">"Check"</dt><dd class="mono">{comparison}</dd></div>
                <div><dt class="dim">"Address"</dt><dd class="mono">{sum}</dd></div>
                {caveat.map(|caveat| view! { <div><dt class="dim">"Unconfirmed"</dt><dd>{caveat}</dd></div> })}
            </dl>
        </Note>
    }
    .into_any()
}
