//! Runs both sides of a comparison with one launch, and finds where they first part.
//!
//! The verdict comes from two ordinary runs. Only if those differ are the runs repeated to find the first difference:
//! in `lockstep` for a rewrite, and else by `tracing` the writes behind the buffers that differ.

mod lockstep;
mod pair;
mod tracing;

use self::lockstep::Lockstep;
pub use self::pair::Pair;
use self::tracing::Tracing;
use super::{AFTER, BEFORE, Comparison};
use crate::analysis::{Checker, Finding, new_findings};
use crate::isa::Registers;
use crate::machine::{CODE_BASE, Machine, Pause, RegionKind, Space, Status};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    Register(Registers),
    Memory(Space, u64),
    /// The waves go on at different instructions.
    Pc,
}

/// What one side wrote there.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Write {
    pub wave: u64,
    /// None for a scalar instruction.
    pub lane: Option<u8>,
    pub pc: u64,
    pub value: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Difference {
    pub place: Place,
    /// At most one side did not write there.
    pub writes: [Option<Write>; 2],
}

pub struct Verdict {
    /// As each run left it.
    pub ends: [Machine; 2],
    pub differing_buffers: Vec<String>,
    pub difference: Option<Difference>,
    /// The patches that no wave of the input came to.
    pub unreached: Vec<usize>,
    pub new_findings: Vec<Finding>,
    /// Just before the difference, or else at the start.
    pub pair: Pair,
}

impl Verdict {
    pub fn is_equal(&self) -> bool {
        self.ends.iter().all(|end| end.status() == Status::Completed) && self.differing_buffers.is_empty()
    }
}

enum Phase {
    Running(Box<[Checker; 2]>),
    Lockstep(Box<Lockstep>),
    Tracing(Box<Tracing>),
    Done,
}

pub struct Verifier {
    starts: [Machine; 2],
    phase: Phase,
    verdict: Verdict,
    /// Roughly how many instructions have run, in all phases.
    pub work: u64,
}

impl Verifier {
    pub fn new(starts: [Machine; 2]) -> Self {
        let verdict = Verdict {
            ends: starts.clone(),
            differing_buffers: Vec::new(),
            difference: None,
            unreached: Vec::new(),
            new_findings: Vec::new(),
            pair: Pair::new(starts.clone(), [0, 0]),
        };
        let phase = Phase::Running(Box::new(starts.each_ref().map(Checker::new)));
        Self { starts, phase, verdict, work: 0 }
    }

    /// None until it is known.
    pub fn verdict(&self) -> Option<&Verdict> {
        matches!(self.phase, Phase::Done).then_some(&self.verdict)
    }

    pub fn pair_mut(&mut self) -> Option<&mut Pair> {
        matches!(self.phase, Phase::Done).then_some(&mut self.verdict.pair)
    }

    /// Runs about `budget` instructions, and says whether there is more to do.
    pub fn advance(&mut self, comparison: &Comparison, budget: u64) -> bool {
        self.work += budget;
        self.phase = match std::mem::replace(&mut self.phase, Phase::Done) {
            Phase::Running(mut checkers) => match self.run(&mut checkers, budget) {
                true => Phase::Running(checkers),
                false => self.judge(comparison, &checkers),
            },
            Phase::Lockstep(mut lockstep) => match lockstep.advance(comparison, budget) {
                None => Phase::Lockstep(lockstep),
                Some(None) => self.trace(),
                found => self.conclude(found.flatten()),
            },
            Phase::Tracing(mut tracing) => match tracing.advance(&self.verdict.ends, budget) {
                None => Phase::Tracing(tracing),
                found => self.conclude(found.flatten()),
            },
            Phase::Done => Phase::Done,
        };
        self.verdict().is_none()
    }

    /// Says whether either side has more to run.
    fn run(&mut self, checkers: &mut [Checker; 2], budget: u64) -> bool {
        let mut sides = self.verdict.ends.iter_mut().zip(checkers);
        sides.any(|(machine, checker)| machine.run(budget, &[], Some(checker)) != Pause::Finished)
    }

    fn judge(&mut self, comparison: &Comparison, checkers: &[Checker; 2]) -> Phase {
        let verdict = &mut self.verdict;
        let is_unreached =
            |patch: &usize| !checkers[BEFORE].has_run(CODE_BASE + comparison.patches[*patch].position.address);
        verdict.unreached = (0..comparison.patches.len()).filter(is_unreached).collect();
        let origin = |pc: u64| CODE_BASE.wrapping_add(comparison.origin(pc.wrapping_sub(CODE_BASE)));
        verdict.new_findings = new_findings(&checkers[BEFORE].findings(), checkers[AFTER].findings(), &origin);
        let [before, after] = &verdict.ends;
        let buffers = before.regions().filter(|region| region.kind == RegionKind::Buffer);
        let differing = buffers.filter(|buffer| Some(buffer.bytes()) != after.buffer(&buffer.name));
        verdict.differing_buffers = differing.map(|buffer| buffer.name.to_string()).collect();
        if verdict.differing_buffers.is_empty() && before.status() == after.status() {
            Phase::Done
        } else if comparison.is_rewrite() {
            Phase::Lockstep(Box::new(Lockstep::new(comparison, self.starts.clone())))
        } else {
            self.trace()
        }
    }

    fn trace(&self) -> Phase {
        let tracing = Tracing::new(self.starts.clone(), &self.verdict);
        tracing.map_or(Phase::Done, |tracing| Phase::Tracing(Box::new(tracing)))
    }

    fn conclude(&mut self, found: Option<(Difference, Pair)>) -> Phase {
        if let Some((difference, pair)) = found {
            (self.verdict.difference, self.verdict.pair) = (Some(difference), pair);
        }
        Phase::Done
    }
}
