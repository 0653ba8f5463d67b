//! Finding text in the listing.

use super::{Content, Rows, push_address, push_words};
use crate::object::demangle;
use crate::session::protocol::Found;

/// All rows as one text in lower case, printed at the first search.
#[derive(Debug, Default)]
pub struct Index {
    text: String,
    row_ends: Vec<usize>,
}

impl Rows {
    pub fn find(&self, text: &str, from: usize, backward: bool) -> Option<Found> {
        let rows = self.matches(text);
        let index = match backward {
            true => rows.partition_point(|&row| row <= from).checked_sub(1).or(rows.len().checked_sub(1))?,
            false => rows.partition_point(|&row| row < from).checked_rem(rows.len())?,
        };
        Some(Found { row: rows[index], ordinal: index + 1, matches: rows.len() })
    }

    fn matches(&self, text: &str) -> Vec<usize> {
        let wanted = text.split_whitespace().collect::<Vec<_>>().join(" ").to_ascii_lowercase();
        let index = self.index.get_or_init(|| self.build_index());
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
        rows
    }

    fn build_index(&self) -> Index {
        let mut index = Index::default();
        for content in (0..self.len()).filter_map(|row| self.content(row)) {
            let text = &mut index.text;
            match content {
                Content::Heading => text.push_str("trap handler"),
                Content::Label(name) => text.push_str(&format!("{}:\n{name}:", demangle(name))),
                Content::Code(stretch, code) => {
                    text.push_str("0x");
                    push_address(&code, text);
                    text.push(' ');
                    push_words(&code, text);
                    text.push(' ');
                    stretch.print(&code, text);
                }
            }
            text.push('\n');
            index.row_ends.push(text.len());
        }
        index.text.make_ascii_lowercase();
        index
    }
}
