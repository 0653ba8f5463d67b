//! Counts the bank cycles or the cache lines of one memory instruction, run after run.

use std::collections::VecDeque;
use std::ops::Range;

use super::access::{Access, LaneSpan, count_lines};
use super::banks::BankRule;
use super::spans::Path;
use super::sums::{Costs, Metric};
use crate::analysis::ones;
use crate::isa::info::{Class, Unit};
use crate::isa::{Figure, Instruction};
use crate::machine::{Effects, MemoryRecord, Space};

/// So many different LDS accesses of an instruction are kept to try other layouts on, and as many again that differ in
/// their lanes or their conflicts.
const SAMPLES: usize = 8;
/// No alignment beyond this changes what an access costs.
const LARGEST_ALIGNMENT: u64 = 128;
/// So many shapes are remembered, since each wave of a workgroup may have its own.
const MEMOS: usize = 8;

/// Buffers that all meters share, so that a run allocates nothing.
#[derive(Default)]
pub struct Workspace {
    spans: Vec<LaneSpan>,
    lines: Vec<u64>,
}

/// What one run costs.
#[derive(Clone, Copy)]
struct Reading {
    /// `None` if no source has the rule.
    cost: Option<u32>,
    excess: u32,
    bytes: u32,
    is_inferred: bool,
    /// From the first lane's address to the lowest byte, and past the highest.
    reach: [u64; 2],
}

/// The shape of a run. Most runs of an instruction only move that of an earlier one.
struct Memo {
    /// Its lanes, those in scratch, the size of each one's access, and the first one's alignment.
    key: (u64, u64, u32, u64),
    /// From the first lane's address.
    distances: [u64; 64],
    reading: Reading,
}

pub struct Meter {
    path: Path,
    /// The latest is last.
    memos: VecDeque<Memo>,
    /// `None` until a run has been counted.
    cost: Option<u64>,
    bytes: u64,
    is_inferred: bool,
    has_unknown_banks: bool,
    pub excess: u64,
    /// The bytes that it has touched lie within these.
    pub extent: Option<Range<u64>>,
    /// The worst is first.
    pub samples: Vec<Access>,
    /// The lanes, the first address and the excess of each sample.
    sampled: Vec<(u64, u64, u32)>,
}

/// Whether it takes cycles of the LDS that no rule counts.
pub fn has_unknown_banks(instruction: &Instruction) -> bool {
    let uses_banks = instruction.info().unit == Unit::Ds && instruction.class() != Class::MemoryControl;
    instruction.copies_lds() || uses_banks && BankRule::of(instruction).is_none()
}

/// One run by itself: its access, if that can be counted, and what it costs in memory.
pub fn measure(instruction: &Instruction, effects: &Effects) -> Option<(Option<Access>, Costs)> {
    let mut meter = Meter::new(instruction)?;
    meter.add(effects, (0, 0), &mut Workspace::default());
    Some((meter.samples.pop(), meter.costs()))
}

impl Meter {
    /// `None` for an instruction whose addresses decide nothing that can be counted.
    pub fn new(instruction: &Instruction) -> Option<Self> {
        Some(Self {
            path: Path::of(instruction)?,
            memos: VecDeque::new(),
            cost: None,
            bytes: 0,
            is_inferred: false,
            has_unknown_banks: false,
            excess: 0,
            extent: None,
            samples: Vec::new(),
            sampled: Vec::new(),
        })
    }

    /// `moment` is the step and the wave.
    pub fn add(&mut self, effects: &Effects, moment: (u64, u64), room: &mut Workspace) {
        let record = &effects.memory;
        let Some(lanes) = self.lanes(effects) else { return };
        let first = ones(lanes).next().map_or(0, |lane| record.addresses[lane]);
        let Reading { cost, excess, bytes, is_inferred, reach } = self.reading(effects, lanes, first, room);
        let Some(cost) = cost else {
            self.has_unknown_banks = true;
            return;
        };
        self.cost = Some(self.cost.unwrap_or(0) + u64::from(cost));
        (self.excess, self.bytes) = (self.excess + u64::from(excess), self.bytes + u64::from(bytes));
        self.is_inferred |= is_inferred;
        if bytes == 0 {
            return;
        }
        let [start, end] = reach.map(|distance| first.wrapping_add(distance));
        self.extent = Some(self.extent.take().map_or(start..end, |all| all.start.min(start)..all.end.max(end)));
        if let Some(place) = self.place_for_sample((lanes, first, excess)) {
            self.path.list_spans(effects, lanes, &mut room.spans);
            let (space, spans, (step, wave)) = (self.path.space(record), room.spans.clone(), moment);
            self.samples.insert(place, Access { space, spans, cost, excess, step, wave });
            self.sampled.insert(place, (lanes, first, excess));
            let most = if matches!(self.path, Path::Banks(_)) { 2 * SAMPLES } else { 1 };
            self.samples.truncate(most);
            self.sampled.truncate(most);
        }
    }

    #[inline]
    fn reading(&mut self, effects: &Effects, lanes: u64, first: u64, room: &mut Workspace) -> Reading {
        let record = &effects.memory;
        let key = (lanes, record.lanes_in(Space::Scratch), record.size(), first % LARGEST_ALIGNMENT);
        let key = self.path.is_regular(effects).then_some(key);
        let fits = |memo: &&Memo| Some(memo.key) == key && memo.has_distances(record, lanes, first);
        if let Some(memo) = self.memos.iter().rfind(fits) {
            return memo.reading;
        }
        self.path.list_spans(effects, lanes, &mut room.spans);
        let reading = self.read(record, first, room);
        if let Some(key) = key {
            self.memos.drain(..self.memos.len().saturating_sub(MEMOS - 1));
            // Most instructions have one shape.
            self.memos.reserve_exact(1);
            let distances = record.addresses.map(|address| address.wrapping_sub(first));
            self.memos.push_back(Memo { key, distances, reading });
        }
        reading
    }

    /// Those to count. `None` if the run faulted, or was a flat access that went to LDS alone.
    fn lanes(&mut self, effects: &Effects) -> Option<u64> {
        let (record, in_lds) = (&effects.memory, effects.memory.lanes_in(Space::Lds));
        match self.path {
            _ if effects.trapped && record.exec == 0 => None,
            Path::Banks(_) => Some(in_lds & !record.dropped),
            Path::Lines { .. } if in_lds == 0 => Some(record.exec),
            Path::Lines { .. } => {
                self.has_unknown_banks = true;
                Some(record.exec & !in_lds).filter(|&lanes| lanes != 0)
            }
        }
    }

    fn read(&self, record: &MemoryRecord, first: u64, Workspace { spans, lines }: &mut Workspace) -> Reading {
        let bytes = spans.iter().map(|span| span.size).sum();
        let reach = [spans.iter().map(|span| span.address).min(), spans.iter().map(LaneSpan::end).max()];
        let reach = reach.map(|address| address.unwrap_or(first).wrapping_sub(first));
        match self.path {
            Path::Banks(rule) => {
                let is_aligned = spans.iter().all(|span| span.address.is_multiple_of(rule.alignment.into()));
                let banks = rule.cycles(spans, |address| address);
                let is_unusual = spans.is_empty() || record.dropped != 0 || rule.is_store && banks.has_repeats;
                let (cost, is_inferred) = (is_aligned.then_some(banks.cycles), rule.is_inferred || is_unusual);
                Reading { cost, excess: banks.conflicts, bytes, is_inferred, reach }
            }
            Path::Lines { line_bytes, .. } => {
                let count = count_lines(spans, line_bytes, lines);
                let excess = count.saturating_sub(bytes.div_ceil(line_bytes));
                Reading {
                    cost: Some(count),
                    excess,
                    bytes,
                    is_inferred: self.path.space(record) == Space::Scratch,
                    reach,
                }
            }
        }
    }

    fn place_for_sample(&self, run: (u64, u64, u32)) -> Option<usize> {
        let (count, (lanes, _, excess)) = (self.sampled.len(), run);
        if self.sampled.first().is_none_or(|worst| excess > worst.2) {
            return Some(0);
        }
        let is_wanted = match self.path {
            Path::Lines { .. } => false,
            Path::Banks(_) if count < SAMPLES => !self.sampled.contains(&run),
            Path::Banks(_) => count < 2 * SAMPLES && self.sampled.iter().all(|it| (it.0, it.2) != (lanes, excess)),
        };
        is_wanted.then_some(count)
    }

    pub fn costs(&self) -> Costs {
        let mut costs = Costs::default();
        if let Some(cost) = self.cost {
            let figure = |value| Figure::Known(value).inferred_if(self.is_inferred);
            let figures = match self.path {
                Path::Banks(_) => [(Metric::LdsCycles, figure(cost)), (Metric::LdsConflictCycles, figure(self.excess))],
                Path::Lines { .. } => [(Metric::CacheLines, figure(cost)), (Metric::Bytes, Figure::Known(self.bytes))],
            };
            figures.into_iter().for_each(|(metric, figure)| costs.add_figure(metric, figure));
        }
        if self.has_unknown_banks {
            add_unknown_banks(&mut costs);
        }
        costs
    }
}

pub fn add_unknown_banks(costs: &mut Costs) {
    costs.add_figure(Metric::LdsCycles, Figure::Unknown);
    costs.add_figure(Metric::LdsConflictCycles, Figure::Unknown);
}

impl Memo {
    fn has_distances(&self, record: &MemoryRecord, lanes: u64, first: u64) -> bool {
        let differs = |(address, distance): (&u64, &u64)| address.wrapping_sub(first) ^ distance;
        let last = lanes.checked_ilog2().unwrap_or(0) as usize;
        if lanes != 0 && differs((&record.addresses[last], &self.distances[last])) != 0 {
            return false;
        }
        // The usual mask has no gap, and then this has no branch.
        if lanes & lanes.wrapping_add(1) == 0 {
            let count = lanes.count_ones() as usize;
            return record.addresses[..count].iter().zip(&self.distances).map(differs).fold(0, |all, it| all | it) == 0;
        }
        ones(lanes).all(|lane| differs((&record.addresses[lane], &self.distances[lane])) == 0)
    }
}
