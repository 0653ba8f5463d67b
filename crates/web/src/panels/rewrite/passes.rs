//! Picking and ordering passes, writing an assertion, and choosing a second program.

use leptos::prelude::*;
use wavestep_core::session::protocol::{Choice, PassView, SetOther, SetPasses};
use web_sys::File;

use super::Mode;
use crate::kit::{Checkbox, FileButton, Icon, IconButton, Select, TextField, text};

impl Mode {
    /// Changes the list of picked passes.
    fn edit_passes(self, edit: impl FnOnce(&mut Vec<String>)) {
        let picked =
            |view: &super::RewriteView| view.passes.iter().filter(|it| it.is_picked).map(|it| it.id.clone()).collect();
        let mut passes = self.view.with_untracked(picked);
        edit(&mut passes);
        self.app.send(SetPasses { passes: Some(passes) });
    }
}

pub fn list(mode: Mode) -> AnyView {
    let Mode { app, view, .. } = mode;
    let ids = move || view.read().passes.iter().map(|pass| pass.id.clone()).collect::<Vec<_>>();
    view! {
        <div class="toolbar">
            <h2>"Passes"</h2>
            <span class="spacer" />
            <button class="quiet" on:click=move |_| app.send(SetPasses { passes: Some(Vec::new()) })>"None"</button>
            <button
                class="quiet" title="The passes for this target's errata" disabled=move || view.read().is_default
                on:click=move |_| app.send(SetPasses { passes: None })
            >
                "Defaults"
            </button>
        </div>
        <div class="scroll">
            <ol hidden=move || view.read().other.is_some()>
                <For each=ids key=String::clone children=move |id| item(mode, id) />
            </ol>
            {other_program(mode)}
        </div>
    }
    .into_any()
}

fn item(mode: Mode, id: String) -> AnyView {
    let found = Memo::new(move |_| {
        mode.view.with(|view| view.passes.iter().cloned().enumerate().find(|(_, pass)| pass.id == id))
    });
    let Some((_, PassView { id, name, reason, settings, is_picked, .. })) = found.get_untracked() else {
        return ().into_any();
    };
    let is_form = settings.is_some() && !is_picked;
    let index = move || found.read().as_ref().filter(|(_, pass)| pass.is_picked).map(|(index, _)| *index);
    let picked = move || mode.view.read().passes.iter().filter(|pass| pass.is_picked).count();
    let sites = move || {
        let sites = found.read().as_ref().map_or(0, |(_, pass)| pass.sites);
        (sites > 0 && !is_form).then(|| view! { <span class="chip">{text::counted(sites as u64, "site")}</span> })
    };
    let toggle = move |is_on: bool| {
        mode.edit_passes(|passes| if is_on { passes.push(id.clone()) } else { passes.retain(|other| *other != id) })
    };
    let swap = move |down: bool| {
        move |_| {
            let upper = untrack(index).and_then(|index| index.checked_sub(usize::from(!down)));
            if let Some(upper) = upper.filter(|upper| upper + 1 < untrack(picked)) {
                mode.edit_passes(|passes| passes.swap(upper, upper + 1));
            }
        }
    };
    let is_last = move || index().is_some_and(|index| index + 1 == picked());
    let [up, down] = ["up", "down"].map(|way| format!("Move {name} {way}"));
    let checked = Signal::derive(move || index().is_some());
    let title = match is_form {
        true => view! { <b>{name}</b> }.into_any(),
        false => view! { <Checkbox label=name checked on_change=toggle /> }.into_any(),
    };
    view! {
        <li>
            <div class="row">
                {title}
                {sites}
                <span class="spacer" />
                <span class="order" hidden=move || index().is_none()>
                    <IconButton icon=Icon::Up label=up attr:disabled=move || index() == Some(0) on:click=swap(false) />
                    <IconButton icon=Icon::Down label=down attr:disabled=is_last on:click=swap(true) />
                </span>
            </div>
            <p class="mono">{settings}</p>
            <p class="dim">{reason}</p>
            {is_form.then(|| assertion_form(mode))}
        </li>
    }
    .into_any()
}

fn assertion_form(mode: Mode) -> AnyView {
    let (place, condition, crash) = (mode.place, RwSignal::new(String::new()), RwSignal::new("trap".to_owned()));
    let crashes = [("trap", "s_trap 2"), ("store", "a store to address 0")];
    let crashes: Vec<_> = crashes.iter().map(|&(id, label)| Choice { id: id.into(), label: label.into() }).collect();
    let setter = |field: RwSignal<String>| Callback::new(move |text| field.set(text));
    let add = move |_| {
        let [place, condition, crash] = [place, condition, crash].map(|field| field.get_untracked());
        mode.edit_passes(|passes| passes.push(format!("assert:{place}, {condition}, {crash}")));
    };
    view! {
        <div class="assertion">
            <span>"Before"</span>
            <TextField label="Place" value=place on_change=setter(place) placeholder="click an instruction" />
            <span>"Check"</span>
            <TextField label="Condition" value=condition on_change=setter(condition) placeholder="v3 < 100" />
            <span>"Crash by"</span>
            <Select label="Crash by" options=crashes value=crash on_change=setter(crash) />
            <span />
            <button on:click=add>"Add assertion"</button>
        </div>
    }
    .into_any()
}

fn other_program(mode: Mode) -> AnyView {
    let Mode { app, view, .. } = mode;
    let open = move |file: File| {
        if app.admits(&file) {
            app.report(app.change_with(SetOther { name: file.name(), bytes: Vec::new() }, file.into()));
        }
    };
    let set = move |name: &str, text: String| app.send(SetOther { name: name.into(), bytes: text.into_bytes() });
    let paste = move |event: web_sys::ClipboardEvent| {
        event.prevent_default();
        if let Some(text) = event.clipboard_data().and_then(|data| data.get_data("text/plain").ok()) {
            set("the pasted program", text);
        }
    };
    let chosen = move || {
        view.read().other.clone().map(|name| {
            view! {
                <p>"Comparing with "<b>{name}</b>", in place of the passes' output."</p>
                <button on:click=move |_| set("", String::new())>"Back to the passes"</button>
            }
        })
    };
    view! {
        <div class="other">
            <h3>"Compare with another program"</h3>
            <input type="text" aria-label="Paste the other program" placeholder="Paste it here" on:paste=paste />
            <FileButton label="Choose a file…" on_file=open />
            {chosen}
        </div>
    }
    .into_any()
}
