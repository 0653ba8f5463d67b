//! One row of the listing.

use std::ops::Range;

use leptos::prelude::*;
use wavestep_core::session::protocol::{Arrow, ListingRow, ListingView, RowKind, RowProblem, TokenKind};

use super::arrows;
use crate::kit::dom::{aria, classes};
use crate::kit::{code, text};

/// All that decides how a row looks.
#[derive(PartialEq)]
pub struct Row {
    row: ListingRow,
    is_selected: bool,
    /// The hovered registers, if this row names one of them.
    marked: Option<Range<u32>>,
    /// The row's part of the arrows, and of those that start or end at the selection.
    arrows: [String; 2],
    wait_arrows: [String; 2],
    /// The most VGPRs that are live on any row.
    peak: u16,
}

pub fn id(row: usize) -> String {
    format!("listing-row-{row}")
}

/// The cells say the same in their titles, so screen readers need none of this.
pub fn header() -> AnyView {
    view! {
        <div class="line columns-named" aria-hidden="true">
            <span class="count">"runs"</span>
            <span class="address">"offset"</span>
            <span class="words">"words"</span>
            <span class="live">"live VGPRs"</span>
        </div>
    }
    .into_any()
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
        let is_chosen = |arrow: &&Arrow| selected == Some(arrow.from) || selected == Some(arrow.to);
        let (branches, waits) = (view.arrows.iter(), view.wait_arrows.iter());
        Some(Self {
            row: row.clone(),
            is_selected: selected == Some(index),
            marked: hovered.filter(names).cloned(),
            arrows: [arrows::path(branches.clone(), index), arrows::path(branches.filter(is_chosen), index)],
            wait_arrows: [arrows::wait_path(waits.clone(), index), arrows::wait_path(waits.filter(is_chosen), index)],
            peak: view.peak.map_or(0, |peak| peak.vgprs),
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
            ("faulty", !row.problems.is_empty()),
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
                {self.live_vgprs()}
                {drawing("arrows", &self.arrows)}
                {drawing("arrows to-waits", &self.wait_arrows)}
                <span role="gridcell" class="text">
                    {code(&row.tokens, self.marked.as_ref())}
                    {row.note.as_ref().map(remark)}
                    {row.problems.iter().map(problem).collect_view()}
                </span>
            </div>
        }
        .into_any()
    }

    /// The number, over a bar that is full at the peak.
    fn live_vgprs(&self) -> AnyView {
        let live = self.row.live_vgprs;
        let is_peak = self.peak > 0 && live == Some(self.peak);
        let title = live.map(|live| text::counted(live.into(), "live VGPR") + if is_peak { ", the peak" } else { "" });
        let width = format!("{}% 100%", 100 * u32::from(live.unwrap_or(0)) / u32::from(self.peak.max(1)));
        view! {
            <span role="gridcell" class="live" class:peak=is_peak title=title style:background-size=width>{live}</span>
        }
        .into_any()
    }
}

/// An empty SVG would still cost its share of every layout and paint.
fn drawing(class: &'static str, [all, chosen]: &[String; 2]) -> AnyView {
    if all.is_empty() {
        return view! { <span class=class aria-hidden="true" /> }.into_any();
    }
    view! { <svg class=class aria-hidden="true"><path d=all.clone() /><path d=chosen.clone() /></svg> }.into_any()
}

fn problem(RowProblem { title, message }: &RowProblem) -> AnyView {
    view! { <span class="problem" data-problem="" title=message.replace('`', "")>{title.clone()}</span> }.into_any()
}

/// The gutter's marks in words.
fn marks(row: &ListingRow) -> String {
    let others = format!("{} here", text::counted(row.other_waves.into(), "other wave"));
    let marks = [("breakpoint", row.has_breakpoint), ("next instruction", row.is_pc), (&others, row.other_waves > 0)];
    let marks: Vec<_> = marks.into_iter().filter(|(_, holds)| *holds).map(|(mark, _)| mark).collect();
    if marks.is_empty() { "click to stop here".into() } else { marks.join(", ") }
}
