//! What analysis adds to the program's rows: live registers, spills, each load's arrow to its wait, and computed jumps.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use super::{PartRows, Rows, arrows};
use crate::analysis::costs::spills::{self, Spill};
use crate::analysis::flow::{Exit, Flow, Node};
use crate::analysis::liveness::{Assume, Liveness, RegisterSet};
use crate::analysis::paths::covering_waits;
use crate::api::code::Code;
use crate::api::{CodeAddress, CodePart};
use crate::isa::File;
use crate::sliced::{Sliced, at_once, pause};
use crate::view::pace::Slice;
use crate::view::{Arrow, Peak};

#[derive(Debug, Default)]
pub struct Marks {
    /// The live VGPRs, AGPRs and SGPRs of each instruction that a wave can come to.
    live: Vec<Option<[u16; 3]>>,
    /// The most of each, in the chosen kernel and what it calls.
    most_live: [u16; 3],
    spills: Vec<Option<Spill>>,
    peak: Option<Peak>,
    wait_arrows: Vec<Arrow>,
    /// Of the branches, and also of the jumps that add to the PC or go through a register.
    arrows: Vec<Arrow>,
}

impl Marks {
    async fn new(code: &Code, part_rows: &PartRows) -> Self {
        let flow = Flow::in_slices(code.program(), &part_rows.listing).await;
        let mut counts = vec![None; flow.nodes.len()];
        let count_live = |index: usize, live: &RegisterSet| {
            let node = &flow.nodes[index];
            let count =
                || [live.count(File::Vector), live.count(File::Accumulator), live.count_sgprs()].map(|it| it as u16);
            counts[index] = (node.is_reached && node.instruction.is_some()).then(count);
        };
        Liveness::in_slices(&flow, Assume::Typical).await.for_each(&flow, count_live).await;
        let functions = functions_used(&flow, flow.index_at(code.loaded.entry).unwrap_or(0));
        pause().await;
        let used = counts.iter().zip(&flow.nodes).filter(|(_, node)| functions.contains(&node.function));
        let most_live =
            [0, 1, 2].map(|file| used.clone().filter_map(|(live, _)| Some((*live)?[file])).max().unwrap_or(0));
        let peak = used.rev().max_by_key(|(live, _)| live.map(|[vgprs, agprs, _]| vgprs + agprs));
        let peak = peak.and_then(|(live, node)| {
            let [vgprs, agprs, _] = live.filter(|live| live[..2] != [0, 0])?;
            Some(Peak { vgprs, agprs, row: part_rows.row_of(node.address)? })
        });
        let rows = |(from, to)| part_rows.row_of(from).zip(part_rows.row_of(to));
        let wait_arrows = lay_out(covering_waits(&flow).await.into_iter().filter_map(rows).collect()).await;
        pause().await;
        let jumps = jumps(&flow).filter_map(|(from, to)| rows((from.address, to.address)));
        let arrows = arrows::lay_out(jumps.chain(part_rows.arrows.iter().map(|it| (it.from, it.to))).collect()).await;
        Self { live: counts, most_live, spills: spills::find(code.program(), &flow), peak, wait_arrows, arrows }
    }
}

/// Each branch, jump and call whose target is known, with that target.
fn jumps(flow: &Flow) -> impl Iterator<Item = (&Node, &Node)> {
    flow.nodes.iter().filter_map(|node| match node.exit {
        Exit::Jump(target) | Exit::Branch(target) | Exit::Call(Some(target)) => Some((node, &flow.nodes[target])),
        _ => None,
    })
}

/// The entry's function, and those that it is known to lead to. A listing may hold other kernels too.
fn functions_used(flow: &Flow, entry: usize) -> BTreeSet<usize> {
    let onward = (0..flow.nodes.len()).flat_map(|from| flow.successors(from).map(move |to| (from, to)));
    let steps = onward.map(|(from, to)| (&flow.nodes[from], &flow.nodes[to])).chain(jumps(flow));
    let links: BTreeSet<_> =
        steps.map(|(from, to)| (from.function, to.function)).filter(|(from, to)| from != to).collect();
    let (mut used, mut pending) = (BTreeSet::new(), Vec::from_iter(flow.nodes.get(entry).map(|node| node.function)));
    while let Some(function) = pending.pop() {
        if used.insert(function) {
            pending.extend(links.range((function, 0)..(function + 1, 0)).map(|&(_, to)| to));
        }
    }
    used
}

/// The loads on one side of a wait share a column, and so one line with a head.
async fn lay_out(loads: Vec<(usize, usize)>) -> Vec<Arrow> {
    let mut furthest = BTreeMap::new();
    for &(load, wait) in &loads {
        let known = furthest.entry((wait, load < wait)).or_insert(load);
        *known = std::cmp::max_by_key(*known, load, |load| load.abs_diff(wait));
    }
    let longest = arrows::lay_out(furthest.into_iter().map(|((wait, _), load)| (load, wait)).collect()).await;
    let columns: BTreeMap<_, _> = longest.iter().map(|it| ((it.to, it.from < it.to), it.column)).collect();
    loads.into_iter().map(|(from, to)| Arrow { from, to, column: columns[&(to, from < to)] }).collect()
}

impl Rows {
    /// Works the marks out, if they are missing.
    pub fn annotate(&self, code: &Code) {
        self.marks.get_or_init(|| self.parts.first().map(|it| at_once(Marks::new(code, it))).unwrap_or_default());
    }

    /// Goes on with that for a slice of time, and says whether it is done.
    pub fn annotate_for(&mut self, code: &Code, slice: Slice) -> bool {
        let Some(part_rows) = self.parts.first().filter(|_| !self.has_marks()) else { return true };
        let begin = || {
            let (code, part_rows) = (code.clone(), part_rows.clone());
            Sliced::new(async move { Marks::new(&code, &part_rows).await })
        };
        if let Some(marks) = slice.work_on(self.annotating.get_or_insert_with(begin)) {
            (self.marks, self.annotating) = (marks.into(), None);
        }
        self.has_marks()
    }

    pub fn has_marks(&self) -> bool {
        self.marks.get().is_some()
    }

    /// Among the program's instructions.
    fn index_of(&self, site: CodeAddress) -> Option<usize> {
        self.part_rows(site.part).filter(|it| it.part == CodePart::Program)?.listing.index_of(site.address)
    }

    /// VGPRs, AGPRs and SGPRs.
    pub fn live(&self, site: CodeAddress) -> Option<[u16; 3]> {
        *self.marks.get()?.live.get(self.index_of(site)?)?
    }

    pub fn most_live(&self) -> [u16; 3] {
        self.marks.get().map_or([0; 3], |marks| marks.most_live)
    }

    pub fn spill(&self, site: CodeAddress) -> Option<Spill> {
        *self.marks.get()?.spills.get(self.index_of(site)?)?
    }

    pub(super) fn arrows_with_jumps(&self) -> Option<&[Arrow]> {
        Some(&self.marks.get()?.arrows)
    }

    pub fn peak(&self) -> Option<Peak> {
        self.marks.get()?.peak
    }

    pub fn wait_arrows(&self, rows: &Range<usize>) -> Vec<Arrow> {
        self.marks.get().map(|marks| arrows::in_view(&marks.wait_arrows, rows)).unwrap_or_default()
    }
}
