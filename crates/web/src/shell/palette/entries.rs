//! All that the palette offers, and what choosing it does.

use js_sys::Array;
use leptos::prelude::*;
use wavestep_core::view::{EntryView, Export, PickEntry, SetTarget};

use super::fuzzy::distance;
use crate::app::{App, fetch_json};
use crate::kit::{PickerOption, dom};
use crate::panels::{self, graph::CODE_TAB};
use crate::shell::commands::{self, Scope};
use crate::shell::state::{MODES, Shell};

/// Of each group, once something is typed.
const BEST: usize = 6;

#[derive(Clone, PartialEq)]
pub enum Choice {
    /// A place in [`commands::all`].
    Command(usize),
    Mode(&'static str),
    SideTab(&'static str),
    /// The setting that holds it, and its id.
    Tab(&'static str, &'static str),
    Example(usize),
    Kernel(PickEntry),
    Export(String),
    Target(String),
    /// A readable address, which may name no instruction.
    Instruction(String),
    /// A place within the manual.
    Manual(String),
}

pub type Entry = (PickerOption, Choice);

/// A page of the manual, or a section of the page `page`.
#[derive(Clone)]
pub struct Topic {
    place: String,
    title: String,
    page: String,
}

/// What has to be asked for.
pub struct Fetched<'a> {
    pub kernels: &'a [EntryView],
    pub mnemonics: &'a [String],
    pub topics: &'a [Topic],
}

/// The entries of one kind that match a query.
struct Group<'a> {
    query: &'a str,
    name: &'static str,
    found: Vec<(u32, Entry)>,
}

impl Group<'_> {
    fn offer(&mut self, label: &str, detail: &str, choice: Choice) {
        let Some(distance) = distance(self.query, label, detail) else { return };
        let option = PickerOption { group: self.name, detail: detail.into(), ..PickerOption::new("", label) };
        self.keep(distance, (option, choice));
    }

    /// Of two that match as well, the shorter comes first. With no query, the order stays.
    fn keep(&mut self, distance: u32, entry: Entry) {
        if self.query.is_empty() {
            return self.found.push((distance, entry));
        }
        let at = self.found.partition_point(|it| (it.0, it.1.0.label.len()) <= (distance, entry.0.label.len()));
        self.found.insert(at, (distance, entry));
        self.found.truncate(BEST);
    }
}

/// The group with the best match comes first. The long lists wait until something is typed.
pub fn matching(app: App, tabs: &[(&str, Choice)], fetched: &Fetched, typed: &str) -> Vec<Entry> {
    let query = &typed.trim().to_ascii_lowercase();
    let (source, is_search) = (app.source.read(), !query.is_empty());
    let target = source.target.as_deref().unwrap_or("gfx942");
    let mut groups: Vec<Group> = Vec::new();
    let mut group = |name, fill: &dyn Fn(&mut Group)| {
        let mut group = Group { query, name, found: Vec::new() };
        fill(&mut group);
        let best = |group: &Group| group.found.first().map_or(u32::MAX, |it| it.0);
        groups.insert(groups.partition_point(|other| best(other) <= best(&group)), group);
    };
    group("Commands", &|group| {
        commands::all().enumerate().for_each(|(index, it)| group.offer(it.name, it.key, Choice::Command(index)));
    });
    group("Show", &|group| {
        MODES.iter().for_each(|(id, label)| group.offer(label, "mode", Choice::Mode(id)));
        tabs.iter().for_each(|(label, choice)| group.offer(label, "tab", choice.clone()));
    });
    group("Kernels", &|group| {
        for EntryView { label, name, target, .. } in fetched.kernels {
            let choice = Choice::Kernel(PickEntry { name: name.clone(), target: target.clone() });
            group.offer(label, target.as_deref().unwrap_or_default(), choice);
        }
    });
    group("Examples", &|group| {
        for (index, example) in app.examples.read().iter().enumerate() {
            group.offer(&example.document.name, &example.summary, Choice::Example(index));
        }
    });
    group("Export", &|group| {
        source.exports.iter().for_each(|kind| group.offer(&kind.label, "export", Choice::Export(kind.id.clone())));
    });
    group("Targets", &|group| {
        for it in source.all_targets.iter().filter(|_| is_search) {
            group.offer(&it.id, &it.label, Choice::Target(it.id.clone()));
        }
    });
    group("Instructions", &|group| {
        for name in fetched.mnemonics.iter().filter(|_| is_search) {
            group.offer(name, "", Choice::Instruction(format!("#{target}/{name}")));
        }
    });
    group("Manual", &|group| {
        for topic in fetched.topics.iter().filter(|topic| is_search || topic.page.is_empty()) {
            group.offer(&topic.title, &topic.page, Choice::Manual(topic.place.clone()));
        }
    });
    let found = groups.into_iter().flat_map(|group| group.found).map(|(_, entry)| entry);
    found.chain(last_resorts(query, target)).collect()
}

/// For another target's instruction, and for words that are in no title.
fn last_resorts(query: &str, target: &str) -> impl Iterator<Item = Entry> {
    let entry = |label: String, choice| (PickerOption { group: "More", ..PickerOption::new("", label) }, choice);
    let address = if query.contains('/') { query.into() } else { format!("{target}/{query}") };
    let look_up = entry(format!("Look up {address}"), Choice::Instruction(format!("#{address}")));
    let place = format!("#search={}", String::from(js_sys::encode_uri_component(query)));
    let search = entry(format!("Search the manual for “{query}”"), Choice::Manual(place));
    let is_mnemonic = query.contains('_') && !query.contains(' ');
    is_mnemonic.then_some(look_up).into_iter().chain((!query.is_empty()).then_some(search))
}

/// Every tab, by its label.
pub fn tabs() -> Vec<(&'static str, Choice)> {
    let code = panels::code_tabs().into_iter().map(|tab| (tab.label, Choice::Tab(CODE_TAB, tab.id)));
    let side = panels::side_tabs().into_iter().map(|tab| (tab.label, Choice::SideTab(tab.id)));
    let dock = panels::dock_tabs().into_iter().map(|tab| (tab.label, Choice::Tab("dock", tab.id)));
    code.chain(side).chain(dock).collect()
}

/// None, if the manual cannot be reached.
pub async fn topics() -> Vec<Topic> {
    let topic = |it| {
        let text = |key| dom::property(&it, key).as_string();
        Some(Topic { place: text("place")?, title: text("title")?, page: text("page")? })
    };
    fetch_json("manual/contents.json").await.unwrap_or_else(|_| Array::new()).iter().filter_map(topic).collect()
}

impl Choice {
    pub fn take(self, shell: Shell) {
        let app = shell.app;
        let explore = || app.set("mode", "");
        match self {
            Self::Command(index) => commands::all().nth(index).into_iter().for_each(|command| {
                if command.scope == Scope::Run {
                    explore();
                }
                command.run(shell);
            }),
            Self::Mode(id) => app.set("mode", id),
            Self::SideTab(id) => {
                explore();
                app.show_tab(id);
            }
            Self::Tab(setting, id) => {
                explore();
                app.set(setting, id);
            }
            Self::Example(index) => app.open_example(index),
            Self::Kernel(entry) => app.send(entry),
            Self::Export(kind) => app.download(Export { kind }),
            Self::Target(id) => app.send(SetTarget { target: Some(id) }),
            Self::Instruction(address) => app.follow(address),
            Self::Manual(place) => {
                _ = window().open_with_url_and_target_and_features(&format!("manual/{place}"), "_blank", "noopener");
            }
        }
    }
}
