//! A run that can be stepped both ways, read and edited.

use std::fmt;

use super::cancel::CancelToken;
use super::error::{Error, ErrorKind};
use super::finding::Checks;
use super::frames::{LineStep, StackFrame, Variable};
use super::location::Location;
use super::position::{Locator, Position};
use super::run::Status;
use super::stop::{Breakpoint, StopReason, WaveState, Writer};
use crate::api::check::BackgroundCheck;
use crate::api::{self, CodeAddress, CodePart, RunOptions, state, stops};
use crate::debugger::{
    self as inner, BreakPlace, Breakpoints, CodeBreakpoint, RunCommand, Scope, ValueSource, Watchpoint,
};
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

    /// The followed wave's calls, inlined ones too, innermost first. After a fault they are those of the instruction that
    /// faulted. Empty once the wave has ended.
    pub fn stack(&self) -> Vec<StackFrame> {
        self.inner.stack().iter().map(|frame| StackFrame::new(&self.locator, frame)).collect()
    }

    /// The parameters and locals of one frame of the [`stack`](Self::stack). A function that has made a call which was
    /// not inlined has none, since that call may have reused its registers.
    pub fn variables(&self, frame: usize) -> Vec<Variable> {
        let (machine, debug) = (self.machine(), self.inner.debug_info());
        let frame = self.inner.stack().into_iter().nth(frame).filter(|frame| !frame.is_caller);
        let Some((frame, wave)) = frame.zip(machine.wave(self.followed_wave())) else { return Vec::new() };
        Variable::all(&Scope { machine, debug, wave: &wave, frame: frame.index_at_pc })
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

    /// The bits of a scalar register, of one lane of a vector register, or of up to 8 bytes of memory.
    ///
    /// In a large launch, an ended wave's registers, LDS and scratch are gone until you step back.
    pub fn read(&self, location: &Location) -> Result<u64, Error> {
        location.read(self.machine()).map_err(refused)
    }

    /// The bits of each lane of a vector register or a pair, active or not.
    pub fn read_lanes(&self, wave: u64, name: &str) -> Result<Vec<u64>, Error> {
        (0..self.machine().isa().wave().lanes() as u32)
            .map(|lane| self.read(&Location::lane(wave, name, lane)))
            .collect()
    }

    /// Any number of bytes of memory.
    pub fn read_bytes(&self, location: &Location) -> Result<Vec<u8>, Error> {
        location.read_bytes(self.machine()).map_err(refused)
    }

    /// The present bytes of one of the launch's buffers.
    pub fn buffer(&self, name: &str) -> Option<Vec<u8>> {
        self.machine().buffer(name)
    }

    /// Sets a register, or up to 8 bytes of memory. A value that does not fit is refused.
    ///
    /// The edit becomes part of the run: going back before it undoes it, and going forward makes it again. Edits that
    /// were made at later steps are forgotten.
    ///
    /// ```
    /// use wavestep_core::{Buffer, ElementType, Launch, Location, Options, Program};
    ///
    /// let source = "v_add_u32 v1, 1, v0\nglobal_store_byte v0, v1, s[8:9]\ns_endpgm";
    /// let program = Program::read(source, &Options::new().target("gfx942".parse()?))?;
    /// let out = Buffer::zeros("out", ElementType::U8, 4);
    /// let launch = Launch::builder().workgroup([4]).buffer(out).register_pointer("s[8:9]", "out", 0).build()?;
    /// let mut debugger = program.debug(&launch)?;
    /// debugger.step();
    /// assert_eq!(debugger.read_lanes(0, "v1")?[..4], [1, 2, 3, 4]);
    ///
    /// debugger.write(&Location::lane(0, "v1", 2), 9)?;
    /// debugger.run();
    /// debugger.write(&Location::buffer("out", 0, 1), 7)?;
    /// assert_eq!(debugger.read_bytes(&Location::buffer("out", 0, 4))?, [7, 2, 9, 4]);
    /// # Ok::<(), wavestep_core::Error>(())
    /// ```
    pub fn write(&mut self, location: &Location, bits: u64) -> Result<(), Error> {
        let edit = location.edit(self.machine(), bits).map_err(refused)?;
        self.inner.edit(edit).map_err(refused)
    }

    /// Lets a halted or faulted wave go on. It is an edit, as a [`write`](Self::write) is.
    pub fn resume_wave(&mut self, wave: u64) -> Result<(), Error> {
        self.inner.edit(inner::Edit::Resume { wave }).map_err(refused)
    }

    /// Stops [`run`](Self::run) and [`run_back`](Self::run_back) there, in any wave.
    pub fn add_breakpoint(&mut self, breakpoint: Breakpoint) -> Result<(), Error> {
        self.add(breakpoint, None)
    }

    /// Like [`add_breakpoint`](Self::add_breakpoint), but it stops only where the condition holds in an active lane, or
    /// cannot be tested. A condition is a C expression of `wave`, `workgroup`, `lane`, registers and variables, such as
    /// `lane == 5 && i > 100`.
    pub fn add_breakpoint_if(&mut self, breakpoint: Breakpoint, condition: &str) -> Result<(), Error> {
        self.add(breakpoint, Some(condition))
    }

    fn add(&mut self, breakpoint: Breakpoint, condition: Option<&str>) -> Result<(), Error> {
        let (job, mut resolved) = (&self.locator.job, Breakpoints::default());
        let at = |address| Some(BreakPlace::Pc(CodeAddress { part: CodePart::Program, address }.pc()));
        let place = match breakpoint {
            Breakpoint::Offset(offset) => {
                let (listing, address) = (job.listing(), self.locator.start.wrapping_add(offset));
                let row = listing.index_of(address).and_then(|index| listing.row(index));
                row.filter(|row| row.address == address)
                    .ok_or_else(|| refused(format!("No instruction starts at offset {offset:#x}.")))?;
                at(address)
            }
            Breakpoint::Line(line) => {
                let first = job.code.program().lines.iter().find(|it| it.line == line);
                at(first.ok_or_else(|| refused(format!("Line {line} has no instruction.")))?.address)
            }
            Breakpoint::Source { ref file, line } => Some(stops::exact_line(&job.code, file, line).map_err(refused)?),
            Breakpoint::Write(ref location) => {
                let location = location.value_in(self.machine()).map_err(refused)?;
                let condition = condition.map(|text| Watchpoint::parse_condition(text, location));
                resolved.watches.push(Watchpoint { location, condition: condition.transpose().map_err(refused)? });
                None
            }
        };
        if let Some(place) = place {
            let condition = condition.map(|text| place.parse_condition(text, self.inner.debug_info()));
            resolved.code.push(CodeBreakpoint { condition: condition.transpose().map_err(refused)?, place });
        }
        self.remove_breakpoint(&breakpoint);
        self.breakpoints.push((breakpoint, resolved));
        self.apply_breakpoints();
        Ok(())
    }

    /// Says whether there was such a breakpoint.
    pub fn remove_breakpoint(&mut self, breakpoint: &Breakpoint) -> bool {
        let removed = self.breakpoints.extract_if(.., |(known, _)| known == breakpoint).count();
        self.apply_breakpoints();
        removed > 0
    }

    fn apply_breakpoints(&mut self) {
        let all = || self.breakpoints.iter().map(|(_, resolved)| resolved);
        let code = all().flat_map(|it| it.code.clone()).collect();
        let watches = all().flat_map(|it| it.watches.clone()).collect();
        self.inner.set_breakpoints(Breakpoints { code, watches });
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
