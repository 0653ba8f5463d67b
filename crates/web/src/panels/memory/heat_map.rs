//! A whole region as a picture, dark for low values and bright for high ones.

use leptos::html;
use leptos::prelude::*;
use wasm_bindgen::{Clamped, JsCast};
use wavestep_core::view::{GetHeatMap, HeatMap};
use web_sys::{CanvasRenderingContext2d, HtmlCanvasElement, ImageData, MouseEvent};

use super::Memory;
use crate::app::App;
use crate::kit::TextField;
use crate::kit::text::grouped;

const POINTS: u32 = 16_384;
const MOST_COLUMNS: u32 = 4096;
/// Brightness rises along it, so that it reads without colour vision. The legend in the style sheet has the same.
const RAMP: [[u8; 3]; 4] = [[18, 24, 68], [32, 108, 160], [78, 190, 140], [250, 240, 130]];
const NOT_A_NUMBER: [u8; 3] = [230, 40, 200];

#[component]
pub(super) fn HeatMapView(memory: Memory) -> impl IntoView {
    let app = App::get();
    let map = app.watch(move || {
        let (region, format) = memory.shown.get().unwrap_or_default();
        GetHeatMap { region, format, points: POINTS }
    });
    let chosen = app.setting("memory.columns", "");
    let points = Memo::new(move |_| map.read().levels.len() as u32);
    let columns =
        Memo::new(move |_| chosen.parsed().unwrap_or(points.get().isqrt().next_power_of_two()).clamp(1, MOST_COLUMNS));
    let size = Memo::new(move |_| (columns.get(), points.get().div_ceil(columns.get()).max(1)));
    let canvas = NodeRef::<html::Canvas>::new();
    Effect::new(move || {
        if let Some(canvas) = canvas.get() {
            paint(&canvas, &map.read(), size.get());
        }
    });
    let select = move |event: MouseEvent| {
        let Some(canvas) = canvas.get_untracked() else { return };
        let column = event.offset_x().max(0) as u32 * canvas.width() / canvas.client_width().max(1) as u32;
        let row = (f64::from(event.offset_y()) / f64::from(canvas.client_height()) * f64::from(canvas.height())) as u32;
        memory.select(u64::from(row * canvas.width() + column) * map.read_untracked().cells_per_point);
    };
    let boxes = move |points: &[u32]| {
        points
            .iter()
            .map(|point| format!("M{} {}h1v1h-1z", point % columns.get(), point / columns.get()))
            .collect::<String>()
    };
    let selected = move || memory.selected_cell().map(|cell| (cell / map.read().cells_per_point.max(1)) as u32);
    let sampling = move || {
        Some(map.read().cells_per_point)
            .filter(|count| *count > 1)
            .map(|count| format!("one value in {}", grouped(count)))
    };
    view! {
        <div class="row legend">
            <span class="mono">{move || map.read().low.clone()}</span>
            <span class="ramp" />
            <span class="mono">{move || map.read().high.clone()}</span>
            <span class="nan" hidden=move || !map.read().levels.contains(&None)>"NaN or ∞"</span>
            <span class="dim">{sampling}</span>
            <span class="spacer" />
            <label>
                "Columns "
                <TextField
                    label="Columns" value=Signal::derive(move || columns.get().to_string()) on_change=chosen.setter()
                    reverts=true class:short=true
                />
            </label>
        </div>
        <div class="scroll padded" tabindex="0" role="group" aria-label="Heat map">
            <div class="heat-map">
                <canvas
                    node_ref=canvas role="img"
                    aria-label=move || map.with(|map| format!("values from {} to {}", map.low, map.high))
                    on:click=select
                />
                <svg
                    viewBox=move || size.with(|(columns, rows)| format!("0 0 {columns} {rows}"))
                    preserveAspectRatio="none" aria-hidden="true"
                >
                    <path d=move || boxes(&map.read().touched) />
                    <path class="selected" d=move || boxes(selected().as_slice()) />
                </svg>
            </div>
        </div>
    }
}

fn paint(canvas: &HtmlCanvasElement, map: &HeatMap, (columns, rows): (u32, u32)) -> Option<()> {
    let opaque = |[red, green, blue]: [u8; 3]| [red, green, blue, u8::MAX];
    let mut pixels: Vec<u8> = map.levels.iter().flat_map(|level| opaque(level.map_or(NOT_A_NUMBER, colour))).collect();
    pixels.resize((columns * rows * 4) as usize, 0);
    canvas.set_width(columns);
    canvas.set_height(rows);
    let context: CanvasRenderingContext2d = canvas.get_context("2d").ok()??.unchecked_into();
    context.put_image_data(&ImageData::new_with_u8_clamped_array(Clamped(&pixels), columns).ok()?, 0.0, 0.0).ok()
}

fn colour(level: u8) -> [u8; 3] {
    const SPAN: u32 = 255 / (RAMP.len() as u32 - 1);
    let stop = (u32::from(level) / SPAN).min(RAMP.len() as u32 - 2);
    let (from, to, along) = (RAMP[stop as usize], RAMP[stop as usize + 1], u32::from(level) - stop * SPAN);
    std::array::from_fn(|channel| {
        ((u32::from(from[channel]) * (SPAN - along) + u32::from(to[channel]) * along) / SPAN) as u8
    })
}

#[cfg(test)]
mod tests {
    use wasm_bindgen_test::wasm_bindgen_test;

    use super::*;

    #[wasm_bindgen_test]
    fn higher_values_are_brighter() {
        let brightness = |level| {
            colour(level).iter().zip([2, 7, 1]).map(|(channel, weight)| u32::from(*channel) * weight).sum::<u32>()
        };
        assert!((0..=255).step_by(5).map(brightness).is_sorted_by(|darker, brighter| darker < brighter));
        assert_eq!([colour(0), colour(255)], [RAMP[0], RAMP[3]]);
    }
}
