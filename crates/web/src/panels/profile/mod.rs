//! Profile: what costs most and what to try, one access as a picture, occupancy, the mix, and counts by loop and line.

mod access;
mod tables;

use leptos::prelude::*;
use wavestep_core::view::{AdviceView, CheckState, CheckToEnd, GetProfile, HEAT_COLUMN, ProfileView};

pub use self::access::cost_section;
use super::place;
use crate::app::App;
use crate::kit::text::counted;
use crate::kit::{Checkbox, Select, prose};

/// The setting that keeps the bars while another tab is open.
const KEEPS_BARS: &str = "profile.bars";

/// Whether the listing and the source give room to heat bars.
pub fn shows_bars(app: App) -> Memo<bool> {
    let keeps = app.setting(KEEPS_BARS, "false");
    Memo::new(move |_| app.shows_tab("profile") || keeps.is("true"))
}

pub fn panel() -> AnyView {
    let app = App::get();
    let view = app.watch(|| GetProfile);
    let (column, keeps) = (app.setting(HEAT_COLUMN, ""), app.setting(KEEPS_BARS, "false"));
    let has_counts = Memo::new(move |_| !view.read().scope.is_empty());
    let advice = Memo::new(move |_| view.read().advice.clone());
    let caveat = |caveat| view! { <p class="dim">{caveat}</p> };
    view! {
        <div class="toolbar" hidden=move || !has_counts.get()>
            <span class="dim" aria-hidden="true">"Bars"</span>
            <Select
                label="Bars" options=Signal::derive(move || view.read().heat_options.clone())
                value=Signal::derive(move || view.read().heat_column.clone()) on_change=column.setter()
            />
            <Checkbox label="In every tab" checked=keeps.flag() on_change=keeps.flag_setter() />
        </div>
        <div class="scroll padded profile" role="region" aria-label="Costs" tabindex="0">
            {scope(app, view)}
            <Show when=move || has_counts.get()>
                <section>
                    <h3>"What costs most"</h3>
                    <ol aria-label="What costs most" hidden=move || advice.read().is_empty()>
                        {move || advice.get().into_iter().map(|it| advice_item(app, it)).collect_view()}
                    </ol>
                    <p hidden=move || !advice.read().is_empty()>{move || view.read().all_clear.clone()}</p>
                </section>
                {access::access_section()}
            </Show>
            {tables::kernels(view)}
            <Show when=move || has_counts.get()>
                {tables::counts(app, view)}
                {tables::mix(view)}
                <section>{move || view.read().caveats.clone().into_iter().map(caveat).collect_view()}</section>
            </Show>
        </div>
    }
    .into_any()
}

/// How far the counts go, with the way to take them further.
fn scope(app: App, view: ReadSignal<ProfileView>) -> AnyView {
    let is_counting = move || view.read().state == CheckState::Checking;
    let sentence = move || {
        let view = view.read();
        match view.state {
            CheckState::NoRun => "Costs are counted once there is a program that can run.".into(),
            CheckState::Dump => "A dump has no costs. A step runs its code with a made-up launch.".into(),
            CheckState::Checking => {
                format!("Counting: {} so far… {}", counted(app.checked.get(), "instruction"), view.scope)
            }
            CheckState::Stopped | CheckState::Done => view.scope.clone(),
        }
    };
    view! {
        <p class="dim">
            {sentence} " "
            <Show when=move || matches!(view.read().state, CheckState::Checking | CheckState::Stopped)>
                <button class="link" on:click=move |_| app.send(CheckToEnd { goes_on: !untrack(is_counting) })>
                    {move || if is_counting() { "Stop counting" } else { "Count to the end" }}
                </button>
            </Show>
        </p>
    }
    .into_any()
}

fn advice_item(app: App, AdviceView { place, message, suggestion, is_inferred }: AdviceView) -> AnyView {
    let quote = place.source.as_ref().map(place::quote);
    view! {
        <li>
            <p>{place::row_link(app, place)} ": " <b>{message}</b> <span class="dim">{is_inferred.then_some(" (inferred)")}</span></p>
            {quote}
            <p>{prose(&suggestion)}</p>
        </li>
    }
    .into_any()
}
