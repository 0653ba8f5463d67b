//! A program's debug information, and the way from an address to the source.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use rustc_hash::FxHashSet;

use super::entries::Entries;
use super::file::SourceFile;
use super::index::Index;
use super::lines::LineRow;
use super::moves::{self, Move};
use super::sections::{DebugSection, contents};
use crate::order::sort_by_number;

/// Cheap to clone. Clones share what has been read.
#[derive(Clone, Default)]
pub struct DebugInfo {
    stored: Option<Arc<Stored>>,
    /// In address order: those of the sections, and any since.
    moves: Arc<[Move]>,
}

struct Stored {
    sections: Vec<DebugSection>,
    code_start: u64,
    index: OnceLock<Index>,
}

/// A place in the source, as `llvm-symbolizer --inlines --functions=short` gives it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Frame {
    /// Without namespace or parameters. `-gline-tables-only` names only functions that have inlined calls, and
    /// `.loc` alone names none.
    pub function: Option<Arc<str>>,
    pub file: Arc<SourceFile>,
    /// From 1, or 0 for code that belongs to no line.
    pub line: u32,
    /// From 1, or 0 if it is not known.
    pub column: u32,
}

impl std::fmt::Debug for DebugInfo {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.debug_list().entries(self.sections().iter().map(|section| &section.name)).finish()
    }
}

impl DebugInfo {
    /// What the sections say about addresses below `code_start` is about discarded code.
    pub fn new(sections: Vec<DebugSection>, code_start: u64) -> Self {
        let moves = moves::decode(&contents(&sections, moves::SECTION)).into();
        let stored = (!sections.is_empty()).then(|| Arc::new(Stored { sections, code_start, index: OnceLock::new() }));
        Self { stored, moves }
    }

    /// Whether the program has no debug sections. This reads none of them.
    pub fn is_empty(&self) -> bool {
        self.stored.is_none()
    }

    pub(in crate::object) fn sections(&self) -> &[DebugSection] {
        self.stored.as_ref().map_or(&[], |stored| &stored.sections)
    }

    pub(super) fn index(&self) -> Option<&Index> {
        let Stored { sections, code_start, index } = self.stored.as_deref()?;
        Some(index.get_or_init(|| Index::new(Entries::new(sections, *code_start))))
    }

    pub(super) fn moves(&self) -> &[Move] {
        &self.moves
    }

    /// Notes new code that stands for old instructions, which may themselves have been moved.
    pub fn add_moves(&mut self, new: impl IntoIterator<Item = Move>) {
        if !self.is_empty() {
            let new = new.into_iter().filter(|it| !it.range.is_empty());
            let mut all: Vec<_> = new.map(|it| Move { origin: self.origin(it.origin), ..it }).collect();
            all.extend_from_slice(&self.moves);
            sort_by_number(&mut all, |it| it.range.start);
            self.moves = all.into();
        }
    }

    /// The address under which the compiler knew the code at `address`.
    pub(super) fn origin(&self, address: u64) -> u64 {
        moves::find(&self.moves, address).map_or(address, |it| it.origin)
    }

    /// The row of the line table that covers an address.
    pub fn row(&self, address: u64) -> Option<LineRow> {
        let (index, origin) = (self.index()?, self.origin(address));
        let mut row = index.lines(index.unit_at(origin)?).row(origin)?.clone();
        if let Some(moved) = moves::find(&self.moves, address) {
            let is_first = origin == row.range.start;
            row.state.is_statement &= is_first;
            row.state.ends_prologue &= is_first;
            row.range = moved.range.clone();
        }
        Some(row)
    }

    /// The instruction's own place, then that of each inlined call around it. None without debug information.
    pub fn frames(&self, address: u64) -> Vec<Frame> {
        let Some(LineRow { file, state, .. }) = self.row(address) else { return Vec::new() };
        let address = self.origin(address);
        let function = self.index().and_then(|index| index.function_at(address));
        let scopes = function.map(|function| function.scopes_at(address)).unwrap_or_default();
        let mut frames = Vec::new();
        let mut frame = Frame { function: None, file, line: state.line, column: state.column };
        for (scope, call) in scopes.iter().rev().filter_map(|scope| Some((scope, scope.call.as_ref()?))) {
            frames.push(Frame { function: scope.name.clone(), ..frame });
            let file = call.file.clone().unwrap_or_default();
            frame = Frame { function: None, file, line: call.line, column: call.column };
        }
        frames.push(Frame { function: scopes.first().and_then(|scope| scope.name.clone()), ..frame });
        frames
    }

    /// Whether the function at an address was optimised, so that its lines interleave and its variables may mislead.
    pub fn is_optimised(&self, address: u64) -> bool {
        let marks = [gimli::DW_AT_call_all_calls, gimli::DW_AT_GNU_all_call_sites, gimli::DW_AT_APPLE_optimized];
        let index = self.index();
        let entry = index.and_then(|it| it.entries.entry(it.function_at(self.origin(address))?.scopes[0].offset));
        let root = entry.as_ref().and_then(|entry| entry.entries.root(entry.unit));
        entry.iter().chain(&root).any(|entry| marks.iter().any(|&mark| entry.has(mark)))
    }

    /// The units that have code in a range, which may be that of moved code.
    pub(super) fn units_in(&self, code: &Range<u64>) -> impl Iterator<Item = (&Index, usize)> + use<'_> {
        let units = self.index().map(|index| {
            let mut units = index.units_in(code);
            units.extend(index.unit_at(self.origin(code.start)).filter(|unit| !units.contains(unit)));
            units.into_iter().map(move |unit| (index, unit))
        });
        units.into_iter().flatten()
    }

    /// The files of the compilation units that have code in a range, each once. A kernel's range gives its own unit's,
    /// and reads no other. They include headers that only declare types.
    pub fn files(&self, code: Range<u64>) -> Vec<Arc<SourceFile>> {
        let mut seen = FxHashSet::default();
        let all = self.units_in(&code).flat_map(|(index, unit)| index.lines(unit).files.iter().flatten());
        all.filter(|file| seen.insert(file.path.as_str())).cloned().collect()
    }
}
