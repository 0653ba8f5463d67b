//! What `wavestep run` prints.

use std::io::{self, Write};

use serde::Serialize;

use super::json::{Hex, to_json};
use super::profile::{ProfileJson, profile_text};
use super::source::{FrameJson, frames_json, write_quote};
use super::stack;
use super::stop::{Stop, StopJson};
use super::{comparisons, events, output, waves};
use crate::analysis::{Finding, Unchecked};
use crate::api::check::masked_lanes;
use crate::api::ending::ending_at;
use crate::api::source::Place;
use crate::api::{CodeAddress, Job, PreparedLaunch, Run, RunOptions, Target, UsedRegisters, Warning, WarningKind};
use crate::machine::{Cause, Event, EventKind, Status, Stream};
use crate::sliced::at_once;
use crate::text::{grouped, printable, serde_name};

/// How many events a report for people lists.
const MAX_EVENTS_IN_TEXT: usize = 20;

/// A run that has ended or was interrupted, with what it was started from.
pub struct RunReport<'a> {
    pub job: &'a Job,
    pub plan: &'a PreparedLaunch,
    pub options: RunOptions,
    pub run: &'a Run,
    pub seconds: f64,
}

/// `waves` follows, if it was asked for.
#[derive(Serialize)]
struct RunJson<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    built_for: Option<&'a String>,
    comparisons: Vec<comparisons::ComparisonJson<'a>>,
    entry: Option<&'a String>,
    entry_address: Hex,
    events: Vec<EventJson>,
    #[serde(skip_serializing_if = "Option::is_none")]
    events_left_out: Option<u64>,
    findings: Vec<FindingJson>,
    instructions: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    message: Option<String>,
    output: Vec<output::PrintedJson<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    output_left_out: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    profile: Option<ProfileJson>,
    seconds: f64,
    status: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    stop: Option<StopJson>,
    target: Target,
    #[serde(skip_serializing_if = "Option::is_none")]
    unchecked: Option<Vec<UncheckedJson>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    warning: Option<String>,
    warnings: Vec<WarningJson>,
}

#[derive(Serialize)]
struct EventJson {
    #[serde(skip_serializing_if = "Option::is_none")]
    address: Option<Hex>,
    dispatch: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    flags: Option<Hex>,
    #[serde(skip_serializing_if = "Option::is_none")]
    id: Option<u8>,
    kind: &'static str,
    /// A memory violation has one, which is null for a scalar access.
    #[serde(skip_serializing_if = "Option::is_none")]
    lane: Option<Option<u8>>,
    line: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    m0: Option<Hex>,
    message: String,
    pc: Hex,
    source: Vec<FrameJson>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    stack: Vec<FrameJson>,
    step: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    value: Option<Hex>,
    wave: u64,
}

#[derive(Serialize)]
struct FindingJson {
    count: u64,
    cure: Vec<String>,
    deliberate: bool,
    dispatch: usize,
    kind: &'static str,
    line: Option<u32>,
    message: String,
    other_line: Option<u32>,
    other_pc: Option<Hex>,
    other_source: Vec<FrameJson>,
    pc: Hex,
    source: Vec<FrameJson>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    stack: Vec<FrameJson>,
    step: u64,
    wave: u64,
}

#[derive(Serialize)]
struct UncheckedJson {
    dispatch: usize,
    line: Option<u32>,
    message: &'static str,
    pc: Hex,
    rule: &'static str,
    source: Vec<FrameJson>,
    step: u64,
    wave: u64,
}

#[derive(Serialize)]
struct WarningJson {
    kind: WarningKind,
    line: Option<u32>,
    message: String,
    pc: Option<Hex>,
    source: Vec<FrameJson>,
}

impl RunReport<'_> {
    fn status(&self) -> String {
        match self.run.machine().status() {
            _ if self.run.is_stopped() => "stopped".into(),
            Status::Running => "interrupted".into(),
            status => serde_name(status),
        }
    }

    fn line(&self, pc: u64) -> Option<u32> {
        self.job.code.line_of(CodeAddress::of_pc(pc))
    }

    fn source(&self, pc: u64) -> Vec<FrameJson> {
        frames_json(self.job, CodeAddress::of_pc(pc))
    }

    fn used_registers(&self) -> UsedRegisters {
        at_once(UsedRegisters::of(&self.job.listing()))
    }

    pub fn write_json(&self, out: &mut dyn Write) -> io::Result<()> {
        let (job, run, machine) = (self.job, self.run, self.run.machine());
        let warning = |Warning { kind, pc, message }| WarningJson {
            kind,
            line: pc.and_then(|pc| self.line(pc)),
            message,
            pc: pc.map(Hex),
            source: pc.map(|pc| self.source(pc)).unwrap_or_default(),
        };
        let unchecked = |Unchecked { rule, message, pc, step, wave }| UncheckedJson {
            dispatch: machine.dispatch_of_step(step),
            line: self.line(pc),
            message,
            pc: Hex(pc),
            rule,
            source: self.source(pc),
            step,
            wave,
        };
        let last_kernel = job.code.program().kernel_at(CodeAddress::of_pc(machine.entry_address()).address);
        let report = to_json(&RunJson {
            built_for: job.code.loaded.built_for.as_ref(),
            comparisons: comparisons::json(run),
            entry: last_kernel.map(|kernel| &kernel.name).or(job.code.choice.entry.as_ref()),
            entry_address: Hex(machine.entry_address()),
            events: machine.events().iter().map(|event| self.event_json(event)).collect(),
            events_left_out: Some(machine.events_left_out()).filter(|&count| count > 0),
            findings: run.findings().iter().map(|finding| self.finding_json(finding)).collect(),
            instructions: run.instructions(),
            message: machine.message(),
            output: output::json(machine),
            output_left_out: Some(machine.output().left_out()).filter(|&count| count > 0),
            profile: job.profile(run).map(|profile| ProfileJson::new(job, &profile)),
            seconds: self.seconds,
            status: self.status(),
            stop: Stop::of(job, run).map(|stop| stop.json()),
            target: job.target(),
            unchecked: run.is_checked().then(|| run.unchecked().into_iter().map(unchecked).collect()),
            warning: run.mismatch().map(|mismatch| mismatch.to_string()),
            warnings: run.warnings().into_iter().map(warning).collect(),
        });
        if !self.options.keeps_registers {
            return writeln!(out, "{report}");
        }
        write!(out, "{},\"waves\":[", report.strip_suffix('}').unwrap_or_default())?;
        waves::write_json(machine, self.used_registers(), out)?;
        writeln!(out, "]}}")
    }

    fn finding_json(&self, finding: &Finding) -> FindingJson {
        FindingJson {
            count: finding.count,
            cure: finding.fix_lines(),
            deliberate: finding.is_deliberate(),
            dispatch: finding.dispatch,
            kind: finding.kind.name(),
            line: self.line(finding.pc),
            message: finding.message(&|pc| self.job.whereabouts(pc)),
            other_line: finding.other.and_then(|pc| self.line(pc)),
            other_pc: finding.other.map(Hex),
            other_source: finding.other.map(|pc| self.source(pc)).unwrap_or_default(),
            pc: Hex(finding.pc),
            source: self.source(finding.pc),
            stack: stack::calls_json(self.job, &finding.calls),
            step: finding.step,
            wave: finding.wave,
        }
    }

    fn event_json(&self, event: &Event) -> EventJson {
        let mut entry = EventJson {
            address: None,
            dispatch: self.run.machine().dispatch_of_step(event.index),
            flags: None,
            id: None,
            kind: event.kind.name(),
            lane: None,
            line: self.line(event.pc),
            m0: None,
            message: self.run.machine().explain(event),
            pc: Hex(event.pc),
            source: self.source(event.pc),
            stack: stack::calls_json(self.job, &event.calls),
            step: event.index,
            value: None,
            wave: event.wave,
        };
        match event.kind {
            EventKind::Trap(Cause::Trap { id }) => entry.id = Some(id),
            EventKind::Trap(Cause::MemoryViolation { address, lane }) => {
                (entry.address, entry.lane) = (Some(Hex(address)), Some(lane))
            }
            EventKind::Trap(Cause::Arithmetic { flags }) => entry.flags = Some(Hex(flags.into())),
            EventKind::Trap(_) => {}
            EventKind::Interrupt { m0 } => entry.m0 = Some(Hex(m0.into())),
            EventKind::QueueSignal { value } => entry.value = Some(Hex(value)),
        }
        entry
    }

    /// What kernels printed to standard error. [`Self::write_text`] starts with the rest.
    pub fn write_stderr(&self, out: &mut dyn Write) -> io::Result<()> {
        output::write(self.run.machine(), Stream::Stderr, out)
    }

    pub fn write_text(&self, out: &mut dyn Write) -> io::Result<()> {
        let machine = self.run.machine();
        output::write(machine, Stream::Stdout, out)?;
        if machine.output().left_out() > 0 {
            writeln!(out, "and {} more calls of printf", grouped(machine.output().left_out()))?;
        }
        let in_dispatch = |step, sentence| machine.in_dispatch(machine.dispatch_of_step(step), sentence);
        let at = |pc| self.job.whereabouts(pc);
        // For the machine's own sentences, which have the offset already.
        let briefly_at = |pc, place: &Option<Place>| place.as_ref().map_or_else(|| at(pc), Place::label);
        let groups = events::group(machine.events(), self.plan.has_builtin_handler());
        for group in groups.iter().take(MAX_EVENTS_IN_TEXT) {
            let place = self.job.sources().place_in(group.first.pc, &group.first.calls);
            writeln!(
                out,
                "{}: {}{}",
                briefly_at(group.first.pc, &place),
                printable(&in_dispatch(group.first.index, machine.explain(group.first))),
                group.repeats()
            )?;
            write_quote(place, out)?;
            stack::write_callers(self.job, group.first.pc, &group.first.calls, out)?;
        }
        let more = groups.iter().skip(MAX_EVENTS_IN_TEXT).map(|it| it.count).sum::<u64>() + machine.events_left_out();
        if more > 0 {
            writeln!(out, "and {} more events", grouped(more))?;
        }
        for Warning { pc, message, .. } in self.run.warnings() {
            let place = pc.and_then(|pc| self.job.place(pc));
            writeln!(
                out,
                "{}warning: {}",
                pc.map(|pc| briefly_at(pc, &place) + ": ").unwrap_or_default(),
                printable(&message)
            )?;
            write_quote(place, out)?;
        }
        let findings = self.run.findings();
        for finding in findings.iter().filter(|finding| !finding.is_deliberate()) {
            let (kind, pc, count, message) =
                (finding.kind.name(), finding.pc, finding.count, in_dispatch(finding.step, finding.message(&at)));
            let times = if count > 1 { format!(" ({} times)", grouped(count)) } else { String::new() };
            let place = self.job.sources().place_in(pc, &finding.calls);
            let label = place.as_ref().map(Place::label);
            writeln!(out, "{}: {kind}: {}{times}", self.job.whereabouts_in(pc, place.as_ref()), printable(&message))?;
            write_quote(place, out)?;
            let other = finding.other.filter(|_| finding.kind.is_race()).and_then(|pc| self.job.place(pc));
            write_quote(other.filter(|other| Some(other.label()) != label), out)?;
            stack::write_callers(self.job, pc, &finding.calls, out)?;
        }
        if let Some((pc, sentence)) = masked_lanes(&findings) {
            writeln!(out, "{}: note: {sentence}", at(pc))?;
        }
        for Unchecked { rule, message, pc, .. } in self.run.unchecked() {
            writeln!(out, "{}: not checked: {rule}: {message}", at(pc))?;
        }
        Stop::of(self.job, self.run).map_or(Ok(()), |stop| stop.write_text(out))?;
        if self.options.keeps_registers {
            waves::write_text(machine, self.used_registers(), out)?;
        }
        // A deadlock, say, is no event.
        let ending = ending_at(machine, None).filter(|(pc, _)| groups.iter().all(|group| group.first.pc != *pc));
        if let Some(place) = ending.and_then(|(pc, calls)| self.job.sources().place_in(pc, &calls)) {
            writeln!(out, "{}: the run ends here", place.label())?;
            write_quote(Some(place), out)?;
        }
        self.job.profile(self.run).map_or(Ok(()), |profile| write!(out, "{}", profile_text(self.job, &profile)))?;
        comparisons::write_text(self.run, out)?;
        let seconds = self.seconds;
        let reason = machine.message().map(|message| format!(": {}", printable(&message))).unwrap_or_default();
        writeln!(
            out,
            "{} after {} instructions ({seconds:.3} s){reason}",
            self.status(),
            grouped(self.run.instructions())
        )
    }
}
