//! The chain of answers to "who wrote this?", so that the user can return to one and follow another of its inputs.

use super::protocol::{Failure, GetTrace, Motion, TraceStage};
use super::{Handle, Session};

#[derive(Default)]
pub struct Trace {
    stages: Vec<TraceStage>,
    /// The motion under way ends at the next stage.
    is_awaited: bool,
}

impl Session {
    fn is_at(&self, stage: &TraceStage) -> bool {
        self.debugger().is_ok_and(|it| !it.is_busy() && (it.step(), it.followed()) == (stage.step, stage.wave))
    }

    /// A question about an input of the present stage goes on from there. Any other starts a new chain.
    pub(super) fn before_motion(&mut self, motion: &Motion) {
        self.trace.is_awaited = matches!(motion, Motion::WhoWrote(_));
        let kept = match motion {
            Motion::WhoWrote(place) => {
                let has_input = |stage: &TraceStage| stage.origin.inputs.iter().any(|input| input.place == *place);
                self.trace.stages.iter().position(|it| self.is_at(it) && has_input(it)).map_or(0, |index| index + 1)
            }
            Motion::Restart => 0,
            _ => return,
        };
        self.trace.stages.truncate(kept);
    }

    pub(super) fn after_motion(&mut self) {
        if std::mem::take(&mut self.trace.is_awaited)
            && let (Some(origin), Ok(debugger)) = (self.origin(), self.debugger())
        {
            let stage = TraceStage { origin, step: debugger.step(), wave: debugger.followed(), is_current: false };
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
