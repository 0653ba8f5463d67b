//! Places in the source that a program was compiled from, as JSON and as text.

use std::io::{self, Write};

use serde::Serialize;

use crate::api::source::Place;
use crate::api::{CodeAddress, Job};
use crate::object::debug::Frame;

#[derive(Serialize)]
pub struct FrameJson {
    column: u32,
    file: String,
    function: Option<String>,
    line: u32,
}

impl From<Frame> for FrameJson {
    fn from(Frame { function, file, line, column }: Frame) -> Self {
        Self { column, file: file.path.clone(), function: function.as_deref().map(String::from), line }
    }
}

/// Innermost first. Empty without debug information.
pub fn frames_json(job: &Job, at: CodeAddress) -> Vec<FrameJson> {
    job.sources().frames(at).into_iter().map(FrameJson::from).collect()
}

/// The line of source under a message, as a compiler shows it, if the file is at hand.
pub fn write_quote(place: Option<Place>, out: &mut dyn Write) -> io::Result<()> {
    let Some(place) = place else { return Ok(()) };
    place.quote.map_or(Ok(()), |quote| writeln!(out, "{:>5} | {quote}", place.frame.line))
}
