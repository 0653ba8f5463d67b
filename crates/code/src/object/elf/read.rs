//! Reads a linked or relocatable code object into a program.

use object::elf::{self, Rela64, SectionHeader64, Sym64};
use object::read::elf::{FileHeader, Rela, SectionHeader, Sym, SymbolTable};
use object::{LittleEndian, SymbolIndex};
use rustc_hash::FxHashSet;

use super::file::{File, Header, LE, R_AMDGPU_RELATIVE64, damaged};
use crate::isa::{Isa, Target};
use crate::object::debug::DebugInfo;
use crate::object::kernels::split_legacy_symbol;
use crate::object::link::{Base, Linker, MAX_SPAN, Part, Reference, Referent};
use crate::object::{Bytes, ObjectError, Program, Relocation, Section, SectionKind, Symbol, SymbolKind};
use crate::order::sort_by_number;

const STT_AMDGPU_HSA_KERNEL: u8 = 10;
/// The section index of a variable in LDS.
const SHN_AMDGPU_LDS: u16 = 0xff00;

type Symbols<'a> = SymbolTable<'a, Header>;

/// The name and size of each kernel, then of each other function, without reading any code.
pub fn list_functions(bytes: &[u8]) -> Result<Vec<(String, u64)>, ObjectError> {
    let file = File::parse(bytes)?;
    let symbols = file.defined_symbols(&|_, symbol| Some(symbol.st_value(LE)))?;
    let kernels: FxHashSet<_> = symbols.iter().filter_map(|symbol| symbol.name.strip_suffix(".kd")).collect();
    let is_kernel = |symbol: &Symbol| symbol.kind != SymbolKind::Object && kernels.contains(symbol.name.as_str());
    let mut functions: Vec<_> = symbols.iter().filter(|it| it.kind == SymbolKind::Function || is_kernel(it)).collect();
    sort_by_number(&mut functions, |symbol| symbol.address);
    sort_by_number(&mut functions, |symbol| (!is_kernel(symbol)).into());
    Ok(functions.into_iter().map(|symbol| (symbol.name.clone(), symbol.size)).collect())
}

/// A relocatable object is linked on the way.
/// `relative` is the target to read it as, should its own be none that Wavestep has.
pub fn read_elf(bytes: &Bytes, relative: Option<Target>) -> Result<Program, ObjectError> {
    let file = File::parse(bytes)?;
    let target = file.target(relative)?;
    let mut program =
        Program::new(Isa::new(target, target.default_wave()).map_err(|why| ObjectError(why.to_string()))?);
    program.abi_version = file.abi_version();
    program.metadata = file.metadata()?.map(|(_, metadata)| metadata);
    let stored = file.sections.iter().filter_map(|section| section.file_range(LE));
    if stored.map(|(_, size)| size).fold(0, u64::saturating_add) > bytes.len() as u64 {
        return Err(damaged("its sections are larger than the file"));
    }
    if file.header.e_type(LE) == elf::ET_REL {
        file.link(bytes, &mut program)?;
    } else {
        file.load(bytes, &mut program)?;
    }
    program.undefined.sort_unstable();
    program.undefined.dedup();
    program.index_kernels();
    if let Some(kernel) = program.kernels.first() {
        program.wave = kernel.descriptor.wave(target);
    }
    Ok(program)
}

impl<'a> File<'a> {
    /// The section's name and kind, if it holds the program's own code or data.
    fn loaded(&self, section: &SectionHeader64<LittleEndian>) -> Result<Option<(String, SectionKind)>, ObjectError> {
        let flags = section.sh_flags(LE);
        let types = [elf::SHT_PROGBITS, elf::SHT_NOBITS, elf::SHT_INIT_ARRAY, elf::SHT_FINI_ARRAY];
        if !flags.contains(elf::SHF_ALLOC) || !types.contains(&section.sh_type(LE)) {
            return Ok(None);
        }
        let kinds = [(elf::SHF_EXECINSTR, SectionKind::Code), (elf::SHF_WRITE, SectionKind::Writable)];
        let kind = kinds.iter().find(|(flag, _)| flags.contains(*flag)).map_or(SectionKind::ReadOnly, |it| it.1);
        if kind == SectionKind::Code && section.sh_type(LE) == elf::SHT_NOBITS {
            return Err(ObjectError("this is a debug file: the code is in the object that it was split from".into()));
        }
        let name = self.sections.section_name(LE, section)?;
        Ok((name != b".relro_padding").then(|| (String::from_utf8_lossy(&name[..name.len().min(255)]).into(), kind)))
    }

    fn symbol_table(&self) -> Result<Symbols<'a>, ObjectError> {
        let full = self.sections.symbols(LE, self.bytes, elf::SHT_SYMTAB)?;
        Ok(if full.is_empty() { self.sections.symbols(LE, self.bytes, elf::SHT_DYNSYM)? } else { full })
    }

    /// `address` is given a symbol and the index of its section.
    fn defined_symbols(
        &self,
        address: &dyn Fn(usize, &Sym64<LittleEndian>) -> Option<u64>,
    ) -> Result<Vec<Symbol>, ObjectError> {
        let table = self.symbol_table()?;
        // Names may share their bytes, but not without end.
        let mut room = self.bytes.len().saturating_mul(8);
        let mut symbols = Vec::new();
        for (index, symbol) in table.enumerate() {
            let Some(section) = table.symbol_section(LE, symbol, index)? else { continue };
            let name = table.symbol_name(LE, symbol)?;
            room = room.checked_sub(name.len()).ok_or_else(|| damaged("its symbols' names overlap"))?;
            let Some(address) = address(section.0, symbol).filter(|_| !name.is_empty()) else { continue };
            let kinds = [(elf::STT_FUNC, SymbolKind::Function), (elf::STT_OBJECT, SymbolKind::Object)];
            let kind = kinds.iter().find(|it| it.0 == symbol.st_type()).map_or(SymbolKind::Label, |it| it.1);
            let (name, global) = (String::from_utf8_lossy(name).into(), symbol.st_bind() != elf::STB_LOCAL);
            let found = Symbol { name, kind, global, address, size: symbol.st_size(LE) };
            if symbol.st_type().0 == STT_AMDGPU_HSA_KERNEL {
                symbols.extend(split_legacy_symbol(found));
            } else {
                symbols.push(found);
            }
        }
        Ok(symbols)
    }

    fn load(&self, image: &Bytes, program: &mut Program) -> Result<(), ObjectError> {
        let mut is_loaded = Vec::new();
        for header in self.sections.iter() {
            let loaded = self.loaded(header)?.filter(|_| header.sh_size(LE) > 0);
            is_loaded.push(loaded.is_some());
            let Some((name, kind)) = loaded else { continue };
            let (address, size, bytes) =
                (header.sh_addr(LE), header.sh_size(LE), image.slice_ref(header.data(LE, self.bytes)?));
            program.sections.push(Section { name, kind, address, alignment: alignment(header), size, bytes });
        }
        sort_by_number(&mut program.sections, |section| section.address);
        if self.end() > MAX_SPAN || program.sections.windows(2).any(|pair| pair[0].range().end > pair[1].address) {
            return Err(damaged("its sections overlap, or span more than 1 GB"));
        }
        program.symbols =
            self.defined_symbols(&|section, symbol| is_loaded.get(section)?.then(|| symbol.st_value(LE)))?;
        let table = self.sections.symbols(LE, self.bytes, elf::SHT_DYNSYM)?;
        for header in self.sections.iter().filter(|header| header.sh_flags(LE).contains(elf::SHF_ALLOC)) {
            for rela in header.rela(LE, self.bytes)?.map_or(&[][..], |(entries, _)| entries) {
                load_time_relocation(rela, &table, program)?;
            }
        }
        program.debug = DebugInfo::new(self.debug_sections(image, [].into()), program.code_start());
        program.image = Some(image.clone());
        Ok(())
    }

    fn link(&self, image: &Bytes, program: &mut Program) -> Result<(), ObjectError> {
        let (mut parts, mut part_of) = (Vec::new(), Vec::new());
        for header in self.sections.iter() {
            let loaded = self.loaded(header)?;
            part_of.push(loaded.is_some().then_some(parts.len()));
            let Some((name, kind)) = loaded else { continue };
            let bytes = header.data(LE, self.bytes)?.to_vec();
            let zeros = header.sh_size(LE) - bytes.len() as u64;
            parts.push(Part { alignment: alignment(header), bytes, zeros, ..Part::new(&name, kind) });
        }
        let mut linker = Linker::new(parts).map_err(ObjectError)?;
        let starts: Vec<_> = part_of.iter().map(|part| part.map(|part| linker.address_of(part))).collect();
        let address = |section: usize, symbol: &Sym64<_>| (*starts.get(section)?)?.checked_add(symbol.st_value(LE));
        program.symbols = self.defined_symbols(&address)?;
        let table = self.symbol_table()?;
        let referents = referents(&table, &address)?;
        for header in self.sections.iter() {
            let Some((entries, _)) = header.rela(LE, self.bytes)? else { continue };
            let Some(&Some(part)) = part_of.get(header.sh_info(LE) as usize) else { continue };
            for rela in entries.iter().filter(|rela| rela.r_type(LE, false).0 != 0) {
                let referent =
                    *referents.get(rela.r_sym(LE, false) as usize).ok_or_else(|| damaged("a symbol is missing"))?;
                if referent == Referent::Undefined {
                    program.undefined.push(symbol_name(rela, &table)?);
                }
                let resolved = linker.resolve((part, rela.r_offset(LE)), reference(rela)?, referent, rela.r_addend(LE));
                resolved.map_err(|why| damaged(&why))?;
            }
        }
        linker.finish(program);
        // A debug section refers to places in the others by their offsets.
        let value = |(symbol, referent): (&Sym64<_>, &Referent)| match *referent {
            Referent::Address(value) | Referent::Number(value) => value,
            Referent::Undefined if symbol.st_shndx(LE) == elf::SHN_UNDEF => u64::MAX,
            Referent::Undefined => symbol.st_value(LE),
        };
        program.debug =
            DebugInfo::new(self.debug_sections(image, table.iter().zip(&referents).map(value).collect()), 0);
        Ok(())
    }
}

/// What each symbol of a relocatable object stands for. Variables in LDS go one after the other.
fn referents(
    table: &Symbols<'_>,
    address: &dyn Fn(usize, &Sym64<LittleEndian>) -> Option<u64>,
) -> Result<Vec<Referent>, ObjectError> {
    let mut lds = 0u64;
    let mut referent = |(index, symbol): (SymbolIndex, &Sym64<LittleEndian>)| {
        Ok(match table.symbol_section(LE, symbol, index)? {
            Some(section) => address(section.0, symbol).map_or(Referent::Undefined, Referent::Address),
            None if index.0 == 0 || symbol.st_shndx(LE) == elf::SHN_ABS => Referent::Number(symbol.st_value(LE)),
            None if symbol.st_shndx(LE).0 == SHN_AMDGPU_LDS => {
                let offset = lds.next_multiple_of(symbol.st_value(LE).clamp(1, 1 << 16));
                lds = offset + symbol.st_size(LE).min(u32::MAX.into());
                Referent::Number(offset)
            }
            None => Referent::Undefined,
        })
    };
    table.enumerate().map(&mut referent).collect()
}

fn alignment(header: &SectionHeader64<LittleEndian>) -> u64 {
    header.sh_addralign(LE).min(MAX_SPAN).next_power_of_two()
}

fn reference(rela: &Rela64<LittleEndian>) -> Result<Reference, ObjectError> {
    let number = rela.r_type(LE, false).0;
    Reference::by_elf_type(number).ok_or_else(|| ObjectError(format!("relocations of type {number} are not supported")))
}

fn symbol_name(rela: &Rela64<LittleEndian>, table: &Symbols<'_>) -> Result<String, ObjectError> {
    let name = table.symbol_name(LE, table.symbol(SymbolIndex(rela.r_sym(LE, false) as usize))?)?;
    Ok(String::from_utf8_lossy(&name[..name.len().min(255)]).into())
}

fn load_time_relocation(
    rela: &Rela64<LittleEndian>,
    table: &Symbols<'_>,
    program: &mut Program,
) -> Result<(), ObjectError> {
    let (address, addend) = (rela.r_offset(LE), rela.r_addend(LE) as u64);
    let relocation = match rela.r_type(LE, false).0 {
        0 => return Ok(()),
        R_AMDGPU_RELATIVE64 => Relocation { address, target: addend, size: 8, shift: 0 },
        number => {
            let Reference { base: Base::Absolute, size, shift } = reference(rela)? else {
                return Err(ObjectError(format!("load-time relocations of type {number} are not supported")));
            };
            let symbol = table.symbol(SymbolIndex(rela.r_sym(LE, false) as usize))?;
            if symbol.st_shndx(LE) == elf::SHN_UNDEF {
                program.undefined.push(symbol_name(rela, table)?);
                return Ok(());
            }
            Relocation { address, target: symbol.st_value(LE).wrapping_add(addend), size, shift }
        }
    };
    program.relocations.push(relocation);
    Ok(())
}
