//! The form's list of dispatches. The fields below it edit the one that is pressed.

use leptos::prelude::*;
use wavestep_core::view::{DispatchEdit, EditDispatches, LaunchForm, LaunchView, MenuOption};

use crate::app::App;
use crate::kit::{Select, dom};

#[component]
pub fn Dispatches(launch: ReadSignal<LaunchView>, form: RwSignal<LaunchForm>) -> impl IntoView {
    let app = App::get();
    let count = Memo::new(move |_| form.read().dispatches.len());
    let selected = Memo::new(move |_| form.read().selected.min(count.get().saturating_sub(1)));
    let entry_at = move |index: usize| form.read().dispatches.get(index).map(|it| it.entry.clone()).unwrap_or_default();
    let select = move |index| form.update(|form| form.selected = index);
    let edit = move |edit, next: fn(usize) -> usize| {
        let index = selected.get_untracked();
        app.send(EditDispatches { index, edit });
        select(next(index));
    };
    let kernels = Memo::new(move |_| {
        let (mut kernels, entry) = (launch.read().kernels.clone(), entry_at(selected.get()));
        if kernels.iter().all(|(name, _)| *name != entry) {
            kernels.insert(0, (entry.clone(), entry));
        }
        kernels.into_iter().map(|(id, label)| MenuOption { id, label }).collect::<Vec<_>>()
    });
    let button = move |index: usize| {
        let label = move || {
            let entry = entry_at(index);
            let known = launch.read().kernels.iter().find(|(name, _)| *name == entry).map(|(_, label)| label.clone());
            format!("{index} {}", known.unwrap_or(entry))
        };
        view! {
            <button
                class="clipped" title=label aria-pressed=move || dom::aria(selected.get() == index)
                on:click=move |_| select(index)
            >
                {label}
            </button>
        }
    };
    let entry = Signal::derive(move || entry_at(selected.get()));
    let set_kernel = move |name| edit(DispatchEdit::SetKernel(name), |index| index);
    view! {
        <div class="row">
            <h3>{move || if count.get() > 1 { "Dispatches, one after the other" } else { "Dispatch" }}</h3>
            <button class="link" on:click=move |_| edit(DispatchEdit::Repeat, |index| index + 1)>"Add dispatch"</button>
        </div>
        <Show when=move || form.read().is_list>
            <div class="segmented dispatches" role="group" aria-label="Dispatches">
                <For each=move || 0..count.get() key=|index| *index children=button />
            </div>
            <div class="row dispatch">
                <Select label="Kernel of the dispatch" options=kernels value=entry on_change=set_kernel />
                <button
                    disabled=move || selected.get() == 0
                    on:click=move |_| edit(DispatchEdit::MoveEarlier, |index| index.saturating_sub(1))
                >
                    "Move earlier"
                </button>
                <button
                    disabled=move || count.get() < 2
                    on:click=move |_| edit(DispatchEdit::Remove, |index| index.saturating_sub(1))
                >
                    "Remove dispatch"
                </button>
            </div>
        </Show>
    }
}
