//! The Controls: the commands with their keys, the timeline, and where the run stands.

use leptos::prelude::*;
use wavestep_core::view::{
    CallMode, FollowWave, GetTimeline, Mark, MarkKind, MenuOption, Pause, RunCommand, Status, StepKind, StepUnit,
};

use crate::app::{App, is_embedded};
use crate::kit::text::grouped;
use crate::kit::{Checkbox, Icon, Select, TextField, dom};

const ALL_WAVES: &str = "controls.all";
const UNIT: &str = "controls.unit";
const INVITATION: &str = "Paste or drop your own code anywhere, or pick an example. F10 steps and F5 runs.";
const KEYS: &str = "Step with the buttons above, or click here and press F10. F5 runs.";
const FIRST_STEPS: &str = "F10 steps and F5 runs. The grid, buffers and arguments are under Launch.";

#[derive(Clone, Copy, PartialEq)]
pub enum Action {
    Restart,
    RunBack,
    StepBack(CallMode),
    Step(CallMode),
    RunToRow,
    Run,
    Pause,
}

pub struct Control {
    pub action: Action,
    pub name: &'static str,
    /// What its button says, if anything.
    caption: &'static str,
    /// As [`crate::shell`] spells a key press. These are VS Code's, with Shift for going back, or Alt where that is taken.
    pub key: &'static str,
    icon: Icon,
}

pub static CONTROLS: [Control; 11] = {
    use CallMode::{Into, Out, Over};
    const fn control(action: Action, [name, caption, key]: [&'static str; 3], icon: Icon) -> Control {
        Control { action, name, caption, key, icon }
    }
    [
        control(Action::Restart, ["Restart", "Restart", "Ctrl+Shift+F5"], Icon::Restart),
        control(Action::RunBack, ["Run back", "Run back", "Shift+F5"], Icon::RunBack),
        control(Action::StepBack(Out), ["Step back out", "", "Alt+Shift+F11"], Icon::StepBackOut),
        control(Action::StepBack(Into), ["Step back into", "", "Alt+F11"], Icon::StepBackInto),
        control(Action::StepBack(Over), ["Step back", "Back", "Shift+F10"], Icon::StepBack),
        control(Action::Step(Over), ["Step over", "Over", "F10"], Icon::StepOver),
        control(Action::Step(Into), ["Step into", "Into", "F11"], Icon::Step),
        control(Action::Step(Out), ["Step out", "Out", "Shift+F11"], Icon::StepOut),
        control(Action::RunToRow, ["Run to cursor", "To cursor", "Ctrl+F10"], Icon::RunToRow),
        control(Action::Run, ["Run", "Run", "F5"], Icon::Run),
        control(Action::Pause, ["Pause", "Pause", "F6"], Icon::Pause),
    ]
};

impl Action {
    /// It asks even if the button looks disabled, since the status may be a keystroke behind.
    pub fn perform(self, app: App) {
        app.in_turn(move || self.perform_now(app));
    }

    fn perform_now(self, app: App) {
        let (is_round, row) = untrack(|| (app.setting_now(ALL_WAVES) == "true", app.selected_row()));
        // The session steps by instruction where there are no lines. It knows that sooner than the status does.
        let unit = if app.setting_now(UNIT) == "instruction" { StepUnit::Instruction } else { StepUnit::Line };
        let step = |calls, is_backward| RunCommand::StepBy(StepKind { unit, calls, is_backward, is_round });
        app.go(match (self, row) {
            (Self::Restart, _) => RunCommand::Restart,
            (Self::RunBack, _) => RunCommand::RunBack,
            (Self::StepBack(calls), _) => step(calls, true),
            (Self::Step(calls), _) => step(calls, false),
            (Self::RunToRow, Some(row)) => RunCommand::RunToRow(row),
            (Self::RunToRow, None) => return,
            (Self::Run, _) => RunCommand::Run,
            (Self::Pause, _) => return app.send(Pause),
        });
    }

    fn is_possible(self, app: App) -> bool {
        let Status { can_run, can_go_forward, can_go_back, .. } = *app.status.read();
        match self {
            Self::Restart => can_run,
            Self::RunBack | Self::StepBack(_) => can_go_back,
            Self::Step(_) | Self::Run => can_go_forward,
            Self::RunToRow => can_go_forward && app.selected_row().is_some(),
            Self::Pause => app.is_busy(),
        }
    }
}

#[component]
pub fn Controls() -> impl IntoView {
    let app = App::get();
    let (all_waves, unit) = (app.setting(ALL_WAVES, "false"), app.setting(UNIT, "line"));
    let has_lines = Memo::new(move |_| app.status.read().has_lines);
    let units = || ["line", "instruction"].map(|id| MenuOption { id: id.into(), label: format!("by {id}") }).to_vec();
    // A disabled button would drop the keyboard's focus at the end of a run.
    let button = move |control: &'static Control| {
        let is_possible = Memo::new(move |_| control.action.is_possible(app));
        view! {
            <button
                class="quiet" class:run=control.action == Action::Run aria-label=control.name
                aria-keyshortcuts=control.key
                title=format!("{} ({})", control.name, control.key) aria-disabled=move || dom::aria(!is_possible.get())
                on:click=move |_| if is_possible.get_untracked() { control.action.perform(app) }
            >
                {control.icon.view()}
                {(!control.caption.is_empty()).then(|| view! { <span>{control.caption}</span> })}
            </button>
        }
    };
    view! {
        <section class="controls" aria-label="Controls">
            <div class="motions">{CONTROLS.iter().map(button).collect_view()}</div>
            <Show when=move || has_lines.get()>
                <Select label="Step by" options=units() value=unit.signal() on_change=unit.setter() />
            </Show>
            <Checkbox label="All waves" checked=all_waves.flag() on_change=all_waves.flag_setter() />
            <Timeline />
            <Position />
            <StatusLine />
        </section>
    }
}

#[component]
fn Timeline() -> impl IntoView {
    let app = App::get();
    let marks = app.watch(|| GetTimeline);
    let furthest = Memo::new(move |_| app.status.read().furthest);
    // While the machine catches up with a drag, the thumb stays under the pointer.
    let held = RwSignal::new(None);
    let mark = move |Mark { step, wave, kind, label }| {
        let (class, sign) = match kind {
            MarkKind::Trap => ("trap", "T"),
            MarkKind::Finding => ("finding", "!"),
            MarkKind::Edit => ("edit", "E"),
            MarkKind::Dispatch => ("dispatch", "D"),
        };
        let left = format!("{}%", (step * 1000 / furthest.get().max(1)).min(1000) as f64 / 10.0);
        let title = format!("step {}: {}", grouped(step), label.replace('`', ""));
        let go = move |_| app.visit(step, wave.unwrap_or_else(|| app.status.read_untracked().wave));
        view! { <span class=class style:left=left title=title on:click=go>{sign}</span> }
    };
    let seek = move |step: f64| {
        held.update(|held| *held = held.map(|_| step));
        app.go(RunCommand::Seek(step as u64));
    };
    // The value is set after the maximum, which would otherwise cut it short.
    let slider = NodeRef::<leptos::html::Input>::new();
    Effect::new(move || {
        let Some(slider) = slider.get() else { return };
        let end = furthest.get().to_string();
        // Setting it, even to the same, makes the browser work out the page's styles at once.
        if slider.max() != end {
            slider.set_max(&end);
        }
        slider.set_value_as_number(held.get().unwrap_or_else(|| app.status.read().step as f64));
    });
    view! {
        <div class="timeline">
            <input
                node_ref=slider type="range" aria-label="Timeline" disabled=move || furthest.get() == 0
                on:input:target=move |event| seek(event.target().value_as_number())
                on:pointerdown:target=move |event| held.set(Some(event.target().value_as_number()))
                on:pointerup=move |_| held.set(None) on:pointercancel=move |_| held.set(None)
            />
            <div class="marks" aria-hidden="true">{move || marks.get().into_iter().map(mark).collect_view()}</div>
        </div>
    }
}

#[component]
fn Position() -> impl IntoView {
    let app = App::get();
    let step = Memo::new(move |_| {
        app.progress.with(|progress| if progress.busy { progress.step } else { app.status.read().step })
    });
    let seek = move |text: String| {
        if let Some(step) = app.number_in(&text) {
            app.go(RunCommand::Seek(step));
        }
    };
    let end = move || {
        let Status { furthest, end_is_known, .. } = *app.status.read();
        let furthest = furthest.max(step.get());
        (furthest > 0).then(|| format!("of {}{}", grouped(furthest), if end_is_known { "" } else { "+" }))
    };
    view! {
        <div class="position">
            <span aria-hidden="true">"step"</span>
            <TextField
                label="Step" value=Signal::derive(move || grouped(step.get())) on_change=seek reverts=true
                style:width=move || format!("{}ch", grouped(step.get()).len().max(5) + 2)
            />
            <span class="dim">{end}</span>
        </div>
    }
}

#[component]
fn StatusLine() -> impl IntoView {
    let app = App::get();
    let is_example = move || app.examples.read().iter().any(|example| example.document.name == app.source.read().name);
    let hint = move || match is_example() {
        _ if is_embedded() => KEYS,
        true => INVITATION,
        false => FIRST_STEPS,
    };
    let message = Memo::new(move |_| {
        let status = app.status.read();
        let text = status.message.clone().or_else(|| (status.step == 0 && !status.busy).then(|| hint().into()))?;
        Some((text, status.message_place.clone()))
    });
    let next = Memo::new(move |_| {
        app.status.with(|status| status.next.clone().filter(|_| status.state == "paused" && status.message.is_none()))
    });
    let warning = Memo::new(move |_| app.status.read().warning.clone());
    let state = Memo::new(move |_| app.status.read().state.clone());
    let lead = Memo::new(move |_| {
        let (tab, label) = match state.read().as_str() {
            "completed" => ("memory", "See the buffers"),
            "halted" | "faulted" => ("traps", "See the trap"),
            _ => return None,
        };
        (!app.shows_tab(tab)).then_some((tab, label))
    });
    let lead = move || {
        let (tab, label) = lead.get()?;
        let go = move |_| {
            app.status.read_untracked().culprit.into_iter().for_each(|wave| app.send(FollowWave { wave }));
            app.show_tab(tab);
        };
        Some(view! { <button class="link" on:click=go>{label}</button> })
    };
    view! {
        <div class="status-line" data-long-run=move || app.progress.read().busy>
            <b role="status" aria-label="State" data-state=state class:failed=move || app.status.read().is_failure>
                {state}
            </b>
            <Show when=move || app.is_busy()>
                <progress aria-label="Progress" value=move || app.progress.read().fraction />
            </Show>
            <span role="status" aria-label="Reason">
                {move || message.get().map(|(text, place)| super::place::message(app, &text, place))}
            </span>
            <span class="dim clipped next">{move || next.get().map(|sentence| format!("Next: {sentence}"))}</span>
            {lead}
            {move || warning.get().map(|warning| view! { <span class="warning" role="alert">{warning}</span> })}
        </div>
    }
}
