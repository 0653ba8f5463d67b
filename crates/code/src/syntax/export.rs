//! A program as source that assembles to the same code, here and in LLVM.
//!
//! Addresses become labels, so that the source can be edited and linked anywhere.

use std::collections::BTreeMap;
use std::fmt::Write;

use rustc_hash::{FxHashMap, FxHashSet};

use super::assembler::ADDRESS_PREFIX;
use super::cursor::is_name_byte;
use super::export_lines::LineDirectives;
use super::instruction::{Substitutions, print};
use super::kernel_block::Block;
use super::listing::print_data;
use super::pc_relative::{Half, PcRelative, find_pc_relative};
use super::{Listing, Row, yaml};
use crate::isa::{Registers, WaveSize};
use crate::object::{Descriptor, Kernel, Program, Relocation, Section, SectionKind, Symbol, SymbolKind};

pub fn export(program: &Program) -> String {
    let mut exporter = Exporter::new(program);
    exporter.preamble();
    for section in &program.sections {
        exporter.section(section);
    }
    if let Some(metadata) = &program.metadata {
        exporter.out.push_str("\n\t.amdgpu_metadata\n");
        yaml::print(metadata, &mut exporter.out);
        exporter.out.push_str("\t.end_amdgpu_metadata\n");
    }
    exporter.out
}

struct Label<'a> {
    /// As it is written: unique, and in quotes if need be.
    text: String,
    symbol: Option<&'a Symbol>,
}

struct Exporter<'a> {
    program: &'a Program,
    listing: Listing,
    labels: BTreeMap<u64, Vec<Label<'a>>>,
    used_names: FxHashSet<String>,
    /// By the address of the instruction.
    pc_relative: FxHashMap<u64, PcRelative>,
    relocations: BTreeMap<u64, Relocation>,
    /// By the address of the descriptor.
    kernels: FxHashMap<u64, &'a Kernel>,
    lines: LineDirectives,
    out: String,
}

impl<'a> Exporter<'a> {
    fn new(program: &'a Program) -> Self {
        let listing = Listing::new(program);
        let mut exporter = Self {
            program,
            pc_relative: find_pc_relative(program, &listing),
            listing,
            labels: BTreeMap::new(),
            used_names: FxHashSet::default(),
            relocations: program.relocations.iter().map(|relocation| (relocation.address, *relocation)).collect(),
            kernels: program.kernels.iter().map(|kernel| (kernel.descriptor_address, kernel)).collect(),
            lines: LineDirectives::default(),
            out: String::new(),
        };
        for symbol in program.symbols.iter().filter(|symbol| !symbol.name.starts_with(ADDRESS_PREFIX)) {
            if exporter.anchor(symbol.address) == Some(symbol.address) {
                exporter.add_label(symbol.address, &symbol.name, Some(symbol));
            }
        }
        // LLVM leaves a branch to a global symbol to the linker.
        let branches: Vec<_> = exporter.listing.rows().filter_map(|row| exporter.branch_target(&row)).collect();
        let others =
            exporter.pc_relative.values().map(|it| it.target).chain(program.relocations.iter().map(|it| it.target));
        let others = others.chain(program.kernels.iter().map(|kernel| kernel.entry));
        let anchors: Vec<_> = others.filter_map(|target| exporter.anchor(target)).collect();
        for (address, local) in
            branches.into_iter().map(|it| (it, true)).chain(anchors.into_iter().map(|it| (it, false)))
        {
            if exporter.label_at(address, local).is_none() {
                exporter.add_label(address, &format!(".L_{address:04x}"), None);
            }
        }
        exporter
    }

    fn add_label(&mut self, address: u64, name: &str, symbol: Option<&'a Symbol>) {
        let mut name = name.replace(|it: char| it.is_control() || matches!(it, '"' | '\\' | '@'), "_");
        while name == "." || name.bytes().all(|byte| byte.is_ascii_digit()) || !self.used_names.insert(name.clone()) {
            let _ = write!(name, "_{}", self.used_names.len());
        }
        self.labels.entry(address).or_default().push(Label { text: spell(&name), symbol });
    }

    /// The nearest place at or before `address` where a label can stand.
    fn anchor(&self, address: u64) -> Option<u64> {
        let section = self.program.section_at(address).or_else(|| self.program.section_at(address.checked_sub(1)?))?;
        let row = self.listing.index_of(address).and_then(|index| self.listing.row(index));
        let covering = self.relocations.range(section.address..address).next_back().map(|(_, relocation)| relocation);
        let covering = covering.filter(|relocation| address - relocation.address < relocation.size.into());
        Some(row.map(|row| row.address).or(covering.map(|relocation| relocation.address)).unwrap_or(address))
    }

    fn label_at(&self, address: u64, local: bool) -> Option<&str> {
        let usable = |label: &&Label<'_>| {
            label.text.parse::<Registers>().is_err() && !(local && label.symbol.is_some_and(|symbol| symbol.global))
        };
        self.labels.get(&address)?.iter().find(usable).map(|label| label.text.as_str())
    }

    fn branch_target(&self, row: &Row<'_>) -> Option<u64> {
        let end = self.program.section_at(row.address)?.range().end;
        row.branch_target().filter(|&target| target == end || self.listing.starts_row(target))
    }

    /// `target + addend`, with a relocation specifier.
    fn expression(&self, target: u64, specifier: &str, addend: u64) -> Option<String> {
        let anchor = self.anchor(target)?;
        let offset = target - anchor + addend;
        Some(format!(
            "{}{specifier}{}",
            self.label_at(anchor, false)?,
            if offset > 0 { format!("+{offset}") } else { String::new() }
        ))
    }

    fn preamble(&mut self) {
        let (program, out) = (self.program, &mut self.out);
        let _ = writeln!(out, "\t.amdgcn_target \"amdgcn-amd-amdhsa--{}\"", program.target);
        if !program.kernels.is_empty() {
            let _ = writeln!(out, "\t.amdhsa_code_object_version {}", program.abi_version.max(4));
        }
        if program.wave != program.target.default_wave() && program.wave == WaveSize::Wave64 {
            out.push_str("\t; wave64: LLVM needs -mattr=+wavefrontsize64\n\t.set .Lwavefront_size, 64\n");
        }
        if program.target.features().true16 {
            out.push_str("\t; For halves such as v0.l, LLVM needs -mattr=+real-true16\n");
        }
        if program.sections.len() > 1 || program.code_start() != 0 {
            out.push_str("\t; Wavestep keeps the sections at these addresses for as long as they fit.\n");
            for section in &program.sections {
                let _ = writeln!(out, "\t.set {ADDRESS_PREFIX}{}, {:#x}", section_name(section), section.address);
            }
        }
        for name in &program.undefined {
            let _ = writeln!(out, "\t; {name:?} is defined elsewhere. References to it are lost.");
        }
    }

    fn section(&mut self, section: &Section) {
        let flags = match section.kind {
            SectionKind::Code => "ax",
            SectionKind::ReadOnly => "a",
            SectionKind::Writable => "aw",
        };
        let kind = if section.bytes.is_empty() { "nobits" } else { "progbits" };
        let _ = writeln!(self.out, "\n\t.section {},\"{flags}\",@{kind}", section_name(section));
        let _ = writeln!(
            self.out,
            "\t.p2align {}",
            section.alignment.trailing_zeros().min(section.address.trailing_zeros()).min(16)
        );
        let (mut address, end) = (section.address, section.range().end);
        while address < end {
            address += self.descriptor(address).unwrap_or_else(|| {
                self.write_labels(address);
                self.instruction(address).unwrap_or_else(|| self.data(address, end))
            });
        }
        if self.program.section_at(end).is_none() {
            self.write_labels(end);
        }
    }

    fn write_labels(&mut self, address: u64) {
        for Label { text, symbol } in self.labels.get(&address).into_iter().flatten() {
            if let Some(symbol) = symbol.filter(|symbol| symbol.kind != SymbolKind::Label) {
                let kind = if symbol.kind == SymbolKind::Function { "function" } else { "object" };
                let _ = writeln!(self.out, "\n\t.type {text},@{kind}\n\t.size {text}, {}", symbol.size);
            }
            if symbol.is_some_and(|symbol| symbol.global) {
                let _ = writeln!(self.out, "\t.globl {text}\n\t.protected {text}");
            }
            // After an edit, a kernel must still start at a multiple of 256.
            if self.program.kernel_at(address).is_some() && self.is_aligned(address, 256) {
                self.out.push_str("\t.p2align 8\n");
            }
            let _ = writeln!(self.out, "{text}:");
        }
    }

    fn is_aligned(&self, address: u64, alignment: u64) -> bool {
        self.program.section_at(address).is_some_and(|section| (address | section.address).is_multiple_of(alignment))
    }

    /// This and the next two write what is at `address` if it is of their kind, and return its size.
    fn descriptor(&mut self, address: u64) -> Option<u64> {
        let kernel = *self.kernels.get(&address)?;
        let size = Descriptor::SIZE as u64;
        let block = Block::of(&kernel.descriptor, self.program.isa().ok()?)?;
        // The block defines the descriptor's symbol, and no other can stand inside it.
        let (name, own) = (spell(&kernel.name), spell(&format!("{}.kd", kernel.name)));
        let inside = self.labels.range(address..address + size).flat_map(|(_, labels)| labels);
        let entry = self.labels.get(&kernel.entry)?;
        if !inside.map(|label| &label.text).eq([&own]) || !entry.iter().any(|label| label.text == name) {
            return None;
        }
        let _ = writeln!(self.out, "\t.amdhsa_kernel {name}");
        for (setting, value) in block.0 {
            let _ = writeln!(self.out, "\t\t.amdhsa_{setting} {value}");
        }
        self.out.push_str("\t.end_amdhsa_kernel\n");
        Some(size)
    }

    fn instruction(&mut self, address: u64) -> Option<u64> {
        let row = self.listing.row(self.listing.index_of(address)?).filter(|row| row.address == address)?;
        let size = row.bytes.len() as u64;
        let literal = self.literal(&row);
        if literal.is_none() && self.relocations.range(address..address + size).next().is_some() {
            return None;
        }
        let branch = self.branch_target(&row).and_then(|target| self.label_at(target, true));
        let substitutions = Substitutions { branch, literal: literal.as_deref(), vgpr_msb: row.vgpr_msb };
        let mut line = String::from("\t");
        match &row.decoded {
            // The odd bits stay as they are, and the address stays a label.
            Ok(instruction) if literal.is_some() && instruction.flaw().is_some() => {
                let (own, rest) = row.bytes.split_at(4 * usize::from(instruction.form().shape.encoding.words));
                print_data(own, &mut line);
                line.extend(row.problem().map(|problem| format!(" ; {problem}")));
                line.push_str(if rest.len() == 8 { "\n\t.quad " } else { "\n\t.long " });
                line.extend(substitutions.literal);
            }
            Ok(instruction) if literal.is_some() => print(instruction, &substitutions, &mut line),
            _ if row.print(&substitutions, &mut line) => {}
            _ => line.extend(row.problem().map(|problem| format!(" ; {problem}"))),
        }
        self.lines.write(self.program, address, &mut self.out);
        self.out.extend([&line, "\n"]);
        Some(size)
    }

    /// The expression for a literal that is part of an address.
    fn literal(&self, row: &Row<'_>) -> Option<String> {
        if let Some(PcRelative { target, half, addend }) = self.pc_relative.get(&row.address) {
            let specifier = match half {
                Half::Low => "@rel32@lo",
                Half::High => "@rel32@hi",
                Half::Both => "@rel64",
            };
            return self.expression(*target, specifier, *addend);
        }
        let end = row.address + row.bytes.len() as u64;
        let (_, relocation) = self.relocations.range(row.address + 1..end).next().filter(|_| row.decoded.is_ok())?;
        self.expression(
            relocation.target,
            if relocation.size == 8 { "@abs64" } else { absolute_specifier(relocation) },
            0,
        )
    }

    fn data(&mut self, address: u64, end: u64) -> u64 {
        if let Some((size, text)) = self.address_as_data(address) {
            let _ = writeln!(self.out, "\t{} {text}", if size == 8 { ".quad" } else { ".long" });
            return size;
        }
        let next_label = self.labels.range(address + 1..).next().map(|(&at, _)| at);
        let next_relocation = self.relocations.range(address + 1..).next().map(|(&at, _)| at);
        let next_row =
            self.listing.index_of(address).and_then(|index| self.listing.row(index + 1)).map(|row| row.address);
        let entry_field = self.kernels.contains_key(&address).then_some(address + Descriptor::ENTRY_OFFSET as u64);
        let room =
            [next_label, next_relocation, next_row, entry_field].into_iter().flatten().fold(end, u64::min) - address;
        let bytes = self.program.bytes_at(address);
        let bytes = &bytes[..bytes.len().min(room as usize)];
        let zeros = bytes.iter().position(|&byte| byte != 0).map_or(room, |count| count as u64 & !3);
        if zeros >= 16 || bytes.is_empty() {
            let _ = writeln!(self.out, "\t.zero {zeros}");
            return zeros;
        }
        let bytes = &bytes[..bytes.len().min(16)];
        self.out.push('\t');
        print_data(bytes, &mut self.out);
        self.out.push('\n');
        bytes.len() as u64
    }

    /// A pointer, or the distance to the code in a descriptor that no block can describe.
    fn address_as_data(&self, address: u64) -> Option<(u64, String)> {
        if let Some(relocation) = self.relocations.get(&address) {
            let specifier = if relocation.size == 8 { "" } else { absolute_specifier(relocation) };
            return Some((relocation.size.into(), self.expression(relocation.target, specifier, 0)?));
        }
        let kernel = self.kernels.get(&address.checked_sub(Descriptor::ENTRY_OFFSET as u64)?)?;
        Some((
            8,
            format!("{}-{}", self.expression(kernel.entry, "", 0)?, self.label_at(kernel.descriptor_address, false)?),
        ))
    }
}

fn absolute_specifier(relocation: &Relocation) -> &'static str {
    if relocation.shift == 0 { "@abs32@lo" } else { "@abs32@hi" }
}

fn section_name(section: &Section) -> String {
    let name = section.name.replace(|it: char| !it.is_ascii() || !is_name_byte(it as u8), "_");
    if name.starts_with('.') { name } else { format!(".{name}") }
}

fn spell(name: &str) -> String {
    let is_plain = name.bytes().all(is_name_byte) && !name.starts_with(|first: char| first.is_ascii_digit());
    if is_plain { name.into() } else { format!("\"{name}\"") }
}
