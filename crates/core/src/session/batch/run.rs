//! A run from start to finish, and its report.

use std::io::{self, Write};

use serde_json::{Map, Value, json};

use super::{Error, Job, grouped, printable};
use crate::analysis::{Checker, Finding};
use crate::debugger::{Cursor, Mismatch, Recording};
use crate::isa::{File, Registers, scalar};
use crate::machine::launch::{DEFAULT_MAX_INSTRUCTIONS, Integer};
use crate::machine::{Cause, Event, EventKind, Machine, Observer, Pause, RegionKind, Status, Wave, WaveState};
use crate::session::rows::{Part, Rows, Site};
use crate::session::start::Plan;
use crate::session::text::serde_name;

/// What `--registers` may keep of ended waves.
const MAX_REGISTER_BYTES: usize = 1 << 30;
/// How many events a report for people lists.
const MAX_EVENTS_IN_TEXT: usize = 20;

pub struct Run<'a> {
    job: &'a Job,
    cursor: Cursor,
    /// What a link's author did to the run, and whether its step is still ahead.
    recording: Recording,
    is_replaying: bool,
    mismatch: Option<Mismatch>,
    checker: Option<Checker>,
    reports_registers: bool,
}

impl Job {
    pub fn start(&self, reports_registers: bool, checks: bool) -> Result<Run<'_>, Error> {
        let document = &self.setup.document;
        let mut plan = Plan::new(document, &self.code)?;
        if !self.setup.has_own_launch {
            // A link cannot raise the limit: only a launch file of the user's own can.
            plan.launch.max_instructions.take_if(|Integer(limit)| *limit > DEFAULT_MAX_INSTRUCTIONS);
        }
        let machine = plan.start(document, &self.code, if reports_registers { MAX_REGISTER_BYTES } else { 0 })?;
        Ok(Run {
            job: self,
            checker: checks.then(|| Checker::new(&machine)),
            cursor: Cursor::new(machine),
            recording: document.run.clone().in_order(),
            is_replaying: document.run.hash.is_some(),
            mismatch: None,
            reports_registers,
        })
    }
}

fn hex(value: impl Into<u64>) -> Value {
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
        let observer = self.checker.as_mut().map(|checker| checker as &mut dyn Observer);
        let has_more = self.cursor.run(&self.recording, limit, &[], observer) == Pause::Budget;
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
        self.line(pc).map_or(format!("{pc:#x}"), |line| format!("line {line}"))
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

    /// The waves whose registers are known, each with the registers to report.
    fn each_wave(&self, mut report: impl FnMut(&Wave, Vec<(String, Vec<u64>)>) -> io::Result<()>) -> io::Result<()> {
        let (machine, used) = (self.machine(), Rows::new(self.job.listing(), None).used());
        let dispatched =
            (0..machine.wave_count()).take_while(|&wave| machine.wave_state(wave) != Some(WaveState::Pending));
        dispatched
            .filter_map(|wave| machine.wave(wave))
            .try_for_each(|wave| report(&wave, registers(&wave, used.vgprs, used.agprs)))
    }

    pub fn write_json(&self, seconds: f64, out: &mut dyn Write) -> io::Result<()> {
        let machine = self.machine();
        let mut report = json!({
            "status": self.status(),
            "target": self.job.target(),
            "instructions": self.instructions(),
            "seconds": seconds,
            "entry_address": hex(machine.entry_address()),
            "events": machine.events().iter().map(|event| self.event_json(event)).collect::<Value>(),
            "findings": self.findings().iter().map(|finding| self.finding_json(finding)).collect::<Value>(),
        });
        for (key, text) in [("message", machine.message()), ("warning", self.warning())] {
            text.into_iter().for_each(|text| report[key] = text.into());
        }
        if machine.events_left_out() > 0 {
            report["events_left_out"] = machine.events_left_out().into();
        }
        if !self.reports_registers {
            return writeln!(out, "{report}");
        }
        // Waves are written one at a time: all of them may not fit in memory as JSON.
        write!(out, "{},\"waves\":[", report.to_string().strip_suffix('}').unwrap_or_default())?;
        let mut separator = "";
        self.each_wave(|wave, registers| {
            write!(out, "{}\n{}", std::mem::replace(&mut separator, ","), wave_json(wave, registers))
        })?;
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
        for event in machine.events().iter().take(MAX_EVENTS_IN_TEXT) {
            writeln!(out, "{}: {}", at(event.pc), printable(&machine.explain(event)))?;
        }
        if machine.events().len() > MAX_EVENTS_IN_TEXT {
            writeln!(
                out,
                "and {} more events",
                (machine.events().len() - MAX_EVENTS_IN_TEXT) as u64 + machine.events_left_out()
            )?;
        }
        for finding in self.findings() {
            let (kind, pc, count, message) = (finding.kind.name(), finding.pc, finding.count, finding.message(&at));
            let times = if count > 1 { format!(" ({} times)", grouped(count)) } else { String::new() };
            writeln!(out, "{}: {kind}: {}{times}", at(pc), printable(&message))?;
        }
        if self.reports_registers {
            self.each_wave(|wave, registers| write_wave(wave, &registers, out))?;
        }
        let reason = machine.message().map(|message| format!(": {}", printable(&message))).unwrap_or_default();
        writeln!(out, "{} after {} instructions ({seconds:.3} s){reason}", self.status(), grouped(self.instructions()))
    }
}

/// Each register's name and its value or lanes. Vector registers go as far as the code names or the wave wrote them.
fn registers(wave: &Wave, vgprs: u16, agprs: u16) -> Vec<(String, Vec<u64>)> {
    let (file, family) = (&wave.registers, wave.registers.family());
    let ttmps = Registers::scalar(scalar::TTMP0, if family.generation() < 9 { 12 } else { 16 });
    let named = ["m0", "scc", "vcc", "exec", "flat_scratch"].into_iter().filter_map(Registers::by_name);
    let scalars = Registers::scalar(0, family.sgprs()).each().chain(ttmps.each()).chain(named);
    let vectors = [(File::Vector, vgprs.max(1)), (File::Accumulator, agprs)].into_iter();
    let vectors = vectors
        .flat_map(|(kind, named)| Registers { file: kind, first: 0, count: named.max(file.allocated(kind)) }.each());
    let values = |registers: Registers| {
        let lanes = if registers.file == File::Scalar { 1 } else { file.lane_count() };
        (registers.to_string(), (0..lanes).map(|lane| wave.value(registers, lane)).collect())
    };
    let hardware = wave.hardware_registers().into_iter().map(|(name, value)| (name.to_string(), vec![value.into()]));
    scalars.map(values).chain(hardware).chain(vectors.map(values)).collect()
}

fn wave_json(wave: &Wave, registers: Vec<(String, Vec<u64>)>) -> Value {
    let value =
        |lanes: Vec<u64>| if let [scalar] = lanes[..] { hex(scalar) } else { lanes.into_iter().map(hex).collect() };
    let registers: Map<_, _> = registers.into_iter().map(|(name, lanes)| (name, value(lanes))).collect();
    json!({"wave": wave.id, "state": wave.state(), "pc": hex(wave.pc), "registers": registers})
}

fn write_wave(wave: &Wave, registers: &[(String, Vec<u64>)], out: &mut dyn Write) -> io::Result<()> {
    writeln!(out, "wave {} {} at {:#x}; registers not listed are 0", wave.id, serde_name(wave.state()), wave.pc)?;
    for (name, lanes) in registers.iter().filter(|(_, lanes)| lanes.iter().any(|&lane| lane != 0)) {
        for (row, lanes) in lanes.chunks(8).enumerate() {
            let values: String = lanes.iter().map(|lane| format!(" {lane:08x}")).collect();
            writeln!(out, "  {:<14}{values}", if row == 0 { name.clone() } else { format!("  [{}]", 8 * row) })?;
        }
    }
    Ok(())
}
