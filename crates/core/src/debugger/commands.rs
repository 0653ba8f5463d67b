//! Starts a run command, and carries it on in slices.

use std::rc::Rc;

use super::backward::SearchGoal;
use super::input_search::InputSearch;
use super::non_finite::NonFiniteFinder;
use super::{CallMode, Debugger, FloatTypes, Mismatch, Provenance, RunCommand, StepKind, StopReason, Task};

/// A key that is held down gets no further ahead of the run than this.
const MAX_WAITING_STEPS: usize = 16;

impl Debugger {
    /// Nothing moves until [`Self::advance`]. It replaces any command that is under way, but a step waits for one
    /// that has a place to arrive at, since it is meant to start from there.
    pub fn begin(&mut self, command: RunCommand) {
        let waits = |kind: StepKind| match &self.task {
            Some(Task::Search(_) | Task::Seek { .. }) => true,
            // A step forward may never end, and then a step back must get out of it.
            Some(Task::Forward(forward)) => forward.is_step() && !kind.is_backward,
            _ => false,
        };
        match command {
            RunCommand::StepBy(kind) if waits(kind) => {
                self.waiting.push_back(kind);
                self.waiting.truncate(MAX_WAITING_STEPS);
            }
            command => {
                self.waiting.clear();
                self.start(command);
            }
        }
    }

    /// Like [`Self::begin`], after a run to the end that heeds no breakpoints. `end` is its step, if that is known.
    pub fn begin_at_end(&mut self, end: Option<u64>, command: RunCommand) {
        self.begin(RunCommand::Seek(end.unwrap_or(u64::MAX)));
        self.at_end = Some(command);
    }

    /// Whether it is on its way to the end, to start another command there.
    pub fn is_going_to_end(&self) -> bool {
        self.at_end.is_some() && self.is_busy()
    }

    /// The last answer to [`RunCommand::FindInputs`].
    pub fn provenance(&self) -> Option<&Rc<Provenance>> {
        self.provenance.as_ref()
    }

    pub fn forget_provenance(&mut self) {
        self.provenance = None;
    }

    fn start(&mut self, command: RunCommand) {
        (self.stop_reason, self.at_end) = (None, None);
        self.user_steps.end(self.position());
        let (here, by_instruction) = (self.position(), StepKind::forward);
        let back = |is_round| StepKind { is_backward: true, ..by_instruction(CallMode::Over, is_round) };
        self.recording.unentered = 0;
        self.task = match command {
            RunCommand::Restart => {
                let (stops, debug, wave) = (std::mem::take(&mut self.stops), self.debug.clone(), self.followed());
                *self = Self { stops, debug, ..Self::new(self.history.before(0).machine.clone()) };
                self.follow(wave);
                None
            }
            RunCommand::Step => self.begin_step(by_instruction(CallMode::Into, false), here),
            RunCommand::StepOver => self.begin_step(by_instruction(CallMode::Over, false), here),
            RunCommand::StepAll => self.begin_step(by_instruction(CallMode::Into, true), here),
            RunCommand::StepAllOver => self.begin_step(by_instruction(CallMode::Over, true), here),
            RunCommand::Run(goal) => Some(self.begin_run(goal)),
            RunCommand::StepBack => self.begin_step_back(back(false), here),
            RunCommand::StepAllBack => self.begin_step_back(back(true), here),
            RunCommand::StepBy(kind) if kind.is_backward => self.begin_step_back(kind, here),
            RunCommand::StepBy(kind) => self.begin_step(kind, here),
            RunCommand::RunBack => self.begin_search(SearchGoal::Breakpoints),
            RunCommand::Visit(pc) if self.machine().wave(self.followed()).is_some_and(|wave| wave.pc == pc) => None,
            RunCommand::Visit(pc) if self.count(pc) > 0 => self.begin_search(SearchGoal::Address(pc)),
            RunCommand::Visit(pc) => Some(self.begin_run(Some(pc))),
            RunCommand::Seek(step) => Some(self.seek_task(step)),
            RunCommand::WhoWrote(location) => self.begin_search(SearchGoal::Writer(location)),
            RunCommand::FindInputs(location, is_next) => {
                let search =
                    InputSearch::new(&self.present, &self.recording, location, self.step() + u64::from(is_next));
                self.provenance = None;
                Some(Task::Inputs(Box::new(search)))
            }
        };
        self.end_if_idle();
    }

    /// Like [`Self::begin`], to go to the run's first NaN or infinity, or to the next if it stands at one.
    pub fn begin_non_finite_search(&mut self, types: FloatTypes) {
        let is_at_one = matches!(self.stop_reason(), Some(StopReason::NonFinite(Some(_))));
        let (start, floor) = if is_at_one { (self.step(), self.step() + 1) } else { (0, 0) };
        self.begin(RunCommand::Seek(start));
        self.task = Some(Task::NonFinite(Box::new(NonFiniteFinder::new(types, floor))));
    }

    fn end_if_idle(&mut self) {
        if self.task.is_none() {
            self.user_steps.end(self.position());
        }
    }

    pub fn is_busy(&self) -> bool {
        self.task.is_some()
    }

    pub fn pause(&mut self) {
        self.waiting.clear();
        if self.task.take().is_some() {
            (self.stop_reason, self.recording.unentered) = (None, 0);
            self.retrace();
            self.end_if_idle();
        }
    }

    /// How much of the command is done, if that is known.
    pub fn fraction(&self) -> Option<f32> {
        let (done, all) = match self.task.as_ref()? {
            Task::Forward(_) | Task::NonFinite(_) | Task::Seek { to: u64::MAX, .. } => return None,
            Task::Inputs(search) => return Some(search.fraction()),
            Task::Search(search) => (self.step() - search.position(), self.step()),
            Task::Seek { from, to } => (self.step() - from, to - from),
            Task::Replay(to) => (self.step(), *to),
        };
        Some(done as f32 / all.max(1) as f32)
    }

    /// Carries the command on by about `budget` steps. How a command is sliced never changes where it ends.
    pub fn advance(&mut self, budget: u64) {
        let (limit, is_going_to_end) = (self.step().saturating_add(budget), self.is_going_to_end());
        self.task = match self.task.take() {
            None => None,
            Some(Task::Forward(forward)) => self.go_forward(forward, limit),
            Some(Task::NonFinite(finder)) => self.find_non_finite(finder, limit),
            Some(Task::Search(search)) => self.search(search, budget),
            Some(Task::Inputs(mut search)) => {
                self.provenance = search.advance(&self.history, &self.recording, budget);
                self.provenance.is_none().then_some(Task::Inputs(search))
            }
            Some(Task::Seek { from, to }) => self.approach(to, limit).then_some(Task::Seek { from, to }),
            Some(Task::Replay(to)) if self.approach(to, limit) => Some(Task::Replay(to)),
            Some(Task::Replay(to)) => {
                let is_capped = self.recording.step > to && self.step() == to;
                self.mismatch =
                    if is_capped { Some(Mismatch::TooLong) } else { self.recording.compare(self.machine()) };
                None
            }
        };
        self.end_if_idle();
        if let Some(command) = self.at_end.take_if(|_| is_going_to_end && self.task.is_none()) {
            self.start(command);
        }
        while !self.is_busy()
            && let Some(kind) = self.waiting.pop_front()
        {
            // A breakpoint or a fault must be seen.
            if self.stop_reason.is_none() {
                self.start(RunCommand::StepBy(kind));
            }
        }
    }
}
