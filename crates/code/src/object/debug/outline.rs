//! One quick pass over a unit, which finds its functions, its variables, and the scopes that qualify names.

use std::ops::Range;

use gimli::{Abbreviation, DwAt};

use super::entries::{Entries, Unit};
use crate::order::sort_by_number;

/// Offsets are in `.debug_info`.
#[derive(Default)]
pub struct Outline {
    /// The entries of the functions that have code.
    pub functions: Vec<usize>,
    /// In address order, with indices into `functions`.
    code: Vec<(Range<u64>, usize)>,
    /// The entries of the variables outside functions that have a location.
    pub globals: Vec<usize>,
    /// In order: the offset from which each namespace or structure is the innermost one around the entries.
    enclosing: Vec<(usize, Option<usize>)>,
}

impl Outline {
    /// Holds all that comes before any damage.
    pub fn read(entries: &Entries, unit: &Unit) -> Self {
        let mut outline = Self::default();
        let _ = outline.walk(entries, unit);
        sort_by_number(&mut outline.code, |code| code.0.start);
        outline
    }

    fn walk(&mut self, entries: &Entries, unit: &Unit) -> gimli::Result<()> {
        let mut raw = unit.entries_raw(None)?;
        // For each entry that is open: the scope that qualifies its children, and whether they are in a function.
        let mut open: Vec<(Option<usize>, bool)> = Vec::new();
        while !raw.is_empty() {
            let in_unit = raw.next_offset();
            let offset = unit.header.offset().0 + in_unit.0;
            let Some(abbreviation) = raw.read_abbreviation()? else {
                open.pop();
                continue;
            };
            raw.skip_attributes(abbreviation.attributes())?;
            let (scope, is_local) = open.last().copied().unwrap_or_default();
            if self.enclosing.last().is_none_or(|last| last.1 != scope) {
                self.enclosing.push((offset, scope));
            }
            let inside = match abbreviation.tag() {
                gimli::DW_TAG_subprogram => {
                    let has_code = has(abbreviation, gimli::DW_AT_low_pc) || has(abbreviation, gimli::DW_AT_ranges);
                    let entry = has_code.then(|| entries.entry_in(unit, in_unit)).flatten();
                    self.add_function(offset, entry.map(|entry| entry.ranges()).unwrap_or_default());
                    (None, true)
                }
                gimli::DW_TAG_variable if !is_local && has(abbreviation, gimli::DW_AT_location) => {
                    self.globals.push(offset);
                    (None, is_local)
                }
                gimli::DW_TAG_namespace
                | gimli::DW_TAG_structure_type
                | gimli::DW_TAG_class_type
                | gimli::DW_TAG_union_type => (Some(offset), is_local),
                _ => (None, is_local),
            };
            open.extend(abbreviation.has_children().then_some(inside));
        }
        Ok(())
    }

    fn add_function(&mut self, offset: usize, ranges: Vec<Range<u64>>) {
        if !ranges.is_empty() {
            self.code.extend(ranges.into_iter().map(|range| (range, self.functions.len())));
            self.functions.push(offset);
        }
    }

    /// An index into `functions`.
    pub fn function_at(&self, address: u64) -> Option<usize> {
        let (range, index) = self.code[..self.code.partition_point(|code| code.0.start <= address)].last()?;
        range.contains(&address).then_some(*index)
    }

    /// The namespace or structure that an entry stands in.
    pub fn scope_of(&self, offset: usize) -> Option<usize> {
        self.enclosing[..self.enclosing.partition_point(|it| it.0 <= offset)].last()?.1
    }
}

fn has(abbreviation: &Abbreviation, name: DwAt) -> bool {
    abbreviation.attributes().iter().any(|attribute| attribute.name() == name)
}
