//! A run that goes forward only. The command line's, the library's, the page's background check and a rewrite's survey
//! are all this one, so they follow a recording alike and find the same.

use std::cell::OnceCell;
use std::rc::Rc;

use serde::Serialize;

use super::expectation::{BufferComparison, Expectation};
use super::start::small_grid;
use crate::analysis::checks::FindingKind;
use crate::analysis::costs::Profiler;
use crate::analysis::{Checker, Finding, Unchecked};
use crate::debugger::{Arrival, Arrivals, Cursor, Mismatch, Recording};
use crate::machine::{Machine, Observer, Pause, RegionKind, Status};
use crate::npy;

/// What may be kept of ended waves' registers.
const MAX_REGISTER_BYTES: usize = 1 << 30;

/// What a run may give besides its outcome, at a cost.
#[derive(Clone, Copy, Debug, Default)]
pub struct RunOptions {
    pub keeps_registers: bool,
    pub checks: bool,
    pub profiles: bool,
}

impl RunOptions {
    pub(super) fn bytes_to_keep(self) -> usize {
        if self.keeps_registers { MAX_REGISTER_BYTES } else { 0 }
    }

    /// Few enough instructions that a caller who stops between slices does so at once.
    pub const fn slice(self) -> u64 {
        if self.checks { 1 << 14 } else { 1 << 16 }
    }
}

pub struct Run {
    cursor: Cursor,
    /// The user's edits and choices of wave.
    recording: Recording,
    /// The step at which the recording has a hash to compare is still ahead.
    is_replaying: bool,
    mismatch: Option<Mismatch>,
    checker: Option<Checker>,
    /// Shared while a profile is being made of it.
    profiler: Option<Rc<Profiler>>,
    arrivals: Option<Arrivals>,
    /// The wave that a breakpoint has ended the run at.
    stop: Option<(u64, Arrival)>,
    expectations: Vec<Expectation>,
    comparisons: OnceCell<Vec<BufferComparison>>,
}

/// What a run shows even without the checks, though it is no fault on hardware.
pub struct Warning {
    pub kind: WarningKind,
    pub pc: Option<u64>,
    pub message: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum WarningKind {
    SmallGrid,
    PastLds,
}

impl Run {
    /// `machine` has not moved yet.
    pub(super) fn new(machine: Machine, recording: Recording, checks: bool) -> Self {
        Self {
            checker: checks.then(|| Checker::new(&machine)),
            profiler: None,
            cursor: Cursor::new(machine),
            is_replaying: recording.hash.is_some(),
            recording,
            mismatch: None,
            arrivals: None,
            stop: None,
            expectations: Vec::new(),
            comparisons: OnceCell::new(),
        }
    }

    pub(super) fn expecting(self, expectations: Vec<Expectation>) -> Self {
        Self { expectations, ..self }
    }

    /// The same run, which has not moved yet, counting its costs.
    pub(super) fn profiled(self) -> Self {
        Self { profiler: Some(Rc::new(Profiler::new(self.machine()))), ..self }
    }

    pub(super) fn profiler(&self) -> Option<&Rc<Profiler>> {
        self.profiler.as_ref()
    }

    pub(super) fn stop_at(&mut self, arrivals: Arrivals) {
        self.arrivals = Some(arrivals);
    }

    pub(crate) fn stop(&self) -> Option<&(u64, Arrival)> {
        self.stop.as_ref()
    }

    pub fn is_stopped(&self) -> bool {
        self.stop.is_some()
    }

    fn run_until(&mut self, limit: u64, heeds_breakpoints: bool) -> Pause {
        let pcs = self.arrivals.as_ref().filter(|_| heeds_breakpoints).map_or(&[][..], Arrivals::pcs);
        let profiler =
            self.profiler.as_mut().map(|it| Rc::get_mut(it).expect("a run waits for its profile") as &mut dyn Observer);
        match &mut self.checker {
            Some(checker) => self.cursor.check(&self.recording, limit, pcs, checker, profiler),
            None => self.cursor.run(&self.recording, limit, pcs, profiler),
        }
    }

    /// Runs at most this many instructions, or fewer if they are hard to check, and says whether there are more.
    pub fn advance(&mut self, budget: u64) -> bool {
        let goal = if self.is_replaying { self.recording.step } else { u64::MAX };
        let limit = self.instructions().saturating_add(budget).min(goal);
        self.checker.iter_mut().for_each(|checker| checker.begin_slice(budget));
        let mut pause = self.run_until(limit, true);
        while let Pause::Breakpoint { wave } = pause {
            self.stop = self.arrivals.as_mut().and_then(|it| Some((wave, it.arrive(&self.cursor.machine, wave)?)));
            if self.is_stopped() {
                return false;
            }
            self.run_until(self.instructions() + 1, false);
            pause = self.run_until(limit, true);
        }
        let has_more = pause != Pause::Finished && self.machine().status() == Status::Running;
        if self.is_replaying && (!has_more || self.instructions() == goal) {
            (self.is_replaying, self.mismatch) = (false, self.recording.compare(self.machine()));
        }
        has_more
    }

    pub(crate) fn machine(&self) -> &Machine {
        &self.cursor.machine
    }

    /// Whether it makes the same edits and steps the same waves.
    pub(super) fn follows(&self, recording: &Recording) -> bool {
        self.recording.edits == recording.edits && self.recording.turns == recording.turns
    }

    pub fn instructions(&self) -> u64 {
        self.cursor.step()
    }

    pub fn is_completed(&self) -> bool {
        self.machine().status() == Status::Completed
    }

    /// Why the run did not pass through the state that its link was made in.
    pub fn mismatch(&self) -> Option<Mismatch> {
        self.mismatch
    }

    pub fn buffer_names(&self) -> Vec<String> {
        let buffers = self.machine().regions().filter(|region| region.kind == RegionKind::Buffer);
        buffers.map(|region| region.name.to_string()).collect()
    }

    pub fn buffer(&self, name: &str) -> Option<Vec<u8>> {
        self.machine().buffer(name)
    }

    /// As a `.npy` file.
    pub fn buffer_npy(&self, name: &str) -> Option<Vec<u8>> {
        let region = self.machine().buffer_region(name)?;
        Some(npy::write(region.element, &region.shape(), &region.bytes()))
    }

    /// One for each buffer with expected values, once the run has ended. One that was stopped halfway has none.
    pub fn comparisons(&self) -> &[BufferComparison] {
        if self.machine().status() == Status::Running {
            return &[];
        }
        self.comparisons.get_or_init(|| self.expectations.iter().map(|it| it.compare(self.machine())).collect())
    }

    pub fn has_mismatches(&self) -> bool {
        self.comparisons().iter().any(|comparison| comparison.differences.mismatches > 0)
    }

    pub(crate) fn is_checked(&self) -> bool {
        self.checker.is_some()
    }

    /// Frees the checks' memory, and their findings with it.
    pub(super) fn drop_checks(&mut self) {
        self.checker = None;
    }

    /// In the order of their addresses.
    pub(crate) fn findings(&self) -> Vec<Finding> {
        self.checker.iter().flat_map(Checker::findings).collect()
    }

    /// Whether the checks have found a problem of one of these kinds.
    pub fn has_problems(&self, kinds: &[FindingKind]) -> bool {
        self.findings().iter().any(|finding| kinds.contains(&finding.kind) && !finding.is_deliberate())
    }

    pub(super) fn finding_count(&self) -> usize {
        self.checker.as_ref().map_or(0, Checker::finding_count)
    }

    /// The rules that concern this run and that no check follows.
    pub(crate) fn unchecked(&self) -> Vec<Unchecked> {
        self.checker.as_ref().map(|checker| checker.unchecked().to_vec()).unwrap_or_default()
    }

    pub fn warnings(&self) -> Vec<Warning> {
        let machine = self.machine();
        let small = small_grid(machine).map(|message| Warning { kind: WarningKind::SmallGrid, pc: None, message });
        let is_found =
            |pc| self.findings().iter().any(|finding| finding.pc == pc && finding.kind == FindingKind::OutOfRange);
        let overrun = machine.lds_overrun().filter(|overrun| !is_found(overrun.pc)).map(|overrun| Warning {
            kind: WarningKind::PastLds,
            pc: Some(overrun.pc),
            message: machine.explain_overrun(overrun),
        });
        small.into_iter().chain(overrun).collect()
    }
}
