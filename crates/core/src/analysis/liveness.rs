//! Which registers hold a value that may still be read.

use std::ops::Range;

use super::flow::{Exit, Flow, Node};
use crate::isa::info::{self, Class};
use crate::isa::{File, Instruction, Registers, scalar};
use crate::sliced::{at_once, pause, pause_at};

/// The words of a [`RegisterSet`] that each file takes.
const fn words_of(file: File) -> Range<usize> {
    match file {
        File::Scalar => 0..3,
        File::Vector => 3..19,
        File::Accumulator => 19..WORDS,
    }
}

const WORDS: usize = 23;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct RegisterSet([u64; WORDS]);

impl RegisterSet {
    const ALL: Self = Self([u64::MAX; WORDS]);

    fn places(registers: Registers) -> impl Iterator<Item = (usize, u64)> {
        let words = words_of(registers.file);
        let places = registers.indices().map(move |index| (words.start + usize::from(index / 64), 1 << (index % 64)));
        places.filter(move |place| place.0 < words.end)
    }

    pub fn insert(&mut self, registers: Registers) {
        Self::places(registers).for_each(|(word, bit)| self.0[word] |= bit);
    }

    fn remove(&mut self, registers: Registers) {
        Self::places(registers).for_each(|(word, bit)| self.0[word] &= !bit);
    }

    fn add(&mut self, other: &Self) {
        self.0.iter_mut().zip(other.0).for_each(|(word, other)| *word |= other);
    }

    /// Whether any of `registers` is in the set.
    pub fn overlaps(&self, registers: Registers) -> bool {
        Self::places(registers).any(|(word, bit)| self.0[word] & bit != 0)
    }

    pub fn count(&self, file: File) -> u32 {
        self.0[words_of(file)].iter().map(|word| word.count_ones()).sum()
    }

    /// Of the numbered ones alone, without VCC, EXEC and the like.
    pub fn count_sgprs(&self) -> u32 {
        self.0[0].count_ones() + (self.0[1] << (128 - scalar::VCC)).count_ones()
    }
}

/// What to assume where the code alone does not say.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Assume {
    /// As a compiler counts: a write ends a value whatever EXEC holds, and unknown code reads nothing. For display.
    Typical,
    /// A register is dead only if its active lanes can be overwritten without harm. A write ends a value only while
    /// EXEC stays as it is, and calls, returns, traps, unresolved jumps and relative indexing read everything.
    Worst,
}

#[derive(Clone, Debug)]
pub struct Liveness {
    assume: Assume,
    blocks: Vec<Range<usize>>,
    /// For each block.
    live_in: Vec<RegisterSet>,
    /// For each function: the VGPRs and AGPRs that it or its callers may read.
    read_anywhere: Vec<RegisterSet>,
}

impl Liveness {
    pub fn new(flow: &Flow, assume: Assume) -> Self {
        at_once(Self::in_slices(flow, assume))
    }

    pub async fn in_slices(flow: &Flow, assume: Assume) -> Self {
        let blocks = flow.blocks();
        let read_anywhere = if assume == Assume::Worst { vector_reads(flow) } else { Vec::new() };
        let mut liveness = Self { assume, live_in: vec![RegisterSet::default(); blocks.len()], blocks, read_anywhere };
        liveness.settle(flow).await;
        liveness
    }

    /// What is live when the node with this index starts.
    pub fn before(&self, flow: &Flow, index: usize) -> RegisterSet {
        self.live_from(flow, self.block_of(index), index)
    }

    /// What is live once it has run.
    pub fn after(&self, flow: &Flow, index: usize) -> RegisterSet {
        self.live_from(flow, self.block_of(index), index + 1)
    }

    /// Calls `visit` with each node's index and what is live before it, from the last node to the first.
    pub async fn for_each(&self, flow: &Flow, mut visit: impl FnMut(usize, &RegisterSet)) {
        for (block, nodes) in self.blocks.iter().enumerate().rev() {
            let mut live = self.live_from(flow, block, nodes.end);
            for index in nodes.clone().rev() {
                self.step_back(&flow.nodes[index], &mut live);
                visit(index, &live);
                pause_at(index).await;
            }
        }
    }

    fn block_of(&self, index: usize) -> usize {
        self.blocks.partition_point(|block| block.end <= index)
    }

    fn blocks_after(&self, flow: &Flow, block: usize) -> impl Iterator<Item = usize> {
        let last = self.blocks[block].end - 1;
        let callee = if let Exit::Call(callee) = flow.nodes[last].exit { callee } else { None };
        flow.successors(last).chain(callee).map(|index| self.block_of(index))
    }

    async fn settle(&mut self, flow: &Flow) {
        let mut before = vec![Vec::new(); self.blocks.len()];
        for block in 0..self.blocks.len() {
            self.blocks_after(flow, block).for_each(|after| before[after].push(block));
        }
        let mut pending: Vec<_> = (0..self.blocks.len()).collect();
        let mut is_pending = vec![true; pending.len()];
        while let Some(block) = pending.pop() {
            pause().await;
            is_pending[block] = false;
            let live = self.live_from(flow, block, self.blocks[block].start);
            if live != std::mem::replace(&mut self.live_in[block], live) {
                pending.extend(before[block].iter().filter(|&&it| !std::mem::replace(&mut is_pending[it], true)));
            }
        }
    }

    fn live_from(&self, flow: &Flow, block: usize, first: usize) -> RegisterSet {
        let nodes = &flow.nodes[..self.blocks[block].end];
        let leaves_sight = self.assume == Assume::Worst && nodes.last().is_some_and(leaves_sight);
        let mut live = if leaves_sight { RegisterSet::ALL } else { RegisterSet::default() };
        self.blocks_after(flow, block).for_each(|after| live.add(&self.live_in[after]));
        nodes[first..].iter().rev().for_each(|node| self.step_back(node, &mut live));
        live
    }

    fn step_back(&self, node: &Node, live: &mut RegisterSet) {
        let Some(instruction) = &node.instruction else { return };
        let (mut read, mut writes_exec) = (RegisterSet::default(), false);
        instruction.uses(node.vgpr_msb.unwrap_or(0)).for_each(|it| {
            writes_exec |= it.writes && it.is_exec();
            if instruction.overwrites(&it) {
                live.remove(it.registers);
            }
            if it.reads {
                read.insert(it.registers);
            }
        });
        live.add(&read);
        if self.assume == Assume::Worst && reads_unnamed(node) {
            *live = RegisterSet::ALL;
        } else if self.assume == Assume::Worst && writes_exec {
            live.add(&self.read_anywhere[node.function]);
        }
    }
}

fn leaves_sight(node: &Node) -> bool {
    matches!(node.exit, Exit::Call(_) | Exit::Return | Exit::Unresolved { .. })
}

/// Whether the instruction picks registers by an index, or makes the following ones do so.
pub fn indexes_registers(instruction: &Instruction) -> bool {
    instruction.info().indexing.is_some() || instruction.class() == Class::SetGprIndex
}

fn reads_unnamed(node: &Node) -> bool {
    node.vgpr_msb.is_none()
        || node.instruction.is_some_and(|it| it.info().flow == info::Flow::Trap || indexes_registers(&it))
}

fn vector_reads(flow: &Flow) -> Vec<RegisterSet> {
    let mut reads = vec![RegisterSet::default(); flow.functions.len()];
    for node in &flow.nodes {
        let set = &mut reads[node.function];
        if leaves_sight(node) || reads_unnamed(node) {
            set.0[words_of(File::Vector).start..].fill(u64::MAX);
        }
        let accesses = node.instruction.iter().flat_map(|it| it.accesses(node.vgpr_msb.unwrap_or(0)));
        accesses.filter(|it| it.reads && it.registers.file != File::Scalar).for_each(|it| set.insert(it.registers));
    }
    reads
}
