//! Writes a program as a new shared object, which is the form that the runtime loads.

use object::elf;
use object::write::elf::{FileHeader, ProgramHeader, Rel, SectionHeader, Sym};

use super::builder::{Builder, add_metadata_note, add_string, encoder, note_segment, placed, section_header};
use super::file::{
    R_AMDGPU_ABS32_HI, R_AMDGPU_ABS32_LO, R_AMDGPU_RELATIVE64, SRAMECC_SHIFT, SRAMECC_V3, XNACK_SHIFT, XNACK_V3,
};
use crate::object::{ObjectError, Program, Relocation, Symbol, SymbolKind};

const ELFOSABI_AMDGPU_HSA: u8 = 64;
const FIRST_GENERIC_VERSION: u32 = 1 << 24;
/// After the null section and the section names.
const FIRST_SECTION: usize = 2;
/// More would need ELF's extended numbering.
const MAX_SECTIONS: usize = 60_000;
/// The first of [`dynamic_symbols`], after the null symbol.
const ORIGIN_SYMBOL: u32 = 1;

pub fn write(program: &Program) -> Result<Vec<u8>, ObjectError> {
    if program.sections.len() + program.debug.sections().len() > MAX_SECTIONS {
        return Err(ObjectError(format!("a code object cannot have more than {MAX_SECTIONS} sections")));
    }
    let mut builder = Builder {
        bytes: vec![0; encoder().file_header_size() as usize],
        header: file_header(program),
        sections: vec![encoder().strtab_section_header()],
        segments: Vec::new(),
        names: (vec![0], 1),
        end: 0,
    };
    builder.add_header(".shstrtab", encoder().strtab_section_header());
    for section in &program.sections {
        builder.add_section(section);
    }
    if let Some(metadata) = &program.metadata {
        let mut note = Vec::new();
        add_metadata_note(&mut note, metadata);
        let segment = builder.load(&note, note.len() as u64, None, elf::PF_R);
        builder.add_header(".note", placed(section_header(elf::SHT_NOTE, elf::SHF_ALLOC, 4), &segment));
        builder.segments.push(note_segment(&segment));
    }
    add_dynamic_tables(&mut builder, program)?;
    add_debug_sections(&mut builder, program);
    let listed = |global| program.symbols.iter().filter(move |it| it.global == global && !it.is_temporary());
    let (table, strings) = symbol_table(program, listed(false).chain(listed(true)));
    let header = builder.store(encoder().strtab_section_header(), &strings);
    let strings = builder.add_header(".strtab", header);
    let header = builder.store(encoder().symtab_section_header(strings, 1 + listed(false).count() as u32), &table);
    builder.add_header(".symtab", header);
    builder.finish()
}

fn add_debug_sections(builder: &mut Builder, program: &Program) {
    let changed = program.debug.changed_sections();
    let kept = program.debug.sections().iter().filter(|section| changed.iter().all(|it| it.0 != section.name));
    let kept = kept.map(|section| (section.name.as_str(), &section.bytes()[..]));
    for (name, contents) in kept.chain(changed.iter().map(|(name, contents)| (*name, &contents[..]))) {
        let header = builder.store_debug(contents);
        builder.add_header(name, header);
    }
}

fn file_header(program: &Program) -> FileHeader {
    let (target, processor) = (program.target, program.target.processor);
    let version = program.abi_version.max(if processor.is_generic() { 6 } else { 3 });
    let feature = |supported: bool, setting: Option<bool>, shift: u32, old_bit: u32| match version {
        3 => old_bit * u32::from(setting == Some(true)),
        _ => setting.map_or(supported.into(), |on| 2 + u32::from(on)) << shift,
    };
    let flags = u32::from(processor.elf_machine)
        | feature(processor.supports_xnack, target.xnack, XNACK_SHIFT, XNACK_V3)
        | feature(processor.supports_sramecc, target.sramecc, SRAMECC_SHIFT, SRAMECC_V3)
        | if processor.is_generic() { FIRST_GENERIC_VERSION } else { 0 };
    FileHeader {
        os_abi: elf::OsAbi(ELFOSABI_AMDGPU_HSA),
        abi_version: version - 2,
        e_type: elf::ET_DYN,
        e_machine: elf::EM_AMDGPU,
        e_entry: 0,
        e_flags: elf::FileFlags(flags),
    }
}

/// The symbols' entries and their names.
fn symbol_table<'a>(program: &Program, symbols: impl Iterator<Item = &'a Symbol>) -> (Vec<u8>, Vec<u8>) {
    let (mut table, mut strings) = (Vec::new(), vec![0]);
    encoder().null_symbol(&mut table);
    for symbol in symbols {
        let kind = match symbol.kind {
            SymbolKind::Function => elf::STT_FUNC,
            SymbolKind::Object => elf::STT_OBJECT,
            SymbolKind::Label => elf::STT_NOTYPE,
        };
        let (binding, visibility) =
            if symbol.global { (elf::STB_GLOBAL, elf::STV_PROTECTED) } else { (elf::STB_LOCAL, elf::STV_DEFAULT) };
        let section = program.sections.partition_point(|section| section.address <= symbol.address).checked_sub(1);
        let entry = Sym {
            section: section.map(|index| (FIRST_SECTION + index) as u32),
            st_name: add_string(&mut strings, &symbol.name),
            st_info: elf::SymbolInfo::new(binding, kind),
            st_other: elf::SymbolOther(0).with_visibility(visibility),
            st_shndx: elf::SHN_ABS,
            st_value: symbol.address,
            st_size: symbol.size,
        };
        encoder().symbol(&mut table, &entry);
    }
    (table, strings)
}

/// The symbols that the runtime looks up. The first is local: 32-bit relocations need a symbol to count from.
fn dynamic_symbols(program: &Program) -> Vec<Symbol> {
    let address = program.sections.first().map_or(0, |section| section.address);
    let origin = Symbol { name: String::new(), kind: SymbolKind::Object, global: false, address, size: 0 };
    // A kernel cannot be launched unless its descriptor is exported, so `.globl` goes without saying.
    let exported = program.symbols.iter().filter(|it| (it.global || it.name.ends_with(".kd")) && !it.is_temporary());
    [origin].into_iter().chain(exported.map(|symbol| Symbol { global: true, ..symbol.clone() })).collect()
}

fn relocation_entry(relocation: &Relocation, origin: u64) -> Rel {
    let (r_sym, number, from) = match (relocation.size, relocation.shift) {
        (8, 0) => (0, R_AMDGPU_RELATIVE64, 0),
        (_, 0) => (ORIGIN_SYMBOL, R_AMDGPU_ABS32_LO, origin),
        _ => (ORIGIN_SYMBOL, R_AMDGPU_ABS32_HI, origin),
    };
    let r_addend = relocation.target.wrapping_sub(from) as i64;
    Rel { r_offset: relocation.address, r_sym, r_type: elf::RelocationType(number), r_addend }
}

fn add_dynamic_tables(builder: &mut Builder, program: &Program) -> Result<(), ObjectError> {
    let encoder = encoder();
    let symbols = dynamic_symbols(program);
    let (table, strings) = symbol_table(program, symbols.iter());
    let (mut hashes, mut relocations) = (Vec::new(), Vec::new());
    let count = symbols.len() as u32 + 1;
    let hash = |index: u32| Some(elf::hash(symbols.get((index as usize).checked_sub(1)?)?.name.as_bytes()));
    encoder.hash_table(&mut hashes, count, count, hash);
    for relocation in &program.relocations {
        encoder.relocation(&mut relocations, true, &relocation_entry(relocation, symbols[0].address));
    }

    let first = builder.sections.len() as u32;
    let rela_header =
        SectionHeader { sh_link: first, sh_flags: elf::SHF_ALLOC, ..encoder.relocation_section_header(true) };
    // In this order each is aligned with no padding.
    let tables = [
        (".dynsym", encoder.dynsym_section_header(first + 3, 2), elf::DT_SYMTAB, &table),
        (".rela.dyn", rela_header, elf::DT_RELA, &relocations),
        (".hash", encoder.hash_section_header(first), elf::DT_HASH, &hashes),
        (".dynstr", encoder.dynstr_section_header(), elf::DT_STRTAB, &strings),
    ];
    let all: Vec<u8> = tables.iter().flat_map(|table| table.3).copied().collect();
    let segment = builder.load(&all, all.len() as u64, None, elf::PF_R);
    let (mut dynamic, mut at) = (Vec::new(), 0);
    for (name, header, tag, contents) in tables {
        let (sh_addr, sh_offset, sh_size) = (segment.p_vaddr + at, segment.p_offset + at, contents.len() as u64);
        builder.add_header(name, SectionHeader { sh_addr, sh_offset, sh_size, ..header });
        encoder.dynamic(&mut dynamic, tag, sh_addr)?;
        at += sh_size;
    }
    let sizes = [
        (elf::DT_SYMENT, encoder.sym_size()),
        (elf::DT_RELASZ, relocations.len() as u64),
        (elf::DT_RELAENT, encoder.rel_size(true)),
        (elf::DT_STRSZ, strings.len() as u64),
        (elf::DT_NULL, 0),
    ];
    for (tag, value) in sizes {
        encoder.dynamic(&mut dynamic, tag, value)?;
    }
    let segment = builder.load(&dynamic, dynamic.len() as u64, None, elf::PF_W);
    builder.add_header(".dynamic", placed(encoder.dynamic_section_header(first + 3), &segment));
    builder.segments.push(ProgramHeader { p_type: elf::PT_DYNAMIC, p_align: 8, ..segment });
    Ok(())
}
