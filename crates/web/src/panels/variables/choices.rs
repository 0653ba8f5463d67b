//! What the user has opened and selected. Both outlast a step, since they go by the rows' paths.

use leptos::prelude::*;

use crate::app::{App, Setting};

#[derive(Clone, Copy)]
pub struct Choices {
    /// A path on each line.
    open: Setting,
    /// The lane, a space, and the path.
    selected: Setting,
}

impl Choices {
    pub fn new(app: App) -> Self {
        Self { open: app.setting("variables.open", ""), selected: app.setting("variables.selected", "") }
    }

    pub fn open(self) -> Vec<String> {
        self.open.get().lines().map(String::from).collect()
    }

    pub fn set_open(self, path: &str, is_open: bool) {
        let mut open = untrack(|| self.open());
        open.retain(|known| known != path);
        open.extend(is_open.then(|| path.into()));
        self.open.set(&open.join("\n"));
    }

    pub fn selected(self) -> Option<(String, usize)> {
        let text = self.selected.get();
        let (lane, path) = text.split_once(' ')?;
        Some((path.into(), lane.parse().ok()?))
    }

    pub fn select(self, path: &str, lane: usize) {
        self.selected.set(&format!("{lane} {path}"));
    }
}
