//! Finds the code objects in a binary: the file itself, offload bundles, or whatever a host file has embedded.
//!
//! Host files are searched for the marks that bundles and code objects start with. So ELF, PE and COFF files,
//! archives and core dumps are all read in one way, whichever section the compiler chose.

use std::ops::{ControlFlow, Range};

use memchr::memmem;

use super::compression::Compression;
use super::elf::{File, is_code_object};
use super::{Bytes, ObjectError, Stranger, target_of_triple};
use crate::isa::Target;

const BUNDLE: &[u8] = b"__CLANG_OFFLOAD_BUNDLE__";
const COMPRESSED: &[u8] = b"CCOB";
const ELF: &[u8] = b"\x7fELF";
const ELF64: &[u8] = b"\x7fELF\x02";
const BITCODE: &[u8] = b"BC\xc0\xde";
/// A bundle's table is at its start, and no larger than this.
const MAX_TABLE: usize = 64 << 10;
/// How many times the size limit all of a file's bundles may unpack to, one at a time.
const MAX_TOTAL_FACTOR: u64 = 32;
/// Past these, a mark is there by chance or the file is damaged.
const MAX_MEMBERS: u64 = 1000;
const MAX_ID_BYTES: u64 = 1000;
const MAX_SKIPPED: usize = 1000;

const ONLY_BITCODE: &str = "this holds LLVM bitcode or SPIR-V and no machine code, as objects built with -fgpu-rdc do: \
    the machine code is made at the link step or at run time, so open the linked program or library";

/// A bundle, or a code object on its own.
#[derive(Clone, Debug)]
struct Pack {
    data: Bytes,
    compression: Option<Compression>,
    table: Table,
}

#[derive(Clone, Debug, Default)]
struct Table {
    /// With ranges in the unpacked data.
    members: Vec<(Target, Range<usize>)>,
    strangers: Vec<(Stranger, Range<usize>)>,
    size: usize,
}

/// An index of code objects. Those that are compressed stay so until they are visited.
#[derive(Clone, Debug, Default)]
pub struct Container {
    packs: Vec<Pack>,
    pub description: &'static str,
    /// What was found and cannot be used.
    pub skipped: Vec<String>,
    /// The processor whose code objects count as a relative's, and that relative.
    pub adopted: Vec<(Stranger, Target)>,
    unpacked_total: u64,
    bytes_added: usize,
}

impl Container {
    /// What kind of binary starts with these bytes.
    pub fn describe(bytes: &[u8]) -> Option<&'static str> {
        let marks = [
            (BUNDLE, "offload bundle"),
            (COMPRESSED, "compressed offload bundle"),
            (ELF, "host program or library"),
            (b"MZ\x90", "Windows program or library"),
            (b"MZx\0", "Windows program or library"),
            (b"!<arch>\n", "static library"),
            (b"!<thin>\n", "thin archive"),
            (BITCODE, "LLVM bitcode"),
        ];
        let by_mark = marks.iter().find(|(mark, _)| bytes.starts_with(mark)).map(|&(_, name)| name);
        if is_code_object(bytes) { Some("code object") } else { by_mark }
    }

    /// Adds all that `bytes` hold. No bundle may unpack to more than `max_bytes`.
    pub fn add(&mut self, bytes: &Bytes, max_bytes: usize) -> Result<(), ObjectError> {
        self.description = Self::describe(bytes).unwrap_or("binary file");
        self.bytes_added = self.bytes_added.saturating_add(bytes.len());
        let finders = [BUNDLE, COMPRESSED, ELF].map(memmem::Finder::new);
        // The insides of a code object or a bundle at the start are passed over, however much debug information it has.
        let starts_with_mark = [BUNDLE, COMPRESSED, ELF].iter().any(|mark| bytes.starts_with(mark));
        let mut next = finders.each_ref().map(|finder| if starts_with_mark { Some(0) } else { finder.find(bytes) });
        while let Some(at) = next.iter().flatten().copied().min() {
            let size = match self.add_pack(bytes.slice(at..), max_bytes) {
                Ok(size) => size,
                Err(error) if at == 0 || self.skipped.len() > MAX_SKIPPED => return Err(error),
                Err(error) => {
                    self.skipped.push(format!("at offset {at:#x}, {error}"));
                    None
                }
            };
            let from = (at + size.unwrap_or(1)).min(bytes.len());
            for (found, finder) in next.iter_mut().zip(&finders).filter(|(found, _)| found.is_some_and(|it| it < from))
            {
                *found = finder.find(&bytes[from..]).map(|offset| from + offset);
            }
        }
        if self.packs.iter().all(|pack| pack.table.members.is_empty() && pack.table.strangers.is_empty()) {
            return Err(self.why_empty(bytes));
        }
        Ok(())
    }

    fn why_empty(&self, bytes: &[u8]) -> ObjectError {
        let is_bundle = bytes.starts_with(BUNDLE) || bytes.starts_with(COMPRESSED);
        match self.skipped.first() {
            Some(reason) => ObjectError(reason.clone()),
            None if bytes.starts_with(ELF64) && File::parse(bytes).is_err() => {
                ObjectError("the ELF file is damaged or cut short: copy it again, in binary mode".into())
            }
            None if is_bundle && self.packs.is_empty() => damaged_bundle(),
            None => ObjectError(where_the_code_went(bytes).into()),
        }
    }

    /// Returns the size of the pack at the start of `bytes`, or `None` if its mark is there by chance.
    fn add_pack(&mut self, bytes: Bytes, max_bytes: usize) -> Result<Option<usize>, ObjectError> {
        if bytes.starts_with(COMPRESSED) {
            return self.add_compressed(bytes, max_bytes);
        }
        let table = if is_code_object(&bytes) {
            let file = File::parse(&bytes)?;
            let size = file.size();
            match file.stranger() {
                Some(stranger) => Table { strangers: vec![(stranger, 0..size)], size, ..Table::default() },
                None => Table { members: vec![(file.target(None)?, 0..size)], size, ..Table::default() },
            }
        } else {
            let Some(mut table) = self.read_table(&bytes, bytes.len())? else { return Ok(None) };
            table.members.retain(|(_, range)| bytes[range.clone()].starts_with(ELF));
            table
        };
        let size = table.size;
        self.packs.push(Pack { data: bytes.slice(..size), compression: None, table });
        Ok(Some(size))
    }

    fn add_compressed(&mut self, bytes: Bytes, max_bytes: usize) -> Result<Option<usize>, ObjectError> {
        let mut fields = Fields(&bytes[COMPRESSED.len()..]);
        let (Some(version @ 1..=3), Some(method @ 0..=1)) = (fields.number(2), fields.number(2)) else {
            return Ok(None);
        };
        let width = if version == 3 { 8 } else { 4 };
        let total = if version == 1 { Some(bytes.len() as u64) } else { fields.number(width) };
        let (size, _hash) = (fields.number(width).ok_or_else(damaged_bundle)?, fields.number(8));
        let start = bytes.len() - fields.0.len();
        let total =
            total.filter(|total| (start as u64..=bytes.len() as u64).contains(total)).ok_or_else(damaged_bundle)?;
        self.unpacked_total = self.unpacked_total.saturating_add(size);
        if size > max_bytes as u64 || self.unpacked_total > MAX_TOTAL_FACTOR * max_bytes as u64 {
            return Err(ObjectError(format!("a bundle unpacks to more than the limit of {} MB", max_bytes >> 20)));
        }
        let (data, size) = (bytes.slice(start..total as usize), size as usize);
        let compression = Compression { is_zstd: method == 1, size };
        let table = compression.unpack(&data, size.min(MAX_TABLE)).ok_or_else(damaged_bundle)?;
        let table = self.read_table(&table, size)?.ok_or_else(damaged_bundle)?;
        self.packs.push(Pack { data, compression: Some(compression), table });
        // Version 1 does not say where it ends.
        Ok(Some(if version == 1 { start } else { total as usize }))
    }

    /// Of a plain bundle. `available` is how many bytes there are from its start.
    fn read_table(&mut self, bytes: &[u8], available: usize) -> Result<Option<Table>, ObjectError> {
        let Some(mut fields) = bytes.strip_prefix(BUNDLE).map(Fields) else { return Ok(None) };
        let Some(count @ 1..=MAX_MEMBERS) = fields.number(8) else { return Ok(None) };
        let mut table = Table { size: BUNDLE.len(), ..Table::default() };
        for _ in 0..count {
            let (offset, size, id) = fields.entry().ok_or_else(damaged_bundle)?;
            let stop = offset.checked_add(size).filter(|&stop| stop <= available as u64).ok_or_else(damaged_bundle)?;
            table.size = table.size.max(stop as usize);
            let range = offset as usize..stop as usize;
            match (Stranger::by_triple(&id), target_of_triple(&id)) {
                _ if size == 0 => {}
                (Some(stranger), _) => table.strangers.push((stranger, range)),
                (_, Some(target)) => table.members.push((target, range)),
                _ if id.contains("gfx") => self.skipped.push(format!("the target of {id:.80?} is not known")),
                _ => {}
            }
        }
        Ok(Some(table))
    }

    /// Each target once, in the order found.
    pub fn targets(&self) -> Vec<Target> {
        let mut targets = Vec::new();
        for &(target, _) in self.packs.iter().flat_map(|pack| &pack.table.members) {
            if !targets.contains(&target) {
                targets.push(target);
            }
        }
        targets
    }

    /// Each processor once that Wavestep does not have.
    pub fn strangers(&self) -> Vec<&Stranger> {
        let mut strangers: Vec<&Stranger> = Vec::new();
        for (stranger, _) in self.packs.iter().flat_map(|pack| &pack.table.strangers) {
            if strangers.len() < MAX_MEMBERS as usize && strangers.iter().all(|known| known.name() != stranger.name()) {
                strangers.push(stranger);
            }
        }
        strangers
    }

    /// Makes the stranger's code objects count as the relative's.
    pub fn adopt(&mut self, stranger: Stranger, relative: Target) {
        for Table { members, strangers, .. } in self.packs.iter_mut().map(|pack| &mut pack.table) {
            let own = strangers.extract_if(.., |(other, _)| other.name() == stranger.name());
            members.extend(own.map(|(stranger, range)| (stranger.as_target(relative), range)));
        }
        self.adopted.push((stranger, relative));
    }

    /// Whether there is one code object, with nothing around it.
    pub fn is_lone(&self) -> bool {
        matches!(&self.packs[..], [only] if only.data.len() == self.bytes_added && is_code_object(&only.data))
    }

    /// How many code objects there are for a target.
    pub fn count(&self, target: Target) -> usize {
        self.packs.iter().flat_map(|pack| &pack.table.members).filter(|member| member.0 == target).count()
    }

    /// Shows `visit` each code object for `target`, or for any, until it breaks.
    pub fn visit(
        &self,
        target: Option<Target>,
        visit: &mut dyn FnMut(Target, Bytes) -> ControlFlow<()>,
    ) -> Result<(), ObjectError> {
        for pack in &self.packs {
            let wanted: Vec<_> =
                pack.table.members.iter().filter(|it| target.is_none_or(|target| it.0 == target)).collect();
            let Some(needed) = wanted.iter().map(|(_, range)| range.end).max() else { continue };
            let data = match &pack.compression {
                Some(compression) => compression.unpack(&pack.data, needed).ok_or_else(damaged_bundle)?.into(),
                None => pack.data.clone(),
            };
            for (target, range) in wanted {
                if !data[range.clone()].starts_with(ELF) {
                    return Err(ObjectError(ONLY_BITCODE.into()));
                }
                if visit(*target, data.slice(range.clone())).is_break() {
                    return Ok(());
                }
            }
        }
        Ok(())
    }
}

/// Little-endian fields, one after the other.
struct Fields<'a>(&'a [u8]);

impl Fields<'_> {
    fn number(&mut self, size: usize) -> Option<u64> {
        Some(self.0.split_off(..size)?.iter().rev().fold(0, |high, &byte| high << 8 | u64::from(byte)))
    }

    /// A bundle member's offset, size and id.
    fn entry(&mut self) -> Option<(u64, u64, String)> {
        let (offset, size, length) =
            (self.number(8)?, self.number(8)?, self.number(8).filter(|&it| it < MAX_ID_BYTES)?);
        Some((offset, size, String::from_utf8_lossy(self.0.split_off(..length as usize)?).into()))
    }
}

fn damaged_bundle() -> ObjectError {
    ObjectError("the offload bundle is damaged or cut short: copy it again, in binary mode".into())
}

fn where_the_code_went(bytes: &[u8]) -> &'static str {
    let traces: [(&[u8], &str); 6] = [
        (b"!<thin>\n", "a thin archive only names its members: open the object files themselves"),
        (
            b".rocm_kpack_ref",
            "this library keeps its machine code in the .kpack archives beside it, which cannot be read here",
        ),
        (BITCODE, ONLY_BITCODE),
        (b"amdgcnspirv", ONLY_BITCODE),
        (
            b".hip_fat",
            "the section for GPU code is empty, as in a debug file: open the binary that this was split from",
        ),
        (b".nv_fatbin", "this holds code for NVIDIA GPUs, and none for AMD's"),
    ];
    let found = traces.iter().find(|(trace, _)| memmem::find(bytes, trace).is_some());
    found.map_or(
        "this binary holds no AMD GPU code; for bare machine code, name the file *.bin or read it as raw",
        |it| it.1,
    )
}
