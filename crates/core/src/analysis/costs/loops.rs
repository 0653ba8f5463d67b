//! Finds the loops among the instructions that ran, and sums their costs.

use std::ops::Range;

use super::profile::LoopProfile;
use super::sums::{Costs, Metric};
use crate::analysis::flow::Flow;
use crate::machine::CODE_BASE;
use crate::order::sort_by_number;
use crate::sliced::pause;

/// The blocks that ran, numbered in the order in which a depth-first search comes to them.
#[derive(Default)]
struct Graph {
    nodes: Vec<Range<usize>>,
    predecessors: Vec<Vec<usize>>,
    /// The search came to the blocks before this number, from a block's own on, by way of that block.
    subtree_ends: Vec<usize>,
}

impl Graph {
    fn new(flow: &Flow, has_run: impl Fn(usize) -> bool) -> Self {
        let blocks: Vec<_> = flow.blocks().into_iter().filter(|block| has_run(block.start)).collect();
        let block_at = |node| blocks.binary_search_by_key(&node, |block| block.start).ok();
        let (mut graph, mut numbers) = (Self::default(), vec![None; blocks.len()]);
        for root in 0..blocks.len() {
            let (mut path, mut next) = (Vec::new(), Some(root).filter(|&root| numbers[root].is_none()));
            loop {
                if let Some(block) = next.take() {
                    let number = *numbers[block].get_or_insert(graph.nodes.len());
                    let from = path.last().map(|&(from, _)| from);
                    if number == graph.nodes.len() {
                        graph.nodes.push(blocks[block].clone());
                        graph.predecessors.push(Vec::new());
                        graph.subtree_ends.push(0);
                        path.push((number, flow.successors(blocks[block].end - 1).filter_map(&block_at)));
                    }
                    graph.predecessors[number].extend(from);
                }
                let Some((number, successors)) = path.last_mut() else { break };
                next = successors.next();
                if next.is_none() {
                    graph.subtree_ends[*number] = graph.nodes.len();
                    path.pop();
                }
            }
        }
        graph
    }
}

/// The header of the outermost loop found so far that holds a block, or else the block itself.
fn outermost(merged: &mut [usize], mut block: usize) -> usize {
    while merged[block] != block {
        merged[block] = merged[merged[block]];
        block = merged[block];
    }
    block
}

/// Each loop comes before those inside it. `costs_of` gives those of a node that ran.
///
/// This is Havlak's way: inner loops are found first, and each then counts as one block of the loop around it.
pub async fn find<'a>(flow: &Flow, costs_of: impl Fn(usize) -> Option<&'a Costs>) -> Vec<LoopProfile> {
    let graph = Graph::new(flow, |node| costs_of(node).is_some());
    pause().await;
    let count = graph.nodes.len();
    let mut sums: Vec<Costs> = graph.nodes.iter().map(|nodes| nodes.clone().filter_map(&costs_of).sum()).collect();
    pause().await;
    let (mut merged, mut branches): (Vec<_>, _) = ((0..count).collect(), vec![None; count]);
    let mut inner = vec![Vec::new(); count];
    for header in (0..count).rev() {
        let subtree = header..graph.subtree_ends[header];
        let mut pending: Vec<_> =
            graph.predecessors[header].iter().copied().filter(|it| subtree.contains(it)).collect();
        branches[header] = pending.iter().map(|&block| graph.nodes[block].end - 1).max();
        while let Some(block) = pending.pop() {
            let member = outermost(&mut merged, block);
            if member != header && subtree.contains(&member) {
                let costs = sums[member];
                sums[header].add(&costs);
                merged[member] = header;
                inner[header].extend(branches[member].map(|_| member));
                pending.extend(&graph.predecessors[member]);
            }
        }
    }
    let last_first = |mut headers: Vec<usize>, depth: u32| {
        sort_by_number(&mut headers, |&header| !(graph.nodes[header].start as u64));
        headers.into_iter().map(move |header| (header, depth))
    };
    let roots = (0..count).filter(|&block| merged[block] == block && branches[block].is_some());
    let (mut loops, mut pending): (_, Vec<_>) = (Vec::new(), last_first(roots.collect(), 0).collect());
    while let Some((header, depth)) = pending.pop() {
        let (first, pc) = (graph.nodes[header].start, |node: usize| CODE_BASE + flow.nodes[node].address);
        loops.push(LoopProfile {
            header: pc(first),
            branch: pc(branches[header].unwrap_or(first)),
            depth,
            rounds: costs_of(first).map_or(0, |costs| costs.count(Metric::Runs)),
            costs: sums[header],
        });
        pending.extend(last_first(std::mem::take(&mut inner[header]), depth + 1));
    }
    loops
}
