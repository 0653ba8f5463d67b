//! What the listing and the other panels know of the source file that is shown beside them.

use leptos::prelude::*;
use wavestep_core::view::{FileLine, SHOWN_FILE};

use super::App;

/// Holds `LINE:PATH`.
const SELECTED_LINE: &str = "source.line";

#[derive(Clone, Copy, Default)]
pub struct SourceLines {
    /// The path of the file whose tab is open.
    pub shown: RwSignal<Option<String>>,
    /// The line of that file that the pointer is on, there or in the listing.
    pub hovered: RwSignal<Option<u32>>,
    /// Fires when the selected line is to be scrolled to, even if it is the same as before.
    pub revealed: Trigger,
}

impl SourceLines {
    pub fn hover(self, line: Option<u32>) {
        self.hovered.maybe_update(|hovered| std::mem::replace(hovered, line) != line);
    }
}

impl App {
    /// Opens a source file's tab, and selects a line there. `file` is the debug information's whole path.
    pub fn show_source(self, file: &str, line: u32) {
        self.set(SHOWN_FILE, file);
        self.select_line(Some(&FileLine { file: file.into(), line }));
        self.lines.revealed.notify();
    }

    pub fn select_line(self, at: Option<&FileLine>) {
        self.set(SELECTED_LINE, &at.map(|at| format!("{}:{}", at.line, at.file)).unwrap_or_default());
    }

    /// Read it in a closure or an effect.
    pub fn selected_line(self) -> Option<FileLine> {
        let settings = self.settings.read();
        let (line, file) = settings.get(SELECTED_LINE)?.split_once(':')?;
        Some(FileLine { file: file.into(), line: line.parse().ok()? })
    }
}
