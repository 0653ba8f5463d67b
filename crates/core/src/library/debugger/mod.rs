//! A run that can be stepped both ways, read and edited.

mod breakpoints;
mod values;

use std::fmt;

use super::cancel::CancelToken;
use super::error::{Error, ErrorKind};
use super::finding::Checks;
use super::frames::LineStep;
use super::location::Location;
use super::position::{Locator, Position};
use super::run::Status;
use super::stop::{Breakpoint, StopReason, WaveState, Writer};
use crate::api::check::BackgroundCheck;
use crate::api::{self, RunOptions, state};
use crate::debugger::{self as inner, Breakpoints, RunCommand, ValueSource};
use crate::machine::{self, Machine};

/// Steps between two looks at the cancel token. A search or a watched run is about as slow as a checked one.
const SLICE: u64 = RunOptions { checks: true, keeps_registers: false, profiles: false }.slice();

/// A run that can be stepped both ways, read and edited. [`Program::debug`](crate::Program::debug) starts one.
///
/// A *step* is one instruction of one wave. The debugger follows one wave, at first wave 0, which
/// [`step`](Self::step) and [`step_back`](Self::step_back) move.
///
/// It shares memory with its own snapshots, and so is not `Send`: start it on the thread that uses it.
///
/// ```
/// use wavestep_core::{Breakpoint, Launch, Location, Options, Program, StopReason};
///
/// let source = "s_mov_b32 s4, 5\ns_add_u32 s4, s4, 2\ns_endpgm";
/// let program = Program::read(source, &Options::new().target("gfx942".parse()?))?;
/// let (mut debugger, s4) = (program.debug(&Launch::default())?, Location::register(0, "s4"));
/// debugger.add_breakpoint(Breakpoint::Line(3))?;
/// assert_eq!((debugger.run(), debugger.read(&s4)?), (StopReason::Breakpoint, 7));
///
/// debugger.step_back();
/// assert_eq!((debugger.position().unwrap().line, debugger.read(&s4)?), (Some(2), 5));
/// # Ok::<(), wavestep_core::Error>(())
/// ```
pub struct Debugger {
    locator: Locator,
    inner: inner::Debugger,
    breakpoints: Vec<(Breakpoint, Breakpoints)>,
    check: BackgroundCheck,
    token: CancelToken,
}

fn refused(message: impl ToString) -> Error {
    ErrorKind::State.with(message)
}

impl Debugger {
    pub(super) fn new(locator: Locator) -> Result<Self, api::Error> {
        let inner = locator.job.debug(&locator.job.prepare()?)?;
        let mut check = BackgroundCheck::default();
        check.limit = Some(u64::MAX);
        let mut debugger = Self { locator, inner, breakpoints: Vec::new(), check, token: CancelToken::new() };
        debugger.finish();
        Ok(debugger)
    }

    fn machine(&self) -> &Machine {
        self.inner.machine()
    }

    /// Carries the command under way to its end, and says whether it got there.
    fn finish(&mut self) -> bool {
        while self.inner.is_busy() {
            if self.token.is_cancelled() {
                self.inner.pause();
                return false;
            }
            self.inner.advance(SLICE);
        }
        true
    }

    fn go(&mut self, command: RunCommand) -> StopReason {
        // A command may jump to a snapshot as it begins.
        if self.token.is_cancelled() {
            return StopReason::Cancelled;
        }
        self.inner.begin(command);
        if !self.finish() {
            return StopReason::Cancelled;
        }
        match self.inner.stop_reason() {
            Some(inner::StopReason::Breakpoint(_)) => StopReason::Breakpoint,
            Some(inner::StopReason::Watchpoint(_)) => StopReason::Write,
            Some(inner::StopReason::NoEarlierStep) => StopReason::Start,
            Some(inner::StopReason::NoCaller) => StopReason::NoCaller,
            _ if self.status().is_some() => StopReason::End,
            Some(inner::StopReason::Stuck(_)) => StopReason::WaveStopped,
            Some(inner::StopReason::Missed | inner::StopReason::NonFinite(_) | inner::StopReason::Origin(..))
            | None => StopReason::Done,
        }
    }

    /// Cancelling the token stops the command under way, and every later one until another token is set.
    pub fn set_cancel_token(&mut self, token: CancelToken) {
        self.token = token;
    }

    /// Runs one instruction of the followed wave. If that waits at a barrier, other waves run until it can go on.
    pub fn step(&mut self) -> StopReason {
        self.go(RunCommand::Step)
    }

    /// Like [`step`](Self::step), but through a call or a trap to the instruction after it.
    pub fn step_over(&mut self) -> StopReason {
        self.go(RunCommand::StepOver)
    }

    /// Undoes the step that led here, else goes to just before the followed wave's last instruction.
    pub fn step_back(&mut self) -> StopReason {
        self.go(RunCommand::StepBack)
    }

    /// Runs one instruction of each wave that can run.
    pub fn step_all(&mut self) -> StopReason {
        self.go(RunCommand::StepAll)
    }

    /// Undoes the last instruction of each wave.
    pub fn step_all_back(&mut self) -> StopReason {
        self.go(RunCommand::StepAllBack)
    }

    /// Moves the followed wave by a line of the source. An inlined function counts as a call, and code that has no line
    /// is passed over.
    ///
    /// ```
    /// use wavestep_core::{Breakpoint, Launch, LineStep, Options, Program, StopReason};
    ///
    /// // What a compiler's -g leaves in its assembly.
    /// let source = r#"
    ///     .file 1 "sum.hip"
    ///     .loc 1 7
    ///     s_call_b64 s[4:5], twice
    ///     .loc 1 8
    ///     s_endpgm
    /// twice:
    ///     .loc 1 2
    ///     v_add_u32 v0, v0, v0
    ///     s_setpc_b64 s[4:5]"#;
    /// let program = Program::read(source, &Options::new().target("gfx942".parse()?))?;
    /// let mut debugger = program.debug(&Launch::default())?;
    /// debugger.add_breakpoint_if(Breakpoint::Source { file: "sum.hip".into(), line: 2 }, "v0 == 5")?;
    /// assert_eq!(debugger.run(), StopReason::Breakpoint);
    /// let lines: Vec<_> = debugger.stack().iter().map(|frame| frame.line).collect();
    /// assert_eq!(lines, [Some(2), Some(7)]);
    /// for variable in debugger.variables(0) {
    ///     println!("{} {} = {:?}", variable.type_name, variable.name, variable.values[5]);
    /// }
    ///
    /// debugger.step_line(LineStep::Out);
    /// assert_eq!(debugger.stack()[0].line, Some(8));
    /// # Ok::<(), wavestep_core::Error>(())
    /// ```
    pub fn step_line(&mut self, step: LineStep) -> StopReason {
        self.go(RunCommand::StepBy(step.kind(false)))
    }

    /// The same, backward. [`LineStep::Over`] undoes the step by line that led here, if one did.
    pub fn step_line_back(&mut self, step: LineStep) -> StopReason {
        self.go(RunCommand::StepBy(step.kind(true)))
    }

    /// Runs to a breakpoint or to the end, and follows the wave that stopped it.
    pub fn run(&mut self) -> StopReason {
        self.go(RunCommand::Run(None))
    }

    /// Runs backward to a breakpoint or to the start, and follows the wave that stopped it.
    pub fn run_back(&mut self) -> StopReason {
        match self.go(RunCommand::RunBack) {
            StopReason::Done => StopReason::Start,
            reason => reason,
        }
    }

    /// Goes to the state after this many steps, or to the end if the run is shorter. It passes breakpoints.
    pub fn seek(&mut self, step: u64) -> StopReason {
        self.go(RunCommand::Seek(step))
    }

    /// Goes back to step 0, and forgets all edits. Breakpoints stay.
    pub fn restart(&mut self) {
        self.inner.begin(RunCommand::Restart);
    }

    /// How many steps have run up to here.
    pub fn steps(&self) -> u64 {
        self.inner.step()
    }

    /// How the run has ended, or `None` while it can go on.
    pub fn status(&self) -> Option<Status> {
        Status::of(self.machine().status())
    }

    /// What went wrong, for people to read, if the run has ended and did not complete.
    pub fn message(&self) -> Option<String> {
        self.machine().message()
    }

    /// For a program that was read from a link: why its run is not in the state that the link was made in.
    pub fn link_warning(&self) -> Option<String> {
        self.inner.mismatch().map(|mismatch| mismatch.to_string())
    }

    /// How many waves the grid has.
    pub fn wave_count(&self) -> u64 {
        self.machine().wave_count()
    }

    /// `None` if the grid has no such wave.
    pub fn wave_state(&self, wave: u64) -> Option<WaveState> {
        self.machine().wave_state(wave).map(WaveState::of)
    }

    /// The wave that is stepped.
    pub fn followed_wave(&self) -> u64 {
        self.inner.followed()
    }

    /// Makes this the wave that is stepped.
    pub fn follow_wave(&mut self, wave: u64) -> Result<(), Error> {
        state::follow(&mut self.inner, wave).map_err(refused)
    }

    /// Of the followed wave's next instruction. `None` once the wave has ended.
    pub fn position(&self) -> Option<Position> {
        let wave =
            self.machine().wave(self.followed_wave()).filter(|wave| wave.state() != machine::WaveState::Ended)?;
        Some(self.locator.position(wave.pc))
    }

    /// Goes back to just before the instruction that last wrote a value, and follows its wave.
    ///
    /// ```
    /// use wavestep_core::{Launch, Location, Options, Program, Writer};
    ///
    /// let source = "v_mov_b32 v1, 1\nv_mov_b32 v1, 2\ns_nop 0\ns_endpgm";
    /// let program = Program::read(source, &Options::new().target("gfx942".parse()?))?;
    /// let mut debugger = program.debug(&Launch::default())?;
    /// debugger.run();
    /// let writer = debugger.who_wrote(&Location::lane(0, "v1", 5))?;
    /// assert!(matches!(writer, Writer::Instruction { lane: Some(5), .. }));
    /// assert_eq!(debugger.position().unwrap().line, Some(2));
    /// # Ok::<(), wavestep_core::Error>(())
    /// ```
    pub fn who_wrote(&mut self, location: &Location) -> Result<Writer, Error> {
        let location = location.value_in(self.machine()).map_err(refused)?;
        let is_answered = self.go(RunCommand::WhoWrote(location)) != StopReason::Cancelled;
        let Some(&inner::StopReason::Origin(_, source)) = self.inner.stop_reason().filter(|_| is_answered) else {
            return Err(Error::cancelled());
        };
        Ok(match source {
            ValueSource::Instruction { lane } => Writer::Instruction { lane: lane.map(u32::from) },
            ValueSource::Edit | ValueSource::InjectedTrap => Writer::Edit,
            ValueSource::Launch => Writer::Launch,
        })
    }

    /// Checks the whole run, with its edits, on a copy. The debugger stays where it is.
    ///
    /// ```
    /// use wavestep_core::{Launch, Options, Program};
    ///
    /// let source = "v_mov_b32 v1, 0\nds_read_b32 v2, v1\nv_mov_b32 v3, v2\ns_endpgm";
    /// let program = Program::read(source, &Options::new().target("gfx942".parse()?))?;
    /// let mut debugger = program.debug(&Launch::default())?;
    /// let finding = debugger.check()?.findings.remove(0);
    /// debugger.seek(finding.step);
    /// debugger.follow_wave(finding.wave)?;
    /// assert_eq!(debugger.position().unwrap().line, Some(3));
    /// # Ok::<(), wavestep_core::Error>(())
    /// ```
    pub fn check(&mut self) -> Result<Checks, Error> {
        while self.check.is_busy(&self.inner) {
            if self.token.is_cancelled() {
                return Err(Error::cancelled());
            }
            self.check.advance(&self.inner, SLICE, &|| false);
        }
        Ok(Checks::new(&self.locator, &self.check.findings, &self.check.unchecked))
    }
}

impl fmt::Debug for Debugger {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("Debugger").field("steps", &self.steps()).finish_non_exhaustive()
    }
}
