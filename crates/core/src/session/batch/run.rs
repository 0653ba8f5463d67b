//! A run from start to finish, and its report.

use std::io::{self, Write};

use serde_json::{Value, json};

use super::{Error, Job, clipped, events, grouped, printable, waves};
use crate::analysis::checks::Kind;
use crate::analysis::{Checker, Finding, Unchecked};
use crate::debugger::{Cursor, Mismatch, Recording};
use crate::machine::{Cause, Event, EventKind, Machine, Pause, RegionKind, Status};
use crate::object::{Kernel, demangle};
use crate::session::launch_form;
use crate::session::rows::{Part, Rows, Site, Used};
use crate::session::start::small_grid;
use crate::session::text::serde_name;

/// What `--registers` may keep of ended waves.
const MAX_REGISTER_BYTES: usize = 1 << 30;
/// How many events a report for people lists.
const MAX_EVENTS_IN_TEXT: usize = 20;
const MAX_NAME: usize = 200;

/// What a run may report besides its outcome, at a cost.
#[derive(Clone, Copy, Debug, Default)]
pub struct Extras {
    pub reports_registers: bool,
    pub checks: bool,
}

pub struct Run<'a> {
    job: &'a Job,
    cursor: Cursor,
    /// What a link's author did to the run, and whether its step is still ahead.
    recording: Recording,
    is_replaying: bool,
    mismatch: Option<Mismatch>,
    checker: Option<Checker>,
    reports_registers: bool,
    has_builtin_handler: bool,
}

/// What a run shows even without the checks, though it is no fault on hardware.
pub(crate) struct Oddity {
    kind: &'static str,
    pc: Option<u64>,
    pub message: String,
}

impl Job {
    /// The launch that a run would use, as the text of a launch file.
    pub fn launch_text(&self) -> Result<String, Error> {
        let Value::Object(mut keys) = json!(self.plan()?.launch) else { return Ok(String::new()) };
        keys.extend(self.kernel().map(|kernel| ("entry".into(), kernel.name.clone().into())));
        Ok(launch_form::pretty(&keys))
    }

    pub fn has_launch(&self) -> bool {
        self.setup.document.launch.is_some()
    }

    /// Says which kernel runs, if there are several and nobody chose.
    pub fn default_entry(&self) -> Option<String> {
        let (count, is_chosen) = (self.code.program().kernels.len(), self.code.choice.entry.is_some());
        let name = demangle(&self.kernel().filter(|_| count > 1 && !is_chosen)?.name);
        Some(format!("the first of {count} kernels runs: {}", clipped(&name, MAX_NAME)))
    }

    fn kernel(&self) -> Option<&Kernel> {
        self.code.program().kernel_at(self.code.loaded.entry)
    }

    pub fn start(&self, Extras { reports_registers, checks }: Extras) -> Result<Run<'_>, Error> {
        let document = &self.setup.document;
        let kept = if reports_registers { MAX_REGISTER_BYTES } else { 0 };
        let plan = self.plan()?;
        let machine = plan.start(document, &self.code, kept)?;
        Ok(Run {
            job: self,
            checker: checks.then(|| Checker::new(&machine)),
            cursor: Cursor::new(machine),
            recording: document.run.clone().in_order(),
            is_replaying: document.run.hash.is_some(),
            mismatch: None,
            reports_registers,
            has_builtin_handler: plan.has_builtin_handler(),
        })
    }
}

pub(super) fn hex(value: impl Into<u64>) -> Value {
    format!("{:#x}", value.into()).into()
}

impl Run<'_> {
    pub(crate) fn machine(&self) -> &Machine {
        &self.cursor.machine
    }

    /// Runs at most this many instructions, and says whether there are more.
    pub fn advance(&mut self, budget: u64) -> bool {
        let goal = if self.is_replaying { self.recording.step } else { u64::MAX };
        let limit = self.instructions().saturating_add(budget).min(goal);
        let pause = match &mut self.checker {
            Some(checker) => self.cursor.check(&self.recording, limit, checker),
            None => self.cursor.run(&self.recording, limit, &[], None),
        };
        let has_more = pause == Pause::Budget;
        if self.is_replaying && (!has_more || limit == goal) {
            (self.is_replaying, self.mismatch) = (false, self.recording.compare(self.machine()));
        }
        has_more
    }

    pub fn instructions(&self) -> u64 {
        self.cursor.step()
    }

    pub fn is_completed(&self) -> bool {
        self.machine().status() == Status::Completed
    }

    pub fn warning(&self) -> Option<String> {
        self.mismatch.map(|mismatch| mismatch.to_string())
    }

    pub fn buffer_names(&self) -> Vec<String> {
        let buffers = self.machine().regions().filter(|region| region.kind == RegionKind::Buffer);
        buffers.map(|region| region.name.to_string()).collect()
    }

    pub fn buffer(&self, name: &str) -> Option<Vec<u8>> {
        self.machine().buffer(name)
    }

    fn status(&self) -> String {
        match self.machine().status() {
            Status::Running => "interrupted".into(),
            status => serde_name(status),
        }
    }

    fn line(&self, pc: u64) -> Option<u32> {
        let site = Some(Site::of_pc(pc)).filter(|site| site.part == Part::Program)?;
        self.job.code.program().line_at(site.address)
    }

    fn whereabouts(&self, pc: u64) -> String {
        match (self.line(pc), Site::of_pc(pc)) {
            (Some(line), _) => format!("line {line}"),
            (None, Site { part: Part::Program, address }) => format!("offset {address:#x}"),
            (None, Site { address, .. }) => format!("offset {address:#x} of the trap handler"),
        }
    }

    fn used_registers(&self) -> Used {
        Rows::new(self.job.listing(), None).used()
    }

    fn finding_json(&self, finding: &Finding) -> Value {
        json!({
            "kind": finding.kind.name(),
            "pc": hex(finding.pc),
            "line": self.line(finding.pc),
            "other_pc": finding.other.map(hex),
            "other_line": finding.other.and_then(|pc| self.line(pc)),
            "count": finding.count,
            "wave": finding.wave,
            "step": finding.step,
            "cure": finding.cure_lines(),
            "message": finding.message(&|pc| self.whereabouts(pc)),
        })
    }

    fn findings(&self) -> Vec<Finding> {
        self.checker.iter().flat_map(Checker::findings).collect()
    }

    pub(crate) fn oddities(&self) -> Vec<Oddity> {
        let machine = self.machine();
        let small = small_grid(machine.grid()).map(|message| Oddity { kind: "small_grid", pc: None, message });
        let is_found = |pc| self.findings().iter().any(|finding| finding.pc == pc && finding.kind == Kind::OutOfRange);
        let overrun = machine.lds_overrun().filter(|overrun| !is_found(overrun.pc)).map(|overrun| Oddity {
            kind: "past_lds",
            pc: Some(overrun.pc),
            message: machine.explain_overrun(overrun),
        });
        small.into_iter().chain(overrun).collect()
    }

    fn unchecked(&self) -> &[Unchecked] {
        self.checker.as_ref().map_or(&[], Checker::unchecked)
    }

    fn unchecked_json(&self, &Unchecked { rule, message, pc, step, wave }: &Unchecked) -> Value {
        json!({"rule": rule, "pc": hex(pc), "line": self.line(pc), "wave": wave, "step": step, "message": message})
    }

    pub fn write_json(&self, seconds: f64, out: &mut dyn Write) -> io::Result<()> {
        let machine = self.machine();
        let oddity = |Oddity { kind, pc, message }| {
            let line = pc.and_then(|pc| self.line(pc));
            json!({"kind": kind, "pc": pc.map(hex), "line": line, "message": message})
        };
        let mut report = json!({
            "status": self.status(),
            "target": self.job.target(),
            "entry": self.job.kernel().map(|kernel| &kernel.name).or(self.job.code.choice.entry.as_ref()),
            "instructions": self.instructions(),
            "seconds": seconds,
            "entry_address": hex(machine.entry_address()),
            "events": machine.events().iter().map(|event| self.event_json(event)).collect::<Value>(),
            "findings": self.findings().iter().map(|finding| self.finding_json(finding)).collect::<Value>(),
            "warnings": self.oddities().into_iter().map(oddity).collect::<Value>(),
        });
        for (key, text) in [
            ("message", machine.message()),
            ("warning", self.warning()),
            ("built_for", self.job.code.loaded.built_for.clone()),
        ] {
            if let Some(text) = text {
                report[key] = text.into();
            }
        }
        if self.checker.is_some() {
            report["unchecked"] = self.unchecked().iter().map(|it| self.unchecked_json(it)).collect();
        }
        if machine.events_left_out() > 0 {
            report["events_left_out"] = machine.events_left_out().into();
        }
        if !self.reports_registers {
            return writeln!(out, "{report}");
        }
        write!(out, "{},\"waves\":[", report.to_string().strip_suffix('}').unwrap_or_default())?;
        waves::write_json(machine, self.used_registers(), out)?;
        writeln!(out, "]}}")
    }

    fn event_json(&self, event: &Event) -> Value {
        let mut entry = json!({
            "kind": event.kind.name(),
            "wave": event.wave,
            "pc": hex(event.pc),
            "step": event.index,
            "line": self.line(event.pc),
            "message": self.machine().explain(event),
        });
        match event.kind {
            EventKind::Trap(Cause::Trap { id }) => entry["id"] = id.into(),
            EventKind::Trap(Cause::MemoryViolation { address, lane }) => {
                (entry["address"], entry["lane"]) = (hex(address), lane.into())
            }
            EventKind::Trap(Cause::Arithmetic { flags }) => entry["flags"] = hex(flags),
            EventKind::Trap(_) => {}
            EventKind::Interrupt { m0 } => entry["m0"] = hex(m0),
            EventKind::QueueSignal { value } => entry["value"] = hex(value),
        }
        entry
    }

    pub fn write_text(&self, seconds: f64, out: &mut dyn Write) -> io::Result<()> {
        let machine = self.machine();
        let at = |pc| self.whereabouts(pc);
        let groups = events::group(machine.events(), self.has_builtin_handler);
        for group in groups.iter().take(MAX_EVENTS_IN_TEXT) {
            writeln!(out, "{}: {}{}", at(group.first.pc), printable(&machine.explain(group.first)), group.repeats())?;
        }
        let more = groups.iter().skip(MAX_EVENTS_IN_TEXT).map(|it| it.count).sum::<u64>() + machine.events_left_out();
        if more > 0 {
            writeln!(out, "and {} more events", grouped(more))?;
        }
        for Oddity { pc, message, .. } in self.oddities() {
            writeln!(out, "{}warning: {}", pc.map(|pc| at(pc) + ": ").unwrap_or_default(), printable(&message))?;
        }
        for finding in self.findings() {
            let (kind, pc, count, message) = (finding.kind.name(), finding.pc, finding.count, finding.message(&at));
            let times = if count > 1 { format!(" ({} times)", grouped(count)) } else { String::new() };
            writeln!(out, "{}: {kind}: {}{times}", at(pc), printable(&message))?;
        }
        for Unchecked { rule, message, pc, .. } in self.unchecked() {
            writeln!(out, "{}: not checked: {rule}: {message}", at(*pc))?;
        }
        if self.reports_registers {
            waves::write_text(machine, self.used_registers(), out)?;
        }
        let reason = machine.message().map(|message| format!(": {}", printable(&message))).unwrap_or_default();
        writeln!(out, "{} after {} instructions ({seconds:.3} s){reason}", self.status(), grouped(self.instructions()))
    }
}
