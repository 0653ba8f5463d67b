//! What analysis adds to the program's rows: live VGPRs, and each load's arrow to its wait.

use std::collections::BTreeMap;
use std::ops::Range;

use super::{Part, Rows, Site, Stretch, arrows};
use crate::analysis::flow::Flow;
use crate::analysis::liveness::{Assume, Liveness};
use crate::analysis::paths::covering_waits;
use crate::isa::File;
use crate::object::Program;
use crate::session::protocol::{Arrow, Peak};

#[derive(Debug, Default)]
pub struct Marks {
    /// For each instruction that a wave can come to.
    live_vgprs: Vec<Option<u16>>,
    peak: Option<Peak>,
    arrows: Vec<Arrow>,
}

impl Marks {
    fn new(program: &Program, stretch: &Stretch) -> Self {
        let flow = Flow::of_listing(program, &stretch.listing);
        let mut live_vgprs = vec![None; flow.nodes.len()];
        Liveness::new(&flow, Assume::Typical).for_each(&flow, |index, live| {
            let node = &flow.nodes[index];
            live_vgprs[index] =
                (node.is_reached && node.instruction.is_some()).then(|| live.count(File::Vector) as u16);
        });
        let peak = live_vgprs.iter().zip(&flow.nodes).rev().max_by_key(|(live, _)| **live);
        let peak = peak.and_then(|(live, node)| Some(Peak { vgprs: (*live)?, row: stretch.row_of(node.address)? }));
        let rows = |(load, wait)| stretch.row_of(load).zip(stretch.row_of(wait));
        let arrows = lay_out(covering_waits(&flow).into_iter().filter_map(rows).collect());
        Self { live_vgprs, peak: peak.filter(|peak| peak.vgprs > 0), arrows }
    }
}

/// The loads on one side of a wait share a column, and so one line with a head.
fn lay_out(loads: Vec<(usize, usize)>) -> Vec<Arrow> {
    let mut furthest = BTreeMap::new();
    for &(load, wait) in &loads {
        let known = furthest.entry((wait, load < wait)).or_insert(load);
        *known = std::cmp::max_by_key(*known, load, |load| load.abs_diff(wait));
    }
    let longest = arrows::lay_out(furthest.into_iter().map(|((wait, _), load)| (load, wait)).collect());
    let columns: BTreeMap<_, _> = longest.iter().map(|it| ((it.to, it.from < it.to), it.column)).collect();
    loads.into_iter().map(|(from, to)| Arrow { from, to, column: columns[&(to, from < to)] }).collect()
}

impl Rows {
    /// Works the marks out, and says whether they were missing.
    pub fn annotate(&self, program: &Program) -> bool {
        let is_new = self.marks.get().is_none();
        self.marks.get_or_init(|| self.stretch(Part::Program).map(|it| Marks::new(program, it)).unwrap_or_default());
        is_new
    }

    pub fn live_vgprs(&self, site: Site) -> Option<u16> {
        let index = self.stretch(site.part).filter(|it| it.part == Part::Program)?.listing.index_of(site.address)?;
        *self.marks.get()?.live_vgprs.get(index)?
    }

    pub fn peak(&self) -> Option<Peak> {
        self.marks.get()?.peak
    }

    pub fn wait_arrows(&self, rows: &Range<usize>) -> Vec<Arrow> {
        self.marks.get().map(|marks| arrows::in_view(&marks.arrows, rows)).unwrap_or_default()
    }
}
