//! The strip under Registers and Memory that edits, watches and traces the selected value.

use leptos::prelude::*;
use wavestep_core::view::{Location, NumberFormat, RunCommand, SetSpecial, SetValue, SetWatchpoint};

use crate::app::App;
use crate::kit::{Checkbox, TextField};

/// The `id` of the value's field.
pub const VALUE_FIELD: &str = "inspected-value";

#[derive(Clone, PartialEq)]
pub struct Inspected {
    /// `pc` and `mode` have none. They are edited by their labels, and cannot be watched or traced.
    pub location: Option<Location>,
    pub label: String,
    pub value: String,
    pub format: NumberFormat,
    /// What it points to.
    pub pointer: Option<String>,
    pub is_watched: bool,
}

#[component]
pub fn Inspector(
    inspected: Memo<Option<Inspected>>,
    /// The questions are about the value at the end of the run.
    #[prop(optional, into)]
    is_at_end: Signal<bool>,
) -> impl IntoView {
    let app = App::get();
    let text =
        move |part: fn(Inspected) -> String| Signal::derive(move || inspected.get().map(part).unwrap_or_default());
    let edit = move |text| {
        if let Some(Inspected { location, label, format, .. }) = inspected.get_untracked() {
            app.notices.dismiss("error");
            match location {
                Some(location) => app.send(SetValue { location, format, text }),
                None => app.send(SetSpecial { name: label, text }),
            }
        }
    };
    let location = move || inspected.get_untracked().and_then(|inspected| inspected.location);
    let who_wrote = move |_| match location() {
        Some(location) if is_at_end.get_untracked() => app.trace(RunCommand::WhoWroteLast(location)),
        location => location.into_iter().for_each(|location| app.who_wrote(location)),
    };
    let find_inputs = move |_| {
        let is_at_end = is_at_end.get_untracked();
        location().into_iter().for_each(|location| app.trace(RunCommand::FindInputs { location, is_at_end }));
    };
    let can_be_traced = Memo::new(move |_| inspected.read().as_ref().is_some_and(|it| it.location.is_some()));
    let hint = || view! { <span class="dim">"Select a value to edit it, watch it, or ask who wrote it."</span> };
    view! {
        <div class="toolbar inspector" role="group" aria-label="Selected value">
            <Show when=move || inspected.read().is_some() fallback=hint>
                <b class="mono">{text(|it| it.label)}</b>
                <TextField label="Value" value=text(|it| it.value) on_change=edit reverts=true attr:id=VALUE_FIELD />
                <span class="mono pointer">
                    {text(|it| it.pointer.map(|pointer| format!("→ {pointer}")).unwrap_or_default())}
                </span>
                <span class="spacer" />
                <Show when=move || can_be_traced.get()>
                    <Checkbox
                        label="Watch"
                        checked=Signal::derive(move || inspected.read().as_ref().is_some_and(|it| it.is_watched))
                        on_change=move |is_watched| if let Some(location) = location() {
                            app.send(SetWatchpoint { location, is_watched })
                        }
                    />
                    <span class="questions">
                        <button on:click=who_wrote>"Who wrote this?"</button>
                        <button on:click=find_inputs>"Which inputs fed this?"</button>
                    </span>
                </Show>
            </Show>
        </div>
    }
}

/// The width of a column of values, in pixels. It grows with the longest value seen and starts afresh when `key`
/// changes, so that small numbers pack tightly and stepping does not make the columns jitter.
pub fn column_width<K: Clone + PartialEq + Send + Sync + 'static>(
    key_and_longest: impl Fn() -> (K, usize) + Send + Sync + 'static,
) -> Memo<f64> {
    const CHARACTER_WIDTH: f64 = 7.3;
    const PADDING: f64 = 10.0;
    let widest = Memo::new(move |last: Option<&(K, usize)>| {
        let (key, longest) = key_and_longest();
        let before = last.filter(|(last, _)| *last == key).map_or(3, |(_, widest)| *widest);
        (key, longest.max(before))
    });
    Memo::new(move |_| (widest.read().1 as f64 * CHARACTER_WIDTH + PADDING).ceil())
}

/// The most columns that fit, as a power of two, so that lanes and addresses line up.
pub fn columns_in(room: f64, column_width: f64) -> u32 {
    1 << ((room / column_width) as u32).clamp(1, 64).ilog2()
}
