//! Why the last command ended where it did, in a sentence.

use crate::debugger::{Debugger, Location, NonFinite, NonFiniteKind, StopReason, Verdict};
use crate::machine::{Event, EventKind, WaveState};
use crate::syntax::instruction::text;
use crate::view::Session;
use crate::view::common::locations;
use crate::view::waves::state_view;

impl Session {
    pub(super) fn stop_message(&self, debugger: &Debugger) -> Option<String> {
        let (machine, followed) = (debugger.machine(), debugger.followed());
        Some(match *debugger.stop_reason()? {
            StopReason::Breakpoint(ref verdict) => {
                let condition = match verdict {
                    None | Some(Verdict::Holds(None)) => String::new(),
                    Some(Verdict::Holds(Some(lane))) => format!(" Its condition holds in lane {lane}."),
                    Some(Verdict::Unknown(why)) => format!(" Its condition cannot be tested here ({why})."),
                };
                format!("Wave {followed} is at the breakpoint at {}.{condition}", self.place_in_stack(debugger)?)
            }
            StopReason::NoCaller => format!("Wave {followed} is in no call to step out of."),
            StopReason::NonFinite(Some(found)) => self.non_finite_message(debugger, found)?,
            StopReason::NonFinite(None) => {
                let ending = machine.message().map(|message| format!(" {message}")).unwrap_or_default();
                format!("No NaN or infinity was produced on the way to the end of the run.{ending}")
            }
            StopReason::Watchpoint(location) => {
                format!("Stopped at a write to {} by wave {followed}.", locations::label_of(machine, location))
            }
            StopReason::Stuck(wave) => {
                let state = match machine.wave_state(wave)? {
                    WaveState::Ended => "has ended".into(),
                    state => format!("is {}", state_view(state).label()),
                };
                let is_trapped = machine.wave(wave).is_some_and(|it| it.present_trap().is_some());
                let is_own_trap = |it: &&Event| it.wave == wave && matches!(it.kind, EventKind::Trap(_));
                let instead = match machine.events().iter().rfind(is_own_trap).filter(|_| is_trapped) {
                    _ if wave != followed => format!(" Now following wave {followed}."),
                    Some(trap) if machine.events_left_out() == 0 => format!(" {}", machine.explain(trap)),
                    _ => String::new(),
                };
                format!("Wave {wave} {state}.{instead}")
            }
            StopReason::NoEarlierStep => format!("Wave {followed} has not run an instruction yet."),
            StopReason::Missed => format!("The run ended before wave {followed} came to that instruction."),
            StopReason::Origin(..) => self.origin()?.summary,
        })
    }

    fn non_finite_message(&self, debugger: &Debugger, found: NonFinite) -> Option<String> {
        let (machine, NonFinite { wave, registers, lane, kind, .. }) = (debugger.machine(), found);
        let what = match kind {
            NonFiniteKind::Nan => "a NaN",
            NonFiniteKind::Infinity { is_negative: true } => "minus infinity",
            NonFiniteKind::Infinity { .. } => "infinity",
        };
        let instruction = text(&machine.instruction_at(self.followed_pc()?)?);
        let result = locations::label_of(machine, Location::Register { wave, registers, lane });
        let place = self.place_in_stack(debugger)?;
        Some(format!("Wave {wave} is about to write {what} to {result}, with `{instruction}` at {place}."))
    }
}
