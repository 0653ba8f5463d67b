//! A disassembly with labels, and each instruction's address and words in a comment.

use std::fmt::Write as _;
use std::io::{self, Write};

use rustc_hash::FxHashMap;

use super::stream::Stream;
use crate::isa::Instruction;
use crate::object::Program;
use crate::syntax::instruction::Substitutions;
use crate::syntax::{Listing, Row, is_name_byte};
use crate::text::{UPPER, printable, push_hex};

/// Where comments start, counting from after the tab.
const COMMENT_COLUMN: usize = 58;
const REMEMBERED_BYTES: usize = 4 << 20;

pub(crate) fn write_listing(program: &Program, listing: &Listing, out: &mut dyn Write) -> io::Result<()> {
    let mut stream = Stream::new(out);
    let _ = writeln!(stream.text, "\t.amdgcn_target \"amdgcn-amd-amdhsa--{}\"", program.target);
    let mut labels = listing.labels().iter().peekable();
    let mut lines = Lines::default();
    for row in listing.rows() {
        while let Some((_, name)) = labels.next_if(|label| label.0 <= row.address) {
            let mark = if is_plain_name(name) { "" } else { "// " };
            let _ = writeln!(stream.text, "{mark}{}:", printable(name));
        }
        let (before, after) = lines.around_address(listing, &row);
        stream.text.push_str(before);
        push_hex(&mut stream.text, row.address, 12, UPPER);
        stream.text.push_str(after);
        stream.flush_if_full()?;
    }
    stream.flush()
}

/// Whether the assembler would read it back as a label and nothing else.
fn is_plain_name(name: &str) -> bool {
    name.bytes().all(is_name_byte) && name.starts_with(|first: char| !first.is_ascii_digit())
}

/// Large code repeats most of its instructions many times, so each is checked and printed once.
#[derive(Default)]
struct Lines {
    text: String,
    /// By instruction and VGPR-MSB mode: where its line starts, where its address goes, and where it ends.
    known: FxHashMap<(Instruction, u8), [usize; 3]>,
}

impl Lines {
    fn around_address(&mut self, listing: &Listing, row: &Row<'_>) -> (&str, &str) {
        let key = row.decoded.ok().map(|instruction| (instruction, row.vgpr_msb));
        let places = key.and_then(|key| self.known.get(&key).copied()).unwrap_or_else(|| {
            let places = self.add(listing, row);
            // A branch's label depends on where it stands.
            self.known.extend(key.filter(|_| row.branch_target().is_none()).map(|key| (key, places)));
            places
        });
        let [start, middle, end] = places;
        (&self.text[start..middle], &self.text[middle..end])
    }

    fn add(&mut self, listing: &Listing, row: &Row<'_>) -> [usize; 3] {
        const PADDING: &str = "                                                          ";
        if self.text.len() > REMEMBERED_BYTES {
            self.text.clear();
            self.known.clear();
        }
        let text = &mut self.text;
        let start = text.len();
        text.push('\t');
        let branch = row.branch_target().and_then(|target| listing.labels_at(target).find(|name| is_plain_name(name)));
        row.show(&Substitutions { branch, vgpr_msb: row.vgpr_msb, ..Default::default() }, text);
        text.push_str(&PADDING[..(COMMENT_COLUMN + 1).saturating_sub(text.len() - start)]);
        text.push_str(" // ");
        let middle = text.len();
        text.push(':');
        for word in row.words() {
            text.push(' ');
            push_hex(text, word.into(), 8, UPPER);
        }
        let remark = row.instruction().map_or_else(|| row.problem(), |it| it.flaw().map(|flaw| flaw.to_string()));
        if let Some(remark) = remark {
            let _ = write!(text, " ; {remark}");
        }
        text.push('\n');
        [start, middle, text.len()]
    }
}
