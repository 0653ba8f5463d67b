//! The page's own choices, such as the open tab and the number format. They are part of the document, so links carry
//! them, and a key keeps its meaning for ever.

use std::str::FromStr;

use leptos::prelude::*;
use wavestep_core::view::{SELECTED_ROW, SetView};

use super::App;

#[derive(Clone, Copy)]
pub struct Setting {
    app: App,
    key: &'static str,
    default: &'static str,
    value: Memo<String>,
}

impl App {
    /// Name a panel's keys after it: `memory.format`. A link may hold any text under any key.
    pub fn setting(self, key: &'static str, default: &'static str) -> Setting {
        let value = Memo::new(move |_| self.settings.read().get(key).map_or(default, String::as_str).to_owned());
        Setting { app: self, key, default, value }
    }

    /// A setting's value for an event handler. Empty means its default.
    pub fn setting_now(self, key: &str) -> String {
        self.settings.read_untracked().get(key).cloned().unwrap_or_default()
    }

    /// Changes another panel's setting: `set("dock", "origin")`, `set("mode", "rewrite")`. Empty means its default.
    pub fn set(self, key: &str, value: &str) {
        let value = (!value.is_empty()).then(|| value.to_owned());
        if self.settings.read_untracked().get(key) != value.as_ref() {
            self.settings.update(|settings| {
                settings.remove(key);
                settings.extend(value.clone().map(|value| (key.to_owned(), value)));
            });
            self.send(SetView { key: key.into(), value });
        }
    }

    /// The listing's selected row. Read it in a closure or an effect.
    pub fn selected_row(self) -> Option<usize> {
        self.settings.read().get(SELECTED_ROW)?.parse().ok()
    }

    /// The frame of the call stack that is shown, from the innermost. Read it in a closure or an effect.
    pub fn selected_frame(self) -> usize {
        self.settings.read().get("frame").and_then(|frame| frame.parse().ok()).unwrap_or(0)
    }

    pub fn select_frame(self, frame: usize) {
        self.set("frame", &if frame == 0 { String::new() } else { frame.to_string() });
    }

    /// Selects a row of the listing, which scrolls to it.
    pub fn select_row(self, row: Option<usize>) {
        self.set(SELECTED_ROW, &row.map(|row| row.to_string()).unwrap_or_default());
    }
}

impl Setting {
    pub fn get(self) -> String {
        self.value.get()
    }

    pub fn is(self, value: &str) -> bool {
        *self.value.read() == value
    }

    pub fn parsed<T: FromStr>(self) -> Option<T> {
        self.value.read().parse().ok()
    }

    pub fn set(self, value: &str) {
        self.app.set(self.key, if value == self.default { "" } else { value });
    }

    /// For a control's `value`.
    pub fn signal(self) -> Signal<String> {
        self.value.into()
    }

    /// For a checkbox's `checked`. Such a setting is "true" or "false".
    pub fn flag(self) -> Signal<bool> {
        Signal::derive(move || self.is("true"))
    }

    /// For a checkbox's `on_change`.
    pub fn flag_setter(self) -> Callback<bool> {
        Callback::new(move |is_on: bool| self.set(&is_on.to_string()))
    }

    /// For a control's `on_change`.
    pub fn setter(self) -> Callback<String> {
        Callback::new(move |value: String| self.set(&value))
    }
}
