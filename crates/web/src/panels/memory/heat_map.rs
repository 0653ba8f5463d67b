//! A whole region as a picture, dark for low values and bright for high ones.

use leptos::prelude::*;
use wavestep_core::view::{GetHeatMap, HeatMap};

use super::map::{Map, Pixel, ZoomButtons, blend, map_width, map_zoom, scale};
use super::state::Memory;

/// Brightness rises along it, so that it reads without colour vision. The legend in the style sheet has the same.
const RAMP: [[u8; 3]; 4] = [[18, 24, 68], [32, 108, 160], [78, 190, 140], [250, 240, 130]];
const NOT_A_NUMBER: Pixel = [230, 40, 200, u8::MAX];
const INPUT: Pixel = [u8::MAX; 4];

#[component]
pub(super) fn HeatMapView(memory: Memory) -> impl IntoView {
    let (width, zoom) = (map_width(memory), map_zoom(memory));
    let map = memory.app.watch(move || {
        let (region, format) = memory.shown.get().unwrap_or_default();
        GetHeatMap { region, format, width: width.get(), zoom: zoom.get() }
    });
    let picture = Memo::new(move |_| map.with(|map| (map.grid, pixels(map))));
    let description = Signal::derive(move || {
        let map = map.read();
        let inputs = if map.inputs.is_empty() { "" } else { ", with the inputs marked" };
        format!("values from {} to {}{inputs}", map.low, map.high)
    });
    view! {
        <div class="row legend">
            <span class="mono">{move || map.read().low.clone()}</span>
            <span class="ramp" />
            <span class="mono">{move || map.read().high.clone()}</span>
            <span class="key nan" hidden=move || !map.read().levels.contains(&None)>"NaN or ∞"</span>
            <span class="key input" hidden=move || map.read().inputs.is_empty()>"fed the value"</span>
            <span class="dim">{move || scale(map.read().grid).map(|scale| scale + ", which shows the first")}</span>
            <ZoomButtons memory grid=Signal::derive(move || map.read().grid) />
        </div>
        <Map memory label="Heat map" description picture outlined=Signal::derive(move || map.read().touched.clone()) />
    }
}

/// If some points are inputs, those are white and the others are dimmed.
fn pixels(map: &HeatMap) -> Vec<Pixel> {
    let pixel = |(point, level): (usize, &Option<u8>)| match (level.map_or(NOT_A_NUMBER, colour), map.inputs.get(point))
    {
        (pixel, None) => pixel,
        (_, Some(true)) => INPUT,
        ([red, green, blue, _], Some(false)) => blend([red, green, blue], [0; 3], 1, 2),
    };
    map.levels.iter().enumerate().map(pixel).collect()
}

fn colour(level: u8) -> Pixel {
    const SPAN: u32 = 255 / (RAMP.len() as u32 - 1);
    let stop = (u32::from(level) / SPAN).min(RAMP.len() as u32 - 2);
    blend(RAMP[stop as usize], RAMP[stop as usize + 1], u32::from(level) - stop * SPAN, SPAN)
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
        assert_eq!([&colour(0)[..3], &colour(255)[..3]], [RAMP[0], RAMP[3]]);
    }
}
