//! The keys that work anywhere on the page.

use leptos::prelude::*;
use wavestep_core::view::{FileLine, Save, ToggleBreakpoint, ToggleLineBreakpoint, Travel};
use web_sys::KeyboardEvent;

use crate::app::App;
use crate::kit::{dom, typing};
use crate::panels::controls::CONTROLS;
use crate::panels::graph::CODE_TAB;
use crate::panels::listing::SEARCH_FIELD;

pub fn listen(app: App, help: RwSignal<bool>) {
    dom::listen(&window(), "keydown", move |event: &KeyboardEvent| {
        let is_exploring = !matches!(&*app.setting_now("mode"), "rewrite" | "compare");
        let key = spell(event);
        if dom::is_function_key(event) {
            typing::hand_in();
        }
        match key.as_str() {
            "?" if !dom::is_typing(event) => help.set(true),
            "Ctrl+o" => app.choose_files(),
            "Ctrl+s" => app.in_turn(move || app.download(Save)),
            "Ctrl+z" | "Ctrl+Z" | "Ctrl+y" if has_own_undo(event) => return,
            "Ctrl+z" | "Ctrl+Z" if !event.shift_key() => app.in_turn(move || app.travel(Travel::Undo)),
            "Ctrl+z" | "Ctrl+Z" | "Ctrl+y" => app.in_turn(move || app.travel(Travel::Redo)),
            _ if !is_exploring => return,
            "/" if !dom::is_typing(event) => {
                app.set(CODE_TAB, "");
                dom::focus(SEARCH_FIELD);
                // The listing may have to appear first.
                request_animation_frame(|| dom::focus(SEARCH_FIELD));
            }
            "F9" => {
                let (row, status) = untrack(|| (app.selected_row(), app.status.get()));
                let is_in_source = row.is_none() && app.lines.shown.read_untracked().is_some();
                match (status.pc_source.filter(|_| is_in_source), row.or(status.pc_row)) {
                    (Some(FileLine { file, line }), _) => app.send(ToggleLineBreakpoint { file, line }),
                    (None, Some(row)) => app.send(ToggleBreakpoint { row }),
                    (None, None) => {}
                }
            }
            _ => match CONTROLS.iter().find(|control| control.key == key) {
                Some(control) => control.action.perform(app),
                None => return,
            },
        }
        event.prevent_default();
    });
}

/// The browser undoes typing in a field, until that has been handed in.
fn has_own_undo(event: &KeyboardEvent) -> bool {
    let is_in = |selector| dom::is_within(event, selector);
    is_in("input[type=text], input:not([type]), input[type=search]") && (typing::is_pending() || !is_in("[data-field]"))
}

/// "Ctrl+Shift+F5". Command counts as Ctrl, and a character already shows its Shift.
fn spell(event: &KeyboardEvent) -> String {
    let has_shift = event.shift_key() && event.key().len() > 1;
    let modifiers = [("Ctrl+", event.ctrl_key() || event.meta_key()), ("Alt+", event.alt_key()), ("Shift+", has_shift)];
    modifiers.iter().filter(|(_, is_down)| *is_down).map(|(name, _)| *name).collect::<String>() + &event.key()
}
