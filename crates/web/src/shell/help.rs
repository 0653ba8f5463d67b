//! The keys, and what the marks mean.

use leptos::prelude::*;

use crate::kit::Dialog;
use crate::panels::controls::CONTROLS;

const OTHER_KEYS: [(&str, &str); 10] = [
    ("F9", "Set or clear a breakpoint"),
    ("/", "Search the listing"),
    ("Ctrl+Z", "Undo any change to your work"),
    ("Ctrl+Shift+Z", "Redo"),
    ("Ctrl+O", "Open a file"),
    ("Ctrl+S", "Save everything as a file"),
    ("Ctrl+V", "Outside a field: open what you copied"),
    ("Ctrl+Space", "In the source: complete a mnemonic"),
    ("Ctrl+F", "In the source: find and replace"),
    ("?", "This help"),
];

#[component]
pub fn Help(open: RwSignal<bool>) -> impl IntoView {
    let table = |keys: Vec<(&'static str, &'static str)>| {
        let row = |(key, meaning)| view! { <dt><kbd>{key}</kbd></dt> <dd>{meaning}</dd> };
        view! { <dl>{keys.into_iter().map(row).collect_view()}</dl> }
    };
    view! {
        <Dialog title="Help" open>
            <p>
                "Wavestep disassembles, runs and rewrites AMD GPU machine code, wholly in this browser. "
                "Paste or drop assembly, hex, C arrays, listings, code objects, bundles or a whole library, "
                "and with it a launch file if you have one."
            </p>
            <div class="keys">
                {table(CONTROLS.iter().map(|control| (control.key, control.name)).collect())}
                {table(OTHER_KEYS.into())}
            </div>
            <p>
                "Code that was compiled with -g steps by line, and an inlined function counts as a call. The menu "
                "beside the controls steps by instruction instead. Step back undoes the last step exactly. In "
                "Breakpoints, give one a condition such as " <code>"lane == 5 && i > 100"</code> "."
            </p>
            <p>
                "Arrow keys move in the listing and the tables. In the listing, Space sets a breakpoint and Enter runs "
                "to the row; in a table, Enter edits the value."
            </p>
            <p>
                <span class="written">"Underlined"</span> " values were just written, and " <i class="dim">"slanted"</i>
                " lanes are inactive. An r or w marks what the next instruction reads or writes. In the listing, "
                "▶ is the followed wave and ▷ any other. Grey arrows are branches, and a green one leads from a "
                "load to the wait that covers it. On the timeline, T is a trap, ! a problem and E an edit of yours."
            </p>
            <p>
                "In the Graph, the arrow keys pan, + and − zoom, n and p go from block to block, t follows a branch, and "
                "Enter shows the block in the listing. In Rewrite and Compare, n and p go from change to change."
            </p>
            <p>
                "A wave is ▸ running, ‖ at a barrier, T in the trap handler, ■ halted, × faulted or ✓ ended."
            </p>
        </Dialog>
    }
}
