//! Finds the unit and the function for an address, and keeps what has been read of them.

use std::ops::Range;
use std::sync::OnceLock;

use gimli::DebugLineOffset;

use super::entries::Entries;
use super::function::Function;
use super::lines::LineTable;
use super::moves;
use super::outline::Outline;
use crate::order::sort_by_number;

pub struct Index {
    pub entries: Entries,
    /// In address order, with indices of units.
    code: Vec<(Range<u64>, usize)>,
    units: Vec<UnitCache>,
}

#[derive(Default)]
struct UnitCache {
    lines: OnceLock<LineTable>,
    /// With a place for each of its functions.
    outline: OnceLock<(Outline, Vec<OnceLock<Option<Function>>>)>,
}

impl Index {
    /// Reads only the root of each unit.
    pub fn new(entries: Entries) -> Self {
        let units = (0..entries.unit_count()).map(|_| UnitCache::default()).collect();
        let mut index = Self { entries, code: Vec::new(), units };
        for unit in 0..index.units.len() {
            let ranges = index.code_of(unit).unwrap_or_default();
            index.code.extend(ranges.into_iter().map(|range| (range, unit)));
        }
        if index.code.is_empty() {
            index.add_bare_line_table();
        }
        sort_by_number(&mut index.code, |code| code.0.start);
        index
    }

    fn code_of(&self, index: usize) -> Option<Vec<Range<u64>>> {
        let unit = self.entries.glance(index)?;
        let root = self.entries.root(&unit)?;
        // That unit is for other tools, and says less than the moves do.
        (root.text(gimli::DW_AT_producer).as_deref() != Some(moves::PRODUCER)).then(|| root.ranges())
    }

    /// What `.loc` directives give when they come without `.debug_info`.
    fn add_bare_line_table(&mut self) {
        let Ok(program) = self.entries.dwarf.debug_line.program(DebugLineOffset(0), 8, None, None) else { return };
        let lines = LineTable::read(&self.entries, None, program);
        let range = lines.rows.first().zip(lines.rows.last()).map(|(first, last)| first.range.start..last.range.end);
        self.code.extend(range.map(|range| (range, self.units.len())));
        self.units.push(UnitCache { lines: lines.into(), ..UnitCache::default() });
    }

    pub fn unit_at(&self, address: u64) -> Option<usize> {
        let (range, unit) = self.code[..self.code.partition_point(|code| code.0.start <= address)].last()?;
        range.contains(&address).then_some(*unit)
    }

    /// The units that have code in `range`.
    pub fn units_in(&self, range: &Range<u64>) -> Vec<usize> {
        let overlapping = self.code.iter().filter(|code| code.0.start < range.end && range.start < code.0.end);
        let mut units: Vec<_> = overlapping.map(|code| code.1).collect();
        sort_by_number(&mut units, |&unit| unit as u64);
        units.dedup();
        units
    }

    pub fn lines(&self, index: usize) -> &LineTable {
        self.units[index].lines.get_or_init(|| {
            let read = || {
                let unit = self.entries.unit(index)?;
                Some(LineTable::read(&self.entries, Some(unit), unit.line_program.clone()?))
            };
            read().unwrap_or_default()
        })
    }

    fn outline_and_functions(&self, index: usize) -> &(Outline, Vec<OnceLock<Option<Function>>>) {
        self.units[index].outline.get_or_init(|| {
            let outline = self.entries.unit(index).map(|unit| Outline::read(&self.entries, unit)).unwrap_or_default();
            let functions = outline.functions.iter().map(|_| OnceLock::new()).collect();
            (outline, functions)
        })
    }

    pub fn outline(&self, unit: usize) -> &Outline {
        &self.outline_and_functions(unit).0
    }

    fn function(&self, unit: usize, index: usize) -> Option<&Function> {
        let (outline, functions) = self.outline_and_functions(unit);
        let read = || Some(Function::read(&self.entries.entry(outline.functions[index])?, self.lines(unit)));
        functions[index].get_or_init(read).as_ref()
    }

    pub fn functions(&self, unit: usize) -> impl Iterator<Item = &Function> {
        (0..self.outline(unit).functions.len()).filter_map(move |index| self.function(unit, index))
    }

    pub fn function_at(&self, address: u64) -> Option<&Function> {
        let unit = self.unit_at(address)?;
        self.function(unit, self.outline(unit).function_at(address)?)
    }

    #[cfg(test)]
    pub fn units_read(&self) -> usize {
        self.units.iter().filter(|unit| unit.lines.get().is_some() || unit.outline.get().is_some()).count()
    }
}
