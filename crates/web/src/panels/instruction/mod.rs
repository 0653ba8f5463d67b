//! The Instruction panel: what the selected instruction does, or one from the reference.

mod explanation;
mod matrices;
mod reference;

use leptos::prelude::*;
use wavestep_core::view::Subject;

use self::explanation::explanation;
use crate::app::App;
use crate::kit::Segmented;

const PARTS: &[(&str, &str)] = &[("selected", "In the listing"), ("reference", "Reference")];

pub fn panel() -> AnyView {
    let app = App::get();
    let shown = app.setting("instruction.show", "selected");
    let is_reference = Memo::new(move |_| shown.is("reference"));
    let selected = Signal::derive(move || Some(app.selected_row().map_or(Subject::Next, Subject::Row)));
    view! {
        <div class="toolbar">
            <Segmented label="Part of Instruction" options=PARTS value=shown.signal() on_change=shown.setter() />
            <span class="spacer" />
            <button
                class="link" hidden=move || is_reference.get() || app.selected_row().is_none()
                on:click=move |_| app.select_row(None)
            >
                "Follow the next instruction"
            </button>
        </div>
        {move || if is_reference.get() { untrack(reference::panel) } else { untrack(|| explanation(selected)) }}
    }
    .into_any()
}
