//! Changes to a linked program that leave every address as it is. [`write_elf`](super::write_elf) keeps them.

use super::elf::File;
use super::link::PAGE;
use super::{ObjectError, Program, Section, SectionKind};

impl Program {
    /// Overwrites bytes, each run within one section. Descriptors may be among them.
    pub fn overwrite<'a>(&mut self, edits: impl IntoIterator<Item = (u64, &'a [u8])>) -> Result<(), ObjectError> {
        let mut copies = vec![None; self.sections.len()];
        for (address, bytes) in edits {
            if self.bytes_at(address).len() < bytes.len().max(1) {
                return Err(ObjectError(format!("no section holds {} bytes at {address:#x}", bytes.len())));
            }
            let index = self.sections.partition_point(|section| section.address <= address) - 1;
            let copy: &mut Vec<u8> = copies[index].get_or_insert_with(|| self.sections[index].bytes.to_vec());
            copy[(address - self.sections[index].address) as usize..][..bytes.len()].copy_from_slice(bytes);
        }
        for (section, copy) in self.sections.iter_mut().zip(copies) {
            section.bytes = copy.map_or(section.bytes.clone(), Into::into);
        }
        self.index_kernels();
        Ok(())
    }

    /// Where [`Program::append_code`] will put its section: on a page of its own, past everything in the file.
    pub fn free_address(&self) -> u64 {
        let file_end = self.image.as_ref().and_then(|image| File::parse(image).ok()).map_or(0, |file| file.end());
        self.end().max(file_end).next_multiple_of(PAGE)
    }

    pub fn append_code(&mut self, name: &str, code: Vec<u8>) {
        let (address, size) = (self.free_address(), code.len() as u64);
        let (name, kind) = (name.into(), SectionKind::Code);
        self.sections.push(Section { name, kind, address, alignment: 256, size, bytes: code.into() });
    }
}
