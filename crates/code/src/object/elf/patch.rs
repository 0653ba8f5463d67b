//! Carries a program's changes back into the linked file that it was read from, and leaves all else as it was.

use object::elf;
use object::read::elf::{FileHeader as _, SectionHeader as _};
use object::write::elf::{FileHeader, ProgramHeader, SectionHeader};
use rustc_hash::FxHashMap;

use super::builder::{Builder, add_metadata_note, add_note, note_segment, placed};
use super::file::{File, LE, NOTE_OWNER, NT_AMDGPU_METADATA, damaged};
use crate::object::{ObjectError, Program};

/// Sections may have changed in place or been added past the end, and the metadata and the debug information may have
/// changed.
pub fn patch(file: &File<'_>, program: &Program) -> Result<Vec<u8>, ObjectError> {
    let mut builder = builder_of(file)?;
    let segments = builder.segments.len();
    let loaded = builder.sections.iter().filter(|it| it.sh_flags.contains(elf::SHF_ALLOC));
    let offsets: FxHashMap<_, _> = loaded.map(|it| ((it.sh_addr, it.sh_size), it.sh_offset as usize)).collect();
    for section in &program.sections {
        match offsets.get(&(section.address, section.size)) {
            Some(&offset) => overwrite(&mut builder.bytes, offset, &section.bytes)?,
            None if section.address >= builder.end => drop(builder.add_section(section)),
            None => return Err(ObjectError(format!("{} has moved or changed its size", section.name))),
        }
    }
    if let (Some((index, old)), Some(new)) = (file.metadata()?, &program.metadata)
        && old != *new
    {
        replace_metadata(file, index, new, &mut builder)?;
    }
    let changed = program.debug.changed_sections();
    for (name, contents) in &changed {
        let header = builder.store_debug(contents);
        match file.sections.iter().position(|section| file.debug_name(section) == Some(name)) {
            Some(old) => builder.sections[old] = SectionHeader { sh_name: builder.sections[old].sh_name, ..header },
            None => drop(builder.add_header(name, header)),
        }
    }
    if builder.segments.len() == segments && changed.is_empty() { Ok(builder.bytes) } else { builder.finish() }
}

fn overwrite(file: &mut [u8], offset: usize, bytes: &[u8]) -> Result<(), ObjectError> {
    let place = file.get_mut(offset.min(file.len())..).and_then(|rest| rest.get_mut(..bytes.len()));
    place.map(|place| place.copy_from_slice(bytes)).ok_or_else(|| damaged("a section lies outside the file"))
}

fn builder_of(file: &File<'_>) -> Result<Builder, ObjectError> {
    let names_index = file.header.shstrndx(LE, file.bytes)? as usize;
    let names = file.sections.section(object::SectionIndex(names_index))?.data(LE, file.bytes)?;
    let segments = file.header.program_headers(LE, file.bytes)?;
    Ok(Builder {
        bytes: file.bytes.to_vec(),
        header: FileHeader::from_raw(LE, file.header),
        sections: file.sections.iter().map(|section| SectionHeader::from_raw(LE, section)).collect(),
        segments: segments.iter().map(|segment| ProgramHeader::from_raw(LE, segment)).collect(),
        names: (names.to_vec(), names_index),
        end: file.end(),
    })
}

/// The notes stay where they are if their size does. Otherwise they move to the end.
fn replace_metadata(
    file: &File<'_>,
    index: usize,
    new: &rmpv::Value,
    builder: &mut Builder,
) -> Result<(), ObjectError> {
    let mut contents = Vec::new();
    add_metadata_note(&mut contents, new);
    if let Some(mut notes) = file.sections.section(object::SectionIndex(index))?.notes(LE, file.bytes)? {
        while let Some(note) = notes.next()? {
            if (note.name(), note.n_type(LE).0) != (NOTE_OWNER, NT_AMDGPU_METADATA) {
                add_note(&mut contents, note.name(), note.n_type(LE).0, note.desc());
            }
        }
    }
    let old = builder.sections[index].clone();
    if contents.len() as u64 == old.sh_size {
        return overwrite(&mut builder.bytes, old.sh_offset as usize, &contents);
    }
    let loaded = builder.load(&contents, contents.len() as u64, None, elf::PF_R);
    let holds_old = |it: &ProgramHeader| old.sh_offset.checked_sub(it.p_offset).is_some_and(|at| at < it.p_filesz);
    for segment in builder.segments.iter_mut().filter(|it| it.p_type == elf::PT_NOTE && holds_old(it)) {
        *segment = note_segment(&loaded);
    }
    builder.sections[index] = placed(old, &loaded);
    Ok(())
}
