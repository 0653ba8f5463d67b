//! What Registers and Memory share: the strip that edits, watches and traces the selected value, and the widths of
//! their columns.

use leptos::prelude::*;
use wavestep_core::view::{Location, NumberFormat, RowLink, RunCommand, SetSpecial, SetValue, SetWatchpoint};

use super::place;
use crate::app::App;
use crate::kit::{Checkbox, TextField};

#[derive(Clone, PartialEq)]
pub struct Selected {
    /// `pc` and `mode` have none. They are edited by their labels, and cannot be watched or traced.
    pub location: Option<Location>,
    pub label: String,
    pub value: String,
    pub format: NumberFormat,
    /// The instruction that it points to.
    pub code: Option<RowLink>,
    pub is_watched: bool,
}

#[component]
pub fn SelectionStrip(
    label: &'static str,
    /// The `id` of the value's field.
    field: &'static str,
    selected: Memo<Option<Selected>>,
    /// The questions are about the value at the end of the run.
    #[prop(optional, into)]
    is_at_end: Signal<bool>,
    /// The value cannot be edited.
    #[prop(optional, into)]
    is_fixed: Signal<bool>,
    /// It follows the value.
    #[prop(optional, into)]
    extra: ViewFn,
) -> impl IntoView {
    let app = App::get();
    let text = move |part: fn(Selected) -> String| Signal::derive(move || selected.get().map(part).unwrap_or_default());
    let edit = move |text| {
        if let Some(Selected { location, label, format, .. }) = selected.get_untracked() {
            app.notices.dismiss("error");
            match location {
                Some(location) => app.send(SetValue { location, format, text }),
                None => app.send(SetSpecial { name: label, text }),
            }
        }
    };
    let location = move || selected.get_untracked().and_then(|selected| selected.location);
    let who_wrote = move |_| match location() {
        Some(location) if is_at_end.get_untracked() => app.trace(RunCommand::WhoWroteLast(location)),
        location => location.into_iter().for_each(|location| app.who_wrote(location)),
    };
    let find_inputs = move |_| {
        let is_at_end = is_at_end.get_untracked();
        location().into_iter().for_each(|location| app.trace(RunCommand::FindInputs { location, is_at_end }));
    };
    let can_be_traced = Memo::new(move |_| selected.read().as_ref().is_some_and(|it| it.location.is_some()));
    let code = Memo::new(move |_| selected.read().as_ref()?.code.clone());
    let uses = move || if is_fixed.get() { "choose its type" } else { "edit it, watch it, or ask who wrote it" };
    let hint = move || view! { <span class="dim clipped">"Select a value to " {uses} "."</span> };
    view! {
        <div class="toolbar selection" role="group" aria-label=label>
            <Show when=move || selected.read().is_some() fallback=hint>
                <b class="mono clipped" title=text(|it| it.label)>{text(|it| it.label)}</b>
                <TextField
                    label="Value" value=text(|it| it.value) on_change=edit reverts=true attr:id=field
                    attr:readonly=is_fixed
                />
                {move || code.get().map(|code| place::row_link(app, code))}
                {extra.run()}
                <span class="spacer" />
                <Show when=move || can_be_traced.get()>
                    <Checkbox
                        label="Watch"
                        checked=Signal::derive(move || selected.read().as_ref().is_some_and(|it| it.is_watched))
                        on_change=move |is_watched| if let Some(location) = location() {
                            app.send(SetWatchpoint { location, is_watched })
                        }
                    />
                    <button aria-label="Who wrote this?" title="Who wrote this?" on:click=who_wrote>
                        "Who wrote" <span class="if-wide">"this?"</span>
                    </button>
                    <button aria-label="Which inputs fed this?" title="Which inputs fed this?" on:click=find_inputs>
                        <span class="if-wide">"Which inputs fed this?"</span> <span class="if-narrow">"Inputs"</span>
                    </button>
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
    const PADDING: f64 = 8.0;
    let widest = Memo::new(move |last: Option<&(K, usize)>| {
        let (key, longest) = key_and_longest();
        let before = last.filter(|(last, _)| *last == key).map_or(2, |(_, widest)| *widest);
        (key, longest.max(before))
    });
    Memo::new(move |_| (widest.read().1 as f64 * CHARACTER_WIDTH + PADDING).ceil())
}

/// The most columns that fit, as a power of two, so that lanes and addresses line up.
pub fn columns_in(room: f64, column_width: f64) -> u32 {
    1 << ((room / column_width) as u32).clamp(1, 64).ilog2()
}
