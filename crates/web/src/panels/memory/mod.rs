//! Memory: buffers, arguments, LDS and scratch, as a table or a heat map.

mod heat_map;
mod table;

use leptos::prelude::*;
use wavestep_core::view::{DownloadRegion, GetMemory, GetRegions, NumberFormat, RegionView, UploadBuffer};

use self::heat_map::HeatMapView;
use self::table::Table;
use super::inspector::{Inspected, Inspector};
use crate::app::{App, Notice, Setting};
use crate::kit::dom::aria;
use crate::kit::text::{counted, ungrouped};
use crate::kit::{Checkbox, FileButton, Picker, PickerOption, Select, TextField, choices};

/// What the parts of the panel share.
#[derive(Clone, Copy)]
struct Memory {
    region: Memo<Option<RegionView>>,
    /// The region's id and the format.
    shown: Memo<Option<(String, NumberFormat)>>,
    /// The selected offset, in bytes.
    selection: Setting,
}

impl Memory {
    fn cell_bytes(self) -> u64 {
        self.shown.read().as_ref().map_or(1, |(_, format)| format.bytes().into())
    }

    fn selected_cell(self) -> Option<u64> {
        Some(self.selection.parsed::<u64>()? / self.cell_bytes())
    }

    fn select(self, cell: u64) {
        self.selection.set(&cell.saturating_mul(untrack(|| self.cell_bytes())).to_string());
    }
}

pub fn panel() -> AnyView {
    let app = App::get();
    let regions = app.watch(|| GetRegions);
    let (chosen, format) = (app.setting("memory.region", ""), app.setting("memory.format", ""));
    let heat_map = app.setting("memory.heat-map", "false");
    let region = Memo::new(move |_| {
        regions.with(|all| all.iter().find(|region| chosen.is(&region.id)).or(all.first()).cloned())
    });
    let shown = Memo::new(move |_| {
        region.get().map(|region| (region.id, NumberFormat::from_label(&format.get()).unwrap_or(region.format)))
    });
    let memory = Memory { region, shown, selection: app.setting("memory.selected", "") };
    let choose = move |id: String| {
        chosen.set(&id);
        format.set("");
        memory.selection.set("");
    };
    let format_label = Signal::derive(move || shown.get().map_or("", |(_, format)| format.label()).to_owned());
    let nothing = || view! { <p class="empty">"There is no memory until there is a program that can run."</p> };
    view! {
        <Show when=move || region.read().is_some() fallback=nothing>
            <Regions regions memory choose />
            <div class="toolbar">
                <Select
                    label="Memory format" options=choices(NumberFormat::ALL.map(NumberFormat::label)) value=format_label
                    on_change=format.setter()
                />
                <Checkbox label="Heat map" checked=heat_map.flag() on_change=heat_map.flag_setter() />
                <GoTo memory />
                <span class="spacer" />
                <Transfer region />
            </div>
            <div class="fill memory">
                <p class="extent mono dim">{move || region.get().map(|region| extent(&region))}</p>
                <Show when=move || heat_map.is("true") fallback=move || view! { <Table memory /> }>
                    <HeatMapView memory />
                </Show>
                <Inspector inspected=inspected(app, memory) />
            </div>
        </Show>
    }
    .into_any()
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
    let button = move |RegionView { id, label, last_access, .. }| {
        let (title, own_id) = (last_access.map(|_| "the last access was here"), id.clone());
        let is_pressed = move || aria(is_shown(&own_id));
        view! {
            <button
                class="chip" class:touched=title.is_some() title=title aria-pressed=is_pressed
                on:click=move |_| choose.run(id.clone())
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
        None => format!("{size} at {}", region.address),
    }
}

fn inspected(app: App, memory: Memory) -> Memo<Option<Inspected>> {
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
        Some(Inspected {
            location: Some(cell.location),
            label: memory.region.read().as_ref()?.name_at(cells.start * u64::from(format.bytes())),
            value: cell.value.clone(),
            format: *format,
            pointer: None,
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
                let advice = "Give an index such as 17, or an offset or an address such as 0x44";
                app.notices.show(Notice::error(format!("{text} is not in {}. {advice}.", region.label)));
            }
        }
    };
    view! { <TextField label="Go to index or address" value="" placeholder="go to" on_change=go class:short=true /> }
}

/// A decimal number is an index; a hex one is an address in the region or else an offset.
fn offset_in(region: &RegionView, cell_bytes: u64, text: &str) -> Option<u64> {
    let hex = |text: &str| u64::from_str_radix(&text.trim().strip_prefix("0x")?.replace('_', ""), 16).ok();
    let offset = match hex(text) {
        Some(number) => hex(&region.address).and_then(|base| number.checked_sub(base)).unwrap_or(number),
        None => ungrouped(text)?.checked_mul(cell_bytes)?,
    };
    (offset < region.bytes).then_some(offset)
}

#[component]
fn Transfer(region: Memo<Option<RegionView>>) -> impl IntoView {
    let app = App::get();
    let upload = move |file: web_sys::File| {
        let Some(region) = region.try_get_untracked().flatten().filter(|_| app.admits(&file)) else { return };
        let request = UploadBuffer { buffer: region.label, file_name: file.name(), bytes: Vec::new() };
        app.report(app.change_with(request, file.into()));
    };
    let download = move |_| {
        if let Some(region) = region.get_untracked() {
            app.download(DownloadRegion { region: region.id });
        }
    };
    view! {
        <Show when=move || region.read().as_ref().is_some_and(|region| region.is_buffer)>
            <FileButton label="Upload" on_file=upload />
        </Show>
        <button on:click=download>"Download"</button>
    }
}

#[cfg(test)]
mod tests {
    use wasm_bindgen_test::wasm_bindgen_test;

    use super::*;

    #[wasm_bindgen_test]
    fn a_place_is_an_index_an_offset_or_an_address() {
        let (id, label, address) = ("x".into(), "x".into(), "0x7000_0000_1000".into());
        let region = RegionView {
            id,
            label,
            address,
            bytes_a_lane: None,
            bytes: 400,
            format: NumberFormat::F32,
            is_buffer: true,
            is_main: true,
            last_access: None,
        };
        let offsets = ["17", "0x44", "0x700000001044", "100", "x"].map(|text| offset_in(&region, 4, text));
        assert_eq!(offsets, [Some(68), Some(68), Some(68), None, None]);
    }
}
