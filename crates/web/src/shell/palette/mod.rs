//! The command palette: one field that finds commands, tabs, examples, targets, instructions and the manual's sections.

mod entries;
mod fuzzy;

use leptos::prelude::*;
use wavestep_core::view::{GetEntries, GetMnemonics};

use self::entries::Fetched;
use super::state::Shell;
use crate::kit::{Dialog, Options, PickerOption, typing};

/// An input with more kernels than this is narrowed by the worker, which wants whole words.
const KERNELS: usize = 200;

#[component]
pub fn Palette(shell: Shell) -> impl IntoView {
    view! {
        <div class="palette">
            <Dialog title="Commands" open=shell.palette><Contents shell /></Dialog>
        </div>
    }
}

#[component]
fn Contents(shell: Shell) -> impl IntoView {
    let app = shell.app;
    typing::hand_in();
    let (filter, topics, mnemonics) =
        (RwSignal::new(String::new()), RwSignal::new(Vec::new()), RwSignal::new(Vec::new()));
    app.report(async move { Ok(topics.try_set(entries::topics().await)) });
    app.report(async move { app.ask(GetMnemonics).await.map(|names| mnemonics.try_set(names)) });
    let kernels = app.watch(move || {
        let count = app.source.read().entry_count;
        let filter = if count > KERNELS { filter.get() } else { String::new() };
        GetEntries { filter, rows: 0..if count > 1 { KERNELS } else { 0 } }
    });
    let tabs = entries::tabs();
    let found = Memo::new(move |_| {
        let (kernels, mnemonics, topics) = (kernels.read(), mnemonics.read(), topics.read());
        let fetched = Fetched { kernels: &kernels.entries, mnemonics: &mnemonics, topics: &topics };
        entries::matching(app, &tabs, &fetched, &filter.read())
    });
    let options = Signal::derive(move || {
        let option =
            |(index, (option, _)): (usize, &entries::Entry)| PickerOption { id: index.to_string(), ..option.clone() };
        found.read().iter().enumerate().map(option).collect()
    });
    let close = Callback::new(move |picked: Option<String>| {
        let choice = picked.and_then(|index| Some(found.read_untracked().get(index.parse::<usize>().ok()?)?.1.clone()));
        shell.palette.set(false);
        choice.into_iter().for_each(|choice| choice.take(shell));
    });
    view! {
        <div class="popup"><Options label="Matches" options filter=Some(filter) close /></div>
        <p class="dim">"Type a command, a tab, an example, a target, an instruction or a topic. Enter takes it."</p>
    }
}
