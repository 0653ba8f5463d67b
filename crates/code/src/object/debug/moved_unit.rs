//! Writes moves into debug sections: as they are for Wavestep, and as one more DWARF 4 unit for other tools.

use gimli::{DwAt, DwForm, DwTag};
use rustc_hash::FxHashMap;

use super::info::{DebugInfo, Frame};
use super::line_program::{FileEntry, LineProgram, Sequence, push_sized, push_string, push_unsigned};
use super::moves::{self, Move};
use super::sections::contents;

const NAME: (DwAt, DwForm) = (gimli::DW_AT_name, gimli::DW_FORM_string);
const START: (DwAt, DwForm) = (gimli::DW_AT_low_pc, gimli::DW_FORM_addr);
const SIZE: (DwAt, DwForm) = (gimli::DW_AT_high_pc, gimli::DW_FORM_udata);
/// Numbered from 1. Each has children.
const ABBREVIATIONS: [(DwTag, &[(DwAt, DwForm)]); 3] = [
    (
        gimli::DW_TAG_compile_unit,
        &[
            (gimli::DW_AT_producer, gimli::DW_FORM_string),
            START,
            (gimli::DW_AT_stmt_list, gimli::DW_FORM_sec_offset),
            (gimli::DW_AT_ranges, gimli::DW_FORM_sec_offset),
        ],
    ),
    (gimli::DW_TAG_subprogram, &[NAME, START, SIZE]),
    (
        gimli::DW_TAG_inlined_subroutine,
        &[
            NAME,
            START,
            SIZE,
            (gimli::DW_AT_call_file, gimli::DW_FORM_udata),
            (gimli::DW_AT_call_line, gimli::DW_FORM_udata),
            (gimli::DW_AT_call_column, gimli::DW_FORM_udata),
        ],
    ),
];
const UNIT: u8 = 1;
const FUNCTION: u8 = 2;
const INLINED_CALL: u8 = 3;

#[derive(Default)]
struct MovedUnit {
    lines: LineProgram,
    file_numbers: FxHashMap<String, u32>,
    functions: Vec<u8>,
    ranges: Vec<u8>,
}

impl DebugInfo {
    /// The new contents of the sections that must change to hold the moves that were added since they were read.
    pub(in crate::object) fn changed_sections(&self) -> Vec<(&'static str, Vec<u8>)> {
        let stored = moves::decode(&contents(self.sections(), moves::SECTION));
        if stored == self.moves() {
            return Vec::new();
        }
        let mut unit = MovedUnit::default();
        unit.lines.files.push(None);
        for moved in self.moves().iter().filter(|&it| moves::find(&stored, it.range.start) != Some(it)) {
            unit.add(self, moved);
        }
        let mut changed = vec![(moves::SECTION, moves::encode(self.moves()))];
        if !unit.ranges.is_empty() {
            let names = [".debug_info", ".debug_abbrev", ".debug_line", ".debug_ranges"];
            let mut sections = names.map(|name| contents(self.sections(), name).to_vec());
            unit.append_to(&mut sections);
            changed.extend(names.into_iter().zip(sections));
        }
        changed
    }
}

impl MovedUnit {
    fn add(&mut self, debug: &DebugInfo, Move { range, .. }: &Move) {
        let (Some(row), frames) = (debug.row(range.start), debug.frames(range.start)) else { return };
        let file = self.file_number(&row.file.path);
        self.lines.sequences.push(Sequence { rows: vec![(range.start, file, row.state)], end: range.end });
        self.ranges.extend([range.start, range.end].map(u64::to_le_bytes).as_flattened());
        let mut caller = None::<&Frame>;
        for frame in frames.iter().rev() {
            self.functions.push(if caller.is_some() { INLINED_CALL } else { FUNCTION });
            push_string(&mut self.functions, frame.function.as_deref().unwrap_or_default().as_bytes());
            self.functions.extend(range.start.to_le_bytes());
            push_unsigned(&mut self.functions, range.end - range.start);
            if let Some(call) = caller.replace(frame) {
                for number in [self.file_number(&call.file.path), call.line, call.column] {
                    push_unsigned(&mut self.functions, number.into());
                }
            }
        }
        self.functions.extend(frames.iter().map(|_| 0));
    }

    fn file_number(&mut self, path: &str) -> u32 {
        *self.file_numbers.entry(path.into()).or_insert_with(|| {
            self.lines.files.push(Some(FileEntry { name: path.into(), ..FileEntry::default() }));
            self.lines.files.len() as u32 - 1
        })
    }

    fn append_to(self, [info, abbreviations, lines, ranges]: &mut [Vec<u8>; 4]) {
        let end_of = |section: &[u8]| (section.len() as u32).to_le_bytes();
        // The version, the abbreviations, and the size of an address.
        let mut unit = [&[4, 0][..], &end_of(abbreviations), &[8, UNIT]].concat();
        push_string(&mut unit, moves::PRODUCER.as_bytes());
        unit.extend([&0u64.to_le_bytes()[..], &end_of(lines), &end_of(ranges), &self.functions, &[0]].concat());
        push_sized(info, &unit);
        for (number, (tag, attributes)) in (UNIT..).zip(ABBREVIATIONS) {
            abbreviations.extend([number, tag.0 as u8, gimli::DW_CHILDREN_yes.0]);
            abbreviations.extend(attributes.iter().flat_map(|(name, form)| [name.0 as u8, form.0 as u8]).chain([0, 0]));
        }
        abbreviations.push(0);
        self.lines.write(lines);
        ranges.extend(self.ranges.into_iter().chain([0; 16]));
    }
}
