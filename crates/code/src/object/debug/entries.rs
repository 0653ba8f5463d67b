//! The units of `.debug_info`, and their entries.

use std::ops::Range;
use std::sync::OnceLock;

use gimli::{AttributeValue, DwAt, DwTag, SectionId, UnitOffset};

use super::reader::Reader;
use super::sections::{DebugSection, contents};

/// The longest chain of abstract origins and specifications. Compilers need two.
const MAX_ORIGINS: usize = 8;
/// The most ranges that one entry may have.
const MAX_RANGES: usize = 1 << 20;

pub type Unit = gimli::Unit<Reader>;

/// A unit's header, and the unit once it is needed.
type LazyUnit = (gimli::UnitHeader<Reader>, OnceLock<Option<Box<Unit>>>);

pub struct Entries {
    pub dwarf: gimli::Dwarf<Reader>,
    units: Vec<LazyUnit>,
    /// Where the program's code starts. Linkers give the functions that they discard the address 0.
    pub code_start: u64,
}

/// A debugging information entry, with all that is needed to read its attributes.
#[derive(Clone)]
pub struct Entry<'a> {
    pub entries: &'a Entries,
    pub unit: &'a Unit,
    raw: gimli::DebuggingInformationEntry<Reader>,
}

impl Entries {
    pub fn new(sections: &[DebugSection], code_start: u64) -> Self {
        let load = |id: SectionId| {
            let is_unused = matches!(id, SectionId::DebugNames | SectionId::DebugMacro | SectionId::DebugMacinfo);
            Ok::<_, std::convert::Infallible>(Reader(contents(if is_unused { &[] } else { sections }, id.name())))
        };
        let Ok(dwarf) = gimli::Dwarf::load(load);
        let units = dwarf.units().map_while(Result::ok).map(|header| (header, OnceLock::new())).collect();
        Self { dwarf, units, code_start }
    }

    pub fn unit_count(&self) -> usize {
        self.units.len()
    }

    /// Reads the unit's root entry and the header of its line table, and does not keep them.
    pub fn glance(&self, index: usize) -> Option<Unit> {
        self.dwarf.unit(self.units.get(index)?.0.clone()).ok()
    }

    pub fn unit(&self, index: usize) -> Option<&Unit> {
        self.units.get(index)?.1.get_or_init(|| self.glance(index).map(Box::new)).as_deref()
    }

    /// The index of the unit that holds an offset in `.debug_info`.
    pub fn unit_of(&self, offset: usize) -> Option<usize> {
        self.units.partition_point(|unit| unit.0.offset().0 <= offset).checked_sub(1)
    }

    /// By its offset in `.debug_info`.
    pub fn entry(&self, offset: usize) -> Option<Entry<'_>> {
        let unit = self.unit(self.unit_of(offset)?)?;
        self.entry_in(unit, UnitOffset(offset - unit.header.offset().0))
    }

    pub fn entry_in<'a>(&'a self, unit: &'a Unit, offset: UnitOffset) -> Option<Entry<'a>> {
        Some(Entry { entries: self, unit, raw: unit.entry(offset).ok()? })
    }

    pub fn root<'a>(&'a self, unit: &'a Unit) -> Option<Entry<'a>> {
        self.entry_in(unit, unit.header.root_offset())
    }
}

impl<'a> Entry<'a> {
    pub fn tag(&self) -> DwTag {
        self.raw.tag()
    }

    /// In `.debug_info`.
    pub fn offset(&self) -> usize {
        self.unit.header.offset().0 + self.raw.offset().0
    }

    pub fn value(&self, name: DwAt) -> Option<AttributeValue<Reader>> {
        self.raw.attr_value(name)
    }

    pub fn has(&self, name: DwAt) -> bool {
        self.raw.has_attr(name)
    }

    pub fn number(&self, name: DwAt) -> Option<u64> {
        self.raw.attr_value_raw(name)?.udata_value()
    }

    pub fn text(&self, name: DwAt) -> Option<String> {
        Some(self.entries.dwarf.attr_string(self.unit, self.value(name)?).ok()?.name())
    }

    /// The offset in `.debug_info` that an attribute refers to.
    pub fn reference(&self, name: DwAt) -> Option<usize> {
        match self.value(name)? {
            AttributeValue::UnitRef(offset) => self.unit.header.offset().0.checked_add(offset.0),
            AttributeValue::DebugInfoRef(offset) => Some(offset.0),
            _ => None,
        }
    }

    pub fn follow(&self, name: DwAt) -> Option<Self> {
        self.entries.entry(self.reference(name)?)
    }

    /// What `read` finds here, or else in the abstract origin or the declaration that this entry completes.
    pub fn inherited<T>(&self, read: impl Fn(&Self) -> Option<T>) -> Option<T> {
        let origin =
            |it: &Self| it.follow(gimli::DW_AT_abstract_origin).or_else(|| it.follow(gimli::DW_AT_specification));
        read(self).or_else(|| std::iter::successors(origin(self), origin).take(MAX_ORIGINS).find_map(|it| read(&it)))
    }

    pub fn name(&self) -> Option<String> {
        self.inherited(|entry| entry.text(gimli::DW_AT_name))
    }

    /// All that it holds in order, each with its depth: 1 for a child.
    pub fn descendants(&self) -> impl Iterator<Item = (usize, Self)> + use<'a> {
        let (entries, unit) = (self.entries, self.unit);
        let mut cursor = unit.entries_at_offset(self.raw.offset()).ok().filter(|_| self.raw.has_children());
        let start = cursor.as_mut().and_then(|cursor| Some(cursor.next_dfs().ok()??.depth()));
        std::iter::from_fn(move || {
            let raw = cursor.as_mut()?.next_dfs().ok()??;
            let depth = usize::try_from(raw.depth() - start?).ok().filter(|&depth| depth > 0)?;
            Some((depth, Self { entries, unit, raw: raw.clone() }))
        })
        .fuse()
    }

    pub fn children(&self) -> impl Iterator<Item = Self> + use<'a> {
        self.descendants().filter_map(|(depth, entry)| (depth == 1).then_some(entry))
    }

    /// The addresses of its code.
    pub fn ranges(&self) -> Vec<Range<u64>> {
        let ranges = self.entries.dwarf.die_ranges(self.unit, &self.raw).into_iter().flatten().map_while(Result::ok);
        let ranges = ranges.take(MAX_RANGES).map(|range| range.begin..range.end);
        ranges.filter(|range| range.start >= self.entries.code_start && !range.is_empty()).collect()
    }
}
