//! Which tabs the inspector's two panes hold and show.
//!
//! A link that names only `tab` shows that tab in the pane where it starts out, and the first tab in the other.

use leptos::prelude::*;

use super::App;

/// The tab that was last asked for, and the one that the other pane shows.
const TAB: &str = "tab";
const OTHER_TAB: &str = "tab.other";
/// The tabs that are not in the pane where they start out, between spaces.
const MOVED: &str = "tab.moved";
/// "true" if the pane of `tab` has all the room, and the other only its tabs.
const ALONE: &str = "tab.alone";

const UPPER_TABS: [&str; 2] = ["registers", "variables"];
const FIRST_LOWER_TAB: &str = "memory";

#[derive(Clone, Copy, PartialEq)]
pub enum Pane {
    Upper,
    Lower,
}

impl Pane {
    pub fn other(self) -> Self {
        if self == Self::Upper { Self::Lower } else { Self::Upper }
    }
}

/// Read these in a memo.
impl App {
    fn stored_or(self, key: &str, default: &str) -> String {
        self.settings.read().get(key).map_or(default, String::as_str).into()
    }

    pub fn pane_of(self, tab: &str) -> Pane {
        let is_moved = self.stored_or(MOVED, "").split(' ').any(|moved| moved == tab);
        if UPPER_TABS.contains(&tab) == is_moved { Pane::Lower } else { Pane::Upper }
    }

    /// Empty, or no tab's id, stands for the pane's first.
    pub fn tab_in(self, pane: Pane) -> String {
        let [tab, other] = [TAB, OTHER_TAB].map(|key| self.stored_or(key, UPPER_TABS[0]));
        let choices = [tab, other, UPPER_TABS[0].into(), FIRST_LOWER_TAB.into()];
        choices.into_iter().find(|tab| self.pane_of(tab) == pane).unwrap_or_default()
    }

    /// The pane that has all the room, if one has.
    pub fn lone_pane(self) -> Option<Pane> {
        (self.stored_or(ALONE, "") == "true").then(|| self.pane_of(&self.stored_or(TAB, UPPER_TABS[0])))
    }

    pub fn shows_tab(self, tab: &str) -> bool {
        let pane = self.pane_of(tab);
        self.tab_in(pane) == tab && self.lone_pane() != Some(pane.other())
    }
}

impl App {
    /// Shows one of the inspector's tabs, in whichever pane holds it.
    pub fn show_tab(self, tab: &str) {
        self.set(OTHER_TAB, &untrack(|| self.tab_in(self.pane_of(tab).other())));
        self.set(TAB, tab);
    }

    /// Gives a tab's pane all the room, or shares it again.
    pub fn show_tab_alone(self, tab: &str, is_alone: bool) {
        self.show_tab(tab);
        self.set(ALONE, if is_alone { "true" } else { "" });
    }

    /// Takes a tab to the other pane, and shows it there. `successor` is shown in its place if it was shown.
    pub fn move_tab(self, tab: &str, successor: &str) {
        let shown = untrack(|| self.tab_in(self.pane_of(tab)));
        let known = self.setting_now(MOVED);
        let mut moved: Vec<_> = known.split_whitespace().collect();
        if moved.extract_if(.., |moved| *moved == tab).count() == 0 {
            moved.push(tab);
        }
        let other = if shown == tab { successor } else { &shown };
        for (key, value) in [(MOVED, &*moved.join(" ")), (OTHER_TAB, other), (TAB, tab), (ALONE, "")] {
            self.set(key, value);
        }
    }
}
