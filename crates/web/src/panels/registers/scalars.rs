//! The lane masks and the scalar registers.

use leptos::prelude::*;
use wavestep_core::view::{RegistersView, ScalarView};
use web_sys::MouseEvent;

use super::lanes::Lanes;
use super::{Registers, VALUE_FIELD, types};
use crate::kit::{VirtualNode, dom, keyed_children};
use crate::panels::selection::column_width;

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
    // Keyed by place, since a button that moved would lose the focus.
    let pick = move || {
        let (scalars, selection) = (registers.with(|_, view| Some(list(view).to_vec())), registers.selected().0);
        let selected = scalars.iter().flatten().position(|it| types::first_register(&it.register.name) == selection);
        let button = |(index, scalar)| {
            (
                index,
                Button { scalar, is_selected: selected == Some(index), takes_focus: selected.unwrap_or(0) == index },
            )
        };
        scalars.into_iter().flatten().enumerate().map(button).collect()
    };
    let buttons = keyed_children(pick, Button::draw);
    let width = column_width(move || {
        let longest = registers.with(|_, view| list(view).iter().map(length).max());
        (
            registers.with(|asked, view| Some((asked.format, asked.choices.len(), list(view).len()))),
            longest.unwrap_or(0),
        )
    });
    let written = Memo::new(move |_| registers.with(|_, view| list(view).iter().position(|it| it.just_written)));
    Effect::new(move || {
        let Some((index, parent)) = written.get().zip(buttons.get()) else { return };
        request_animation_frame(move || parent.children().item(index as u32).iter().for_each(dom::scroll_into_view));
    });
    let select = move |event: MouseEvent| {
        let name = dom::closest(&event, "data-register").and_then(|button| button.get_attribute("data-register"));
        if let Some(name) = name {
            registers.selection.set(&name);
        }
    };
    view! {
        <div
            node_ref=buttons class="scalars" role="group" aria-label=label
            style=("--cell", move || format!("{}px", width.get() as u32))
            on:click=select on:keydown=dom::rove on:dblclick=|_| dom::focus(VALUE_FIELD)
        />
    }
}

fn text(ScalarView { register, value, pointer, .. }: &ScalarView) -> String {
    match pointer {
        Some(pointer) => format!("→ {pointer}"),
        None if types::needs_prefix(register.ty) => format!("0x{value}"),
        None => value.clone(),
    }
}

fn is_pair(scalar: &ScalarView) -> bool {
    scalar.register.ty.format().bytes() == 8
}

/// How many characters a column needs for it. A pair takes two columns.
fn length(scalar: &ScalarView) -> usize {
    const USE: usize = 3;
    /// That of `s10` and a value in hex.
    const USUAL: usize = 3 + USE + 8;
    let alias = scalar.register.alias.as_ref().map_or(0, |alias| alias.len().min(LONGEST_ALIAS));
    let own = scalar.register.name.len() + USE + text(scalar).len();
    if is_pair(scalar) { USUAL + alias / 2 } else { own.max(USUAL) + alias }
}

#[derive(PartialEq)]
struct Button {
    scalar: ScalarView,
    is_selected: bool,
    takes_focus: bool,
}

impl Button {
    fn draw(&self) -> VirtualNode {
        let ScalarView { register, value, pointer, just_written, .. } = &self.scalar;
        let class = dom::classes(&[("value", true), ("written", *just_written), ("pointer", pointer.is_some())]);
        let title = pointer.as_ref().map_or_else(|| types::explanation(register.ty), |_| format!("0x{value}"));
        VirtualNode::new("button")
            .attr_if("class", is_pair(&self.scalar).then_some("wide"))
            .attr("data-register", register.name.clone())
            .attr("aria-pressed", dom::aria(self.is_selected))
            .attr("tabindex", if self.takes_focus { "0" } else { "-1" })
            .attr("title", title)
            .children(super::name(register))
            .child(VirtualNode::span(class).text(text(&self.scalar)))
    }
}
