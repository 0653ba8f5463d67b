//! The Compare mode: which two programs are compared. The comparison itself is in `before_after`.

use leptos::prelude::*;
use leptos::task::spawn_local;
use wavestep_core::view::{
    CompareView, ForgetOther, GetCompare, KeepVersion, PickOtherEntry, SetBefore, SetExactDiff, SideView, SwapSides,
    Version,
};
use web_sys::{Blob, File};

use super::before_after::{BeforeAfter, comparison, figures};
use super::source::Entries;
use crate::app::{App, Summary};
use crate::kit::{Checkbox, FileButton, Icon, IconButton, Picker, PickerOption, dom, manual_link};

/// How much of the recent work is offered.
const RECENT: usize = 8;
const KEEP: &str = "Keeps the open program as Before. What you then edit or drop is After.";

pub fn panel() -> AnyView {
    let app = App::get();
    let answer = app.try_watch(|| Some(GetCompare));
    let view = Memo::new(move |_| answer.read().as_ref().and_then(|it| it.reply.clone().ok()).unwrap_or_default());
    let has_two =
        Memo::new(move |_| answer.read().as_ref().map(|it| it.reply.as_ref().is_ok_and(|it| it.sides.is_some())));
    let content =
        move || has_two.get().map(|has_two| untrack(|| if has_two { both(app, view) } else { start(app, view) }));
    content.into_any()
}

fn keep(app: App, version: Version) {
    app.send(KeepVersion { version });
}

fn start(app: App, view: Memo<CompareView>) -> AnyView {
    let earlier = move || {
        let offer = |(version, name): (Version, String)| {
            view! { <button on:click=move |_| keep(app, version)>"Compare with " {name}</button> }
        };
        view.get().versions.into_iter().map(offer).collect_view()
    };
    view! {
        <section class="start" aria-label="Comparison">
            <div class="row"><h2>"Did a change matter?"</h2> {manual_link("Compare", "compare/")}</div>
            <p>
                "Compare shows what changed between two programs, their resources and costs, and how far their results "
                "differ. Both run with the launch of the open program."
            </p>
            <div class="row">{earlier}</div>
            <dl>
                <dt>"Edit here"</dt>
                <dd>"Change the source in Explore, and come back. It is compared with the source as it was opened."</dd>
                <dt>"Recompile"</dt>
                <dd>"Drop or paste the new version anywhere on this page."</dd>
            </dl>
            <div class="row">
                <FileButton label="Choose the new version…" on_file=move |file| app.open_after(file) />
                <button title=KEEP on:click=move |_| keep(app, Version::Present)>"Keep as baseline"</button>
                {choices(app, view)}
            </div>
        </section>
    }
    .into_any()
}

fn both(app: App, view: Memo<CompareView>) -> AnyView {
    let both = BeforeAfter::watch(app, "compare.row");
    let sets_aside = Signal::derive(move || !view.read().is_exact);
    let set_aside = move |sets_aside: bool| app.send(SetExactDiff { is_exact: !sets_aside });
    let options = view! { <Checkbox label="Set renaming aside" checked=sets_aside on_change=set_aside /> };
    view! {
        <div class="pane beside">
            <section class="programs" aria-label="Programs">
                <div class="toolbar">
                    {choices(app, view)}
                    <span class="spacer" />
                    <button class="quiet" title=KEEP on:click=move |_| keep(app, Version::Present)>"Keep as baseline"</button>
                    <button class="quiet" title="Swap Before and After" on:click=move |_| app.send(SwapSides)>"Swap"</button>
                </div>
                {side(app, view, 0)}
                {side(app, view, 1)}
            </section>
            {figures(both, "compare.only-changes", "false")}
        </div>
        <section class="pane" aria-label="Comparison">{comparison(both, options.into_any(), ().into_any())}</section>
    }
    .into_any()
}

fn side(app: App, view: Memo<CompareView>, index: usize) -> AnyView {
    let side = Memo::new(move |_| view.read().sides.as_ref().map(|sides| sides[index].clone()).unwrap_or_default());
    let title = ["Before", "After"][index];
    let has_choice =
        move || side.with(|it| if it.is_open { app.source.read().entry_count > 1 } else { !it.entries.is_empty() });
    let kernel = Signal::derive(move || side.get().kernel.unwrap_or_else(|| "Pick a kernel".into()));
    let entries = Signal::derive(move || {
        let SideView { entries, kernel, .. } = side.get();
        let is_current = |label: &String| kernel.as_ref() == Some(label);
        entries
            .iter()
            .map(|it| PickerOption { is_current: is_current(&it.label), ..PickerOption::new(&it.id, &it.label) })
            .collect()
    });
    let pick = move |name: String| app.send(PickOtherEntry { name });
    let explore = move |_| if side.read_untracked().is_open { app.set("mode", "") } else { app.open_other() };
    let about = move || match side.read().is_open {
        true => "This is the open program",
        false => "Makes this the open program, as new work with the same launch",
    };
    view! {
        <div class="program" role="group" aria-label=title>
            <span class="dim">{title}</span>
            <b class="clipped" title=move || side.get().name>{move || side.get().name}</b>
            <span>
                <Show when=move || !side.read().is_open && view.read().is_chosen>
                    <IconButton icon=Icon::Close label="Remove the second program" on_click=move || app.send(ForgetOther) />
                </Show>
            </span>
            <div class="row">
                <span class="dim">{move || side.get().target}</span>
                <span class="dim clipped" hidden=has_choice>{move || side.get().kernel}</span>
                <Show when=move || side.read().is_open><Entries /></Show>
                <Show when=move || !side.read().entries.is_empty()>
                    <Picker label="Second program's kernel" class="chip" text=kernel options=entries on_pick=pick />
                </Show>
                <button class="link" title=about on:click=explore>
                    {move || if side.read().is_open { "Back to Explore" } else { "Open in Explore" }}
                </button>
            </div>
        </div>
    }
    .into_any()
}

/// Files, earlier versions and recent work.
fn choices(app: App, view: Memo<CompareView>) -> AnyView {
    let recent = RwSignal::new_local(Vec::<Summary>::new());
    let options = Signal::derive(move || {
        let mut options =
            vec![PickerOption::new("after", "A file, as After…"), PickerOption::new("before", "A file, as Before…")];
        let in_group = |group, option| PickerOption { group, ..option };
        for (version, name) in view.get().versions {
            options.push(in_group("Earlier versions, as Before", PickerOption::new(format!("{version:?}"), name)));
        }
        for record in recent.read().iter().take(RECENT) {
            options.push(in_group("Recent work, as Before", PickerOption::new(&record.id, &record.name)));
        }
        options
    });
    let set_before = move |name, file: Blob| app.report(app.change_with(SetBefore { name, bytes: Vec::new() }, file));
    let before = move |file: File| _ = app.admits(&file).then(|| set_before(file.name(), file.into()));
    let on_pick = move |id: String| {
        let version = view.get_untracked().versions.into_iter().find(|(version, _)| format!("{version:?}") == id);
        let record = recent.read_untracked().iter().find(|record| record.id == id).cloned();
        match (id.as_str(), version, record) {
            (_, Some((version, _)), _) => keep(app, version),
            (_, _, Some(Summary { id, .. })) => {
                app.report(async move { app.record(&id).await.map(|record| set_before(record.name, record.file)) })
            }
            ("after", ..) => dom::choose_files(false, move |files| files.into_iter().for_each(|it| app.open_after(it))),
            _ => dom::choose_files(false, move |files| files.into_iter().for_each(before)),
        }
    };
    let on_open = move || spawn_local(async move { _ = recent.try_set(app.recent_work().await) });
    view! { <Picker label="Compare with" text="Compare with" options on_pick on_open /> }.into_any()
}
