//! Stepping both ways, breakpoints, watchpoints, and who wrote a value.
//!
//! A run is deterministic but for what the user does, which goes into a [`Recording`]. So every earlier state can be
//! had by restoring a snapshot and running forward. A *step* is one instruction of one wave, and "at step n" means
//! after n of them and after any edits made there.

mod backward;
mod breakpoints;
mod commands;
mod condition;
mod coverage;
mod cursor;
mod finder;
mod forward;
mod history;
mod input_search;
mod inputs;
mod limits;
mod line_search;
mod lines;
mod location;
mod non_finite;
mod provenance;
mod recording;
mod run_counts;
mod scope;
mod stack;
mod step_kind;
mod stepping;
#[cfg(test)]
pub mod tests;
mod user_steps;
mod writers;

use std::cell::RefCell;
use std::collections::VecDeque;
use std::rc::Rc;

use self::backward::Search;
pub use self::breakpoints::{Arrival, Arrivals, BreakPlace, Breakpoints, CodeBreakpoint, Watchpoint};
pub use self::condition::Verdict;
use self::coverage::Coverage;
pub use self::cursor::Cursor;
use self::finder::Hit;
use self::forward::Forward;
use self::history::History;
use self::input_search::InputSearch;
pub use self::input_search::{MAX_FOLLOWED_MIB, MAX_WATCHED_STEPS};
pub use self::inputs::Input;
use self::limits::Limits;
pub use self::lines::is_stray;
pub use self::location::Location;
use self::non_finite::NonFiniteFinder;
pub use self::non_finite::{FloatTypes, NonFinite, NonFiniteKind};
pub use self::provenance::{FedBuffer, Provenance};
pub use self::recording::{Edit, Mismatch, Recording};
pub use self::run_counts::{LastInstruction, descriptor_of};
pub use self::scope::Scope;
pub use self::stack::{StackFrame, program_address, stack_at, stack_of};
pub use self::step_kind::{CallMode, StepKind, StepUnit};
use self::user_steps::{Position, UserSteps};
use self::writers::Writers;
pub use self::writers::{Summary, Write};
pub use crate::analysis::lanes::selected_lane;
use crate::machine::{EditError, Effects, Event, Machine, Output, RUN_VERSION, Status, WaveState};
use crate::object::debug::DebugInfo;

/// The most steps that opening a link runs by itself.
pub const MAX_REPLAY: u64 = 100_000_000;

#[derive(Clone, Debug, PartialEq)]
pub enum RunCommand {
    Restart,
    /// These six go by instruction.
    Step,
    StepAll,
    StepOver,
    StepAllOver,
    StepBack,
    StepAllBack,
    StepBy(StepKind),
    /// To a stop, or until the followed wave comes to this address.
    Run(Option<u64>),
    RunBack,
    /// To the last time that an instruction ran, else to the first time that it will.
    Visit(u64),
    Seek(u64),
    WhoWrote(Location),
    /// Finds the [`Provenance`] of its present value or, with `true`, of the one that the next step gives it. The run
    /// stays where it is.
    FindInputs(Location, bool),
}

/// Why the last command ended where it did, if that is worth saying.
#[derive(Clone, Debug, PartialEq)]
pub enum StopReason {
    /// With what its condition came to, if it has one.
    Breakpoint(Option<Verdict>),
    /// Going forward, just after the write. Going back, just before it.
    Watchpoint(Location),
    /// This wave cannot be stepped.
    Stuck(u64),
    /// The followed wave has not run an instruction before this step.
    NoEarlierStep,
    /// The run ended before the followed wave came to where it was sent.
    Missed,
    /// A step out, from a wave that is in no call.
    NoCaller,
    /// Before the instruction that produces it, or at the end of a run that produces none.
    NonFinite(Option<NonFinite>),
    Origin(Location, ValueSource),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ValueSource {
    /// The followed wave's next instruction.
    Instruction {
        lane: Option<u8>,
    },
    Edit,
    /// The hardware wrote it on the way into the handler.
    InjectedTrap,
    Launch,
}

enum Task {
    Forward(Box<Forward>),
    NonFinite(Box<NonFiniteFinder>),
    Search(Box<Search>),
    Inputs(Box<InputSearch>),
    /// `from` is for showing progress.
    Seek {
        from: u64,
        to: u64,
    },
    /// To the recording's own step, to compare the state there, but no further than this one.
    Replay(u64),
}

pub struct Debugger {
    present: Cursor,
    debug: DebugInfo,
    recording: Recording,
    history: History,
    limits: Limits,
    /// The latest step reached, whether the run ends there, and the events up to it.
    furthest: u64,
    is_end_known: bool,
    events: Vec<Event>,
    /// These two also reach to the furthest step.
    output: Output,
    dispatch_starts: Vec<u64>,
    stops: Breakpoints,
    user_steps: UserSteps,
    task: Option<Task>,
    /// Steps that were asked for before the task had arrived.
    waiting: VecDeque<StepKind>,
    /// What to start when the task has come to the end of the run.
    at_end: Option<RunCommand>,
    stop_reason: Option<StopReason>,
    provenance: Option<Rc<Provenance>>,
    mismatch: Option<Mismatch>,
    /// The last answer of [`Self::effects_of`].
    effects: RefCell<Option<(u64, Rc<Effects>)>>,
    /// What [`Self::covered`] has found so far.
    coverage: Option<Coverage>,
    writers: RefCell<Writers>,
}

impl Debugger {
    pub fn new(machine: Machine) -> Self {
        Self::with_limits(machine, Limits::default())
    }

    fn with_limits(machine: Machine, limits: Limits) -> Self {
        let present = Cursor::new(machine);
        Self {
            history: History::new(present.clone(), limits),
            limits,
            present,
            debug: DebugInfo::default(),
            recording: Recording::default(),
            furthest: 0,
            is_end_known: false,
            events: Vec::new(),
            output: Output::default(),
            dispatch_starts: Vec::new(),
            stops: Breakpoints::default(),
            user_steps: UserSteps::default(),
            task: None,
            waiting: VecDeque::new(),
            at_end: None,
            stop_reason: None,
            provenance: None,
            mismatch: None,
            effects: RefCell::default(),
            coverage: None,
            writers: RefCell::default(),
        }
    }

    pub fn machine(&self) -> &Machine {
        &self.present.machine
    }

    pub fn step(&self) -> u64 {
        self.present.step()
    }

    pub fn furthest(&self) -> u64 {
        self.furthest
    }

    pub fn is_end_known(&self) -> bool {
        self.is_end_known
    }

    /// Up to the furthest step.
    pub fn events(&self) -> &[Event] {
        &self.events
    }

    pub fn output(&self) -> &Output {
        &self.output
    }

    /// The step at which each dispatch but the first starts.
    pub fn dispatch_starts(&self) -> &[u64] {
        &self.dispatch_starts
    }

    /// Keeps what the present machine knows of the run, as it is at the furthest step.
    fn remember_furthest(&mut self) {
        self.output = self.present.machine.output().clone();
        self.present.machine.dispatch_starts().clone_into(&mut self.dispatch_starts);
    }

    /// The step at which the present dispatch started. Nothing before it has touched its waves.
    fn dispatch_start(&self) -> u64 {
        self.machine().dispatch_starts().last().copied().unwrap_or(0)
    }

    /// Each with the step at which it was made.
    pub fn edits(&self) -> &[(u64, Edit)] {
        &self.recording.edits
    }

    pub fn stop_reason(&self) -> Option<&StopReason> {
        self.stop_reason.as_ref().filter(|_| !self.is_busy())
    }

    pub fn mismatch(&self) -> Option<Mismatch> {
        self.mismatch
    }

    /// In a dispatch with fewer waves than the chosen one's, that is the last.
    pub fn followed(&self) -> u64 {
        self.recording.wave.min(self.machine().wave_count() - 1)
    }

    pub fn follow(&mut self, wave: u64) {
        if self.recording.unentered > 0
            && wave != self.recording.wave
            && self.pc_of(wave) != self.pc_of(self.followed())
        {
            self.recording.unentered = 0;
        }
        (self.recording.wave, self.stop_reason) = (wave, None);
    }

    fn pc_of(&self, wave: u64) -> Option<u64> {
        self.machine().wave(wave).map(|wave| wave.pc)
    }

    pub fn debug_info(&self) -> &DebugInfo {
        &self.debug
    }

    pub fn set_debug_info(&mut self, debug: DebugInfo) {
        self.debug = debug;
    }

    /// The followed wave's, innermost first, and empty once it has ended. An inlined call that a step or a breakpoint
    /// has stopped before is left out, though its first instruction is the next.
    pub fn stack(&self) -> Vec<StackFrame> {
        let wave = self.machine().wave(self.followed()).filter(|wave| wave.state() != WaveState::Ended);
        let mut stack = wave.map(|wave| stack_of(&self.debug, &wave)).unwrap_or_default();
        stack.drain(..stack.iter().take(self.recording.unentered).take_while(|frame| frame.is_inlined).count());
        stack
    }

    /// How often the instruction has run, up to the present step.
    pub fn count(&self, pc: u64) -> u64 {
        self.present.run_counts.count(pc)
    }

    /// The followed wave's last instruction, unless very many waves have run since.
    pub fn last(&self) -> Option<LastInstruction> {
        self.present.run_counts.last(self.followed()).filter(|last| last.step >= self.dispatch_start())
    }

    pub fn set_breakpoints(&mut self, stops: Breakpoints) {
        self.stops = stops;
        if let Some(Task::Forward(forward)) = &mut self.task {
            forward.arrivals = None;
        }
    }

    /// The user's edits and turns, with which a copy of [`Self::beginning`] repeats this run.
    pub fn script(&self) -> &Recording {
        &self.recording
    }

    pub fn beginning(&self) -> Cursor {
        self.history.before(0).clone()
    }

    /// What it takes to arrive here again.
    pub fn progress(&self) -> Recording {
        if matches!(self.task, Some(Task::Replay(_))) {
            return self.recording.clone();
        }
        Recording { version: RUN_VERSION, step: self.step(), hash: None, ..self.recording.clone() }
    }

    /// The same, with the hash by which a replay can tell that it has. That takes a pass over all memory.
    pub fn recording(&self) -> Recording {
        let is_there = !matches!(self.task, Some(Task::Replay(_)));
        let hash = is_there.then(|| format!("{:016x}", self.machine().state_hash()));
        let progress = self.progress();
        Recording { hash: hash.or(progress.hash), ..progress }
    }

    /// Begins to replay a recording, on a debugger that has not moved. It stops at step `limit` at the latest.
    pub fn replay(&mut self, recording: Recording, limit: u64) {
        self.recording = recording.in_order();
        self.follow(self.recording.wave);
        self.task = Some(Task::Replay(self.recording.step.min(limit)));
        self.advance(0);
    }

    /// How many edits were made beyond the present step.
    pub fn later_edits(&self) -> usize {
        self.edits().iter().rev().take_while(|edit| edit.0 > self.step()).count()
    }

    /// Changes the present state. What had been run or edited beyond it is forgotten.
    pub fn edit(&mut self, edit: Edit) -> Result<(), EditError> {
        let mut edited = self.present.machine.clone();
        edit.apply(&mut edited)?;
        self.user_steps.end(self.position());
        self.forget_future();
        self.recording.edits.push((self.step(), edit));
        self.waiting.clear();
        (self.task, self.stop_reason, self.provenance) = (None, None, None);
        self.run_present(self.step(), &[], None);
        Ok(())
    }

    fn position(&self) -> Position {
        Position { step: self.step(), wave: self.followed(), unentered: self.recording.unentered }
    }

    fn forget_future(&mut self) {
        let step = self.step();
        self.recording.truncate(step);
        self.history.truncate(step);
        self.user_steps.truncate(step);
        self.events.truncate(self.present.machine.events().len());
        (self.furthest, self.is_end_known) = (step, false);
        self.remember_furthest();
        self.effects.take();
        self.coverage.take_if(|coverage| coverage.step() > step);
        self.writers.get_mut().truncate(step);
    }

    /// What the instruction of an earlier step did to memory.
    pub fn effects_of(&self, step: u64) -> Rc<Effects> {
        let mut last = self.effects.borrow_mut();
        last.take_if(|last| last.0 != step);
        let replay = || {
            let mut cursor = self.history.before(step).clone();
            cursor.run(&self.recording, step, &[], None);
            let effects = cursor::effects_of(|keeper| cursor.run(&self.recording, step + 1, &[], Some(keeper)));
            (step, Rc::new(effects.unwrap_or_default()))
        };
        last.get_or_insert_with(replay).1.clone()
    }

    /// The machine as it was at an earlier step.
    pub fn machine_at(&self, step: u64) -> Machine {
        let mut cursor = self.history.before(step).clone();
        cursor.run(&self.recording, step, &[], None);
        cursor.machine
    }

    /// What the followed wave's next instruction would do to memory, if it can run.
    pub fn next_effects(&self) -> Option<Effects> {
        cursor::effects_of(|keeper| self.machine().clone().step_wave(self.followed(), Some(keeper)))
    }

    pub fn can_go_forward(&self) -> bool {
        self.machine().status() == Status::Running
    }
}
