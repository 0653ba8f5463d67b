//! The Variables panel: the parameters and locals of one frame, by lane.

pub(super) mod messages;
mod rows;

pub use self::messages::*;
use self::rows::RowWriter;
use crate::debugger::{Debugger, Scope, StopReason, Verdict};
use crate::machine::{Cause, EventKind, Wave};
use crate::view::*;

fn absent(why: impl Into<String>) -> VariablesView {
    VariablesView { absent: Some(why.into()), ..VariablesView::default() }
}

fn culprit(debugger: &Debugger, wave: &Wave) -> Option<(usize, String)> {
    let (lane, why) = match (wave.present_trap().map(|trap| trap.cause), debugger.stop_reason()) {
        (Some(Cause::MemoryViolation { lane, .. }), _) => (lane, "faulted"),
        (_, Some(&StopReason::Breakpoint(Some(Verdict::Holds(lane))))) => (lane, "meets the condition"),
        (_, Some(StopReason::NonFinite(Some(found)))) => (found.lane, "gets the NaN or infinity"),
        // Whoever steps back from a fault is still after its lane.
        _ => (coming_fault(debugger), "will fault"),
    };
    Some((lane?.into(), why.into()))
}

fn coming_fault(debugger: &Debugger) -> Option<u8> {
    let (machine, events) = (debugger.machine(), debugger.events());
    let later = &events[events.partition_point(|event| event.index < debugger.step())..];
    let own = later.iter().find(|event| event.wave == debugger.followed());
    match own.filter(|event| machine.dispatch_of_step(event.index) == machine.dispatch().index())?.kind {
        EventKind::Trap(Cause::MemoryViolation { lane, .. }) => lane,
        _ => None,
    }
}

impl Handle for GetVariables {
    fn handle(self, session: &mut Session) -> Result<VariablesView, Failure> {
        let debugger = match session.debugger() {
            Ok(debugger) => debugger,
            Err(why) => return Ok(absent(why.message)),
        };
        let (machine, debug, stack) = (debugger.machine(), debugger.debug_info(), debugger.stack());
        if debug.is_empty() {
            return Ok(absent("This code has no debug information. Compile it with `-g` to see its variables."));
        }
        let (Some(wave), Some(frame)) = (machine.wave(debugger.followed()), stack.get(self.frame).or(stack.last()))
        else {
            return Ok(absent(format!("Wave {} has ended. Step back to see its variables.", debugger.followed())));
        };
        let FrameView { function, place, .. } = session.frame_view(frame);
        let title = function.map_or(place.clone(), |function| format!("{function} at {place}"));
        let scope = Scope { machine, debug, wave: &wave, frame: frame.index_at_pc };
        let variables = scope.variables();
        let why = match () {
            _ if frame.source.is_none() => Some("This instruction has no debug information."),
            _ if frame.is_caller => Some(
                "This function has made a call, which may have reused its registers. Step out, or back out, to see its \
                 variables.",
            ),
            _ if variables.is_empty() => Some("The debug information names no variable here."),
            _ if scope.exec() == 0 => Some("No lane is active."),
            _ => None,
        };
        if let Some(why) = why {
            return Ok(VariablesView { title, ..absent(why) });
        }
        let culprit = culprit(debugger, &wave).filter(|&(lane, _)| lane < scope.lane_count());
        let mut writer = RowWriter::new(&scope, &self, culprit.as_ref().map(|culprit| culprit.0));
        variables.iter().for_each(|variable| writer.add_variable(variable));
        Ok(VariablesView {
            title,
            is_optimised: scope.is_optimised(),
            lane_count: scope.lane_count(),
            exec: scope.exec(),
            culprit,
            ..writer.view
        })
    }
}
