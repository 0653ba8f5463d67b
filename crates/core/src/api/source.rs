//! From an instruction to its place in the source that the program was compiled from: [`Sources::place`].

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use rustc_hash::FxHashMap;

use super::address::{CodeAddress, CodePart};
use super::includes::Files;
use super::source_text::{self, SourceText, is_library};
use crate::debugger::is_stray;
use crate::document::is_same;
use crate::input::Loaded;
use crate::machine::CallStack;
use crate::object::SymbolKind;
use crate::object::debug::{Frame, SourceFile};
use crate::text::{clipped, printable};

const MAX_NAME: usize = 100;
/// Of a listing with more functions or more bytes of code than this, only the chosen function's debug information is
/// read. Each function may have a compilation unit of its own, with megabytes of types.
const MAX_FUNCTIONS: usize = 32;
const MAX_SPAN: u64 = 1 << 20;

/// The line of the user's source that an instruction stands for.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Place {
    pub frame: Frame,
    /// The line's text, safe to print. `None` if the file is missing, or is not the one that was compiled.
    pub quote: Option<String>,
}

impl Place {
    /// `transpose.hip:40`, safe to print.
    pub fn label(&self) -> String {
        label(&self.frame)
    }
}

pub fn label(frame: &Frame) -> String {
    format!("{}:{}", printable(&clipped(frame.file.name(), MAX_NAME)), frame.line)
}

/// The frame to tell the user of: the innermost in a file of their own that can be shown, else the innermost in the
/// file of the outermost function.
pub fn own_frame(frames: &[Frame], has_text: impl Fn(&SourceFile) -> bool) -> Option<&Frame> {
    let placed = || frames.iter().filter(|frame| is_placed(frame));
    let outermost = &placed().next_back()?.file.path;
    placed()
        .find(|frame| !is_library(&frame.file) && has_text(&frame.file))
        .or_else(|| placed().find(|frame| frame.file.path == *outermost))
}

pub fn is_placed(frame: &Frame) -> bool {
    frame.line > 0 && !frame.file.path.is_empty()
}

/// A file that the listing's code comes from.
#[derive(Debug)]
pub struct ListedFile {
    pub file: Arc<SourceFile>,
    /// Each line that is in a frame of some instruction, with the address of the first.
    pub lines: BTreeMap<u32, u64>,
}

/// What has been read so far about one program's source.
#[derive(Debug, Default)]
pub struct SourceCache {
    /// By path.
    texts: Mutex<FxHashMap<String, Arc<SourceText>>>,
    named: OnceLock<Vec<Arc<SourceFile>>>,
    listed: OnceLock<Vec<ListedFile>>,
}

/// A program's debug information, with the source files that are at hand.
#[derive(Clone, Copy)]
pub struct Sources<'a> {
    pub(super) loaded: &'a Loaded,
    pub(super) files: &'a Files,
    pub(super) cache: &'a SourceCache,
}

impl<'a> Sources<'a> {
    /// `None` without debug information, in the trap handler, and for code that belongs to no line.
    pub fn place(self, at: CodeAddress) -> Option<Place> {
        self.place_among(&self.frames(at))
    }

    /// For a wave inside these calls, so that a failed `assert` is told by the user's line and not by the runtime's.
    pub fn place_in(self, pc: u64, calls: &CallStack) -> Option<Place> {
        let pcs = std::iter::once(pc).chain(calls.pcs()).map(CodeAddress::of_pc);
        let frames: Vec<_> = pcs.take_while(|at| at.part == CodePart::Program).flat_map(|at| self.frames(at)).collect();
        self.place_among(&frames)
    }

    /// Of frames that come innermost first.
    pub fn place_among(self, frames: &[Frame]) -> Option<Place> {
        let frame = own_frame(frames, |file| self.text(file).is_some())?.clone();
        Some(Place { quote: self.text(&frame.file).and_then(|text| text.quote(frame.line)), frame })
    }

    /// The instruction's own place, then that of each inlined call around it.
    pub fn frames(self, at: CodeAddress) -> Vec<Frame> {
        if at.part == CodePart::Program { self.loaded.program.debug.frames(at.address) } else { Vec::new() }
    }

    /// What is embedded, else what the user has supplied, be it the right file or not.
    pub fn text(self, file: &SourceFile) -> Option<Arc<SourceText>> {
        let bytes = file.text.as_ref().or_else(|| Some(source_text::supplied(self.files, file)?.1))?;
        let mut texts = self.cache.texts.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(known) = texts.get(&file.path).filter(|known| is_same(&known.bytes, bytes)) {
            return Some(known.clone());
        }
        let text = Arc::new(SourceText::new(file, bytes.clone()));
        texts.insert(file.path.clone(), text.clone());
        Some(text)
    }

    /// The files that the listing's compilation units name, those without code too.
    pub fn named(self) -> &'a [Arc<SourceFile>] {
        self.cache.named.get_or_init(|| self.loaded.program.debug.files(self.span()))
    }

    /// Whether any code of those units comes from the file.
    pub fn has_code(self, file: &SourceFile) -> bool {
        !self.loaded.program.debug.code_by_line(self.span(), &file.path).is_empty()
    }

    /// The chosen function's own file is the first.
    pub fn listed(self) -> &'a [ListedFile] {
        self.cache.listed.get_or_init(|| self.read_listed())
    }

    fn span(self) -> Range<u64> {
        let Loaded { program, range, entry, .. } = self.loaded;
        let start = program.code_start().max(range.start);
        let end = program.code_sections().map(|section| section.range().end).max().unwrap_or(0).min(range.end);
        let mut functions =
            program.symbols.iter().filter(|it| it.kind == SymbolKind::Function && range.contains(&it.address));
        if end.saturating_sub(start) <= MAX_SPAN && functions.nth(MAX_FUNCTIONS).is_none() {
            start..end
        } else {
            program.function_range(*entry)
        }
    }

    fn read_listed(self) -> Vec<ListedFile> {
        let Loaded { program, entry, .. } = self.loaded;
        if program.debug.is_empty() {
            return Vec::new();
        }
        let (mut listed, mut indices) = (Vec::new(), FxHashMap::default());
        // The chosen function comes first, so that a line leads to its code there and not to a copy that never runs.
        let (span, own) = (self.span(), program.function_range(*entry));
        for code in [own.start..own.end.min(span.end), span] {
            let mut address = code.start;
            while address < code.end {
                let frames = if is_stray(&program.debug, address) { Vec::new() } else { program.debug.frames(address) };
                for Frame { file, line, .. } in frames.into_iter().rev().filter(is_placed) {
                    let index = *indices.entry(file.path.clone()).or_insert_with(|| {
                        listed.push(ListedFile { file, lines: Default::default() });
                        listed.len() - 1
                    });
                    listed[index].lines.entry(line).or_insert(address);
                }
                address = program.debug.row(address).map_or(address + 4, |row| row.range.end.max(address + 1));
            }
        }
        listed
    }
}
