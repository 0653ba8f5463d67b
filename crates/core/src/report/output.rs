//! What kernels printed, for the terminal and as JSON.

use std::io::{self, Write};

use serde::Serialize;

use crate::machine::{Machine, Printed, Stream};
use crate::text::printable_lines;

#[derive(Serialize)]
pub(super) struct PrintedJson<'a> {
    dispatch: usize,
    lane: u8,
    step: u64,
    stream: Stream,
    text: &'a str,
    wave: u64,
}

pub(super) fn json(machine: &Machine) -> Vec<PrintedJson<'_>> {
    let calls = machine.output().calls().iter();
    calls
        .map(|&Printed { caller, lane, stream, ref text }| PrintedJson {
            dispatch: caller.dispatch,
            lane,
            step: caller.step,
            stream,
            text,
            wave: caller.wave,
        })
        .collect()
}

/// Writes one stream's texts so that they cannot command a terminal, and ends the last line.
pub(super) fn write(machine: &Machine, stream: Stream, out: &mut dyn Write) -> io::Result<()> {
    let text: String = machine.output().calls().iter().filter(|it| it.stream == stream).map(|it| &*it.text).collect();
    write!(out, "{}{}", printable_lines(&text), if text.is_empty() || text.ends_with('\n') { "" } else { "\n" })
}
