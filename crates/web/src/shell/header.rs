//! The top bar: target, wave size, the menus and the mode.

use leptos::prelude::*;
use wavestep_core::view::{Export, MenuOption, Save, SetTarget, SetWave, Travel};

use super::commands::{PALETTE_KEY, REDO_KEY, UNDO_KEY};
use super::recent::Recent;
use super::share::Share;
use super::state::{MODES, Shell};
use crate::app::{App, Setting};
use crate::kit::{Icon, IconButton, Picker, PickerOption, Segmented, Select, dom, text};

/// How many of the ranked targets head the list.
const LIKELY: usize = 6;

#[component]
pub fn Header(mode: Setting, shell: Shell) -> impl IntoView {
    view! {
        <header>
            <h1><img src="icon.svg" alt="" width="20" height="20" /> <span>"Wavestep"</span></h1>
            <TargetPicker />
            <WaveSize />
            <Examples />
            <Open recent=shell.recent />
            <Exports />
            <TravelButton travel=Travel::Undo />
            <TravelButton travel=Travel::Redo />
            <span class="spacer" />
            <Segmented label="Mode" options=MODES value=mode.signal() on_change=mode.setter() />
            <button class="quiet" aria-keyshortcuts="Control+K" on:click=move |_| shell.show(shell.palette)>
                "Commands" <kbd aria-hidden="true">{PALETTE_KEY}</kbd>
            </button>
            <a href="manual/" target="_blank">"Manual"</a>
            <Share shell />
            <IconButton icon=Icon::Help label="Help" on_click=move || shell.show(shell.help) />
        </header>
    }
}

#[component]
fn TravelButton(travel: Travel) -> impl IntoView {
    let app = App::get();
    let (name, key, icon) =
        if travel == Travel::Undo { ("Undo", UNDO_KEY, Icon::Undo) } else { ("Redo", REDO_KEY, Icon::Redo) };
    let step =
        Memo::new(move |_| app.history.with(|it| if travel == Travel::Undo { &it.undo } else { &it.redo }.clone()));
    let title =
        move || step.get().map_or(format!("Nothing to {}", name.to_lowercase()), |it| format!("{name} {it} ({key})"));
    view! {
        <button
            class="quiet square" aria-label=name aria-keyshortcuts=key title=title
            aria-disabled=move || dom::aria(step.read().is_none()) on:click=move |_| app.travel(travel)
        >
            {icon.view()}
        </button>
    }
}

#[component]
fn TargetPicker() -> impl IntoView {
    let app = App::get();
    let filter = RwSignal::new(String::new());
    let options = Signal::derive(move || {
        let (source, filter) = (app.source.read(), filter.get());
        let known_as =
            |target: &String| source.all_targets.iter().find(|it| it.id == *target).map(|it| it.label.clone());
        let option = |group, target: &String| PickerOption {
            group,
            detail: known_as(target).unwrap_or_default(),
            is_current: source.target.as_ref() == Some(target),
            ..PickerOption::new(target, target)
        };
        let likely = &source.likely_targets[..source.likely_targets.len().min(LIKELY)];
        let others = source.all_targets.iter().map(|target| &target.id).filter(|target| !likely.contains(target));
        let mut options = vec![PickerOption::new("", "From the input, or the likeliest")];
        options.extend(likely.iter().map(|target| option("Likeliest first", target)));
        options.extend(others.map(|target| option("Targets", target)));
        options.retain(|option| text::matches(&format!("{} {}", option.label, option.detail), &filter));
        // A target id with features, or a chip's code name, is the core's to judge.
        if options.is_empty() {
            options.push(PickerOption::new(filter.trim(), format!("Try “{}”", filter.trim())));
        }
        options
    });
    let text = Signal::derive(move || match (&app.source.read().target, app.source.read().target_is_guess) {
        (Some(target), true) => format!("{target}?"),
        (Some(target), false) => target.clone(),
        (None, _) => "Target".into(),
    });
    let on_pick = move |id: String| app.send(SetTarget { target: Some(id).filter(|id| !id.is_empty()) });
    view! { <Picker label="Target" class="target" text options filter on_pick /> }
}

#[component]
fn WaveSize() -> impl IntoView {
    let app = App::get();
    let options = Memo::new(move |_| {
        app.source
            .read()
            .waves
            .iter()
            .map(|lanes| MenuOption { id: lanes.to_string(), label: format!("wave{lanes}") })
            .collect::<Vec<_>>()
    });
    let value = Memo::new(move |_| app.source.read().wave.to_string());
    let on_change = move |lanes: String| app.send(SetWave { wave: lanes.parse().ok() });
    view! { <Select label="Wave size" options value on_change attr:hidden=move || options.read().is_empty() /> }
}

#[component]
fn Examples() -> impl IntoView {
    let app = App::get();
    let options = Signal::derive(move || {
        let option = |(index, example): (usize, &crate::app::Example)| PickerOption {
            group: example.group,
            detail: example.summary.clone(),
            is_current: example.document.name == app.source.read().name,
            ..PickerOption::new(index, &example.document.name)
        };
        app.examples.read().iter().enumerate().map(option).collect()
    });
    let on_pick = move |index: String| index.parse().into_iter().for_each(|index| app.open_example(index));
    view! { <Picker label="Examples" class="quiet examples" text="Examples" options on_pick /> }
}

#[component]
fn Open(recent: RwSignal<bool>) -> impl IntoView {
    let app = App::get();
    let options = vec![
        PickerOption::new("file", "A file…"),
        PickerOption::new("recent", "Recent work…"),
        PickerOption::new("new", "An empty page"),
    ];
    let on_pick = move |id: String| match id.as_str() {
        "file" => app.choose_files(),
        "recent" => recent.set(true),
        _ => app.open_text(&"".into()),
    };
    view! {
        <Picker label="Open" class="quiet" text="Open" options on_pick />
        <Recent open=recent />
    }
}

#[component]
fn Exports() -> impl IntoView {
    let app = App::get();
    let options = Signal::derive(move || {
        let mut options: Vec<_> =
            app.source.read().exports.iter().map(|kind| PickerOption::new(&kind.id, &kind.label)).collect();
        options.push(PickerOption::new("", "Everything, as a Wavestep file"));
        options
    });
    let on_pick = move |kind: String| if kind.is_empty() { app.download(Save) } else { app.download(Export { kind }) };
    view! { <Picker label="Export" class="quiet" text="Export" options on_pick /> }
}
