//! The lane masks and the scalar registers.

use leptos::prelude::*;
use wavestep_core::session::protocol::{RegistersView, ScalarView};
use web_sys::MouseEvent;

use super::Registers;
use super::grid::Lanes;
use crate::kit::{dom, redraw_on_change};
use crate::panels::inspector::{VALUE_FIELD, column_width};

/// In characters. Any more of a `.set` name shows on hovering.
const LONGEST_ALIAS: usize = 14;

/// A box for each lane, lane 0 first. A click on one scrolls the grid to that lane.
#[component]
pub(super) fn Mask(
    name: &'static str,
    registers: Registers,
    lanes: Lanes,
    bits: fn(&RegistersView) -> u64,
) -> impl IntoView {
    let mask =
        Memo::new(move |_| registers.with(|_, view| Some((bits(view), view.lane_count.min(64)))).unwrap_or((0, 0)));
    let boxes = move |is_set: bool| {
        let (bits, count) = mask.get();
        let lanes = (0..count).filter(|lane| (bits >> lane & 1 == 1) == is_set);
        lanes
            .map(|lane| {
                format!("M{} {}h4v{}h-4z", left_edge(lane), if is_set { 0 } else { 7 }, if is_set { 10 } else { 3 })
            })
            .collect::<String>()
    };
    let set_count = move || mask.with(|(bits, count)| (0..*count).filter(|lane| bits >> lane & 1 == 1).count());
    let on_click = move |event: MouseEvent| {
        let Some(area) = dom::closest(&event, "data-mask").map(|strip| strip.get_bounding_client_rect()) else {
            return;
        };
        lanes.reveal(
            ((f64::from(event.client_x()) - area.left()) / area.width() * f64::from(mask.get_untracked().1)) as u32,
        );
    };
    view! {
        <span class="mono">{name}</span>
        <svg
            role="img" data-mask=name preserveAspectRatio="none" on:click=on_click
            viewBox=move || format!("0 0 {} 10", left_edge(mask.get().1))
            aria-label=move || format!("{name}: {} of {} lanes", set_count(), mask.get().1)
        >
            <path class="clear" d=move || boxes(false) />
            <path class="set" d=move || boxes(true) />
        </svg>
        <span class="mono dim" aria-hidden="true">{move || format!("{}/{}", set_count(), mask.get().1)}</span>
    }
}

/// With a gap after every eight.
fn left_edge(lane: u32) -> u32 {
    lane * 5 + lane / 8 * 2
}

#[component]
pub(super) fn Scalars(
    label: &'static str,
    registers: Registers,
    list: fn(&RegistersView) -> &[ScalarView],
) -> impl IntoView {
    let count = Memo::new(move |_| registers.with(|_, view| Some(list(view).len())).unwrap_or(0));
    let selected = Memo::new(move |_| {
        let selection = registers.selection.get();
        registers.with(|_, view| list(view).iter().position(|scalar| scalar.register.name == selection))
    });
    let scalar = move |index: usize| {
        let pick = move || {
            let scalar = registers.with(|_, view| list(view).get(index).cloned())?;
            Some((scalar, selected.get() == Some(index), selected.get().unwrap_or(0) == index))
        };
        redraw_on_change(pick, |(scalar, is_selected, takes_focus)| draw(scalar, *is_selected, *takes_focus))
    };
    let width = column_width(move || {
        let longest = registers.with(|_, view| list(view).iter().map(length).max());
        (registers.with(|asked, view| Some((asked.format, list(view).len()))), longest.unwrap_or(0))
    });
    let select = move |event: MouseEvent| {
        let name = dom::closest(&event, "data-register").and_then(|button| button.get_attribute("data-register"));
        if let Some(name) = name {
            registers.selection.set(&name);
        }
    };
    view! {
        <div
            class="scalars" role="group" aria-label=label style=("--cell", move || format!("{}px", width.get() as u32))
            on:click=select on:keydown=dom::rove on:dblclick=|_| dom::focus(VALUE_FIELD)
        >
            <For each=move || 0..count.get() key=|index| *index children=scalar />
        </div>
    }
}

/// How many characters a column needs for it. A pointer takes two columns.
fn length(ScalarView { register, value, pointer, .. }: &ScalarView) -> usize {
    const USE: usize = 3;
    /// That of `s10` and a value in hex.
    const USUAL: usize = 3 + USE + 8;
    let alias = register.alias.as_ref().map_or(0, |alias| alias.len().min(LONGEST_ALIAS));
    if pointer.is_some() { USUAL + alias / 2 } else { (register.name.len() + USE + value.len()).max(USUAL) + alias }
}

fn draw(scalar: &ScalarView, is_selected: bool, takes_focus: bool) -> AnyView {
    let pointer = scalar.pointer.as_ref();
    view! {
        <button
            class:wide=pointer.is_some() data-register=scalar.register.name.clone() aria-pressed=dom::aria(is_selected)
            tabindex=if takes_focus { 0 } else { -1 } title=pointer.map(|_| format!("0x{}", scalar.value))
        >
            {super::name(&scalar.register)}
            " "
            <span class="value" class:written=scalar.just_written class:pointer=pointer.is_some()>
                {pointer.map_or_else(|| scalar.value.clone(), |pointer| format!("→ {pointer}"))}
            </span>
        </button>
    }
    .into_any()
}
