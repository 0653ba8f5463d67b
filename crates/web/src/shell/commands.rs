//! The one list of commands. The keys, the palette and Help all follow from it.

use leptos::prelude::*;
use wavestep_core::view::{FileLine, Save, ToggleBreakpoint, ToggleLineBreakpoint, Travel};

use super::state::Shell;
use super::tour;
use crate::app::App;
use crate::kit::dom;
use crate::panels::controls::{Action, CONTROLS};
use crate::panels::graph::CODE_TAB;
use crate::panels::listing::SEARCH_FIELD;

pub const PALETTE_KEY: &str = "Ctrl+K";
pub const UNDO_KEY: &str = "Ctrl+Z";
pub const REDO_KEY: &str = "Ctrl+Shift+Z";

/// Where a command applies.
#[derive(Clone, Copy, PartialEq)]
pub enum Scope {
    /// In Explore and in an embed.
    Run,
    /// In every mode and in an embed.
    Work,
    /// In every mode, but not in an embed.
    Page,
}

#[derive(Clone, Copy)]
enum Deed {
    Control(Action),
    Call(fn(Shell)),
}

#[derive(Clone, Copy)]
pub struct Command {
    pub name: &'static str,
    /// As `keys.rs` spells a key press. It may be empty.
    pub key: &'static str,
    pub scope: Scope,
    deed: Deed,
}

const fn command(name: &'static str, key: &'static str, scope: Scope, deed: fn(Shell)) -> Command {
    Command { name, key, scope, deed: Deed::Call(deed) }
}

/// Those that have no button among the controls.
const OTHERS: [Command; 12] = [
    command("Set or clear a breakpoint", "F9", Scope::Run, |shell| toggle_breakpoint(shell.app)),
    command("Search the listing", "/", Scope::Run, |shell| search_listing(shell.app)),
    command("Undo", UNDO_KEY, Scope::Work, |Shell { app, .. }| app.in_turn(move || app.travel(Travel::Undo))),
    command("Redo", REDO_KEY, Scope::Work, |Shell { app, .. }| app.in_turn(move || app.travel(Travel::Redo))),
    command("Open a file", "Ctrl+O", Scope::Page, |shell| shell.app.choose_files()),
    command("Open recent work", "", Scope::Page, |shell| shell.show(shell.recent)),
    command("Open an empty page", "", Scope::Page, |shell| shell.app.open_text(&"".into())),
    command("Save everything as a file", "Ctrl+S", Scope::Page, |Shell { app, .. }| {
        app.in_turn(move || app.download(Save))
    }),
    command("Share a link, or embed", "", Scope::Page, |shell| shell.sharing.notify()),
    command("Find a command", PALETTE_KEY, Scope::Page, |shell| shell.show(shell.palette)),
    command("Take the tour", "", Scope::Page, tour::start),
    command("Help", "?", Scope::Page, |shell| shell.show(shell.help)),
];

pub fn all() -> impl Iterator<Item = Command> {
    let controls = CONTROLS.iter();
    controls
        .map(|it| Command { name: it.name, key: it.key, scope: Scope::Run, deed: Deed::Control(it.action) })
        .chain(OTHERS)
}

impl Command {
    pub fn run(self, shell: Shell) {
        match self.deed {
            Deed::Control(action) => action.perform(shell.app),
            Deed::Call(deed) => deed(shell),
        }
    }
}

fn search_listing(app: App) {
    app.set(CODE_TAB, "");
    dom::focus(SEARCH_FIELD);
    // The listing may have to appear first.
    request_animation_frame(|| dom::focus(SEARCH_FIELD));
}

fn toggle_breakpoint(app: App) {
    let (row, status) = untrack(|| (app.selected_row(), app.status.get()));
    let is_in_source = row.is_none() && app.lines.shown.read_untracked().is_some();
    match (status.pc_source.filter(|_| is_in_source), row.or(status.pc_row)) {
        (Some(FileLine { file, line }), _) => app.send(ToggleLineBreakpoint { file, line }),
        (None, Some(row)) => app.send(ToggleBreakpoint { row }),
        (None, None) => {}
    }
}
