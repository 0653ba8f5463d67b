//! The parts of the page. Each has a module here, a style sheet in `static/styles/panels/` and a spec in `e2e/`.

mod before_after;
mod breakpoints;
mod buffers;
pub mod compare;
pub mod controls;
mod events;
pub mod graph;
pub mod instruction;
mod launch;
pub mod listing;
mod memory;
mod origin;
mod output;
mod place;
mod problems;
mod profile;
pub mod registers;
pub mod rewrite;
mod selection;
pub mod source;
mod source_files;
mod stack;
mod traps;
mod variables;
pub mod waves;

use leptos::prelude::IntoAny;

use crate::kit::Tab;

/// The two views of the instructions.
pub fn code_tabs() -> Vec<Tab> {
    vec![
        Tab::new("listing", "Listing", "tour/#find-bugs", || listing::Listing().into_any()),
        Tab::new("graph", "Graph", "tour/#the-graph", graph::panel),
    ]
}

/// Those of the inspector's two panes. Links store a tab's id, so it stays for ever.
pub fn side_tabs() -> Vec<Tab> {
    vec![
        Tab::new("registers", "Registers", "tour/#look-at-values", registers::panel),
        Tab::new("variables", "Variables", "stepping/#variables", variables::panel),
        Tab::new("memory", "Memory", "tour/#look-at-values", memory::panel),
        Tab::new("instruction", "Instruction", "tour/#understand-an-instruction", instruction::panel),
        Tab::new("profile", "Profile", "profile/#in-the-page", profile::panel),
        Tab::new("traps", "Traps", "traps/#in-the-page", traps::panel),
        Tab::new("buffers", "Buffers", "descriptors/#in-the-page", buffers::panel),
        Tab::new("launch", "Launch", "launch/", launch::panel),
    ]
}

/// Those below the code.
pub fn dock_tabs() -> Vec<Tab> {
    vec![
        Tab::new("problems", "Problems", "checks/#in-the-page", problems::panel).with_count(problems::count()),
        Tab::new("output", "Output", "host/#printing", output::panel).with_count(output::count()),
        Tab::new("events", "Events", "traps/#causes", events::panel).with_count(events::count()),
        Tab::new("stack", "Call stack", "stepping/#the-call-stack", stack::panel),
        Tab::new("stops", "Breakpoints", "stepping/#conditions", breakpoints::panel).with_count(breakpoints::count()),
        Tab::new("origin", "Who wrote", "tour/#who-wrote-this", origin::panel),
    ]
}
