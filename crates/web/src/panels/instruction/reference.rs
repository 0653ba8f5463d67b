//! The searchable list of a target's instructions, with the chosen one explained below.

use leptos::prelude::*;
use wavestep_core::view::{GetReference, ReferenceEntry, Subject};
use web_sys::{KeyboardEvent, MouseEvent};

use super::explanation::explanation;
use crate::app::{App, instruction_address};
use crate::kit::dom::{self, aria};
use crate::kit::text::grouped;
use crate::kit::{CopyButton, Scroller, Select, VirtualList, VirtualNode, choices, keyed_rows, prose_nodes};

pub fn panel() -> AnyView {
    let app = App::get();
    let (target, name) = (app.setting("instruction.target", ""), app.setting("instruction.name", ""));
    let chosen_target = move || Some(target.get()).filter(|target| !target.is_empty());
    let (query, scroller) = (RwSignal::new(String::new()), Scroller::default());
    let list =
        app.watch(move || GetReference { target: chosen_target(), query: query.get(), rows: scroller.rows.get() });
    let total = Signal::derive(move || list.read().total);
    let drawn = Memo::new(move |_| list.with(|list| list.first..list.first + list.entries.len()));
    let entry_at = move |row: usize| list.with(|list| list.entries.get(row.checked_sub(list.first)?).cloned());
    // One that is named from elsewhere, as by an address, may lie anywhere in the list.
    Effect::new(move || {
        let name = name.get();
        if !name.is_empty() && !list.read_untracked().entries.iter().any(|entry| entry.name == name) {
            query.set(name);
            scroller.reveal(0);
        }
    });
    let address = move || std::future::ready(untrack(|| instruction_address(&list.read().target, &name.get())));
    let rows = keyed_rows(drawn, move |row| entry_at(row).map(|entry| (name.is(&entry.name), entry)), draw);
    let on_click = move |event: MouseEvent| {
        if let Some(mnemonic) = dom::closest(&event, "data-name").and_then(|row| row.get_attribute("data-name")) {
            name.set(&mnemonic);
        }
    };
    let on_key = move |event: KeyboardEvent| {
        let current = drawn.get().find(|&row| entry_at(row).is_some_and(|entry| name.is(&entry.name)));
        let next = match (event.key().as_str(), current) {
            ("Enter", _) | ("ArrowDown", None) => Some(drawn.get().start),
            ("ArrowDown" | "ArrowUp", Some(current)) => scroller.row_after(&event, current),
            _ => None,
        };
        if let Some((row, entry)) = next.zip(next.and_then(entry_at)) {
            name.set(&entry.name);
            scroller.reveal(row);
        }
    };
    let targets = Signal::derive(move || choices(&list.read().targets));
    let subject = move || (!name.is("")).then(|| Subject::Mnemonic { name: name.get(), target: chosen_target() });
    view! {
        <div class="toolbar reference-search">
            <input
                type="search" aria-label="Search the instructions" placeholder="A name, or words such as median f32"
                spellcheck="false" autocomplete="off" prop:value=query on:keydown=on_key
                on:input:target=move |event| {
                    query.set(event.target().value());
                    scroller.reveal(0);
                }
            />
            <Select
                label="Target of the reference" options=targets
                value=Signal::derive(move || list.read().target.clone()) on_change=target.setter()
            />
            <span class="dim" role="status">{move || format!("{} found", grouped(total.get() as u64))}</span>
            <Show when=move || !name.is("")><CopyButton label="Copy its address" text=address /></Show>
        </div>
        <VirtualList
            scroller label="Reference" total drawn rows class:reference=true class:single=move || total.get() == 1
            on:click=on_click on:keydown=on_key
        />
        {explanation(Signal::derive(subject))}
    }
    .into_any()
}

fn draw((is_selected, ReferenceEntry { name, sentence }): &(bool, ReferenceEntry)) -> VirtualNode {
    VirtualNode::row()
        .attr("data-name", name.clone())
        .attr("aria-selected", aria(*is_selected))
        .child(VirtualNode::cell("t-mnemonic").text(name.clone()))
        .child(
            VirtualNode::cell("dim clipped").attr("title", sentence.replace('`', "")).children(prose_nodes(sentence)),
        )
}
