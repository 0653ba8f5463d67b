//! Writes a line table. `gimli`'s writer numbers the files itself, and here `.debug_info` has chosen their numbers.

use gimli::leb128::write::Leb128;
use rustc_hash::FxHashMap;

use super::lines::LineState;

/// The operands of each standard opcode.
const OPERAND_COUNTS: [u8; 12] = [0, 1, 1, 1, 1, 0, 0, 0, 1, 0, 0, 1];
/// A special opcode adds this to the line, and up to `LINE_RANGE - 1` more.
const LINE_BASE: i8 = -5;
const LINE_RANGE: u8 = 14;
const FIRST_SPECIAL: u8 = OPERAND_COUNTS.len() as u8 + 1;
/// Stands in for a file whose number was passed over. An empty name would end the list in DWARF 4.
const UNUSED: &[u8] = b"<unused>";

/// A file as a `.file` directive gives it.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct FileEntry {
    pub directory: Vec<u8>,
    pub name: Vec<u8>,
    pub md5: Option<[u8; 16]>,
    pub text: Option<Vec<u8>>,
}

/// The rows of one run of code.
#[derive(Debug, Default)]
pub struct Sequence {
    /// In order: an address, a file's number, and the rest.
    pub rows: Vec<(u64, u32, LineState)>,
    pub end: u64,
}

#[derive(Debug, Default)]
pub struct LineProgram {
    /// By their numbers. Number 0 is the main file, whose directory is the working directory.
    pub files: Vec<Option<FileEntry>>,
    pub sequences: Vec<Sequence>,
}

pub fn push_unsigned(out: &mut Vec<u8>, number: u64) {
    out.extend(Leb128::unsigned(number).bytes());
}

pub fn push_string(out: &mut Vec<u8>, text: &[u8]) {
    out.extend(text.iter().map(|&byte| if byte == 0 { b' ' } else { byte }).chain([0]));
}

/// Appends the 32-bit length of `contents`, and them.
pub fn push_sized(out: &mut Vec<u8>, contents: &[u8]) {
    out.extend((contents.len() as u32).to_le_bytes());
    out.extend(contents);
}

impl LineProgram {
    /// Appends it as DWARF 4, unless it has what needs DWARF 5.
    pub fn write(&self, out: &mut Vec<u8>) {
        let has_main = matches!(self.files.first(), Some(Some(_)));
        let is_version_5 = has_main || self.files.iter().flatten().any(|it| it.md5.is_some() || it.text.is_some());
        // The least size of an instruction, the operations in one, and whether rows start as statements.
        let mut header = vec![1, 1, 1, LINE_BASE as u8, LINE_RANGE, FIRST_SPECIAL];
        header.extend(OPERAND_COUNTS);
        self.write_files(is_version_5, &mut header);
        let mut table = if is_version_5 { vec![5, 0, 8, 0] } else { vec![4, 0] };
        push_sized(&mut table, &header);
        for sequence in &self.sequences {
            sequence.write(&mut table);
        }
        push_sized(out, &table);
    }

    fn write_files(&self, is_version_5: bool, out: &mut Vec<u8>) {
        let unused = FileEntry { name: UNUSED.into(), ..FileEntry::default() };
        let mut files: Vec<_> = self.files.iter().map(|file| file.as_ref().unwrap_or(&unused)).collect();
        let mut directories = vec![files.first().map_or(&[][..], |main| &main.directory)];
        let mut numbers = FxHashMap::from_iter([(directories[0], 0), (&[][..], 0)]);
        if let ([None, Some(first), ..], true) = (&self.files[..], is_version_5) {
            files[0] = first;
        }
        let mut entries = Vec::new();
        let has_md5 = files.iter().any(|file| file.md5.is_some());
        let has_text = files.iter().any(|file| file.text.is_some());
        for file in files.iter().skip(usize::from(!is_version_5)) {
            push_string(&mut entries, if file.name.is_empty() { UNUSED } else { &file.name });
            let directory = *numbers.entry(&file.directory).or_insert_with(|| {
                directories.push(&file.directory);
                directories.len() as u64 - 1
            });
            push_unsigned(&mut entries, directory);
            if !is_version_5 {
                entries.extend([0, 0]); // Its time and size are not known.
            }
            if has_md5 {
                entries.extend(file.md5.unwrap_or_default());
            }
            if has_text {
                push_string(&mut entries, file.text.as_deref().unwrap_or_default());
            }
        }
        if !is_version_5 {
            directories[1..].iter().for_each(|directory| push_string(out, directory));
            out.extend([0].into_iter().chain(entries).chain([0]));
            return;
        }
        let path = (gimli::DW_LNCT_path, gimli::DW_FORM_string);
        write_formats(&[Some(path)], directories.len(), out);
        directories.iter().for_each(|directory| push_string(out, directory));
        let formats = [
            Some(path),
            Some((gimli::DW_LNCT_directory_index, gimli::DW_FORM_udata)),
            has_md5.then_some((gimli::DW_LNCT_MD5, gimli::DW_FORM_data16)),
            has_text.then_some((gimli::DW_LNCT_LLVM_source, gimli::DW_FORM_string)),
        ];
        write_formats(&formats, files.len(), out);
        out.extend(entries);
    }
}

/// The columns of a DWARF 5 list, and how many entries follow.
fn write_formats(formats: &[Option<(gimli::DwLnct, gimli::DwForm)>], entries: usize, out: &mut Vec<u8>) {
    out.push(formats.iter().flatten().count() as u8);
    for (content, form) in formats.iter().flatten() {
        push_unsigned(out, content.0.into());
        push_unsigned(out, form.0.into());
    }
    push_unsigned(out, entries as u64);
}

impl Sequence {
    fn write(&self, out: &mut Vec<u8>) {
        let Some(&(mut at, ..)) = self.rows.first() else { return };
        out.extend([0, 9, gimli::DW_LNE_set_address.0].into_iter().chain(at.to_le_bytes()));
        let (mut last_file, mut last) = (1, LineState { line: 1, is_statement: true, ..LineState::default() });
        for &(address, file, state) in &self.rows {
            let changes = [
                (gimli::DW_LNS_advance_pc, address != at, Some(address - at)),
                (gimli::DW_LNS_set_file, file != last_file, Some(file.into())),
                (gimli::DW_LNS_set_column, state.column != last.column, Some(state.column.into())),
                (gimli::DW_LNS_negate_stmt, state.is_statement != last.is_statement, None),
                (gimli::DW_LNS_set_prologue_end, state.ends_prologue, None),
                (gimli::DW_LNS_set_epilogue_begin, state.begins_epilogue, None),
            ];
            for (opcode, _, operand) in changes.into_iter().filter(|change| change.1) {
                out.push(opcode.0);
                operand.into_iter().for_each(|operand| push_unsigned(out, operand));
            }
            let lines = i64::from(state.line) - i64::from(last.line);
            match u8::try_from(lines - i64::from(LINE_BASE)) {
                Ok(special @ ..LINE_RANGE) => out.push(FIRST_SPECIAL + special),
                _ => out.extend(
                    [&[gimli::DW_LNS_advance_line.0], Leb128::signed(lines).bytes(), &[gimli::DW_LNS_copy.0]].concat(),
                ),
            }
            (at, last_file, last) = (address, file, state);
        }
        out.push(gimli::DW_LNS_advance_pc.0);
        push_unsigned(out, self.end.saturating_sub(at));
        out.extend([0, 1, gimli::DW_LNE_end_sequence.0]);
    }
}
