//! Appends sections and segments to an ELF file, new or old, and then writes its tables.

use object::write::elf::{Encoder, FileHeader, FileHeaderLayout, ProgramHeader, SectionHeader};
use object::{LittleEndian, elf};

use super::file::{LE, NOTE_OWNER, NT_AMDGPU_METADATA};
use crate::object::link::PAGE;
use crate::object::{ObjectError, Section, SectionKind};

pub fn encoder() -> Encoder<LittleEndian> {
    Encoder::new(LE, true, elf::EM_AMDGPU)
}

impl From<object::write::Error> for ObjectError {
    fn from(error: object::write::Error) -> Self {
        Self(format!("the code object cannot be written: {error}"))
    }
}

pub struct Builder {
    pub bytes: Vec<u8>,
    pub header: FileHeader,
    /// With the null section.
    pub sections: Vec<SectionHeader>,
    pub segments: Vec<ProgramHeader>,
    /// The contents of the section of section names, and its index.
    pub names: (Vec<u8>, usize),
    /// The first address that is free.
    pub end: u64,
}

pub fn section_header(sh_type: elf::SectionType, sh_flags: elf::SectionFlags, sh_addralign: u64) -> SectionHeader {
    let blank = encoder().strtab_section_header();
    SectionHeader { sh_type, sh_flags, sh_addralign, ..blank }
}

/// Appends `name` to a string table and returns its offset.
pub fn add_string(table: &mut Vec<u8>, name: &str) -> u32 {
    let offset = table.len() as u32;
    table.extend(name.bytes().filter(|&byte| byte != 0).chain([0]));
    offset
}

pub fn add_note(notes: &mut Vec<u8>, owner: &[u8], kind: u32, contents: &[u8]) {
    notes.extend([owner.len() as u32 + 1, contents.len() as u32, kind].map(u32::to_le_bytes).as_flattened());
    notes.extend(owner);
    notes.resize((notes.len() + 1).next_multiple_of(4), 0);
    notes.extend(contents);
    notes.resize(notes.len().next_multiple_of(4), 0);
}

pub fn add_metadata_note(notes: &mut Vec<u8>, metadata: &rmpv::Value) {
    let mut contents = Vec::new();
    // Writing to memory cannot fail.
    let _ = rmpv::encode::write_value(&mut contents, metadata);
    add_note(notes, NOTE_OWNER, NT_AMDGPU_METADATA, &contents);
}

impl Builder {
    /// Appends `contents` in a loaded segment of their own, at `address` or else on a fresh page.
    pub fn load(
        &mut self,
        contents: &[u8],
        size: u64,
        address: Option<u64>,
        flags: elf::ProgramFlags,
    ) -> ProgramHeader {
        let next_offset = self.bytes.len().next_multiple_of(8) as u64;
        let address = address.unwrap_or(self.end.next_multiple_of(PAGE) + next_offset % PAGE);
        let offset = next_offset + address.wrapping_sub(next_offset) % PAGE;
        self.bytes.resize(offset as usize, 0);
        self.bytes.extend(contents);
        self.end = self.end.max(address + size);
        let segment = ProgramHeader {
            p_type: elf::PT_LOAD,
            p_flags: flags | elf::PF_R,
            p_offset: offset,
            p_vaddr: address,
            p_paddr: address,
            p_filesz: contents.len() as u64,
            p_memsz: size,
            p_align: PAGE,
        };
        // Loaders want these in address order.
        let is_below = |other: &ProgramHeader| other.p_type == elf::PT_LOAD && other.p_vaddr <= address;
        let index = self.segments.iter().rposition(is_below).map_or(self.segments.len(), |below| below + 1);
        self.segments.insert(index, segment.clone());
        segment
    }

    /// Returns the section's index.
    pub fn add_header(&mut self, name: &str, header: SectionHeader) -> u32 {
        self.sections.push(SectionHeader { sh_name: add_string(&mut self.names.0, name), ..header });
        self.sections.len() as u32 - 1
    }

    pub fn add_section(&mut self, section: &Section) -> u32 {
        let (flags, access) = match section.kind {
            SectionKind::Code => (elf::SHF_ALLOC | elf::SHF_EXECINSTR, elf::PF_X),
            SectionKind::ReadOnly => (elf::SHF_ALLOC, elf::PF_R),
            SectionKind::Writable => (elf::SHF_ALLOC | elf::SHF_WRITE, elf::PF_W),
        };
        let mut contents = section.bytes.to_vec();
        if !contents.is_empty() {
            contents.resize(section.size as usize, 0);
        }
        let segment = self.load(&contents, section.size, Some(section.address), access);
        let kind = if contents.is_empty() { elf::SHT_NOBITS } else { elf::SHT_PROGBITS };
        self.add_header(&section.name, placed(section_header(kind, flags, section.alignment), &segment))
    }

    /// Appends a section's contents without loading them.
    pub fn store(&mut self, header: SectionHeader, contents: &[u8]) -> SectionHeader {
        self.bytes.resize(self.bytes.len().next_multiple_of(8), 0);
        let sh_offset = self.bytes.len() as u64;
        self.bytes.extend(contents);
        SectionHeader { sh_offset, sh_size: contents.len() as u64, ..header }
    }

    /// Appends a debug section's contents, and gives its header.
    pub fn store_debug(&mut self, contents: &[u8]) -> SectionHeader {
        self.store(section_header(elf::SHT_PROGBITS, elf::SectionFlags(0), 1), contents)
    }

    pub fn finish(mut self) -> Result<Vec<u8>, ObjectError> {
        let encoder = encoder();
        let (names, names_index) = std::mem::take(&mut self.names);
        self.sections[names_index] = self.store(self.sections[names_index].clone(), &names);
        let size = (self.segments.len() as u64 + 1) * encoder.program_header_size();
        let table = self.load(&vec![0; size as usize], size, None, elf::PF_R);
        self.bytes.truncate(table.p_offset as usize);
        for segment in &self.segments {
            let own = ProgramHeader { p_type: elf::PT_PHDR, p_align: 8, ..table };
            encoder.program_header(&mut self.bytes, if segment.p_type == elf::PT_PHDR { &own } else { segment });
        }
        let layout = FileHeaderLayout {
            e_phoff: table.p_offset,
            segment_num: self.segments.len() as u32,
            e_shoff: self.bytes.len() as u64,
            section_num: self.sections.len() as u32,
            shstrtab_index: names_index as u32,
        };
        encoder.null_section_header(&mut self.bytes, &layout);
        for section in &self.sections[1..] {
            encoder.section_header(&mut self.bytes, section);
        }
        let mut start = Vec::new();
        encoder.file_header(&mut start, &self.header, &layout)?;
        self.bytes[..start.len()].copy_from_slice(&start);
        Ok(self.bytes)
    }
}

/// The header of a section that fills `segment`.
pub fn placed(header: SectionHeader, segment: &ProgramHeader) -> SectionHeader {
    SectionHeader { sh_addr: segment.p_vaddr, sh_offset: segment.p_offset, sh_size: segment.p_memsz, ..header }
}

pub fn note_segment(loaded: &ProgramHeader) -> ProgramHeader {
    ProgramHeader { p_type: elf::PT_NOTE, p_align: 4, ..*loaded }
}
