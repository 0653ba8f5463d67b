//! Padding that nothing reaches, which can hold new code.

use std::collections::BTreeMap;
use std::ops::Range;

use super::jump::{REACH, short_distance};
use crate::analysis::flow::{Flow, Node};
use crate::isa::info::Class;

/// How many sleds on each side of a site are tried. The bound keeps a rewrite linear.
const TRIED: usize = 32;

#[derive(Clone, Copy)]
struct Sled {
    end: u64,
    /// The function whose bodies it may hold. Padding between functions holds only jumps.
    function: Option<usize>,
}

/// By their starts.
pub struct Sleds(BTreeMap<u64, Sled>);

impl Sleds {
    pub fn find(flow: &Flow) -> Self {
        let mut sleds = BTreeMap::new();
        for (number, function) in flow.functions.iter().enumerate().filter(|(_, it)| !it.has_unknown_call) {
            let nodes = &flow.nodes[function.nodes.clone()];
            let is_between =
                function.name.is_none() && nodes.iter().all(|node| !node.is_reached || node.function != number);
            let is_free = |node: &Node| {
                !node.is_reached
                    && (node.class() == Some(Class::Nop) || is_between && node.class() == Some(Class::CodeEnd))
            };
            let runs = nodes.chunk_by(|a, b| is_free(a) && is_free(b) && a.end() == b.address);
            for run in runs.filter(|run| is_free(&run[0])) {
                sleds.insert(
                    run[0].address,
                    Sled { end: run[run.len() - 1].end(), function: (!is_between).then_some(number) },
                );
            }
        }
        Self(sleds)
    }

    pub fn add(&mut self, function: usize, free: Range<u64>) {
        self.0.insert(free.start, Sled { end: free.end, function: Some(function) });
    }

    /// The nearest in this function with `size` bytes free that a branch at `site` reaches, and can come back from.
    pub fn for_body(&self, function: usize, site: u64, size: u64) -> Option<Range<u64>> {
        self.nearest(site, size, &|sled| sled.function == Some(function))
    }

    /// The same, or one between functions.
    pub fn for_jump(&self, function: usize, site: u64, size: u64) -> Option<Range<u64>> {
        self.nearest(site, size, &|sled| sled.function.is_none_or(|owner| owner == function))
    }

    fn nearest(&self, site: u64, size: u64, is_allowed: &dyn Fn(&Sled) -> bool) -> Option<Range<u64>> {
        let near = self.0.range(..site).rev().take(TRIED).chain(self.0.range(site..).take(TRIED));
        let is_usable = |run: &Range<u64>| {
            run.end - run.start >= size
                && short_distance(site, run.start).is_some()
                && short_distance(run.start + size, site).is_some()
        };
        let runs = near.filter(|(_, sled)| is_allowed(sled)).map(|(&start, sled)| start..sled.end);
        runs.filter(is_usable).min_by_key(|run| run.start.abs_diff(site))
    }

    /// Uses up the free word that gets a branch at `from` furthest toward `to`, and gives its address.
    pub fn take_word_toward(&mut self, from: u64, to: u64) -> Option<u64> {
        let (&address, _) = match from < to {
            true => self.0.range(from + 4..=from + REACH).next_back()?,
            false => self.0.range((from + 4).saturating_sub(REACH)..from).next()?,
        };
        self.take(address..address + 4);
        Some(address)
    }

    /// Uses up the start of a sled, if one starts there.
    pub fn take(&mut self, used: Range<u64>) {
        if let Some(sled) = self.0.remove(&used.start).filter(|sled| sled.end > used.end) {
            self.0.insert(used.end, sled);
        }
    }
}
