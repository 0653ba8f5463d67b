//! A unit's line table.

use std::ops::Range;
use std::sync::Arc;

use gimli::{AttributeValue, ColumnType, IncompleteLineProgram, LineProgramHeader};

use super::entries::{Entries, Unit};
use super::file::{SourceFile, join};
use super::reader::Reader;
use crate::order::sort_by_number;

/// What a line table says about a run of instructions.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct LineState {
    /// From 1. Code that belongs to no line has 0, and stepping by line passes through it.
    pub line: u32,
    /// From 1, or 0 if it is not known.
    pub column: u32,
    /// The first instruction is a good place to stop for this line.
    pub is_statement: bool,
    /// The function's frame is set up from the first instruction on: the place to stop when stepping into it.
    pub ends_prologue: bool,
    /// The function's frame is taken down from the first instruction on.
    pub begins_epilogue: bool,
}

/// A run of instructions with one place in the source. Inside inlined calls, that is the innermost place.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LineRow {
    pub range: Range<u64>,
    pub file: Arc<SourceFile>,
    pub state: LineState,
}

#[derive(Default)]
pub struct LineTable {
    /// By their numbers, which start at 1 before DWARF 5.
    pub files: Vec<Option<Arc<SourceFile>>>,
    /// In address order. None is empty.
    pub rows: Vec<LineRow>,
}

impl LineTable {
    /// A source with `.loc` and no `.debug_info` has a line table and no `unit`.
    pub fn read(entries: &Entries, unit: Option<&Unit>, program: IncompleteLineProgram<Reader>) -> Self {
        let mut table = Self { files: read_files(entries, unit, program.header()), rows: Vec::new() };
        let mut rows = program.rows();
        let (mut sequence_start, mut open) = (None, None::<(u64, u64, LineState)>);
        while let Ok(Some((_, row))) = rows.next_row() {
            let (address, mut state) = (row.address(), state_of(row));
            let is_kept = *sequence_start.get_or_insert(address) >= entries.code_start;
            match open {
                // Of the rows at one address the last counts, but the prologue ends there whichever says so.
                Some((start, _, before)) if start >= address => state.ends_prologue |= before.ends_prologue,
                Some((start, file, state)) if is_kept => {
                    let row = table.file(file).map(|file| LineRow { range: start..address, file, state });
                    table.rows.extend(row);
                }
                _ => {}
            }
            open = Some((address, row.file_index(), state));
            if row.end_sequence() {
                (sequence_start, open) = (None, None);
            }
        }
        sort_by_number(&mut table.rows, |row| row.range.start);
        table
    }

    pub fn file(&self, number: u64) -> Option<Arc<SourceFile>> {
        self.files.get(usize::try_from(number).ok()?)?.clone()
    }

    pub fn row(&self, address: u64) -> Option<&LineRow> {
        let before = &self.rows[..self.rows.partition_point(|row| row.range.start <= address)];
        before.last().filter(|row| row.range.contains(&address))
    }

    /// Those that start in `range`.
    pub fn rows_in(&self, range: &Range<u64>) -> &[LineRow] {
        let from = &self.rows[self.rows.partition_point(|row| row.range.start < range.start)..];
        &from[..from.partition_point(|row| row.range.start < range.end)]
    }
}

/// A line or a column. One that is too large for any file is not known.
pub fn position(number: Option<u64>) -> u32 {
    number.and_then(|number| number.try_into().ok()).unwrap_or(0)
}

fn state_of(row: &gimli::LineRow) -> LineState {
    LineState {
        line: position(row.line().map(u64::from)),
        column: position(if let ColumnType::Column(column) = row.column() { Some(column.get()) } else { None }),
        is_statement: row.is_stmt(),
        ends_prologue: row.prologue_end(),
        begins_epilogue: row.epilogue_begin(),
    }
}

fn read_files(
    entries: &Entries,
    unit: Option<&Unit>,
    header: &LineProgramHeader<Reader>,
) -> Vec<Option<Arc<SourceFile>>> {
    let string = |value: AttributeValue<Reader>| match unit {
        Some(unit) => entries.dwarf.attr_string(unit, value).ok(),
        None => entries.dwarf.attr_line_string(value).ok(),
    };
    let working_directory = unit.map_or_else(|| header.directory(0).and_then(string), |unit| unit.comp_dir.clone());
    let working_directory = working_directory.map(|it| it.name()).unwrap_or_default();
    let read = |file: &gimli::FileEntry<Reader>| {
        let mut directory = file.directory(header).and_then(string).map(|it| it.name()).unwrap_or_default();
        // Directory 0 is the working directory itself.
        if file.directory_index() != 0 {
            directory = join(&working_directory, &directory);
        }
        // Among files that have their text, the others have an empty line.
        let text = file.source().and_then(string).map(|it| it.0).filter(|text| !matches!(text[..], [] | [b'\n']));
        let path = join(&directory, &string(file.path_name()).filter(|name| !name.0.is_empty())?.name());
        Some(Arc::new(SourceFile { path, md5: Some(*file.md5()).filter(|md5| *md5 != [0; 16]), text }))
    };
    let unused = (header.version() < 5).then_some(None);
    unused.into_iter().chain(header.file_names().iter().map(read)).collect()
}
