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
    vec![Tab::new("listing", "Listing", || listing::Listing().into_any()), Tab::new("graph", "Graph", graph::panel)]
}

/// Those of the inspector's two panes. Links store a tab's id, so it stays for ever.
pub fn side_tabs() -> Vec<Tab> {
    vec![
        Tab::new("registers", "Registers", registers::panel),
        Tab::new("variables", "Variables", variables::panel),
        Tab::new("memory", "Memory", memory::panel),
        Tab::new("instruction", "Instruction", instruction::panel),
        Tab::new("profile", "Profile", profile::panel),
        Tab::new("traps", "Traps", traps::panel),
        Tab::new("buffers", "Buffers", buffers::panel),
        Tab::new("launch", "Launch", launch::panel),
    ]
}

/// Those below the code.
pub fn dock_tabs() -> Vec<Tab> {
    vec![
        Tab::new("problems", "Problems", problems::panel).with_count(problems::count()),
        Tab::new("output", "Output", output::panel).with_count(output::count()),
        Tab::new("events", "Events", events::panel).with_count(events::count()),
        Tab::new("stack", "Call stack", stack::panel),
        Tab::new("stops", "Breakpoints", breakpoints::panel).with_count(breakpoints::count()),
        Tab::new("origin", "Who wrote", origin::panel),
    ]
}
