//! The changes that mend a text.

use std::ops::Range;

use crate::input::slices::offset_in;
use crate::syntax::Diagnostic;

#[derive(Default)]
pub struct Repair {
    /// What replaces each range, in order.
    pub edits: Vec<(Range<usize>, String)>,
    /// What was done, for the user.
    pub note: &'static str,
    /// The places where only the user can tell what was meant, in order.
    pub doubts: Vec<Diagnostic>,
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
    pub fn break_before(&mut self, text: &str, word: &str, indent: usize) {
        let end = offset_in(text, word);
        let before = text[..end].trim_ascii_end();
        // Some pages put a bar for each break.
        let start = before.strip_suffix(" |").map_or(before, |it| it.trim_end_matches([' ', '|'])).len();
        if start > 0 && self.edits.last().is_none_or(|last| last.0.end < end) {
            self.edits.push((start..end, format!("\n{:indent$}", "")));
        }
    }

    pub fn doubt(&mut self, span: Range<usize>) {
        let message = "the line breaks were lost, so this may be code or part of the comment before it";
        self.doubts
            .push(Diagnostic::error(span, message).with_help("start its line or end it by hand, or copy the raw file"));
    }
}
