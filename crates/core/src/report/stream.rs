//! Long output, streamed through one buffer with no allocation for each instruction.

use std::fmt::Write as _;
use std::io::{self, Write};

use crate::text::{LOWER, push_hex};

const FLUSH_BYTES: usize = 60 << 10;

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
    pub fn open_entry(&mut self, index: usize, offset: u64, words: impl Iterator<Item = u32>) {
        let _ = write!(self.text, "{}\n{{\"offset\":{offset},\"words\":[", if index == 0 { "" } else { "," });
        for (index, word) in words.enumerate() {
            self.text.push_str(if index == 0 { "\"0x" } else { ",\"0x" });
            push_hex(&mut self.text, word.into(), 8, LOWER);
            self.text.push('"');
        }
        self.text.push(']');
    }
}
