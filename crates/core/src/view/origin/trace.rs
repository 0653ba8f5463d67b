//! The chain of answers to "who wrote this?", so that the user can return to one and follow another of its inputs.

use super::inputs::InputsCache;
use crate::debugger;
use crate::view::{Failure, FollowInput, GetTrace, Go, Handle, Location, Progress, RunCommand, Session, TraceStage};

#[derive(Default)]
pub struct Trace {
    stages: Vec<TraceStage>,
    /// What the command under way answers, and the step at which that was asked.
    question: Option<(Location, u64)>,
    is_following_input: bool,
    pub(super) inputs: InputsCache,
}

impl TraceStage {
    fn has_input(&self, location: &Location) -> bool {
        let of_other_lanes = self.origin.atomic.iter().flat_map(|atomic| &atomic.inputs);
        self.origin.inputs.iter().chain(of_other_lanes).any(|input| input.location == *location)
    }
}

impl Session {
    fn is_at(&self, stage: &TraceStage) -> bool {
        self.debugger().is_ok_and(|it| !it.is_busy() && (it.step(), it.followed()) == (stage.step, stage.wave))
    }

    /// A question about an input of the present stage goes on from there, and the stage's own question gets the same
    /// answer again. Any other starts a new chain.
    pub(in crate::view) fn before_command(&mut self, command: &debugger::RunCommand) {
        let is_impatient =
            matches!(command, debugger::RunCommand::WhoWrote(location) if self.arrive_at_answer(location));
        self.trace.question = None;
        let location = match command {
            debugger::RunCommand::WhoWrote(location) => location,
            debugger::RunCommand::Restart => return self.trace.stages.clear(),
            _ => return,
        };
        let stages = &self.trace.stages;
        let repeated = stages.iter().rposition(|stage| stage.location == *location && self.is_at(stage));
        let repeated = repeated.filter(|_| is_impatient || !self.trace.is_following_input);
        let followed = stages.iter().position(|stage| self.is_at(stage) && stage.has_input(location));
        // An answer leaves the run just before the write, from where a search would find the one before it.
        if repeated.is_some_and(|index| stages[index].origin.row.is_some())
            && let Ok(debugger) = &mut self.debugger
        {
            debugger.begin(debugger::RunCommand::Seek(debugger.step() + 1));
            debugger.advance(1);
        }
        self.trace.stages.truncate(repeated.or(followed.map(|index| index + 1)).unwrap_or(0));
        self.trace.question = self.debugger().ok().map(|debugger| (*location, debugger.step()));
    }

    /// Starts a new chain, from the end of the run.
    pub(in crate::view) fn ask_who_wrote_last(&mut self, location: Location) -> Result<(), Failure> {
        let end = self.begin_at_end(debugger::RunCommand::WhoWrote(location))?;
        (self.trace.stages, self.trace.question) = (Vec::new(), Some((location, end.unwrap_or(u64::MAX))));
        Ok(())
    }

    /// A value that the present answer is about is the one that its instruction writes. Before the first step nothing
    /// has inputs, so global memory is then taken at the end.
    pub(in crate::view) fn ask_for_inputs(&mut self, location: Location, is_at_end: bool) -> Result<(), Failure> {
        let (location, step) = self.debugger().map(|it| (location.canonical(it.machine()), it.step()))?;
        let stage = self.trace.stages.iter().rfind(|stage| stage.location == location && self.is_at(stage));
        let is_written_next = stage.is_some_and(|stage| stage.origin.row.is_some());
        let command = debugger::RunCommand::FindInputs(location, is_written_next);
        self.trace.question = None;
        if !is_written_next && (is_at_end || step == 0) && matches!(location, Location::Global { .. }) {
            return self.begin_at_end(command).map(drop);
        }
        self.debugger_mut().map(|debugger| debugger.begin(command))
    }

    /// Gives the end's step, if that is known.
    fn begin_at_end(&mut self, command: debugger::RunCommand) -> Result<Option<u64>, Failure> {
        let debugger = self.debugger()?;
        let end = debugger.is_end_known().then(|| debugger.furthest()).or(self.results.end(debugger));
        self.debugger_mut()?.begin_at_end(end, command);
        Ok(end)
    }

    /// A second click may come while the run is on its way from a snapshot to the first one's answer. That way is
    /// short, and a search from the middle of it would miss the write.
    fn arrive_at_answer(&mut self, location: &Location) -> bool {
        let (Some((asked, step)), Ok(debugger)) = (&self.trace.question, &mut self.debugger) else { return false };
        if asked != location || debugger.step() == *step || debugger.is_going_to_end() {
            return false;
        }
        while debugger.is_busy() {
            debugger.advance(u64::MAX);
        }
        self.after_command();
        true
    }

    pub(in crate::view) fn after_command(&mut self) {
        if let Some((location, _)) = self.trace.question.take()
            && let (Some(origin), Ok(debugger)) = (self.origin(), self.debugger())
        {
            let stage =
                TraceStage { location, origin, step: debugger.step(), wave: debugger.followed(), is_current: false };
            self.trace.stages.push(stage);
        }
    }
}

impl Handle for GetTrace {
    fn handle(self, session: &mut Session) -> Result<Vec<TraceStage>, Failure> {
        let view = |stage: &TraceStage| TraceStage { is_current: session.is_at(stage), ..stage.clone() };
        Ok(session.trace.stages.iter().map(view).collect())
    }
}

impl Handle for FollowInput {
    fn handle(self, session: &mut Session) -> Result<Progress, Failure> {
        session.trace.is_following_input = true;
        let progress = session.ask(Go { command: RunCommand::WhoWrote(self.location) });
        session.trace.is_following_input = false;
        progress
    }
}
