//! A region as a picture with a pixel for each point, on which cells are selected by the mouse or the keys.

use leptos::html;
use leptos::prelude::*;
use wasm_bindgen::{Clamped, JsCast};
use wavestep_core::view::{MapGrid, Zoom};
use web_sys::{CanvasRenderingContext2d, HtmlCanvasElement, ImageData, KeyboardEvent, MouseEvent};

use super::state::Memory;
use crate::kit::dom::aria;
use crate::kit::text::grouped;

pub type Pixel = [u8; 4];

/// In pixels.
const LARGEST_POINT: u32 = 24;
/// More outlines than this would hide the picture.
const MOST_OUTLINES: usize = 1024;
const MOST_PLANES: u64 = 64;

/// The cells in a row of a map: as in the table, or else so many that it is about square.
pub fn map_width(memory: Memory) -> Memo<u64> {
    let columns = memory.app.setting("memory.columns", "");
    let square = move || columns.parsed().unwrap_or(memory.cell_count().isqrt().next_power_of_two());
    Memo::new(move |_| memory.width.get().unwrap_or_else(square))
}

/// A map that is zoomed in shows the piece that has the selected cell.
pub fn map_zoom(memory: Memory) -> Memo<Zoom> {
    Memo::new(move |_| match memory.zoom.parsed().unwrap_or(0) {
        0 => Zoom::default(),
        level => Zoom { level, around: memory.selected_cell().unwrap_or(0) },
    })
}

fn change_zoom(memory: Memory, grid: MapGrid, by: i32) {
    let level = untrack(|| memory.zoom.parsed::<u32>()).unwrap_or(0);
    if by < 0 || grid.can_zoom_in() {
        memory.zoom.set(&level.saturating_add_signed(by).to_string());
    }
}

/// For the end of a legend.
#[component]
pub fn ZoomButtons(memory: Memory, #[prop(into)] grid: Signal<MapGrid>) -> impl IntoView {
    let is_whole = move || memory.zoom.parsed().unwrap_or(0_u32) == 0;
    let window = move || {
        let MapGrid { left, top, wide, high, .. } = grid.get();
        (!is_whole()).then(|| format!("[{top}:{}, {left}:{}]", top + high, left + wide))
    };
    view! {
        <span class="zoom">
            <span class="mono" role="status" aria-label="Rows and columns shown">{window}</span>
            <button
                class="quiet square" aria-label="Zoom out" title="Zoom out (−)" aria-disabled=move || aria(is_whole())
                on:click=move |_| change_zoom(memory, grid.get_untracked(), -1)
            >
                "−"
            </button>
            <button
                class="quiet square" aria-label="Zoom in" title="Zoom in on the selected value (+)"
                aria-disabled=move || aria(!grid.get().can_zoom_in())
                on:click=move |_| change_zoom(memory, grid.get_untracked(), 1)
            >
                "+"
            </button>
        </span>
    }
}

/// What a point stands for, unless that is one value.
pub fn scale(grid: MapGrid) -> Option<String> {
    (grid.across * grid.down > 1).then(|| format!("{} × {} to a point", grouped(grid.down), grouped(grid.across)))
}

/// The point that is `along` of the way from one colour to another, out of `span`.
pub fn blend(from: [u8; 3], to: [u8; 3], along: u32, span: u32) -> Pixel {
    let channel =
        |index: usize| ((u32::from(from[index]) * (span - along) + u32::from(to[index]) * along) / span) as u8;
    [channel(0), channel(1), channel(2), u8::MAX]
}

/// Lines between the planes of an array that has more than two axes.
fn planes(memory: Memory, grid: MapGrid) -> Option<String> {
    let region = memory.region.get()?;
    let [_, .., rows, columns] = region.shape.0[..] else { return None };
    let count =
        grid.total.checked_div(rows * columns).filter(|&count| columns == grid.width && count <= MOST_PLANES)?;
    let tops = (1..count).filter_map(|plane| (plane * rows).checked_sub(grid.top)).filter(|&top| top < grid.high);
    Some(tops.map(|top| format!("M0 {}h{}", top as f64 / grid.down as f64, grid.columns())).collect())
}

#[component]
pub fn Map(
    memory: Memory,
    label: &'static str,
    #[prop(into)] description: Signal<String>,
    #[prop(into)] picture: Signal<(MapGrid, Vec<Pixel>)>,
    /// Points that must be seen however small they are.
    #[prop(into)]
    outlined: Signal<Vec<u32>>,
    /// Hears of a click or Enter on a point, once that is selected.
    #[prop(optional)]
    on_pick: Option<Callback<(MapGrid, u32)>>,
) -> impl IntoView {
    let (canvas, grid) = (NodeRef::<html::Canvas>::new(), Memo::new(move |_| picture.read().0));
    Effect::new(move || {
        if let Some(canvas) = canvas.get() {
            picture.with(|(grid, pixels)| paint(&canvas, *grid, pixels));
        }
    });
    let selected = move || grid.get().point_of(memory.selected_cell()?);
    let select = move |point: u32| {
        let grid = grid.get_untracked();
        grid.points().contains(&point).then(|| memory.select(grid.first_cell(point)))
    };
    let pick = move |point: u32| _ = on_pick.map(|on_pick| on_pick.run((grid.get_untracked(), point)));
    let on_click = move |event: MouseEvent| {
        let Some(canvas) = canvas.get_untracked() else { return };
        let along = |pixel: i32, pixels: i32, points: u32| {
            ((f64::from(pixel) / f64::from(pixels) * f64::from(points)) as u32).min(points - 1)
        };
        let row = along(event.offset_y(), canvas.client_height(), canvas.height());
        let point = row * canvas.width() + along(event.offset_x(), canvas.client_width(), canvas.width());
        select(point).into_iter().for_each(|()| pick(point));
    };
    let on_key = move |event: KeyboardEvent| {
        let (point, grid) = (untrack(selected), grid.get_untracked());
        let (across, down) = (grid.across as i64, (grid.down * grid.width) as i64);
        let distance = match event.key().as_str() {
            "Enter" => return point.into_iter().for_each(pick),
            _ if event.ctrl_key() || event.meta_key() => return,
            "+" | "=" => return change_zoom(memory, grid, 1),
            "-" => return change_zoom(memory, grid, -1),
            "ArrowLeft" => -across,
            "ArrowRight" => across,
            "ArrowUp" => -down,
            "ArrowDown" => down,
            _ => return,
        };
        event.prevent_default();
        // Past the edge of the window, this leads to the next one.
        let cell = point.map_or(Some(0), |point| grid.first_cell(point).checked_add_signed(distance));
        cell.filter(|&cell| cell < grid.total).into_iter().for_each(|cell| memory.select(cell));
    };
    let boxes = move |points: &[u32]| {
        let (columns, points) = (grid.get().columns(), if points.len() > MOST_OUTLINES { &[] } else { points });
        points.iter().map(|point| format!("M{} {}h1v1h-1z", point % columns, point / columns)).collect::<String>()
    };
    let view_box = move || format!("0 0 {} {}", grid.get().columns(), grid.get().rows().max(1));
    view! {
        <div class="scroll padded map-room" tabindex="0" role="group" aria-label=label on:keydown=on_key>
            <div
                class="map" style=("--widest", move || format!("{}px", grid.get().columns() * LARGEST_POINT))
                style=("--columns", move || grid.get().columns().to_string())
                style=("--rows", move || grid.get().rows().max(1).to_string())
            >
                <canvas node_ref=canvas role="img" aria-label=description on:click=on_click />
                <svg viewBox=view_box preserveAspectRatio="none" aria-hidden="true">
                    <path class="planes" d=move || planes(memory, grid.get()).unwrap_or_default() />
                    <path d=move || boxes(&outlined.read()) />
                    <path class="selected" d=move || boxes(selected().as_slice()) />
                </svg>
            </div>
        </div>
    }
}

fn paint(canvas: &HtmlCanvasElement, grid: MapGrid, pixels: &[Pixel]) -> Option<()> {
    /// Past the region's end.
    const NOTHING: Pixel = [128, 128, 128, u8::MAX];
    let (columns, rows, mut pixels) = (grid.columns(), grid.rows().max(1), pixels.to_vec());
    pixels.resize((columns * rows) as usize, NOTHING);
    canvas.set_width(columns);
    canvas.set_height(rows);
    let context: CanvasRenderingContext2d = canvas.get_context("2d").ok()??.unchecked_into();
    let image = ImageData::new_with_u8_clamped_array(Clamped(pixels.as_flattened()), columns).ok()?;
    context.put_image_data(&image, 0.0, 0.0).ok()
}
