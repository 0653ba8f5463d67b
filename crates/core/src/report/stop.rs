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
use crate::object::debug::{Shape, Value, Variable};
use crate::text::printable;

/// A variable's lanes are wrapped at this column.
const WIDTH: usize = 116;
/// Structures are opened so many levels deep, unless they have more members than this.
const MAX_LEVELS: usize = 2;
const MAX_MEMBERS: usize = 16;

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
        for variable in &variables {
            let values: Vec<_> = (0..lanes).map(|lane| scope.lane(lane).locate(variable)).collect();
            write_value(&scope, &variable.name, &values, MAX_LEVELS, out)?;
        }
        if scope.is_optimised() && !variables.is_empty() {
            writeln!(out, "  The code is optimised, so a value may be missing or stale.")?;
        }
        Ok(())
    }
}

/// A structure that differs between lanes is written member by member.
fn write_value(scope: &Scope<'_>, name: &str, values: &[Value], levels: usize, out: &mut dyn Write) -> io::Result<()> {
    let text = |(lane, value): (usize, &Value)| {
        scope.is_active(lane).then(|| scope.lane(lane).text(value).unwrap_or_else(|why| format!("<{why}>")))
    };
    let texts: Vec<_> = values.iter().enumerate().map(text).collect();
    let (name, ty) = (printable(name), printable(&values[0].ty.name));
    let mut active = texts.iter().flatten();
    if let Some(first) = active.next().filter(|&first| active.all(|text| text == first)) {
        return writeln!(out, "  {name}: {ty} = {}", printable(first));
    }
    if let Shape::Record { members } = &values[0].ty.shape
        && levels > 0
        && members.len() <= MAX_MEMBERS
    {
        return members.iter().zip(0..).try_for_each(|(member, index)| {
            let parts = values.iter().enumerate().map(|(lane, value)| Some(scope.lane(lane).child(value, index)?.1));
            let Some(parts) = parts.collect::<Option<Vec<_>>>() else { return Ok(()) };
            write_value(scope, &format!("{name}.{}", member.name), &parts, levels - 1, out)
        });
    }
    // Each line starts with the number of its first lane, and `-` is an inactive one.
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
