//! Mends text that came off a web page with its line breaks lost, or with a bar for each of them.

mod assembly;
mod bars;
mod metadata;
mod source_code;
mod words;

use std::ops::Range;

use super::detect::is_assembly;
use super::listing;
use super::text::{lines, offset_in};
use crate::syntax::Diagnostic;

/// No page shows more than this on one line.
const LONGEST_LINE: usize = 16 << 20;
/// A line among others is taken for a whole file if it is this long, and longer than all of them together.
const SHORTEST_FILE_AMONG_LINES: usize = 200;

const LOST_BREAKS: &str = "the text had lost its line breaks, and was repaired";

#[derive(Default)]
pub struct Repair {
    /// What replaces each range, in order.
    edits: Vec<(Range<usize>, String)>,
    /// What was done, for the user.
    note: &'static str,
    /// The places where only the user can tell what was meant, in order.
    doubts: Vec<Diagnostic>,
}

/// `None` if the text needs no repair.
pub fn find(text: &str) -> Option<Repair> {
    bars::remove(text).or_else(|| restore_line_breaks(text))
}

fn restore_line_breaks(text: &str) -> Option<Repair> {
    let line = lines(text).map(|(_, line)| line.trim_ascii()).max_by_key(|line| line.len())?;
    let start = offset_in(text, line);
    let around = [&text[..start], &text[start + line.len()..]].map(str::trim_ascii);
    let is_whole_file = around == ["", ""]
        || (line.len() >= SHORTEST_FILE_AMONG_LINES.max(around[0].len() + around[1].len())
            && !around
                .iter()
                .flat_map(|part| part.lines())
                .any(|line| is_assembly(line) || line.contains(['=', '{', ';'])));
    // A listing's words show where each of its lines ends.
    if !is_whole_file || line.len() > LONGEST_LINE || listing::read(line, None).is_some() {
        return None;
    }
    let mut repair = assembly::split(text, line).or_else(|| source_code::split(text, line))?;
    if !repair.edits.is_empty() {
        let comment_out = |line: &str| (offset_in(text, line)..offset_in(text, line), "// ".to_owned());
        let [before, after] = around.map(|part| part.lines().map(comment_out));
        (repair.note, repair.edits) = (LOST_BREAKS, before.chain(repair.edits).chain(after).collect());
    }
    Some(repair)
}

impl Repair {
    /// The repaired text, its note, and the doubts with their places in it. `original` has the offsets of the text that
    /// was searched, but may have wider characters where that has blanks.
    pub fn apply(self, original: &str) -> (String, Option<&'static str>, Vec<Diagnostic>) {
        let is_boundary = |at: &usize| original.is_char_boundary(*at);
        let (mut out, mut done) = (String::with_capacity(original.len()), 0);
        let mut ends = vec![(0, 0)];
        for (range, replacement) in &self.edits {
            let start = (range.start.max(done)..).find(is_boundary).unwrap_or(done);
            out.extend([&original[done..start], replacement]);
            done = (start..=range.end).rfind(is_boundary).unwrap_or(start);
            ends.push((done, out.len()));
        }
        out.push_str(&original[done..]);
        let moved = |at: usize| {
            let (old, new) = ends[ends.partition_point(|end| end.0 <= at) - 1];
            new + at - old
        };
        let place = |doubt: Diagnostic| Diagnostic { span: moved(doubt.span.start)..moved(doubt.span.end), ..doubt };
        (out, Some(self.note).filter(|note| !note.is_empty()), self.doubts.into_iter().map(place).collect())
    }

    /// Starts a line at `word`, a slice of `text`, in place of the blanks before it.
    fn break_before(&mut self, text: &str, word: &str, indent: usize) {
        let end = offset_in(text, word);
        let before = text[..end].trim_ascii_end();
        // Some pages put a bar for each break.
        let start = before.strip_suffix(" |").map_or(before, |it| it.trim_end_matches([' ', '|'])).len();
        if start > 0 && self.edits.last().is_none_or(|last| last.0.end < end) {
            self.edits.push((start..end, format!("\n{:indent$}", "")));
        }
    }

    fn doubt(&mut self, span: Range<usize>) {
        let message = "the line breaks were lost, so this may be code or part of the comment before it";
        self.doubts
            .push(Diagnostic::error(span, message).with_help("start its line or end it by hand, or copy the raw file"));
    }
}
