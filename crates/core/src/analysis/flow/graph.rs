//! The graph of basic blocks.

use std::ops::Range;

use super::{Exit, Flow, Node};
use crate::sliced::{pause, pause_at};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Edge {
    pub to: usize,
    /// By a jump or a branch, and not by going on to the next instruction.
    pub is_taken: bool,
    /// It closes a loop. A jump to a lower address need not, since compilers lay blocks out in any order.
    pub is_back: bool,
}

#[derive(Clone, Debug)]
pub struct Block {
    pub nodes: Range<usize>,
    pub edges: Vec<Edge>,
}

#[derive(Clone, Debug, Default)]
pub struct Graph {
    /// In address order, without the padding and data that no wave can come to. A call does not end a block.
    pub blocks: Vec<Block>,
    /// The blocks in reverse postorder, in which only back edges lead to an earlier one.
    pub order: Vec<usize>,
}

impl Graph {
    /// A block also starts at each node for which `starts_block` holds.
    pub async fn new(flow: &Flow, starts_block: impl Fn(&Node) -> bool) -> Self {
        let mut graph = Self::default();
        for (index, node) in flow.nodes.iter().enumerate().filter(|(_, node)| node.is_reached) {
            pause_at(index).await;
            let is_straight = |above: usize| matches!(flow.nodes[above].exit, Exit::Next | Exit::Call(_));
            let goes_on = flow.only_predecessor(index).is_some_and(is_straight) && !starts_block(node);
            match graph.blocks.last_mut() {
                Some(block) if goes_on && block.nodes.end == index => block.nodes.end += 1,
                _ => graph.blocks.push(Block { nodes: index..index + 1, edges: Vec::new() }),
            }
        }
        for block in 0..graph.blocks.len() {
            pause_at(block).await;
            let last = graph.blocks[block].nodes.end - 1;
            let mut next: Vec<_> = flow.successors(last).map(|node| (node, false)).collect();
            if let (Exit::Jump(_) | Exit::Branch(_), Some(target)) = (flow.nodes[last].exit, next.last_mut()) {
                target.1 = true;
            }
            let edge = |(node, is_taken)| Some(Edge { to: graph.block_of(node)?, is_taken, is_back: false });
            graph.blocks[block].edges = next.into_iter().filter_map(edge).collect();
        }
        pause().await;
        graph.search();
        graph
    }

    pub fn block_of(&self, node: usize) -> Option<usize> {
        let block = self.blocks.partition_point(|block| block.nodes.end <= node);
        self.blocks.get(block)?.nodes.contains(&node).then_some(block)
    }

    /// Goes depth first from each block that is still unseen, which finds the order and the back edges.
    fn search(&mut self) {
        let (mut is_seen, mut is_open) = (vec![false; self.blocks.len()], vec![false; self.blocks.len()]);
        for root in 0..self.blocks.len() {
            let (first, mut path) = (self.order.len(), Vec::from_iter((!is_seen[root]).then_some((root, 0))));
            while let Some((block, done)) = path.pop() {
                (is_seen[block], is_open[block]) = (true, true);
                // The taken edge first, which keeps the order near that of the addresses.
                let Some(edge) = self.blocks[block].edges.iter_mut().nth_back(done) else {
                    is_open[block] = false;
                    self.order.push(block);
                    continue;
                };
                edge.is_back = is_open[edge.to];
                path.push((block, done + 1));
                path.extend((!is_seen[edge.to]).then_some((edge.to, 0)));
            }
            self.order[first..].reverse();
        }
    }
}
