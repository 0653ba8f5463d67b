//! Debug information in source: `.file`, `.loc`, and the references in debug sections.
//!
//! None of it changes the code, so a fault in it is never an error. A compiler's output stays usable when it is cut
//! short, or when an edit takes out a label that only the debug sections use.

use super::expression::{integer, unescape};
use super::fixup::{Fixup, Slot, fits};
use super::locations::Location;
use super::state::{Assembler, Outcome, expect_end};
use super::symbols::{Anchor, Place, Value};
use crate::object::debug::{DebugInfo, DebugSection, FileEntry, LineProgram, LineState, Sequence};
use crate::object::link::{Linker, Part};
use crate::order::sort_by_number;
use crate::syntax::{Cursor, Diagnostic, quote};

const MAX_FILE_NUMBER: u32 = 65_535;
const LINE_TABLE: &str = ".debug_line";

impl Assembler {
    /// `.file NUMBER ["DIRECTORY"] "NAME" [md5 SUM] [source "TEXT"]`. Without a number it only names the source.
    pub(super) fn file(&mut self, mut cursor: Cursor<'_>) -> Outcome {
        if !cursor.peek().is_some_and(|first| first.is_ascii_digit()) {
            return Ok(());
        }
        let number = small_number(&mut cursor, MAX_FILE_NUMBER)? as usize;
        let mut file = FileEntry { name: unescape(&mut cursor)?, ..FileEntry::default() };
        if cursor.peek() == Some(b'"') {
            file.directory = std::mem::replace(&mut file.name, unescape(&mut cursor)?);
        }
        while matches!(cursor.peek_word(), "md5" | "source") {
            if cursor.word() == "md5" {
                let sum = integer(cursor.peek_word()).ok_or_else(|| cursor.error("expected a checksum"))?;
                cursor.word();
                file.md5 = Some(sum.to_be_bytes());
            } else {
                file.text = Some(unescape(&mut cursor)?);
            }
        }
        let files = &mut self.locations.files;
        files.resize(files.len().max(number + 1), None);
        files[number] = Some(file);
        expect_end(&cursor)
    }

    /// `.loc FILE LINE [COLUMN] [OPTIONS]`, which holds from the next instruction to the next `.loc`.
    pub(super) fn loc(&mut self, mut cursor: Cursor<'_>) -> Outcome {
        self.locations.place(self.sections.here());
        let mut location = Location {
            // If this directive cannot be read, the line before must not run on in its place.
            file: MAX_FILE_NUMBER + 1,
            state: LineState { is_statement: self.locations.is_statement, ..LineState::default() },
        };
        let outcome = read_location(&mut cursor, &mut location);
        self.locations.is_statement = location.state.is_statement;
        self.locations.pending = Some(location);
        outcome
    }

    /// Notes that the debug sections cannot be trusted. The problem's span is in the source.
    pub(super) fn spoil_debug_sections(&mut self, problem: Diagnostic) {
        if !std::mem::replace(&mut self.locations.are_sections_spoilt, true) {
            let help = "the code is not affected, but its variables and inlined calls cannot be shown";
            self.diagnostics.push(problem.into_warning().with_help(help));
        }
    }

    /// `sections` are the debug sections with their indices among the parts, in order, and `sizes` say how much code
    /// each part has.
    pub(super) fn debug_info(
        &mut self,
        mut sections: Vec<(usize, Part)>,
        fixups: &[Fixup],
        linker: &Linker,
        sizes: &[u64],
    ) -> DebugInfo {
        for fixup in fixups {
            let Ok(index) = sections.binary_search_by_key(&fixup.place.part, |section| section.0) else { continue };
            if let Err(message) = self.fill_in(fixup, &mut sections[index].1.bytes) {
                self.spoil_debug_sections(Diagnostic::error(fixup.span.clone(), message));
            }
        }
        let mut sections: Vec<_> = sections.into_iter().map(|(_, part)| (part.name, part.bytes)).collect();
        if self.locations.are_sections_spoilt {
            sections.clear();
        }
        let program = self.line_program(linker, sizes);
        if !program.sequences.is_empty() {
            if !sections.iter().any(|section| section.0 == LINE_TABLE) {
                sections.push((LINE_TABLE.into(), Vec::new()));
            }
            sections.iter_mut().filter(|section| section.0 == LINE_TABLE).for_each(|it| program.write(&mut it.1));
        }
        sections.retain(|section| !section.1.is_empty());
        DebugInfo::new(sections.into_iter().map(|(name, bytes)| DebugSection::new(&name, || bytes.into())).collect(), 0)
    }

    fn fill_in(&mut self, fixup: &Fixup, section: &mut [u8]) -> Result<(), String> {
        let unknown = || "this value in the debug information cannot be worked out".to_owned();
        let Value { anchor, number, .. } = self.symbols.resolve(fixup.term).map_err(|_| unknown())?;
        let start = match anchor {
            Anchor::Zero | Anchor::Distance => 0,
            Anchor::Label(Place { part, offset }) => self.symbols.addresses.as_ref().map_or(0, |it| it[part]) + offset,
            Anchor::External(id) => match &*self.symbols.entries[id].name {
                // A section's name stands for its start.
                name if DebugSection::is_name(name.as_bytes()) => 0,
                // DWARF's mark for what is not in the program.
                name if !name.starts_with(".L") && fixup.slot == Slot::Data(8) && number == 0 => u64::MAX,
                name => return Err(format!("the debug information refers to {}, which is not defined", quote(name))),
            },
        };
        let value = start.wrapping_add_signed(number);
        let bytes = match fixup.slot {
            Slot::Data(size) if fits(value as i64, size) => value.to_le_bytes()[..size.into()].to_vec(),
            Slot::Leb128(size) if value >> (7 * size - 1) == 0 => {
                (0..size).map(|at| (value >> (7 * at)) as u8 & 0x7f | u8::from(at + 1 < size) << 7).collect()
            }
            _ => return Err(unknown()),
        };
        let place = section.get_mut(fixup.place.offset as usize..).and_then(|rest| rest.get_mut(..bytes.len()));
        place.map(|place| place.copy_from_slice(&bytes)).ok_or_else(unknown)
    }

    /// With one sequence for each section of code.
    fn line_program(&mut self, linker: &Linker, sizes: &[u64]) -> LineProgram {
        let (mut rows, files) = (std::mem::take(&mut self.locations.rows), std::mem::take(&mut self.locations.files));
        rows.retain(|(place, _)| !files.is_empty() && place.offset < sizes[place.part]);
        sort_by_number(&mut rows, |(place, _)| place.part as u64);
        let sequence = |rows: &[(Place, Location)]| {
            let (start, size) = (linker.address_of(rows[0].0.part), sizes[rows[0].0.part]);
            let rows = rows.iter().map(|(place, it)| (start + place.offset, it.file, it.state));
            Sequence { rows: rows.collect(), end: start + size }
        };
        LineProgram { files, sequences: rows.chunk_by(|a, b| a.0.part == b.0.part).map(sequence).collect() }
    }
}

fn small_number(cursor: &mut Cursor<'_>, most: u32) -> Result<u32, Diagnostic> {
    let number = integer(cursor.peek_word()).filter(|&number| number <= most.into());
    let number = number.ok_or_else(|| cursor.error(format!("expected a number from 0 to {most}")))?;
    cursor.word();
    Ok(number as u32)
}

fn read_location(cursor: &mut Cursor<'_>, Location { file, state }: &mut Location) -> Outcome {
    (*file, state.line) = (small_number(cursor, MAX_FILE_NUMBER)?, small_number(cursor, u32::MAX)?);
    if cursor.peek().is_some_and(|first| first.is_ascii_digit()) {
        state.column = small_number(cursor, u32::MAX)?;
    }
    while !matches!(cursor.peek(), None | Some(b'#')) {
        let start = *cursor;
        match cursor.word() {
            "prologue_end" => state.ends_prologue = true,
            "epilogue_begin" => state.begins_epilogue = true,
            "is_stmt" => state.is_statement = small_number(cursor, 1)? == 1,
            "basic_block" => {}
            "isa" | "discriminator" | "view" => drop(cursor.word()),
            _ => return Err(start.error("expected an option of `.loc`, such as `is_stmt 0` or `prologue_end`")),
        }
    }
    Ok(())
}
