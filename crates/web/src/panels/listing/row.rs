//! One row of the listing.

use std::ops::Range;

use leptos::prelude::*;
use wavestep_core::session::protocol::{ListingRow, ListingView, RowKind, TokenKind};

use super::arrows;
use crate::kit::{
    code,
    dom::{aria, classes},
    text,
};

/// All that decides how a row looks.
#[derive(PartialEq)]
pub struct Row {
    row: ListingRow,
    is_selected: bool,
    /// The hovered registers, if this row names one of them.
    marked: Option<Range<u32>>,
    /// The row's part of the arrows, and of those that start or end at the selection.
    arrows: [String; 2],
}

pub fn id(row: usize) -> String {
    format!("listing-row-{row}")
}

impl Row {
    pub fn pick(
        view: &ListingView,
        index: usize,
        selected: Option<usize>,
        hovered: Option<&Range<u32>>,
    ) -> Option<Self> {
        let row = view.rows.get(index.checked_sub(view.rows.first()?.row)?)?;
        let names = |hovered: &&Range<u32>| {
            let overlaps = |ids: &Range<u32>| ids.start < hovered.end && hovered.start < ids.end;
            row.tokens.iter().any(|token| matches!(&token.kind, TokenKind::Register { ids, .. } if overlaps(ids)))
        };
        let chosen = view.arrows.iter().filter(|arrow| selected == Some(arrow.from) || selected == Some(arrow.to));
        Some(Self {
            row: row.clone(),
            is_selected: selected == Some(index),
            marked: hovered.filter(names).cloned(),
            arrows: [arrows::path(view.arrows.iter(), index), arrows::path(chosen, index)],
        })
    }

    pub fn draw(&self) -> AnyView {
        let row = &self.row;
        let class = classes(&[
            ("line", true),
            ("label", row.kind == RowKind::Label),
            ("data", row.kind == RowKind::Data),
            ("heading", row.kind == RowKind::Heading),
            ("breakpoint", row.has_breakpoint),
            ("others", row.other_waves > 0),
        ]);
        let has_run = row.count > 0;
        let remark = |note: &String| view! { <span class="remark" title=note.clone()>{note.clone()}</span> };
        view! {
            <div
                role="row" class=class id=id(row.row) data-row=row.row aria-rowindex=row.row + 1
                aria-selected=aria(self.is_selected) aria-current=row.is_pc.then_some("step")
            >
                <span role="gridcell" class="gutter" data-gutter="" title=marks(row) />
                <span
                    role="gridcell" class="count"
                    title=has_run.then(|| format!("run {}", text::counted(row.count, "time")))
                >
                    {if has_run { text::brief(row.count) + "×" } else { String::new() }}
                </span>
                <span role="gridcell" class="address">{row.address.clone()}</span>
                <span role="gridcell" class="words" title=row.words.clone()>{row.words.clone()}</span>
                <svg class="arrows" aria-hidden="true">
                    <path d=self.arrows[0].clone() /><path d=self.arrows[1].clone() />
                </svg>
                <span role="gridcell" class="text">
                    {code(&row.tokens, self.marked.as_ref())}
                    {row.note.as_ref().map(remark)}
                </span>
            </div>
        }
        .into_any()
    }
}

/// The gutter's marks in words.
fn marks(row: &ListingRow) -> String {
    let others = format!("{} here", text::counted(row.other_waves.into(), "other wave"));
    let marks = [("breakpoint", row.has_breakpoint), ("next instruction", row.is_pc), (&others, row.other_waves > 0)];
    let marks: Vec<_> = marks.into_iter().filter(|(_, holds)| *holds).map(|(mark, _)| mark).collect();
    if marks.is_empty() { "click to stop here".into() } else { marks.join(", ") }
}
