//! What `disasm` and `asm` write. Text is streamed through one buffer, with no allocation for each instruction.

use std::fmt::Write as _;
use std::io::{self, Write};

use super::error::problems_json;
use super::{Error, Job, write_listing};
use crate::object::{self, Program};
use crate::session::text::{LOWER, push_hex};
use crate::syntax::instruction::Substitutions;
use crate::syntax::{self, Listing, Severity};

const FLUSH_BYTES: usize = 60 << 10;

/// The forms of a disassembly.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Style {
    /// With labels, and each instruction's address and words in a comment.
    Listing,
    /// With directives, descriptors and metadata: it assembles to the same program.
    Source,
    Json,
}

/// The forms of assembled code.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Output {
    Elf,
    Raw,
    Hex,
}

/// Text on its way out.
pub(super) struct Stream<'a> {
    pub text: String,
    out: &'a mut dyn Write,
}

impl<'a> Stream<'a> {
    pub fn new(out: &'a mut dyn Write) -> Self {
        Self { text: String::with_capacity(FLUSH_BYTES + 1024), out }
    }

    pub fn flush_if_full(&mut self) -> io::Result<()> {
        if self.text.len() >= FLUSH_BYTES { self.flush() } else { Ok(()) }
    }

    pub fn flush(&mut self) -> io::Result<()> {
        self.out.write_all(self.text.as_bytes())?;
        self.text.clear();
        Ok(())
    }

    /// Opens the JSON object of instruction `index`, up to its words.
    fn open_entry(&mut self, index: usize, offset: u64, words: impl Iterator<Item = u32>) {
        let _ = write!(self.text, "{}\n{{\"offset\":{offset},\"words\":[", if index == 0 { "" } else { "," });
        for (index, word) in words.enumerate() {
            self.text.push_str(if index == 0 { "\"0x" } else { ",\"0x" });
            push_hex(&mut self.text, word.into(), 8, LOWER);
            self.text.push('"');
        }
        self.text.push(']');
    }
}

impl Job {
    pub fn write_disassembly(&self, style: Style, out: &mut dyn Write) -> io::Result<()> {
        match style {
            Style::Listing => write_listing(self.code.program(), &self.code.listing(), out),
            Style::Source => out.write_all(syntax::export(self.code.program()).as_bytes()),
            Style::Json => self.write_disassembly_json(Stream::new(out)),
        }
    }

    fn write_disassembly_json(&self, mut stream: Stream<'_>) -> io::Result<()> {
        let listing = self.listing();
        let start = listing.row(0).map_or(0, |row| row.address);
        self.open_json(&mut stream);
        let mut text = String::new();
        for (index, row) in listing.rows().enumerate() {
            stream.open_entry(index, row.address - start, row.words());
            text.clear();
            let is_valid = row.print(&Substitutions::default(), &mut text);
            let _ = write!(stream.text, ",\"text\":{}", serde_json::json!(text));
            if !is_valid {
                let _ = write!(stream.text, ",\"problem\":{}", serde_json::json!(row.problem()));
            }
            if let Some(reading) = row.reading() {
                let _ = write!(stream.text, ",\"reading\":{}", serde_json::json!(reading));
            }
            stream.text.push('}');
            stream.flush_if_full()?;
        }
        stream.text.push_str("]}\n");
        stream.flush()
    }

    pub(crate) fn listing(&self) -> Listing {
        self.code.listing()
    }

    fn open_json(&self, stream: &mut Stream<'_>) {
        let (target, lanes) = (self.target(), self.wave().lanes());
        let _ = write!(stream.text, "{{\"target\":\"{target}\",\"wave\":{lanes},\"instructions\":[");
    }

    /// The good lines with their words, and every error.
    pub fn write_assembly_json(&self, out: &mut dyn Write) -> io::Result<()> {
        let (program, mut stream) = (self.code.program(), Stream::new(out));
        let start = program.code_start();
        self.open_json(&mut stream);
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
            self.listing().rows().enumerate().try_for_each(|(index, row)| entry(index, row.address, row.bytes, 0))?;
        }
        let of = |severity| problems_json(self.code.loaded.problems.iter().filter(move |it| it.severity == severity));
        let _ =
            writeln!(stream.text, "],\n\"errors\":{},\"warnings\":{}}}", of(Severity::Error), of(Severity::Warning));
        stream.flush()
    }

    pub fn assembled(&self, output: Output) -> Result<Vec<u8>, Error> {
        assembled(self.code.program(), output)
    }
}

pub(in crate::session) fn assembled(program: &Program, output: Output) -> Result<Vec<u8>, Error> {
    Ok(match output {
        Output::Elf => object::write_elf(program)?,
        Output::Raw => program.code_sections().map(|section| &section.bytes[..]).collect::<Vec<_>>().concat(),
        Output::Hex => hex(&Listing::new(program)).into_bytes(),
    })
}

/// One instruction to a line, ready for a C array.
fn hex(listing: &Listing) -> String {
    let mut text = String::new();
    for row in listing.rows() {
        for word in row.words() {
            text.push_str("0x");
            push_hex(&mut text, word.into(), 8, LOWER);
            text.push_str(", ");
        }
        text.pop();
        text.push('\n');
    }
    text
}
