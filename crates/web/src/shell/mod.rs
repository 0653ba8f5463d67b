//! The layout of the page, and what belongs to the page as a whole.

mod commands;
mod embed;
mod header;
mod help;
mod inspector;
mod intake;
mod keys;
mod notices;
mod palette;
mod recent;
mod share;
mod state;
mod tour;

use leptos::prelude::*;

use self::embed::Embed;
use self::header::Header;
use self::help::Help;
use self::inspector::Inspector;
use self::intake::Intake;
use self::notices::NoticeBoard;
use self::palette::Palette;
use self::state::Shell;
use self::tour::Tour;
use crate::app::{App, is_embedded};
use crate::kit::{Splitter, Tabs, dom};
use crate::panels;
use crate::panels::controls::Controls;
use crate::panels::graph::CODE_TAB;
use crate::panels::source::Source;
use crate::panels::waves::Waves;

pub fn start() {
    std::panic::set_hook(Box::new(|panic| own_up(&panic.to_string())));
    mount_to_body(Root);
}

/// After a panic no view can be trusted to update, so the splash comes back over them.
fn own_up(panic: &str) {
    web_sys::console::error_1(&panic.into());
    dom::show_splash(Some(&format!(
        "Wavestep has met a bug of its own. Reload to carry on with your work.\n\n{panic}"
    )));
}

#[component]
fn Root() -> impl IntoView {
    let shell = Shell::new(App::start());
    keys::listen(shell);
    Effect::new(move || document().set_title(&format!("{} – Wavestep", shell.app.source.read().title)));
    if is_embedded() { view! { <Embed /> }.into_any() } else { view! { <Page shell /> }.into_any() }
}

#[component]
fn Page(shell: Shell) -> impl IntoView {
    let mode = shell.app.setting("mode", "explore");
    view! {
        <Header mode shell />
        <Tour shell />
        // Explore stays while hidden, so that the editor keeps its place.
        <main class="explore" hidden=move || mode.is("rewrite") || mode.is("compare")><Explore /></main>
        <Show when=move || mode.is("rewrite")>
            <main class="pane before-after rewrite">{untrack(panels::rewrite::panel)}</main>
        </Show>
        <Show when=move || mode.is("compare")>
            <main class="pane before-after compare">{untrack(panels::compare::panel)}</main>
        </Show>
        <Help shell />
        <Palette shell />
        <Intake mode />
        <NoticeBoard />
    }
}

#[component]
fn Explore() -> impl IntoView {
    let app = App::get();
    let (dock, dock_tabs) = (app.setting("dock", "problems"), panels::dock_tabs());
    let (code, code_tabs) = (app.setting(CODE_TAB, "listing"), panels::code_tabs());
    view! {
        <Controls />
        <div class="columns">
            <div class="left">
                <div class="code">
                    <Source />
                    <Splitter label="Width of the source" name="--source" initial=42.0 />
                    <div class="pane code-views">
                        <Tabs label="The code" tabs=code_tabs value=code.signal() on_change=code.setter() />
                    </div>
                </div>
                <Splitter label="Height of the code" name="--code" initial=78.0 horizontal=true />
                <div class="dock">
                    <Waves />
                    <Splitter label="Width of the waves" name="--waves" initial=36.0 />
                    <section class="pane" aria-label="The run">
                        <Tabs label="The run" tabs=dock_tabs value=dock.signal() on_change=dock.setter() />
                    </section>
                </div>
            </div>
            <Splitter label="Width of the code" name="--left" initial=63.5 />
            <Inspector />
        </div>
    }
}
