//! One row of the listing.

use std::ops::Range;

use leptos::prelude::*;
use wavestep_core::view::{
    Arrow, FileLine, FoldView, Heat, ListingRow, ListingRowKind, ListingView, RowProblem, TokenKind,
};

use super::arrows;
use crate::kit::dom::{aria, classes};
use crate::kit::{VirtualNode, code, text};

/// A line's tint is its number modulo this, as in the source.
const TINTS: u32 = 5;

/// The source file beside the listing.
#[derive(Clone, PartialEq)]
pub struct ShownSource {
    pub file: String,
    /// The line whose instructions stand out.
    pub linked: Option<u32>,
}

/// All that decides how a row looks.
#[derive(PartialEq)]
pub struct InstructionRow {
    row: ListingRow,
    /// Among the rows that are not folded away.
    position: usize,
    is_selected: bool,
    /// The hovered registers, if this row names one of them.
    marked: Option<Range<u32>>,
    /// The row's part of the arrows, and of those that start or end at the selection.
    arrows: [String; 2],
    wait_arrows: [String; 2],
    /// The most VGPRs and AGPRs that are live on any row.
    peak: u16,
    most_live: [u16; 3],
    /// `None` unless a source file is shown: then the row's line there, and whether it belongs to the linked one.
    source: Option<(Option<u32>, bool)>,
}

pub fn id(row: usize) -> String {
    format!("listing-row-{row}")
}

/// The cells say the same in their titles, so screen readers need none of this.
pub fn header(heat: Memo<String>) -> AnyView {
    view! {
        <div class="line columns-named" aria-hidden="true">
            <span class="source-line">"line"</span>
            <span class="heat" title=heat>{heat}</span>
            <span class="count">"runs"</span>
            <span class="address">"offset"</span>
            <span class="words">"words"</span>
            <span class="live" title="Live VGPRs">"V"</span>
            <span class="live agprs" title="Live AGPRs">"A"</span>
            <span class="live sgprs" title="Live SGPRs">"S"</span>
            <span class="legend">"instruction"</span>
        </div>
    }
    .into_any()
}

impl ShownSource {
    fn lines_of(&self, row: &ListingRow) -> (Option<u32>, bool) {
        let lines = || row.source.iter().filter(|at| at.file == self.file).map(|at| at.line);
        (lines().next(), lines().any(|line| Some(line) == self.linked))
    }
}

impl InstructionRow {
    pub fn all(
        view: &ListingView,
        selected: Option<usize>,
        hovered: Option<&Range<u32>>,
        source: Option<&ShownSource>,
    ) -> Vec<(usize, Self)> {
        let new = |position, row: &ListingRow| Self {
            position,
            source: source.map(|it| it.lines_of(row)),
            ..Self::new(view, row, selected, hovered)
        };
        (view.first..).zip(&view.rows).map(|(position, row)| (row.row, new(position, row))).collect()
    }

    fn new(view: &ListingView, row: &ListingRow, selected: Option<usize>, hovered: Option<&Range<u32>>) -> Self {
        let index = row.row;
        let names = |hovered: &&Range<u32>| {
            let overlaps = |ids: &Range<u32>| ids.start < hovered.end && hovered.start < ids.end;
            row.tokens.iter().any(|token| matches!(&token.kind, TokenKind::Register { ids, .. } if overlaps(ids)))
        };
        let is_chosen = |arrow: &&Arrow| selected == Some(arrow.from) || selected == Some(arrow.to);
        let (branches, waits) = (view.arrows.iter(), view.wait_arrows.iter());
        Self {
            row: row.clone(),
            position: index,
            is_selected: selected == Some(index),
            marked: hovered.filter(names).cloned(),
            arrows: [arrows::path(branches.clone(), index), arrows::path(branches.filter(is_chosen), index)],
            wait_arrows: [arrows::wait_path(waits.clone(), index), arrows::wait_path(waits.filter(is_chosen), index)],
            peak: view.peak.map_or(0, |peak| peak.vgprs + peak.agprs),
            most_live: view.most_live,
            source: None,
        }
    }

    pub fn draw(&self) -> VirtualNode {
        let row = &self.row;
        let class = classes(&[
            ("line", true),
            ("label", row.kind == ListingRowKind::Label),
            ("data", row.kind == ListingRowKind::Data),
            ("heading", row.kind == ListingRowKind::Heading),
            ("breakpoint", row.has_breakpoint),
            ("others", row.other_waves > 0),
            ("linked", self.source.is_some_and(|(_, is_linked)| is_linked)),
            ("faulty", !row.problems.is_empty()),
        ]);
        let remark = |note: &String| VirtualNode::span("remark").attr("title", note.clone()).text(note.clone());
        let text = VirtualNode::cell("text")
            .children(code(&row.tokens, self.marked.as_ref()))
            .attr_if("aria-expanded", row.fold.as_ref().map(|fold| aria(fold.is_open)))
            .children(row.fold.as_ref().map(fold))
            .children(row.note.as_ref().map(remark))
            .children(row.problems.iter().map(problem))
            .children(row.waste.as_ref().map(waste));
        VirtualNode::row()
            .class(class)
            .attr("id", id(row.row))
            .attr("data-row", row.row.to_string())
            .attr("aria-rowindex", (self.position + 1).to_string())
            .attr("aria-selected", aria(self.is_selected))
            .attr_if("aria-current", row.is_pc.then_some("step"))
            .attr_if("data-line", self.source.and_then(|(line, _)| line).map(|line| line.to_string()))
            .child(VirtualNode::cell("gutter").attr("data-gutter", "").attr("title", marks(row)))
            .children(self.source.map(|(line, _)| source_line(row, line)))
            .children([
                heat(row.heat.as_ref()),
                run_count(row.count, row.waste.as_ref()),
                VirtualNode::cell("address").text(row.address.clone()),
                words(&row.words),
            ])
            .children(self.live_registers())
            .children([drawing("arrows", &self.arrows), drawing("arrows to-waits", &self.wait_arrows), text])
    }

    /// A cell for each file: the number, over a bar that is full where most are live.
    fn live_registers(&self) -> [VirtualNode; 3] {
        let row = &self.row;
        let counts = row.live_vgprs.map(|vgprs| [vgprs, row.live_agprs, row.live_sgprs]);
        let is_peak = self.peak > 0 && counts.is_some_and(|[vgprs, agprs, _]| vgprs + agprs == self.peak);
        let vgprs = if is_peak { ("live peak", ", the peak") } else { ("live", "") };
        let files =
            [(0, "live VGPR", vgprs), (1, "live AGPR", ("live agprs", "")), (2, "live SGPR", ("live sgprs", ""))];
        files.map(|(file, noun, (class, remark))| {
            let count = counts.map(|counts| counts[file]);
            let share = 100 * u32::from(count.unwrap_or(0)) / u32::from(self.most_live[file].max(1));
            VirtualNode::cell(class)
                .attr_if("title", count.map(|count| text::counted(count.into(), noun) + remark))
                .style("background-size", format!("{share}% 100%"))
                .text(count.map(|count| count.to_string()).unwrap_or_default())
        })
    }
}

fn heat(heat: Option<&Heat>) -> VirtualNode {
    VirtualNode::cell("heat")
        .attr_if("title", heat.map(|heat| heat.title.clone()))
        .style("background-size", format!("{}% 100%", heat.map_or(0, |heat| heat.bar)))
        .text(heat.map(|heat| heat.text.clone()).unwrap_or_default())
}

fn waste(RowProblem { title, message }: &RowProblem) -> VirtualNode {
    VirtualNode::span("waste").attr("data-waste", "").attr("title", message.clone()).text(title.clone())
}

pub fn and_agprs(count: u16) -> String {
    if count == 0 { String::new() } else { format!(" and {}", text::counted(count.into(), "AGPR")) }
}

/// The column has room for two.
fn words(words: &str) -> VirtualNode {
    let class = if words.split(' ').count() > 2 { "words many" } else { "words" };
    VirtualNode::cell(class).attr("title", words.to_owned()).text(words.to_owned())
}

/// The row's line in the shown file, in that line's tint.
fn source_line(row: &ListingRow, line: Option<u32>) -> VirtualNode {
    let name = |at: &FileLine| format!("{}:{}", at.file.rsplit(['/', '\\']).next().unwrap_or_default(), at.line);
    let title = row.source.iter().map(name).collect::<Vec<_>>().join(", ");
    let tint = line.map(|line| format!(" tint-{}", line % TINTS)).unwrap_or_default();
    VirtualNode::cell(format!("source-line{tint}"))
        .attr("title", title)
        .text(line.map(|line| line.to_string()).unwrap_or_default())
}

/// It is shaded for waste, whose own mark may lie out of sight behind a long instruction.
fn run_count(count: u64, waste: Option<&RowProblem>) -> VirtualNode {
    let runs = (count > 0).then(|| format!("run {}", text::counted(count, "time")));
    let title: Vec<_> = runs.into_iter().chain(waste.map(|waste| waste.message.clone())).collect();
    VirtualNode::cell("count")
        .attr_if("data-waste", waste.map(|_| ""))
        .attr_if("title", (!title.is_empty()).then(|| title.join(". ")))
        .text(if count > 0 { text::brief(count) + "×" } else { String::new() })
}

fn fold(FoldView { is_open, label }: &FoldView) -> VirtualNode {
    let title = if *is_open { "Fold them (←)" } else { "Show them (→)" };
    VirtualNode::span("fold").attr("data-fold", "").attr("title", title).text(label.clone())
}

/// An empty SVG would still cost its share of every layout and paint.
fn drawing(class: &'static str, paths: &[String; 2]) -> VirtualNode {
    let paths = paths.iter().take_while(|path| !path.is_empty());
    let paths: Vec<_> = paths.map(|path| VirtualNode::new("path").attr("d", path.clone())).collect();
    VirtualNode::new(if paths.is_empty() { "span" } else { "svg" })
        .class(class)
        .attr("aria-hidden", "true")
        .children(paths)
}

fn problem(RowProblem { title, message }: &RowProblem) -> VirtualNode {
    VirtualNode::span("problem").attr("data-problem", "").attr("title", message.replace('`', "")).text(title.clone())
}

/// The gutter's marks in words.
fn marks(row: &ListingRow) -> String {
    let others = format!("{} here", text::counted(row.other_waves.into(), "other wave"));
    let marks = [("breakpoint", row.has_breakpoint), ("next instruction", row.is_pc), (&others, row.other_waves > 0)];
    let marks: Vec<_> = marks.into_iter().filter(|(_, holds)| *holds).map(|(mark, _)| mark).collect();
    if marks.is_empty() { "click to stop here".into() } else { marks.join(", ") }
}
