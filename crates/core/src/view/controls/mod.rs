//! The Controls, the timeline and the events.

pub(super) mod messages;
mod stop_message;

pub use self::messages::*;
use super::common::{locations, row_window};
use super::instruction::{sentence, types};
use super::pace::{FIRST_SLICE_MS, SLICE_MS};
use crate::api::ending::ending_at;
use crate::api::{CodeAddress, stops};
use crate::debugger::{self, Debugger, Edit};
use crate::machine::{self, Event, EventKind, WaveState};
use crate::text::serde_name;
use crate::view::*;

/// What [`Go`] does however long it takes: enough for any single step.
const FIRST_STEPS: u64 = 1 << 12;
/// Marks of one kind are more than one such part of the timeline apart, so that they do not overlap in a narrow window.
const TIMELINE_PARTS: u64 = 40;

impl Session {
    fn advance(&mut self, steps: u64, milliseconds: f64) -> Progress {
        let slice = self.slice(milliseconds);
        if let Ok(debugger) = &mut self.debugger
            && debugger.is_busy()
        {
            debugger.advance(steps.max(1));
            slice.run(debugger);
        }
        let progress = self.progress();
        if !progress.busy {
            self.after_command();
        }
        progress
    }

    fn progress(&self) -> Progress {
        let Ok(debugger) = &self.debugger else { return Progress::default() };
        let fraction = debugger.fraction().or_else(|| self.share_of_launch(debugger));
        Progress { busy: debugger.is_busy(), step: debugger.step(), fraction }
    }

    /// By its steps if the end is known, else by its waves once some have ended.
    fn share_of_launch(&self, debugger: &Debugger) -> Option<f32> {
        if debugger.is_end_known() || self.foreseen_end(debugger).is_some() {
            return Some(debugger.step() as f32 / self.timeline_end(debugger).max(1) as f32);
        }
        let machine = debugger.machine();
        let oldest = machine.resident_waves().map(|wave| wave.id).min().unwrap_or(0);
        let dispatches = machine.dispatch().index() as f32 + oldest as f32 / machine.wave_count() as f32;
        Some(dispatches / machine.dispatch_count() as f32).filter(|&share| share > 0.0)
    }

    /// Of the followed wave's next instruction or, while a crash dump is shown, of its wave's.
    pub(super) fn followed_pc(&self) -> Option<u64> {
        if let Some(site) = self.dump().and(self.dump_site()) {
            return Some(site.pc());
        }
        let debugger = self.debugger().ok()?;
        debugger.machine().wave(debugger.followed()).filter(|wave| wave.state() != WaveState::Ended).map(|wave| wave.pc)
    }

    /// The last step and the events of the run, where the checks have been there before the user.
    fn foreseen_end(&self, debugger: &Debugger) -> Option<&(u64, Vec<Event>)> {
        self.check.end.as_ref().filter(|(end, _)| !debugger.is_end_known() && *end > debugger.furthest())
    }

    fn timeline_end(&self, debugger: &Debugger) -> u64 {
        self.foreseen_end(debugger).map_or(debugger.furthest(), |(end, _)| *end)
    }

    /// How the run has ended and whose doing that was: the followed wave's, if it is one of those that stopped.
    fn ending(&self, debugger: &Debugger) -> Option<(u64, String)> {
        let (machine, followed) = (debugger.machine(), debugger.followed());
        let culprit = debugger.culprit()?;
        machine.message_about(followed).map(|own| (followed, own)).or_else(|| Some((culprit, machine.message()?)))
    }

    fn restart_message(&self, debugger: &Debugger) -> Option<String> {
        let is_fresh = debugger.furthest() == 0 && debugger.edits().is_empty();
        let edits = match Some(self.suspended_edits()).filter(|&count| count > 0 && is_fresh)? {
            1 => "Your edit belongs".into(),
            count => format!("Your {count} edits belong"),
        };
        Some(format!("This is a new run. {edits} to the code and launch as they were: Undo brings all back."))
    }

    fn explanation(&self, debugger: &Debugger, event: &Event) -> String {
        let dispatch = self.dispatch_starts(debugger).partition_point(|&start| start <= event.index);
        self.with_places(&debugger.machine().in_dispatch(dispatch, debugger.machine().explain(event)))
    }

    fn event_text(&self, debugger: &Debugger, event: &Event) -> String {
        let (text, place) = (self.explanation(debugger, event), self.whereabouts(CodeAddress::of_pc(event.pc)));
        if text.contains(&place) { text } else { format!("{text} ({place})") }
    }

    fn dispatch_starts<'a>(&'a self, debugger: &'a Debugger) -> &'a [u64] {
        self.foreseen_end(debugger).map_or(debugger.dispatch_starts(), |_| &self.check.dispatch_starts)
    }
}

impl Handle for GetStatus {
    fn handle(self, session: &mut Session) -> Result<Status, Failure> {
        let debugger = match session.debugger() {
            Ok(debugger) => debugger,
            Err(why) => {
                return Ok(Status { state: "not ready".into(), message: Some(why.message), ..Status::default() });
            }
        };
        let (machine, site) = (debugger.machine(), session.followed_pc().map(CodeAddress::of_pc));
        let state = match machine.status() {
            _ if debugger.is_busy() => "running".into(),
            machine::Status::Running if debugger.step() == 0 => "ready".into(),
            machine::Status::Running => "paused".into(),
            status => serde_name(status),
        };
        let (culprit, ending) = session.ending(debugger).unzip();
        let ending_at = ending_at(machine, culprit).filter(|_| debugger.stop_reason().is_none());
        let message = session.stop_message(debugger).or(ending.or_else(|| machine.message()));
        let message = message.map(|message| session.with_places(&message)).or_else(|| session.dump_message());
        let here = || site.filter(|_| message.is_some()).map(|site| session.link_to(site.pc()));
        let named_here = || here().filter(|link| message.as_ref().is_some_and(|it| it.contains(&link.label)));
        let message_place = ending_at.map(|(pc, calls)| session.link_in(pc, &calls)).or_else(named_here);
        Ok(Status {
            can_run: true,
            can_go_forward: debugger.can_go_forward(),
            can_go_back: debugger.step() > 0,
            has_lines: session.code.as_ref().is_ok_and(stops::has_lines),
            busy: debugger.is_busy(),
            step: debugger.step(),
            furthest: session.timeline_end(debugger),
            end_is_known: debugger.is_end_known() || session.foreseen_end(debugger).is_some(),
            state,
            is_failure: !matches!(machine.status(), machine::Status::Running | machine::Status::Completed),
            message: message.or_else(|| session.restart_message(debugger)),
            message_place,
            culprit,
            next: site.and_then(|site| machine.instruction_at(site.pc())).map(|next| sentence(&next)),
            warning: debugger.mismatch().map(|mismatch| mismatch.to_string()),
            wave: debugger.followed(),
            pc_row: site.and_then(|site| session.rows.row_of(site)),
            pc_line: site.and_then(|site| session.line_of(site)),
            pc_source: session.followed_place().map(|place| place.at),
        })
    }
}

impl Handle for Go {
    fn handle(self, session: &mut Session) -> Result<Progress, Failure> {
        use debugger::RunCommand as To;
        let command = match self.command {
            RunCommand::Restart => To::Restart,
            RunCommand::Step => To::Step,
            RunCommand::StepAll => To::StepAll,
            RunCommand::StepOver => To::StepOver,
            RunCommand::StepAllOver => To::StepAllOver,
            RunCommand::StepBack => To::StepBack,
            RunCommand::StepAllBack => To::StepAllBack,
            RunCommand::StepBy(kind) if session.code().is_ok_and(stops::has_lines) => To::StepBy(kind),
            RunCommand::StepBy(kind) => To::StepBy(StepKind { unit: StepUnit::Instruction, ..kind }),
            RunCommand::RunToNonFinite => {
                session.before_command(&To::Run(None));
                session.debugger_mut()?.begin_non_finite_search(types::float_format_of);
                return Ok(session.advance(FIRST_STEPS, FIRST_SLICE_MS));
            }
            RunCommand::WhoWroteLast(location) => {
                session.ask_who_wrote_last(location)?;
                return Ok(session.advance(FIRST_STEPS, FIRST_SLICE_MS));
            }
            RunCommand::FindInputs { location, is_at_end } => {
                session.ask_for_inputs(location, is_at_end)?;
                return Ok(session.advance(FIRST_STEPS, FIRST_SLICE_MS));
            }
            RunCommand::Run => To::Run(None),
            RunCommand::RunBack => To::RunBack,
            RunCommand::RunToRow(row) => To::Run(session.rows.site_from(row).map(CodeAddress::pc)),
            RunCommand::VisitRow(row) => To::Visit(
                session.rows.site_from(row).ok_or_else(|| Failure::new("There is no instruction here."))?.pc(),
            ),
            RunCommand::Seek(step) => To::Seek(step),
            RunCommand::WhoWrote(location) => To::WhoWrote(location.canonical(session.debugger()?.machine())),
        };
        session.before_command(&command);
        session.debugger_mut()?.begin(command);
        Ok(session.advance(FIRST_STEPS, FIRST_SLICE_MS))
    }
}

impl Handle for Advance {
    fn handle(self, session: &mut Session) -> Result<Progress, Failure> {
        Ok(session.advance(self.steps, SLICE_MS))
    }
}

impl Handle for Pause {
    fn handle(self, session: &mut Session) -> Result<(), Failure> {
        session.debugger_mut().into_iter().for_each(Debugger::pause);
        Ok(())
    }
}

impl Handle for GetTimeline {
    fn handle(self, session: &mut Session) -> Result<Vec<Mark>, Failure> {
        let Ok(debugger) = session.debugger() else { return Ok(Vec::new()) };
        let end = session.timeline_end(debugger);
        let events = session.foreseen_end(debugger).map_or(debugger.events(), |(_, events)| events);
        let gap = end / TIMELINE_PARTS;
        let mut traps: Vec<_> = events.iter().filter(|it| matches!(it.kind, EventKind::Trap(_))).collect();
        traps.dedup_by(|later, kept| later.index.abs_diff(kept.index) <= gap);
        let mut edits: Vec<_> = debugger.edits().iter().take_while(|edit| edit.0 <= end).collect();
        edits.dedup_by(|later, kept| later.0.abs_diff(kept.0) <= gap);

        let trap = |event: &Event| Mark {
            step: event.index,
            wave: Some(event.wave),
            kind: MarkKind::Trap,
            label: session.event_text(debugger, event),
        };
        let edit = |(step, edit): &(u64, Edit)| Mark {
            step: *step,
            wave: edit.wave(),
            kind: MarkKind::Edit,
            label: edit_text(session, debugger, edit),
        };
        let mut starts: Vec<_> = session.dispatch_starts(debugger).iter().zip(1..).collect();
        starts.dedup_by(|later, kept| later.0.abs_diff(*kept.0) <= gap);
        let start = |(&step, index)| Mark {
            step,
            wave: Some(0),
            kind: MarkKind::Dispatch,
            label: session.dispatch_label(debugger, index),
        };
        let findings = session.finding_marks(end, gap);
        Ok(starts
            .into_iter()
            .map(start)
            .chain(traps.into_iter().map(trap))
            .chain(edits.into_iter().map(edit))
            .chain(findings)
            .collect())
    }
}

fn edit_text(session: &Session, debugger: &Debugger, edit: &Edit) -> String {
    match edit {
        Edit::Set { location, value } => {
            format!("You set {} to {value:#x}", locations::label_of(debugger.machine(), *location))
        }
        Edit::Pc { wave, pc } => format!("You moved wave {wave} to {}", session.whereabouts(CodeAddress::of_pc(*pc))),
        Edit::HardwareRegister { name, value, .. } => format!("You set {name} to {value:#x}"),
        Edit::InjectTrap { wave, .. } => format!("You injected a trap into wave {wave}"),
        Edit::Resume { wave } => format!("You resumed wave {wave}"),
        Edit::DebuggerBit(on) => format!("You {} the debugger bit", if *on { "set" } else { "cleared" }),
    }
}

impl Handle for GetEvents {
    fn handle(self, session: &mut Session) -> Result<EventsView, Failure> {
        let Ok(debugger) = session.debugger() else { return Ok(EventsView::default()) };
        let view = |event: &Event| {
            let place = session.place_in(event.pc, &event.calls);
            let text = if place.is_some() {
                session.explanation(debugger, event)
            } else {
                session.event_text(debugger, event)
            };
            EventView { step: event.index, wave: event.wave, text, place }
        };
        let events = debugger.events();
        Ok(EventsView {
            total: events.len(),
            events: events[row_window(&self.rows, events.len())].iter().map(view).collect(),
        })
    }
}
