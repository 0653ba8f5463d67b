//! Mends text that came off a web page with its line breaks lost, or with a bar for each of them.

mod assembly;
mod bars;
mod edits;
mod metadata;
mod source_code;
mod words;

use edits::Repair;

use super::listing;
use super::slices::{lines, offset_in};
use super::statement::is_assembly;

/// No page shows more than this on one line.
const LONGEST_LINE: usize = 16 << 20;
/// A line among others is taken for a whole file if it is this long, and longer than all of them together.
const SHORTEST_FILE_AMONG_LINES: usize = 200;

const LOST_BREAKS: &str = "the text had lost its line breaks, and was repaired";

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
