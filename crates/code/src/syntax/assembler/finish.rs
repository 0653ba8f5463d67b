//! The end of assembly: lays the sections out, and fills in what had to wait.

use super::blocks::Open;
use super::expression::explain;
use super::fixup::{Fixup, Slot, fits};
use super::sections::UNLOADED;
use super::state::{Assembler, Flow};
use super::symbols::{Anchor, MAX_DEPTH, Unresolved, Value};
use crate::object::kernels::split_legacy_symbol;
use crate::object::link::{Base, Linker, Part, Reference, Referent};
use crate::object::{Program, SectionKind, SourceLine, Symbol};
use crate::order::sort_by_number;
use crate::syntax::Diagnostic;
use crate::syntax::diagnostic::quote;

/// The name of a symbol that says where a section goes is this and the section's name.
pub const ADDRESS_PREFIX: &str = ".Laddress";

/// The good lines' program, and what is wrong with the others.
#[derive(Clone, Debug)]
pub struct Assembly {
    pub program: Program,
    /// With spans in the source, in order.
    pub diagnostics: Vec<Diagnostic>,
    /// The names of the files that the source asked for, whether or not they were there.
    pub included: Vec<String>,
}

impl Assembler {
    pub(super) fn finish(mut self) -> Assembly {
        if self.flow != Flow::Stop {
            self.diagnostics.extend(self.open.as_ref().map(Open::unfinished));
            let unclosed = self.conditions.iter().map(|it| Diagnostic::error(it.span.clone(), "this has no `.endif`"));
            self.diagnostics.extend(unclosed);
        } else if self.diagnostics.iter().any(Diagnostic::is_error) {
            // The rest was not read, so what it defines is not missing.
            self.fixups.clear();
            self.locations.are_sections_spoilt = true;
        }
        let (parts, debug_sections) = self.take_parts();
        let code_size = |part: &Part| if part.kind == SectionKind::Code { part.size() } else { 0 };
        let code_sizes: Vec<_> = parts.iter().map(code_size).collect();
        match Linker::new(parts) {
            Ok(linker) => self.link(linker, &code_sizes, debug_sections),
            Err(message) => self.diagnostics.push(Diagnostic::error(0..0, message)),
        }
        sort_by_number(&mut self.diagnostics, |problem| problem.span.start as u64);
        self.diagnostics.dedup();
        Assembly { program: self.program, diagnostics: self.diagnostics, included: self.included }
    }

    /// The parts to load, and the debug sections with the indices that they had among them.
    fn take_parts(&mut self) -> (Vec<Part>, Vec<(usize, Part)>) {
        let mut parts = std::mem::take(&mut self.sections.parts);
        let mut take =
            |index: usize| (index, std::mem::replace(&mut parts[index], Part::new("", SectionKind::ReadOnly)));
        take(UNLOADED);
        let debug_sections = self.sections.debug.iter().copied().map(take).collect();
        for part in &mut parts {
            let pin = self.symbols.find(&format!("{ADDRESS_PREFIX}{}", part.name));
            part.pinned = pin.and_then(|id| self.symbols.resolve_symbol(id, MAX_DEPTH).ok()?.number.try_into().ok());
        }
        (parts, debug_sections)
    }

    fn link(&mut self, mut linker: Linker, code_sizes: &[u64], debug_sections: Vec<(usize, Part)>) {
        let address = |part| if self.sections.is_debug(part) { 0 } else { linker.address_of(part) };
        self.symbols.addresses = Some((0..code_sizes.len()).map(address).collect());
        for kernel in &self.kernels {
            match kernel.descriptor(&mut self.symbols) {
                // A descriptor in a section that is not loaded has nowhere to go.
                Ok(descriptor) => drop(linker.write(kernel.place.part, kernel.place.offset, &descriptor.0)),
                Err(problem) => self.diagnostics.push(problem),
            }
        }
        let mut failed = Vec::new();
        let fixups = std::mem::take(&mut self.fixups);
        for fixup in &fixups {
            if self.sections.is_loaded(fixup.place.part)
                && let Err(problem) = self.apply(fixup, &mut linker)
            {
                self.diagnostics.push(problem);
                failed.push(linker.address_of(fixup.place.part) + fixup.place.offset);
            }
        }
        self.program.debug = self.debug_info(debug_sections, &fixups, &linker, code_sizes);
        self.list_lines(&linker, failed);
        self.list_symbols(&linker);
        linker.finish(&mut self.program);
        self.program.undefined.sort_unstable();
        self.program.undefined.dedup();
        self.program.index_kernels();
    }

    fn apply(&mut self, fixup: &Fixup, linker: &mut Linker) -> Result<(), Diagnostic> {
        let Fixup { place, slot, term, ref span } = *fixup;
        let error = |message: String| Diagnostic::error(span.clone(), message);
        let value = self.symbols.resolve(term).map_err(|why| explain(&self.symbols, &why, span.clone(), false))?;
        let (size, base) = match slot {
            Slot::Branch => (2, Base::Branch),
            // As in LLVM, a bare label in an instruction counts from the literal.
            Slot::Literal(size) => (size, Base::Relative),
            Slot::Data(size) | Slot::Leb128(size) => (size, Base::Absolute),
        };
        let (referent, addend) = match value.anchor {
            Anchor::Label(label) => (Referent::Address(linker.address_of(label.part) + label.offset), value.number),
            Anchor::External(id) => (self.external(id, value, fixup)?, value.number),
            _ if value.reference.is_some() => (Referent::Number(value.number as u64), 0),
            _ if !fits(value.number, size) => return Err(error(format!("{} does not fit {size} bytes", value.number))),
            _ => {
                return linker
                    .write(place.part, place.offset, &value.number.to_le_bytes()[..size.into()])
                    .map_err(error);
            }
        };
        if size < 4 && slot != Slot::Branch {
            return Err(error(format!("an address does not fit {size} bytes")));
        }
        let reference = match value.reference {
            Some(reference) if slot != Slot::Branch => Reference { size, ..reference },
            _ => Reference { base, size, shift: 0 },
        };
        linker.resolve((place.part, place.offset), reference, referent, addend).map_err(error)
    }

    /// A symbol may be left to another file if it is used as compilers use one. Otherwise it is likely a slip.
    fn external(&mut self, id: usize, value: Value, fixup: &Fixup) -> Result<Referent, Diagnostic> {
        let entry = &self.symbols.entries[id];
        let meant = value.reference.is_some() || entry.declared || fixup.slot == Slot::Data(8);
        if !meant || fixup.slot == Slot::Branch || entry.name.starts_with(".L") {
            return Err(explain(&self.symbols, &Unresolved::Undefined(id), fixup.span.clone(), false));
        }
        let message = format!("{} is not defined here, so this refers to nothing", quote(&entry.name));
        self.diagnostics.push(Diagnostic::warning(fixup.span.clone(), message));
        self.program.undefined.push(entry.name.to_string());
        Ok(Referent::Undefined)
    }

    /// Leaves out the statements that hold one of the `failed` addresses.
    fn list_lines(&mut self, linker: &Linker, mut failed: Vec<u64>) {
        failed.sort_unstable();
        let emitted = std::mem::take(&mut self.emitted).into_iter();
        let lines = emitted.map(|it| {
            let address = linker.address_of(it.part as usize) + u64::from(it.offset);
            SourceLine { address, size: it.size, line: it.line }
        });
        let is_good = |line: &SourceLine| {
            let next_failure = failed.get(failed.partition_point(|&address| address < line.address));
            next_failure.is_none_or(|address| address - line.address >= line.size.into())
        };
        self.program.lines = lines.filter(is_good).collect();
        sort_by_number(&mut self.program.lines, |line| line.address);
    }

    fn list_symbols(&mut self, linker: &Linker) {
        for id in 0..self.symbols.entries.len() {
            let entry = self.symbols.entries[id].clone();
            self.program.register_names.extend(entry.register.map(|register| (register, entry.name.to_string())));
            let Ok(Value { anchor: Anchor::Label(place), number, .. }) = self.symbols.resolve_symbol(id, MAX_DEPTH)
            else {
                continue;
            };
            if !self.sections.is_loaded(place.part) || entry.name.starts_with(|first: char| first.is_ascii_digit()) {
                continue;
            }
            let address = (linker.address_of(place.part) + place.offset).wrapping_add_signed(number);
            let size = entry.size.and_then(|term| self.symbols.number(term).ok()?.try_into().ok()).unwrap_or(0);
            let symbol = Symbol { name: entry.name.to_string(), kind: entry.kind, global: entry.global, address, size };
            if entry.legacy_kernel {
                self.program.symbols.extend(split_legacy_symbol(symbol));
            } else {
                self.program.symbols.push(symbol);
            }
        }
    }
}
