//! Finding text in the listing.

use super::{Content, Rows, push_address, push_words};
use crate::object::demangle;
use crate::view::Found;

const ROWS_IN_A_SLICE: usize = 2000;
/// Of a longer listing, the rest is printed only if it is searched.
const MOST_ROWS_PREPARED: usize = 1 << 20;

/// The rows so far, as one text in lower case.
#[derive(Debug, Default)]
pub struct Index {
    text: String,
    row_ends: Vec<usize>,
}

impl Rows {
    /// Says whether there is more to do.
    pub fn prepare_search(&mut self) -> bool {
        let (done, wanted) = (self.index.row_ends.len(), self.len().min(MOST_ROWS_PREPARED));
        self.index_to(wanted.min(done + ROWS_IN_A_SLICE));
        self.index.row_ends.len() < wanted
    }

    pub fn find(&mut self, text: &str, from: usize, backward: bool) -> Option<Found> {
        self.index_to(self.len());
        let rows = self.matches(text);
        let index = match backward {
            true => rows.partition_point(|&row| row <= from).checked_sub(1).or(rows.len().checked_sub(1))?,
            false => rows.partition_point(|&row| row < from).checked_rem(rows.len())?,
        };
        Some(Found { row: rows[index], ordinal: index + 1, matches: rows.len() })
    }

    fn matches(&self, text: &str) -> Vec<usize> {
        let wanted = text.split_whitespace().collect::<Vec<_>>().join(" ").to_ascii_lowercase();
        let index = &self.index;
        if wanted.is_empty() {
            return Vec::new();
        }
        let finder = memchr::memmem::Finder::new(&wanted);
        let (mut rows, mut row, mut at) = (Vec::new(), 0, 0);
        while let Some(distance) = finder.find(&index.text.as_bytes()[at..]) {
            row += index.row_ends[row..].iter().take_while(|&&end| end <= at + distance).count();
            rows.push(row);
            at = index.row_ends[row];
        }
        // The listing pads its offsets with zeros, and messages do not.
        let address = wanted.strip_prefix("0x").and_then(|digits| u64::from_str_radix(digits, 16).ok());
        for row in self.parts.iter().filter_map(|part_rows| part_rows.row_of(address?)) {
            if let Err(place) = rows.binary_search(&row) {
                rows.insert(place, row);
            }
        }
        rows
    }

    fn index_to(&mut self, end: usize) {
        let mut index = std::mem::take(&mut self.index);
        let start = index.text.len();
        for content in (index.row_ends.len()..end).filter_map(|row| self.content(row)) {
            let text = &mut index.text;
            match content {
                Content::Heading => text.push_str("trap handler"),
                Content::Label(name) => text.push_str(&format!("{}:\n{name}:", demangle(name))),
                Content::Code(part_rows, code) => {
                    text.push_str("0x");
                    push_address(&code, text);
                    text.push(' ');
                    push_words(&code, text);
                    text.push(' ');
                    part_rows.print(&code, text);
                }
            }
            text.push('\n');
            index.row_ends.push(text.len());
        }
        index.text[start..].make_ascii_lowercase();
        self.index = index;
    }
}
