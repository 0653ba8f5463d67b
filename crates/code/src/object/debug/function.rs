//! A function's code as a tree of inlined calls and blocks.

use std::ops::Range;
use std::sync::Arc;

use super::entries::Entry;
use super::file::SourceFile;
use super::lines::{LineTable, position};
use crate::order::sort_by_number;

/// Scopes that are nested more deeply are left out.
const MAX_DEPTH: usize = 1000;
/// The most ranges that a function's scopes may have in all.
const MAX_RANGES: usize = 1 << 22;

/// Where a call stands in the source. Of an inlined call, that is all that is left.
pub struct CallSite {
    pub file: Option<Arc<SourceFile>>,
    pub line: u32,
    pub column: u32,
}

/// The function itself, an inlined call, or a block.
pub struct Scope {
    /// Of its entry, in `.debug_info`.
    pub offset: usize,
    /// The function's, or the inlined function's.
    pub name: Option<Arc<str>>,
    pub call: Option<CallSite>,
    pub ranges: Vec<Range<u64>>,
    /// The entries of its parameters and variables.
    pub variables: Vec<usize>,
    /// The code of the scopes right inside it in address order, with their indices.
    inner: Vec<(Range<u64>, usize)>,
}

pub struct Function {
    /// The function's own is the first.
    pub scopes: Vec<Scope>,
    /// Where its frame has been set up, if the line table says.
    pub prologue_end: Option<u64>,
}

impl Scope {
    fn new(entry: &Entry<'_>, lines: &LineTable) -> Self {
        let call = (entry.tag() == gimli::DW_TAG_inlined_subroutine).then(|| CallSite {
            file: lines.file(entry.number(gimli::DW_AT_call_file).unwrap_or(0)),
            line: position(entry.number(gimli::DW_AT_call_line)),
            column: position(entry.number(gimli::DW_AT_call_column)),
        });
        let (offset, name) = (entry.offset(), entry.name().map(Arc::from));
        Self { offset, name, call, ranges: entry.ranges(), variables: Vec::new(), inner: Vec::new() }
    }
}

impl Function {
    pub fn read(entry: &Entry<'_>, lines: &LineTable) -> Self {
        let mut scopes = vec![Scope::new(entry, lines)];
        // The scope at each depth down to the entry in hand.
        let (mut open, mut ranges) = (vec![0], 0);
        for (depth, entry) in entry.descendants() {
            open.truncate(depth);
            let Some(&outer) = open.get(depth - 1) else { continue };
            match entry.tag() {
                gimli::DW_TAG_formal_parameter | gimli::DW_TAG_variable => scopes[outer].variables.push(entry.offset()),
                gimli::DW_TAG_inlined_subroutine | gimli::DW_TAG_lexical_block
                    if depth < MAX_DEPTH && ranges < MAX_RANGES =>
                {
                    let (scope, index) = (Scope::new(&entry, lines), scopes.len());
                    ranges += scope.ranges.len();
                    scopes[outer].inner.extend(scope.ranges.iter().map(|range| (range.clone(), index)));
                    scopes.push(scope);
                    open.push(index);
                }
                _ => {}
            }
        }
        for scope in &mut scopes {
            sort_by_number(&mut scope.inner, |inner| inner.0.start);
        }
        let rows = scopes[0].ranges.first().map_or(&[][..], |range| lines.rows_in(range));
        Self { scopes, prologue_end: rows.iter().find(|row| row.state.ends_prologue).map(|row| row.range.start) }
    }

    /// The scopes around an address, from the function inwards.
    pub fn scopes_at(&self, address: u64) -> Vec<&Scope> {
        let inner = |scope: &&Scope| {
            let (range, index) = scope.inner[..scope.inner.partition_point(|it| it.0.start <= address)].last()?;
            range.contains(&address).then(|| &self.scopes[*index])
        };
        std::iter::successors(self.scopes.first(), inner).collect()
    }
}
