//! The way from a line of the source to its instructions.

use std::collections::BTreeMap;
use std::ops::Range;

use super::file::SourceFile;
use super::info::DebugInfo;
use super::moves::Move;
use crate::order::sort_by_number;

/// The instructions that have a line in any of their frames.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct LineCode {
    pub line: u32,
    /// All of them, in address order. No two ranges touch.
    pub ranges: Vec<Range<u64>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum NoCode {
    #[error("the program has no debug information: compile it with -g")]
    NoDebugInfo,
    #[error("the program has no source file of this name")]
    NoSuchFile,
    #[error("there is no code for this line or a later one")]
    PastLastLine,
}

impl DebugInfo {
    /// The code of `line`, or else of the next line that has any: compare [`LineCode::line`] to insist on the first.
    /// The other arguments are those of [`Self::code_by_line`].
    pub fn find_line(&self, code: Range<u64>, file: &str, line: u32) -> Result<LineCode, NoCode> {
        let files = self.files(code.clone());
        if files.is_empty() {
            return Err(NoCode::NoDebugInfo);
        }
        if !files.iter().any(|it| it.is_called(file)) {
            return Err(NoCode::NoSuchFile);
        }
        self.code_by_line(code, file).into_iter().find(|it| it.line >= line).ok_or(NoCode::PastLastLine)
    }

    /// In order, each line that has code in the files that [are called](SourceFile::is_called) `file`. It searches all
    /// of each compilation unit that has some of `code`, so a kernel's range finds the functions beside it too.
    pub fn code_by_line(&self, code: Range<u64>, file: &str) -> Vec<LineCode> {
        let mut lines = BTreeMap::<u32, LineCode>::new();
        let mut add = |line: u32, ranges: &[Range<u64>]| {
            let found = lines.entry(line).or_insert_with(|| LineCode { line, ..LineCode::default() });
            found.ranges.extend_from_slice(ranges);
        };
        for (index, unit) in self.units_in(&code) {
            let table = index.lines(unit);
            let meant: Vec<&SourceFile> =
                table.files.iter().flatten().map(|it| &**it).filter(|it| it.is_called(file)).collect();
            if meant.is_empty() {
                continue;
            }
            let is_meant = |file: &SourceFile| meant.iter().any(|&it| std::ptr::eq(it, file));
            for row in table.rows.iter().filter(|row| is_meant(&row.file)) {
                add(row.state.line, std::slice::from_ref(&row.range));
            }
            for scope in index.functions(unit).flat_map(|function| &function.scopes) {
                if let Some(call) = scope.call.as_ref().filter(|call| call.file.as_deref().is_some_and(is_meant)) {
                    add(call.line, &scope.ranges);
                }
            }
        }
        let mut moves = self.moves().to_vec();
        sort_by_number(&mut moves, |it| it.origin);
        let lines = lines.into_values().filter(|it| it.line > 0 && !it.ranges.is_empty());
        lines.map(|line| line.with_moves(&moves, self.moves())).collect()
    }
}

impl LineCode {
    /// Takes the same moves in the order of their origins and of their addresses.
    fn with_moves(mut self, by_origin: &[Move], by_address: &[Move]) -> Self {
        self.tidy();
        let mut ranges = Vec::new();
        for range in &self.ranges {
            // Moved code may lie in padding that the line table counts to this line.
            let mut start = range.start;
            let inside = &by_address[by_address.partition_point(|it| it.range.start < range.start)..];
            for moved in inside.iter().take_while(|it| it.range.start < range.end) {
                ranges.push(start..moved.range.start);
                start = moved.range.end;
            }
            ranges.push(start..range.end);
            let from_here = &by_origin[by_origin.partition_point(|it| it.origin < range.start)..];
            ranges.extend(from_here.iter().take_while(|it| it.origin < range.end).map(|it| it.range.clone()));
        }
        self.ranges = ranges;
        self.tidy();
        self
    }

    fn tidy(&mut self) {
        self.ranges.retain(|range| !range.is_empty());
        sort_by_number(&mut self.ranges, |range| range.start);
        self.ranges.dedup_by(|next, kept| {
            let touches = next.start <= kept.end;
            kept.end = if touches { kept.end.max(next.end) } else { kept.end };
            touches
        });
    }

    pub fn contains(&self, address: u64) -> bool {
        let before = &self.ranges[..self.ranges.partition_point(|range| range.start <= address)];
        before.last().is_some_and(|range| range.contains(&address))
    }
}
