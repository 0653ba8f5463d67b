//! Runs of `s_nop` that nothing reaches, which can hold new code.

use std::collections::BTreeMap;
use std::ops::Range;

use super::jump::short_distance;
use crate::analysis::flow::Flow;

/// How many sleds on each side of a site are tried. The bound keeps a rewrite linear.
const TRIED: usize = 32;
/// An instruction and a branch.
const SMALLEST: u64 = 8;

/// The end of each free run, by its function and its start.
pub struct Sleds(BTreeMap<(usize, u64), u64>);

impl Sleds {
    pub fn find(flow: &Flow) -> Self {
        let mut runs = BTreeMap::new();
        for (number, function) in flow.functions.iter().enumerate().filter(|(_, it)| !it.has_unknown_call) {
            let is_free = |node: &crate::analysis::flow::Node| !node.is_reached && node.name() == "s_nop";
            let nodes = flow.nodes[function.nodes.clone()].chunk_by(|a, b| is_free(a) && is_free(b));
            for run in nodes.filter(|run| run.len() > 1) {
                runs.insert((number, run[0].address), run[run.len() - 1].end());
            }
        }
        Self(runs)
    }

    /// The nearest with `size` bytes free that a branch at `site` reaches, and that one can come back from.
    pub fn nearest(&self, function: usize, site: u64, size: u64) -> Option<Range<u64>> {
        let below = self.0.range((function, 0)..(function, site)).rev().take(TRIED);
        let above = self.0.range((function, site)..(function + 1, 0)).take(TRIED);
        let is_usable = |run: &Range<u64>| {
            run.end - run.start >= size
                && short_distance(site, run.start).is_some()
                && short_distance(run.start + size, site).is_some()
        };
        let runs = below.chain(above).map(|(&(_, start), &end)| start..end);
        runs.filter(is_usable).min_by_key(|run| run.start.abs_diff(site))
    }

    /// Uses up the start of a run.
    pub fn take(&mut self, function: usize, used: Range<u64>) {
        if let Some(end) = self.0.remove(&(function, used.start)).filter(|end| end - used.end >= SMALLEST) {
            self.0.insert((function, used.end), end);
        }
    }
}
