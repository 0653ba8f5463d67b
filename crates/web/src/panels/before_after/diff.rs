//! The two listings, aligned, with arrows from each site to its body and back.

use leptos::prelude::*;
use wavestep_core::view::{ComparisonKind, ComparisonRow, GetComparison, WordMark};
use web_sys::{KeyboardEvent, MouseEvent};

use super::state::BeforeAfter;
use crate::kit::{Scroller, VirtualList, VirtualNode, code, dom, keyed_rows};
use crate::panels::listing::arrows;

#[derive(PartialEq)]
struct Line {
    row: ComparisonRow,
    arrows: String,
    is_selected: bool,
    /// Whether each side executes this next.
    is_pc: [bool; 2],
}

pub fn listings(both: BeforeAfter) -> AnyView {
    let scroller = Scroller::default();
    let view = both.app.watch(move || GetComparison { rows: scroller.rows.get() });
    let total = Memo::new(move |_| view.read().total);
    let drawn =
        Memo::new(move |_| view.with(|it| it.rows.first().map_or(0..0, |first| first.row..first.row + it.rows.len())));
    let selected = Memo::new(move |_| both.row.parsed::<usize>());
    let pcs = Memo::new(move |_| both.pair.read().as_ref().map_or([None; 2], |pair| pair.rows));
    follow(both, scroller, selected, pcs);
    let row_at = move |index: usize| view.read().rows.iter().find(|row| row.row == index).cloned();
    let pick = move |index: usize| {
        let (is_selected, is_pc) = (selected.get() == Some(index), pcs.get().map(|pc| pc == Some(index)));
        Some(Line { row: row_at(index)?, arrows: arrows::path(view.read().arrows.iter(), index), is_selected, is_pc })
    };
    let rows = keyed_rows(drawn, pick, Line::draw);
    let on_click = move |event: MouseEvent| both.select(dom::closest_number(&event, "data-row"));
    let on_key = move |event: KeyboardEvent| match event.key().as_str() {
        key @ ("n" | "p") => both.go_to_change(selected.get_untracked(), key == "p"),
        _ => {
            if let row @ Some(_) = scroller.row_after(&event, selected.get_untracked().unwrap_or(0)) {
                both.select(row);
            }
        }
    };
    let header = move || {
        view! { <div role="row"><div role="columnheader">"Before"</div><div role="columnheader">"After"</div></div> }
    };
    view! {
        <VirtualList
            scroller label="Before and after" total drawn rows header
            attr:hidden=move || total.get() == 0 on:click=on_click on:keydown=on_key
        />
    }
    .into_any()
}

/// Shows the first change of a new comparison, the selection, and the instructions that are being stepped.
fn follow(both: BeforeAfter, scroller: Scroller, selected: Memo<Option<usize>>, pcs: Memo<[Option<usize>; 2]>) {
    let summary = Memo::new(move |_| both.view.with(|view| view.is_ready.then(|| view.summary.clone())));
    Effect::new(move |was_shown: Option<bool>| {
        let (is_shown, was_shown) = (summary.read().is_some(), was_shown == Some(true));
        // A link's own selection stands.
        if is_shown && (was_shown || selected.get_untracked().is_none()) {
            both.go_to_change(None, false);
        }
        is_shown || was_shown
    });
    Effect::new(move || selected.get().into_iter().for_each(|row| scroller.reveal(row)));
    Effect::new(move || pcs.get().into_iter().flatten().for_each(|row| scroller.reveal(row)));
}

impl Line {
    fn draw(&self) -> VirtualNode {
        let ComparisonRow { row, kind, note, .. } = &self.row;
        let (class, signs) = match kind {
            ComparisonKind::Same => ("", ["", ""]),
            ComparisonKind::Changed => ("changed", ["−", "+"]),
            ComparisonKind::SetAside => ("", ["~", "~"]),
            ComparisonKind::Body => ("changed body", ["−", "+"]),
            ComparisonKind::Sled => ("sled", ["", ""]),
            ComparisonKind::Label => ("label", ["", ""]),
            ComparisonKind::Reason => ("reason", ["", ""]),
            ComparisonKind::Warning => ("reason warning", ["", ""]),
        };
        let line = VirtualNode::row()
            .class(class)
            .attr("data-row", row.to_string())
            .attr("aria-selected", dom::aria(self.is_selected));
        match kind {
            ComparisonKind::Reason | ComparisonKind::Warning => {
                line.child(grid_cell().attr("title", note.clone()).text(note.clone()))
            }
            _ => line.children([self.cell(0, signs[0]), self.cell(1, signs[1])]),
        }
    }

    fn cell(&self, side: usize, sign: &'static str) -> VirtualNode {
        let (cell, is_after) = (self.row.cells[side].as_ref(), side == 1);
        let tokens = cell.map_or(&[][..], |cell| &cell.tokens);
        let arrows = is_after.then(|| {
            let path = VirtualNode::new("path").attr("d", self.arrows.clone());
            VirtualNode::new("svg").class("arrows").attr("aria-hidden", "true").child(path)
        });
        let marked = |(index, word): (usize, VirtualNode)| match cell.and_then(|cell| cell.marks.get(index)) {
            Some(WordMark::Changed) => VirtualNode::new("mark").child(word),
            Some(WordMark::SetAside) => VirtualNode::span("set-aside").child(word),
            Some(WordMark::Same) | None => word,
        };
        let words = code(tokens, None).into_iter().enumerate().map(marked);
        let remark = is_after.then(|| VirtualNode::span("remark").text(self.row.note.clone()));
        grid_cell()
            .attr_if("class", cell.map(|_| "filled"))
            .attr_if("aria-current", self.is_pc[side].then_some("step"))
            .attr_if("title", cell.map(|_| tokens.iter().map(|token| &*token.text).collect::<String>()))
            .child(VirtualNode::span("sign").text(cell.map_or("", |_| sign)))
            .child(VirtualNode::span("address").text(cell.map(|cell| cell.address.clone()).unwrap_or_default()))
            .children(arrows)
            .child(VirtualNode::span("text").children(words).children(remark))
    }
}

fn grid_cell() -> VirtualNode {
    VirtualNode::new("div").attr("role", "gridcell")
}
