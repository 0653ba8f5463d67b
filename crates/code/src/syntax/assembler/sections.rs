//! The sections that a source has opened.

use rustc_hash::FxHashMap;

use super::symbols::Place;
use crate::object::SectionKind;
use crate::object::debug::DebugSection;
use crate::object::link::Part;

/// Stands for every section that is neither loaded nor debug information. Nothing is kept of those.
pub const UNLOADED: usize = 1;

pub struct Sections {
    pub parts: Vec<Part>,
    /// In order: the parts that are debug sections.
    pub debug: Vec<usize>,
    by_name: FxHashMap<String, usize>,
    pub current: usize,
    pub previous: usize,
    pub stack: Vec<(usize, usize)>,
    pub total: u64,
    /// How much LDS `.amdgpu_lds` has given out.
    pub lds: u64,
}

impl Sections {
    pub fn new() -> Self {
        let text = Part { alignment: 4, ..Part::new(".text", SectionKind::Code) };
        let parts = vec![text, Part::new("a section that is not loaded", SectionKind::ReadOnly)];
        let by_name = [(".text".into(), 0)].into_iter().collect();
        Self { parts, debug: Vec::new(), by_name, current: 0, previous: 0, stack: Vec::new(), total: 0, lds: 0 }
    }

    pub fn current(&mut self) -> &mut Part {
        &mut self.parts[self.current]
    }

    pub fn is_debug(&self, part: usize) -> bool {
        self.debug.binary_search(&part).is_ok()
    }

    pub fn is_loaded(&self, part: usize) -> bool {
        part != UNLOADED && !self.is_debug(part)
    }

    pub fn here(&self) -> Place {
        Place { part: self.current, offset: self.parts[self.current].size() }
    }

    /// `flags` are the letters of a `.section` directive. They add to what the name implies.
    pub fn switch(&mut self, name: &str, flags: &str) {
        let index = self.by_name.get(name).copied().unwrap_or_else(|| {
            // Debug sections in groups hold type units, which are not read.
            let is_debug = DebugSection::is_name(name.as_bytes());
            let kind =
                if is_debug { (!flags.contains('G')).then_some(SectionKind::ReadOnly) } else { kind_of(name, flags) };
            let Some(kind) = kind else { return UNLOADED };
            self.debug.extend(is_debug.then_some(self.parts.len()));
            self.parts.push(Part::new(name, kind));
            self.by_name.insert(name.into(), self.parts.len() - 1);
            self.parts.len() - 1
        });
        self.previous = std::mem::replace(&mut self.current, index);
    }
}

fn kind_of(name: &str, flags: &str) -> Option<SectionKind> {
    let is = |prefix: &str| name.strip_prefix(prefix).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'));
    if flags.contains('x') || is(".text") || is(".hsatext") {
        Some(SectionKind::Code)
    } else if (flags.contains('w') && flags.contains('a')) || is(".data") || is(".bss") {
        Some(SectionKind::Writable)
    } else {
        ((flags.contains('a') && !is(".note")) || is(".rodata")).then_some(SectionKind::ReadOnly)
    }
}
