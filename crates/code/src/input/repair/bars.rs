//! A page that shows a file as a table gives lines of `|` between the file's lines when it is copied.

use super::edits::Repair;
use crate::input::slices::{lines, offset_in};
use crate::input::statement::is_assembly;
use crate::syntax::Statements;

const NOTE: &str = "the text had a bar between its lines, and was repaired";
const NOTE_WITH_PAGE: &str =
    "the text had a bar between its lines, and was repaired; the lines of the page around it are now comments";

pub fn remove(text: &str) -> Option<Repair> {
    let is_bar = |line: &str| line.trim_ascii() == "|";
    memchr::memchr_iter(b'|', text.as_bytes()).find(|&at| {
        let before = text[..at].trim_end_matches([' ', '\t']);
        before.ends_with('\n') && text[at + 1..].trim_start_matches([' ', '\t', '\r']).starts_with('\n')
    })?;
    // Each line of the file, and the number of bars before it.
    let (mut rows, mut bars) = (Vec::new(), 0);
    for (_, line) in lines(text).filter(|(_, line)| !line.is_empty()) {
        if is_bar(line) { bars += 1 } else { rows.push((line, std::mem::take(&mut bars))) }
    }
    let first = rows.iter().position(|row| row.1 > 0)?.saturating_sub(1);
    let file = first..rows.iter().rposition(|row| row.1 > 0)? + 1;
    let gaps = || rows[first + 1..file.end].iter().map(|row| row.1).filter(|&bars| bars > 0);
    // A comment may hold a drawing.
    if 2 * gaps().count() < file.len() || !Statements::new(text).any(|statement| is_bar(&statement.text)) {
        return None;
    }
    let bars_in_break = gaps().min()?;
    let (mut repair, mut end) = (Repair { note: NOTE, ..Repair::default() }, 0);
    for (index, &(line, bars)) in rows.iter().enumerate() {
        let start = offset_in(text, line);
        if bars > 0 {
            repair.edits.push((end..start, "\n".repeat(if index == 0 { 0 } else { bars / bars_in_break })));
        }
        if !file.contains(&index) && !is_assembly(line) {
            repair.edits.push((start..start, "// ".into()));
            repair.note = NOTE_WITH_PAGE;
        }
        end = start + line.len();
    }
    repair.edits.push((end..text.len(), "\n".into()));
    Some(repair)
}
