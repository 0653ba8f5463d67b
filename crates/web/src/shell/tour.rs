//! The first visit's tour. It is a strip under the header, so it covers nothing and takes no key from the page.

use leptos::prelude::*;
use web_sys::{KeyboardEvent, Storage};

use super::state::Shell;
use crate::app::Arrival;
use crate::kit::{Icon, IconButton, dom, prose};

/// In `localStorage`: the present stop, or [`OVER`].
const KEY: &str = "wavestep.tour";
const OVER: &str = "over";
const NEXT_BUTTON: &str = "tour-next";

/// The part that `tour.css` outlines, and what to say of it.
const STOPS: [(&str, &str); 5] = [
    (
        "controls",
        "Wavestep runs AMD GPU code with no GPU. Try it: `F10` takes a step, `Shift+F10` takes it back, and `F5` runs on.",
    ),
    (
        "code",
        "The source, and beside it the machine code. Edit it, or paste or drop your own, be it from HIP, Triton or a crash.",
    ),
    (
        "side",
        "A wave runs 32 or 64 lanes at once, each with its own values. Click a value to change it, or to ask who wrote it.",
    ),
    (
        "dock",
        "Choose which wave to follow here. Checks watch every run, and list races and missing waits under Problems.",
    ),
    (
        "header",
        "Each of the Examples teaches one thing. `Ctrl+K` finds any command, and Share makes a link to this very step.",
    ),
];

fn storage() -> Option<Storage> {
    window().local_storage().ok()?
}

fn go_to(shell: Shell, stop: Option<usize>) {
    shell.tour.set(stop);
    _ = storage().map(|storage| storage.set_item(KEY, &stop.map_or(OVER.into(), |stop| stop.to_string())));
}

/// Starts it at the user's wish.
pub fn start(shell: Shell) {
    shell.help.set(false);
    shell.app.set("mode", "");
    go_to(shell, Some(0));
    request_animation_frame(|| dom::focus(NEXT_BUTTON));
}

#[component]
pub fn Tour(shell: Shell) -> impl IntoView {
    Effect::new(move || {
        let stored = storage().and_then(|storage| storage.get_item(KEY).ok()?);
        match (shell.app.arrival.get(), stored) {
            (Some(Arrival::FirstVisit), None) => go_to(shell, Some(0)),
            (Some(Arrival::FirstVisit | Arrival::Return), Some(stop)) => shell.tour.set(stop.parse().ok()),
            _ => shell.tour.set(None),
        }
    });
    let number = move || shell.tour.get().unwrap_or(0);
    let stop = move || STOPS.get(shell.tour.get()?);
    let is_last = move || number() + 1 == STOPS.len();
    let next = move |_| go_to(shell, untrack(|| (!is_last()).then(|| number() + 1)));
    let back = move |_| go_to(shell, Some(untrack(number).saturating_sub(1)));
    let on_key = move |event: KeyboardEvent| {
        if event.key() == "Escape" {
            go_to(shell, None);
        }
    };
    view! {
        <Show when=move || stop().is_some()>
            <section class="tour" aria-label="Tour" data-stop=move || stop().map(|it| it.0) on:keydown=on_key>
                <b>{move || format!("Tour, {} of {}", number() + 1, STOPS.len())}</b>
                <p aria-live="polite">{move || stop().map(|it| prose(it.1))}</p>
                <button aria-disabled=move || dom::aria(number() == 0) on:click=back>"Previous"</button>
                <button id=NEXT_BUTTON class="primary" on:click=next>
                    {move || if is_last() { "Done" } else { "Next" }}
                </button>
                <IconButton icon=Icon::Close label="End the tour" on_click=move || go_to(shell, None) />
            </section>
        </Show>
    }
}
