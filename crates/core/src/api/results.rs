//! What the user's launch leaves in its buffers, known ahead of their own run: which elements are wrong, and which
//! nothing wrote.
//!
//! A run at full speed gives the first. A second one, which is watched and so slower, gives the other.

use std::ops::{ControlFlow, Range};

use fixedbitset::FixedBitSet;

use super::expectation::{BufferComparison, Expectation};
use crate::analysis::differences::Differences;
use crate::debugger::{Cursor, Debugger, Recording};
use crate::machine::{Effects, Machine, Observer, Pause, RegionKind, Space, Step, Stretch};

/// How far it runs unasked, unless the user's own run has gone further.
pub const UNASKED_STEPS: u64 = 200_000_000;
/// What takes as long as one step under the checks, by which the caller's budget goes.
const FAST_STEPS: u64 = 16;
const WATCHED_STEPS: u64 = 2;
const COMPARED_ELEMENTS: u64 = 64;

#[derive(Default)]
pub struct BackgroundResults {
    /// The user's edits and choices of wave that the work under way follows.
    script: Option<Recording>,
    stage: Stage,
    /// After a new choice of wave they are the old ones, until the work has caught up.
    pub results: Option<Results>,
}

#[derive(Default)]
enum Stage {
    Running(Box<Cursor>),
    Comparing(Box<Results>, Differences, Vec<u8>),
    Watching(Box<Cursor>, Writes),
    #[default]
    Done,
}

pub struct Results {
    /// As the run has left it.
    pub end: Machine,
    /// In the order of the expectations.
    pub compared: Vec<Compared>,
    /// By each buffer's address, with a bit for each element. `None` until the second run has ended.
    unwritten: Option<Vec<(u64, FixedBitSet)>>,
}

pub struct Compared {
    pub comparison: BufferComparison,
    /// For each element, 0 if it is right, and else its [`error_level`]. Empty if all are right.
    pub errors: Vec<u8>,
}

/// From 1 to 254 by the error's logarithm, and 255 for an infinite one.
fn error_level(error: f64) -> u8 {
    const BIAS: i64 = 1023;
    // The exponent and the fraction's top bit count half powers of two.
    let halves = (error.to_bits() >> 51) as i64 - 2 * BIAS;
    if error.is_finite() { (halves + 128).clamp(1, 254) as u8 } else { u8::MAX }
}

/// An observer that clears the bit of each element that a store or an atomic reaches.
struct Writes {
    /// Each buffer's addresses, in order, and the logarithm of its elements' size.
    buffers: Vec<(Range<u64>, u32)>,
    unwritten: Vec<FixedBitSet>,
}

impl Writes {
    fn new(machine: &Machine) -> Self {
        let buffers = machine.regions().filter(|region| region.kind == RegionKind::Buffer);
        let buffers: Vec<_> = buffers.map(|it| (it.address..it.end(), it.element.size().ilog2())).collect();
        let all = |(range, shift): &(Range<u64>, u32)| {
            let mut set = FixedBitSet::with_capacity(((range.end - range.start) >> shift) as usize);
            set.insert_range(..);
            set
        };
        Self { unwritten: buffers.iter().map(all).collect(), buffers }
    }
}

impl Observer for Writes {
    fn admits(&mut self, stretch: &Stretch<'_>) -> usize {
        stretch.length()
    }

    fn after(&mut self, _step: &Step<'_>, effects: &Effects) -> ControlFlow<()> {
        let writes = effects.memory.reaches(Space::Global).then(|| effects.memory.writes());
        for access in writes.into_iter().flatten().filter(|access| access.space == Space::Global) {
            let end = access.address + u64::from(access.size);
            let first = self.buffers.partition_point(|(range, _)| range.end <= access.address);
            let reached = self.buffers[first..].iter().take_while(|(range, _)| range.start < end);
            for ((range, shift), set) in reached.zip(&mut self.unwritten[first..]) {
                let [from, to] = [access.address.max(range.start), end.min(range.end)].map(|it| it - range.start);
                set.remove_range((from >> shift) as usize..to.div_ceil(1 << shift) as usize);
            }
        }
        ControlFlow::Continue(())
    }
}

impl Results {
    pub fn compared(&self, buffer: &str) -> Option<&Compared> {
        self.compared.iter().find(|it| it.comparison.buffer == buffer)
    }

    /// Of the buffer at this address.
    pub fn unwritten(&self, address: u64) -> Option<&FixedBitSet> {
        self.unwritten.as_ref()?.iter().rfind(|it| it.0 == address).map(|it| &it.1)
    }
}

impl BackgroundResults {
    fn follows(&self, debugger: &Debugger) -> bool {
        let own = debugger.script();
        self.script.as_ref().is_some_and(|script| script.edits == own.edits && script.turns == own.turns)
    }

    /// `None` while they are not known for the run with the user's present edits.
    pub fn current(&self, debugger: &Debugger) -> Option<&Results> {
        self.results.as_ref().filter(|_| self.script.as_ref().is_some_and(|it| it.edits == debugger.script().edits))
    }

    /// The run's last step.
    pub fn end(&self, debugger: &Debugger) -> Option<u64> {
        let is_known = self.follows(debugger) && matches!(self.stage, Stage::Watching(..) | Stage::Done);
        self.results.as_ref().filter(|_| is_known).map(|results| results.end.instructions())
    }

    fn limit(debugger: &Debugger) -> u64 {
        debugger.furthest().saturating_add(1).max(UNASKED_STEPS)
    }

    pub fn is_busy(&self, debugger: &Debugger) -> bool {
        match &self.stage {
            _ if !self.follows(debugger) => true,
            Stage::Running(cursor) => cursor.step() < Self::limit(debugger),
            Stage::Comparing(..) | Stage::Watching(..) => true,
            Stage::Done => false,
        }
    }

    /// Says whether there is news.
    pub fn advance(&mut self, debugger: &Debugger, expectations: &[Expectation], budget: u64) -> bool {
        if !self.is_busy(debugger) {
            return false;
        }
        let script = debugger.script();
        if !self.follows(debugger) {
            if self.current(debugger).is_none() {
                self.results = None;
            }
            (self.script, self.stage) = (Some(script.clone()), Stage::Running(Box::new(debugger.beginning())));
        }
        let limit = |cursor: &Cursor, factor| cursor.step().saturating_add(budget.saturating_mul(factor));
        let has_news;
        (self.stage, has_news) = match std::mem::take(&mut self.stage) {
            Stage::Running(mut cursor) => {
                let limit = limit(&cursor, FAST_STEPS).min(Self::limit(debugger));
                match cursor.run(script, limit, &[], None) {
                    Pause::Budget => (Stage::Running(cursor), limit == Self::limit(debugger)),
                    _ => {
                        let results = Results { end: cursor.machine, compared: Vec::new(), unwritten: None };
                        (Stage::Comparing(Box::new(results), Differences::default(), Vec::new()), false)
                    }
                }
            }
            Stage::Comparing(mut results, mut found, mut errors) => {
                let goal = found.compared.saturating_add(budget.saturating_mul(COMPARED_ELEMENTS));
                match expectations.get(results.compared.len()) {
                    Some(expected) => {
                        compare(expected, &mut results, &mut found, &mut errors, goal);
                        (Stage::Comparing(results, found, errors), false)
                    }
                    None => {
                        results.unwritten = self.results.take().and_then(|old| old.unwritten);
                        let writes = Writes::new(&results.end);
                        self.results = Some(*results);
                        (Stage::Watching(Box::new(debugger.beginning()), writes), true)
                    }
                }
            }
            Stage::Watching(mut cursor, mut writes) => {
                match (cursor.run(script, limit(&cursor, WATCHED_STEPS), &[], Some(&mut writes)), &mut self.results) {
                    (Pause::Finished, Some(results)) => {
                        results.unwritten =
                            Some(writes.buffers.iter().map(|it| it.0.start).zip(writes.unwritten).collect());
                        (Stage::Done, true)
                    }
                    _ => (Stage::Watching(cursor, writes), false),
                }
            }
            Stage::Done => (Stage::Done, false),
        };
        has_news
    }
}

/// Goes on to element `goal`. At the buffer's end, `found` and `errors` move into the results.
fn compare(expected: &Expectation, results: &mut Results, found: &mut Differences, errors: &mut Vec<u8>, goal: u64) {
    let count = expected.elements().count();
    let mut note = |index: u64, error| {
        errors.resize(count, 0);
        errors[index as usize] = error_level(error);
    };
    while expected.advance(&results.end, found, &mut note) {
        if found.compared >= goal {
            return;
        }
    }
    let comparison = expected.describe(&results.end, std::mem::take(found));
    results.compared.push(Compared { comparison, errors: std::mem::take(errors) });
}
