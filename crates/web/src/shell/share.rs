//! Share: a link to exactly this state, or a file where a link would be too long.

use leptos::prelude::*;
use wavestep_core::view::{GetLink, Link, Save};

use crate::app::App;
use crate::kit::text::counted;
use crate::kit::{CopyButton, Dialog, Note, Tone, dom, typing};

#[component]
pub fn Share() -> impl IntoView {
    let app = App::get();
    let (open, link, is_copied) =
        (RwSignal::new(false), RwSignal::new(Link::TooLarge(String::new())), RwSignal::new(false));
    let share = move |_| {
        typing::hand_in();
        app.report(async move {
            let made = app.ask(GetLink { base: dom::page_address() }).await;
            is_copied.set(if let Ok(Link::Url { address, .. }) = &made { dom::copy(address).await } else { false });
            made.map(|made| {
                link.set(made);
                open.set(true);
            })
        });
    };
    let contents = move || {
        match link.get() {
        Link::Url { address, contents } => view! {
            <Show when=move || is_copied.get()><Note tone=Tone::Good>"The link is on your clipboard."</Note></Show>
            <div class="row">
                <input
                    type="text" class="mono spacer" readonly aria-label="Link" prop:value=address.clone()
                    on:focus:target=|event| event.target().select()
                />
                <CopyButton label="Copy" text={let address = address.clone(); move || std::future::ready(address.clone())} />
            </div>
            <p>"Its " {counted(address.len() as u64, "character")} " hold:"</p>
            <ul class="packed mono" aria-label="What the link holds">
                {contents.into_iter().map(|line| view! { <li>{line}</li> }).collect_view()}
            </ul>
            <p class="dim">"All lies after the #, which browsers send to no server: only those who get the link can read it."</p>
        }
        .into_any(),
        Link::TooLarge(reason) => view! { <Note tone=Tone::Warning>{reason}</Note> }.into_any(),
    }
    };
    view! {
        <button class="primary" on:click=share>"Share"</button>
        <Dialog title="Share" open>
            {contents}
            <div class="row">
                <button on:click=move |_| app.download(Save)>"Save as a file"</button>
                <span class="dim">"It holds all your work, with each file whole. Drop it on the page to open it."</span>
            </div>
        </Dialog>
    }
}
