//! Share: a link to exactly this state and its embed, or a file where a link would be too long.

use leptos::prelude::*;
use wavestep_core::view::{GetLink, Link, Save};

use super::state::Shell;
use crate::app::site_address;
use crate::kit::text::counted;
use crate::kit::{CopyButton, Dialog, Note, Tone, dom, typing};

#[derive(Clone)]
struct Shared {
    link: Link,
    is_copied: bool,
    /// The name of the example, if the work is one and is unchanged.
    example: Option<String>,
}

#[component]
pub fn Share(shell: Shell) -> impl IntoView {
    let (app, shared) = (shell.app, RwSignal::new(None));
    let share = move || {
        typing::hand_in();
        app.report(async move {
            let link = app.ask(GetLink { base: dom::page_address() }).await?;
            let is_copied = if let Link::Url { address, .. } = &link { dom::copy(address).await } else { false };
            shared.set(Some(Shared { link, is_copied, example: app.unchanged_example().await }));
            shell.show(shell.share);
            Ok(())
        });
    };
    Effect::new(move |has_run: Option<()>| {
        shell.sharing.track();
        has_run.into_iter().for_each(|()| untrack(share));
    });
    view! {
        <button class="primary" on:click=move |_| share()>"Share"</button>
        <Dialog title="Share" open=shell.share>
            {move || shared.get().map(|shared| contents(shared, &app.source.read_untracked().title))}
            <div class="row">
                <button on:click=move |_| app.download(Save)>"Save as a file"</button>
                <span class="dim">"It holds all your work, with each file whole. Drop it on the page to open it."</span>
            </div>
        </Dialog>
    }
}

fn contents(Shared { link, is_copied, example }: Shared, title: &str) -> AnyView {
    let (address, contents) = match link {
        Link::Url { address, contents } => (address, contents),
        Link::TooLarge(reason) => return view! { <Note tone=Tone::Warning>{reason}</Note> }.into_any(),
    };
    let site = site_address();
    let (length, snippet) = (address.len() as u64, snippet(&site, &address, title));
    let short = |name| {
        let heading = "A short address for this example. It opens the original, at its start.";
        copyable(heading, "Short address", "Copy address", format!("{site}#example={name}"))
    };
    view! {
        {is_copied.then(|| view! { <Note tone=Tone::Good>"The link is on your clipboard."</Note> })}
        {copyable("", "Link", "Copy", address)}
        <p>"Its " {counted(length, "character")} " hold:"</p>
        <ul class="packed mono" aria-label="What the link holds">
            {contents.into_iter().map(|line| view! { <li>{line}</li> }).collect_view()}
        </ul>
        <p class="dim">"All lies after the #, which browsers send to no server: only those who get the link can read it."</p>
        {example.map(short)}
        {copyable("To show this step in a page of your own, paste this HTML.", "Embed", "Copy HTML", snippet)}
    }
    .into_any()
}

fn copyable(heading: &'static str, label: &'static str, button: &'static str, text: String) -> AnyView {
    view! {
        <div class="row copyable">
            <p>{heading}</p>
            <input
                type="text" class="mono spacer" readonly aria-label=label prop:value=text.clone()
                on:focus:target=|event| event.target().select()
            />
            <CopyButton label=button text=move || std::future::ready(text.clone()) />
        </div>
    }
    .into_any()
}

fn snippet(site: &str, link: &str, title: &str) -> String {
    let escaped =
        |text: &str| text.replace('&', "&amp;").replace('"', "&quot;").replace('<', "&lt;").replace('>', "&gt;");
    let fragment = link.split_once('#').map_or("", |(_, fragment)| fragment);
    let (source, title) = (escaped(&format!("{site}embed/#{fragment}")), escaped(title));
    format!(r#"<iframe width="700" height="400" loading="lazy" title="{title} in Wavestep" src="{source}"></iframe>"#)
}
