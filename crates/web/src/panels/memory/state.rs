//! What the parts of the Memory panel share.

use leptos::prelude::*;
use wavestep_core::view::{FindMismatch, MismatchPlace, NumberFormat, RegionView, RunCommand};

use crate::app::{App, Setting};

/// In pixels.
const LOW_WINDOW: f64 = 900.0;
/// How often a map has been halved.
const ZOOM: &str = "memory.zoom";

#[derive(Clone, Copy, PartialEq)]
pub enum Mode {
    Table,
    HeatMap,
    ErrorMap,
}

#[derive(Clone, Copy)]
pub struct Memory {
    pub app: App,
    pub region: Memo<Option<RegionView>>,
    /// The region's id and the format.
    pub shown: Memo<Option<(String, NumberFormat)>>,
    pub mode: Memo<Mode>,
    /// The cells in a row, if the user or the buffer's shape says.
    pub width: Memo<Option<u64>>,
    /// The selected offset, in bytes.
    pub selection: Setting,
    pub zoom: Setting,
    /// A line for each region that the user gave a width: that, a space, and the region's id.
    widths: Setting,
}

/// Opens a buffer's error map.
pub fn show_errors(app: App, buffer: &str) {
    show(app, buffer);
    set_mode(app, Mode::ErrorMap);
    // Half of the inspector leaves a low window only a strip of the map.
    if window().inner_height().ok().and_then(|it| it.as_f64()).is_some_and(|height| height < LOW_WINDOW) {
        app.show_tab_alone("memory", true);
    }
}

/// Opens a buffer's heat map, where the elements that fed a value stand out, at the first of them.
pub fn show_inputs(app: App, buffer: &str, offset: u64) {
    show(app, buffer);
    set_mode(app, Mode::HeatMap);
    app.set("memory.selected", &offset.to_string());
}

pub fn show(app: App, region: &str) {
    for (key, value) in [("memory.region", region), ("memory.format", ""), ("memory.selected", ""), (ZOOM, "")] {
        app.set(key, value);
    }
    app.show_tab("memory");
}

pub fn set_mode(app: App, mode: Mode) {
    for (key, own) in [("memory.heat-map", Mode::HeatMap), ("memory.error-map", Mode::ErrorMap)] {
        app.set(key, if mode == own { "true" } else { "" });
    }
}

/// The last axis, in cells of this format.
fn width_of_shape(region: &RegionView, format: NumberFormat) -> Option<u64> {
    let [_, .., last] = region.shape.0[..] else { return None };
    let (bytes, cell) = (last * u64::from(region.format.bytes()), u64::from(format.bytes()));
    (bytes > 0 && bytes.is_multiple_of(cell)).then_some(bytes / cell)
}

fn width_in(line: &str, id: &str) -> Option<u64> {
    line.split_once(' ').filter(|(_, own)| *own == id)?.0.parse().ok().filter(|&width| width > 0)
}

impl Memory {
    pub fn new(app: App, regions: ReadSignal<Vec<RegionView>>) -> Self {
        let (chosen, format) = (app.setting("memory.region", ""), app.setting("memory.format", ""));
        let (heat_map, error_map) = (app.setting("memory.heat-map", ""), app.setting("memory.error-map", ""));
        let widths = app.setting("memory.widths", "");
        let region = Memo::new(move |_| {
            regions.with(|all| all.iter().find(|region| chosen.is(&region.id)).or(all.first()).cloned())
        });
        let mode = Memo::new(move |_| match region.read().as_ref().is_some_and(|it| it.is_buffer) {
            true if error_map.is("true") => Mode::ErrorMap,
            _ if heat_map.is("true") => Mode::HeatMap,
            _ => Mode::Table,
        });
        let shown = Memo::new(move |_| {
            let format = NumberFormat::from_label(&format.get()).filter(|_| mode.get() != Mode::ErrorMap);
            region.get().map(|region| (region.id, format.unwrap_or(region.format)))
        });
        let width = Memo::new(move |_| {
            let (region, (id, format)) = (region.get()?, shown.get()?);
            widths.get().lines().find_map(|line| width_in(line, &id)).or_else(|| width_of_shape(&region, format))
        });
        let (selection, zoom) = (app.setting("memory.selected", ""), app.setting(ZOOM, "0"));
        Self { app, region, shown, mode, width, selection, zoom, widths }
    }

    pub fn cell_bytes(self) -> u64 {
        self.shown.read().as_ref().map_or(1, |(_, format)| format.bytes().into())
    }

    pub fn cell_count(self) -> u64 {
        self.region.read().as_ref().map_or(0, |region| region.bytes) / self.cell_bytes()
    }

    pub fn selected_cell(self) -> Option<u64> {
        Some(self.selection.parsed::<u64>()? / self.cell_bytes())
    }

    pub fn select(self, cell: u64) {
        self.selection.set(&cell.saturating_mul(untrack(|| self.cell_bytes())).to_string());
    }

    /// `None` goes back to the region's own.
    pub fn set_width(self, width: Option<u64>) {
        let Some((id, _)) = self.shown.get_untracked() else { return };
        let known = untrack(|| self.widths.get());
        let others = known.lines().filter(|line| width_in(line, &id).is_none()).map(String::from);
        self.widths.set(&others.chain(width.map(|width| format!("{width} {id}"))).collect::<Vec<_>>().join("\n"));
    }

    /// Selects a wrong element, if there is one there, and goes to the instruction that wrote it.
    pub fn visit_mismatch(self, place: MismatchPlace) {
        let Some((region, _)) = self.shown.get_untracked() else { return };
        self.app.report(async move {
            if let Some((offset, location)) = self.app.ask(FindMismatch { region, place }).await? {
                self.selection.set(&offset.to_string());
                self.app.trace(RunCommand::WhoWroteLast(location));
            }
            Ok(())
        });
    }
}
