//! Runs each kernel on both sides of a comparison, and finds where they first part.
//!
//! A kernel's verdict comes from two ordinary `runs`. Only if their `outputs` differ are they repeated to find the first
//! difference: in `lockstep` for a rewrite, and else by `tracing` the writes behind the bytes that differ. A rewrite that
//! stores nothing is judged in lockstep. Each phase sets up its own machines, so that only two hold memory at a time.

mod approach;
mod coverage;
mod found;
mod lockstep;
mod measure;
mod outputs;
mod pair;
mod runs;
mod spans;
mod tolerance;
mod tracing;
mod verdict;

use self::approach::Approach;
pub use self::coverage::Change;
use self::coverage::Coverage;
use self::found::Found;
use self::lockstep::Lockstep;
pub use self::measure::OutputDifference;
pub use self::pair::Pair;
use self::runs::Runs;
pub use self::tolerance::Tolerance;
use self::tracing::Tracing;
pub use self::verdict::{Compared, Conclusion, Difference, DifferenceIn, Verdict, Write};
use super::{AFTER, BEFORE, Comparison};
use crate::analysis::costs::Profile;
use crate::analysis::new_findings;
use crate::machine::{Machine, Status};
use crate::sliced::Sliced;

/// Sets up a fresh machine for a kernel's number and a side.
pub type Start = Box<dyn FnMut(usize, usize) -> Result<Machine, String>>;

enum Phase {
    Running(Box<Runs>),
    Measuring(Box<Runs>),
    Profiling(Box<Runs>, Sliced<[Profile; 2]>),
    Lockstep(Box<Lockstep>),
    /// Lockstep found nothing, and tracing needs the runs' ends.
    Repeating(Box<Runs>),
    Tracing(Box<Tracing>),
    Approaching(Box<Approach>),
    Done,
}

pub struct Verifier {
    start: Start,
    phase: Phase,
    coverage: Coverage,
    verdict: Verdict,
    /// Roughly how many instructions have run, in all phases.
    pub work: u64,
}

impl Verifier {
    /// `chosen` has the entries of the one kernel, if the user chose it. Fails with a side that cannot start the first.
    pub fn new(
        comparison: &Comparison,
        kernels: Vec<Option<String>>,
        chosen: Option<[u64; 2]>,
        tolerance: Tolerance,
        mut start: Start,
    ) -> Result<Self, (usize, String)> {
        let mut first = |side| start(0, side).map_err(|reason| (side, reason));
        let phase = Phase::Running(Box::new(Runs::new(comparison, [first(BEFORE)?, first(AFTER)?])));
        let coverage = Coverage::new(comparison, chosen);
        let verdict = Verdict { kernels, tolerance, outside: coverage.outside, ..Verdict::default() };
        Ok(Self { start, phase, coverage, verdict, work: 0 })
    }

    /// None until it is known.
    pub fn verdict(&self) -> Option<&Verdict> {
        matches!(self.phase, Phase::Done).then_some(&self.verdict)
    }

    /// Where no difference was found, lets the sides be stepped from their start: of the kernel that failed, or the first.
    pub fn prepare_pair(&mut self) {
        if self.verdict().is_some_and(|verdict| verdict.pair.is_none()) {
            let is_about_all = matches!(self.verdict.conclusion, Conclusion::Equal | Conclusion::Unreached);
            let kernel = if is_about_all { 0 } else { self.verdict.kernel };
            let [before, after] = [BEFORE, AFTER].map(|side| (self.start)(kernel, side).ok());
            self.verdict.pair = before.zip(after).map(|machines| Pair::new(machines.into(), [0, 0]));
        }
    }

    pub fn pair_mut(&mut self) -> Option<&mut Pair> {
        self.verdict.pair.as_mut().filter(|_| matches!(self.phase, Phase::Done))
    }

    /// Runs about `budget` instructions, and says whether there is more to do.
    pub fn advance(&mut self, comparison: &Comparison, budget: u64) -> bool {
        self.work += if matches!(self.phase, Phase::Profiling(..)) { 1 } else { budget };
        let Verdict { kernel, tolerance, .. } = self.verdict;
        self.phase = match std::mem::replace(&mut self.phase, Phase::Done) {
            Phase::Running(mut runs) => match runs.advance(comparison, &mut self.coverage.spans, budget) {
                true => Phase::Running(runs),
                false => Phase::Measuring(runs),
            },
            Phase::Measuring(mut runs) => match runs.measure(tolerance, budget) {
                true => Phase::Measuring(runs),
                false => match self.verdict.profiles.is_none().then(|| runs.begin_profiles(comparison)).flatten() {
                    Some(work) => Phase::Profiling(runs, work),
                    None => self.judge(comparison, *runs),
                },
            },
            Phase::Profiling(runs, mut work) => match work.advance(&|| false) {
                None => Phase::Profiling(runs, work),
                Some(profiles) => {
                    self.verdict.profiles = Some(Box::new(profiles));
                    self.judge(comparison, *runs)
                }
            },
            Phase::Repeating(mut runs) => match runs.advance(comparison, &mut self.coverage.spans, budget) {
                true => Phase::Repeating(runs),
                false => trace(*runs, tolerance),
            },
            Phase::Lockstep(mut lockstep) => match lockstep.advance(comparison, budget) {
                None => Phase::Lockstep(lockstep),
                Some(found) => {
                    let has_compared = lockstep.has_compared;
                    drop(lockstep);
                    self.after_lockstep(comparison, found, has_compared)
                }
            },
            Phase::Tracing(mut tracing) => match tracing.advance(&mut |side| (self.start)(kernel, side).ok(), budget) {
                None => Phase::Tracing(tracing),
                Some(found) => found.map_or(Phase::Done, |found| self.approach(found)),
            },
            Phase::Approaching(mut approach) => match approach.advance(comparison, budget) {
                true => Phase::Approaching(approach),
                false => {
                    (self.verdict.difference, self.verdict.pair) =
                        (Some(approach.found.difference), Some(approach.pair));
                    Phase::Done
                }
            },
            Phase::Done => Phase::Done,
        };
        self.verdict().is_none()
    }

    /// The phase that `begin` makes of two fresh machines.
    fn afresh(&mut self, begin: impl FnOnce([Machine; 2]) -> Phase) -> Phase {
        let mut start = |side| (self.start)(self.verdict.kernel, side).map_err(|it| Conclusion::CannotStart(side, it));
        start(BEFORE).and_then(|before| Ok(begin([before, start(AFTER)?]))).unwrap_or_else(|conclusion| {
            self.verdict.conclusion = conclusion;
            Phase::Done
        })
    }

    fn judge(&mut self, comparison: &Comparison, runs: Runs) -> Phase {
        let origin = |pc| comparison.origin(pc);
        self.verdict.new_findings.extend(new_findings(&runs.findings[BEFORE], runs.findings[AFTER].clone(), &origin));
        let (results, ends) = (runs.results(), &runs.machines);
        let failing = runs.measuring.found.iter().filter(|output| output.beyond > 0);
        let differing: Vec<_> = failing.map(|output| output.name.clone()).collect();
        let buffers = results.iter().filter(|output| output.is_buffer).count();
        let (stored, is_alike) = (results.len(), differing.is_empty() && ends[BEFORE].status() == ends[AFTER].status());
        let ending = |end: &Machine| (end.status() != Status::Completed).then(|| (end.status(), end.message()));
        self.verdict.conclusion = match (runs.failed, ends.each_ref().map(ending)) {
            (Some(failed), _) => Conclusion::Failed(failed),
            (None, [None, None]) if is_alike => Conclusion::Equal,
            (None, [None, None]) => Conclusion::Different(differing),
            (None, endings) => Conclusion::Incomplete(endings),
        };
        if matches!(self.verdict.conclusion, Conclusion::Equal | Conclusion::Different(_)) {
            self.verdict.outputs.extend_from_slice(&runs.measuring.found);
        }
        let is_equal = self.verdict.is_equal();
        if is_equal && (stored > 0 || !comparison.is_derived()) {
            drop(runs);
            self.verdict.compared.buffers += buffers;
            self.verdict.compared.variables += stored - buffers;
            self.next_kernel(comparison, stored > 0)
        } else if is_alike && !is_equal && runs.failed.is_none() {
            Phase::Done
        } else if is_equal || comparison.is_rewrite() {
            drop(runs);
            self.afresh(|machines| Phase::Lockstep(Box::new(Lockstep::new(comparison, machines, is_equal))))
        } else {
            trace(runs, self.verdict.tolerance)
        }
    }

    fn after_lockstep(&mut self, comparison: &Comparison, found: Option<Found>, has_compared: bool) -> Phase {
        match (found, &self.verdict.conclusion) {
            (Some(found), conclusion) => {
                self.verdict.conclusion = match (found.failed, conclusion) {
                    (Some(failed), _) => Conclusion::Failed(failed),
                    (None, Conclusion::Equal) => Conclusion::Different(Vec::new()),
                    (None, conclusion) => conclusion.clone(),
                };
                self.approach(found)
            }
            (None, Conclusion::Equal) => {
                self.verdict.compared.registers |= has_compared;
                self.next_kernel(comparison, has_compared)
            }
            (None, _) => self.afresh(|machines| Phase::Repeating(Box::new(Runs::new(comparison, machines)))),
        }
    }

    fn approach(&mut self, found: Found) -> Phase {
        self.afresh(|machines| Phase::Approaching(Box::new(Approach::new(found, machines))))
    }

    fn next_kernel(&mut self, comparison: &Comparison, has_compared: bool) -> Phase {
        self.coverage.end_run(has_compared);
        let verdict = &mut self.verdict;
        if verdict.kernel + 1 < verdict.kernels.len() {
            verdict.kernel += 1;
            return self.afresh(|machines| Phase::Running(Box::new(Runs::new(comparison, machines))));
        }
        if verdict.compared == Compared::default() {
            verdict.conclusion = Conclusion::NothingCompared;
            return Phase::Done;
        }
        verdict.unreached = self.coverage.unreached();
        if !verdict.unreached.is_empty() {
            verdict.conclusion = Conclusion::Unreached;
        }
        Phase::Done
    }
}

fn trace(runs: Runs, tolerance: Tolerance) -> Phase {
    let outputs = runs.results().into_iter().cloned().collect();
    Tracing::new(runs.machines, outputs, tolerance).map_or(Phase::Done, |tracing| Phase::Tracing(Box::new(tracing)))
}
