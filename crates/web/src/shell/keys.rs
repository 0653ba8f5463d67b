//! The keys that work anywhere on the page.

use leptos::prelude::*;
use wavestep_core::session::protocol::{Save, ToggleBreakpoint};
use web_sys::KeyboardEvent;

use crate::app::App;
use crate::kit::dom;
use crate::panels::controls::CONTROLS;
use crate::panels::listing::SEARCH_FIELD;

pub fn listen(app: App, help: RwSignal<bool>) {
    dom::listen(&window(), "keydown", move |event: &KeyboardEvent| {
        let is_exploring = app.setting_now("mode") != "rewrite";
        let key = spell(event);
        match key.as_str() {
            "?" if !dom::is_typing(event) => help.set(true),
            "Ctrl+o" => app.choose_files(),
            "Ctrl+s" => app.download(Save),
            _ if !is_exploring => return,
            "/" if !dom::is_typing(event) => dom::focus(SEARCH_FIELD),
            "F9" => {
                if let Some(row) = untrack(|| app.selected_row().or(app.status.read().pc_row)) {
                    app.send(ToggleBreakpoint { row });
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

/// "Ctrl+Shift+F5". Command counts as Ctrl, and a character already shows its Shift.
fn spell(event: &KeyboardEvent) -> String {
    let has_shift = event.shift_key() && event.key().len() > 1;
    let modifiers = [("Ctrl+", event.ctrl_key() || event.meta_key()), ("Alt+", event.alt_key()), ("Shift+", has_shift)];
    modifiers.iter().filter(|(_, is_down)| *is_down).map(|(name, _)| *name).collect::<String>() + &event.key()
}
