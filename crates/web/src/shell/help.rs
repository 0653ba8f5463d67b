//! The keys, and what the marks mean.

use leptos::prelude::*;

use super::state::Shell;
use super::{commands, tour};
use crate::kit::Dialog;

/// The browser and the editor see to these.
const OTHER_KEYS: [(&str, &str); 3] = [
    ("Ctrl+V", "Outside a field: open what you copied"),
    ("Ctrl+Space", "In the source: complete a mnemonic"),
    ("Ctrl+F", "In the source: find and replace"),
];

#[component]
pub fn Help(shell: Shell) -> impl IntoView {
    let keys = commands::all().filter(|it| !it.key.is_empty()).map(|it| (it.key, it.name)).chain(OTHER_KEYS);
    let keys: Vec<_> = keys.collect();
    let table = |keys: &[(&'static str, &'static str)]| {
        let row =
            |&(key, meaning): &(&'static str, &'static str)| view! { <dt><kbd>{key}</kbd></dt> <dd>{meaning}</dd> };
        view! { <dl>{keys.iter().map(row).collect_view()}</dl> }
    };
    view! {
        <Dialog title="Help" open=shell.help>
            <p>
                "Wavestep disassembles, runs and rewrites AMD GPU machine code, wholly in this browser. "
                "Paste or drop assembly, hex, C arrays, listings, code objects, bundles or a whole library, "
                "and with it a launch file if you have one."
            </p>
            <div class="row">
                <button on:click=move |_| tour::start(shell)>"Take the tour"</button>
                <a href="manual/" target="_blank">"Read the manual"</a>
            </div>
            <div class="keys">{keys.chunks(keys.len().div_ceil(2)).map(table).collect_view()}</div>
            <p>
                "Code that was compiled with -g steps by line, and an inlined function counts as a call. The menu "
                "beside the controls steps by instruction instead. Step back undoes the last step exactly. In "
                "Breakpoints, give one a condition such as " <code>"lane == 5 && i > 100"</code> "."
            </p>
            <p>
                "Arrow keys move in the listing and the tables. In the listing, Space sets a breakpoint and Enter runs "
                "to the row, and → and ← open and close a fold. In a table, Enter edits the value, and + and − zoom a "
                "map in Memory. Alt+↑ or Alt+↓ on a tab beside the code moves it to the other pane."
            </p>
            <p>
                <span class="written">"Underlined"</span> " values were just written, and " <i class="dim">"slanted"</i>
                " lanes are inactive. An r or w marks what the next instruction reads or writes. In the listing, "
                "▶ is the followed wave and ▷ any other. Grey arrows are branches, and a green one leads from a "
                "load to the wait that covers it. On the timeline, T is a trap, ! a problem, E an edit of yours "
                "and D the start of a dispatch."
            </p>
            <p>
                "In the Graph, the arrow keys pan, + and − zoom, n and p go from block to block, t follows a branch, and "
                "Enter shows the block in the listing. In Rewrite and Compare, n and p go from change to change."
            </p>
            <p>
                "A wave is ▸ running, ‖ at a barrier, C at its cluster's barrier, T in the trap handler, ■ halted, "
                "× faulted or ✓ ended."
            </p>
        </Dialog>
    }
}
