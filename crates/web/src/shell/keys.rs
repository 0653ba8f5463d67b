//! Runs the command whose key is pressed, anywhere on the page.

use leptos::prelude::*;
use web_sys::KeyboardEvent;

use super::commands::{self, PALETTE_KEY, REDO_KEY, Scope, UNDO_KEY};
use super::state::Shell;
use crate::app::is_embedded;
use crate::kit::{dom, typing};

pub fn listen(shell: Shell) {
    dom::listen(&window(), "keydown", move |event: &KeyboardEvent| {
        if dom::is_function_key(event) {
            typing::hand_in();
        }
        let key = spell(event);
        let command = commands::all().find(|command| !key.is_empty() && command.key == key);
        if let Some(command) = command.filter(|it| applies(it.scope, shell) && !is_for_a_field(&key, event)) {
            command.run(shell);
            event.prevent_default();
        }
    });
}

fn applies(scope: Scope, shell: Shell) -> bool {
    match scope {
        Scope::Run => is_embedded() || !matches!(&*shell.app.setting_now("mode"), "rewrite" | "compare"),
        Scope::Work => true,
        Scope::Page => !is_embedded(),
    }
}

fn is_for_a_field(key: &str, event: &KeyboardEvent) -> bool {
    match key {
        UNDO_KEY | REDO_KEY => has_own_undo(event),
        // On a Mac, Ctrl+K cuts the rest of the editor's line.
        PALETTE_KEY => event.default_prevented(),
        _ => key.len() == 1 && dom::is_typing(event),
    }
}

/// The browser undoes typing in a field, until that has been handed in.
fn has_own_undo(event: &KeyboardEvent) -> bool {
    let is_in = |selector| dom::is_within(event, selector);
    is_in("input[type=text], input:not([type]), input[type=search]") && (typing::is_pending() || !is_in("[data-field]"))
}

/// "Ctrl+Shift+F5". Command counts as Ctrl, Ctrl+Y as the key for Redo, and a sign already shows its Shift.
fn spell(event: &KeyboardEvent) -> String {
    let key = Some(event.key()).filter(|key| key.len() > 1).unwrap_or_else(|| event.key().to_ascii_uppercase());
    let has_shift = event.shift_key() && key.starts_with(|first: char| first.is_ascii_alphabetic());
    let modifiers = [("Ctrl+", event.ctrl_key() || event.meta_key()), ("Alt+", event.alt_key()), ("Shift+", has_shift)];
    let spelling = modifiers.iter().filter(|(_, is_down)| *is_down).map(|(name, _)| *name).collect::<String>() + &key;
    if spelling == "Ctrl+Y" { REDO_KEY.into() } else { spelling }
}
