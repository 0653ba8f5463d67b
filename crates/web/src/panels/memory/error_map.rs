//! A buffer at the end of the run as a picture: dark where it is right, and the brighter the more wrong it is.

use leptos::prelude::*;
use wavestep_core::view::{ErrorMap, GetErrorMap, MismatchPlace};

use super::map::{Map, Pixel, ZoomButtons, blend, map_width, map_zoom, scale};
use super::state::Memory;

/// The legend in the style sheet has the same.
const RIGHT: Pixel = [30, 38, 54, u8::MAX];
const LEAST_WRONG: [u8; 3] = [214, 56, 64];
const MOST_WRONG: [u8; 3] = [255, 214, 110];
/// The stripes behind the picture show through.
const UNWRITTEN: Pixel = [0; 4];
/// Up to so many wrong points get an outline, on a map whose points are small.
const FEW_POINTS: usize = 64;

#[component]
pub(super) fn ErrorMapView(memory: Memory) -> impl IntoView {
    let (width, zoom) = (map_width(memory), map_zoom(memory));
    let map = memory.app.watch(move || GetErrorMap {
        region: memory.shown.get().unwrap_or_default().0,
        width: width.get(),
        zoom: zoom.get(),
    });
    let picture = Memo::new(move |_| map.with(|map| (map.grid, pixels(map))));
    let outlined = Memo::new(move |_| {
        let map = map.read();
        let wrong: Vec<_> = (0..).zip(&map.errors).filter(|(_, level)| **level > 0).map(|(point, _)| point).collect();
        if wrong.len() <= FEW_POINTS && map.grid.columns() as usize > FEW_POINTS { wrong } else { Vec::new() }
    });
    let description = Signal::derive(move || format!("errors of {}", memory.shown.get().unwrap_or_default().0));
    let on_pick = Callback::new(move |(grid, point)| memory.visit_mismatch(MismatchPlace::InPoint(grid, point)));
    view! {
        <div class="row legend">
            <span class="key wrong" hidden=move || map.read().errors.is_empty()>"wrong: click for who wrote it"</span>
            <span class="key unwritten" hidden=move || map.read().unwritten.is_empty()>"never written"</span>
            <span class="dim">{move || scale(map.read().grid).map(|scale| scale + ", which shows the worst")}</span>
            <ZoomButtons memory grid=Signal::derive(move || map.read().grid) />
        </div>
        <Show when=move || { map.read().grid.total > 0 } fallback=|| view! { <div class="scroll" /> }>
            <Map memory label="Error map" description picture outlined on_pick />
        </Show>
    }
}

fn pixels(map: &ErrorMap) -> Vec<Pixel> {
    let pixel = |point: usize| match map.errors.get(point).copied().unwrap_or(0) {
        _ if map.unwritten.get(point) == Some(&true) => UNWRITTEN,
        0 => RIGHT,
        level => blend(LEAST_WRONG, MOST_WRONG, level.into(), u8::MAX.into()),
    };
    map.grid.points().map(|point| pixel(point as usize)).collect()
}
