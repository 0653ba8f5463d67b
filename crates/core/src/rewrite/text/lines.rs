//! The lines of assembly source, and how to write above one.

use std::collections::{BTreeMap, BTreeSet};

use super::SourceText;
use crate::syntax::{Statements, quoted_length};

/// The section and the local label of the marks that show where a line's code goes.
const MARKS: &str = ".wavestep_marks";
const MARK: u32 = 918_273_645;
/// Blocks that hold no statements, with their ends.
const BLOCKS: [(&str, &str); 2] =
    [(".amdgpu_metadata", ".end_amdgpu_metadata"), (".amd_kernel_code_t", ".end_amd_kernel_code_t")];

pub struct Lines<'a> {
    text: &'a str,
    /// Where each line's statement starts, after any labels.
    starts: BTreeMap<u32, usize>,
    /// Those lines of macros that may write code.
    in_macros: BTreeSet<u32>,
}

fn without_labels(mut statement: &str) -> &str {
    loop {
        statement = statement.trim_start();
        let quoted = statement.starts_with('"').then(|| quoted_length(statement.as_bytes())).flatten();
        let end = quoted.or_else(|| statement.find(|it: char| it == ':' || it.is_whitespace()));
        match statement[end.unwrap_or(statement.len())..].trim_start().strip_prefix(':') {
            Some(rest) if !rest.starts_with(':') => statement = rest,
            _ => return statement,
        }
    }
}

impl<'a> Lines<'a> {
    pub fn new(text: &'a str) -> Self {
        let (mut starts, mut in_macros) = (BTreeMap::new(), BTreeSet::new());
        let (mut depth, mut block_end) = (0usize, None);
        let with_line_feeds = if text.contains('\n') { text.into() } else { text.replace('\r', "\n") };
        for statement in Statements::new(&with_line_feeds) {
            let (own, line) = (without_labels(&statement.text), statement.line + 1);
            let mut words = own.split_whitespace();
            let Some(word) = words.next().map(str::to_ascii_lowercase) else { continue };
            starts.insert(line, statement.offset + statement.text.len() - own.len());
            let is_assignment = word.contains('=') || words.next() == Some("=");
            match word.as_str() {
                word if block_end.is_some() => block_end = block_end.filter(|&end| end != word),
                ".macro" => depth += 1,
                ".endm" | ".endmacro" => depth = depth.saturating_sub(1),
                word if word == ".long" || !word.starts_with(['.', '#']) => {
                    in_macros.extend((depth > 0 && !is_assignment).then_some(line));
                }
                word => block_end = BLOCKS.iter().find(|block| block.0 == word).map(|block| block.1),
            }
        }
        Self { text, starts, in_macros }
    }

    /// The text with new lines above some statements, and below their labels.
    pub fn with(&self, code: &BTreeMap<u32, Vec<String>>) -> String {
        let (text, mut out, mut done) = (self.text, String::new(), 0);
        for (start, code) in code.iter().filter_map(|(line, code)| Some((*self.starts.get(line)?, code))) {
            let line_start = text[..start].rfind(['\n', '\r']).map_or(0, |end| end + 1);
            let (lead, ending) = (&text[line_start..start], self.ending_near(start));
            // After a label, the instruction goes to a new line and keeps its column.
            let indent: String = lead.chars().map(|it| if it.is_whitespace() { it } else { ' ' }).collect();
            out.push_str(&text[done..line_start]);
            if lead != indent {
                out.extend([lead.trim_end(), ending]);
            }
            out.extend(code.iter().flat_map(|line| [&indent, line, ending]).chain([indent.as_str()]));
            done = start;
        }
        out + &text[done..]
    }

    fn ending_near(&self, offset: usize) -> &'static str {
        let (above, below) = self.text.split_at(offset);
        match below.find('\n').map(|end| &below[..end]).or_else(|| above.rfind('\n').map(|end| &above[..end])) {
            Some(line) if line.ends_with('\r') => "\r\n",
            None if self.text.contains('\r') => "\r",
            _ => "\n",
        }
    }

    /// By index in the program's statements, the lines above which new code would come straight before the statement.
    /// For a macro's first instruction those are the call and then its own. Outside macros, only `wanted` lines count.
    pub fn above_statements(
        &self,
        source: SourceText<'_>,
        wanted: &BTreeSet<u32>,
    ) -> Option<BTreeMap<usize, Vec<u32>>> {
        let marks = wanted.union(&self.in_macros).map(|&line| (line, line.to_string()));
        let mut above: BTreeMap<usize, Vec<u32>> = BTreeMap::new();
        self.values(source, marks)?
            .into_iter()
            .for_each(|(index, line)| above.entry(index).or_default().push(line as u32));
        Some(above)
    }

    /// Asks the assembler for an expression's value above each of some lines, every time that it comes there. Each
    /// value comes with the index of the statement that follows. They are noted in a section apart, so no code moves.
    pub fn values(
        &self,
        source: SourceText<'_>,
        asked: impl Iterator<Item = (u32, String)>,
    ) -> Option<Vec<(usize, i64)>> {
        let mark = |(line, expression)| {
            let (label, section) = (format!("{MARK}:"), format!(".pushsection {MARKS},\"a\""));
            (line, vec![label, section, format!(".quad {MARK}b, {expression}"), ".popsection".into()])
        };
        let marked = (source.assemble)(&self.with(&asked.map(mark).collect()))?;
        let marks = marked.sections.iter().find(|section| section.name == MARKS)?.range();
        let mut notes: Vec<_> = marked.relocations.iter().filter(|it| marks.contains(&it.address)).collect();
        crate::order::sort_by_number(&mut notes, |note| note.address);
        let are_numbers =
            16 * notes.len() as u64 == marks.end - marks.start && marked.undefined == source.program.undefined;
        // What a mark in a data section notes is no statement of the code.
        let values = notes.into_iter().filter_map(|note| {
            let index = marked.lines.binary_search_by_key(&note.target, |it| it.address).ok()?;
            Some((index, i64::from_le_bytes(*marked.bytes_at(note.address + 8).first_chunk()?)))
        });
        (are_numbers && marked.lines.len() == source.program.lines.len()).then(|| values.collect())
    }
}
