//! Call stacks, as JSON and for people to read.

use std::io::{self, Write};

use super::source::FrameJson;
use crate::api::{Job, stops};
use crate::debugger::{StackFrame, stack_at};
use crate::machine::CallStack;
use crate::text::{clipped, grouped, printable};

/// Of a deeper stack, the text has the innermost frames.
const MAX_FRAMES_IN_TEXT: usize = 24;
const MAX_NAME: usize = 200;

/// The frames of each call instruction, innermost first.
pub fn calls_json(job: &Job, calls: &CallStack) -> Vec<FrameJson> {
    let stack = calls.pcs().flat_map(|pc| stack_at(&job.code.program().debug, pc, std::iter::empty()));
    stack.filter_map(|frame| frame.source).map(FrameJson::from).collect()
}

/// The stack of an instruction that is in any call, inlined or not.
pub fn write_callers(job: &Job, pc: u64, calls: &CallStack, out: &mut dyn Write) -> io::Result<()> {
    let stack = stack_at(&job.code.program().debug, pc, calls.pcs());
    if stack.len() > 1 { write_frames(job, &stack, calls, out) } else { Ok(()) }
}

pub fn write_frames(job: &Job, stack: &[StackFrame], calls: &CallStack, out: &mut dyn Write) -> io::Result<()> {
    for (index, frame) in stack.iter().take(MAX_FRAMES_IN_TEXT).enumerate() {
        let function = stops::function_of(&job.code, frame).map(|name| format!("{} at ", clipped(&name, MAX_NAME)));
        let place = stops::place_of(frame).unwrap_or_else(|| job.code.whereabouts(frame.pc));
        let inlined = if frame.is_inlined { " (inlined)" } else { "" };
        writeln!(out, "  #{index} {}{inlined}", printable(&(function.unwrap_or_default() + &place)))?;
    }
    match stack.len().saturating_sub(MAX_FRAMES_IN_TEXT) + calls.left_out() {
        0 => Ok(()),
        more => writeln!(out, "  and {} more frames", grouped(more as u64)),
    }
}
