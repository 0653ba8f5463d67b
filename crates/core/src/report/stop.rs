//! Where `run --break` has stopped: the wave's stack and its variables.

use std::borrow::Cow;
use std::io::{self, Write};

use serde::Serialize;

use super::json::Hex;
use super::source::{FrameJson, write_quote};
use super::stack;
use crate::api::{Job, Run, stops};
use crate::debugger::{Arrival, Scope, Verdict, stack_at, stack_of};
use crate::machine::{Machine, Wave};
use crate::object::debug::Variable;
use crate::text::printable;

/// A variable's lanes are wrapped at this column.
const WIDTH: usize = 116;

pub struct Stop<'a> {
    job: &'a Job,
    machine: &'a Machine,
    wave: Cow<'a, Wave>,
    arrival: &'a Arrival,
}

#[derive(Serialize)]
pub struct StopJson {
    /// Why the breakpoint's condition could not be tested.
    #[serde(skip_serializing_if = "Option::is_none")]
    condition_error: Option<String>,
    /// The first in which the condition holds.
    #[serde(skip_serializing_if = "Option::is_none")]
    lane: Option<u8>,
    optimised: bool,
    pc: Hex,
    source: Vec<FrameJson>,
    stack: Vec<FrameJson>,
    variables: Vec<VariableJson>,
    wave: u64,
}

#[derive(Serialize)]
struct VariableJson {
    name: String,
    r#type: String,
    values: Vec<Option<String>>,
}

impl<'a> Stop<'a> {
    pub fn of(job: &'a Job, run: &'a Run) -> Option<Self> {
        let (machine, (wave, arrival)) = (run.machine(), run.stop()?);
        Some(Self { job, machine, wave: machine.wave(*wave)?, arrival })
    }

    fn scope(&self) -> Scope<'_> {
        let debug = &self.job.code.program().debug;
        Scope { machine: self.machine, debug, wave: &self.wave, frame: self.arrival.frame }
    }

    pub fn json(&self) -> StopJson {
        let scope = self.scope();
        let variable = |it: Variable| VariableJson { values: scope.texts(&it), name: it.name, r#type: it.ty.name };
        let frames = stack_at(scope.debug, self.wave.pc, std::iter::empty());
        let (lane, condition_error) = match self.arrival.verdict.clone() {
            Some(Verdict::Holds(lane)) => (lane, None),
            Some(Verdict::Unknown(why)) => (None, Some(why)),
            None => (None, None),
        };
        StopJson {
            condition_error,
            lane,
            optimised: scope.is_optimised(),
            pc: Hex(self.wave.pc),
            source: frames.into_iter().filter_map(|frame| frame.source).map(FrameJson::from).collect(),
            stack: stack::calls_json(self.job, &self.wave.calls),
            variables: scope.variables().into_iter().map(variable).collect(),
            wave: self.wave.id,
        }
    }

    pub fn write_text(&self, out: &mut dyn Write) -> io::Result<()> {
        let scope = self.scope();
        let frames = stack_of(scope.debug, &self.wave);
        let frames = frames.get(self.arrival.frame..).unwrap_or_default();
        let place = frames.first().and_then(stops::place_of).unwrap_or_else(|| self.job.code.whereabouts(self.wave.pc));
        let condition = match &self.arrival.verdict {
            None | Some(Verdict::Holds(None)) => String::new(),
            Some(Verdict::Holds(Some(lane))) => format!(" The condition holds in lane {lane}."),
            Some(Verdict::Unknown(why)) => format!(" The condition cannot be tested here ({}).", printable(why)),
        };
        let (wave, active, lanes) = (self.wave.id, scope.exec().count_ones(), scope.lane_count());
        writeln!(
            out,
            "{}: Wave {wave} is at the breakpoint, with {active} of {lanes} lanes active.{condition}",
            printable(&place)
        )?;
        let own = frames.first().and_then(|frame| self.job.sources().place_among(frame.source.as_slice()));
        write_quote(own, out)?;
        stack::write_frames(self.job, frames, &self.wave.calls, out)?;
        let variables = scope.variables();
        variables.iter().try_for_each(|variable| write_variable(&scope, variable, out))?;
        if scope.is_optimised() && !variables.is_empty() {
            writeln!(out, "  The code is optimised, so a value may be missing or stale.")?;
        }
        Ok(())
    }
}

/// Once if all active lanes agree. Otherwise each line starts with the number of its first lane, and `-` is inactive.
fn write_variable(scope: &Scope<'_>, variable: &Variable, out: &mut dyn Write) -> io::Result<()> {
    let text = |index| {
        let lane = scope.lane(index);
        scope.is_active(index).then(|| lane.text(&lane.locate(variable)).unwrap_or_else(|why| format!("<{why}>")))
    };
    let texts: Vec<_> = (0..scope.lane_count()).map(text).collect();
    let (name, ty) = (printable(&variable.name), printable(&variable.ty.name));
    let mut active = texts.iter().flatten();
    if let Some(first) = active.next().filter(|&first| active.all(|text| text == first)) {
        return writeln!(out, "  {name}: {ty} = {}", printable(first));
    }
    writeln!(out, "  {name}: {ty} =")?;
    let width = texts.iter().flatten().map(String::len).max().unwrap_or(1).min(WIDTH);
    let per_line = 1 << ((WIDTH - 12) / (width + 1)).clamp(1, 16).ilog2();
    for (index, line) in texts.chunks(per_line).enumerate().filter(|(_, line)| line.iter().any(Option::is_some)) {
        let cells: Vec<_> =
            line.iter().map(|it| format!("{:>width$}", printable(it.as_deref().unwrap_or("-")))).collect();
        writeln!(out, "    lane {:>2}: {}", index * per_line, cells.join(" "))?;
    }
    Ok(())
}
