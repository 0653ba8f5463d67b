//! Memory: buffers, arguments, LDS and scratch, as a table or a heat map, and a buffer's errors.

mod error_map;
mod heat_map;
mod map;
mod state;
mod table;

use leptos::prelude::*;
use wavestep_core::view::{
    DownloadArray, DownloadRegion, GetMemory, GetRegions, GetResults, MismatchPlace, NumberFormat, RegionView,
};

use self::error_map::ErrorMapView;
use self::heat_map::HeatMapView;
use self::state::{Memory, Mode, set_mode, show};
pub use self::state::{show_errors, show_inputs};
use self::table::{Table, VALUE_FIELD};
use super::selection::{Selected, SelectionStrip};
use crate::app::{App, Notice};
use crate::kit::dom::aria;
use crate::kit::text::{counted, ungrouped};
use crate::kit::{Checkbox, FileButton, Icon, IconButton, Picker, PickerOption, Select, TextField, choices, prose};

pub fn panel() -> AnyView {
    let app = App::get();
    let regions = app.watch(|| GetRegions);
    let memory = Memory::new(app, regions);
    let Memory { region, shown, mode, .. } = memory;
    let format_label = Signal::derive(move || shown.get().map_or("", |(_, format)| format.label()).to_owned());
    let is = move |own: Mode| Signal::derive(move || mode.get() == own);
    let switch = move |own: Mode| move |is_on: bool| set_mode(app, if is_on { own } else { Mode::Table });
    let width = Signal::derive(move || memory.width.get().map(|width| width.to_string()).unwrap_or_default());
    let set_width = move |text: String| memory.set_width(app.number_in(&text));
    let body = move || match mode.get() {
        Mode::Table => view! { <Table memory /> }.into_any(),
        Mode::HeatMap => view! { <HeatMapView memory /> }.into_any(),
        Mode::ErrorMap => view! { <ErrorMapView memory /> }.into_any(),
    };
    let nothing = || view! { <p class="empty">"There is no memory until there is a program that can run."</p> };
    view! {
        <Show when=move || region.read().is_some() fallback=nothing>
            <Regions regions memory choose=move |id: String| show(app, &id) />
            <div class="toolbar memory-tools">
                <Show when=move || mode.get() != Mode::ErrorMap>
                    <Select
                        label="Memory format" options=choices(NumberFormat::ALL.map(NumberFormat::label))
                        value=format_label on_change=move |label: String| app.set("memory.format", &label)
                    />
                </Show>
                <Checkbox label="Heat map" checked=is(Mode::HeatMap) on_change=switch(Mode::HeatMap) />
                <Show when=move || region.read().as_ref().is_some_and(|region| region.is_buffer)>
                    <Checkbox label="Error map" checked=is(Mode::ErrorMap) on_change=switch(Mode::ErrorMap) />
                </Show>
                <span class="spacer" />
                <label class="row-width" title="Values in a row">
                    <span class="dim">"width "</span>
                    <TextField
                        label="Values in a row" value=width placeholder="auto" on_change=set_width reverts=true
                    />
                </label>
                <GoTo memory />
            </div>
            <div class="fill memory">
                <div class="row extent">
                    <span class="dim">{move || region.get().map(|region| extent(&region))}</span>
                    <Transfer region />
                </div>
                <Results memory />
                {body}
                <SelectionStrip
                    label="Selected value" field=VALUE_FIELD selected=selected(app, memory) is_at_end=is(Mode::ErrorMap)
                />
            </div>
        </Show>
    }
    .into_any()
}

/// How the buffer and its selected element end up.
#[component]
fn Results(memory: Memory) -> impl IntoView {
    let results = memory.app.watch(move || {
        // The error map asks for them of any buffer.
        memory.mode.track();
        GetResults { region: memory.shown.get().unwrap_or_default().0, selected: memory.selection.parsed() }
    });
    let go = move |place: fn(Option<u64>) -> MismatchPlace| {
        move || memory.visit_mismatch(place(untrack(|| memory.selection.parsed())))
    };
    let is_wrong = move || results.read().mismatches.is_some_and(|count| count > 0);
    view! {
        <div
            class="results" class:wrong=is_wrong class:right=move || results.read().mismatches == Some(0)
            hidden=move || results.read().summary.is_empty()
        >
            <div class="row">
                <p class="spacer" role="status" aria-label="Results">{move || prose(&results.read().summary)}</p>
                <Show when=is_wrong>
                    <IconButton icon=Icon::Up label="Previous wrong element" on_click=go(MismatchPlace::Before) />
                    <IconButton icon=Icon::Down label="Next wrong element" on_click=go(MismatchPlace::After) />
                </Show>
            </div>
            <p class="selected" role="status" aria-label="Selected element">{move || prose(&results.read().selected)}</p>
        </div>
    }
}

/// The buffers, the arguments, LDS and scratch are a click away, as is any that is in use. The rest are in a menu.
#[component]
fn Regions(
    regions: ReadSignal<Vec<RegionView>>,
    memory: Memory,
    #[prop(into)] choose: Callback<String>,
) -> impl IntoView {
    let is_shown = move |id: &str| memory.shown.read().as_ref().is_some_and(|(shown, _)| shown == id);
    let split = Memo::new(move |_| {
        regions
            .get()
            .into_iter()
            .partition::<Vec<_>, _>(|region| region.is_main || region.last_access.is_some() || is_shown(&region.id))
    });
    let button = move |RegionView { id, label, last_access, has_errors, has_inputs, .. }| {
        let notes = [
            (has_errors, "it ends up with wrong values"),
            (has_inputs, "some of it fed the traced value"),
            (last_access.is_some(), "the last access was here"),
        ];
        let notes: Vec<_> = notes.into_iter().filter(|note| note.0).map(|note| note.1).collect();
        let (title, own_id) = ((!notes.is_empty()).then(|| notes.join("; ")), id.clone());
        let is_pressed = move || aria(is_shown(&own_id));
        view! {
            <button
                class="chip" class:touched=last_access.is_some() class:has-errors=has_errors class:has-inputs=has_inputs
                title=title aria-pressed=is_pressed on:click=move |_| choose.run(id.clone())
            >
                {label}
            </button>
        }
    };
    let options =
        Signal::derive(move || split.read().1.iter().map(|it| PickerOption::new(&it.id, &it.label)).collect());
    view! {
        <div class="toolbar regions" role="group" aria-label="Regions">
            {move || split.get().0.into_iter().map(button).collect_view()}
            <Picker label="More" class="quiet" text="More" options on_pick=choose />
        </div>
    }
}

fn extent(region: &RegionView) -> String {
    let size = counted(region.bytes, "byte");
    match region.bytes_a_lane {
        Some(each) => format!("{size}, {each} for each lane"),
        None if region.address.is_empty() => size,
        None if region.shape.0.len() > 1 => format!("{} {} at {}", region.format.label(), region.shape, region.address),
        None => format!("{size} at {}", region.address),
    }
}

fn selected(app: App, memory: Memory) -> Memo<Option<Selected>> {
    let answer = app.try_watch(move || {
        let ((region, format), cell) = (memory.shown.get()?, memory.selected_cell()?);
        Some(GetMemory { region, format, cells: cell..cell.saturating_add(1) })
    });
    Memo::new(move |_| {
        memory.selected_cell()?;
        let answer = answer.read();
        let (GetMemory { format, cells, .. }, view) =
            (&answer.as_ref()?.request, answer.as_ref()?.reply.as_ref().ok()?);
        let cell = view.cells.first()?;
        Some(Selected {
            location: Some(cell.location),
            label: memory.region.read().as_ref()?.name_at(cells.start * u64::from(format.bytes())),
            value: cell.value.clone(),
            format: *format,
            code: None,
            is_watched: cell.is_watched,
        })
    })
}

#[component]
fn GoTo(memory: Memory) -> impl IntoView {
    let app = App::get();
    let go = move |text: String| {
        let Some(region) = memory.region.get_untracked().filter(|_| !text.trim().is_empty()) else { return };
        match offset_in(&region, untrack(|| memory.cell_bytes()), &text) {
            Some(offset) => memory.selection.set(&offset.to_string()),
            None => {
                let advice = "Give an index such as 17 or 3, 17, or an offset or an address such as 0x44";
                app.notices.show(Notice::error(format!("{text} is not in {}. {advice}.", region.label)));
            }
        }
    };
    view! { <TextField label="Go to index or address" value="" placeholder="go to" on_change=go class:short=true /> }
}

/// Decimal numbers are an index, or a place on each axis. A hex one is an address in the region or in
/// the listing, or else an offset.
fn offset_in(region: &RegionView, cell_bytes: u64, text: &str) -> Option<u64> {
    let hex = |text: &str| u64::from_str_radix(&text.trim().strip_prefix("0x")?.replace('_', ""), 16).ok();
    let places = text.trim_matches([' ', '[', ']']).split(',').map(|place| place.trim().parse().ok());
    let element = places.collect::<Option<Vec<_>>>().filter(|it| it.len() > 1).and_then(|it| region.shape.index(&it));
    let offset = match hex(text) {
        _ if element.is_some() => element?.checked_mul(region.format.bytes().into())?,
        Some(number) => {
            let mut bases = hex(&region.address).into_iter().chain(region.listed_from);
            bases.find_map(|base| number.checked_sub(base)).unwrap_or(number)
        }
        // Places outside the shape are not the digits of one index.
        None if text.contains(", ") => return None,
        None => ungrouped(text)?.checked_mul(cell_bytes)?,
    };
    (offset < region.bytes).then_some(offset)
}

#[component]
fn Transfer(region: Memo<Option<RegionView>>) -> impl IntoView {
    let app = App::get();
    let id = move || region.try_get_untracked().flatten().map(|region| region.id);
    let upload =
        move |is_expected: bool| move |file: web_sys::File| _ = id().map(|id| app.upload(id, is_expected, file));
    let is_buffer = move || region.read().as_ref().is_some_and(|region| region.is_buffer);
    view! {
        <span class="row transfer">
            <Show when=is_buffer>
                <FileButton label="Upload" on_file=upload(false) />
                <FileButton label="Expect" on_file=upload(true) />
            </Show>
            <button on:click=move |_| _ = id().map(|region| app.download(DownloadRegion { region }))>"Download"</button>
            <Show when=is_buffer>
                <button
                    aria-label="Download as .npy" on:click=move |_| _ = id().map(|region| app.download(DownloadArray { region }))
                >
                    "as .npy"
                </button>
            </Show>
        </span>
    }
}

#[cfg(test)]
mod tests {
    use wasm_bindgen_test::wasm_bindgen_test;
    use wavestep_core::view::Shape;

    use super::*;

    #[wasm_bindgen_test]
    fn a_place_is_an_index_an_offset_or_an_address() {
        let (address, format, shape) = ("0x7000_0000_1000".into(), NumberFormat::F32, Shape(vec![10, 10]));
        let region = RegionView { address, bytes: 400, format, shape, ..RegionView::default() };
        let offsets =
            ["17", "1, 7", "0x44", "0x700000001044", "100", "x", "0, 17"].map(|text| offset_in(&region, 4, text));
        assert_eq!(offsets, [Some(68), Some(68), Some(68), Some(68), None, None, None]);
    }
}
