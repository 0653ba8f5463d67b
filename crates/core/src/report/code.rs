//! What `disasm` and `asm` print. Their JSON has a line for each instruction, and is written as it goes.

use std::fmt::Write as _;
use std::io::{self, Write};

use super::error::problems;
use super::json::to_json;
use super::listing::write_listing;
use super::source::frames_json;
use super::stream::Stream;
use crate::api::{CodeAddress, CodePart, Job};
use crate::syntax::instruction::Substitutions;
use crate::syntax::{self, Severity};

/// The forms of a disassembly.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Style {
    /// With labels, and each instruction's address and words in a comment.
    Listing,
    /// With directives, descriptors and metadata: it assembles to the same program.
    Source,
    Json,
}

pub fn write_disassembly(job: &Job, style: Style, out: &mut dyn Write) -> io::Result<()> {
    match style {
        Style::Listing => write_listing(job.code.program(), &job.code.listing(), out),
        Style::Source => out.write_all(syntax::export(job.code.program()).as_bytes()),
        Style::Json => write_disassembly_json(job, Stream::new(out)),
    }
}

fn write_disassembly_json(job: &Job, mut stream: Stream<'_>) -> io::Result<()> {
    let listing = job.listing();
    let start = listing.row(0).map_or(0, |row| row.address);
    open_json(job, &mut stream);
    let mut text = String::new();
    for (index, row) in listing.rows().enumerate() {
        stream.open_entry(index, row.address - start, row.words());
        text.clear();
        let is_valid = row.print(&Substitutions::default(), &mut text);
        let _ = write!(stream.text, ",\"text\":{}", to_json(&text));
        if !is_valid {
            let _ = write!(stream.text, ",\"problem\":{}", to_json(&row.problem()));
        }
        if let Some(reading) = row.reading() {
            let _ = write!(stream.text, ",\"reading\":{}", to_json(&reading));
        }
        match frames_json(job, CodeAddress { part: CodePart::Program, address: row.address }) {
            frames if frames.is_empty() => stream.text.push_str(",\"source\":[]}"),
            frames => _ = write!(stream.text, ",\"source\":{}}}", to_json(&frames)),
        }
        stream.flush_if_full()?;
    }
    stream.text.push_str("]}\n");
    stream.flush()
}

fn open_json(job: &Job, stream: &mut Stream<'_>) {
    let (target, lanes) = (job.target(), job.wave().lanes());
    let _ = write!(stream.text, "{{\"target\":\"{target}\",\"wave\":{lanes},\"instructions\":[");
}

/// The good lines with their words, and every error.
pub fn write_assembly_json(job: &Job, out: &mut dyn Write) -> io::Result<()> {
    let (program, mut stream) = (job.code.program(), Stream::new(out));
    let start = program.code_start();
    open_json(job, &mut stream);
    let mut entry = |index, address: u64, bytes: &[u8], line: u32| {
        stream.open_entry(index, address - start, syntax::padded_words(bytes));
        let _ = write!(stream.text, ",\"line\":{line}}}");
        stream.flush_if_full()
    };
    for (index, line) in program.lines.iter().enumerate() {
        let bytes = program.bytes_at(line.address);
        entry(index, line.address, bytes.get(..line.size as usize).unwrap_or(bytes), line.line)?;
    }
    if program.lines.is_empty() {
        job.listing().rows().enumerate().try_for_each(|(index, row)| entry(index, row.address, row.bytes, 0))?;
    }
    let of = |severity| problems(job.code.loaded.problems.iter().filter(move |it| it.severity == severity));
    let [errors, warnings] = [Severity::Error, Severity::Warning].map(|severity| to_json(&of(severity)));
    let _ = writeln!(stream.text, "],\n\"errors\":{errors},\"warnings\":{warnings}}}");
    stream.flush()
}
