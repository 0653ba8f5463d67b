//! A code object's header, tables and notes.

use object::LittleEndian;
use object::elf::{self, FileHeader64};
use object::read::elf::{FileHeader, SectionHeader, SectionTable};

use crate::isa::{Processor, Target};
use crate::object::{ObjectError, Stranger, metadata, target_of_version};

pub type Header = FileHeader64<LittleEndian>;
pub const LE: LittleEndian = LittleEndian;

pub const NOTE_OWNER: &[u8] = b"AMDGPU";
const NT_AMD_HSA_ISA_VERSION: u32 = 3;
pub const NT_AMDGPU_METADATA: u32 = 32;
pub const R_AMDGPU_ABS32_LO: u32 = 1;
pub const R_AMDGPU_ABS32_HI: u32 = 2;
pub const R_AMDGPU_RELATIVE64: u32 = 13;
const MAX_METADATA_DEPTH: usize = 128;
/// Where `e_flags` has the two bits for each feature: unsupported, any, off, on.
pub const XNACK_SHIFT: u32 = 8;
pub const SRAMECC_SHIFT: u32 = 10;
/// Up to version 3, each feature has one bit.
pub const XNACK_V3: u32 = 0x100;
pub const SRAMECC_V3: u32 = 0x200;

impl From<object::read::Error> for ObjectError {
    fn from(error: object::read::Error) -> Self {
        damaged(&error.to_string())
    }
}

pub fn damaged(why: &str) -> ObjectError {
    ObjectError(format!("the code object is damaged or cut short ({why}): copy it again, in binary mode"))
}

/// Whether `bytes` start as an AMD GPU's ELF file does.
pub fn is_code_object(bytes: &[u8]) -> bool {
    bytes.starts_with(b"\x7fELF\x02\x01") && bytes.get(18..20) == Some(&elf::EM_AMDGPU.0.to_le_bytes())
}

/// A code object with its tables found.
pub struct File<'a> {
    pub bytes: &'a [u8],
    pub header: &'a Header,
    pub sections: SectionTable<'a, Header>,
}

impl<'a> File<'a> {
    pub fn parse(bytes: &'a [u8]) -> Result<Self, ObjectError> {
        let header = Header::parse(bytes)?;
        Ok(Self { bytes, header, sections: header.sections(LE, bytes)? })
    }

    pub fn abi_version(&self) -> u8 {
        self.header.e_ident().abi_version.saturating_add(2)
    }

    /// Its processor, if Wavestep does not have that but could read its code as a relative's.
    pub fn stranger(&self) -> Option<Stranger> {
        let machine = self.header.e_flags(LE).0 as u8;
        Processor::by_elf_machine(machine).is_none().then(|| Stranger::by_elf_machine(machine))?
    }

    /// Before version 3, a note names the processor.
    fn noted_target(&self) -> Option<Target> {
        let notes = self.sections.iter().filter_map(|section| section.notes(LE, self.bytes).ok()?);
        let mut notes = notes.flat_map(|mut notes| std::iter::from_fn(move || notes.next().ok()?));
        let note = notes.find(|note| note.name() == b"AMD" && note.n_type(LE).0 == NT_AMD_HSA_ISA_VERSION)?;
        let [_, version @ ..] = *note.desc().as_chunks().0.first_chunk::<4>()?;
        target_of_version(version.map(u32::from_le_bytes))
    }

    /// `relative` stands in for a [`File::stranger`].
    pub fn target(&self, relative: Option<Target>) -> Result<Target, ObjectError> {
        let (flags, relative) = (self.header.e_flags(LE).0, relative.filter(|_| self.stranger().is_some()));
        let Some(processor) = Processor::by_elf_machine(flags as u8).or(relative.map(|it| it.processor)) else {
            let message =
                format!("the code object's processor, number {:#x}, is none from gfx700 to gfx1251", flags as u8);
            return self.noted_target().ok_or(ObjectError(message));
        };
        let setting = |supported: bool, shift: u32, old_bit: u32| match self.abi_version() {
            _ if !supported => None,
            ..=3 => (flags & old_bit != 0).then_some(true),
            _ => (flags >> shift & 2 != 0).then_some(flags >> shift & 1 != 0),
        };
        let xnack = setting(processor.supports_xnack, XNACK_SHIFT, XNACK_V3);
        Ok(Target {
            xnack,
            sramecc: setting(processor.supports_sramecc, SRAMECC_SHIFT, SRAMECC_V3),
            ..processor.into()
        })
    }

    /// How many bytes the file takes, when more follow it.
    pub fn size(&self) -> usize {
        let table_end = self.header.e_shoff(LE).saturating_add(64 * self.sections.len() as u64);
        let ranges = self.sections.iter().filter_map(|section| section.file_range(LE));
        let end = ranges.map(|(start, size)| start.saturating_add(size)).fold(table_end.max(64), u64::max);
        end.min(self.bytes.len() as u64) as usize
    }

    /// The first address past all that is loaded, the linker's tables included.
    pub fn end(&self) -> u64 {
        let loaded = self.sections.iter().filter(|section| section.sh_flags(LE).contains(elf::SHF_ALLOC));
        loaded.map(|section| section.sh_addr(LE).saturating_add(section.sh_size(LE))).max().unwrap_or(0)
    }

    /// The first section with metadata, and all the metadata in it.
    pub fn metadata(&self) -> Result<Option<(usize, rmpv::Value)>, ObjectError> {
        for (index, section) in self.sections.iter().enumerate() {
            let Some(mut notes) = section.notes(LE, self.bytes)? else { continue };
            let mut all = None;
            while let Some(note) = notes.next()? {
                if note.name() == NOTE_OWNER && note.n_type(LE).0 == NT_AMDGPU_METADATA {
                    let value = rmpv::decode::read_value_with_max_depth(&mut note.desc(), MAX_METADATA_DEPTH);
                    metadata::merge(&mut all, value.map_err(|_| damaged("its metadata cannot be read"))?);
                }
            }
            if let Some(all) = all {
                return Ok(Some((index, all)));
            }
        }
        Ok(None)
    }
}
