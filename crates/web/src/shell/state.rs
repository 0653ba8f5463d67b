//! What the shell's parts share beyond the app: which dialog is open, and where the tour stands.

use leptos::prelude::*;

use crate::app::App;

/// Each is an id for the setting `mode`, and a label.
pub const MODES: &[(&str, &str)] = &[("explore", "Explore"), ("rewrite", "Rewrite"), ("compare", "Compare")];

#[derive(Clone, Copy)]
pub struct Shell {
    pub app: App,
    pub help: RwSignal<bool>,
    pub palette: RwSignal<bool>,
    pub recent: RwSignal<bool>,
    pub share: RwSignal<bool>,
    /// Asks for a link. Share opens once there is one.
    pub sharing: Trigger,
    /// The tour's present stop.
    pub tour: RwSignal<Option<usize>>,
}

impl Shell {
    pub fn new(app: App) -> Self {
        let [help, palette, recent, share] = [false; 4].map(RwSignal::new);
        Self { app, help, palette, recent, share, sharing: Trigger::new(), tour: RwSignal::new(None) }
    }

    /// Opens one of the dialogs in place of any other.
    pub fn show(self, dialog: RwSignal<bool>) {
        let others = [self.help, self.palette, self.recent, self.share].into_iter().filter(|other| *other != dialog);
        others.filter(|other| other.get_untracked()).for_each(|other| other.set(false));
        if !dialog.get_untracked() {
            dialog.set(true);
        }
    }
}
