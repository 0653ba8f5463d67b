//! Finds a code object's debug sections, and leaves their unpacking and relocation for later.

use std::sync::Arc;

use object::LittleEndian;
use object::elf::{self, Rela64, SectionHeader64};
use object::read::elf::{CompressionHeader, Rela, SectionHeader};
use rustc_hash::FxHashMap;

use super::file::{File, LE};
use crate::object::Bytes;
use crate::object::compression::Compression;
use crate::object::debug::DebugSection;
use crate::object::link::{Base, Reference};

/// The most that one section may unpack to.
const MAX_UNPACKED: u64 = 1 << 30;

impl File<'_> {
    /// The name of a debug section. Those in groups hold type units, which are not read.
    pub fn debug_name(&self, section: &SectionHeader64<LittleEndian>) -> Option<&str> {
        let name = self.sections.section_name(LE, section).ok().filter(|name| DebugSection::is_name(name))?;
        str::from_utf8(name).ok().filter(|_| !section.sh_flags(LE).intersects(elf::SHF_ALLOC | elf::SHF_GROUP))
    }

    /// `symbols` are the values of a relocatable object's symbols. A linked one needs none.
    pub fn debug_sections(&self, image: &Bytes, symbols: Arc<[u64]>) -> Vec<DebugSection> {
        let tables = self.sections.iter().filter(|it| it.sh_type(LE) == elf::SHT_RELA && !symbols.is_empty());
        let relocations: FxHashMap<_, _> =
            tables.filter_map(|it| Some((it.sh_info(LE) as usize, it.data(LE, self.bytes).ok()?))).collect();
        let read = |(index, section): (usize, &SectionHeader64<LittleEndian>)| {
            let (name, mut stored) = (self.debug_name(section)?, image.slice_ref(section.data(LE, self.bytes).ok()?));
            let mut compression = None;
            if let Some((header, _, size)) = section.compression(LE, self.bytes).ok()? {
                stored = stored.slice(stored.len().checked_sub(size as usize)?..);
                let size = Some(header.ch_size(LE)).filter(|&size| size <= MAX_UNPACKED)? as usize;
                compression = Some(Compression { is_zstd: header.ch_type(LE) == elf::ELFCOMPRESS_ZSTD, size });
            }
            let (table, symbols) = (relocations.get(&index).map(|table| image.slice_ref(table)), symbols.clone());
            Some(DebugSection::new(name, move || {
                let unpacked = compression.map(|it| it.unpack(&stored, it.size).unwrap_or_default().into());
                let bytes = unpacked.unwrap_or(stored);
                let Some(table) = table else { return bytes };
                relocate(bytes.into(), &table, &symbols).unwrap_or_default().into()
            }))
        };
        self.sections.iter().enumerate().filter_map(read).collect()
    }
}

/// `None` if any relocation cannot be applied, since the section would then mislead.
fn relocate(mut bytes: Vec<u8>, table: &[u8], symbols: &[u64]) -> Option<Vec<u8>> {
    let entries = object::pod::slice_from_all_bytes::<Rela64<LittleEndian>>(table).ok()?;
    for rela in entries.iter().filter(|rela| rela.r_type(LE, false).0 != 0) {
        let Reference { base: Base::Absolute, size, shift } = Reference::by_elf_type(rela.r_type(LE, false).0)? else {
            return None;
        };
        let value = symbols.get(rela.r_sym(LE, false) as usize)?.saturating_add_signed(rela.r_addend(LE)) >> shift;
        let place = bytes.get_mut(usize::try_from(rela.r_offset(LE)).ok()?..)?.get_mut(..size.into())?;
        place.copy_from_slice(&value.to_le_bytes()[..size.into()]);
    }
    Some(bytes)
}
