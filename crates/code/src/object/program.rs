//! A linked program, whatever it was read from.

use std::ops::Range;

use super::debug::DebugInfo;
use super::{Bytes, Descriptor, KernelMetadata, is_called};
use crate::isa::{Isa, Registers, Target, TargetError, WaveSize};

/// Code and data at addresses that count from the load base, which must be a multiple of 4096.
#[derive(Clone, Debug)]
pub struct Program {
    pub target: Target,
    /// What the user chose, else what the chosen or first kernel says, else the target's default.
    pub wave: WaveSize,
    /// In address order, without overlap.
    pub sections: Vec<Section>,
    /// In address order.
    pub symbols: Vec<Symbol>,
    /// In address order. Bare code has none.
    pub kernels: Vec<Kernel>,
    /// What is left to do once the load base is known. See [`Program::loaded_sections`].
    pub relocations: Vec<Relocation>,
    /// Symbols that the program uses and does not define. References to them hold 0.
    pub undefined: Vec<String>,
    /// The whole `amdhsa.*` metadata map.
    pub metadata: Option<rmpv::Value>,
    /// In address order: each instruction or data statement in a code section that came from text.
    pub lines: Vec<SourceLine>,
    /// Names that `.set` gave to register numbers, each with the first register that it was used for.
    pub register_names: Vec<(Registers, String)>,
    /// The compiler's DWARF, which leads from addresses to the source that the program was compiled from.
    pub debug: DebugInfo,
    /// The code object version, 2 to 6.
    pub abi_version: u8,
    /// The linked ELF file that this was read from.
    pub image: Option<Bytes>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum SectionKind {
    Code,
    ReadOnly,
    Writable,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Section {
    pub name: String,
    pub kind: SectionKind,
    pub address: u64,
    pub alignment: u64,
    /// In memory. What `bytes` does not cover is zero.
    pub size: u64,
    pub bytes: Bytes,
}

impl Section {
    pub fn range(&self) -> Range<u64> {
        self.address..self.address + self.size
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SymbolKind {
    Function,
    Object,
    Label,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Symbol {
    /// As the linker sees it. [`super::demangle`] gives the name to show.
    pub name: String,
    pub kind: SymbolKind,
    pub global: bool,
    pub address: u64,
    /// 0 where it is not known.
    pub size: u64,
}

impl Symbol {
    /// Whether it is an assembler's own label, such as `.LBB0_1`, which stays out of object files.
    pub fn is_temporary(&self) -> bool {
        self.name.starts_with(".L")
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Kernel {
    /// Without `.kd`.
    pub name: String,
    /// The first instruction. With kernarg preload, hardware that preloads starts 256 bytes later.
    pub entry: u64,
    pub descriptor_address: u64,
    /// An `amd_kernel_code_t` header is translated into this form.
    pub descriptor: Descriptor,
    pub metadata: Option<KernelMetadata>,
}

/// The `size` bytes (4 or 8) at `address` are `(load base + target) >> shift`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Relocation {
    pub address: u64,
    pub target: u64,
    pub size: u8,
    pub shift: u8,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SourceLine {
    pub address: u64,
    /// In bytes.
    pub size: u32,
    /// From 1, in the text as the user gave it. For a macro's instructions, the line that calls it.
    pub line: u32,
}

impl Program {
    /// A program with nothing in it.
    pub fn new(isa: Isa) -> Self {
        Self {
            target: isa.target(),
            wave: isa.wave(),
            sections: Vec::new(),
            symbols: Vec::new(),
            kernels: Vec::new(),
            relocations: Vec::new(),
            undefined: Vec::new(),
            metadata: None,
            lines: Vec::new(),
            register_names: Vec::new(),
            debug: DebugInfo::default(),
            abi_version: 6,
            image: None,
        }
    }

    /// Bare machine code, at address 0.
    pub fn from_code(isa: Isa, code: impl Into<Bytes>) -> Self {
        let bytes: Bytes = code.into();
        let size = bytes.len() as u64;
        let text = Section { name: ".text".into(), kind: SectionKind::Code, address: 0, alignment: 256, size, bytes };
        Self { sections: vec![text], ..Self::new(isa) }
    }

    /// The entries of the metadata's `amdhsa.printf`.
    pub fn printf_formats(&self) -> Vec<&str> {
        let entries = self.metadata.iter().filter_map(|metadata| metadata["amdhsa.printf"].as_array()).flatten();
        entries.map(|entry| entry.as_str().unwrap_or_default()).collect()
    }

    pub fn isa(&self) -> Result<Isa, TargetError> {
        Isa::new(self.target, self.wave)
    }

    pub fn code_sections(&self) -> impl Iterator<Item = &Section> {
        self.sections.iter().filter(|section| section.kind == SectionKind::Code)
    }

    /// The address of the first byte of code.
    pub fn code_start(&self) -> u64 {
        self.code_sections().next().map_or(0, |section| section.address)
    }

    /// The first address past everything.
    pub fn end(&self) -> u64 {
        self.sections.last().map_or(0, |section| section.range().end)
    }

    pub fn section_at(&self, address: u64) -> Option<&Section> {
        let after = self.sections.partition_point(|section| section.address <= address);
        self.sections[..after].last().filter(|section| section.range().contains(&address))
    }

    /// The stored bytes from `address` to the end of its section, or none.
    pub fn bytes_at(&self, address: u64) -> &[u8] {
        let stored = self
            .section_at(address)
            .and_then(|section| section.bytes.get(usize::try_from(address - section.address).ok()?..));
        stored.unwrap_or_default()
    }

    /// The sections with their relocations applied for a load at `base`. Their addresses still count from 0.
    pub fn loaded_sections(&self, base: u64) -> Vec<Section> {
        let relocate = |section: &Section| {
            let mut inside = self.relocations.iter().filter(|it| section.range().contains(&it.address)).peekable();
            if inside.peek().is_none() {
                return section.clone();
            }
            let mut bytes = section.bytes.to_vec();
            for relocation in inside {
                let (at, size) = ((relocation.address - section.address) as usize, usize::from(relocation.size));
                let value = base.wrapping_add(relocation.target) >> relocation.shift;
                if let Some(place) = bytes.get_mut(at..at + size) {
                    place.copy_from_slice(&value.to_le_bytes()[..size]);
                }
            }
            Section { bytes: bytes.into(), ..section.clone() }
        };
        self.sections.iter().map(relocate).collect()
    }

    /// By its own name, or else by any that [`is_called`] allows.
    pub fn symbol(&self, name: &str) -> Option<&Symbol> {
        let exact = self.symbols.iter().find(|symbol| symbol.name == name);
        exact.or_else(|| self.symbols.iter().find(|symbol| is_called(&symbol.name, name)))
    }

    pub fn symbols_at(&self, address: u64) -> &[Symbol] {
        let from = &self.symbols[self.symbols.partition_point(|symbol| symbol.address < address)..];
        &from[..from.partition_point(|symbol| symbol.address == address)]
    }

    /// The kernel that starts at `entry`.
    pub fn kernel_at(&self, entry: u64) -> Option<&Kernel> {
        self.kernels.binary_search_by_key(&entry, |kernel| kernel.entry).ok().map(|index| &self.kernels[index])
    }

    /// From `start` to the end of the function that starts there: as far as its size says, else to the next function
    /// or the end of the section.
    pub fn function_range(&self, start: u64) -> Range<u64> {
        let section_end = self.section_at(start).map_or(start, |section| section.range().end);
        let sized = self.symbols_at(start).iter().find(|symbol| symbol.size > 0);
        let next = || {
            let later = &self.symbols[self.symbols.partition_point(|symbol| symbol.address <= start)..];
            later.iter().find(|symbol| symbol.kind == SymbolKind::Function).map(|symbol| symbol.address)
        };
        let end = sized.map(|symbol| start.saturating_add(symbol.size)).or_else(next);
        start..end.map_or(section_end, |end| end.min(section_end))
    }

    pub fn line_at(&self, address: u64) -> Option<u32> {
        let before = self.lines[..self.lines.partition_point(|line| line.address <= address)].last()?;
        (address - before.address < before.size.into()).then_some(before.line)
    }
}
