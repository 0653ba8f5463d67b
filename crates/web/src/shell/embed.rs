//! The compact view for a frame: code, controls and registers, and a way to the full page.

use leptos::prelude::*;
use wavestep_core::view::{GetLink, Link};

use super::notices::NoticeBoard;
use crate::app::{App, Arrival, site_address};
use crate::kit::Segmented;
use crate::panels::controls::Controls;
use crate::panels::listing::Listing;
use crate::panels::source::Source;
use crate::panels::{instruction, registers};

const VIEWS: &[(&str, &str)] = &[("source", "Source"), ("listing", "Listing")];

#[component]
pub fn Embed() -> impl IntoView {
    let app = App::get();
    let is_instruction = Memo::new(move |_| app.arrival.get() == Some(Arrival::Instruction));
    let chosen = RwSignal::new(None);
    let shown = Memo::new(move |_| {
        let has_text = app.source.read().is_assembly || app.lines.shown.read().is_some();
        chosen.get().unwrap_or_else(|| String::from(if has_text { "source" } else { "listing" }))
    });
    let is_listing = Memo::new(move |_| *shown.read() == "listing");
    let on_change = Callback::new(move |id| chosen.set(Some(id)));
    view! {
        <header>
            <img src="icon.svg" alt="" width="16" height="16" />
            <Show when=move || !is_instruction.get()>
                <h1 class="clipped">{move || app.source.read().title.clone()}</h1>
                <span class="dim">{move || app.source.read().target.clone()}</span>
                <Segmented label="The code" options=VIEWS value=shown on_change />
            </Show>
            <WayOut is_instruction />
        </header>
        <Show when=move || is_instruction.get()><main>{untrack(instruction::panel)}</main></Show>
        <main hidden=move || is_instruction.get()>
            <Controls />
            <div class="halves">
                // It stays while hidden, since the steps follow its lines.
                <div class="fill" hidden=move || is_listing.get()><Source /></div>
                <Show when=move || is_listing.get()><Listing /></Show>
                <section class="pane" aria-label="Registers">{untrack(registers::panel)}</section>
            </div>
        </main>
        <NoticeBoard />
    }
}

/// A plain link, kept up to date, so that it can be copied or opened in any of the browser's ways.
#[component]
fn WayOut(is_instruction: Memo<bool>) -> impl IntoView {
    let app = App::get();
    let link = app.try_watch(move || (!app.is_busy()).then(|| GetLink { base: site_address() }));
    let href = move || match link.read().as_ref().map(|answer| &answer.reply) {
        Some(Ok(Link::Url { address, .. })) if !is_instruction.get() => address.clone(),
        _ => site_address() + &location().hash().unwrap_or_default(),
    };
    view! { <a href=href target="_blank">"Open in Wavestep"</a> }
}
